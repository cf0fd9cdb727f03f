//! Finds a branch in the tree of a conversation. It does no I/O.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::{
    entry::Key,
    index::{Boundary, Node},
};
use crate::types::SessionMessageType as Type;

/// One conversation: a session's own entries, or one subagent's. Numbers are positions in `nodes`.
pub(super) struct Tree<'a> {
    /// In file order.
    nodes: Vec<&'a Node>,
    by_id: HashMap<Key, usize>,
    boundaries: Vec<usize>,
    /// How many prompts come up to each node. One reply never spans a prompt.
    rounds: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Branch<'a> {
    pub nodes: Vec<&'a Node>,
    /// The nodes whose parent was missing or came round again.
    pub breaks: Vec<&'a Node>,
    /// Whether it starts at a compaction and names nothing that is missing, so earlier lines cannot change it.
    pub is_self_contained: bool,
}

/// The links by which a compaction moves the entries that it kept.
#[derive(Default)]
struct Splice {
    parents: HashMap<usize, usize>,
    /// The anchor, and the kept entry on which its other children hang.
    ends: Option<(usize, usize)>,
}

impl<'a> Tree<'a> {
    pub fn new(nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        let nodes: Vec<_> = nodes.into_iter().filter(|node| node.id.is_some()).collect();
        let by_id = nodes.iter().enumerate().filter_map(|(at, node)| Some((node.id?, at))).collect();
        let boundaries = (0..nodes.len()).filter(|at| nodes[*at].boundary.is_some()).collect();
        let rounds = nodes.iter().scan(0, |round, node| {
            *round += usize::from(node.is_prompt());
            Some(*round)
        });
        Self { rounds: rounds.collect(), nodes, by_id, boundaries }
    }

    fn find(&self, id: Option<Key>) -> Option<usize> {
        self.by_id.get(&id?).copied()
    }

    /// Of several lines with one uuid, the last counts.
    fn is_current(&self, at: usize) -> bool {
        self.find(self.nodes[at].id) == Some(at)
    }

