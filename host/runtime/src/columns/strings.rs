//! Text and binary values, laid end to end as the contract has them.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    BinaryType, BinaryViewType, ByteArrayType, ByteViewType, StringViewType, Utf8Type,
};
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray, OffsetSizeTrait};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::DataType;

use super::size::span;
use crate::contract::wire::{BytesParam, BytesResult};
use crate::{Error, Result};

const INLINE_BYTES: usize = 12;

/// Offsets start at 0, never fall and end at the end of `data`. If `is_text`, each value is UTF-8.
/// The unchecked constructors below rely on that, and debug builds check it again.
pub(crate) struct Strings {
    offsets: ScalarBuffer<u32>,
    data: Buffer,
    is_text: bool,
}

impl Strings {
    /// Rows of a text or binary array, with the NULLs empty.
    pub fn from_array(array: &dyn Array, rows: Range<usize>, nulls: Option<&NullBuffer>) -> Self {
        let (offsets, data) = match array.data_type() {
            DataType::Utf8 => share(array.as_string::<i32>(), rows, nulls),
            DataType::LargeUtf8 => share(array.as_string::<i64>(), rows, nulls),
            DataType::Binary => share(array.as_binary::<i32>(), rows, nulls),
            DataType::LargeBinary => share(array.as_binary::<i64>(), rows, nulls),
            DataType::Utf8View => gather_views(array.as_string_view(), rows, nulls),
            _ => gather_views(array.as_binary_view(), rows, nulls),
        };
        Self {
            offsets,
            data,
            is_text: array.data_type().is_string(),
        }
    }

    /// Checks what a guest returned.
    pub fn from_guest(BytesResult { offsets, data }: BytesResult, is_text: bool) -> Result<Self> {
        if check_offsets(&offsets)? != data.len() {
            return Err(Error::invalid_output(
                "the offsets do not end at the end of the data",
            ));
        }
        if is_text && !data.is_ascii() {
            let text = simdutf8::basic::from_utf8(&data)
                .map_err(|_| Error::invalid_output("text is not UTF-8"))?;
            if !offsets
                .iter()
                .all(|&offset| text.is_char_boundary(offset as usize))
            {
                return Err(Error::invalid_output(
                    "text is not UTF-8: an offset is inside a character",
                ));
            }
        }
        Ok(Self {
            offsets: offsets.into(),
            data: Buffer::from_vec(data),
            is_text,
        })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn as_param(&self) -> BytesParam<'_> {
        BytesParam {
            offsets: &self.offsets,
            data: &self.data,
        }
    }

    /// The values as `Utf8`, `Binary` or their views. They must come from [`Self::from_guest`].
    pub fn into_array(self, data_type: &DataType, nulls: Option<NullBuffer>) -> ArrayRef {
        assert!(self.is_text || !data_type.is_string());
        if matches!(data_type, DataType::Utf8View | DataType::BinaryView) {
            let data = self.data.as_slice();
            let views = self
                .offsets
                .windows(2)
                .map(|ends| view(data, ends[0] as usize..ends[1] as usize));
            // SAFETY: each view is one whole value.
            return unsafe { view_array(views.collect(), self.data, data_type, nulls) };
        }
        // SAFETY: `check_offsets` passed, which also keeps them within `i32`.
        unsafe { offset_array(self.offsets, self.data, data_type, nulls) }
    }

