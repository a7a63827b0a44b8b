//! Learns how many rows a guest can take in one call, so that no batch size breaks the time limit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use crate::Limits;

const MAX_GROWTH: usize = 16;
/// Leaves room for rows that are much slower than those before.
const SHARE_OF_TIME_LIMIT: u32 = 64;

pub(super) struct Pace {
    rows: AtomicUsize,
    target: Duration,
}

impl Pace {
    pub const MAX_ROWS: usize = 16_384;

    pub fn new(limits: &Limits) -> Self {
        Self {
            rows: AtomicUsize::new(1),
            target: limits.timeout / SHARE_OF_TIME_LIMIT,
        }
    }

    pub fn rows(&self) -> usize {
        self.rows.load(Relaxed)
    }

    /// Notes that the guest got through `done` of the `offered` rows in `time`.
    #[inline]
    pub fn record(&self, offered: usize, done: usize, time: Duration) {
        let current = self.rows();
        let next = if time > self.target {
            done / 2
        } else if done < offered {
            // It stopped early because its output is large, so most of the input was sent for nothing.
            2 * done
        } else if done * MAX_GROWTH > current {
            let in_target = self.target.div_duration_f32(time) * done as f32;
            (in_target as usize).min(done * MAX_GROWTH)
        } else {
            current
        };
        let next = next.clamp(1, Self::MAX_ROWS);
        if next != current {
            self.rows.store(next, Relaxed);
        }
    }
}
