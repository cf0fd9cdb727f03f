//! Single operations on the input box. Each one waits until the screen or a hook shows that it has happened.

use std::time::Duration;

use tokio::{
    sync::{mpsc::UnboundedSender, oneshot, watch},
    time::{Instant, sleep_until, timeout, timeout_at},
};

use super::{channel::HookCall, keys, screen::InputBox};

/// If a key has had no effect for this long, it is pressed again. The UI swallows the key that follows Ctrl+X.
pub(super) const KEY_RETRY_DELAY: Duration = Duration::from_secs(3);
/// If the box is hidden for this long, a dialog or another view is assumed to have the keyboard focus.
const BOX_HIDDEN_TIMEOUT: Duration = Duration::from_secs(10);
/// With the setting `externalEditorContext`, the editor's file has the last reply above this line.
const CONTEXT_END: &str = "Write your reply below this line";

/// What an operation asks the driver to do.
pub(super) enum Request {
    Press(String),
    /// Pass the next call from the external editor to this sender.
    Editor(oneshot::Sender<HookCall>),
}

/// Why an operation did not finish.
pub(super) enum InputError {
    /// A dialog or another view has the keyboard.
    Obstructed,
    /// The draft holds an image, which can be saved only in the UI's stash, and a person may be using the stash.
    StashInUse,
    /// The UI did not react within the limit.
    Unresponsive,
}

pub(super) struct Input {
    pub requests: UnboundedSender<Request>,
    /// None while the input box does not have the keyboard.
    pub shown: watch::Receiver<Option<InputBox>>,
    pub deadline: Instant,
}

impl Input {
    pub fn press(&self, keys: &str) {
        let _ = self.requests.send(Request::Press(keys.into()));
    }

    /// Waits for an input box that meets the condition.
    pub async fn wait_for_box(
        &mut self,
        condition: impl Fn(&InputBox) -> bool,
    ) -> Result<InputBox, InputError> {
        let waiting = async {
            loop {
                let shown = match timeout(BOX_HIDDEN_TIMEOUT, self.shown.wait_for(Option::is_some)).await {
                    Ok(Ok(shown)) => shown.clone(),
                    _ => return Err(InputError::Obstructed),
                };
                if let Some(shown) = shown.filter(&condition) {
                    return Ok(shown);
                }
                let _ = self.shown.changed().await;
            }
        };
        timeout_at(self.deadline, waiting).await.unwrap_or(Err(InputError::Unresponsive))
    }

    /// Replaces the box's text through the UI's external editor, which is the only way to read and write it exactly.
    ///
    /// The UI handles keys in order, so when this returns it has also handled every earlier key.
    pub async fn edit(&mut self, change: impl FnOnce(&str) -> String) -> Result<InputBox, InputError> {
        let call = self.open_editor().await?;
        // The editor clears the screen. After that, any box on the screen has been drawn since the editor opened.
        let blanked = timeout_at(self.deadline, self.shown.wait_for(Option::is_none)).await.is_ok();
        if !blanked {
            return Err(InputError::Unresponsive);
        }
        let old = without_context(call.input.as_str().unwrap_or_default());
        let new = change(old);
        if new == old {
            drop(call);
        } else {
            call.answer(&new);
        }
        self.wait_for_box(|_| true).await
    }

    async fn open_editor(&mut self) -> Result<HookCall, InputError> {
        let (sender, mut opened) = oneshot::channel();
        let _ = self.requests.send(Request::Editor(sender));
        self.press(keys::OPEN_EDITOR);
        let mut retry_delay = KEY_RETRY_DELAY;
        let mut was_hidden = false;
        loop {
            tokio::select! {
                biased;
                call = &mut opened => return call.map_err(|_| InputError::Unresponsive),
                () = sleep_until(self.deadline) => return Err(InputError::Unresponsive),
                () = sleep_until(Instant::now() + retry_delay) => {}
            }
            let is_hidden = self.shown.borrow().is_none();
            if is_hidden && was_hidden {
                return Err(InputError::Obstructed);
            }
            if !is_hidden {
                self.press(keys::OPEN_EDITOR);
                retry_delay *= 2;
            }
            was_hidden = is_hidden;
        }
    }

    /// Enters or leaves shell mode. The box must be empty, or about to be.
    pub async fn set_shell_mode(&mut self, is_shell: bool) -> Result<(), InputError> {
        if self.wait_for_box(InputBox::is_blank).await?.is_shell != is_shell {
            self.press(if is_shell { keys::SHELL_MODE } else { keys::BACKSPACE });
            self.wait_for_box(|shown| shown.is_shell == is_shell).await?;
        }
        Ok(())
    }

    /// Moves the box's text into the UI's own stash.
    pub async fn stash(&mut self) -> Result<(), InputError> {
        self.wait_for_box(|shown| !shown.is_blank()).await?;
        self.press(keys::STASH);
        self.set_shell_mode(false).await
    }
}

/// Removes the last reply from the editor's file, which leaves the text of the input box.
fn without_context(file: &str) -> &str {
    let Some((_, rest)) = file.split_once(CONTEXT_END).filter(|_| file.starts_with("# ─")) else {
        return file;
    };
    rest.trim_start_matches([' ', '─']).trim_start_matches('\n')
}