    /// Parts of these values that a guest chose: `bounds` holds a start and a length for each row
    /// of the result, and `source_row` says which value that row comes from.
    pub(super) fn slices(
        &self,
        bounds: &[[u32; 2]],
        source_row: impl Fn(usize) -> usize,
        (data_type, nulls): (&DataType, Option<NullBuffer>),
        limit: u64,
    ) -> Result<ArrayRef> {
        let is_text = data_type.is_string();
        if is_text && !self.is_text {
            return Err(Error::invalid_output("text is sliced from binary"));
        }
        let data = self.data.as_slice();
        let total = bounds
            .iter()
            .map(|&[_, length]| u64::from(length))
            .sum::<u64>();
        let as_views = matches!(data_type, DataType::Utf8View | DataType::BinaryView);
        let (mut views, mut ranges) = (Vec::new(), Vec::new());
        if as_views {
            views = self.cut(bounds, source_row, is_text, |part| view(data, part))?;
        } else {
            ranges = self.cut(bounds, source_row, is_text, |part| part)?;
        }
        let limit = limit.min(i32::MAX as u64);
        if total > limit {
            return Err(Error::too_large("what one call returned", limit, "memory"));
        }
        if as_views {
            // SAFETY: each part lies in one value and, if text, between its characters.
            return Ok(unsafe { view_array(views, self.data.clone(), data_type, nulls) });
        }
        let (offsets, data) = gather(ranges.into_iter().map(|part| &data[part]), total as usize);
        // SAFETY: as above, and `total` fits `i32`.
        Ok(unsafe { offset_array(offsets, data, data_type, nulls) })
    }

    /// Checks each of a guest's bounds, and gives `make` its place in the data.
    #[inline(never)]
    fn cut<T>(
        &self,
        bounds: &[[u32; 2]],
        source_row: impl Fn(usize) -> usize,
        is_text: bool,
        make: impl Fn(Range<usize>) -> T,
    ) -> Result<Vec<T>> {
        let (offsets, data) = (&*self.offsets, self.data.as_slice());
        // A literal's one value stands for every row.
        let last_row = self.len() - 1;
        let continues_character =
            |at: usize| data.get(at).is_some_and(|&byte| (byte as i8) < -0x40);
        let mut parts = Vec::with_capacity(bounds.len());
        for (index, (&[start, length], place)) in
            bounds.iter().zip(parts.spare_capacity_mut()).enumerate()
        {
            let row = source_row(index).min(last_row);
            let start = offsets[row] as usize + start as usize;
            let end = start + length as usize;
            if end > offsets[row + 1] as usize {
                return Err(Error::invalid_output("a slice lies outside its row"));
            }
            if is_text && (continues_character(start) || continues_character(end)) {
                return Err(Error::invalid_output(
                    "a slice starts or ends inside a character",
                ));
            }
            place.write(make(start..end));
        }
        // SAFETY: the loop wrote that many.
        unsafe { parts.set_len(bounds.len()) };
        Ok(parts)
    }
}

/// Checks that a guest's offsets suit Arrow, and gives the last.
pub(super) fn check_offsets(offsets: &[u32]) -> Result<usize> {
    // A fold rather than `all`, so that it is vectorised.
    let rises = offsets
        .windows(2)
        .fold(true, |rises, pair| rises & (pair[0] <= pair[1]));
    match offsets {
        [0, .., last] | [last @ 0] if rises && i32::try_from(*last).is_ok() => Ok(*last as usize),
        _ => Err(Error::invalid_output(
            "offsets must start at 0, never fall, and stay under 2 GiB",
        )),
    }
}

pub(super) fn from_zero<O: OffsetSizeTrait>(offsets: OffsetBuffer<O>) -> ScalarBuffer<u32> {
    let first = offsets.first().as_usize();
    if first == 0 && !O::IS_LARGE {
        return offsets.into_inner().into_inner().into();
    }
    offsets
        .iter()
        .map(|offset| (offset.as_usize() - first) as u32)
        .collect()
}

type Layout = (ScalarBuffer<u32>, Buffer);

fn share<T: ByteArrayType>(
    array: &GenericByteArray<T>,
    rows: Range<usize>,
    nulls: Option<&NullBuffer>,
) -> Layout {
    let bytes = span(array.offsets(), rows.clone());
    let offsets = array.offsets().slice(rows.start, rows.len());
    match nulls.filter(|nulls| offsets.has_non_empty_nulls(Some(nulls))) {
        None => (
            from_zero(offsets),
            array.values().slice_with_length(bytes.start, bytes.len()),
        ),
        Some(nulls) => gather(
            visible(rows, nulls, |row| array.value(row).as_ref()),
            bytes.len(),
        ),
    }
}

