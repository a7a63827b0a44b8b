//! The states of an aggregate's groups, spread over as many instances as they need.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, LargeBinaryArray, new_null_array};
use arrow_buffer::BooleanBuffer;
use arrow_cast::cast;
use arrow_schema::DataType;
use arrow_select::filter::{filter, prep_null_mask_filter};

use super::binding::{Binding, Worker, answer};
use super::input::{Input, fit, in_rows};
use super::output::{Output, allowance};
use super::pace::Pace;
use super::pool::Pool;
use crate::columns::{Decoder, Strings, returned_strings, size};
use crate::contract::aggregates::Guest;
use crate::convert::sendable;
use crate::{Aggregate, Error, Result, Type};

const MAX_SLOTS: usize = 1 << 22;
/// An instance takes new groups only until it holds this share of the memory limit, so that those it has can grow.
const SHARE_OF_MEMORY_LIMIT: u64 = 4;

/// What all the groups of one bound aggregate share.
pub(super) struct Calls {
    pub pool: Arc<Pool<Guest>>,
    update: Pace,
    merge: Pace,
    save: Pace,
    finish: Pace,
}

impl Calls {
    pub fn new(pool: Arc<Pool<Guest>>) -> Arc<Self> {
        let pace = || Pace::new(pool.binding.limits());
        Arc::new(Self {
            update: pace(),
            merge: pace(),
            save: pace(),
            finish: pace(),
            pool,
        })
    }

    fn binding(&self) -> &Binding {
        &self.pool.binding
    }
}

/// The states of many groups, which the engine numbers densely from 0. Each starts out fresh.
///
/// It has instances of its own, so threads do not wait for each other. After an error, discard it.
///
/// ```
/// use std::sync::Arc;
/// use wasm_udf_host::arrow_array::{ArrayRef, Int64Array, cast::AsArray};
/// use wasm_udf_host::{Argument, Query, Runtime};
///
/// # let path = wasm_udf_testing::plugin("collections");
/// let collect = Runtime::new().load_file(path)?.function("collect")?;
/// let values: ArrayRef = Arc::new(Int64Array::from(vec![10, 20, 30]));
/// let bound = collect.bind_aggregate(&[Argument::Column(values.data_type().clone())], &Query::new())?;
/// let mut groups = bound.groups();
/// groups.update(&[values], &[0, 1, 0], None)?;
/// assert_eq!(*groups.finish(&[1])?.as_list::<i32>().value(0), Int64Array::from(vec![20]));
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
pub struct Groups {
    calls: Arc<Calls>,
    /// In order of their groups, which are numbered as if none had been dropped.
    shards: Vec<Shard>,
    dropped: usize,
    /// One more than the highest group used so far.
    end: usize,
}

/// The instance for the groups from `first` up to the next shard's.
struct Shard {
    first: usize,
    worker: Worker<Guest>,
}

impl Groups {
    pub(super) fn new(calls: Arc<Calls>) -> Self {
        Self {
            calls,
            shards: Vec::new(),
            dropped: 0,
            end: 0,
        }
    }

    /// Adds row `i` to the group `groups[i]`, unless `filter` is false or NULL there.
    /// `arguments` are as for [`Scalar::evaluate`](crate::Scalar::evaluate).
    pub fn update(
        &mut self,
        arguments: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
    ) -> Result<()> {
        let calls = self.calls.clone();
        let wanted = filter.map(|filter| match filter.null_count() {
            0 => filter.values().clone(),
            _ => prep_null_mask_filter(filter).values().clone(),
        });
        let update = || {
            check_length(
                "the filter",
                wanted.as_ref().map_or(groups.len(), BooleanBuffer::len),
                groups,
            )?;
            let input = Input::new(calls.binding(), arguments, groups.len(), wanted)?;
            let kept: Option<Vec<_>> = input
                .kept_rows()
                .map(|rows| rows.map(|row| groups[row]).collect());
            self.update_rows(&calls, &input, kept.as_deref().unwrap_or(groups))
                .map_err(|error| input.locate(error))
        };
        update().map_err(|error| calls.binding().blame(error, arguments))
    }

    /// Adds saved state `i` to the group `groups[i]`, as if its rows came later. NULL states are passed over.
    pub fn merge(&mut self, states: &dyn Array, groups: &[usize]) -> Result<()> {
        let calls = self.calls.clone();
        let merged = self.merge_states(&calls, states, groups);
        merged.map_err(|error| calls.binding().blame(error.at_row(None), &[]))
    }

    /// The states of `groups`, as [`Aggregate::STATE_TYPE`], for `merge` in any use of the same
    /// plugin file with the same arguments. The states stay as they are.
    pub fn save(&mut self, groups: &[usize]) -> Result<ArrayRef> {
        let calls = self.calls.clone();
        if calls.binding().is_always_null {
            return Ok(Arc::new(LargeBinaryArray::from_iter_values(
                groups.iter().map(|_| []),
            )));
        }
        self.read(
            &calls,
            &calls.save,
            groups,
            &Aggregate::STATE_TYPE,
            |Worker { instance, guest }, slots| {
                let states = answer(instance.call(|store| guest.call_save(store, slots)))?;
                let check_count = |count| Decoder::check_rows(count, 1, slots.len());
                let states = returned_strings(states, &DataType::Binary, None, check_count)?;
                cast(&states, &Aggregate::STATE_TYPE).map_err(Error::reshaping)
            },
        )
    }

