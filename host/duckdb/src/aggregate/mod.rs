//! Aggregate functions.
//!
//! DuckDB tells an aggregate nothing of the query, not even its constants, until rows arrive. Only
//! states that meet in one callback are known to be of one query, so only they share instances: a
//! callback moves all its states into one [`Shard`] that some of them are in already, or into a
//! new one.

mod call;
mod shard;

use std::sync::Arc;

use anyhow::Result;
use arrow_array::ArrayRef;

use self::call::Call;
use self::shard::{Saved, Slot};
use crate::api::{AggregateFunction, Chunk, Overload, States};
use crate::overloads::Planned;
use crate::registered::Registered;

pub struct PluginAggregate {
    pub registered: Arc<Registered>,
    pub planned: Planned,
}

impl AggregateFunction for PluginAggregate {
    type State = Slot;
    type Saved = Option<Saved>;

    fn overload(&self) -> &Overload {
        &self.planned.overload
    }

    fn update(&self, input: &Chunk<'_>, states: &mut States<'_, Slot>) -> Result<()> {
        if states.len() == 0 {
            return Ok(());
        }
        let columns = (0..input.width())
            .map(|index| input.column(index))
            .collect::<Result<Vec<_>>>();
        let mut columns = columns.map_err(|error| self.explain(error))?;
        let call = Call::of_rows(self.registered.current(), &self.planned, &mut columns)?;
        shard::work_on(&Arc::new(call), states, None, |groups, slots| {
            groups.update(&columns, slots, None)
        })
    }

    fn save(&self, sources: &States<'_, Slot>) -> Result<Option<Saved>> {
        shard::save(sources.iter())
    }

    fn merge(&self, saved: Option<Saved>, targets: &mut States<'_, Slot>) -> Result<()> {
        let Some(saved) = saved else { return Ok(()) };
        shard::work_on(saved.call(), targets, Some(&saved), |groups, slots| {
            groups.merge(&saved.states, slots)
        })
    }

    fn finish(&self, states: &mut States<'_, Slot>) -> Result<ArrayRef> {
        let known = states
            .iter()
            .flatten()
            .next()
            .map(|slot| Arc::clone(slot.call()));
        let call = match known {
            Some(call) => call,
            None => Arc::new(Call::without_rows(
                self.registered.current(),
                &self.planned,
            )?),
        };
        let result = shard::work_on(&call, states, None, |groups, slots| groups.finish(slots))?;
        self.planned
            .conform(result)
            .map_err(|error| self.explain(error))
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        self.registered.current().error(error)
    }
}
