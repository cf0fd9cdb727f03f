//! Summarises a session from the two ends of its transcript.

use std::ops::{ControlFlow, Range};

use memchr::memmem;

use super::{
    cost::is_guess,
    entry::{Entry, Key, is_conversation},
    period,
    store::{Store, StoredFile},
    transcript::{ENTRY_START, FileProblems, Transcript},
};
use crate::{
    encoding::json::{self, Text},
    types::{SessionInfo, SessionMessageType as Type},
};

/// The CLI rewrites its bookkeeping entries often enough that they stay within this many bytes of the end.
const TAIL_WINDOW: u64 = 64 << 10;
const MAX_PROMPT_CHARS: usize = 200;
/// The prefixes of user messages that no person wrote.
const GENERATED_PREFIXES: &[&str] = &[
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "<system-reminder>",
    "<session-start-hook>",
    "<ide_",
    "<tick>",
    "[Request interrupted by user",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// Read from the start to the first prompt, and from the end back to the CLI's latest bookkeeping.
    Ends,
    Whole,
}

/// The values for which the first occurrence in a transcript counts.
#[derive(Default)]
struct Head {
    cwd: Option<String>,
    created_at: Option<String>,
    prompt: Option<String>,
    command: Option<String>,
    has_messages: bool,
}

/// The values for which the last occurrence in a transcript counts.
#[derive(Default)]
struct Latest {
    custom_title: Option<String>,
    ai_title: Option<String>,
    last_prompt: Option<String>,
    tag: Option<String>,
    relocated: Option<String>,
    git_branch: Option<String>,
    /// The inner `None` is a total that the CLI only guessed.
    cost: Option<Option<f64>>,
    /// Whether a `last-prompt` entry has been read. The CLI rewrites all its bookkeeping beside each one.
    has_all_bookkeeping: bool,
}

impl Head {
    fn read(&mut self, entry: &Entry) {
        self.cwd = self.cwd.take().or_else(|| entry.cwd.map(Text::owned));
        self.created_at = self.created_at.take().or_else(|| entry.timestamp.map(Text::owned));
        if entry.is_sidechain {
            return;
        }
        self.has_messages |= is_conversation(entry.r#type());
        if self.prompt.is_some() || entry.r#type() != Type::User || entry.is_meta || entry.is_compact_summary
        {
            return;
        }
        for text in entry.texts().map(Text::decode) {
            let text = text.trim();
            if let Some(command) = command(text) {
                self.command.get_or_insert(command);
            } else if !text.is_empty() && !GENERATED_PREFIXES.iter().any(|start| text.starts_with(start)) {
                self.prompt.get_or_insert_with(|| shorten(text));
            }
        }
    }
}

impl Latest {
    fn read(&mut self, entry: &Entry) {
        let (slot, key) = match entry.kind {
            "custom-title" => (&mut self.custom_title, "customTitle"),
            "ai-title" => (&mut self.ai_title, "aiTitle"),
            "last-prompt" => (&mut self.last_prompt, "lastPrompt"),
            "tag" => (&mut self.tag, "tag"),
            "relocated" => (&mut self.relocated, "relocatedCwd"),
            "cost-state" => {
                if let Some(total) =
                    json::member(entry.raw, "totalCostUSD").and_then(|cost| cost.parse().ok())
                {
                    self.cost = Some((!is_guess(entry)).then_some(total));
                }
                return;
            }
            _ => {
                self.git_branch = entry.git_branch.map(Text::owned).or(self.git_branch.take());
                return;
            }
        };
        *slot = entry.read_text_field(key).or(slot.take());
        self.has_all_bookkeeping |= entry.kind == "last-prompt";
    }

    /// Fills the missing values from an earlier part of the file.
    fn or_earlier(self, earlier: Self) -> Self {
        Self {
            custom_title: self.custom_title.or(earlier.custom_title),
            ai_title: self.ai_title.or(earlier.ai_title),
            last_prompt: self.last_prompt.or(earlier.last_prompt),
            tag: self.tag.or(earlier.tag),
            relocated: self.relocated.or(earlier.relocated),
            git_branch: self.git_branch.or(earlier.git_branch),
            cost: self.cost.or(earlier.cost),
            has_all_bookkeeping: self.has_all_bookkeeping || earlier.has_all_bookkeeping,
        }
    }

