//! A stored conversation's timeline, whole or by pages from the end.

use std::{ops::Range, path::PathBuf};

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    cost::is_guess,
    entry::{Key, is_conversation},
    index::Node,
    messages::choose,
    parallel,
    render::read_spill,
    store::{Problems, Store, StoredFile},
    subagents::Family,
    transcript::{Damage, Rereader, Transcript, unreadable},
};
use crate::{
    approvals::{StoredRequest, Unfinished},
    encoding::json,
    timeline::{Builder, Line, no_such_item},
    types::{SessionMessageType as Type, *},
};

/// How many bytes of lines one thread reads at a time.
const SHARE: usize = 256 << 10;

/// A stored conversation as a chat window shows it. With `limit`, only the end of the transcript is decoded.
///
/// It cannot know of a CLI that is still at work, so a call without a result is `stopped`, unless a request is open.
pub fn get_timeline(session_id: &str, options: &SessionTimelineOptions) -> Result<Timeline> {
    let (mut builder, page) = read_page(session_id, options)?;
    builder.stop_all_calls();
    Ok(builder.take(page))
}

/// A builder that has read enough for the options, and the positions of the items that they choose.
pub(crate) fn read_page(
    session_id: &str,
    options: &SessionTimelineOptions,
) -> Result<(Builder, Range<usize>)> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let session = store.session(session_id)?;
    let family = Family::read(&store, &session)?;
    let mut problems = family.problems.clone();
    let steps = in_order(&family, &session, options.view.unwrap_or_default(), &mut problems);
    let spills = on(options.full_output).then(|| session.side_folder().join("tool-results"));
    let reader = Reader { store: &store, session: &session, family: &family, spills };
    let wanted = TimelineOptions { limit: options.limit, before: options.before.clone() };
    let mut window = options.limit.map_or(usize::MAX, |limit| 4 * limit as usize + 16);
    loop {
        let start = window_start(&steps, window);
        let mut builder = Builder::default();
        reader.feed(&lasting(&steps[..start]), &mut builder);
        // The window's first item may lack its beginning, so a page starts after it.
        let first_whole = if start == 0 { 0 } else { builder.item_count() + 1 };
        reader.feed(&steps[start..], &mut builder);
        match builder.page(&wanted).filter(|page| page.start >= first_whole) {
            Some(page) => {
                builder.problems.splice(..0, problems);
                add_open_requests(&mut builder, &session);
                builder.cost = match &store.checkout {
                    Some(checkout) => checkout.cost(&session.id),
                    None => recorded_cost(&family, &session),
                };
                builder.session_id = Some(session.id);
                return Ok((builder, page));
            }
            None if start == 0 => return Err(no_such_item(&wanted)),
            None => window = window.saturating_mul(4),
        }
    }
}

/// One line to read.
#[derive(Clone, Copy)]
struct Step<'a> {
    /// The position of the subagent whose line it is.
    agent: Option<usize>,
    node: &'a Node,
}

/// The conversation's lines, with each subagent's after the call that started it.
fn in_order<'a>(
    family: &'a Family,
    session: &StoredFile,
    view: HistoryView,
    problems: &mut Problems,
) -> Vec<Step<'a>> {
    let mut started_by = HashMap::<Key, Vec<usize>>::new();
    for (position, agent) in family.agents.iter().enumerate() {
        if let Some(call) = &agent.info.tool_use_id {
            started_by.entry(Key::of(call)).or_default().push(position);
        }
    }
    let mut reversed = |agent: Option<usize>| {
        let nodes = agent.map_or(&family.nodes, |agent| &family.agents[agent].nodes);
        let mut damage = Damage::default();
        let chosen = choose(nodes.iter(), view, &mut damage);
        if let Some(transcript) = file_of(family, session, agent).open_or_note(problems) {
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

fn file_of<'a>(family: &'a Family, session: &'a StoredFile, agent: Option<usize>) -> &'a StoredFile {
    agent.and_then(|agent| family.agents[agent].file.as_ref()).unwrap_or(session)
}

/// Where a window of at least `length` lines begins: at the first line of one of the main conversation's replies.
fn window_start(steps: &[Step<'_>], length: usize) -> usize {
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
fn lasting<'a>(steps: &[Step<'a>]) -> Vec<Step<'a>> {
    let calls: HashSet<_> =
        steps.iter().filter(|step| step.node.has_lasting_effect).flat_map(|step| &step.node.calls).collect();
    let matters = |node: &Node| node.has_lasting_effect || node.calls.iter().any(|call| calls.contains(call));
    steps.iter().copied().filter(|step| matters(step.node)).collect()
}

struct Reader<'a> {
    store: &'a Store,
    session: &'a StoredFile,
    family: &'a Family,
    /// The folder of spilled output, if that is wanted.
    spills: Option<PathBuf>,
}

impl Reader<'_> {
    fn feed(&self, steps: &[Step<'_>], builder: &mut Builder) {
        let mut bytes = 0;
        let is_same_share = |a: &Step<'_>, b: &Step<'_>| {
            bytes += a.node.place.length;
            let is_same = a.agent == b.agent && bytes < SHARE;
            if !is_same {
                bytes = 0;
            }
            is_same
        };
        let shares: Vec<_> = steps.chunk_by(is_same_share).collect();
        for (lines, problems) in parallel::map(&shares, |share| self.read(share)) {
            builder.problems.extend(problems);
            for line in lines {
                builder.add(line);
            }
        }
    }

    /// Reads lines that are all from one file.
    fn read(&self, steps: &[Step<'_>]) -> (Vec<Line>, Problems) {
        let mut lines = Vec::with_capacity(steps.len());
        let mut problems = Problems::new();
        let agent = steps[0].agent;
        let file = file_of(self.family, self.session, agent);
        let Some(transcript) = file.open_or_note(&mut problems) else { return (lines, problems) };
        let mut rereader = Rereader::default();
        for Step { node, .. } in steps {
            let line = rereader.bytes(&transcript, node.place).and_then(Line::parse);
            let Some(mut line) =
                line.filter(|line| node.public_id.is_none_or(|id| id == Key::of(&line.uuid)))
            else {
                problems
                    .push(unreadable(&file.path, "the file changed while it was read, so items are missing"));
                break;
            };
            line.parent = agent.and_then(|agent| self.family.agents[agent].info.tool_use_id.clone());
            if let Some(folder) = &self.spills {
                line.fill_spilled_output(|path| read_spill(self.store, folder, path, &mut problems));
            }
            lines.push(line);
        }
        (lines, problems)
    }
}

fn add_open_requests(builder: &mut Builder, session: &StoredFile) {
    if !builder.has_open_calls() {
        return;
    }
    match Unfinished::read(&session.path) {
        Ok(unfinished) => {
            let requests: Vec<_> = unfinished.requests.iter().map(StoredRequest::pending).collect();
            builder.set_waiting(&requests);
            builder.requests = requests;
        }
        Err(error) => builder.problems.push(unreadable(&session.path, error)),
    }
}

/// The total that the CLI wrote when it last exited, unless it had to guess a price.
fn recorded_cost(family: &Family, session: &StoredFile) -> Option<f64> {
    let node = family.nodes.iter().rfind(|node| node.is_cost)?;
    let transcript = Transcript::open(&session.path).ok()?;
    let mut rereader = Rereader::default();
    let entry = rereader.entry(&transcript, node.place).filter(|entry| !is_guess(entry))?;
    json::member(entry.raw, "totalCostUSD")?.parse().ok()
}
