use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// What one function has used since its plugin was loaded, over all queries and overloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Calls into the guest, including start-up and `initialize`.
    pub calls: u64,
    /// Rows that the guest took. Rows that a NULL decides, or that repeat a dictionary value, are not sent.
    pub rows: u64,
    /// Time in those calls, summed over threads.
    pub time: Duration,
    /// The most bytes that one instance held.
    pub peak_memory: u64,
    /// Instances started.
    pub instances: u64,
}

#[derive(Default)]
pub(crate) struct Counters {
    calls: AtomicU64,
    rows: AtomicU64,
    nanoseconds: AtomicU64,
    peak_memory: AtomicU64,
    instances: AtomicU64,
}

impl Counters {
    pub fn add_call(&self, time: Duration, memory: u64) {
        self.calls.fetch_add(1, Relaxed);
        self.nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
        if memory > self.peak_memory.load(Relaxed) {
            self.peak_memory.fetch_max(memory, Relaxed);
        }
    }

    pub fn add_rows(&self, rows: usize) {
        self.rows.fetch_add(rows as u64, Relaxed);
    }

    pub fn add_instance(&self) {
        self.instances.fetch_add(1, Relaxed);
    }

    pub fn read(&self) -> Stats {
        Stats {
            calls: self.calls.load(Relaxed),
            rows: self.rows.load(Relaxed),
            time: Duration::from_nanos(self.nanoseconds.load(Relaxed)),
            peak_memory: self.peak_memory.load(Relaxed),
            instances: self.instances.load(Relaxed),
        }
    }
}
