//! `DISTINCT` and `ORDER BY` inside a call.
//!
//! A guest's state cannot tell which values it has seen or where a late one belongs. So the rows
//! wait on the host, where DataFusion can spill them, and the guest gets them at the end.

use std::{collections::HashSet, iter, sync::Arc};

use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, BooleanArray, LargeBinaryArray},
        datatypes::DataType,
        row::{RowConverter, SortField},
    },
    common::{Result, ScalarValue},
    logical_expr::{Accumulator, EmitTo, GroupsAccumulator, function::AccumulatorArgs},
};

use super::{bound::Binding, rows::RowCodec};
use crate::error::external;

const ROWS_PER_UPDATE: usize = 8192;

#[derive(Debug)]
pub(super) struct Buffered {
    binding: Arc<Binding>,
    codec: RowCodec,
    /// Encodes the `ORDER BY` keys, which follow this many arguments.
    keys: Option<(RowConverter, usize)>,
    distinct: bool,
    groups: Vec<Buffer>,
    /// The capacity of all the buffers.
    bytes: usize,
}

impl Buffered {
    pub const STATE_TYPE: DataType = DataType::LargeBinary;

    pub fn new(binding: Arc<Binding>, call: &AccumulatorArgs) -> Result<Self> {
        let keys = (call.order_bys.iter())
            .map(|key| {
                Ok(SortField::new_with_options(
                    key.expr.data_type(call.schema)?,
                    key.options,
                ))
            })
            .collect::<Result<Vec<_>>>()?;
        Ok(Self {
            codec: RowCodec::new(&binding, call)?,
            keys: match keys.is_empty() {
                true => None,
                false => Some((RowConverter::new(keys)?, call.exprs.len())),
            },
            distinct: call.is_distinct,
            groups: Vec::new(),
            bytes: 0,
            binding,
        })
    }

    /// Calls `visit` with the number and entry of each row that `filter` lets through.
    fn encode(
        &self,
        values: &[ArrayRef],
        filter: Option<&BooleanArray>,
        mut visit: impl FnMut(usize, Entry),
    ) -> Result<()> {
        let rows = self.codec.encode(&self.binding.kept(values))?;
        let keys = (self.keys.as_ref())
            .map(|(converter, first)| converter.convert_columns(&values[*first..]))
            .transpose()?;
        for (index, row) in rows.iter().enumerate() {
            if filter.is_none_or(|filter| filter.is_valid(index) && filter.value(index)) {
                let key = keys.as_ref().map_or(&[][..], |keys| keys.row(index).data());
                visit(
                    index,
                    Entry {
                        key,
                        row: row.data(),
                    },
                );
            }
        }
        Ok(())
    }

    fn take(&mut self, emit_to: EmitTo) -> Vec<Buffer> {
        let taken = emit_to.take_needed(&mut self.groups);
        self.bytes -= taken
            .iter()
            .map(|buffer| buffer.bytes.capacity())
            .sum::<usize>();
        taken
    }
}

