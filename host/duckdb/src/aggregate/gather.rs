//! Bringing states together from many shards.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use arrow_array::{ArrayRef, new_null_array};
use arrow_select::interleave::interleave;
use rustc_hash::FxBuildHasher;
use wasm_udf_host::{Aggregate, Groups};

use super::call::Call;
use super::shard::{Shard, Slot};
use crate::api::States;

/// Copies of states, with NULL for each that was empty.
pub struct Saved {
    pub states: ArrayRef,
    pub call: Arc<Call>,
    /// A running shard of that call, if one is at hand.
    pub nearby: Option<Arc<Shard>>,
}

/// Gives none if all are empty. `nearby` is a running shard of the same call.
pub fn save<'a>(
    states: impl Iterator<Item = Option<&'a Slot>>,
    nearby: Option<Arc<Shard>>,
) -> Result<Option<Saved>> {
    let mut parts: Vec<(&Arc<Shard>, Vec<usize>)> = Vec::new();
    let mut part_of_shard = HashMap::with_hasher(FxBuildHasher);
    let mut place = |slot: &'a Slot| {
        let part = *part_of_shard.entry(slot.shard.serial).or_insert_with(|| {
            parts.push((&slot.shard, Vec::new()));
            parts.len() - 1
        });
        parts[part].1.push(slot.index);
        (part, parts[part].1.len() - 1)
    };
    let places: Vec<_> = states.map(|state| state.map(&mut place)).collect();
    let Some(call) = parts.first().map(|(shard, _)| Arc::clone(&shard.call)) else {
        return Ok(None);
    };

    let mut nearby = nearby.or_else(|| oldest_running(parts.iter().map(|part| part.0)));
    let mut arrays = Vec::new();
    for (shard, slots) in &parts {
        call.check_same(&shard.call)?;
        arrays.push(shard.save(slots, &mut nearby)?);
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
        call,
        nearby,
    }))
}

/// Moves the states into one running shard, and gives `work` the slot for each row. That shard is
/// one that some are in already, or else `nearby`, or else a new one.
pub fn work_on<T>(
    call: &Arc<Call>,
    states: &mut States<'_, Slot>,
    mut nearby: Option<Arc<Shard>>,
    work: impl Fn(&mut Groups, &[usize]) -> wasm_udf_host::Result<T>,
) -> Result<T> {
    loop {
        let home = oldest_running(states.iter().flatten().map(|slot| &slot.shard))
            .or(nearby.take())
            .map_or_else(|| Shard::start(call), Ok)?;
        call.check_same(&home.call)?;

        let is_away = |slot: &Slot| !Arc::ptr_eq(&slot.shard, &home);
        let mut seen = HashSet::with_hasher(FxBuildHasher);
        let mut is_first_away =
            |slot: &Slot| is_away(slot) && seen.insert(std::ptr::from_ref(slot));
        let away: Vec<_> = (0..states.len())
            .filter(|&row| states.get(row).is_some_and(&mut is_first_away))
            .collect();
        let moving = save(
            away.iter().map(|&row| states.get(row)),
            Some(Arc::clone(&home)),
        )?;

        let done = home.run(|running| {
            let mut slots = Vec::with_capacity(states.len());
            for row in 0..states.len() {
                slots.push(match states.get(row) {
                    Some(slot) if !is_away(slot) => slot.index,
                    _ => {
                        let slot = running.fresh_slot(&home);
                        let index = slot.index;
                        states.set(row, Some(slot));
                        index
                    }
                });
            }
            if let Some(moving) = moving {
                call.check_same(&moving.call)?;
                let targets: Vec<_> = away.iter().map(|&row| slots[row]).collect();
                running.groups.merge(&moving.states, &targets)?;
            }
            Ok(work(&mut running.groups, &slots)?)
        })?;
        if let Some(result) = done {
            return Ok(result);
        }
    }
}

/// Always choosing the oldest lets states settle, where any other choice could move them to and fro.
fn oldest_running<'a>(shards: impl Iterator<Item = &'a Arc<Shard>>) -> Option<Arc<Shard>> {
    let mut oldest: Option<&Arc<Shard>> = None;
    for shard in shards {
        if oldest.is_none_or(|oldest| shard.serial < oldest.serial) && shard.is_running() {
            oldest = Some(shard);
        }
    }
    oldest.cloned()
}
