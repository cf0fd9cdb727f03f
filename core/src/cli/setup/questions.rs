//! Asks the user questions on the terminal.

use std::io::BufReader;

use console::style;

use crate::cli::{
    exit::{Exit, Outcome},
    stdio,
    system::NoEcho,
    text,
};

pub(super) struct Questions {
    pub is_interactive: bool,
    /// The answer to every yes-or-no question when the setup is not interactive.
    pub assumes_yes: bool,
}

impl Questions {
    /// Asks until `read` accepts the answer. Returns `None` for an empty answer, or if the setup is not interactive.
    pub async fn ask<T>(
        &self,
        question: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Outcome<Option<T>> {
        if !self.is_interactive {
            return Ok(None);
        }
        loop {
            stdio::prompt(format!("{} ", style(question).for_stderr().bold()));
            // Read one byte at a time, so that input which is typed ahead remains for the login.
            let line = tokio::task::spawn_blocking(|| {
                stdio::read_line(&mut BufReader::with_capacity(1, stdio::input()))
            });
            let answer =
                line.await.map_err(Exit::failure)??.ok_or_else(|| Exit::failure("the input ended"))?;
            if answer.trim().is_empty() {
                return Ok(None);
            }
            match read(answer.trim()) {
                Ok(value) => return Ok(Some(value)),
                Err(problem) => stdio::note(format!("  {}", text::line(&problem))),
            }
        }
    }

    pub async fn ask_secret<T>(
        &self,
        question: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Outcome<Option<T>> {
        let _hidden = self.is_interactive.then(NoEcho::start).transpose()?;
        self.ask(question, read).await
    }

    /// `flag` is the answer that the command line gave.
    pub async fn confirm(&self, question: &str, flag: Option<bool>) -> Outcome<bool> {
        if let Some(answer) = flag.or((!self.is_interactive).then_some(self.assumes_yes)) {
            return Ok(answer);
        }
        let read = |answer: &str| match answer.to_lowercase().as_str() {
            "y" | "yes" => Ok(true),
            "n" | "no" => Ok(false),
            _ => Err("expected y or n".into()),
        };
        Ok(self.ask(&format!("{question} [Y/n]"), read).await?.unwrap_or(true))
    }
}
