//! Where aggregate states are kept.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anyhow::{Result, bail};
use arrow_array::{ArrayRef, UInt64Array, new_null_array};
use arrow_select::{interleave::interleave, take::take};
use wasm_udf_host::{Aggregate, Groups};

use super::call::Call;
use crate::api::States;

/// Groups that never meet, as in sorted input, make a new shard for each chunk. So a thread parks
/// all but the last shards that it used. It needs one for each aggregate in a SELECT.
const RUNNING_SHARDS_A_THREAD: usize = 32;

thread_local! {
    static RECENT: RefCell<VecDeque<Weak<Shard>>> = const { RefCell::new(VecDeque::new()) };
}

/// States of one call in one query. It lives as long as any of them.
pub struct Shard {
    serial: u64,
    call: Arc<Call>,
    /// No thread holds two shards' stores at once.
    store: Mutex<Store>,
    /// Slots whose states have gone. They are cleared before they are used again.
    released: Mutex<Vec<usize>>,
}

enum Store {
    Running(Running),
    /// Each slot's saved state, with no instance. A state moves out when it is next needed.
    Parked(ArrayRef),
    /// Parking failed, perhaps while the thread was serving another query.
    Lost(String),
}

struct Running {
    groups: Groups,
    slots: usize,
    free: Vec<usize>,
}

/// One group's state.
pub struct Slot {
    shard: Arc<Shard>,
    index: usize,
}

impl Slot {
    pub fn call(&self) -> &Arc<Call> {
        &self.shard.call
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.shard.released).push(self.index);
    }
}

/// Copies of states, with NULL for each that was empty.
pub struct Saved {
    pub states: ArrayRef,
    /// Where they came from; at least one.
    shards: Vec<Arc<Shard>>,
}

impl Saved {
    pub fn call(&self) -> &Arc<Call> {
        &self.shards[0].call
    }
}

/// Gives none if all are empty.
pub fn save<'a>(states: impl Iterator<Item = Option<&'a Slot>>) -> Result<Option<Saved>> {
    let mut parts: Vec<(&Arc<Shard>, Vec<usize>)> = Vec::new();
    let mut part_of_shard = HashMap::new();
    let mut part = 0;
    let mut places = Vec::new();
    for state in states {
        places.push(state.map(|Slot { shard, index }| {
            if parts
                .get(part)
                .is_none_or(|(last, _)| !Arc::ptr_eq(last, shard))
            {
                part = *part_of_shard.entry(shard.serial).or_insert_with(|| {
                    parts.push((shard, Vec::new()));
                    parts.len() - 1
                });
            }
            parts[part].1.push(*index);
            (part, parts[part].1.len() - 1)
        }));
    }
    let Some((first, _)) = parts.first() else {
        return Ok(None);
    };

    let mut arrays = Vec::new();
    for (shard, slots) in &parts {
        first.call.check_same(&shard.call)?;
        arrays.push(shard.save(slots)?);
    }
    let states = if arrays[0].len() == places.len() {
        arrays.remove(0)
    } else {
        let empty = (arrays.len(), 0);
        arrays.push(new_null_array(&Aggregate::STATE_TYPE, 1));
        let places: Vec<_> = places
            .into_iter()
            .map(|place| place.unwrap_or(empty))
            .collect();
        interleave(
            &arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
            &places,
        )?
    };
    Ok(Some(Saved {
        states,
        shards: parts
            .into_iter()
            .map(|(shard, _)| Arc::clone(shard))
            .collect(),
    }))
}

