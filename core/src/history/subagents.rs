//! Finds a session's subagents, and links each to the tool call that started it.
//!
//! CLI 1.0 wrote them into the session's own file, 2.0 beside it, and later versions into the session's folder.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use memchr::memmem;

use super::{
    entry::{self, Entry, Key},
    index::{Node, read_in_chunks},
    parallel,
    store::{Problems, Store, StoredFile},
    transcript::{EntryReader, FileProblems, Place, Transcript},
};
use crate::{
    encoding::json::{self, Text},
    types::{HistoryOptions, Listing, Result, SessionMessageType as Type, SubagentInfo, Usage},
};

/// Deeper subagents are listed at the top, so that no reader of the tree runs out of stack.
const MAX_NESTING: usize = 32;

/// The subagents of a session, as a tree: each holds the ones that it started.
pub fn list_subagents(session_id: &str, options: &HistoryOptions) -> Result<Listing<SubagentInfo>> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let family = SessionIndexes::read(&store, &store.session(session_id)?)?;
    let mut infos: Vec<_> = family.agents.into_iter().map(|agent| Some(agent.info)).collect();
    let mut children = HashMap::<String, Vec<usize>>::new();
    for (index, info) in infos.iter().flatten().enumerate() {
        children.entry(info.parent_agent_id.clone().unwrap_or_default()).or_default().push(index);
    }
    // The session's direct subagents come first. Then come any whose parent is missing or forms a cycle.
    let roots = children.get("").into_iter().flatten().copied().chain(0..infos.len());
    let items = roots.filter_map(|index| nest(index, &mut infos, &children, 1)).collect();
    Ok(Listing { items, problems: family.problems })
}

fn nest(
    index: usize,
    infos: &mut [Option<SubagentInfo>],
    children: &HashMap<String, Vec<usize>>,
    depth: usize,
) -> Option<SubagentInfo> {
    let mut info = infos[index].take()?;
    let own = children.get(&info.agent_id).filter(|_| depth < MAX_NESTING).into_iter().flatten();
    info.children = own.filter_map(|child| nest(*child, infos, children, depth + 1)).collect();
    Some(info)
}

/// The index of a session's own entries, and those of all its subagents.
pub(super) struct SessionIndexes {
    pub nodes: Vec<Node>,
    /// In the order in which they started.
    pub agents: Vec<Agent>,
    pub problems: Problems,
}

#[derive(Default)]
pub(super) struct Agent {
    pub info: SubagentInfo,
    /// None if its entries are in the session's own file.
    pub file: Option<StoredFile>,
    pub nodes: Vec<Node>,
    replies: HashMap<Key, Usage>,
    calls: Vec<AgentCall>,
    /// Pairs of a subagent's id and a tool call's id, from this agent's tool results and progress reports.
    links: Vec<(String, String)>,
}

/// A tool call that starts a subagent.
struct AgentCall {
    id: String,
    agent_type: Option<String>,
    description: Option<String>,
    prompt: Option<String>,
}

/// What one thread has read from its chunk of the session's own file.
#[derive(Default)]
struct Chunk {
    main: Agent,
    sidechains: Vec<Place>,
}

impl Chunk {
    fn add(&mut self, place: Place, entry: &Entry) {
        if entry.is_sidechain && entry.uuid.is_some() {
            self.sidechains.push(place);
        } else {
            self.main.read(place, entry);
        }
    }
}

impl SessionIndexes {
    pub fn read(store: &Store, session: &StoredFile) -> Result<Self> {
        let transcript = session.open()?;
        let mut damage = FileProblems::default();
        let mut main = Agent::default();
        let mut sidechains = Vec::new();
        for mut chunk in read_in_chunks(&transcript, 0..transcript.length, &mut damage, Chunk::add) {
            main.nodes.append(&mut chunk.main.nodes);
            main.calls.append(&mut chunk.main.calls);
            main.links.append(&mut chunk.main.links);
            sidechains.append(&mut chunk.sidechains);
        }
        let mut agents = read_inline_agents(&transcript, sidechains);
        let mut problems = transcript.report(damage);
        let files = store.agents(session, &mut problems);
        let read_file = |file: &StoredFile| {
            let mut file_problems = Vec::new();
            let transcript = file.open_or_note(&mut file_problems);
            let agent =
                transcript.map(|transcript| Agent::from_file(store, file, &transcript, &mut file_problems));
            (agent, file_problems)
        };
        for (agent, file_problems) in parallel::map(&files, read_file) {
            agents.extend(agent);
            problems.extend(file_problems);
        }
        agents.sort_by(|a, b| a.info.started_at.cmp(&b.info.started_at));
        link_to_calls(&mut main, &mut agents);
        Ok(Self { nodes: main.nodes, agents, problems })
    }
}

/// Reads the subagents that CLI 1.0 wrote into the session's file. Each is an extra root, with no id of its own.
fn read_inline_agents(transcript: &Transcript, places: Vec<Place>) -> Vec<Agent> {
    let mut agents = Vec::new();
    // For each entry, the index of the agent that it belongs to.
    let mut owners = HashMap::new();
    let mut rereader = EntryReader::default();
    for place in places {
        let Some(entry) = rereader.entry(transcript, place) else { continue };
        let Some(uuid) = entry.uuid else { continue };
        let parent = entry.parent.or(entry.logical_parent);
        let owner = match parent.and_then(|parent| owners.get(&Key::from(parent))) {
            Some(owner) => *owner,
            None => {
                agents.push(Agent::new(entry.read_text_field("agentId").unwrap_or_else(|| uuid.owned())));
                agents.len() - 1
            }
        };
        owners.insert(Key::from(uuid), owner);
        agents[owner].read(place, &entry);
    }
    agents
}

