//! Running one subcommand to its end, and reading what it printed.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use super::Commands;
use crate::{
    Pending,
    launch::{Launch, validate},
    process::Process,
    types::*,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const OUTPUT_LIMIT: u64 = 256 << 20;
/// How long output may go on after the exit. A process that has left the tree may hold the pipe for ever.
const LINGER: Duration = Duration::from_secs(1);

/// A subcommand that has exited by itself.
pub(super) struct Ran {
    pub output: SubcommandOutput,
    pub executable: String,
    label: String,
}

/// A subcommand's words and flags, and the operands that a caller gave.
pub(super) struct Call<'a> {
    words: &'a str,
    flags: Vec<String>,
    operands: Vec<(&'a str, &'a str)>,
    input: Option<&'a str>,
}

impl<'a> Call<'a> {
    pub fn new(words: &'a str) -> Self {
        Self { words, flags: Vec::new(), operands: Vec::new(), input: None }
    }

    pub fn flag(mut self, flag: &str, is_wanted: bool) -> Self {
        self.flags.extend(is_wanted.then(|| flag.to_owned()));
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

    pub async fn run(self, commands: &Commands) -> Result<Ran> {
        let mut args: Vec<_> = self.words.split(' ').map(str::to_owned).chain(self.flags).collect();
        args.extend((!self.operands.is_empty()).then(|| "--".to_owned()));
        for (field, value) in self.operands {
            if value.trim().is_empty() || value.contains('\0') {
                return Err(Error::invalid(field, "is empty or holds a NUL character"));
            }
            args.push(value.into());
        }
        let ran = commands.run(format!("`claude {}`", self.words), args, self.input).await?;
        let said = &ran.output.stderr;
        if ran.output.exit_code != 0
            && ["error: unknown option", "error: unknown command"].iter().any(|words| said.starts_with(words))
        {
            let message =
                format!("This Claude Code is too old for {} ({said}). Run `claude update`.", ran.label);
            return Err(ran.detailed(Error::CliVersion(Failure::new(message))));
        }
        Ok(ran)
    }
}

impl Commands {
    pub(super) async fn run(&self, label: String, args: Vec<String>, input: Option<&str>) -> Result<Ran> {
        let (commands, input, cancel) = (self.clone(), input.map(str::to_owned), self.cancel.child_token());
        let (_cancel_when_dropped, awaited_by_close) =
            (cancel.clone().drop_guard(), self.claude.work_token());
        Pending::spawn(async move {
            let ran = commands.supervise(label, args, input.unwrap_or_default(), cancel).await;
            drop(awaited_by_close);
            ran
        })
        .await
    }

    async fn supervise(
        &self,
        label: String,
        args: Vec<String>,
        text: String,
        cancel: CancellationToken,
    ) -> Result<Ran> {
        validate(&self.options, Some(&self.ambient))?;
        let launch = Launch::new(&self.options, &self.ambient)?;
        let executable = launch.executable.display().to_string();
        let limit = self.options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let too_slow = format!("Claude Code did not finish {label} within");
        let mut halt = std::pin::pin!(async {
            match tokio::time::timeout(limit, cancel.cancelled()).await {
                Ok(()) if self.claude.closed().is_cancelled() => Error::client_closed(),
                Ok(()) => Error::aborted("the subcommand was cancelled"),
                Err(_) => Error::timed_out(&too_slow, limit),
            }
        });
        let Process { mut input, output, stderr, exit, owner, cleanup, .. } = tokio::select! {
            biased;
            error = &mut halt => return Err(error),
            process = Process::start(&launch, args, &self.options, None) => process?,
        };
        let (mut stdout, has_exited) = (Vec::new(), CancellationToken::new());
        // Only dropping the input closes a pipe on Windows.
        let write = async move {
            // A subcommand need not read its input.
            let _ = input.write_all(text.as_bytes()).await;
            let _ = input.shutdown().await;
        };
        let read = async {
            let mut output = output.take(OUTPUT_LIMIT);
            tokio::select! {
                biased;
                _ = output.read_to_end(&mut stdout) => {}
                () = async { has_exited.cancelled().await; tokio::time::sleep(LINGER).await } => {}
            }
            match output.limit() {
                0 => Err(Error::Parse(Failure::new(format!("Claude Code wrote 256 MB or more for {label}")))),
                _ => Ok(()),
            }
        };
        let wait = async {
            let _tell_the_others = has_exited.clone().drop_guard();
            Ok(exit.await.unwrap_or_default())
        };
        let ended = tokio::select! {
            error = halt => Err(error),
            ended = async { tokio::try_join!(wait, read, async { Ok(has_exited.run_until_cancelled(write).await) }) } => ended,
        };
        drop(owner);
        let _ = cleanup.await;
        let stderr = stderr.text().await;
        let failure = match ended {
            Ok((SpawnExit { exit_code: Some(exit_code), signal: None }, ..)) => {
                let stdout = String::from_utf8_lossy(&stdout).into_owned();
                return Ok(Ran { output: SubcommandOutput { stdout, stderr, exit_code }, executable, label });
            }
            Ok((exit @ SpawnExit { exit_code: None, signal: None }, ..)) => {
                exit.error(stderr, &format!("in {label}, as happens when this program ignores SIGCHLD"))
            }
            Ok((exit, ..)) => exit.error(stderr, &format!("in {label}")),
            Err(error) => error.with(|failure| failure.stderr = Some(stderr)),
        };
        Err(failure.with(|failure| failure.executable = Some(executable)))
    }
}

impl Ran {
    fn detailed(&self, error: Error) -> Error {
        error.with(|failure| {
            failure.executable = Some(self.executable.clone());
            failure.exit_code = Some(self.output.exit_code);
            failure.stderr = Some(self.output.stderr.clone());
        })
    }

