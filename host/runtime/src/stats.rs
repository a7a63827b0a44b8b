use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::lock;

/// What one function has used since its plugin was loaded, over all queries and overloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Calls into the guest, including start-up and `initialize`.
    pub calls: u64,
    /// Rows that the guest took. Rows that a NULL decides, or that repeat a dictionary value, are not sent.
    pub rows: u64,
    /// Time in those calls, summed over threads. For quick calls of one row it is sampled.
    pub time: Duration,
    /// The most bytes that one instance held.
    pub peak_memory: u64,
    /// Instances started.
    pub instances: u64,
}

/// One function's [`Stats`].
#[derive(Default)]
pub(crate) struct Counters(Mutex<Instances>);

#[derive(Default)]
struct Instances {
    ended: Stats,
    /// By address.
    running: HashMap<usize, Arc<Counts>>,
}

#[derive(Default)]
struct Counts {
    calls: AtomicU64,
    rows: AtomicU64,
    nanoseconds: AtomicU64,
    memory: AtomicU64,
}

impl Counts {
    fn add_to(&self, stats: &mut Stats) {
        stats.calls += self.calls.load(Relaxed);
        stats.rows += self.rows.load(Relaxed);
        stats.time += Duration::from_nanos(self.nanoseconds.load(Relaxed));
        stats.peak_memory = stats.peak_memory.max(self.memory.load(Relaxed));
        stats.instances += 1;
    }
}

impl Counters {
    pub fn read(&self) -> Stats {
        let instances = lock(&self.0);
        let mut stats = instances.ended;
        instances
            .running
            .values()
            .for_each(|counts| counts.add_to(&mut stats));
        stats
    }
}

/// One instance's share of the counters. Having one writer, it needs no locked additions, for which
/// threads would queue.
pub(crate) struct Tally {
    counts: Arc<Counts>,
    counters: Arc<Counters>,
}

impl Tally {
    pub fn new(counters: &Arc<Counters>) -> Self {
        let counts = Arc::<Counts>::default();
        lock(&counters.0)
            .running
            .insert(Arc::as_ptr(&counts).addr(), counts.clone());
        Self {
            counts,
            counters: counters.clone(),
        }
    }

    #[inline]
    pub fn add_call(&mut self, time: Duration, memory: u64) {
        add(&self.counts.calls, 1);
        add(&self.counts.nanoseconds, time.as_nanos() as u64);
        // An instance's memory never shrinks.
        self.counts.memory.store(memory, Relaxed);
    }

    #[inline]
    pub fn add_rows(&mut self, rows: usize) {
        add(&self.counts.rows, rows as u64);
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        let mut instances = lock(&self.counters.0);
        instances.running.remove(&Arc::as_ptr(&self.counts).addr());
        self.counts.add_to(&mut instances.ended);
    }
}

#[inline]
fn add(count: &AtomicU64, more: u64) {
    count.store(count.load(Relaxed) + more, Relaxed);
}