impl Agent {
    fn new(agent_id: String) -> Self {
        Self { info: SubagentInfo { agent_id, ..SubagentInfo::default() }, ..Self::default() }
    }

    fn from_file(store: &Store, file: &StoredFile, transcript: &Transcript, problems: &mut Problems) -> Self {
        let mut agent = Self { file: Some(file.clone()), ..Self::new(file.id.clone()) };
        let mut damage = FileProblems::default();
        transcript.each_entry(0..transcript.length, &mut damage, |place, entry| agent.read(place, entry));
        problems.extend(transcript.report(damage));
        if let Ok(sidecar) = store.read_side_file(&file.path.with_extension("meta.json")) {
            let sidecar = json::repaired(&sidecar);
            let field = |key| json::text_member(&sidecar, key).map(Text::owned);
            agent.info.agent_type = field("agentType");
            agent.info.description = field("description");
            agent.info.tool_use_id = field("toolUseId");
            agent.info.parent_agent_id = field("parentAgentId");
        }
        agent
    }

    fn read(&mut self, place: Place, entry: &Entry) {
        let node = Node::new(place, entry);
        let text = |object: Option<&str>, key| json::text_member(object?, key).map(Text::owned);
        self.info.started_at = self.info.started_at.take().or_else(|| entry.timestamp.map(Text::owned));
        match node.r#type {
            Type::User if node.parent.is_none() && self.info.prompt.is_none() => {
                self.info.prompt = entry.texts().last().map(Text::owned);
            }
            Type::Assistant => {
                let model = entry.model.filter(|model| model.plain() != "<synthetic>");
                self.info.model = model.map(Text::owned).or(self.info.model.take());
                if let Some((reply, usage)) = node.reply.or(node.id).zip(entry.usage) {
                    let known = self.replies.entry(reply).or_default();
                    *known = std::cmp::max_by_key(*known, usage, |usage| entry::total_tokens(*usage));
                }
                for part in entry.parts("tool_use") {
                    if matches!(part.name.map(Text::plain), Some("Task" | "Agent")) {
                        self.calls.extend(part.call_id.map(|id| AgentCall {
                            id: id.owned(),
                            agent_type: text(part.input, "subagent_type"),
                            description: text(part.input, "description"),
                            prompt: text(part.input, "prompt"),
                        }));
                    }
                }
            }
            Type::ToolResult => {
                // Searching for the key is much faster than parsing the result again.
                let result = entry
                    .tool_use_result
                    .filter(|result| memmem::find(result.as_bytes(), b"agentId").is_some());
                if let Some(agent) = text(result, "agentId") {
                    let call = entry.parts("tool_result").find_map(|part| part.call_id);
                    self.links.extend(call.map(|call| (agent, call.owned())));
                }
            }
            Type::Progress => {
                let agent = text(json::member(entry.raw, "data"), "agentId");
                self.links
                    .extend(agent.and_then(|agent| Some((agent, entry.read_text_field("parentToolUseID")?))));
            }
            _ => {}
        }
        self.nodes.push(node);
    }
}

/// Finds the call that started each subagent. It trusts the subagent's `meta.json` first, then a tool result or a
/// progress report that names the subagent, and last a call with the same prompt.
fn link_to_calls(main: &mut Agent, agents: &mut [Agent]) {
    let mut calls = Vec::new();
    let mut links = Vec::new();
    for (position, agent) in [main].into_iter().chain(agents.iter_mut()).enumerate() {
        let caller = (position > 0).then(|| agent.info.agent_id.clone());
        calls.extend(agent.calls.drain(..).map(|call| (call, caller.clone())));
        links.append(&mut agent.links);
    }
    let by_id: HashMap<_, _> = calls.iter().map(|found| (&found.0.id, found)).collect();
    let mut named = HashMap::new();
    // A later message to a subagent also names it, so calls that start subagents take priority.
    links.sort_by_key(|(_, call)| !by_id.contains_key(call));
    for (agent, call) in links {
        named.entry(agent).or_insert(call);
    }
    let mut claimed = HashSet::new();
    for Agent { info, .. } in agents.iter_mut() {
        info.tool_use_id = info.tool_use_id.take().or_else(|| named.remove(&info.agent_id));
        claimed.extend(info.tool_use_id.clone());
    }
    let mut by_prompt = HashMap::<_, VecDeque<_>>::new();
    for (call, _) in calls.iter().filter(|(call, _)| !claimed.contains(&call.id)) {
        by_prompt.entry(call.prompt.clone()).or_default().push_back(&call.id);
    }
    for Agent { info, replies, .. } in agents {
        if info.tool_use_id.is_none() && info.prompt.is_some() {
            info.tool_use_id = by_prompt.get_mut(&info.prompt).and_then(VecDeque::pop_front).cloned();
        }
        if let Some((call, caller)) = info.tool_use_id.as_ref().and_then(|id| by_id.get(id)) {
            info.agent_type = info.agent_type.take().or_else(|| call.agent_type.clone());
            info.description = info.description.take().or_else(|| call.description.clone());
            info.prompt = info.prompt.take().or_else(|| call.prompt.clone());
            let caller = caller.clone().filter(|caller| *caller != info.agent_id);
            info.parent_agent_id = info.parent_agent_id.take().or(caller);
        }
        for usage in replies.values() {
            info.usage += *usage;
        }
    }
}
