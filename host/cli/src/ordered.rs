//! Runs jobs on all cores and yields what they produce in the jobs' order.

use anyhow::Result;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

/// Work that yields its results when polled.
pub type Job<T> = BoxStream<'static, Result<T>>;

/// Enough batches for one piece of input to finish before its turn.
pub const BATCHES_AHEAD: usize = 64;

/// Must be called on the Tokio runtime. `jobs` may block: it is drawn on a thread of its own, and
/// only as fast as results are taken. A job waits once it is `ahead` results ahead, which bounds
/// the memory of one whose output has no end.
pub fn in_order<T: Send + 'static>(
    jobs: impl Iterator<Item = Result<Job<T>>> + Send + 'static,
    ahead: usize,
) -> Job<T> {
    let runtime = tokio::runtime::Handle::current();
    let (queue, mut started) = mpsc::channel(runtime.metrics().num_workers() + 1);
    std::thread::spawn(move || {
        for job in jobs {
            let failed = job.is_err();
            let running = job.map(|job| {
                let (sender, results) = mpsc::channel(ahead);
                results_of(runtime.spawn(forward(job, sender)), results)
            });
            if queue.blocking_send(Some(running)).is_err() || failed {
                return;
            }
        }
        _ = queue.blocking_send(None);
    });
    // Only `None` ends the results, so that a panic above cannot pass for the end of the input.
    stream::poll_fn(move |context| {
        let lost = || Some(Err(anyhow::anyhow!("the reader of the input stopped")));
        started
            .poll_recv(context)
            .map(|job| job.unwrap_or_else(lost))
    })
    .try_flatten()
    .boxed()
}

async fn forward<T>(mut job: Job<T>, sender: mpsc::Sender<Result<T>>) {
    while let Some(result) = job.next().await {
        let failed = result.is_err();
        if sender.send(result).await.is_err() || failed {
            return;
        }
    }
}

fn results_of<T: Send + 'static>(
    task: JoinHandle<()>,
    mut results: mpsc::Receiver<Result<T>>,
) -> Job<T> {
    let panic = stream::once(task).filter_map(async |end| Some(Err(end.err()?.into())));
    stream::poll_fn(move |context| results.poll_recv(context))
        .chain(panic)
        .boxed()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 4)]
    async fn later_jobs_that_finish_first_wait_their_turn() {
        let jobs = (0..20).map(|number| {
            let job = async move {
                tokio::time::sleep(Duration::from_millis(20 - number)).await;
                Ok(number)
            };
            Ok(stream::once(job).boxed())
        });
        let results: Vec<_> = in_order(jobs, 1).try_collect().await.unwrap();
        assert_eq!(results, Vec::from_iter(0..20));
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_panic_is_not_the_end_of_the_results() {
        let in_job = std::iter::once(Ok(stream::once(async { panic!() }).boxed()));
        assert!(in_order::<u8>(in_job, 1).next().await.unwrap().is_err());
        let in_reader = std::iter::from_fn(|| panic!());
        assert!(in_order::<u8>(in_reader, 1).next().await.unwrap().is_err());
    }
}
