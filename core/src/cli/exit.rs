//! How the command ends.

use std::{fmt::Display, io, path::Path};

use console::style;
use serde_json::json;

use super::{flag_for, stdio, text};
use crate::types::Error;

pub(super) const FAILURE: u8 = 1;
pub(super) const USAGE: u8 = 2;
const TIMEOUT: u8 = 124;
const CLOSED_PIPE: u8 = 141;

pub(super) type Outcome<T = ()> = Result<T, Exit>;

/// Any end but success.
#[derive(Debug)]
pub(super) struct Exit {
    pub code: u8,
    pub message: Option<String>,
}

impl Exit {
    /// For an end that needs no words, or has had them.
    pub fn silent(code: u8) -> Self {
        Self { code, message: None }
    }

    pub fn failure(message: impl Display) -> Self {
        Self { code: FAILURE, message: Some(message.to_string()) }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { code: USAGE, message: Some(message.to_string()) }
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::usage(format!("cannot read {}: {cause}", path.display()))
    }

    pub fn report(self, json: bool) -> u8 {
        match &self.message {
            Some(message) if json => {
                stdio::note(text::json(&json!({"error": message, "exitCode": self.code})))
            }
            Some(message) => {
                stdio::note(format!(
                    "{} {}",
                    style("error:").for_stderr().red().bold(),
                    text::lines(message)
                ));
            }
            None => {}
        }
        self.code
    }
}

pub(super) fn code_of(error: &Error) -> u8 {
    match error {
        Error::Validation(_) => USAGE,
        Error::CliTimeout(_) => TIMEOUT,
        _ => FAILURE,
    }
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        let renamed = error.field.as_ref().and_then(|field| Some((format!("`{field}`"), flag_for(field)?)));
        let message = renamed
            .map_or_else(|| error.message.clone(), |(option, flag)| error.message.replace(&option, &flag));
        Self { code: code_of(&error), message: Some(message) }
    }
}

/// For the standard streams. A file's error names the file.
impl From<io::Error> for Exit {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset => Self::silent(CLOSED_PIPE),
            _ => Self::failure(format!("cannot use standard input or output: {cause}")),
        }
    }
}
