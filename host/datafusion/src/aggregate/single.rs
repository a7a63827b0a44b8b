//! One group whose state lives in the guest: a whole table, or a window that only grows.

use std::{collections::HashSet, fmt, sync::Arc};

use datafusion::{
    arrow::{
        array::{ArrayRef, BooleanArray},
        compute::filter,
        datatypes::FieldRef,
    },
    common::{Result, ScalarValue},
    logical_expr::{Accumulator, function::AccumulatorArgs},
};
use wasm_udf_host::State;

use super::{
    bound::{Binding, finish},
    groups::partial_result,
    rows::RowCodec,
};
use crate::error::external;

pub(super) struct Single {
    binding: Arc<Binding>,
    state: State,
    fields: Vec<FieldRef>,
    /// Only in a `DISTINCT` window, which is never merged.
    seen: Option<Seen>,
}

impl Single {
    pub fn new(binding: Arc<Binding>, call: &AccumulatorArgs) -> Result<Self> {
        let codec = call
            .is_distinct
            .then(|| RowCodec::new(&binding, call))
            .transpose()?;
        Ok(Self {
            state: binding.aggregate.state(),
            fields: binding.kept(call.expr_fields),
            seen: codec.map(|codec| Seen {
                codec,
                rows: HashSet::new(),
                bytes: 0,
            }),
            binding,
        })
    }
}

impl Accumulator for Single {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let mut kept = self.binding.kept(values);
        if let Some(seen) = &mut self.seen {
            kept = seen.new_rows(&kept)?;
        }
        self.binding.update(&mut self.state, &kept)
    }

    fn merge_batch(&mut self, partial: &[ArrayRef]) -> Result<()> {
        self.state.merge(&partial[0]).map_err(external)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        finish(&mut self.state)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        let columns = partial_result(self.state.save().map_err(external)?, &self.fields);
        columns
            .iter()
            .map(|column| ScalarValue::try_from_array(column, 0))
            .collect()
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.state.memory() + self.seen.as_ref().map_or(0, |seen| seen.bytes)
    }
}

impl fmt::Debug for Single {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.binding.fmt(f)
    }
}

struct Seen {
    codec: RowCodec,
    rows: HashSet<Box<[u8]>>,
    bytes: usize,
}

impl Seen {
    fn new_rows(&mut self, kept: &[ArrayRef]) -> Result<Vec<ArrayRef>> {
        let is_new: BooleanArray = (self.codec.encode(kept)?.iter())
            .map(|row| {
                let is_new = self.rows.insert(row.data().into());
                self.bytes += usize::from(is_new) * (size_of::<Box<[u8]>>() + row.data().len());
                is_new
            })
            .collect();
        kept.iter()
            .map(|column| Ok(filter(column, &is_new)?))
            .collect()
    }
}
