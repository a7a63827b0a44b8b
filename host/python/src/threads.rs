//! Spreading one call's jobs over threads.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use wasm_udf_host::CancelToken;

use crate::error::Result;
use crate::interrupt;

const WAIT: Duration = Duration::from_millis(20);

/// Threads last for one call, since a pool would not survive `fork`. Jobs are taken in order and
/// none is begun after a failure, so the error is the one that a single thread would meet.
pub(crate) fn in_parallel<J: Sync, T: Send>(
    jobs: &[J],
    threads: usize,
    cancel: &CancelToken,
    work: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let threads = threads.min(jobs.len());
    if threads <= 1 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else {
                return done;
            };
            let result = work(job);
            if result.is_err() {
                next.store(jobs.len(), Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    let mut done = thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        let helper = |_| {
            let running = running.clone();
            let run = move || (take_jobs(), drop(running)).0;
            // If the system refuses a thread, the others do its share.
            thread::Builder::new().spawn_scoped(scope, run).ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(helper).collect();
        drop(running);
        let mut done = take_jobs();
        // Only the calling thread can notice Ctrl-C.
        while ended.recv_timeout(WAIT) == Err(RecvTimeoutError::Timeout) {
            if interrupt::is_requested() {
                cancel.cancel();
            }
        }
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
