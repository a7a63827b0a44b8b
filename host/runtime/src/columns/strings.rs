//! Text and binary values, laid end to end as the contract has them.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{BinaryType, BinaryViewType, StringViewType, Utf8Type};
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::DataType;

use super::gather::{Layout, from_offsets, from_views, gather};
use super::part::Part;
use super::views::view;
use crate::contract::wire::{BytesParam, BytesResult};
use crate::{Error, Result};

const SHORT_PART_BYTES: usize = 16;

/// Offsets start at 0, never fall and end at the end of `data`. If `is_text`, each value is UTF-8.
/// The unchecked constructors below rely on that, and debug builds check it again.
pub(crate) struct Strings<'a> {
    offsets: Part<'a>,
    data: Part<'a>,
    is_text: bool,
}

impl<'a> Strings<'a> {
    /// Rows of a text or binary array, with the NULLs empty.
    #[inline]
    pub fn from_array(
        array: &'a dyn Array,
        rows: Range<usize>,
        nulls: Option<&NullBuffer>,
    ) -> Self {
        let (offsets, data) = match array.data_type() {
            DataType::Utf8 => from_offsets(array.as_string::<i32>(), rows, nulls),
            DataType::LargeUtf8 => from_offsets(array.as_string::<i64>(), rows, nulls),
            DataType::Binary => from_offsets(array.as_binary::<i32>(), rows, nulls),
            DataType::LargeBinary => from_offsets(array.as_binary::<i64>(), rows, nulls),
            DataType::Utf8View => from_views(array.as_string_view(), rows, nulls),
            _ => from_views(array.as_binary_view(), rows, nulls),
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
            data: data.into(),
            is_text,
        })
    }

    pub fn into_owned(self) -> Strings<'static> {
        Strings {
            offsets: self.offsets.into_owned(),
            data: self.data.into_owned(),
            is_text: self.is_text,
        }
    }

    pub fn len(&self) -> usize {
        self.offsets().len() - 1
    }

    #[inline]
    fn offsets(&self) -> &[u32] {
        bytemuck::cast_slice(&self.offsets)
    }

    pub fn as_param(&self) -> BytesParam<'_> {
        BytesParam {
            offsets: self.offsets(),
            data: &self.data,
        }
    }

    /// The values as `Utf8`, `Binary` or their views. They must come from [`Self::from_guest`].
    pub fn into_array(self, data_type: &DataType, nulls: Option<NullBuffer>) -> ArrayRef {
        assert!(self.is_text || !data_type.is_string());
        if matches!(data_type, DataType::Utf8View | DataType::BinaryView) {
            let data = &*self.data;
            let views = self
                .offsets()
                .windows(2)
                .map(|ends| view(data, ends[0] as usize..ends[1] as usize));
            // SAFETY: each view is one whole value.
            return unsafe {
                view_array(views.collect(), self.data.into_buffer(), data_type, nulls)
            };
        }
        // SAFETY: `check_offsets` passed, which also keeps them within `i32`.
        unsafe { offset_array((self.offsets, self.data), data_type, nulls) }
    }

    /// Parts of these values that a guest chose: `bounds` holds a start and a length for each row
    /// of the result, and `source_row` says which value that row comes from. It never falls.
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
        let data = &*self.data;
        let total = bounds
            .iter()
            .map(|&[_, length]| u64::from(length))
            .sum::<u64>();
        let limit = limit.min(i32::MAX as u64);
        if total > limit {
            return Err(Error::too_large("what one call returned", limit, "memory"));
        }
        if matches!(data_type, DataType::Utf8View | DataType::BinaryView) {
            let views = self.cut(bounds, source_row, is_text, |part| view(data, part))?;
            // SAFETY: each part lies in one value and, if text, between its characters.
            return Ok(unsafe { view_array(views, self.data.share(), data_type, nulls) });
        }
        let parts = self.cut(bounds, source_row, is_text, |part| {
            (&data[part.start..], part.len())
        })?;
        // SAFETY: as above, and `total` fits `i32`.
        Ok(unsafe { offset_array(gather(parts.into_iter(), total as usize), data_type, nulls) })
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
        let (offsets, data) = (self.offsets(), &*self.data);
        // A literal's one value stands for every row.
        let last_row = self.len() - 1;
        let continues_character =
            |at: usize| data.get(at).is_some_and(|&byte| (byte as i8) < -0x40);
        // Where rows are cut into many short parts, one look at those rows beats two at each part.
        let row_of = |index: usize| source_row(index).min(last_row);
        let used =
            &data[offsets[row_of(0)] as usize..offsets[row_of(bounds.len() - 1) + 1] as usize];
        let may_split =
            is_text && !(used.len() < SHORT_PART_BYTES * bounds.len() && used.is_ascii());
        let mut parts = Vec::with_capacity(bounds.len());
        for (index, (&[start, length], place)) in
            bounds.iter().zip(parts.spare_capacity_mut()).enumerate()
        {
            let row = row_of(index);
            let start = offsets[row] as usize + start as usize;
            let end = start + length as usize;
            if end > offsets[row + 1] as usize {
                return Err(Error::invalid_output("a slice lies outside its row"));
            }
            if may_split && (continues_character(start) || continues_character(end)) {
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
    (offsets, data): Layout<'_>,
    data_type: &DataType,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    // SAFETY: the caller's.
    checked_in_debug(unsafe {
        let offsets = OffsetBuffer::new_unchecked(offsets.into_buffer().into());
        let data = data.into_buffer();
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
