//! Selects the lines that make up a view of a conversation.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    entry::Key,
    index::{Node, index},
    reader::{MessageReader, SelectedLine, Source},
    render::{AgentRef, Renderer},
    store::{Problems, Store, StoredFile},
    subagents::SessionIndexes,
    transcript::{FileProblems, Transcript},
    tree::{Branch, Tree},
};
use crate::types::{
    Block, Error, HistoryOptions, HistoryProblemKind, HistoryView as View, Listing, Result, SessionMessage,
    SessionMessageType as Type, SessionMessagesOptions as Options, SessionToolCall,
};

/// How much of a file's end is searched first for the last compaction.
const FIRST_WINDOW: u64 = 1 << 20;

/// A session's messages, one for each line of its transcript.
pub fn get_session_messages(session_id: &str, options: &Options) -> Result<Listing<SessionMessage>> {
    iter_session_messages(session_id, options).map(MessageReader::into_listing)
}

/// Like `get_session_messages`, without holding them all.
pub fn iter_session_messages(session_id: &str, options: &Options) -> Result<MessageReader> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let session = store.session(session_id)?;
    let renderer = Renderer::new(options, &store, &session)?;
    let view = options.view.unwrap_or_default();
    if options.include_subagents == Some(true) {
        return Ok(read_family(SessionIndexes::read(&store, &session)?, &session, 0, options, renderer));
    }
    let transcript = session.open()?;
    let mut damage = FileProblems::default();
    let nodes = match view {
        View::Context => index_context(&transcript, &mut damage),
        _ => index(&transcript, 0..transcript.length, &mut damage),
    };
    let chosen = choose(own_nodes(&nodes), view, &mut damage);
    let steps = page(chosen.into_iter().map(|node| (0, node)), options, &renderer);
    let source = Source { path: session.path, agent_ref: None };
    let problems = transcript.report(damage);
    Ok(MessageReader::new(vec![source], Some(transcript), steps, renderer, problems))
}

/// The messages of one of a session's subagents.
pub fn get_subagent_messages(
    session_id: &str,
    agent_id: &str,
    options: &Options,
) -> Result<Listing<SessionMessage>> {
    iter_subagent_messages(session_id, agent_id, options).map(MessageReader::into_listing)
}

pub(crate) fn iter_subagent_messages(
    session_id: &str,
    agent_id: &str,
    options: &Options,
) -> Result<MessageReader> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let session = store.session(session_id)?;
    let renderer = Renderer::new(options, &store, &session)?;
    let family = SessionIndexes::read(&store, &session)?;
    let Some(position) = family.agents.iter().position(|agent| agent.info.agent_id == agent_id) else {
        return Err(Error::invalid("agent_id", format!("session {session_id} has no subagent {agent_id:?}")));
    };
    Ok(read_family(family, &session, position + 1, options, renderer))
}

/// One message of a session or of its subagents, with its images, its whole output and its raw line.
pub fn get_session_message(session_id: &str, uuid: &str, options: &HistoryOptions) -> Result<SessionMessage> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let session = store.session(session_id)?;
    let renderer =
        Renderer::new(&Options::default().images(true).full_output(true).raw(true), &store, &session)?;
    let family = SessionIndexes::read(&store, &session)?;
    let id = Some(Key::of(uuid));
    let step = conversations(&family).enumerate().find_map(|(source, nodes)| {
        nodes.iter().rfind(|node| node.public_id == id).map(|node| SelectedLine::new(source, node))
    });
    MessageReader::new(sources(&family, &session), None, step.into_iter().collect(), renderer, Vec::new())
        .next()
        .ok_or_else(|| no_such_message("uuid", session_id, uuid))
}

/// A session's tool calls, each with its result. `offset` and `limit` count calls.
pub fn get_tool_calls(session_id: &str, options: &Options) -> Result<Listing<SessionToolCall>> {
    if options.types.is_some() || options.raw.is_some() {
        let field = if options.raw.is_some() { "raw" } else { "types" };
        return Err(Error::invalid(field, "it applies to messages, not to tool calls"));
    }
    let all =
        Options { offset: None, limit: None, ..options.clone() }.types([Type::Assistant, Type::ToolResult]);
    let mut reader = iter_session_messages(session_id, &all)?;
    let mut calls = Vec::<SessionToolCall>::new();
    // The position in `calls` of each call that has no result yet.
    let mut open = HashMap::new();
    for message in reader.by_ref() {
        for block in message.content {
            let blank = SessionToolCall { agent_id: message.agent_id.clone(), ..SessionToolCall::default() };
            match block {
                Block::ToolUse(call) => {
                    open.insert(call.tool_use_id.clone(), calls.len());
                    calls.push(SessionToolCall {
                        tool_use_id: call.tool_use_id,
                        tool_name: call.tool_name,
                        tool_input: call.tool_input,
                        call_uuid: Some(message.uuid.clone()),
                        called_at: message.timestamp.clone(),
                        ..blank
                    });
                }
                Block::ToolResult(result) => {
                    let position = open.remove(&result.tool_use_id).unwrap_or_else(|| {
                        calls.push(SessionToolCall { tool_use_id: result.tool_use_id.clone(), ..blank });
                        calls.len() - 1
                    });
                    calls[position].result = Some(result);
                    calls[position].result_uuid = Some(message.uuid.clone());
                    calls[position].returned_at = message.timestamp.clone();
                }
                _ => {}
            }
        }
    }
    Ok(Listing {
        items: apply_offset_and_limit(calls.into_iter(), options).collect(),
        problems: reader.problems().to_vec(),
    })
}

