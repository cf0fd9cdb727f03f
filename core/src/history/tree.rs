//! Finds a branch in the tree of a conversation. It does no I/O.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::{
    entry::Key,
    index::{Boundary, Node},
};
use crate::types::SessionMessageType as Type;

/// The entries of one conversation: a session's own, or one subagent's. Every `usize` here is an index into `nodes`.
pub(super) struct Tree<'a> {
    /// In file order.
    nodes: Vec<&'a Node>,
    by_id: HashMap<Key, usize>,
    boundaries: Vec<usize>,
    /// For each node, how many prompts there are up to it. The lines of one reply always have the same count.
    prompt_counts: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Branch<'a> {
    pub nodes: Vec<&'a Node>,
    /// The nodes whose parent was missing or formed a cycle.
    pub breaks: Vec<&'a Node>,
    /// Whether the branch starts at a compaction and refers to no missing entry. If so, earlier lines cannot change it.
    pub is_self_contained: bool,
}

/// The new parents that a compaction gives to the entries that it preserved.
#[derive(Default)]
struct Relinks {
    parents: HashMap<usize, usize>,
    /// The anchor, and the last preserved entry, which becomes the parent of the anchor's other children.
    ends: Option<(usize, usize)>,
}

impl<'a> Tree<'a> {
    pub fn new(nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        let nodes: Vec<_> = nodes.into_iter().filter(|node| node.id.is_some()).collect();
        let by_id = nodes.iter().enumerate().filter_map(|(index, node)| Some((node.id?, index))).collect();
        let boundaries = (0..nodes.len()).filter(|index| nodes[*index].boundary.is_some()).collect();
        let prompt_counts = nodes.iter().scan(0, |count, node| {
            *count += usize::from(node.is_prompt());
            Some(*count)
        });
        Self { prompt_counts: prompt_counts.collect(), nodes, by_id, boundaries }
    }

    fn find(&self, id: Option<Key>) -> Option<usize> {
        self.by_id.get(&id?).copied()
    }

    /// Whether this is the last line with its uuid, which is the one that counts.
    fn is_current(&self, index: usize) -> bool {
        self.find(self.nodes[index].id) == Some(index)
    }

