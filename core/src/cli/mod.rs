//! The `towline` command. The binary, the wheel's script and the npm package's all call [`main`].

mod agentproc;
mod batch;
mod doctor;
mod exit;
mod flags;
mod hits;
mod ids;
pub(crate) mod mismatch;
mod sessions;
mod setup;
mod signals;
mod stdio;
mod system;
mod table;
mod text;
mod transcript;
mod usage;

use std::{ffi::OsString, io::Write};

use clap::{CommandFactory, Parser, Subcommand};
use console::style;
use serde_json::json;

use self::exit::{Exit, Outcome};
pub use self::setup::Language;
use crate::system::runtime::runtime;

const AFTER_HELP: &str = "\
Examples:
  towline setup
  towline sessions search 'connection reset' --since 7d
  towline usage --by model
  towline batch prompts.jsonl --concurrency 8 --budget 5

Exit codes: 0 success, 1 failure, 2 wrong arguments or input, 124 time limit,
130 Ctrl-C, 141 closed pipe, 143 SIGTERM.";

/// Set up Claude Code, read its history, and run it on batches of prompts.
#[derive(Parser)]
#[command(name = "towline", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON; a list has one object per line
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Install Claude Code, sign in, and print code that is ready to run
    Setup(setup::Arguments),
    /// Show which Claude Code is used, whether it is new enough, and who is billed
    Doctor(doctor::Arguments),
    /// List, read, search and follow stored sessions
    Sessions(sessions::Arguments),
    /// Show tokens and cost by day, project, model or session
    Usage(usage::Arguments),
    /// Run the prompts of a JSON Lines or JSON file; a rerun skips those that are done
    Batch(batch::Arguments),
    /// Answer one AgentProc turn on standard input and output
    Agentproc(agentproc::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(towline completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command with `args`, which leave out the program's name, and returns its exit code.
/// `language` is the one that the command was installed with. It blocks, and it takes over the process's signals.
pub fn main(args: impl IntoIterator<Item = OsString>, language: Language) -> u8 {
    system::drop_host_handlers();
    let Arguments { command, json } =
        match Arguments::try_parse_from(std::iter::once("towline".into()).chain(args)) {
            Ok(arguments) => arguments,
            Err(problem) => {
                // Python and Node do not flush Rust's buffer when they exit.
                let _ = problem.print().and_then(|()| std::io::stdout().flush());
                return if problem.use_stderr() { exit::USAGE } else { 0 };
            }
        };
    let outcome = match command {
        Command::Setup(arguments) => runtime().block_on(setup::run(arguments, language, json)),
        Command::Doctor(arguments) => doctor::run(&arguments, json),
        Command::Sessions(arguments) => sessions::run(arguments, json),
        Command::Usage(arguments) => usage::run(arguments, json),
        Command::Batch(arguments) => runtime().block_on(batch::run(arguments, json)),
        Command::Agentproc(arguments) => runtime().block_on(agentproc::run(arguments)),
        Command::Completions { shell } => completions(shell),
    };
    match outcome {
        Ok(()) => 0,
        Err(exit) => report(exit.with_flags_of(&Arguments::command()), json),
    }
}

/// Prints the exit's message, if it has one, and returns the exit code.
fn report(exit: Exit, as_json: bool) -> u8 {
    let Some(message) = exit.message else { return exit.code };
    if as_json {
        stdio::note(text::json(&json!({"error": message, "exitCode": exit.code})));
    } else {
        stdio::note(format!("{} {}", style("error:").for_stderr().red().bold(), text::lines(&message)));
    }
    exit.code
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    // The generator panics if a write fails, so it writes to a buffer first.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "towline", &mut script);
    stdio::output().write_all(&script).map_err(Exit::from)
}
