//! Where aggregate states are kept.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use arrow_array::{Array, ArrayRef, UInt64Array};
use arrow_select::take::take;
use wasm_udf_host::Groups;

use super::call::Call;
use super::parking;
use crate::lock;

/// States of one call in one query. It lives as long as any of them.
pub struct Shard {
    pub serial: u64,
    pub call: Arc<Call>,
    /// No thread holds two shards' stores at once.
    store: Mutex<Store>,
    /// Slots whose states have gone. They are cleared before they are used again.
    released: Mutex<Vec<usize>>,
}

enum Store {
    /// The rows of its one state, which no instance has seen yet.
    Deferred {
        arguments: Vec<ArrayRef>,
        rows: usize,
    },
    Running(Running),
    /// Each slot's saved state, with no instance. A state moves out when it is next needed.
    Parked(ArrayRef),
    /// Parking failed or ran out of room, perhaps while the thread was serving another query.
    Lost(String),
}

pub struct Running {
    pub groups: Groups,
    slots: usize,
    free: Vec<usize>,
    /// Whether it has worked since `park_if_idle` last looked.
    busy: bool,
}

/// One group's state.
pub struct Slot {
    pub shard: Arc<Shard>,
    pub index: usize,
}

impl Slot {
    /// A state of these rows, which costs no instance until it meets other states.
    pub fn deferred(call: Arc<Call>, arguments: Vec<ArrayRef>, rows: usize) -> Self {
        Self {
            shard: Shard::new(call, Store::Deferred { arguments, rows }),
            index: 0,
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.shard.released).push(self.index);
    }
}

impl Shard {
    fn new(call: Arc<Call>, store: Store) -> Arc<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self {
            serial,
            call,
            store: Mutex::new(store),
            released: Mutex::default(),
        })
    }

    pub fn start(call: &Arc<Call>) -> Result<Arc<Self>> {
        let running = Running {
            groups: call.bind()?.groups(),
            slots: 0,
            free: Vec::new(),
            busy: true,
        };
        let shard = Self::new(Arc::clone(call), Store::Running(running));
        parking::park_when_idle(&shard)?;
        Ok(shard)
    }

    pub fn is_running(&self) -> bool {
        matches!(*lock(&self.store), Store::Running(_))
    }

    /// Gives none if it is not running, since another thread may park it at any time.
    pub fn run<T>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Running) -> Result<T>,
    ) -> Result<Option<T>> {
        parking::mark_recent(self);
        let Store::Running(running) = &mut *lock(&self.store) else {
            return Ok(None);
        };
        running.busy = true;
        self.reclaim(running)?;
        work(running).map(Some)
    }

    /// Deferred rows are first run in `helper`, a shard of the same call that is started if need be.
    pub fn save(&self, slots: &[usize], helper: &mut Option<Arc<Self>>) -> Result<ArrayRef> {
        let pick = |states: &ArrayRef| {
            Ok(take(
                states,
                &UInt64Array::from_iter_values(slots.iter().map(|&slot| slot as u64)),
                None,
            )?)
        };
        let (arguments, rows) = match &mut *lock(&self.store) {
            Store::Deferred { arguments, rows } => (arguments.clone(), *rows),
            Store::Running(running) => return Ok(running.groups.save(slots)?),
            Store::Parked(states) => return pick(states),
            Store::Lost(cause) => bail!("{cause}"),
        };
        let state = loop {
            let shard = helper.take().map_or_else(|| Self::start(&self.call), Ok)?;
            let state = shard.run(|running| {
                let slot = running.fresh_slot(&shard);
                running
                    .groups
                    .update(&arguments, &vec![slot.index; rows], None)?;
                Ok(running.groups.save(&[slot.index])?)
            })?;
            if let Some(state) = state {
                *helper = Some(shard);
                break state;
            }
        };
        *lock(&self.store) = Store::Parked(Arc::clone(&state));
        pick(&state)
    }

    /// Parks it unless it has worked since the last call.
    pub fn park_if_idle(&self) {
        let busy = match &mut *lock(&self.store) {
            Store::Running(running) => std::mem::take(&mut running.busy),
            _ => false,
        };
        if !busy {
            self.park();
        }
    }

    /// Adds its parked states to `parked_bytes`, or drops them if they would not fit. Says whether
    /// it still has states.
    pub fn keep_if_room(&self, parked_bytes: &mut u64) -> bool {
        let mut store = lock(&self.store);
        if let Store::Parked(states) = &*store {
            let with_these = *parked_bytes + states.get_array_memory_size() as u64;
            if with_these <= self.call.room_to_park() {
                *parked_bytes = with_these;
            } else {
                *store = Store::Lost(self.call.out_of_room().to_string());
            }
        }
        !matches!(*store, Store::Lost(_))
    }

    pub fn park(&self) {
        let mut store = lock(&self.store);
        let Store::Running(running) = &mut *store else {
            return;
        };
        let all: Vec<_> = (0..running.slots).collect();
        let saved = self
            .reclaim(running)
            .and_then(|()| running.groups.save(&all));
        *store = saved.map_or_else(|error| Store::Lost(error.to_string()), Store::Parked);
    }

    fn reclaim(&self, running: &mut Running) -> wasm_udf_host::Result<()> {
        let released = std::mem::take(&mut *lock(&self.released));
        running.groups.clear(&released)?;
        running.free.extend(released);
        Ok(())
    }
}

impl Running {
    /// `shard` is the one that this runs.
    pub fn fresh_slot(&mut self, shard: &Arc<Shard>) -> Slot {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots += 1;
            self.slots - 1
        });
        Slot {
            shard: Arc::clone(shard),
            index,
        }
    }
}
