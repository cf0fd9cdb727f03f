//! Reads and writes the standard streams, even if the host has made them non-blocking.

use std::{
    fmt::Display,
    io::{self, BufRead, Read, Write},
    sync::mpsc,
    time::Duration,
};

use console::style;
use indicatif::ProgressBar;

use super::{exit::Outcome, system::Blocking, text};
use crate::types::HistoryProblem;

const MAX_LINE_BYTES: u64 = 256 << 20;
/// Work that ends sooner shows no spinner.
const SPINNER_DELAY: Duration = Duration::from_millis(300);

pub(super) fn input() -> Blocking<io::Stdin> {
    Blocking(io::stdin())
}

pub(super) fn output() -> Blocking<io::Stdout> {
    Blocking(io::stdout())
}

/// The next line, without its ending or a byte order mark.
pub(super) fn read_line(source: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = String::new();
    match source.take(MAX_LINE_BYTES).read_line(&mut line)? as u64 {
        0 => Ok(None),
        MAX_LINE_BYTES => Err(io::Error::other("a line is longer than 256 MB")),
        _ => Ok(Some(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())),
    }
}

/// Writes lines to standard output.
pub(super) fn print(lines: impl IntoIterator<Item = impl Display>) -> Outcome {
    let mut output = io::BufWriter::new(output());
    for line in lines {
        writeln!(output, "{line}")?;
    }
    Ok(output.flush()?)
}

/// Writes to standard error, and ignores any failure to do so.
pub(super) fn prompt(text: impl Display) {
    let _ = Blocking(io::stderr()).write_all(text.to_string().as_bytes());
}

pub(super) fn note(line: impl Display) {
    prompt(format!("{line}\n"));
}

pub(super) fn warn(message: &str) {
    note(format!("{} {}", style("warning:").for_stderr().yellow().bold(), text::lines(message)));
}

pub(super) fn warn_of(problems: &[HistoryProblem]) {
    const SHOWN: usize = 3;
    for HistoryProblem { path, line, message, .. } in problems.iter().take(SHOWN) {
        warn(&format!("{path}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default()));
    }
    if problems.len() > SHOWN {
        warn(&format!("and {} more", problems.len() - SHOWN));
    }
}

/// Runs `work`, with a spinner on a terminal if it takes a while.
pub(super) fn with_spinner<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_running = |wait| done.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
            if is_running(SPINNER_DELAY) {
                let spinner = ProgressBar::new_spinner().with_message(message);
                while is_running(Duration::from_millis(80)) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work()
    })
}
