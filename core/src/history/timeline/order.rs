//! Chooses the lines that a stored timeline is built from, and their order.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::lines::{LineReader, Location};
use crate::{
    history::{
        entry::{Key, is_conversation},
        index::Node,
        messages::choose,
        store::Problems,
        transcript::FileProblems,
    },
    types::{HistoryView, SessionMessageType as Type},
};

/// One line to read.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    /// The position of the subagent whose line it is.
    agent: Option<usize>,
    node: &'a Node,
}

impl From<&Step<'_>> for Location {
    fn from(step: &Step<'_>) -> Self {
        Self { agent: step.agent, place: step.node.place, id: step.node.public_id }
    }
}

/// The conversation's lines, with each subagent's after the call that started it.
pub(super) fn in_order<'a>(
    lines: &'a LineReader,
    view: HistoryView,
    problems: &mut Problems,
) -> Vec<Step<'a>> {
    let family = &lines.family;
    problems.extend_from_slice(&family.problems);
    let mut started_by = HashMap::<Key, Vec<usize>>::new();
    for (position, agent) in family.agents.iter().enumerate() {
        if let Some(call) = &agent.info.tool_use_id {
            started_by.entry(Key::of(call)).or_default().push(position);
        }
    }
    let mut reversed = |agent: Option<usize>| {
        let nodes = agent.map_or(&family.nodes, |agent| &family.agents[agent].nodes);
        let mut damage = FileProblems::default();
        let chosen = choose(nodes.iter(), view, &mut damage);
        if let Some(transcript) = lines.file_of(agent).open_or_note(problems) {
            problems.extend(transcript.report(damage));
        }
        chosen.into_iter().rev().map(move |node| Step { agent, node })
    };
    let mut pending: Vec<_> = reversed(None).collect();
    let mut order = Vec::new();
    while let Some(step) = pending.pop() {
        if is_conversation(step.node.r#type) || step.node.r#type == Type::System {
            order.push(step);
        }
        if step.node.r#type == Type::Assistant {
            let agents = step.node.calls.iter().filter_map(|call| started_by.remove(call)).flatten();
            for agent in agents.rev() {
                pending.extend(reversed(Some(agent)));
            }
        }
    }
    order
}

/// Whether any call has more than one result.
pub(super) fn has_repeated_results(steps: &[Step<'_>]) -> bool {
    let results = steps.iter().filter(|step| step.node.r#type != Type::Assistant);
    let mut answered = HashSet::default();
    results.flat_map(|step| &step.node.calls).any(|call| !answered.insert(call))
}

/// Where a window of at least `length` lines begins: at the first line of one of the main conversation's replies.
pub(super) fn window_start(steps: &[Step<'_>], length: usize) -> usize {
    let earlier = steps[..steps.len().saturating_sub(length)].iter().enumerate().rev();
    let mut replies = earlier.filter(|(_, step)| step.agent.is_none() && step.node.r#type == Type::Assistant);
    let Some((mut start, latest)) = replies.next() else { return 0 };
    for (position, step) in replies {
        if step.node.reply.is_none() || step.node.reply != latest.node.reply {
            return start;
        }
        start = position;
    }
    0
}

/// The lines before a window that still matter: they change files or todos, or start or end tasks.
pub(super) fn lasting(steps: &[Step<'_>]) -> Vec<Location> {
    let calls: HashSet<_> =
        steps.iter().filter(|step| step.node.affects_later_pages).flat_map(|step| &step.node.calls).collect();
    let matters =
        |node: &Node| node.affects_later_pages || node.calls.iter().any(|call| calls.contains(call));
    steps.iter().filter(|step| matters(step.node)).map(Location::from).collect()
}