    /// The branch that a resume would continue, with the notices and queued input that trail its last turn.
    pub fn live(&self, across_compactions: bool) -> Branch<'a> {
        let Some(tip) = self.tip_before(self.nodes.len()) else { return Branch::default() };
        let (mut chain, mut branch) = self.chain(tip, across_compactions);
        let mut ends: HashSet<_> = [tip].into_iter().chain(chain.last().copied()).collect();
        let taken: HashSet<_> = chain.iter().copied().filter(|index| *index > tip).collect();
        for index in tip + 1..self.nodes.len() {
            let follows = self.find(self.nodes[index].parent).is_some_and(|parent| ends.contains(&parent));
            if follows && !self.nodes[index].is_turn() && self.is_current(index) && !taken.contains(&index) {
                ends.insert(index);
                chain.push(index);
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

    /// The last node before `end` at which a branch can end.
    fn tip_before(&self, end: usize) -> Option<usize> {
        // A tool that outlived a rewind still writes its result, on the abandoned branch.
        let is_late = |index: usize| {
            self.nodes[index].r#type == Type::ToolResult
                && self
                    .find(self.nodes[index].parent)
                    .is_some_and(|call| self.prompt_counts[call] < self.prompt_counts[index])
        };
        let turns = (0..end).rev().filter(|index| self.nodes[*index].is_turn() && self.is_current(*index));
        turns
            .clone()
            .find(|index| !self.nodes[*index].is_teammate && !is_late(*index))
            .or_else(|| turns.clone().next())
    }

    /// The path from the root to `tip`. The returned `Branch` describes it, but has no nodes yet.
    fn chain(&self, mut tip: usize, across_compactions: bool) -> (Vec<usize>, Branch<'a>) {
        let mut branch = Branch::default();
        let mut segments = Vec::new();
        let mut limit = usize::MAX;
        loop {
            let segment = self.segment(tip, &mut branch);
            let root = segment[0];
            segments.push(segment);
            let Some(boundary) =
                self.nodes[root].boundary.as_ref().filter(|_| across_compactions && root < limit)
            else {
                break;
            };
            let earlier = self.find(boundary.logical_parent).filter(|index| *index < root);
            let Some(earlier) = earlier.or_else(|| self.tip_before(root)) else { break };
            tip = earlier;
            limit = root;
        }
        // A preserved entry is in two segments. It is kept in the earlier one.
        let mut seen = vec![false; self.nodes.len()];
        let chain =
            segments.into_iter().rev().flatten().filter(|index| !std::mem::replace(&mut seen[*index], true));
        (chain.collect(), branch)
    }

    /// The model's context at `tip`: the path from the latest compaction, or else from the first entry.
    fn segment(&self, tip: usize, branch: &mut Branch<'a>) -> Vec<usize> {
        let mut is_complete = true;
        let mut compaction = self.boundary_at(tip);
        let mut relinks = self.relinks(compaction, &mut is_complete);
        let mut index = relinks.ends.filter(|(anchor, _)| *anchor == tip).map_or(tip, |(_, last)| last);
        let mut segment = Vec::new();
        let mut seen = HashSet::new();
        let mut unseen_below = usize::MAX;
        loop {
            segment.push(index);
            seen.insert(index);
            // A rewind can lead to a point before the compaction.
            if compaction.is_some_and(|boundary| index < boundary) && !relinks.parents.contains_key(&index) {
                compaction = self.boundary_at(index);
                relinks = self.relinks(compaction, &mut is_complete);
            }
            let parent = match (relinks.parents.get(&index), self.nodes[index].parent) {
                (Some(moved), _) => Some(*moved),
                (None, None) => break,
                (None, named) => self.find(named).map(|parent| match relinks.ends {
                    Some((anchor, last)) if parent == anchor => last,
                    _ => parent,
                }),
            };
            if let Some(parent) = parent.filter(|parent| !seen.contains(parent)) {
                index = parent;
                continue;
            }
            // The parent is missing or forms a cycle, so continue from the nearest earlier line.
            is_complete = false;
            let earlier = (0..index.min(unseen_below))
                .rev()
                .find(|index| !seen.contains(index) && self.is_current(*index));
            // The first entry of a partial transcript also names a missing parent, which is not damage.
            if earlier.is_some() || parent.is_some() {
                branch.breaks.push(self.nodes[index]);
            }
            let Some(earlier) = earlier else { break };
            index = earlier;
            unseen_below = earlier;
        }
        branch.is_self_contained = is_complete && self.nodes[index].boundary.is_some();
        segment.reverse();
        segment
    }

    fn boundary_at(&self, index: usize) -> Option<usize> {
        self.boundaries[..self.boundaries.partition_point(|boundary| *boundary <= index)].last().copied()
    }

    /// The new parents for a compaction's preserved entries. If one of them is missing, nothing is moved, as in the
    /// CLI, and `is_complete` is cleared.
    fn relinks(&self, compaction: Option<usize>, is_complete: &mut bool) -> Relinks {
        let boundary = compaction.and_then(|index| self.nodes[index].boundary.as_deref());
        let Some(boundary) = boundary.filter(|boundary| boundary.anchor.is_some()) else {
            return Relinks::default();
        };
        let Some((anchor, preserved)) = self.find(boundary.anchor).zip(self.preserved(boundary)) else {
            *is_complete = false;
            return Relinks::default();
        };
        let parents =
            preserved.iter().copied().zip([anchor].into_iter().chain(preserved.iter().copied())).collect();
        Relinks { parents, ends: preserved.last().map(|last| (anchor, *last)) }
    }

    fn preserved(&self, boundary: &Boundary) -> Option<Vec<usize>> {
        let Some((first, last)) = boundary.preserved_ends else {
            return boundary.preserved.iter().map(|id| self.find(Some(*id))).collect();
        };
        let first = self.find(Some(first))?;
        let mut preserved = vec![self.find(Some(last))?];
        while let Some(index) = preserved.last().copied().filter(|index| *index != first) {
            preserved.push(self.find(self.nodes[index].parent).filter(|parent| *parent < index)?);
        }
        preserved.reverse();
        Some(preserved)
    }

    fn reply(&self, index: usize) -> Option<(Key, usize)> {
        Some((self.nodes[index].reply?, self.prompt_counts[index]))
    }

    /// Adds the lines of parallel tool calls, whose results branch out so that a chain passes through only one. The
    /// reply's remaining lines, and then its other results, are placed after its last line on the chain.
    fn with_parallel_calls(&self, chain: &[usize]) -> Vec<&'a Node> {
        let mut on_chain = vec![false; self.nodes.len()];
        let mut last_lines = HashMap::new();
        let mut open_calls = HashMap::new();
        for &index in chain {
            on_chain[index] = true;
            last_lines.extend(self.reply(index).map(|reply| (reply, index)));
        }
        let mut extra = HashMap::<usize, Vec<usize>>::new();
        for index in (0..self.nodes.len()).filter(|index| self.nodes[*index].r#type == Type::Assistant) {
            let last = self.reply(index).and_then(|reply| last_lines.get(&reply).copied());
            let Some(last) = last.or(on_chain[index].then_some(index)).filter(|_| self.is_current(index))
            else {
                continue;
            };
            open_calls.extend(self.nodes[index].calls.iter().map(|call| (*call, last)));
            if !on_chain[index] {
                extra.entry(last).or_default().push(index);
            }
        }
        let is_result =
            |index: &usize| self.nodes[*index].r#type == Type::ToolResult && self.is_current(*index);
        for call in chain.iter().copied().filter(is_result).flat_map(|index| &self.nodes[index].calls) {
            open_calls.remove(call);
        }
        for index in (0..self.nodes.len()).filter(|index| !on_chain[*index]).filter(is_result) {
            if let Some(last) =
                self.nodes[index].calls.iter().filter_map(|call| open_calls.remove(call)).max()
            {
                extra.entry(last).or_default().push(index);
            }
        }
        let order =
            chain.iter().flat_map(|index| [index].into_iter().chain(extra.get(index).into_iter().flatten()));
        order.map(|index| self.nodes[*index]).collect()
    }
}