fn gather_views<T: ByteViewType>(
    array: &GenericByteViewArray<T>,
    rows: Range<usize>,
    nulls: Option<&NullBuffer>,
) -> Layout {
    let bytes = array.views()[rows.clone()]
        .iter()
        .map(|&view| view as u32 as usize)
        .sum();
    match nulls {
        None => gather(rows.map(|row| array.value(row).as_ref()), bytes),
        Some(nulls) => gather(visible(rows, nulls, |row| array.value(row).as_ref()), bytes),
    }
}

fn visible<'a>(
    rows: Range<usize>,
    nulls: &NullBuffer,
    value: impl Fn(usize) -> &'a [u8],
) -> impl Iterator<Item = &'a [u8]> {
    rows.zip(nulls)
        .map(move |(row, is_valid)| if is_valid { value(row) } else { &[] })
}

fn gather<'a>(values: impl Iterator<Item = &'a [u8]>, bytes: usize) -> Layout {
    let mut data = Vec::with_capacity(bytes);
    let ends = values.map(|value| {
        data.extend_from_slice(value);
        data.len() as u32
    });
    let offsets: Vec<u32> = std::iter::once(0).chain(ends).collect();
    (offsets.into(), Buffer::from_vec(data))
}

/// Arrow's view of `data[part]`, where `data` is buffer 0. Its own helper branches on every short length.
#[inline(always)]
fn view(data: &[u8], part: Range<usize>) -> u128 {
    let length = part.len();
    let Some(head) = data[part.start..].first_chunk::<INLINE_BYTES>() else {
        return arrow_array::builder::make_view(&data[part.clone()], 0, part.start as u32);
    };
    let [prefix, middle, last] = [0, 1, 2].map(|word| u32::from_le_bytes(head.as_chunks().0[word]));
    let (low, high) = (
        length as u64 | u64::from(prefix) << 32,
        u64::from(middle) | u64::from(last) << 32,
    );
    let (low_mask, high_mask) = VIEW_MASKS[length.min(INLINE_BYTES + 1)];
    let offset =
        std::hint::select_unpredictable(length > INLINE_BYTES, (part.start as u64) << 32, 0);
    u128::from(low & low_mask) | u128::from(high & high_mask | offset) << 64
}

/// By length, which bits of a view hold its length and bytes. A long value keeps only four bytes there.
const VIEW_MASKS: [(u64, u64); INLINE_BYTES + 2] = {
    let mut masks = [(u64::MAX, 0); INLINE_BYTES + 2];
    let mut length = 0;
    while length <= INLINE_BYTES {
        let mask = u128::MAX >> (8 * (INLINE_BYTES - length));
        masks[length] = (mask as u64, (mask >> 64) as u64);
        length += 1;
    }
    masks
};

/// # Safety
///
/// Each view lies inside `data` and, if `data_type` is text, is UTF-8. `nulls` is as long as `views`.
unsafe fn view_array(
    views: Vec<u128>,
    data: Buffer,
    data_type: &DataType,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    let (views, data) = (views.into(), Arc::from([data]));
    // SAFETY: the caller's.
    checked_in_debug(unsafe {
        match data_type {
            DataType::Utf8View => Arc::new(GenericByteViewArray::<StringViewType>::new_unchecked(
                views, data, nulls,
            )),
            _ => Arc::new(GenericByteViewArray::<BinaryViewType>::new_unchecked(
                views, data, nulls,
            )),
        }
    })
}

/// # Safety
///
/// The offsets never fall, lie inside `data` and fit `i32`. If `data_type` is text, each value is
/// UTF-8. `nulls` has one bit for each value.
unsafe fn offset_array(
    offsets: ScalarBuffer<u32>,
    data: Buffer,
    data_type: &DataType,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    // SAFETY: the caller's.
    checked_in_debug(unsafe {
        let offsets = OffsetBuffer::new_unchecked(offsets.into_inner().into());
        match data_type {
            DataType::Utf8 => Arc::new(GenericByteArray::<Utf8Type>::new_unchecked(
                offsets, data, nulls,
            )),
            _ => Arc::new(GenericByteArray::<BinaryType>::new_unchecked(
                offsets, data, nulls,
            )),
        }
    })
}

fn checked_in_debug(array: ArrayRef) -> ArrayRef {
    debug_assert!(array.to_data().validate_full().is_ok());
    array
}
