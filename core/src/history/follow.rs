//! Streams a transcript as it is written. It polls, which works on every file system.

use std::{
    collections::VecDeque,
    io,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use foldhash::{HashSet, HashSetExt};

use super::{
    entry::Key,
    index::Node,
    reader::typed,
    render::{Renderer, chosen_types},
    store::{Problems, Store, StoredFile},
    transcript::{FileProblems, Transcript},
};
use crate::types::{
    Error, FollowSessionOptions, HistoryProblem, Result, SessionMessage, SessionMessagesOptions,
};
use crate::{feed::packet::Packet, system::files::failed};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const STORE_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The most that one poll reads, so that a long backlog does not sit in memory.
const MAX_BYTES_PER_POLL: u64 = 256 << 10;
/// How many bytes before the read position are compared, to detect a rewritten file.
const FINGERPRINT_LENGTH: u64 = 256;

/// A session's messages in file order, as they are written.
pub fn follow_session(session_id: &str, options: &FollowSessionOptions) -> Result<Follower> {
    let FollowSessionOptions { types, include_meta, images, full_output, raw, .. } = options.clone();
    chosen_types(types.as_deref(), &[])?;
    let open = if options.wait.is_some() { Store::unchecked } else { Store::new };
    let mut follower = Follower {
        store: open(options.config_dir.as_deref(), options.session_store.as_ref())?,
        session_id: session_id.into(),
        options: SessionMessagesOptions {
            types,
            include_meta,
            images,
            full_output,
            raw,
            ..Default::default()
        },
        wait: options.wait.unwrap_or_default(),
        idle_timeout: options.idle_timeout,
        active_at: Instant::now(),
        found: None,
        position: Position::default(),
        seen: HashSet::new(),
        ready: VecDeque::new(),
        problems: Vec::new(),
        ended: false,
    };
    follower.locate()?;
    if let Some((file, _)) = follower.found.as_ref().filter(|_| options.from_start == Some(false)) {
        follower.position.skip_until = file.length;
    }
    Ok(follower)
}

/// A growing transcript. Iterating blocks until the next message, and `try_next` does not.
/// It ends at `idle_timeout`, or with `SessionNotFound` when the session is deleted.
pub struct Follower {
    store: Store,
    session_id: String,
    options: SessionMessagesOptions,
    wait: Duration,
    idle_timeout: Option<Duration>,
    active_at: Instant,
    found: Option<(StoredFile, Renderer)>,
    position: Position,
    /// The entries that have been read, so that a rewritten file does not repeat them.
    seen: HashSet<Key>,
    ready: VecDeque<Packet>,
    problems: Problems,
    ended: bool,
}

crate::types::debug_as_name!(Follower);

#[derive(Default)]
struct Position {
    /// The start of the first line that has not been read.
    offset: u64,
    /// The last bytes before `offset`. If they change, the file has been rewritten.
    fingerprint: Vec<u8>,
    /// The file's length when a read last found no complete line.
    exhausted_at: Option<u64>,
    /// Lines that end at or before this offset are skipped, because they existed before following began.
    skip_until: u64,
    was_rewritten: bool,
}

impl Follower {
    /// The problems that have been found in the transcript so far.
    pub fn problems(&self) -> &[HistoryProblem] {
        &self.problems
    }

    /// Whether no more messages will come.
    pub fn has_ended(&self) -> bool {
        self.ended && self.ready.is_empty()
    }

    /// The next message, if one has been written.
    pub fn try_next(&mut self) -> Result<Option<SessionMessage>> {
        Ok(self.try_next_packet()?.map(typed))
    }

    pub(crate) fn interval(&self) -> Duration {
        if self.store.checkout.is_some() { STORE_POLL_INTERVAL } else { POLL_INTERVAL }
    }

    pub(crate) fn try_next_packet(&mut self) -> Result<Option<Packet>> {
        if let Err(error) = self.fill_ready() {
            self.ended = true;
            return Err(error);
        }
        Ok(self.ready.pop_front())
    }

    /// Reads until a message is ready or the file has nothing new.
    fn fill_ready(&mut self) -> Result<()> {
        let needs_more = !self.ended && self.ready.is_empty();
        if needs_more && self.store.checkout.is_some() && self.position.exhausted_at.is_some() {
            // The copy of a stored session grows only when it is fetched again.
            self.locate()?;
        }
        while self.ready.is_empty() && !self.ended {
            if !self.advance()? {
                self.ended = self.found.is_some()
                    && self.idle_timeout.is_some_and(|limit| self.active_at.elapsed() >= limit);
                break;
            }
            self.active_at = Instant::now();
        }
        Ok(())
    }

    fn locate(&mut self) -> Result<()> {
        match self.store.session(&self.session_id) {
            Ok(file) => {
                let renderer = Renderer::new(&self.options, &self.store, &file)?;
                self.found = Some((file, renderer));
                self.wait = Duration::ZERO;
                Ok(())
            }
            Err(Error::SessionNotFound(_)) if self.active_at.elapsed() < self.wait => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Reads the next part of the file. Returns whether anything had changed.
    fn advance(&mut self) -> Result<bool> {
        let Some((file, _)) = &self.found else { return self.locate().map(|()| self.found.is_some()) };
        // The file is opened each time, to notice when it has been replaced, moved or deleted.
        let path = file.path.clone();
        match Transcript::open(&path).and_then(|transcript| self.read(&transcript)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => self.locate().map(|()| false),
            outcome => outcome.map_err(|cause| failed("read", &path, &cause)),
        }
    }

    fn read(&mut self, transcript: &Transcript) -> io::Result<bool> {
        let Self { found: Some((_, renderer)), position, seen, ready, problems, .. } = self else {
            return Ok(false);
        };
        if bytes_before(transcript, position.offset)? != position.fingerprint {
            *position = Position { was_rewritten: true, ..Position::default() };
        }
        if position.exhausted_at == Some(transcript.length) {
            return Ok(false);
        }
        let start = position.offset;
        let mut damage = FileProblems::default();
        // Problems in the skipped lines are not reported.
        let mut ignored_damage = FileProblems::default();
        transcript.lines(start..start + MAX_BYTES_PER_POLL, |line| {
            let Some(end) = line.end else { return ControlFlow::Break(()) };
            position.offset = end;
            let is_wanted = end > position.skip_until;
            line.parse(if is_wanted { &mut damage } else { &mut ignored_damage }, |place, entry| {
                let node = Node::new(place, entry);
                let is_first = seen.insert(node.public_id.unwrap_or_else(|| Key::of(entry.raw)));
                let is_new = is_first || node.public_id.is_none() && !position.was_rewritten;
                if is_wanted && is_new && !node.is_sidechain && renderer.wants(&node) {
                    let mut message = Packet::default();
                    renderer.write(entry, None, &mut message, problems);
                    ready.push_back(message);
                }
            });
            ControlFlow::Continue(())
        })?;
        position.fingerprint = bytes_before(transcript, position.offset)?;
        position.exhausted_at = (position.offset == start).then_some(transcript.length);
        problems.extend(transcript.report(damage));
        Ok(true)
    }
}

fn bytes_before(transcript: &Transcript, offset: u64) -> io::Result<Vec<u8>> {
    let length = offset.min(FINGERPRINT_LENGTH);
    let mut bytes = vec![0; length as usize];
    let count = transcript.read_at(&mut bytes, offset - length)?;
    bytes.truncate(count);
    Ok(bytes)
}

impl Iterator for Follower {
    type Item = Result<SessionMessage>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.try_next().transpose() {
                None if !self.has_ended() => std::thread::sleep(self.interval()),
                outcome => return outcome,
            }
        }
    }
}
