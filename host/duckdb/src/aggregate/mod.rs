//! Aggregate functions.
//!
//! DuckDB tells an aggregate nothing of the query, not even its constants, until rows arrive. Only
//! states that meet in one callback are known to be of one query, so only they share instances: a
//! callback moves all its states into one shard that some of them are in already, or into a
//! new one.

mod call;
mod gather;
mod parking;
mod shard;

use std::sync::Arc;

use anyhow::Result;
use arrow_array::ArrayRef;

use self::call::Call;
use self::gather::{Saved, save, work_on};
use self::shard::Slot;
use crate::api::{AggregateFunction, Chunk, Overload, States};
use crate::overloads::Planned;
use crate::registered::Registered;

/// A window starts a state for every 16 rows, each in a callback of its own. An instance for each
/// would cost far more than holding the rows until such states are merged.
const MAX_DEFERRED_ROWS: usize = 32;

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
        let call = Arc::new(Call::of_rows(
            &self.registered,
            &self.planned,
            &mut columns,
        )?);
        if states.len() <= MAX_DEFERRED_ROWS && states.get(0).is_none() && states.are_one() {
            states.set(0, Some(Slot::deferred(call, columns, states.len())));
            return Ok(());
        }
        work_on(&call, states, None, |groups, slots| {
            groups.update(&columns, slots, None)
        })
    }

    fn save(&self, sources: &States<'_, Slot>) -> Result<Option<Saved>> {
        save(sources.iter(), None)
    }

    fn merge(&self, saved: Option<Saved>, targets: &mut States<'_, Slot>) -> Result<()> {
        let Some(saved) = saved else { return Ok(()) };
        work_on(&saved.call, targets, saved.nearby, |groups, slots| {
            groups.merge(&saved.states, slots)
        })
    }

    fn finish(&self, states: &mut States<'_, Slot>) -> Result<ArrayRef> {
        let known = states
            .iter()
            .flatten()
            .next()
            .map(|slot| Arc::clone(&slot.shard.call));
        let call = match known {
            Some(call) => call,
            None => Arc::new(Call::without_rows(&self.registered, &self.planned)?),
        };
        let result = work_on(&call, states, None, |groups, slots| groups.finish(slots))?;
        self.planned
            .conform(result)
            .map_err(|error| self.explain(error))
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        self.registered.current().error(error)
    }
}