pub(super) fn no_such_message(field: &str, session_id: &str, uuid: &str) -> Error {
    Error::invalid(field, format!("session {session_id} has no message {uuid:?}"))
}

/// The session's own nodes, without those of the subagents that CLI 1.0 wrote into the same file.
pub(super) fn own_nodes(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    nodes.iter().filter(|node| !node.is_sidechain)
}

/// Indexes the file backwards in growing windows, until the index holds the model's whole context.
fn index_context(transcript: &Transcript, damage: &mut FileProblems) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut end = transcript.length;
    let mut window = FIRST_WINDOW;
    while end > 0 {
        let start = end.saturating_sub(window);
        nodes.splice(..0, index(transcript, start..end, damage));
        end = start;
        window = transcript.length - start;
        if end > 0 && own_nodes(&nodes).any(|node| node.boundary.is_some()) {
            let branch = Tree::new(own_nodes(&nodes)).live(false);
            // The reply at the window's edge may have more lines before it.
            let edge = own_nodes(&nodes).find_map(|node| node.reply);
            if branch.is_self_contained
                && !branch.nodes.iter().any(|node| edge.is_some() && node.reply == edge)
            {
                break;
            }
        }
    }
    nodes
}

/// Selects the nodes of a view, in the order in which they are shown.
pub(super) fn choose<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    view: View,
    damage: &mut FileProblems,
) -> Vec<&'a Node> {
    if view == View::File {
        return nodes.collect();
    }
    let Branch { mut nodes, breaks, .. } = Tree::new(nodes).live(view == View::Full);
    for node in breaks {
        let message =
            "the entry's parent is missing or is its own descendant, so the line before it stands in";
        damage.note(HistoryProblemKind::BrokenChain, Some(node.place.offset), message);
    }
    // Queued input that was later sent as a turn of its own is stored twice.
    if nodes.iter().any(|node| node.is_queued) {
        let mut shown: HashSet<_> = nodes.iter().filter(|node| !node.is_queued).map(|node| node.id).collect();
        nodes.retain(|node| !node.is_queued || shown.insert(node.public_id));
    }
    nodes
}

fn apply_offset_and_limit<T>(items: impl Iterator<Item = T>, options: &Options) -> impl Iterator<Item = T> {
    items
        .skip(options.offset.unwrap_or(0) as usize)
        .take(options.limit.map_or(usize::MAX, |limit| limit as usize))
}

fn page<'a>(
    nodes: impl Iterator<Item = (usize, &'a Node)>,
    options: &Options,
    renderer: &Renderer,
) -> Vec<SelectedLine> {
    let wanted = nodes.filter(|(_, node)| renderer.wants(node));
    apply_offset_and_limit(wanted, options).map(|(source, node)| SelectedLine::new(source, node)).collect()
}

/// The session's own nodes, then each subagent's, in the order of `sources`.
fn conversations(family: &SessionIndexes) -> impl Iterator<Item = &Vec<Node>> {
    [&family.nodes].into_iter().chain(family.agents.iter().map(|agent| &agent.nodes))
}

fn sources(family: &SessionIndexes, session: &StoredFile) -> Vec<Source> {
    let agents = family.agents.iter().map(|agent| Source {
        path: agent.file.as_ref().unwrap_or(session).path.clone(),
        agent_ref: Some(AgentRef {
            agent_id: agent.info.agent_id.clone(),
            tool_use_id: agent.info.tool_use_id.clone(),
        }),
    });
    [Source { path: session.path.clone(), agent_ref: None }].into_iter().chain(agents).collect()
}

/// Reads the conversation of the source at index `top`. With `include_subagents`, each subagent's messages follow the
/// call that started it.
fn read_family(
    family: SessionIndexes,
    session: &StoredFile,
    top: usize,
    options: &Options,
    renderer: Renderer,
) -> MessageReader {
    let sources = sources(&family, session);
    let all: Vec<_> = conversations(&family).collect();
    let mut started_by = HashMap::<Key, Vec<usize>>::new();
    if options.include_subagents == Some(true) {
        for (position, agent) in family.agents.iter().enumerate() {
            let source = position + 1;
            if source != top
                && let Some(call) = &agent.info.tool_use_id
            {
                started_by.entry(Key::of(call)).or_default().push(source);
            }
        }
    }
    let mut problems: Problems = family.problems.clone();
    let mut reversed = |source: usize| {
        let mut damage = FileProblems::default();
        let chosen = choose(all[source].iter(), options.view.unwrap_or_default(), &mut damage);
        problems.extend(
            Transcript::open(&sources[source].path).map(|file| file.report(damage)).unwrap_or_default(),
        );
        chosen.into_iter().rev().map(move |node| (source, node))
    };
    // This is a depth-first walk. `pending` is a stack, so each conversation is pushed in reverse.
    let mut pending: Vec<_> = reversed(top).collect();
    let mut order = Vec::new();
    while let Some((source, node)) = pending.pop() {
        order.push((source, node));
        if node.r#type != Type::Assistant {
            continue;
        }
        for call in node.calls.iter().rev() {
            for subagent in started_by.remove(call).unwrap_or_default().into_iter().rev() {
                pending.extend(reversed(subagent));
            }
        }
    }
    let steps = page(order.into_iter(), options, &renderer);
    MessageReader::new(sources, None, steps, renderer, problems)
}
