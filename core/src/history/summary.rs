//! Summarises a session from the two ends of its transcript.

use std::ops::{ControlFlow, Range};

use memchr::memmem;

use super::{
    cost::is_guess,
    entry::{Entry, Key, is_conversation},
    period,
    store::{Store, StoredFile},
    transcript::{Damage, ENTRY_START, Transcript},
};
use crate::{
    encoding::json::{self, Text},
    types::{SessionInfo, SessionMessageType as Type},
};

/// The CLI keeps its bookkeeping within this distance of the end by writing it again.
const WINDOW: u64 = 64 << 10;
const PROMPT_LENGTH: usize = 200;
/// Text that is sent as the user, though no person asked it.
const NOT_PROMPTS: &[&str] = &[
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
    /// From the start to the first prompt, and from the end to the CLI's latest bookkeeping.
    Ends,
    Whole,
}

/// What the start of a transcript says. The first value wins.
#[derive(Default)]
struct Head {
    cwd: Option<String>,
    created_at: Option<String>,
    prompt: Option<String>,
    command: Option<String>,
    has_messages: bool,
}

/// What changes during a session. The last value wins.
#[derive(Default)]
struct State {
    custom_title: Option<String>,
    ai_title: Option<String>,
    last_prompt: Option<String>,
    tag: Option<String>,
    relocated: Option<String>,
    git_branch: Option<String>,
    /// The inner `None` is a total that the CLI only guessed.
    cost: Option<Option<f64>>,
    /// The CLI writes all its bookkeeping again beside each `last-prompt`.
    restated: bool,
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
            } else if !text.is_empty() && !NOT_PROMPTS.iter().any(|start| text.starts_with(start)) {
                self.prompt.get_or_insert_with(|| shorten(text));
            }
        }
    }
}

impl State {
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
        *slot = entry.rare_text(key).or(slot.take());
        self.restated |= entry.kind == "last-prompt";
    }

    fn after(self, earlier: Self) -> Self {
        Self {
            custom_title: self.custom_title.or(earlier.custom_title),
            ai_title: self.ai_title.or(earlier.ai_title),
            last_prompt: self.last_prompt.or(earlier.last_prompt),
            tag: self.tag.or(earlier.tag),
            relocated: self.relocated.or(earlier.relocated),
            git_branch: self.git_branch.or(earlier.git_branch),
            cost: self.cost.or(earlier.cost),
            restated: self.restated || earlier.restated,
        }
    }

    /// Parses only the bookkeeping in the range, and the last entry of the conversation for its branch.
    fn of_range(transcript: &Transcript, range: Range<u64>, damage: &mut Damage) -> Self {
        let (mut state, mut last_entry) = (Self::default(), None);
        let outcome = transcript.lines(range, |line| {
            if line.bytes().starts_with(ENTRY_START) && line.bytes().ends_with(b"}") && line.end.is_some() {
                last_entry = Some(line.offset);
            } else {
                line.parse(damage, |_, entry| state.read(entry));
            }
            ControlFlow::Continue(())
        });
        damage.note_failure(outcome);
        if let Some(offset) = last_entry {
            transcript.each_entry(offset..offset + 1, damage, |_, entry| state.read(entry));
        }
        state
    }
}

/// A summary, and whether there is anything to show.
pub(super) struct Summary {
    pub info: SessionInfo,
    pub is_empty: bool,
    /// Whether an old CLI's `summary` entry would make a better title.
    pub is_untitled: bool,
}

pub(super) fn summarise(store: &Store, file: &StoredFile, transcript: &Transcript, depth: Depth) -> Summary {
    let (mut head, mut early, mut damage) = (Head::default(), State::default(), Damage::default());
    let mut unread = 0..transcript.length;
    transcript.entries(unread.clone(), &mut damage, |place, entry| {
        head.read(entry);
        early.read(entry);
        unread.start = place.offset + place.length as u64;
        let done = depth == Depth::Ends && head.prompt.is_some() && head.cwd.is_some();
        if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let (mut state, mut window) = (State::default(), WINDOW);
    while depth == Depth::Ends && !unread.is_empty() {
        let start = unread.end.saturating_sub(window).max(unread.start);
        state = state.after(State::of_range(transcript, start..unread.end, &mut damage));
        (unread.end, window) = (start, window * 2);
        if state.restated {
            break;
        }
    }
    let state = state.after(early);
    let filled = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let custom_title = filled(state.custom_title.or_else(|| sidecar_title(store, file)));
    let title = custom_title.clone().or(filled(state.ai_title)).or(filled(state.last_prompt));
    let first_prompt = head.prompt.or(head.command);
    Summary {
        is_empty: !head.has_messages && custom_title.is_none(),
        is_untitled: title.is_none(),
        info: SessionInfo {
            session_id: file.id.clone(),
            cwd: filled(state.relocated).or(head.cwd),
            title: title.or_else(|| first_prompt.clone()).unwrap_or_default(),
            custom_title,
            first_prompt,
            tag: filled(state.tag),
            git_branch: filled(state.git_branch),
            created_at: head.created_at,
            modified_at: period::iso(file.modified()),
            cost: state.cost.flatten(),
            path: file.path.to_string_lossy().into(),
            size_bytes: transcript.length,
            problems: transcript.report(damage),
        },
    }
}

/// The session's directory alone.
pub(super) fn cwd(file: &StoredFile) -> Option<String> {
    let (transcript, mut state) = (file.open().ok()?, State::default());
    let finder = memmem::Finder::new("\"relocatedCwd\"");
    let _ = transcript.lines(transcript.length.saturating_sub(WINDOW)..transcript.length, |line| {
        if !line.bytes().starts_with(ENTRY_START) && finder.find(line.bytes()).is_some() {
            line.parse(&mut Damage::default(), |_, entry| state.read(entry));
        }
        ControlFlow::Continue(())
    });
    state.relocated.or_else(|| file.first(|entry| entry.cwd.map(Text::owned)))
}

/// The `summary` entries that an old CLI put at the top of a file, by the message that each one ends at.
/// That message is usually in another file.
pub(super) fn old_summaries(file: &StoredFile) -> Vec<(Key, String)> {
    let mut summaries = Vec::new();
    if let Ok(transcript) = file.open() {
        transcript.entries(0..transcript.length, &mut Damage::default(), |_, entry| {
            if entry.kind == "summary" {
                let leaf = json::text_member(entry.raw, "leafUuid").map(Key::from);
                summaries.extend(leaf.zip(entry.rare_text("summary")));
            }
            if entry.has_parent_field { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }
    summaries
}

/// The ids of the entries near the end, latest first.
pub(super) fn last_ids(transcript: &Transcript) -> Vec<Key> {
    let (mut ids, range) = (Vec::new(), transcript.length.saturating_sub(WINDOW)..transcript.length);
    transcript.each_entry(range, &mut Damage::default(), |_, entry| ids.extend(entry.uuid.map(Key::from)));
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
    text.chars().take(PROMPT_LENGTH).collect()
}
