//! The command's exit codes and error messages.

use std::{fmt::Display, io, path::Path};

use crate::types::Error;

pub(super) const FAILURE: u8 = 1;
pub(super) const USAGE: u8 = 2;
const TIMEOUT: u8 = 124;
const CLOSED_PIPE: u8 = 141;

pub(super) type Outcome<T = ()> = Result<T, Exit>;

/// An unsuccessful exit.
#[derive(Debug)]
pub(super) struct Exit {
    pub code: u8,
    pub message: Option<String>,
    /// The library's option that the message names.
    pub option: Option<String>,
}

impl Exit {
    /// An exit without a message, because none is needed or it has already been printed.
    pub fn silent(code: u8) -> Self {
        Self { code, message: None, option: None }
    }

    pub fn failure(message: impl Display) -> Self {
        Self { code: FAILURE, message: Some(message.to_string()), option: None }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { code: USAGE, message: Some(message.to_string()), option: None }
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::usage(format!("cannot read {}: {cause}", path.display()))
    }

    /// Replaces the library's name for the option with the matching flag in the message, if `command` has one.
    pub fn with_flags_of(mut self, command: &clap::Command) -> Self {
        if let (Some(message), Some(option)) = (&mut self.message, &self.option) {
            let flag = option.replace('_', "-");
            if has_flag(command, &flag) {
                *message = message.replace(&format!("`{option}`"), &format!("--{flag}"));
            }
        }
        self
    }
}

fn has_flag(command: &clap::Command, flag: &str) -> bool {
    command.get_arguments().any(|argument| argument.get_long() == Some(flag))
        || command.get_subcommands().any(|inner| has_flag(inner, flag))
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
        Self { code: code_of(&error), message: Some(error.message.clone()), option: error.field.clone() }
    }
}

/// This is only for errors of the standard streams. A file's error should name the file.
impl From<io::Error> for Exit {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset => Self::silent(CLOSED_PIPE),
            _ => Self::failure(format!("cannot use standard input or output: {cause}")),
        }
    }
}