    /// Parses only the bookkeeping in the range, plus the last entry of the conversation, which has the git branch.
    fn from_range(transcript: &Transcript, range: Range<u64>, damage: &mut FileProblems) -> Self {
        let mut latest = Self::default();
        let mut last_entry = None;
        let outcome = transcript.lines(range, |line| {
            if line.bytes().starts_with(ENTRY_START) && line.bytes().ends_with(b"}") && line.end.is_some() {
                last_entry = Some(line.offset);
            } else {
                line.parse(damage, |_, entry| latest.read(entry));
            }
            ControlFlow::Continue(())
        });
        damage.note_failure(outcome);
        if let Some(offset) = last_entry {
            transcript.each_entry(offset..offset + 1, damage, |_, entry| latest.read(entry));
        }
        latest
    }
}

/// A summary, and whether there is anything to show.
pub(super) struct Summary {
    pub info: SessionInfo,
    pub is_empty: bool,
    /// Whether an old CLI's `summary` entry would make a better title.
    pub is_untitled: bool,
}

fn read_head_and_latest(transcript: &Transcript, depth: Depth, damage: &mut FileProblems) -> (Head, Latest) {
    let mut head = Head::default();
    let mut early = Latest::default();
    let mut unread = 0..transcript.length;
    transcript.entries(unread.clone(), damage, |place, entry| {
        head.read(entry);
        early.read(entry);
        unread.start = place.offset + place.length as u64;
        let done = depth == Depth::Ends && head.prompt.is_some() && head.cwd.is_some();
        if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    // Read backwards in growing windows, until one holds the latest bookkeeping.
    let mut latest = Latest::default();
    let mut window = TAIL_WINDOW;
    while depth == Depth::Ends && !unread.is_empty() && !latest.has_all_bookkeeping {
        let start = unread.end.saturating_sub(window).max(unread.start);
        latest = latest.or_earlier(Latest::from_range(transcript, start..unread.end, damage));
        unread.end = start;
        window *= 2;
    }
    (head, latest.or_earlier(early))
}

pub(super) fn summarise(store: &Store, file: &StoredFile, transcript: &Transcript, depth: Depth) -> Summary {
    let mut damage = FileProblems::default();
    let (head, latest) = read_head_and_latest(transcript, depth, &mut damage);
    let non_blank = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let custom_title = non_blank(latest.custom_title.or_else(|| sidecar_title(store, file)));
    let title = custom_title.clone().or(non_blank(latest.ai_title)).or(non_blank(latest.last_prompt));
    let first_prompt = head.prompt.or(head.command);
    Summary {
        is_empty: !head.has_messages && custom_title.is_none(),
        is_untitled: title.is_none(),
        info: SessionInfo {
            session_id: file.id.clone(),
            cwd: non_blank(latest.relocated).or(head.cwd),
            title: title.or_else(|| first_prompt.clone()).unwrap_or_default(),
            custom_title,
            first_prompt,
            tag: non_blank(latest.tag),
            git_branch: non_blank(latest.git_branch),
            created_at: head.created_at,
            modified_at: period::iso(file.modified()),
            cost: latest.cost.flatten(),
            path: file.path.to_string_lossy().into(),
            size_bytes: transcript.length,
            problems: transcript.report(damage),
        },
    }
}

/// Reads only the session's working directory, which is faster than a whole summary.
pub(super) fn cwd(file: &StoredFile) -> Option<String> {
    let transcript = file.open().ok()?;
    let mut latest = Latest::default();
    let finder = memmem::Finder::new("\"relocatedCwd\"");
    let _ = transcript.lines(transcript.length.saturating_sub(TAIL_WINDOW)..transcript.length, |line| {
        if !line.bytes().starts_with(ENTRY_START) && finder.find(line.bytes()).is_some() {
            line.parse(&mut FileProblems::default(), |_, entry| latest.read(entry));
        }
        ControlFlow::Continue(())
    });
    latest.relocated.or_else(|| file.first(|entry| entry.cwd.map(Text::owned)))
}

/// The `summary` entries that an old CLI put at the top of a file, each with the id of the last message that it covers.
/// That message is usually in another file.
pub(super) fn legacy_summaries(file: &StoredFile) -> Vec<(Key, String)> {
    let mut summaries = Vec::new();
    if let Ok(transcript) = file.open() {
        transcript.entries(0..transcript.length, &mut FileProblems::default(), |_, entry| {
            if entry.kind == "summary" {
                let leaf = json::text_member(entry.raw, "leafUuid").map(Key::from);
                summaries.extend(leaf.zip(entry.read_text_field("summary")));
            }
            if entry.has_parent_field { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }
    summaries
}

/// The ids of the entries near the end, latest first.
pub(super) fn last_ids(transcript: &Transcript) -> Vec<Key> {
    let mut ids = Vec::new();
    let range = transcript.length.saturating_sub(TAIL_WINDOW)..transcript.length;
    transcript
        .each_entry(range, &mut FileProblems::default(), |_, entry| ids.extend(entry.uuid.map(Key::from)));
    ids.reverse();
    ids
}

fn sidecar_title(store: &Store, file: &StoredFile) -> Option<String> {
    let bytes = store.read_side_file(&file.side_folder().join("custom-title.json")).ok()?;
    json::text_member(&json::repaired(&bytes), "customTitle").map(Text::owned)
}

/// A slash command or a shell command, as it was typed.
fn command(text: &str) -> Option<String> {
    let tagged =
        |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
    let typed = match text {
        _ if text.starts_with("<bash-input>") => format!("! {}", tagged("bash-input")?),
        _ if text.starts_with("<command-") => {
            format!("{} {}", tagged("command-name")?, tagged("command-args").unwrap_or_default())
        }
        _ => return None,
    };
    Some(shorten(typed.trim()))
}

fn shorten(text: &str) -> String {
    text.chars().take(MAX_PROMPT_CHARS).collect()
}
