//! Batches, with their jobs given at the start or added as the host's iterator yields them.

use std::sync::Arc;

use futures_util::stream;
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::{
    host::HostConnection,
    language::Params,
    object::{Cancellable, Object, Opened, no_such_method},
    source::json,
};
use crate::{client::*, feed::Feed, system::runtime::spawn, types::*};

/// `parallel`, whose value is all the outcomes.
pub(super) fn collect(claude: &Claude, host: &Arc<HostConnection>, params: &Params) -> Result<Opened> {
    let options = host.options(params)?;
    let jobs = listed_jobs(host, params)?;
    let reports_progress = on(params.get("progress")?);
    let batch = claude.batch(jobs, &params.spread("batch")?, options);
    let feed = Feed::new();
    let cancel = batch.cancel.clone();
    let writer = feed.clone();
    spawn(async move {
        let progress = |outcome: &BatchOutcome| {
            if reports_progress {
                writer.push(outcome.clone(), 0);
            }
        };
        writer.finish(batch.outcomes(progress).await);
    });
    Ok(Opened::new(Cancellable::new(cancel), feed))
}

/// `parallelStream`. Without `jobs`, the host adds them one by one.
pub(super) fn stream(claude: &Claude, host: &Arc<HostConnection>, params: &Params) -> Result<Opened> {
    let options = host.options(params)?;
    let (jobs, queue) = if params.has("jobs") {
        (listed_jobs(host, params)?, None)
    } else {
        let (queue, mut added) = unbounded_channel::<Job>();
        (Jobs::from_stream(stream::poll_fn(move |context| added.poll_recv(context))), Some(queue))
    };
    let settings: BatchOptions = params.spread("batch")?;
    let batch = claude.batch(jobs, &settings, options);
    let feed = batch.reader.feed.clone();
    // One job waits behind each that runs, so that a place is filled without a round trip to the host.
    let window = 2 * settings.most_at_once();
    Ok(Opened::new(StreamedBatch { batch, queue: Mutex::new(queue), window, host: host.clone() }, feed))
}

fn listed_jobs(host: &Arc<HostConnection>, params: &Params) -> Result<Jobs> {
    // Options are large, so those of a job that has none are made only when its turn comes.
    let compact = |params: &Params| {
        let Job { prompt, options } = job(host, params)?;
        Ok((prompt, (options != Options::new()).then(|| Box::new(options))))
    };
    let jobs = params.each("jobs")?.iter().map(compact).collect::<Result<Vec<_>>>()?;
    let jobs = jobs.into_iter().map(|(prompt, own)| Job::new(prompt, *own.unwrap_or_default()));
    Ok(Jobs::from_stream(stream::iter(jobs)))
}

fn job(host: &Arc<HostConnection>, params: &Params) -> Result<Job> {
    // The options come first, so that their callbacks are released even if the rest is wrong.
    let options = host.options(params)?;
    params.only(&["prompt", "options", "callbacks"], "a job takes `prompt` and `options`")?;
    Ok(Job::new(params.get::<String>("prompt")?, options))
}

struct StreamedBatch {
    batch: Batch,
    /// Absent once the host has no more jobs.
    queue: Mutex<Option<UnboundedSender<Job>>>,
    /// How many jobs the host may add beyond the outcomes that it has read.
    window: usize,
    host: Arc<HostConnection>,
}

impl Object for StreamedBatch {
    fn call(&self, method: &str, params: &Params) -> Result<String> {
        match method {
            "window" => json(&self.window),
            "add" => {
                let job = job(&self.host, params)?;
                let queue = self.queue.lock();
                let is_open = !self.batch.cancel.is_cancelled();
                json(&(is_open && queue.as_ref().is_some_and(|queue| queue.send(job).is_ok())))
            }
            "endJobs" => {
                self.queue.lock().take();
                json(&())
            }
            _ => Err(no_such_method(method)),
        }
    }

    fn cancel(&self) -> bool {
        self.batch.cancel.cancel();
        true
    }
}
