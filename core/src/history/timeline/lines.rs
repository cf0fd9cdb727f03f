//! Decodes chosen lines of a session and its subagents for a timeline, on several threads.

use std::path::PathBuf;

use crate::{
    history::{
        entry::Key,
        parallel,
        render::read_spill,
        store::{Problems, Store, StoredFile},
        subagents::SessionIndexes,
        transcript::{EntryReader, Place, unreadable},
    },
    timeline::{Builder, Line},
    types::*,
};

/// How many bytes of lines one thread reads at a time.
const CHUNK: usize = 256 << 10;

/// Where a line is.
pub(super) struct Location {
    /// The position of the subagent whose line it is.
    pub agent: Option<usize>,
    pub place: Place,
    /// The id that the line had when the file was indexed.
    pub id: Option<Key>,
}

impl Location {
    pub fn length(&self) -> usize {
        self.place.length
    }
}

pub(super) struct LineReader {
    pub store: Store,
    pub session: StoredFile,
    pub family: SessionIndexes,
    /// The folder of spilled output, if that is wanted.
    spills: Option<PathBuf>,
}

impl LineReader {
    /// Indexes the session's files.
    pub fn open(session_id: &str, options: &SessionTimelineOptions) -> Result<Self> {
        let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
        let session = store.session(session_id)?;
        let family = SessionIndexes::read(&store, &session)?;
        let spills = on(options.full_output).then(|| session.side_folder().join("tool-results"));
        Ok(Self { store, session, family, spills })
    }

    pub fn file_of(&self, agent: Option<usize>) -> &StoredFile {
        agent.and_then(|agent| self.family.agents[agent].file.as_ref()).unwrap_or(&self.session)
    }

    pub fn feed(&self, locations: &[Location], builder: &mut Builder) {
        let mut bytes = 0;
        let is_same_chunk = |first: &Location, second: &Location| {
            bytes += first.length();
            let is_same = first.agent == second.agent && bytes < CHUNK;
            if !is_same {
                bytes = 0;
            }
            is_same
        };
        let chunks: Vec<_> = locations.chunk_by(is_same_chunk).collect();
        for (lines, problems) in parallel::map(&chunks, |chunk| self.read(chunk)) {
            builder.problems.extend(problems);
            for line in lines {
                builder.add(line);
            }
        }
    }

    /// Reads lines that are all from one file.
    fn read(&self, locations: &[Location]) -> (Vec<Line>, Problems) {
        let mut lines = Vec::with_capacity(locations.len());
        let mut problems = Problems::new();
        let agent = locations[0].agent;
        let file = self.file_of(agent);
        let Some(transcript) = file.open_or_note(&mut problems) else { return (lines, problems) };
        let mut rereader = EntryReader::default();
        for location in locations {
            let line = rereader.bytes(&transcript, location.place).and_then(Line::parse);
            let is_unchanged = |line: &Line| location.id.is_none_or(|id| id == Key::of(&line.uuid));
            let Some(mut line) = line.filter(is_unchanged) else {
                let problem = "the file changed while it was read, so items are missing";
                problems.push(unreadable(&file.path, problem));
                break;
            };
            line.parent = agent.and_then(|agent| self.family.agents[agent].info.tool_use_id.clone());
            if let Some(folder) = &self.spills {
                line.fill_spilled_output(|path| read_spill(&self.store, folder, path, &mut problems));
            }
            lines.push(line);
        }
        (lines, problems)
    }
}
