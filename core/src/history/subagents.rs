//! Finds a session's subagents in all three layouts, and links each to the call that started it.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use memchr::memmem;

use super::{
    entry::{self, Entry, Key},
    index::{Node, read_in_pieces},
    parallel,
    store::{Problems, Store, StoredFile},
    transcript::{Damage, Place, Rereader, Transcript},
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
    let family = Family::read(&store, &store.session(session_id)?)?;
    let mut infos: Vec<_> = family.agents.into_iter().map(|agent| Some(agent.info)).collect();
    let mut children = HashMap::<String, Vec<usize>>::new();
    for (at, info) in infos.iter().flatten().enumerate() {
        children.entry(info.parent_agent_id.clone().unwrap_or_default()).or_default().push(at);
    }
    // After the session's own come those whose parent is missing or is their own descendant.
    let tops = children.get("").into_iter().flatten().copied().chain(0..infos.len());
    let items = tops.filter_map(|at| nest(at, &mut infos, &children, 1)).collect();
    Ok(Listing { items, problems: family.problems })
}

fn nest(
    at: usize,
    infos: &mut [Option<SubagentInfo>],
    children: &HashMap<String, Vec<usize>>,
    depth: usize,
) -> Option<SubagentInfo> {
    let mut info = infos[at].take()?;
    let own = children.get(&info.agent_id).filter(|_| depth < MAX_NESTING).into_iter().flatten();
    info.children = own.filter_map(|child| nest(*child, infos, children, depth + 1)).collect();
    Some(info)
}

/// A session's own entries and its subagents', indexed.
pub(super) struct Family {
    pub nodes: Vec<Node>,
    /// In the order in which they started.
    pub agents: Vec<Agent>,
    pub problems: Problems,
}

#[derive(Default)]
pub(super) struct Agent {
    pub info: SubagentInfo,
    /// Absent if its entries are in the session's own file.
    pub file: Option<StoredFile>,
    pub nodes: Vec<Node>,
    replies: HashMap<Key, Usage>,
    calls: Vec<Call>,
    /// The subagents that its results and progress reports name, each with its call.
    links: Vec<(String, String)>,
}

struct Call {
    id: String,
    agent_type: Option<String>,
    description: Option<String>,
    prompt: Option<String>,
}

/// A part of a session's own file.
#[derive(Default)]
struct Piece {
    main: Agent,
    sidechains: Vec<Place>,
}

impl Piece {
    fn add(&mut self, place: Place, entry: &Entry) {
        if entry.is_sidechain && entry.uuid.is_some() {
            self.sidechains.push(place);
        } else {
            self.main.read(place, entry);
        }
    }
}

impl Family {
    pub fn read(store: &Store, session: &StoredFile) -> Result<Self> {
        let (transcript, mut damage) = (session.open()?, Damage::default());
        let (mut main, mut agents, mut owners) = (Agent::default(), Vec::<Agent>::new(), HashMap::new());
        let mut sidechains = Vec::new();
        for mut piece in read_in_pieces(&transcript, 0..transcript.length, &mut damage, Piece::add) {
            main.nodes.append(&mut piece.main.nodes);
            main.calls.append(&mut piece.main.calls);
            main.links.append(&mut piece.main.links);
            sidechains.append(&mut piece.sidechains);
        }
        let mut rereader = Rereader::default();
        for place in sidechains {
            let Some(entry) = rereader.entry(&transcript, place) else { continue };
            let Some(uuid) = entry.uuid else { continue };
            // CLI 1.0 wrote subagents into the session's file as extra roots, without an id of their own.
            let parent = entry.parent.or(entry.logical_parent);
            let owner =
                parent.and_then(|parent| owners.get(&Key::from(parent)).copied()).unwrap_or_else(|| {
                    agents.push(Agent::new(entry.rare_text("agentId").unwrap_or_else(|| uuid.owned())));
                    agents.len() - 1
                });
            owners.insert(Key::from(uuid), owner);
            agents[owner].read(place, &entry);
        }
        let mut problems = transcript.report(damage);
        let files = store.agents(session, &mut problems);
        for (agent, met) in parallel::map(&files, |file| {
            let mut met = Vec::new();
            (
                file.open_or_note(&mut met)
                    .map(|transcript| Agent::of_file(store, file, &transcript, &mut met)),
                met,
            )
        }) {
            agents.extend(agent);
            problems.extend(met);
        }
        agents.sort_by(|a, b| a.info.started_at.cmp(&b.info.started_at));
        link(&mut main, &mut agents);
        Ok(Self { nodes: main.nodes, agents, problems })
    }
}

impl Agent {
    fn new(agent_id: String) -> Self {
        Self { info: SubagentInfo { agent_id, ..SubagentInfo::default() }, ..Self::default() }
    }

    fn of_file(store: &Store, file: &StoredFile, transcript: &Transcript, problems: &mut Problems) -> Self {
        let (mut agent, mut damage) =
            (Self { file: Some(file.clone()), ..Self::new(file.id.clone()) }, Damage::default());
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
                    *known = std::cmp::max_by_key(*known, usage, |usage| entry::size(*usage));
                }
                for part in entry.parts("tool_use") {
                    if matches!(part.name.map(Text::plain), Some("Task" | "Agent")) {
                        self.calls.extend(part.call_id.map(|id| Call {
                            id: id.owned(),
                            agent_type: text(part.input, "subagent_type"),
                            description: text(part.input, "description"),
                            prompt: text(part.input, "prompt"),
                        }));
                    }
                }
            }
            Type::ToolResult => {
                // Looking for the word is far quicker than reading the result again.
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
                self.links.extend(agent.and_then(|agent| Some((agent, entry.rare_text("parentToolUseID")?))));
            }
            _ => {}
        }
        self.nodes.push(node);
    }
}

/// The sidecar is believed first, then a result or a progress report, then an equal prompt.
fn link(main: &mut Agent, agents: &mut [Agent]) {
    let (mut calls, mut links) = (Vec::new(), Vec::new());
    for (position, agent) in [main].into_iter().chain(agents.iter_mut()).enumerate() {
        let caller = (position > 0).then(|| agent.info.agent_id.clone());
        calls.extend(agent.calls.drain(..).map(|call| (call, caller.clone())));
        links.append(&mut agent.links);
    }
    let by_id: HashMap<_, _> = calls.iter().map(|found| (&found.0.id, found)).collect();
    let mut named = HashMap::new();
    // A later message to a subagent names it too, so a call that starts subagents goes first.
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
        replies.values().for_each(|usage| info.usage += *usage);
    }
}
