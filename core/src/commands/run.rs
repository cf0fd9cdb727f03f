//! Runs one subcommand to completion, and parses its output.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use super::Commands;
use crate::{
    Pending,
    launch::{Launch, validate},
    process::{Process, Purpose},
    types::*,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
/// How long output is still read after the exit. A process that has detached may hold the pipe open for ever.
const OUTPUT_GRACE: Duration = Duration::from_secs(1);

/// A subcommand that has exited normally, with any exit code.
pub(super) struct Finished {
    pub output: SubcommandOutput,
    pub executable: String,
    label: String,
}

/// A subcommand's words and flags, and the operands that a caller gave.
pub(super) struct Subcommand<'a> {
    words: &'a str,
    flags: Vec<String>,
    operands: Vec<(&'a str, &'a str)>,
    input: Option<&'a str>,
}

impl<'a> Subcommand<'a> {
    pub fn new(words: &'a str) -> Self {
        Self { words, flags: Vec::new(), operands: Vec::new(), input: None }
    }

    pub fn flag(mut self, flag: &str, is_wanted: bool) -> Self {
        if is_wanted {
            self.flags.push(flag.to_owned());
        }
        self
    }

    pub fn json(self) -> Self {
        self.flag("--json", true)
    }

    pub fn scope(mut self, scope: Option<ConfigScope>) -> Self {
        self.flags.extend(scope.map(|scope| format!("--scope={}", word(&scope))));
        self
    }

    /// `field` names the operand in errors.
    pub fn operand(mut self, field: &'a str, value: &'a str) -> Self {
        self.operands.push((field, value));
        self
    }

    pub fn input(self, input: &'a str) -> Self {
        Self { input: Some(input), ..self }
    }

    pub async fn run(self, commands: &Commands) -> Result<Finished> {
        let mut args: Vec<_> = self.words.split(' ').map(str::to_owned).chain(self.flags).collect();
        if !self.operands.is_empty() {
            args.push("--".to_owned());
        }
        for (field, value) in self.operands {
            if value.trim().is_empty() || value.contains('\0') {
                return Err(Error::invalid(field, "is empty or holds a NUL character"));
            }
            args.push(value.into());
        }
        let finished = commands.run(format!("`claude {}`", self.words), args, self.input).await?;
        let message = &finished.output.stderr;
        if finished.output.exit_code != 0
            && ["error: unknown option", "error: unknown command"]
                .iter()
                .any(|words| message.starts_with(words))
        {
            let message = format!(
                "This Claude Code is too old for {} ({message}). Run `claude update`.",
                finished.label
            );
            return Err(finished.with_details(Error::CliVersion(Failure::new(message))));
        }
        Ok(finished)
    }
}

impl Commands {
    pub(super) async fn run(
        &self,
        label: String,
        args: Vec<String>,
        input: Option<&str>,
    ) -> Result<Finished> {
        let commands = self.clone();
        let input = input.map(str::to_owned);
        let cancel = self.cancel.child_token();
        let _cancel_when_dropped = cancel.clone().drop_guard();
        // The client's `close` waits until this token is dropped.
        let work_token = self.claude.work_token();
        Pending::spawn(async move {
            let finished = commands.supervise(label, args, input.unwrap_or_default(), cancel).await;
            drop(work_token);
            finished
        })
        .await
    }

    async fn supervise(
        &self,
        label: String,
        args: Vec<String>,
        text: String,
        cancel: CancellationToken,
    ) -> Result<Finished> {
        validate(&self.options, Some(&self.ambient))?;
        let launch = Launch::new(&self.options, &self.ambient)?;
        let executable = launch.executable.display().to_string();
        let mut stop = Box::pin(self.cancelled_or_timed_out(&cancel, &label));
        let Process { mut input, output, stderr, exit, owner, cleanup, .. } = tokio::select! {
            biased;
            error = &mut stop => return Err(error),
            process = Process::start(&launch, args, &self.options, None, Purpose::Subcommand) => process?,
        };
        let mut stdout = Vec::new();
        let has_exited = CancellationToken::new();
        // The input is moved in here and dropped, because on Windows nothing else closes the pipe.
        let write = async move {
            // A subcommand need not read its input.
            let _ = input.write_all(text.as_bytes()).await;
            let _ = input.shutdown().await;
        };
        let read = read_output(output, &mut stdout, &has_exited, &label);
        let wait = async {
            let _signal_exit = has_exited.clone().drop_guard();
            Ok(exit.await.unwrap_or_default())
        };
        let ended = tokio::select! {
            error = stop => Err(error),
            ended = async { tokio::try_join!(wait, read, async { Ok(has_exited.run_until_cancelled(write).await) }) } => ended,
        };
        drop(owner);
        let _ = cleanup.await;
        let stderr = stderr.text().await;
        let failure = match ended {
            Ok((SpawnExit { exit_code: Some(exit_code), signal: None }, ..)) => {
                let stdout = String::from_utf8_lossy(&stdout).into_owned();
                return Ok(Finished {
                    output: SubcommandOutput { stdout, stderr, exit_code },
                    executable,
                    label,
                });
            }
            Ok((exit, ..)) => abnormal_exit_error(exit, stderr, &label),
            Err(error) => error.with(|failure| failure.stderr = Some(stderr)),
        };
        Err(failure.with(|failure| failure.executable = Some(executable)))
    }