    /// The branch that a resume would continue, with the notices and queued input that trail its last turn.
    pub fn live(&self, across_compactions: bool) -> Branch<'a> {
        let Some(tip) = self.tip_before(self.nodes.len()) else { return Branch::default() };
        let (mut chain, mut branch) = self.chain(tip, across_compactions);
        let mut ends: HashSet<_> = [tip].into_iter().chain(chain.last().copied()).collect();
        let taken: HashSet<_> = chain.iter().copied().filter(|at| *at > tip).collect();
        for at in tip + 1..self.nodes.len() {
            let follows = self.find(self.nodes[at].parent).is_some_and(|parent| ends.contains(&parent));
            if follows && !self.nodes[at].is_turn() && self.is_current(at) && !taken.contains(&at) {
                ends.insert(at);
                chain.push(at);
            }
        }
        branch.nodes = self.with_parallel_calls(&chain);
        branch
    }

    /// The whole history that leads to a message, on any branch.
    pub fn up_to(&self, public_id: Key) -> Option<Branch<'a>> {
        let tip = self.nodes.iter().rposition(|node| node.public_id == Some(public_id))?;
        let (chain, branch) = self.chain(tip, true);
        Some(Branch { nodes: self.with_parallel_calls(&chain), ..branch })
    }

    fn tip_before(&self, end: usize) -> Option<usize> {
        // A tool that outlived a rewind still writes its result, on the abandoned branch.
        let is_late = |at: usize| {
            self.nodes[at].r#type == Type::ToolResult
                && self.find(self.nodes[at].parent).is_some_and(|call| self.rounds[call] < self.rounds[at])
        };
        let turns = (0..end).rev().filter(|at| self.nodes[*at].is_turn() && self.is_current(*at));
        turns
            .clone()
            .find(|at| !self.nodes[*at].is_teammate && !is_late(*at))
            .or_else(|| turns.clone().next())
    }

    fn chain(&self, mut tip: usize, across_compactions: bool) -> (Vec<usize>, Branch<'a>) {
        let (mut branch, mut segments, mut limit) = (Branch::default(), Vec::new(), usize::MAX);
        loop {
            let segment = self.segment(tip, &mut branch);
            let root = segment[0];
            segments.push(segment);
            let Some(boundary) =
                self.nodes[root].boundary.as_ref().filter(|_| across_compactions && root < limit)
            else {
                break;
            };
            let earlier = self.find(boundary.logical_parent).filter(|at| *at < root);
            let Some(earlier) = earlier.or_else(|| self.tip_before(root)) else { break };
            (tip, limit) = (earlier, root);
        }
        // Kept entries are in two segments, and stay where they first happened.
        let mut seen = vec![false; self.nodes.len()];
        let chain =
            segments.into_iter().rev().flatten().filter(|at| !std::mem::replace(&mut seen[*at], true));
        (chain.collect(), branch)
    }

    /// What the model saw at `tip`, from its root.
    fn segment(&self, tip: usize, branch: &mut Branch<'a>) -> Vec<usize> {
        let mut whole = true;
        let mut compaction = self.boundary_at(tip);
        let mut splice = self.splice(compaction, &mut whole);
        let mut at = splice.ends.filter(|(anchor, _)| *anchor == tip).map_or(tip, |(_, last)| last);
        let (mut segment, mut seen, mut unseen_below) = (Vec::new(), HashSet::new(), usize::MAX);
        loop {
            segment.push(at);
            seen.insert(at);
            // A rewind can lead to a point before the compaction.
            if compaction.is_some_and(|boundary| at < boundary) && !splice.parents.contains_key(&at) {
                compaction = self.boundary_at(at);
                splice = self.splice(compaction, &mut whole);
            }
            let parent = match (splice.parents.get(&at), self.nodes[at].parent) {
                (Some(moved), _) => Some(*moved),
                (None, None) => break,
                (None, named) => self.find(named).map(|parent| match splice.ends {
                    Some((anchor, last)) if parent == anchor => last,
                    _ => parent,
                }),
            };
            if let Some(parent) = parent.filter(|parent| !seen.contains(parent)) {
                at = parent;
                continue;
            }
            whole = false;
            let earlier =
                (0..at.min(unseen_below)).rev().find(|at| !seen.contains(at) && self.is_current(*at));
            // An excerpt's first entry names a parent too, and nothing is lost there.
            if earlier.is_some() || parent.is_some() {
                branch.breaks.push(self.nodes[at]);
            }
            let Some(earlier) = earlier else { break };
            (at, unseen_below) = (earlier, earlier);
        }
        branch.is_self_contained = whole && self.nodes[at].boundary.is_some();
        segment.reverse();
        segment
    }

    fn boundary_at(&self, at: usize) -> Option<usize> {
        self.boundaries[..self.boundaries.partition_point(|boundary| *boundary <= at)].last().copied()
    }

    /// Like the CLI, this moves nothing if a kept entry is missing.
    fn splice(&self, compaction: Option<usize>, whole: &mut bool) -> Splice {
        let boundary = compaction.and_then(|at| self.nodes[at].boundary.as_deref());
        let Some(boundary) = boundary.filter(|boundary| boundary.anchor.is_some()) else {
            return Splice::default();
        };
        let Some((anchor, kept)) = self.find(boundary.anchor).zip(self.kept(boundary)) else {
            *whole = false;
            return Splice::default();
        };
        let parents = kept.iter().copied().zip([anchor].into_iter().chain(kept.iter().copied())).collect();
        Splice { parents, ends: kept.last().map(|last| (anchor, *last)) }
    }

    fn kept(&self, boundary: &Boundary) -> Option<Vec<usize>> {
        let Some((first, last)) = boundary.kept_ends else {
            return boundary.kept.iter().map(|id| self.find(Some(*id))).collect();
        };
        let (first, mut kept) = (self.find(Some(first))?, vec![self.find(Some(last))?]);
        while let Some(at) = kept.last().copied().filter(|at| *at != first) {
            kept.push(self.find(self.nodes[at].parent).filter(|parent| *parent < at)?);
        }
        kept.reverse();
        Some(kept)
    }

    fn reply(&self, at: usize) -> Option<(Key, usize)> {
        Some((self.nodes[at].reply?, self.rounds[at]))
    }

    /// The results of parallel calls fan out, and a chain passes through only one. The rest of each reply,
    /// and then its other results, go after the reply's last line on the chain.
    fn with_parallel_calls(&self, chain: &[usize]) -> Vec<&'a Node> {
        let mut on_chain = vec![false; self.nodes.len()];
        let (mut last_lines, mut open_calls) = (HashMap::new(), HashMap::new());
        for &at in chain {
            on_chain[at] = true;
            last_lines.extend(self.reply(at).map(|reply| (reply, at)));
        }
        let mut extra = HashMap::<usize, Vec<usize>>::new();
        for at in (0..self.nodes.len()).filter(|at| self.nodes[*at].r#type == Type::Assistant) {
            let last = self.reply(at).and_then(|reply| last_lines.get(&reply).copied());
            let Some(last) = last.or(on_chain[at].then_some(at)).filter(|_| self.is_current(at)) else {
                continue;
            };
            open_calls.extend(self.nodes[at].calls.iter().map(|call| (*call, last)));
            if !on_chain[at] {
                extra.entry(last).or_default().push(at);
            }
        }
        let is_result = |at: &usize| self.nodes[*at].r#type == Type::ToolResult && self.is_current(*at);
        for call in chain.iter().copied().filter(is_result).flat_map(|at| &self.nodes[at].calls) {
            open_calls.remove(call);
        }
        for at in (0..self.nodes.len()).filter(|at| !on_chain[*at]).filter(is_result) {
            if let Some(last) = self.nodes[at].calls.iter().filter_map(|call| open_calls.remove(call)).max() {
                extra.entry(last).or_default().push(at);
            }
        }
        let order = chain.iter().flat_map(|at| [at].into_iter().chain(extra.get(at).into_iter().flatten()));
        order.map(|at| self.nodes[*at]).collect()
    }
}
