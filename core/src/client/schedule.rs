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
    attempt::{Request, Turn},
    conversation::Kind,
    pending::Pending,
    registry::Registry,
};
use crate::{
    feed::{Feed, HIGH_WATER, Reader},
    launch::{Ambient, Prompt},
    system::runtime::spawn,
    types::*,
};

/// The time from the start of one run to the start of the next: a `Duration`, or text such as `30s`, `5m`, `2h` or `1d`.
#[derive(Clone, Debug)]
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
        registry: Arc<Registry>,
        interval: Interval,
        prompt: String,
        options: Options,
    ) -> Result<Self> {
        let period = interval.0.map_err(|problem| Error::invalid("interval", problem))?;
        if period.is_zero() {
            return Err(Error::invalid("interval", "must be more than zero"));
        }
        let ambient = Arc::new(Ambient::capture());
        // A mistake in the call would otherwise fail every run, for ever.
        let (_, merged) = registry.plan_query(&options, ambient.clone())?;
        Prompt::new(&prompt, &merged, &ambient.directory(&merged))?;
        let stop = registry.resources.closed.child_token();
        let begin_run = move || {
            let conversation = registry.open(Kind::Query { batch: None }, options.clone(), ambient.clone());
            Turn::begin(&conversation, Request { prompt: Some(prompt.clone()), ..Request::default() })
        };
        let feed = Feed::optional();
        let stopped = CancellationToken::new();
        spawn(repeat(begin_run, period, feed.clone(), stop.clone(), stopped.clone().drop_guard()));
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

async fn repeat(
    begin_run: impl Fn() -> Turn,
    period: Duration,
    ticks: Feed<Tick>,
    stop: CancellationToken,
    _running: DropGuard,
) {
    for index in 0.. {
        let next_run = tokio::time::sleep(period);
        let tick = match begin_run().result_or_cancel(&stop).await {
            Err(_) if stop.is_cancelled() => break,
            Err(error) => Tick { index, result: None, error: Some(error) },
            Ok(result) => Tick { index, result: Some(result), error: None },
        };
        ticks.push(tick, 8192);
        let ready = async { tokio::join!(next_run, ticks.room(HIGH_WATER)) };
        if stop.run_until_cancelled(ready).await.is_none() {
            break;
        }
    }
    ticks.finish(Ok(()));
}

/// A gap shows in the index.
impl crate::feed::Backlog for Tick {}

impl Stream for ScheduledJob {
    type Item = Tick;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Tick>> {
        self.reader.poll_next(context).map(|tick| tick?.ok())
    }
}