    /// Resolves with an error once the call is cancelled or has run out of time.
    async fn cancelled_or_timed_out(&self, cancel: &CancellationToken, label: &str) -> Error {
        let limit = self.options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        match tokio::time::timeout(limit, cancel.cancelled()).await {
            Ok(()) if self.claude.closed().is_cancelled() => Error::client_closed(),
            Ok(()) => Error::aborted("the subcommand was cancelled"),
            Err(_) => Error::timed_out(&format!("Claude Code did not finish {label} within"), limit),
        }
    }
}

/// Reads the standard output until it ends, or until shortly after the process has exited.
async fn read_output(
    output: impl AsyncRead + Unpin,
    stdout: &mut Vec<u8>,
    has_exited: &CancellationToken,
    label: &str,
) -> Result<()> {
    let mut output = output.take(MAX_OUTPUT_BYTES);
    let grace = async {
        has_exited.cancelled().await;
        tokio::time::sleep(OUTPUT_GRACE).await;
    };
    tokio::select! {
        biased;
        _ = output.read_to_end(stdout) => {}
        () = grace => {}
    }
    if output.limit() == 0 {
        return Err(Error::Parse(Failure::new(format!("Claude Code wrote 256 MB or more for {label}"))));
    }
    Ok(())
}

/// The error for a process that a signal ended, or whose exit status is unknown.
fn abnormal_exit_error(exit: SpawnExit, stderr: String, label: &str) -> Error {
    let hint = if exit.signal.is_none() { ", as happens when this program ignores SIGCHLD" } else { "" };
    exit.error(stderr, &format!("in {label}{hint}"))
}

impl Finished {
    /// Adds the executable, the exit code and the standard error to an error.
    fn with_details(&self, error: Error) -> Error {
        error.with(|failure| {
            failure.executable = Some(self.executable.clone());
            failure.exit_code = Some(self.output.exit_code);
            failure.stderr = Some(self.output.stderr.clone());
        })
    }

    /// Fails unless the exit code is 0.
    pub fn checked(self) -> Result<Self> {
        let SubcommandOutput { stdout, stderr, exit_code } = &self.output;
        if *exit_code == 0 {
            return Ok(self);
        }
        let exit = SpawnExit { exit_code: Some(*exit_code), signal: None };
        let message = if stderr.is_empty() { stdout.trim() } else { stderr };
        Err(self.with_details(exit.error(message.into(), &format!("in {}", self.label))))
    }

    /// Like `checked`, but if the standard error contains one of `phrases`, it is a validation error of the argument
    /// `field`.
    pub fn checked_for_argument(self, field: &str, phrases: &[&str]) -> Result<Self> {
        let message = &self.output.stderr;
        if self.output.exit_code != 0 && phrases.iter().any(|phrase| message.contains(phrase)) {
            // Backticks are replaced, because the bindings would respell the text between them as an option's name.
            let reason = message.trim_start_matches(['✘', '×', ' ']).replace('`', "\"");
            return Err(self.with_details(Error::invalid(field, reason)));
        }
        self.checked()
    }

    pub fn parse_error(&self, cause: impl std::fmt::Display) -> Error {
        let start = self.output.stdout.chars().take(1024).collect();
        self.with_details(Error::Parse(Failure::new(format!(
            "cannot read the output of {}: {cause}",
            self.label
        ))))
        .with(|failure| failure.raw_output = Some(start))
    }

    /// The first JSON document that starts at the beginning of a line. Notices may come before and after it.
    pub fn json(&self) -> Result<Value> {
        let stdout = &self.output.stdout;
        let starts = std::iter::once(0).chain(stdout.match_indices('\n').map(|(at, _)| at + 1));
        let documents = starts.map(|at| &stdout[at..]).filter(|rest| rest.starts_with(['{', '[']));
        let mut parsed =
            documents.filter_map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next()?.ok());
        parsed.next().ok_or_else(|| self.parse_error("it holds no JSON"))
    }

    /// Deserialises an object into a type that also keeps the whole object in its field `raw`.
    pub fn typed<T: DeserializeOwned>(&self, raw: &Value) -> Result<T> {
        let fields = raw.as_object().ok_or_else(|| self.parse_error("expected an object"))?;
        let known = fields.clone().into_iter().filter(|(_, value)| !value.is_null());
        serde_json::from_value(known.chain([("raw".into(), raw.clone())]).collect())
            .map_err(|cause| self.parse_error(cause))
    }

    pub fn typed_list<T: DeserializeOwned>(&self, list: &Value) -> Result<Vec<T>> {
        let entries = list.as_array().ok_or_else(|| self.parse_error("expected a list"))?;
        entries.iter().map(|entry| self.typed(entry)).collect()
    }

    /// The JSON of a subcommand that reports a negative answer both in its JSON and by its exit code.
    pub fn json_despite_exit_code(self) -> Result<(Self, Value)> {
        match self.json() {
            Ok(answer) => Ok((self, answer)),
            Err(parse_error) => self.checked().and(Err(parse_error)),
        }
    }
}
