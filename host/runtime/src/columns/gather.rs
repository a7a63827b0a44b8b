//! Lays values end to end, with offsets from 0, copying only if they do not lie so already.

use std::ops::Range;

use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{GenericByteArray, GenericByteViewArray, OffsetSizeTrait};
use arrow_buffer::{NullBuffer, OffsetBuffer};

use super::part::Part;
use super::size::span;
use super::views::{INLINE_BYTES, VIEW_BYTES};

/// Copying this much at once and keeping only the value is quicker than copying a varying length.
const STRIDE: usize = 64;

/// Offsets and data.
pub(super) type Layout<'a> = (Part<'a>, Part<'a>);

#[inline(always)]
pub(super) fn from_zero<O: OffsetSizeTrait>(
    offsets: &OffsetBuffer<O>,
    rows: Range<usize>,
) -> Part<'_> {
    let (first, ends) = (offsets[rows.start].as_usize(), rows.start..rows.end + 1);
    if first == 0 && !O::IS_LARGE {
        return Part::of(offsets.inner(), ends);
    }
    Vec::from_iter(
        offsets[ends]
            .iter()
            .map(|offset| (offset.as_usize() - first) as u32),
    )
    .into()
}

/// Whether any of the NULLs in `rows` has bytes or items under it.
pub(super) fn hides_values<O: OffsetSizeTrait>(
    offsets: &OffsetBuffer<O>,
    rows: &Range<usize>,
    nulls: &NullBuffer,
) -> bool {
    offsets
        .slice(rows.start, rows.len())
        .has_non_empty_nulls(Some(nulls))
}

#[inline(always)]
pub(super) fn from_offsets<'a, T: ByteArrayType>(
    array: &'a GenericByteArray<T>,
    rows: Range<usize>,
    nulls: Option<&NullBuffer>,
) -> Layout<'a> {
    let (offsets, bytes) = (array.offsets(), span(array.offsets(), rows.clone()));
    if !nulls.is_some_and(|nulls| hides_values(offsets, &rows, nulls)) {
        return (
            from_zero(offsets, rows),
            Part::Borrowed(array.values(), bytes),
        );
    }
    let value = |row: usize| {
        let value = span(offsets, row..row + 1);
        (&array.value_data()[value.start..], value.len())
    };
    gather_visible(rows, nulls, value, bytes.len())
}

pub(super) fn from_views<T: ByteViewType>(
    array: &GenericByteViewArray<T>,
    rows: Range<usize>,
    nulls: Option<&NullBuffer>,
) -> Layout<'static> {
    let (views, buffers) = (array.views(), &**array.data_buffers());
    let value = |row: usize| {
        let view = views[row];
        let length = view as u32 as usize;
        if length <= INLINE_BYTES {
            return (
                &views.inner()[(row + 1) * VIEW_BYTES - INLINE_BYTES..],
                length,
            );
        }
        (
            &buffers[(view >> 64) as u32 as usize][(view >> 96) as usize..],
            length,
        )
    };
    let bytes = views[rows.clone()]
        .iter()
        .map(|&view| view as u32 as usize)
        .sum();
    gather_visible(rows, nulls, value, bytes)
}

fn gather_visible<'a>(
    rows: Range<usize>,
    nulls: Option<&NullBuffer>,
    value: impl Fn(usize) -> (&'a [u8], usize),
    bytes: usize,
) -> Layout<'static> {
    match nulls {
        None => gather(rows.map(value), bytes),
        Some(nulls) => gather(
            rows.zip(nulls)
                .map(|(row, is_valid)| if is_valid { value(row) } else { (&[][..], 0) }),
            bytes,
        ),
    }
}

/// Each value is given as the bytes from its start to its buffer's end, and its length.
#[inline(never)]
pub(super) fn gather<'a>(
    values: impl ExactSizeIterator<Item = (&'a [u8], usize)>,
    bytes: usize,
) -> Layout<'static> {
    let (mut offsets, mut data) = (
        vec![0u32; values.len() + 1],
        Vec::with_capacity(bytes + STRIDE),
    );
    let mut end = 0;
    let room = data.spare_capacity_mut();
    for ((from, length), offset) in values.zip(&mut offsets[1..]) {
        match from.first_chunk::<STRIDE>() {
            Some(stride) if length <= STRIDE => room[end..][..STRIDE].write_copy_of_slice(stride),
            _ => room[end..][..length].write_copy_of_slice(&from[..length]),
        };
        end += length;
        *offset = end as u32;
    }
    // SAFETY: each value was written where the one before it ended.
    unsafe { data.set_len(end) };
    (offsets.into(), data.into())
}
