//! Recognises and answers the dialogs that come before the input box. No hook runs that early, so they are read from
//! the screen.

use std::time::{Duration, Instant};

use super::{keys, text::MentionDirs};
use crate::types::{StartupFailure::*, *};

const LOGIN_ADVICE: &str = "Claude Code wants its onboarding or a login. Run `claude` once by hand";
const LIMIT_ADVICE: &str = "Claude Code has reached a usage limit";
const MCP_ADVICE: &str =
    "Claude Code asks about the project's MCP servers. Answer it once, or set `strict_mcp_config`";
/// Trusting the home folder goes beyond what `trust_workspace` agrees to.
const HOME_TRUST_ADVICE: &str =
    "Claude Code asks whether to trust a repository that holds the home folder. Answer it once by hand";
/// For each dialog: a phrase that identifies it, the failure that it causes, and the error's message.
const DIALOGS: &[(&str, StartupFailure, &str)] = &[
    ("trust this repository and my home folder", WorkspaceTrustBlocked, HOME_TRUST_ADVICE),
    (
        "trust this folder",
        WorkspaceTrustBlocked,
        "Claude Code asks whether to trust the directory. Set `trust_workspace`",
    ),
    (
        "detected a custom api key",
        CustomApiKeyDetected,
        "Claude Code asks whether to use ANTHROPIC_API_KEY. Set `accept_api_key`, or remove the variable",
    ),
    (
        "in bypass permissions mode",
        ToolApprovalBlocked,
        "Claude Code warns about bypassing permissions. Set `accept_bypass`",
    ),
    ("mcp server found", ToolApprovalBlocked, MCP_ADVICE),
    ("mcp servers found", ToolApprovalBlocked, MCP_ADVICE),
    ("settings error", SettingsInvalid, "Claude Code would discard a settings file"),
    ("choose the text style", AuthBlocked, LOGIN_ADVICE),
    ("dark mode (colorblind-friendly)", AuthBlocked, LOGIN_ADVICE),
    ("select login method", AuthBlocked, LOGIN_ADVICE),
    ("unable to connect to anthropic services", AuthBlocked, LOGIN_ADVICE),
    ("usage limit", RateLimit, LIMIT_ADVICE),
    ("rate limit", RateLimit, LIMIT_ADVICE),
    ("hit your limit", RateLimit, LIMIT_ADVICE),
];
/// How long a dialog must stay before it fails the start. A half-drawn frame may show a conversation that quotes a
/// dialog, with no input box yet.
const REDRAW_DELAY: Duration = Duration::from_millis(100);
/// A dialog ignores keys just after it is drawn.
const FIRST_KEY_DELAY: Duration = Duration::from_millis(400);
/// A repeated key could reach the next dialog, so the first press gets plenty of time to work.
const REPEAT_KEY_DELAY: Duration = Duration::from_secs(3);

pub(super) enum Step {
    Wait,
    Press(&'static str),
    Fail(StartupFailure, &'static str),
}

#[derive(Default)]
pub(super) struct Dialogs {
    next: Option<PendingAction>,
    /// Whether trusting the directory would also trust the home folder. It is checked when the trust dialog first
    /// shows.
    trust_covers_home: Option<bool>,
}

/// What to do about the dialog on the screen, and when.
struct PendingAction {
    dialog: StartupFailure,
    /// The key to press, or None to fail the start.
    key: Option<&'static str>,
    due: Instant,
}

pub(super) fn recognise(screen: &str) -> Option<(StartupFailure, &'static str)> {
    let words = screen.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    DIALOGS.iter().find(|(phrase, ..)| words.contains(phrase)).map(|(_, failure, advice)| (*failure, *advice))
}

/// Whether the repository contains the home folder. Trust covers the whole repository, and the oldest CLI does not warn
/// of this case.
fn trust_covers_home(MentionDirs { cwd, home }: &MentionDirs) -> bool {
    let (Ok(cwd), Ok(home)) = (cwd.canonicalize(), home.canonicalize()) else { return false };
    let repository = cwd.ancestors().find(|folder| folder.join(".git").exists());
    repository.is_some_and(|root| root != cwd && home.starts_with(root))
}

impl Dialogs {
    pub fn step(&mut self, screen: &str, options: &TerminalOptions, mention_dirs: &MentionDirs) -> Step {
        let Some((dialog, advice)) = recognise(screen) else { return Step::Wait };
        let would_trust_home = dialog == WorkspaceTrustBlocked
            && *self.trust_covers_home.get_or_insert_with(|| trust_covers_home(mention_dirs));
        let advice = if would_trust_home { HOME_TRUST_ADVICE } else { advice };
        let towards_yes = match dialog {
            WorkspaceTrustBlocked if on(options.trust_workspace) && advice != HOME_TRUST_ADVICE => keys::DOWN,
            CustomApiKeyDetected if on(options.accept_api_key) => keys::UP,
            _ => return self.fail_when_due(dialog, advice),
        };
        let Some(chosen) = screen.lines().find_map(|row| row.trim_start().strip_prefix('❯')) else {
            return Step::Wait;
        };
        self.press_when_due(dialog, if chosen.contains("Yes") { keys::ENTER } else { towards_yes })
    }

    fn fail_when_due(&mut self, dialog: StartupFailure, advice: &'static str) -> Step {
        let due = match &self.next {
            Some(action) if action.dialog == dialog => action.due,
            _ => Instant::now() + REDRAW_DELAY,
        };
        self.next = Some(PendingAction { dialog, key: None, due });
        if Instant::now() < due { Step::Wait } else { Step::Fail(dialog, advice) }
    }

    fn press_when_due(&mut self, dialog: StartupFailure, key: &'static str) -> Step {
        let now = Instant::now();
        match &mut self.next {
            Some(action) if action.dialog == dialog && action.key == Some(key) => {
                if now < action.due {
                    return Step::Wait;
                }
                action.due = now + REPEAT_KEY_DELAY;
                Step::Press(key)
            }
            _ => {
                self.next = Some(PendingAction { dialog, key: Some(key), due: now + FIRST_KEY_DELAY });
                Step::Wait
            }
        }
    }
}

pub(super) fn error(failure: StartupFailure, cause: &str, screen: &str) -> Error {
    let message = format!("{cause}. The screen shows:\n{}", last_rows(screen, 14));
    Error::Startup(Failure::new(message)).with(|error| error.code = Some(word(&failure)))
}

/// The last `count` rows of the screen that contain a letter or a digit.
pub(super) fn last_rows(screen: &str, count: usize) -> String {
    let rows: Vec<_> = screen.lines().filter(|row| row.contains(char::is_alphanumeric)).collect();
    rows[rows.len().saturating_sub(count)..].join("\n")
}