/// Brings the states together in one running shard, and gives `work` the slot for each row.
/// `nearby` holds other states of the same call, whose shard will do if these have none.
pub fn work_on<T>(
    call: &Arc<Call>,
    states: &mut States<'_, Slot>,
    nearby: Option<&Saved>,
    work: impl FnOnce(&mut Groups, &[usize]) -> wasm_udf_host::Result<T>,
) -> Result<T> {
    loop {
        let home = oldest_running(states.iter().flatten().map(|slot| &slot.shard))
            .or_else(|| oldest_running(nearby?.shards.iter()))
            .map_or_else(|| Shard::new(call), Ok)?;
        call.check_same(&home.call)?;
        home.mark_recent();

        let is_away = |slot: &Slot| !Arc::ptr_eq(&slot.shard, &home);
        let mut seen = std::collections::HashSet::new();
        let away: Vec<_> = (0..states.len())
            .filter(|&row| {
                states
                    .get(row)
                    .is_some_and(|slot| is_away(slot) && seen.insert(std::ptr::from_ref(slot)))
            })
            .collect();
        let moving = save(away.iter().map(|&row| states.get(row)))?;

        let mut store = lock(&home.store);
        // Another thread may have parked it meanwhile.
        let Store::Running(running) = &mut *store else {
            continue;
        };
        running.reclaim(std::mem::take(&mut lock(&home.released)))?;
        let mut slots = Vec::with_capacity(states.len());
        for row in 0..states.len() {
            slots.push(match states.get(row) {
                Some(slot) if !is_away(slot) => slot.index,
                _ => {
                    let index = running.fresh_slot();
                    states.set(
                        row,
                        Some(Slot {
                            shard: Arc::clone(&home),
                            index,
                        }),
                    );
                    index
                }
            });
        }
        if let Some(moving) = moving {
            call.check_same(moving.call())?;
            let targets: Vec<_> = away.iter().map(|&row| slots[row]).collect();
            running.groups.merge(&moving.states, &targets)?;
        }
        return Ok(work(&mut running.groups, &slots)?);
    }
}

/// Always choosing the oldest lets states settle, where any other choice could move them to and fro.
fn oldest_running<'a>(shards: impl Iterator<Item = &'a Arc<Shard>>) -> Option<Arc<Shard>> {
    let mut oldest: Option<&Arc<Shard>> = None;
    for shard in shards {
        if oldest.is_none_or(|oldest| shard.serial < oldest.serial)
            && matches!(*lock(&shard.store), Store::Running(_))
        {
            oldest = Some(shard);
        }
    }
    oldest.cloned()
}

impl Shard {
    fn new(call: &Arc<Call>) -> Result<Arc<Self>> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let running = Running {
            groups: call.bind()?.groups(),
            slots: 0,
            free: Vec::new(),
        };
        Ok(Arc::new(Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            call: Arc::clone(call),
            store: Mutex::new(Store::Running(running)),
            released: Mutex::default(),
        }))
    }

    fn save(&self, slots: &[usize]) -> Result<ArrayRef> {
        match &mut *lock(&self.store) {
            Store::Running(running) => Ok(running.groups.save(slots)?),
            Store::Parked(states) => Ok(take(
                states,
                &UInt64Array::from_iter_values(slots.iter().map(|&slot| slot as u64)),
                None,
            )?),
            Store::Lost(cause) => bail!("{cause}"),
        }
    }

    fn mark_recent(self: &Arc<Self>) {
        let stale = RECENT.with_borrow_mut(|recent| {
            recent.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(self));
            recent.push_front(Arc::downgrade(self));
            (recent.len() > RUNNING_SHARDS_A_THREAD).then(|| recent.pop_back()?.upgrade())?
        });
        if let Some(stale) = stale {
            stale.park();
        }
    }

    fn park(&self) {
        let mut store = lock(&self.store);
        let Store::Running(running) = &mut *store else {
            return;
        };
        let all: Vec<_> = (0..running.slots).collect();
        let saved = running
            .reclaim(std::mem::take(&mut lock(&self.released)))
            .and_then(|()| running.groups.save(&all));
        *store = saved.map_or_else(|error| Store::Lost(error.to_string()), Store::Parked);
    }
}

impl Running {
    fn reclaim(&mut self, released: Vec<usize>) -> wasm_udf_host::Result<()> {
        if !released.is_empty() {
            self.groups.clear(&released)?;
            self.free.extend(released);
        }
        Ok(())
    }

    fn fresh_slot(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.slots += 1;
            self.slots - 1
        })
    }
}

/// A panic fails the query, and a shard serves no other, so poisoning protects nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
