//! A caller's arrays made ready for a guest: converted, without the rows that a NULL decides, and cut into batches.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, UInt32Array, new_null_array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::DataType;
use arrow_select::filter::FilterBuilder;

use super::binding::{Binding, Column};
use crate::columns::{Encoded, size};
use crate::contract::wire;
use crate::convert::{is_sendable, misfit, sendable};
use crate::{Error, ErrorKind, Limits, Result};

/// Small enough to stay in the processor's cache between the copy in and the guest's loop.
const BATCH_BYTES: usize = 512 << 10;

pub(super) struct Input<'a> {
    /// Each is `rows` long, or one value for all rows.
    columns: Cow<'a, [ArrayRef]>,
    pub rows: usize,
    /// Which of the caller's rows these are, if not all.
    kept: Option<BooleanBuffer>,
}

/// Rows for one call into the guest.
pub(super) struct Batch<'a> {
    pub rows: Range<usize>,
    pub columns: Encoded<'a>,
}

impl<'a> Input<'a> {
    /// `wanted` leaves out more rows, which then cannot fail.
    #[inline]
    pub fn new(
        binding: &Binding,
        arguments: &'a [ArrayRef],
        rows: usize,
        wanted: Option<BooleanBuffer>,
    ) -> Result<Self> {
        check_shape(binding, arguments, rows)?;
        let is_ready = |(index, column): (usize, &Column)| {
            let given = &*arguments[index];
            column.position == index
                && given.nulls().is_none()
                && is_sendable(given.data_type(), &column.data_type)
        };
        if wanted.is_none()
            && !binding.is_always_null
            && binding.columns.iter().enumerate().all(is_ready)
        {
            return Ok(Self {
                columns: arguments[..binding.columns.len()].into(),
                rows,
                kept: None,
            });
        }
        Self::prepare(binding, arguments, rows, wanted)
    }

    pub fn into_owned(self) -> Input<'static> {
        Input {
            columns: self.columns.into_owned().into(),
            rows: self.rows,
            kept: self.kept,
        }
    }

    fn prepare(
        binding: &Binding,
        arguments: &[ArrayRef],
        rows: usize,
        wanted: Option<BooleanBuffer>,
    ) -> Result<Self> {
        let mut kept = wanted;
        if binding.is_always_null {
            kept = Some(BooleanBuffer::new_unset(rows));
        }
        let mut columns = Vec::with_capacity(binding.columns.len());
        let mut misfits = Vec::new();
        for column in &binding.columns {
            let given = &arguments[column.position];
            let converted = sendable(given, &column.data_type)
                .map_err(|error| error.in_argument(&column.name))?;
            if !column.takes_null
                && let Some(nulls) = given.logical_nulls().filter(|nulls| nulls.null_count() > 0)
            {
                keep_only(&mut kept, for_each_row(nulls.into_inner(), rows));
            }
            misfits.extend(
                converted
                    .failed
                    .map(|failed| (column, for_each_row(failed, rows))),
            );
            columns.push(converted.array);
        }
        for (column, failed) in misfits {
            if binding.null_on_error {
                keep_only(&mut kept, !&failed);
            } else if let Some(row) = failed
                .set_indices()
                .find(|&row| kept.as_ref().is_none_or(|kept| kept.value(row)))
            {
                let given = &arguments[column.position];
                let message = misfit(given, row.min(given.len() - 1), &column.data_type);
                return Err(Error::new(ErrorKind::Conversion, message)
                    .in_argument(&column.name)
                    .at_row(Some(row)));
            }
        }
        let all = Self {
            columns: columns.into(),
            rows,
            kept: None,
        };
        match kept {
            Some(kept) if kept.has_false() => all.filter(kept),
            _ => Ok(all),
        }
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let slice = |column: &ArrayRef| match column.len() == self.rows {
            true => column.slice(rows.start, rows.len()),
            false => column.clone(),
        };
        Self {
            columns: self.columns.iter().map(slice).collect(),
            rows: rows.len(),
            kept: None,
        }
    }

    pub fn filter(&self, kept: BooleanBuffer) -> Result<Self> {
        let mask = BooleanArray::new(kept.clone(), None);
        let predicate = FilterBuilder::new(&mask).optimize().build();
        let filter = |column: &ArrayRef| match column.len() == self.rows {
            true => predicate.filter(column).map_err(Error::reshaping),
            false => Ok(column.clone()),
        };
        Ok(Self {
            columns: self.columns.iter().map(filter).collect::<Result<_>>()?,
            rows: predicate.count(),
            kept: Some(kept),
        })
    }

    /// The next rows from `start`: at most `most`, and fewer if they are large.
    #[inline]
    pub fn batch(&self, start: usize, most: usize, limits: &Limits) -> Result<Batch<'_>> {
        let each = || self.columns.iter().map(Arc::as_ref);
        let is_literal = |column: &dyn Array| self.rows != 1 && column.len() == 1;
        let literal_bytes = each()
            .filter(|&column| is_literal(column))
            .map(|column| size(column, 0..1))
            .sum();
        let bytes_in = |rows: Range<usize>| {
            each()
                .filter(|&column| !is_literal(column))
                .map(|column| size(column, rows.clone()))
                .sum()
        };
        let rows = fit(
            start..self.rows.min(start + most),
            literal_bytes,
            bytes_in,
            limits,
        )?;
        let mut columns = Encoded::with_capacity(self.columns.len());
        for column in each() {
            columns.push(
                column,
                if is_literal(column) {
                    0..1
                } else {
                    rows.clone()
                },
            );
        }
        Ok(Batch { rows, columns })
    }

    pub fn bytes(&self) -> usize {
        self.columns
            .iter()
            .map(|column| size(column, 0..column.len()))
            .sum()
    }

    /// The caller's number for each row, unless they are the same.
    pub fn kept_rows(&self) -> Option<impl Iterator<Item = usize>> {
        self.kept.as_ref().map(BooleanBuffer::set_indices)
    }

    /// Gives an error about one of these rows the caller's number for it.
    pub fn locate(&self, error: Error) -> Error {
        error.map_row(|row| self.kept_rows().map_or(Some(row), |mut rows| rows.nth(row)))
    }

    /// Puts each result in its caller's row, and NULL in the rows that were left out.
    #[inline]
    pub fn spread(&self, results: ArrayRef) -> Result<ArrayRef> {
        let Some(kept) = &self.kept else {
            return Ok(results);
        };
        let mut positions = vec![0; kept.len()];
        kept.set_indices()
            .zip(0..)
            .for_each(|(row, position)| positions[row] = position);
        let positions = UInt32Array::new(positions.into(), Some(NullBuffer::new(kept.clone())));
        arrow_select::take::take(&results, &positions, None).map_err(Error::reshaping)
    }

    pub fn all_null(&self, data_type: &DataType) -> ArrayRef {
        new_null_array(
            data_type,
            self.kept.as_ref().map_or(self.rows, BooleanBuffer::len),
        )
    }
}

