//! Charges each instance's memories and tables to its own limit and to the process's.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytesize::ByteSize;
use wasmtime::ResourceLimiter;

use crate::{Error, ErrorKind, Limits};

static IN_USE: AtomicU64 = AtomicU64::new(0);

/// The bytes that all instances in this process hold.
pub(crate) fn in_use() -> u64 {
    IN_USE.load(Relaxed)
}

pub(super) struct Meter {
    own_limit: u64,
    total_limit: u64,
    used: u64,
}

impl Meter {
    pub fn new(limits: &Limits) -> Self {
        Self {
            own_limit: limits.memory,
            total_limit: limits.total_memory,
            used: 0,
        }
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    /// Going over is an error rather than a refusal, which the guest would report as a bare trap.
    fn grow(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
        unit: u64,
    ) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        let extra = (desired.saturating_sub(current) as u64).saturating_mul(unit);
        let own = self.used.saturating_add(extra);
        if own > self.own_limit {
            return Err(exceeded("it", own, self.own_limit, "memory").into());
        }
        let within = |total: u64| {
            total
                .checked_add(extra)
                .filter(|&total| total <= self.total_limit)
        };
        if let Err(total) = IN_USE.fetch_update(Relaxed, Relaxed, within) {
            return Err(exceeded(
                "all plugins together",
                total + extra,
                self.total_limit,
                "total_memory",
            )
            .into());
        }
        self.used = own;
        Ok(true)
    }
}

fn exceeded(who: &str, requested: u64, limit: u64, setting: &str) -> Error {
    let message = format!(
        "{who} wanted {}, more than the memory limit of {}; raise the `{setting}` setting to allow it",
        ByteSize(requested),
        ByteSize(limit)
    );
    Error::new(ErrorKind::Memory { limit, requested }, message)
}

impl ResourceLimiter for Meter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>() as u64)
    }

    // componentize-py links dozens of modules into one component.
    fn instances(&self) -> usize {
        256
    }

    fn tables(&self) -> usize {
        32
    }

    // Each memory reserves over 4 GiB of address space.
    fn memories(&self) -> usize {
        4
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        IN_USE.fetch_sub(self.used, Relaxed);
    }
}
