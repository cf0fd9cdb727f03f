//! Reads the selected lines of one or more transcripts, one at a time.

use std::path::PathBuf;

use super::{
    entry::{Entry, Key},
    index::Node,
    render::{AgentRef, Renderer},
    store::Problems,
    transcript::{EntryReader, Place, Transcript, unreadable},
};
use crate::{
    feed::packet::Packet,
    types::{Block, HistoryProblem, Listing, SessionMessage},
};

/// A file to read, and the subagent that its selected lines belong to.
pub(super) struct Source {
    pub path: PathBuf,
    pub agent_ref: Option<AgentRef>,
}

/// One line to read.
pub(super) struct SelectedLine {
    source: usize,
    place: Place,
    id: Option<Key>,
}

impl SelectedLine {
    pub fn new(source: usize, node: &Node) -> Self {
        Self { source, place: node.place, id: node.public_id }
    }
}

/// An iterator over a session's messages that reads each on demand. Only one message's text is in memory at a time.
#[derive(Default)]
pub struct MessageReader {
    sources: Vec<Source>,
    steps: std::vec::IntoIter<SelectedLine>,
    /// Only one file is open at a time, however many subagents there are.
    open: Option<(usize, Transcript, EntryReader)>,
    renderer: Renderer,
    problems: Problems,
}

crate::types::debug_as_name!(MessageReader);

impl MessageReader {
    /// `first` is the first source's file, if it is still open from indexing.
    pub(super) fn new(
        sources: Vec<Source>,
        first: Option<Transcript>,
        steps: Vec<SelectedLine>,
        renderer: Renderer,
        problems: Problems,
    ) -> Self {
        let open = first.map(|transcript| (0, transcript, EntryReader::default()));
        Self { sources, steps: steps.into_iter(), open, renderer, problems }
    }

    /// The problems that have been found in the transcripts so far.
    pub fn problems(&self) -> &[HistoryProblem] {
        &self.problems
    }

    /// Reads all that is left.
    pub(crate) fn into_listing(mut self) -> Listing<SessionMessage> {
        Listing { items: self.by_ref().collect(), problems: self.problems }
    }

    /// Appends the next message to `out`. Returns false if there is none.
    pub(crate) fn write_next(&mut self, out: &mut Packet) -> bool {
        for step in self.steps.by_ref() {
            let source = &self.sources[step.source];
            if self.open.as_ref().is_none_or(|(open, ..)| *open != step.source) {
                self.open = Transcript::open(&source.path)
                    .ok()
                    .map(|file| (step.source, file, EntryReader::default()));
            }
            let entry = self
                .open
                .as_mut()
                .and_then(|(_, transcript, rereader)| rereader.entry(transcript, step.place));
            if let Some(entry) = entry.filter(|entry: &Entry| entry.public_uuid().map(Key::from) == step.id) {
                self.renderer.write(&entry, source.agent_ref.as_ref(), out, &mut self.problems);
                return true;
            }
            let problem =
                unreadable(&source.path, "the file changed while it was read, so messages are missing");
            if self.problems.last() != Some(&problem) {
                self.problems.push(problem);
            }
        }
        false
    }
}

impl Iterator for MessageReader {
    type Item = SessionMessage;

    fn next(&mut self) -> Option<SessionMessage> {
        let mut message = Packet::default();
        self.write_next(&mut message).then(|| typed(message))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.steps.len()))
    }
}

/// Parses a rendered message. If serde_json refuses it, as it does for its own reserved keys, the text is kept as
/// `raw`.
pub(super) fn typed(packet: Packet) -> SessionMessage {
    let Ok(mut message) = serde_json::from_str::<SessionMessage>(packet.items()) else {
        let whole =
            [packet.items().to_owned()].into_iter().chain(packet.texts).collect::<Vec<_>>().join("\n");
        return SessionMessage { raw: Some(whole.into()), ..Default::default() };
    };
    for ((_, block), text) in packet.places.into_iter().zip(packet.texts) {
        match block.and_then(|block| message.content.get_mut(block)) {
            Some(Block::Text(block)) => block.text = text,
            Some(Block::Thinking(block)) => block.text = text,
            Some(Block::ToolResult(block)) => block.text = text,
            _ => {}
        }
    }
    message
}
