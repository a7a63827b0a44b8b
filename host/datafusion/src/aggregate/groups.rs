//! Many groups whose states live in the guest.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, BooleanArray, new_null_array},
        buffer::BooleanBuffer,
        datatypes::{DataType, FieldRef},
    },
    common::Result,
    logical_expr::{EmitTo, GroupsAccumulator, function::AccumulatorArgs},
};
use wasm_udf_host::{Aggregate, Groups};

use super::bound::Binding;
use crate::error::external;

/// A partial result is a saved state or, where its flag is true, an input row as it came.
///
/// When most groups have one row, DataFusion stops aggregating early and passes on a partial result
/// for every row. Passing the row itself saves making, saving and merging a state for each.
pub(super) struct Grouped {
    binding: Arc<Binding>,
    groups: Groups,
    count: usize,
    fields: Vec<FieldRef>,
}

impl Grouped {
    pub fn new(binding: Arc<Binding>, call: &AccumulatorArgs) -> Self {
        Self {
            groups: binding.aggregate.groups(),
            count: 0,
            fields: binding.kept(call.expr_fields),
            binding,
        }
    }

    pub fn state_types(kept: &[FieldRef]) -> Vec<DataType> {
        let row = kept.iter().map(|field| field.data_type().clone());
        [Aggregate::STATE_TYPE, DataType::Boolean]
            .into_iter()
            .chain(row)
            .collect()
    }

    fn update(
        &mut self,
        kept: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
    ) -> Result<()> {
        let arguments = self.binding.constants.complete(kept);
        self.groups
            .update(&arguments, groups, filter)
            .map_err(external)
    }

    fn emit(
        &mut self,
        emit_to: EmitTo,
        read: impl FnOnce(&mut Groups, &[usize]) -> wasm_udf_host::Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let count = match emit_to {
            EmitTo::All => self.count,
            EmitTo::First(count) => count,
        };
        let values = read(&mut self.groups, &Vec::from_iter(0..count)).map_err(external)?;
        self.count -= count;
        match emit_to {
            // A guest's memory never shrinks, so only a new instance frees any for a spill.
            EmitTo::All => self.groups = self.binding.aggregate.groups(),
            EmitTo::First(_) => self.groups.drop_first(count).map_err(external)?,
        }
        Ok(values)
    }
}

/// Saved states, in the columns that [`Grouped::state_types`] lists.
pub(super) fn partial_result(states: ArrayRef, kept: &[FieldRef]) -> Vec<ArrayRef> {
    let count = states.len();
    let is_row = Arc::new(BooleanArray::from(BooleanBuffer::new_unset(count)));
    let row = kept
        .iter()
        .map(|field| new_null_array(field.data_type(), count));
    [states, is_row].into_iter().chain(row).collect()
}

impl GroupsAccumulator for Grouped {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        count: usize,
    ) -> Result<()> {
        self.count = count;
        self.update(&self.binding.kept(values), groups, filter)
    }

    fn merge_batch(&mut self, partial: &[ArrayRef], groups: &[usize], count: usize) -> Result<()> {
        self.count = count;
        let (states, is_row) = (&partial[0], partial[1].as_boolean());
        if states.null_count() < states.len() {
            self.groups.merge(states, groups).map_err(external)?;
        }
        match is_row.true_count() {
            0 => Ok(()),
            rows => self.update(
                &partial[2..],
                groups,
                (rows < groups.len()).then_some(is_row),
            ),
        }
    }

    fn evaluate(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        self.emit(emit_to, |groups, all| groups.finish(all))
    }

    fn state(&mut self, emit_to: EmitTo) -> Result<Vec<ArrayRef>> {
        let states = self.emit(emit_to, |groups, all| groups.save(all))?;
        Ok(partial_result(states, &self.fields))
    }

    fn convert_to_state(
        &self,
        values: &[ArrayRef],
        filter: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        let count = values[0].len();
        let is_row = filter
            .cloned()
            .unwrap_or_else(|| BooleanBuffer::new_set(count).into());
        let states = new_null_array(&Aggregate::STATE_TYPE, count);
        Ok([states, Arc::new(is_row)]
            .into_iter()
            .chain(self.binding.kept(values))
            .collect())
    }

    fn size(&self) -> usize {
        self.groups.memory()
    }
}
