//! Whether and when to repeat a failed turn.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::{protocol::Outcome, types::*};

/// The wait before repeat number `attempt`, counted from 1, and the event that announces it. `None` means giving up.
pub(super) fn plan(outcome: &Outcome, attempt: u32, options: &Options) -> Option<(Duration, RetryEvent)> {
    let error = outcome.error.as_ref()?;
    let max_retries = options.retries.unwrap_or(0);
    let is_safe = !outcome.has_called_tools || on(options.retry_after_tools);
    if attempt > max_retries || !is_safe || !is_transient(error) {
        return None;
    }
    let delay = delay(error, attempt, options)?;
    let delay_ms = delay.as_secs_f64() * 1000.0;
    Some((
        delay,
        RetryEvent { attempt, max_retries, delay_ms, status: error.status, reason: error.kind().into() },
    ))
}

fn delay(error: &Error, attempt: u32, options: &Options) -> Option<Duration> {
    let longest = options.retry_max_delay.unwrap_or(Duration::from_secs(60));
    let first = options.retry_delay.unwrap_or(Duration::from_secs(1));
    let backoff = first.saturating_mul(2_u32.saturating_pow(attempt - 1)).min(longest);
    let jittered = backoff.mul_f64(0.5 + fastrand::f64() / 2.0);
    let Some(resets_at) = error.resets_at else { return Some(jittered) };
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let until_reset = Duration::try_from_secs_f64(resets_at).ok()?.saturating_sub(now);
    (until_reset <= longest).then(|| until_reset.saturating_add(jittered))
}

/// An error from the API was classified when it was read.
pub(super) fn is_transient(error: &Error) -> bool {
    error.transient.unwrap_or(match error {
        Error::CliExecution(failure) => was_killed(failure),
        Error::CliTimeout(_) => true,
        _ => false,
    })
}

/// Windows has no signals. There a process that is killed or crashes exits with a failure code, and says nothing.
fn was_killed(failure: &Failure) -> bool {
    let failed_silently =
        failure.exit_code.is_some_and(|code| code != 0) && failure.stderr.as_deref() == Some("");
    failure.signal.is_some() || (cfg!(windows) && failed_silently)
}