impl Batch<'_> {
    pub fn into_owned(self) -> Batch<'static> {
        Batch {
            rows: self.rows,
            columns: self.columns.into_owned(),
        }
    }

    #[inline]
    pub fn send<R>(&self, call: impl FnOnce(wire::Batch<'_>) -> R) -> R {
        call(wire::Batch {
            rows: self.rows.len() as u32,
            nodes: &self.columns.nodes(),
        })
    }
}

/// Renumbers an error's row from one call's `rows` to the whole input's. A guest may have made it up.
pub(super) fn in_rows(error: Error, rows: &Range<usize>) -> Error {
    let row = error
        .row()
        .filter(|&row| row < rows.len())
        .or((rows.len() == 1).then_some(0));
    let is_about_a_row = error.kind() != ErrorKind::Cancelled;
    error.at_row(row.filter(|_| is_about_a_row).map(|row| rows.start + row))
}

/// The first of `rows` that make a call of a good size. Every call also carries `fixed_bytes`.
#[inline]
pub(super) fn fit(
    mut rows: Range<usize>,
    fixed_bytes: usize,
    bytes_in: impl Fn(Range<usize>) -> usize,
    limits: &Limits,
) -> Result<Range<usize>> {
    let good = BATCH_BYTES
        .min(limits.memory as usize / 16)
        .max(fixed_bytes);
    let mut bytes = bytes_in(rows.clone());
    while bytes > good && rows.len() > 1 {
        rows.end = rows.start + rows.len() / bytes.div_ceil(good).min(rows.len());
        bytes = bytes_in(rows.clone());
    }
    let limit = limits.memory.min(i32::MAX as u64);
    if (bytes + fixed_bytes) as u64 > limit {
        return Err(Error::too_large("one row", limit, "memory").at_row(Some(rows.start)));
    }
    Ok(rows)
}

#[inline]
pub(super) fn check_shape(binding: &Binding, arguments: &[ArrayRef], rows: usize) -> Result<()> {
    let expected = binding.resolution.argument_types().len();
    if arguments.len() != expected {
        return Err(Error::arguments(format!(
            "it was bound with {expected} arguments, but given {}",
            arguments.len()
        )));
    }
    if let Some(odd) = arguments
        .iter()
        .map(|array| array.as_ref().len())
        .find(|&length| length != rows && length != 1)
    {
        return Err(Error::arguments(format!(
            "an argument has {odd} values for {rows} rows"
        )));
    }
    if u32::try_from(rows).is_err() {
        return Err(Error::arguments(format!(
            "{rows} rows are too many for one call; pass them in parts"
        )));
    }
    Ok(())
}

fn for_each_row(bits: BooleanBuffer, rows: usize) -> BooleanBuffer {
    match bits.len() == rows {
        true => bits,
        false if bits.value(0) => BooleanBuffer::new_set(rows),
        false => BooleanBuffer::new_unset(rows),
    }
}

fn keep_only(kept: &mut Option<BooleanBuffer>, wanted: BooleanBuffer) {
    *kept = Some(kept.as_ref().map(|kept| kept & &wanted).unwrap_or(wanted));
}
