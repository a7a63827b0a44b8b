//! The instances of one bound function. One is started only when a thread finds none idle.

use std::ops::Deref;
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
    idle: Vec<Box<Worker<G>>>,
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
            idle: first.into_iter().map(Box::new).collect(),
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
    ///
    /// `pool` is a reference, or an `Arc` for a lease that must outlive its caller.
    #[inline]
    pub fn lease<P: Deref<Target = Self>>(pool: P) -> Result<Lease<G, P>> {
        let idle = {
            let mut state = pool.lock();
            state.idle.pop().inspect(|_| state.busy += 1)
        };
        let worker = idle.map_or_else(|| pool.start_or_wait(), Ok)?;
        Ok(Lease {
            pool,
            worker: Some(worker),
        })
    }

    #[cold]
    fn start_or_wait(&self) -> Result<Box<Worker<G>>> {
        let began = Instant::now();
        loop {
            // Waiting has an end, since the thread that would return a worker may be this one.
            let has_waited_enough = began.elapsed() > self.binding.limits().timeout;
            let mut state = self.lock();
            if state.idle.is_empty() && !self.has_room(&state) && !has_waited_enough {
                state.waiting += 1;
                let woken = self.returned.wait_timeout(state, TICK);
                woken.unwrap_or_else(PoisonError::into_inner).0.waiting -= 1;
                self.binding.grant.cancel.poll()?;
                continue;
            }
            state.busy += 1;
            let idle = state.idle.pop();
            drop(state);
            let error = match idle.map_or_else(|| self.binding.start().map(Box::new), Ok) {
                Ok(worker) => return Ok(worker),
                Err(error) => error,
            };
            let can_wait = !has_waited_enough && self.make_room(&error);
            self.give_back(None);
            if !can_wait {
                return Err(error);
            }
        }
    }

    /// A worker to keep.
    pub fn take(&self) -> Result<Worker<G>> {
        let idle = self.lock().idle.pop();
        idle.map_or_else(|| self.binding.start(), |worker| Ok(*worker))
    }

    pub fn footprint(&self) -> u64 {
        self.lock().footprint
    }

    /// Whether the memory budget has room for one more worker to start and grow.
    pub fn can_grow(&self) -> bool {
        self.fits(&self.lock())
    }

    /// If `error` came of sharing the memory budget with this pool's other workers, keeps their number
    /// down from now on, so that the caller, who still counts as busy, can wait for one of them.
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
        crate::lock(&self.state)
    }

    #[inline]
    fn give_back(&self, worker: Option<Box<Worker<G>>>) {
        let mut state = self.lock();
        state.busy -= 1;
        if let Some(worker) = worker {
            state.footprint = state.footprint.max(worker.instance.memory());
            state.idle.push(worker);
        }
        if state.waiting > 0 {
            self.returned.notify_one();
        }
    }
}

/// Returns its worker when dropped, unless that has failed.
pub(super) struct Lease<G, P: Deref<Target = Pool<G>>> {
    pool: P,
    worker: Option<Box<Worker<G>>>,
}

impl<G, P: Deref<Target = Pool<G>>> Lease<G, P> {
    pub fn worker(&mut self) -> &mut Worker<G> {
        self.worker
            .as_mut()
            .expect("only dropping takes the worker")
    }
}

impl<G, P: Deref<Target = Pool<G>>> Drop for Lease<G, P> {
    fn drop(&mut self) {
        self.pool.give_back(
            self.worker
                .take()
                .filter(|worker| !worker.instance.has_failed()),
        );
    }
}
