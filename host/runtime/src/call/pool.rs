//! The instances of one bound function. One is started only when a thread finds none idle.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::binding::{Binding, Worker};
use crate::sandbox::{Interface, TICK, memory_in_use};
use crate::{Error, ErrorKind, Result};

pub(super) struct Pool<G> {
    pub binding: Binding,
    state: Mutex<State<G>>,
    returned: Condvar,
}

struct State<G> {
    idle: Vec<Worker<G>>,
    /// Workers that are in use or starting.
    busy: usize,
    waiting: usize,
    /// Lowered when the memory budget turns out not to hold another.
    max_busy: usize,
    /// The most memory that one worker has held.
    footprint: u64,
}

impl<G: Interface> Pool<G> {
    pub fn new((binding, first): (Binding, Option<Worker<G>>)) -> Arc<Self> {
        let footprint = first.as_ref().map_or(0, |worker| worker.instance.memory());
        let state = State {
            idle: first.into_iter().collect(),
            busy: 0,
            waiting: 0,
            max_busy: usize::MAX,
            footprint,
        };
        Arc::new(Self {
            binding,
            state: Mutex::new(state),
            returned: Condvar::new(),
        })
    }

    /// A worker to use for a while. Near the memory budget this waits for one to come back.
    pub fn lease(self: &Arc<Self>) -> Result<Lease<G>> {
        let mut waiting_since = None;
        let mut state = self.lock();
        loop {
            let idle = state.idle.pop();
            // Waiting has an end, since the thread that would return a worker may be this one.
            let has_waited_enough = || {
                waiting_since
                    .is_some_and(|since: Instant| since.elapsed() > self.binding.limits().timeout)
            };
            if idle.is_none() && !self.has_room(&state) && !has_waited_enough() {
                waiting_since.get_or_insert_with(Instant::now);
                state.waiting += 1;
                drop(self.returned.wait_timeout(state, TICK));
                let cancelled = self.binding.grant.cancel.poll();
                state = self.lock();
                state.waiting -= 1;
                cancelled?;
                continue;
            }
            state.busy += 1;
            drop(state);
            let mut lease = Lease {
                pool: self.clone(),
                worker: idle,
            };
            if lease.worker.is_none() {
                match self.binding.start() {
                    Ok(worker) => lease.worker = Some(worker),
                    Err(error) if has_waited_enough() || !self.make_room(&error) => {
                        return Err(error);
                    }
                    Err(_) => {
                        drop(lease);
                        state = self.lock();
                        continue;
                    }
                }
            }
            return Ok(lease);
        }
    }

    /// A worker to keep.
    pub fn take(&self) -> Result<Worker<G>> {
        let idle = self.lock().idle.pop();
        idle.map_or_else(|| self.binding.start(), Ok)
    }

    pub fn footprint(&self) -> u64 {
        self.lock().footprint
    }

    /// Whether the memory budget has room for one more worker to start and grow.
    pub fn can_grow(&self) -> bool {
        self.fits(&self.lock())
    }

    /// If `error` came of sharing the memory budget with this pool's other workers, keeps their number
    /// down from now on, so that the caller, who still holds its lease, can wait for one of them.
    pub fn make_room(&self, error: &Error) -> bool {
        let limits = self.binding.limits();
        let mut state = self.lock();
        let others = state.busy - 1 + state.idle.len();
        let is_budget =
            matches!(error.kind(), ErrorKind::Memory { limit, .. } if limit == limits.total_memory);
        if is_budget && others > 0 {
            state.max_busy = others.min(state.max_busy);
            state.idle.truncate(1);
        }
        is_budget && others > 0
    }

    fn has_room(&self, state: &State<G>) -> bool {
        state.busy == 0 || (state.busy < state.max_busy && self.fits(state))
    }

    fn fits(&self, state: &State<G>) -> bool {
        memory_in_use() + 2 * state.footprint <= self.binding.limits().total_memory
    }
}

impl<G> Pool<G> {
    fn lock(&self) -> MutexGuard<'_, State<G>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns its worker when dropped, unless that has failed.
pub(super) struct Lease<G> {
    pool: Arc<Pool<G>>,
    /// Absent only while it starts.
    worker: Option<Worker<G>>,
}

impl<G> Deref for Lease<G> {
    type Target = Worker<G>;

    fn deref(&self) -> &Worker<G> {
        self.worker.as_ref().expect("the worker has started")
    }
}

impl<G> DerefMut for Lease<G> {
    fn deref_mut(&mut self) -> &mut Worker<G> {
        self.worker.as_mut().expect("the worker has started")
    }
}

impl<G> Drop for Lease<G> {
    fn drop(&mut self) {
        let worker = self
            .worker
            .take()
            .filter(|worker| !worker.instance.has_failed());
        let mut state = self.pool.lock();
        state.busy -= 1;
        if let Some(worker) = worker {
            state.footprint = state.footprint.max(worker.instance.memory());
            state.idle.push(worker);
        }
        if state.waiting > 0 {
            self.pool.returned.notify_one();
        }
    }
}
