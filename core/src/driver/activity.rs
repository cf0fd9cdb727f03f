//! What a process is doing, and waiting for that to change.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::DriverHandle;
use crate::system::runtime::reaping;

/// Between the end of a background task and the turn about it, the CLI looks idle for a moment.
const IDLE_CONFIRMATION: Duration = Duration::from_millis(100);
/// How long the CLI gives an interrupted command to exit before it kills it.
const COMMAND_EXIT_GRACE: Duration = Duration::from_secs(2);

/// Who the CLI is waiting for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Respondent {
    /// Nobody, or code such as a tool or a hook.
    #[default]
    Program,
    /// `can_use_tool`, which may answer at once or ask a person.
    PermissionCallback,
    /// A chat's reader.
    Person,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Activity {
    pub has_prompts: bool,
    /// A turn is running, whether or not a prompt began it.
    pub is_working: bool,
    pub has_background_work: bool,
    /// No turn, background work or open request.
    pub is_quiet: bool,
    /// The turn waits for stored requests, and for nothing else.
    pub is_only_waiting: bool,
    pub respondent: Respondent,
    /// The request or the tool call that the CLI is waiting for, in words.
    pub waiting_for: Option<Arc<str>>,
    pub is_gone: bool,
}

impl DriverHandle {
    pub async fn without_prompts(&self) {
        self.wait_for(|activity| !activity.has_prompts).await;
    }

    /// Resolves when no turn is running, not even one that Claude began.
    pub async fn between_turns(&self) {
        self.wait_for(|activity| !activity.is_working).await;
    }

    /// Resolves when Claude begins a turn by itself, or has work that may lead to one.
    pub async fn unprompted_work(&self) {
        self.wait_for(|activity| {
            activity.has_background_work || (activity.is_working && !activity.has_prompts)
        })
        .await;
    }

    pub async fn quiet(&self) {
        self.wait_for(|activity| activity.is_quiet).await;
    }

    /// Resolves when the turn waits only for stored requests. With `spares_background`, there is no background work either.
    pub async fn only_waiting(&self, spares_background: bool) {
        self.wait_for(|now| now.is_only_waiting && !(spares_background && now.has_background_work)).await;
    }

    pub async fn gone(&self) {
        self.wait_for(|activity| activity.is_gone).await;
    }

    /// Resolves when the CLI waits for somebody other than `known`, and says who. It never does for a dead process.
    pub async fn next_respondent(&self, known: Respondent) -> Respondent {
        let mut activity = self.activity.clone();
        let next = activity.wait_for(|activity| activity.respondent != known).await.map(|now| now.respondent);
        match next {
            Ok(respondent) => respondent,
            Err(_) => std::future::pending().await,
        }
    }

    /// Resolves when the process is no longer quiet.
    pub async fn disturbed(&self) {
        self.wait_for(|activity| !activity.is_quiet).await;
    }

    /// Also resolves when the process is gone.
    async fn wait_for(&self, condition: impl Fn(&Activity) -> bool) {
        let _ = self.activity.clone().wait_for(condition).await;
    }

    /// Whether ending the process now would lose nothing, not even a command that has detached itself.
    pub async fn is_disposable(&self) -> bool {
        if self.is_quiet() && self.has_called_tools() {
            sleep(IDLE_CONFIRMATION).await;
            if let Some(tree) = &self.shared.tree
                && reaping(tree.has_detached_processes()).await
            {
                return false;
            }
        }
        self.is_quiet()
    }

    /// Waits for a running turn, open requests and dying commands. Returns whether work is still left then.
    pub async fn has_lasting_work(&self) -> bool {
        let mut deadline = None;
        loop {
            self.wait_for(|now| now.is_quiet || now.has_background_work).await;
            if !self.is_alive() || self.is_disposable().await {
                return false;
            }
            let now = tokio::time::Instant::now();
            let lasts = self.is_quiet() || self.activity.borrow().has_background_work;
            if lasts && now >= *deadline.get_or_insert(now + COMMAND_EXIT_GRACE) {
                return self.is_alive();
            }
            sleep(IDLE_CONFIRMATION).await;
        }
    }
}
