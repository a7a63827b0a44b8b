//! One running copy of a plugin. Every entry to a guest goes through [`Instance::call`].

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use wasmtime::{Store, Trap, UpdateDeadline};

use super::engine::{Clock, ENGINE, with_room_to_run};
use super::memory::Meter;
use super::stopwatch::Stopwatch;
use super::wasi::Stdio;
use crate::log::Log;
use crate::stats::{Counters, Tally};
use crate::{CancelToken, Error, ErrorKind, Limits, Result};

const MAX_HANDLES: usize = 10_000;

/// All that an instance is given.
#[derive(Clone)]
pub(crate) struct Grant {
    pub limits: Limits,
    pub cancel: CancelToken,
    pub now: SystemTime,
    pub log: Arc<Log>,
    pub counters: Arc<Counters>,
}

/// What the host keeps beside a guest, for its imports to use.
pub(crate) struct Context {
    pub(super) grant: Grant,
    pub(super) stdio: Stdio,
    pub(super) created: Instant,
    stopwatch: Stopwatch,
    time_allowed: Duration,
    meter: Meter,
}

impl Context {
    pub(super) fn check_deadline(&self) -> Result<()> {
        self.grant.cancel.poll()?;
        if self.stopwatch.elapsed() <= self.time_allowed {
            return Ok(());
        }
        let limit = self.grant.limits.timeout;
        let message = format!(
            "it ran past the time limit of {limit:?}; raise the `timeout` setting to allow it"
        );
        Err(Error::new(ErrorKind::Timeout { limit }, message))
    }
}

pub(crate) struct Instance {
    store: Store<Context>,
    clock: Clock,
    tally: Tally,
    /// Why it can never be called again.
    failure: Option<Error>,
}

impl Instance {
    pub(super) fn new(grant: &Grant) -> Self {
        let context = Context {
            grant: grant.clone(),
            stdio: Stdio::new(grant.log.clone()),
            created: Instant::now(),
            stopwatch: Stopwatch::default(),
            time_allowed: Duration::ZERO,
            meter: Meter::new(&grant.limits),
        };
        let mut store = Store::new(&ENGINE, context);
        store.limiter(|context| &mut context.meter);
        store.set_max_component_handles(MAX_HANDLES);
        store.epoch_deadline_callback(|store| {
            store.data().check_deadline()?;
            Ok(UpdateDeadline::Continue(1))
        });
        store.set_epoch_deadline(1);
        let mut instance = Self {
            store,
            clock: Clock::new(),
            tally: Tally::new(&grant.counters),
            failure: None,
        };
        instance.limit_returned_bytes(grant.limits.returned_bytes());
        instance
    }

    /// Bounds the bytes copied out of the guest in one call, however its lists overlap.
    pub fn limit_returned_bytes(&mut self, bytes: u64) {
        self.store
            .set_hostcall_fuel(usize::try_from(bytes).unwrap_or(usize::MAX));
    }

    /// Enters the guest with the whole time limit.
    pub fn call<R>(
        &mut self,
        enter: impl FnOnce(&mut Store<Context>) -> wasmtime::Result<R>,
    ) -> Result<R> {
        self.call_within(self.store.data().grant.limits.timeout, false, enter)
    }

    #[inline]
    pub fn call_within<R>(
        &mut self,
        time: Duration,
        is_one_row: bool,
        enter: impl FnOnce(&mut Store<Context>) -> wasmtime::Result<R>,
    ) -> Result<R> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let context = self.store.data_mut();
        context.grant.cancel.check()?;
        self.clock.ensure_ticking()?;
        context.stopwatch.start(is_one_row);
        context.time_allowed = time;

        let outcome = with_room_to_run(|| enter(&mut self.store));

        let context = self.store.data_mut();
        self.tally
            .add_call(context.stopwatch.stop(), context.meter.used());
        outcome.map_err(|error| {
            let error = self.explain(error);
            self.failure = Some(error.clone().at_row(None));
            error
        })
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn last_call(&self) -> Duration {
        self.store.data().stopwatch.last()
    }

    #[inline]
    pub fn count_rows(&mut self, rows: usize) {
        self.tally.add_rows(rows);
    }

    pub fn memory(&self) -> u64 {
        self.store.data().meter.used()
    }

    #[cold]
    fn explain(&self, error: wasmtime::Error) -> Error {
        if let Some(ours) = error.downcast_ref::<Error>() {
            return ours.clone();
        }
        let cause = error.root_cause().to_string();
        // Wasmtime keeps this error's type private.
        if cause.contains("fuel allocated for hostcalls") {
            let limit = self.store.hostcall_fuel() as u64;
            return Error::too_large("what one call returned", limit, "memory");
        }
        let message = match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => "it recursed too deeply and overflowed its stack".into(),
            Some(Trap::MemoryOutOfBounds) => {
                "it trapped on an access outside its memory, which deep recursion can cause".into()
            }
            _ => format!("it trapped: {}", cause.trim_start_matches("wasm trap: ")),
        };
        Error::new(ErrorKind::Trap, message)
    }
}
