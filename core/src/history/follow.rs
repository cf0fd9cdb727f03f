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
    transcript::{Damage, Transcript},
};
use crate::types::{
    Error, FollowSessionOptions, HistoryProblem, Result, SessionMessage, SessionMessagesOptions,
};
use crate::{feed::packet::Packet, system::files::failed};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const STORE_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The most that one poll reads, so that a long backlog does not sit in memory.
const STRIDE: u64 = 256 << 10;
const MARK_LENGTH: u64 = 256;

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
        follower.position.skipped = file.length;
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
    /// Keeps a file that is rewritten from repeating itself.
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
    /// The bytes before it. If they change, the file was rewritten.
    mark: Vec<u8>,
    /// The file's length when only an unfinished line was left.
    exhausted_at: Option<u64>,
    /// Lines that end within this many bytes were there before, and are not wanted.
    skipped: u64,
    was_rewritten: bool,
}

impl Follower {
    /// The damage that has been met so far.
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
        if self.store.checkout.is_some()
            && !self.ended
            && self.ready.is_empty()
            && self.position.exhausted_at.is_some()
        {
            self.locate().inspect_err(|_| self.ended = true)?;
        }
        while self.ready.is_empty() && !self.ended {
            if !self.advance().inspect_err(|_| self.ended = true)? {
                self.ended = self.found.is_some()
                    && self.idle_timeout.is_some_and(|limit| self.active_at.elapsed() >= limit);
                break;
            }
            self.active_at = Instant::now();
        }
        Ok(self.ready.pop_front())
    }

    fn locate(&mut self) -> Result<()> {
        match self.store.session(&self.session_id) {
            Ok(file) => {
                let renderer = Renderer::new(&self.options, &self.store, &file)?;
                (self.found, self.wait) = (Some((file, renderer)), Duration::ZERO);
                Ok(())
            }
            Err(Error::SessionNotFound(_)) if self.active_at.elapsed() < self.wait => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Whether anything had changed.
    fn advance(&mut self) -> Result<bool> {
        let Some((file, _)) = &self.found else { return self.locate().map(|()| self.found.is_some()) };
        // Opening it each time notices a file that was replaced, moved or deleted.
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
        if mark(transcript, position.offset)? != position.mark {
            *position = Position { was_rewritten: true, ..Position::default() };
        }
        if position.exhausted_at == Some(transcript.length) {
            return Ok(false);
        }
        let (start, mut damage, mut old_damage) = (position.offset, Damage::default(), Damage::default());
        transcript.lines(start..start + STRIDE, |line| {
            let Some(end) = line.end else { return ControlFlow::Break(()) };
            position.offset = end;
            let is_wanted = end > position.skipped;
            line.parse(if is_wanted { &mut damage } else { &mut old_damage }, |place, entry| {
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
        position.mark = mark(transcript, position.offset)?;
        position.exhausted_at = (position.offset == start).then_some(transcript.length);
        problems.extend(transcript.report(damage));
        Ok(true)
    }
}

fn mark(transcript: &Transcript, offset: u64) -> io::Result<Vec<u8>> {
    let length = offset.min(MARK_LENGTH);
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