    pub fn checked(self) -> Result<Self> {
        let SubcommandOutput { stdout, stderr, exit_code } = &self.output;
        if *exit_code == 0 {
            return Ok(self);
        }
        let exit = SpawnExit { exit_code: Some(*exit_code), signal: None };
        let said = if stderr.is_empty() { stdout.trim() } else { stderr };
        Err(self.detailed(exit.error(said.into(), &format!("in {}", self.label))))
    }

    /// Like `checked`. A refusal with one of these `signs` is the fault of the caller's `field`.
    pub fn blaming(self, field: &str, signs: &[&str]) -> Result<Self> {
        let said = &self.output.stderr;
        if self.output.exit_code != 0 && signs.iter().any(|sign| said.contains(sign)) {
            // Backticks would be taken for the names of options.
            let reason = said.trim_start_matches(['✘', '×', ' ']).replace('`', "\"");
            return Err(self.detailed(Error::invalid(field, reason)));
        }
        self.checked()
    }

    pub fn unreadable(&self, cause: impl std::fmt::Display) -> Error {
        let start = self.output.stdout.chars().take(1024).collect();
        self.detailed(Error::Parse(Failure::new(format!(
            "cannot read the output of {}: {cause}",
            self.label
        ))))
        .with(|failure| failure.raw_output = Some(start))
    }

    /// The first JSON document that begins a line. Notices may come before and after it.
    pub fn json(&self) -> Result<Value> {
        let stdout = &self.output.stdout;
        let starts = std::iter::once(0).chain(stdout.match_indices('\n').map(|(at, _)| at + 1));
        let documents = starts.map(|at| &stdout[at..]).filter(|rest| rest.starts_with(['{', '[']));
        let mut parsed =
            documents.filter_map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next()?.ok());
        parsed.next().ok_or_else(|| self.unreadable("it holds no JSON"))
    }

    /// Reads an object into a type whose `raw` keeps the whole of it.
    pub fn typed<T: DeserializeOwned>(&self, raw: &Value) -> Result<T> {
        let fields = raw.as_object().ok_or_else(|| self.unreadable("expected an object"))?;
        let known = fields.clone().into_iter().filter(|(_, value)| !value.is_null());
        serde_json::from_value(known.chain([("raw".into(), raw.clone())]).collect())
            .map_err(|cause| self.unreadable(cause))
    }

    pub fn each<T: DeserializeOwned>(&self, list: &Value) -> Result<Vec<T>> {
        let entries = list.as_array().ok_or_else(|| self.unreadable("expected a list"))?;
        entries.iter().map(|entry| self.typed(entry)).collect()
    }

    /// The answer of a subcommand that reports a "no" both as JSON and by its exit code.
    pub fn verdict(self) -> Result<(Self, Value)> {
        match self.json() {
            Ok(answer) => Ok((self, answer)),
            Err(unreadable) => self.checked().and(Err(unreadable)),
        }
    }
}
