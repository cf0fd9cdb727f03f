//! A prompt that runs again and again.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::Stream;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Claude, Pending,
    dialogue::{Dialogue, Kind},
    turn::{self, Request},
};
use crate::{
    feed::{Feed, HIGH_WATER, Reader},
    launch::{Ambient, Prompt},
    runtime::spawn,
    types::*,
};

/// The time from the start of one run to the start of the next: a `Duration`, or text such as `30s`, `5m`, `2h` or `1d`.
pub struct Interval(Result<Duration, String>);

impl From<Duration> for Interval {
    fn from(duration: Duration) -> Self {
        Self(Ok(duration))
    }
}

impl From<&str> for Interval {
    fn from(text: &str) -> Self {
        Self(
            humantime::parse_duration(text)
                .map_err(|_| format!("{text:?} is not a time such as \"30s\", \"5m\", \"2h\" or \"1d\"")),
        )
    }
}

/// A running schedule, as a stream of its runs. Runs never overlap, and a failed one does not end it. Dropping it does.
#[must_use = "dropping a scheduled job stops it"]
pub struct ScheduledJob {
    pub(crate) reader: Reader<Tick>,
    stop: CancellationToken,
    stopped: CancellationToken,
    _stop_when_dropped: DropGuard,
}

impl ScheduledJob {
    pub(super) fn start(
        claude: &Claude,
        interval: Interval,
        prompt: String,
        options: Options,
    ) -> Result<Self> {
        let period = interval.0.map_err(|problem| Error::invalid("interval", problem))?;
        if period.is_zero() {
            return Err(Error::invalid("interval", "must be more than zero"));
        }
        let (client, ambient, feed) = (claude.client.clone(), Arc::new(Ambient::capture()), Feed::optional());
        // A mistake in the call would otherwise fail every run, for ever.
        let (_, merged) = Dialogue::new(&client, Kind::Query(None), &options, ambient.clone()).plan(None)?;
        Prompt::new(&prompt, &merged, &ambient.directory(&merged))?;
        let (stop, stopped) = (client.closed.child_token(), CancellationToken::new());
        let (halt, ticks, running) = (stop.clone(), feed.clone(), stopped.clone().drop_guard());
        spawn(async move {
            for index in 0.. {
                let next = tokio::time::sleep(period);
                let dialogue = Dialogue::new(&client, Kind::Query(None), &options, ambient.clone());
                let turn = turn::begin(&dialogue, Request { prompt: prompt.clone(), ..Request::default() });
                match turn.result_or_cancel(&halt).await {
                    Err(_) if halt.is_cancelled() => break,
                    outcome => ticks.push(
                        Tick { index, error: outcome.as_ref().err().cloned(), result: outcome.ok() },
                        8192,
                    ),
                }
                if halt
                    .run_until_cancelled(async { tokio::join!(next, ticks.room(HIGH_WATER)) })
                    .await
                    .is_none()
                {
                    break;
                }
            }
            ticks.finish(Ok(()));
            drop(running);
        });
        Ok(Self { reader: Reader::new(feed), _stop_when_dropped: stop.clone().drop_guard(), stop, stopped })
    }

    /// Ends the schedule and cancels a run in progress. The future resolves once that has ended.
    pub fn stop(&self) -> Pending<()> {
        self.stop.cancel();
        let stopped = self.stopped.clone();
        Pending::spawn(async move {
            stopped.cancelled().await;
            Ok(())
        })
    }
}

/// A gap shows in the index.
impl crate::feed::Backlog for Tick {}

impl Stream for ScheduledJob {
    type Item = Tick;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Tick>> {
        self.reader.poll_next(context).map(|tick| tick?.ok())
    }
}