    /// The results of `groups`. Their states stay as they are.
    pub fn finish(&mut self, groups: &[usize]) -> Result<ArrayRef> {
        let calls = self.calls.clone();
        let result_type = &calls.binding().result_type;
        if calls.binding().is_always_null {
            return Ok(new_null_array(result_type, groups.len()));
        }
        self.read(
            &calls,
            &calls.finish,
            groups,
            result_type,
            |Worker { instance, guest }, slots| {
                let nodes = answer(instance.call(|store| guest.call_finish(store, slots)))?;
                Decoder::column(nodes, result_type, (1, slots.len()), None)
            },
        )
    }

    /// Makes the states of `groups` fresh.
    pub fn clear(&mut self, groups: &[usize]) -> Result<()> {
        let used: Vec<_> = groups
            .iter()
            .copied()
            .filter(|group| group + self.dropped < self.end)
            .collect();
        let mut rest = &used[..];
        while !rest.is_empty() {
            let (Worker { instance, guest }, slots) =
                self.leading_run(&rest[..rest.len().min(Pace::MAX_ROWS)]);
            rest = &rest[slots.len()..];
            let cleared = instance.call(|store| guest.call_clear(store, &slots));
            cleared.map_err(|error| self.calls.binding().blame(error.at_row(None), &[]))?;
        }
        Ok(())
    }

    /// Forgets the first `count` groups, and renumbers the rest from 0.
    pub fn drop_first(&mut self, count: usize) -> Result<()> {
        let new_first = self.dropped + count;
        let spent = self
            .shards
            .iter()
            .skip(1)
            .take_while(|next| next.first <= new_first)
            .count();
        self.shards.drain(..spent);
        if let Some(shard) = self.shards.first() {
            let stale = shard.first.saturating_sub(self.dropped)
                ..count.min(self.end.saturating_sub(self.dropped));
            self.clear(&stale.collect::<Vec<_>>())?;
        }
        self.dropped = new_first;
        self.end = self.end.max(new_first);
        Ok(())
    }

    /// The bytes that its instances hold. They are freed when it is dropped.
    pub fn memory(&self) -> usize {
        self.shards
            .iter()
            .map(|shard| shard.worker.instance.memory() as usize)
            .sum()
    }

    fn update_rows(&mut self, calls: &Calls, input: &Input, groups: &[usize]) -> Result<()> {
        let mut start = 0;
        while start < input.rows {
            let rows = start..input.rows.min(start + calls.update.rows());
            start = rows.end;
            self.by_shard(groups, rows.clone(), |worker, slots, only| match only {
                None => send_rows(calls, worker, input, rows.clone(), slots),
                Some(only) => {
                    let part = input.slice(rows.clone()).filter(only)?;
                    send_rows(calls, worker, &part, 0..part.rows, slots)
                        .map_err(|error| part.locate(error).after_rows(rows.start))
                }
            })?;
        }
        Ok(())
    }

    fn merge_states(&mut self, calls: &Calls, states: &dyn Array, groups: &[usize]) -> Result<()> {
        check_length("the states", states.len(), groups)?;
        if calls.binding().is_always_null {
            return Ok(());
        }
        let only = |states: &dyn Array, mask| {
            filter(states, &BooleanArray::new(mask, None)).map_err(Error::reshaping)
        };
        let states = sendable(&states.slice(0, states.len()), &Type::Binary)?.array;
        if let Some(nulls) = states.nulls().filter(|nulls| nulls.null_count() > 0) {
            let groups: Vec<_> = nulls.valid_indices().map(|row| groups[row]).collect();
            return self.merge_states(calls, &only(&states, nulls.inner().clone())?, &groups);
        }
        let mut start = 0;
        while start < groups.len() {
            let rows = start..groups.len().min(start + calls.merge.rows());
            let rows = fit(
                rows,
                0,
                |rows| size(&states, rows),
                calls.binding().limits(),
            )?;
            start = rows.end;
            let batch = states.slice(rows.start, rows.len());
            self.by_shard(groups, rows, |Worker { instance, guest }, slots, mask| {
                let states = mask.map_or_else(|| Ok(batch.clone()), |mask| only(&batch, mask))?;
                let states = Strings::from_array(&states, 0..slots.len(), None);
                answer(instance.call(|store| guest.call_merge(store, slots, states.as_param())))?;
                calls
                    .merge
                    .record(slots.len(), slots.len(), instance.last_call());
                Ok(())
            })?;
        }
        Ok(())
    }