impl GroupsAccumulator for Buffered {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        count: usize,
    ) -> Result<()> {
        let (mut buffers, mut bytes) = (std::mem::take(&mut self.groups), self.bytes);
        buffers.resize_with(count, Buffer::default);
        let encoded = self.encode(values, filter, |index, entry| {
            buffers[groups[index]].grow(self.distinct, &mut bytes, |buffer| entry.write(buffer));
        });
        (self.groups, self.bytes) = (buffers, bytes);
        encoded
    }

    fn merge_batch(&mut self, partial: &[ArrayRef], groups: &[usize], count: usize) -> Result<()> {
        self.groups.resize_with(count, Buffer::default);
        for (entries, &group) in partial[0].as_binary::<i64>().iter().zip(groups) {
            let append = |buffer: &mut Vec<u8>| buffer.extend(entries.unwrap_or_default());
            self.groups[group].grow(self.distinct, &mut self.bytes, append);
        }
        Ok(())
    }

    fn evaluate(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        let buffers = self.take(emit_to);
        let mut rows = (buffers.iter().enumerate()).flat_map(|(group, buffer)| {
            let entries = buffer.in_order(self.distinct).into_iter();
            entries.map(move |entry| (group, entry.row))
        });
        let mut states = self.binding.aggregate.groups();
        loop {
            let (groups, rows): (Vec<_>, Vec<_>) = rows.by_ref().take(ROWS_PER_UPDATE).unzip();
            if groups.is_empty() {
                return states
                    .finish(&Vec::from_iter(0..buffers.len()))
                    .map_err(external);
            }
            let arguments = self.binding.constants.complete(&self.codec.decode(rows)?);
            states.update(&arguments, &groups, None).map_err(external)?;
        }
    }

    fn state(&mut self, emit_to: EmitTo) -> Result<Vec<ArrayRef>> {
        let buffers = self.take(emit_to).into_iter().map(|buffer| buffer.bytes);
        Ok(vec![Arc::new(LargeBinaryArray::from_iter_values(buffers))])
    }

    fn convert_to_state(
        &self,
        values: &[ArrayRef],
        filter: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        let mut states = vec![Vec::new(); values[0].len()];
        self.encode(values, filter, |index, entry| {
            entry.write(&mut states[index])
        })?;
        Ok(vec![Arc::new(LargeBinaryArray::from_iter_values(states))])
    }

    fn size(&self) -> usize {
        self.bytes + self.groups.capacity() * size_of::<Buffer>()
    }
}

/// Without `GROUP BY`, every row is in group 0.
impl Accumulator for Buffered {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        GroupsAccumulator::update_batch(self, values, &vec![0; values[0].len()], None, 1)
    }

    fn merge_batch(&mut self, partial: &[ArrayRef]) -> Result<()> {
        GroupsAccumulator::merge_batch(self, partial, &vec![0; partial[0].len()], 1)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        self.groups.resize_with(1, Buffer::default);
        ScalarValue::try_from_array(&GroupsAccumulator::evaluate(self, EmitTo::All)?, 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        let entries = self.take(EmitTo::All).pop().map(|buffer| buffer.bytes);
        Ok(vec![ScalarValue::LargeBinary(entries)])
    }

    fn size(&self) -> usize {
        GroupsAccumulator::size(self)
    }
}

/// One group's entries, end to end.
#[derive(Debug, Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// The length when duplicates were last removed.
    deduplicated: usize,
}

impl Buffer {
    /// Lets `append` add entries, and keeps `total` up to date with this buffer's capacity.
    fn grow(&mut self, distinct: bool, total: &mut usize, append: impl FnOnce(&mut Vec<u8>)) {
        *total -= self.bytes.capacity();
        append(&mut self.bytes);
        // Waiting until the buffer has doubled keeps the cost for each row constant.
        if distinct && self.bytes.len() > 2 * self.deduplicated + 256 {
            let mut bytes = Vec::new();
            self.in_order(true)
                .iter()
                .for_each(|entry| entry.write(&mut bytes));
            self.deduplicated = bytes.len();
            self.bytes = bytes;
        }
        *total += self.bytes.capacity();
    }

    fn in_order(&self, distinct: bool) -> Vec<Entry<'_>> {
        let mut rest = self.bytes.as_slice();
        let mut entries: Vec<_> = iter::from_fn(|| Entry::read(&mut rest)).collect();
        entries.sort_by_key(|entry| entry.key);
        if distinct {
            let mut seen = HashSet::with_capacity(entries.len());
            entries.retain(|entry| seen.insert(entry.row));
        }
        entries
    }
}

/// A row's sort key and arguments. Each is stored after its length.
struct Entry<'a> {
    key: &'a [u8],
    row: &'a [u8],
}

impl<'a> Entry<'a> {
    fn write(&self, buffer: &mut Vec<u8>) {
        for part in [self.key, self.row] {
            buffer.extend(part.len().to_le_bytes());
            buffer.extend(part);
        }
    }

    fn read(buffer: &mut &'a [u8]) -> Option<Self> {
        let mut part = || {
            let (length, rest) = buffer.split_first_chunk()?;
            let (part, rest) = rest.split_at_checked(usize::from_le_bytes(*length))?;
            *buffer = rest;
            Some(part)
        };
        Some(Self {
            key: part()?,
            row: part()?,
        })
    }
}
