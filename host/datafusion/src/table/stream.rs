//! Turns one batch of input into as many batches as a table function yields for it.

use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, RecordBatch, UInt32Array, new_null_array},
        compute::take_arrays,
        datatypes::{DataType, SchemaRef},
    },
    common::Result,
};
use wasm_udf_host::{Rows, TableRows};

use super::exec::Binding;
use crate::error::external;

/// How much the repeated input columns of one output batch may take.
const CARRIED_BYTES: usize = 32 << 20;

pub(super) struct Expansion {
    /// `None` once the function has no more.
    rows: Option<TableRows>,
    carried: Vec<ArrayRef>,
    schema: SchemaRef,
    limit: usize,
    /// For an outer call, the input rows after the last one that yielded anything.
    unmatched: Option<std::ops::Range<u32>>,
}

impl Expansion {
    pub fn new(
        binding: &Binding,
        columns: &[ArrayRef],
        carried: Vec<ArrayRef>,
        rows: usize,
        schema: SchemaRef,
        batch_size: usize,
    ) -> Result<Self> {
        let row_bytes: usize = carried.iter().map(|column| widest(column)).sum();
        let arguments = binding.constants.complete(columns);
        Ok(Self {
            rows: Some(binding.table.evaluate(&arguments, rows).map_err(external)?),
            carried,
            schema,
            limit: (CARRIED_BYTES / row_bytes.max(1)).clamp(1, batch_size),
            unmatched: binding.outer.then_some(0..rows as u32),
        })
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let Some(mut rows) = self.rows.take() else {
            return Ok(None);
        };
        let (parents, columns) = match rows.next(self.limit).map_err(external)? {
            Some(yielded) => {
                self.rows = Some(rows);
                self.fill_gaps(yielded)?
            }
            None => {
                let Some(rest) = self.unmatched.take().filter(|rest| !rest.is_empty()) else {
                    return Ok(None);
                };
                let fields = &self.schema.fields()[self.carried.len()..];
                let nulls = fields
                    .iter()
                    .map(|field| new_null_array(field.data_type(), rest.len()));
                (UInt32Array::from_iter_values(rest.clone()), nulls.collect())
            }
        };
        let mut all = take_arrays(&self.carried, &parents, None)?;
        all.extend(columns);
        Ok(Some(RecordBatch::try_new(self.schema.clone(), all)?))
    }

    /// For an outer call, adds a row of NULLs for each input row that `yielded` passes over.
    fn fill_gaps(&mut self, yielded: Rows) -> Result<(UInt32Array, Vec<ArrayRef>)> {
        let Some(unmatched) = &mut self.unmatched else {
            return Ok((yielded.parents, yielded.columns));
        };
        let (mut parents, mut sources) = (Vec::new(), Vec::new());
        for (source, &parent) in (0..).zip(yielded.parents.values()) {
            parents.extend(unmatched.start..parent);
            sources.resize(parents.len(), None);
            parents.push(parent);
            sources.push(Some(source));
            unmatched.start = parent + 1;
        }
        if parents.len() == yielded.parents.len() {
            return Ok((yielded.parents, yielded.columns));
        }
        Ok((
            parents.into(),
            take_arrays(&yielded.columns, &UInt32Array::from(sources), None)?,
        ))
    }
}

impl Iterator for Expansion {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

/// At least the bytes that repeating any one value of `array` copies.
fn widest(array: &dyn Array) -> usize {
    fn longest(lengths: impl Iterator<Item = usize>, item: usize) -> usize {
        lengths
            .max()
            .unwrap_or(0)
            .saturating_mul(item)
            .min(CARRIED_BYTES)
            + 8
    }
    match array.data_type() {
        DataType::Utf8 => longest(array.as_string::<i32>().offsets().lengths(), 1),
        DataType::LargeUtf8 => longest(array.as_string::<i64>().offsets().lengths(), 1),
        DataType::Binary => longest(array.as_binary::<i32>().offsets().lengths(), 1),
        DataType::LargeBinary => longest(array.as_binary::<i64>().offsets().lengths(), 1),
        DataType::FixedSizeBinary(size) => *size as usize,
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            longest(list.offsets().lengths(), widest(list.values()))
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            longest(list.offsets().lengths(), widest(list.values()))
        }
        DataType::FixedSizeList(_, size) => longest(
            [*size as usize].into_iter(),
            widest(array.as_fixed_size_list().values()),
        ),
        DataType::Map(..) => longest(
            array.as_map().offsets().lengths(),
            widest(array.as_map().entries()),
        ),
        DataType::Struct(_) => array
            .as_struct()
            .columns()
            .iter()
            .map(|column| widest(column))
            .sum(),
        // Views and dictionaries share their values.
        other => other.primitive_width().unwrap_or(16),
    }
}