    fn read(
        &mut self,
        calls: &Calls,
        pace: &Pace,
        groups: &[usize],
        data_type: &DataType,
        read: impl Fn(&mut Worker<Guest>, &[u32]) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let limits = calls.binding().limits();
        // The states stand in for the input, but the guest chose their size, so they earn no multiple.
        let mut output = Output::new(allowance(limits, 0, groups.len()) + self.memory() as u64);
        let mut read_all = || {
            while output.rows < groups.len() {
                let wanted = &groups[output.rows..groups.len().min(output.rows + pace.rows())];
                self.cover(wanted.iter().max().map_or(0, |last| last + self.dropped))?;
                let (worker, slots) = self.leading_run(wanted);
                let part = read(worker, &slots)?;
                pace.record(slots.len(), part.len(), worker.instance.last_call());
                output.push(part)?;
            }
            Ok(())
        };
        (read_all().and_then(|()| output.finish(data_type)))
            .map_err(|error| calls.binding().blame(error.at_row(None), &[]))
    }

    /// Visits each shard that `groups[rows]` touch, with its slots and, if there are several shards, its rows.
    fn by_shard(
        &mut self,
        groups: &[usize],
        rows: Range<usize>,
        mut visit: impl FnMut(&mut Worker<Guest>, &[u32], Option<BooleanBuffer>) -> Result<()>,
    ) -> Result<()> {
        let (groups, dropped) = (&groups[rows], self.dropped);
        let (lowest, highest) = groups.iter().fold((usize::MAX, 0), |(low, high), &group| {
            (low.min(group), high.max(group))
        });
        self.cover(highest + dropped)?;
        let touched = self.shard_of(lowest)..=self.shard_of(highest);
        for index in touched.clone() {
            let held = self.groups_in(index);
            let slot = |&group: &usize| (group + dropped - held.start) as u32;
            let worker = &mut self.shards[index].worker;
            if touched.start() == touched.end() {
                return visit(worker, &groups.iter().map(slot).collect::<Vec<_>>(), None);
            }
            let mask = BooleanBuffer::collect_bool(groups.len(), |row| {
                held.contains(&(groups[row] + dropped))
            });
            let slots: Vec<_> = mask.set_indices().map(|row| slot(&groups[row])).collect();
            if !slots.is_empty() {
                visit(worker, &slots, Some(mask))?;
            }
        }
        Ok(())
    }

    /// The first group's shard, and the slots of the groups that follow it there.
    fn leading_run(&mut self, groups: &[usize]) -> (&mut Worker<Guest>, Vec<u32>) {
        let index = self.shard_of(groups[0]);
        let held = self.groups_in(index);
        let run = groups
            .iter()
            .map(|group| group + self.dropped)
            .take_while(|group| held.contains(group));
        let slots = run.map(|group| (group - held.start) as u32).collect();
        (&mut self.shards[index].worker, slots)
    }

    fn shard_of(&self, group: usize) -> usize {
        self.shards
            .partition_point(|shard| shard.first <= group + self.dropped)
            - 1
    }

    fn groups_in(&self, shard: usize) -> Range<usize> {
        self.shards[shard].first
            ..self
                .shards
                .get(shard + 1)
                .map_or(usize::MAX, |next| next.first)
    }

    /// Makes sure that some shard holds each group up to `highest`.
    fn cover(&mut self, highest: usize) -> Result<()> {
        let full = self.calls.binding().limits().memory / SHARE_OF_MEMORY_LIMIT;
        while highest >= self.end {
            let has_room = |shard: &&Shard| {
                // What `initialize` built is in every instance, so another would have no more room for it.
                let for_states = shard
                    .worker
                    .instance
                    .memory()
                    .saturating_sub(self.calls.pool.footprint());
                self.end == shard.first || (self.end - shard.first < MAX_SLOTS && for_states < full)
            };
            match self.shards.last().filter(has_room) {
                Some(shard) => self.end = (highest + 1).min(shard.first + MAX_SLOTS),
                None => self.shards.push(Shard {
                    first: self.end,
                    worker: self.calls.pool.take()?,
                }),
            }
        }
        Ok(())
    }
}

fn send_rows(
    calls: &Calls,
    worker: &mut Worker<Guest>,
    input: &Input,
    rows: Range<usize>,
    slots: &[u32],
) -> Result<()> {
    let Worker { instance, guest } = worker;
    let mut start = rows.start;
    while start < rows.end {
        let batch = input.batch(start, rows.end - start, calls.binding().limits())?;
        let slots = &slots[start - rows.start..][..batch.rows.len()];
        answer(batch.send(|input| instance.call(|store| guest.call_update(store, slots, input))))
            .map_err(|error| in_rows(error, &batch.rows))?;
        calls
            .update
            .record(slots.len(), slots.len(), instance.last_call());
        instance.count_rows(slots.len());
        start = batch.rows.end;
    }
    Ok(())
}

fn check_length(what: &str, length: usize, groups: &[usize]) -> Result<()> {
    if length != groups.len() {
        return Err(Error::arguments(format!(
            "{what} and the groups differ in length: {length} and {}",
            groups.len()
        )));
    }
    Ok(())
}

impl fmt::Debug for Groups {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Groups")
            .field(&self.calls.binding().function)
            .finish()
    }
}
