//! Text and binary arguments, laid end to end as the contract has them, and results cut from them.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;

use super::gather::{from_offsets, from_views, gather};
use super::part::Part;
use super::unchecked::{offset_array, view_array};
use super::views::{Viewed, view, view_within};
use crate::contract::wire::BytesParam;
use crate::{Error, Result};

const SHORT_PART_BYTES: usize = 16;

/// Offsets start at 0, never fall and end at the end of `data`. If `is_text`, each value is UTF-8.
pub(crate) struct Strings<'a> {
    offsets: Part<'a>,
    data: Part<'a>,
    is_text: bool,
    viewed: Option<Box<Viewed>>,
}

impl<'a> Strings<'a> {
    /// Rows of a text or binary array, with the NULLs empty.
    #[inline(always)]
    pub fn from_array(
        array: &'a dyn Array,
        rows: Range<usize>,
        nulls: Option<&NullBuffer>,
    ) -> Self {
        let data_type = array.data_type();
        let mut viewed = None;
        let (offsets, data) = match data_type {
            DataType::Utf8 => from_offsets(array.as_string::<i32>(), rows, nulls),
            DataType::LargeUtf8 => from_offsets(array.as_string::<i64>(), rows, nulls),
            DataType::Binary => from_offsets(array.as_binary::<i32>(), rows, nulls),
            DataType::LargeBinary => from_offsets(array.as_binary::<i64>(), rows, nulls),
            DataType::Utf8View => {
                viewed = Viewed::of(array.as_string_view(), rows.clone());
                from_views(array.as_string_view(), rows, nulls)
            }
            _ => {
                viewed = Viewed::of(array.as_binary_view(), rows.clone());
                from_views(array.as_binary_view(), rows, nulls)
            }
        };
        Self {
            offsets,
            data,
            is_text: data_type.is_string(),
            viewed,
        }
    }

    pub fn into_owned(self) -> Strings<'static> {
        Strings {
            offsets: self.offsets.into_owned(),
            data: self.data.into_owned(),
            is_text: self.is_text,
            viewed: self.viewed,
        }
    }

    fn len(&self) -> usize {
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
            let (views, buffers) = match self.viewed.as_deref() {
                Some(Viewed { views, buffers }) => {
                    let views = &**views;
                    let within =
                        |row: usize, start, part| view_within(views[row], start, data, part);
                    (
                        self.cut(bounds, source_row, is_text, within)?,
                        buffers.clone(),
                    )
                }
                None => (
                    self.cut(bounds, source_row, is_text, |_, _, part| view(data, part))?,
                    [self.data.share()].into(),
                ),
            };
            // SAFETY: each part lies in one value and, if text, between its characters.
            return Ok(unsafe { view_array(views, buffers, data_type, nulls) });
        }
        let parts = self.cut(bounds, source_row, is_text, |_, _, part| {
            (&data[part.start..], part.len())
        })?;
        // SAFETY: as above, and `total` fits `i32`.
        Ok(unsafe { offset_array(gather(parts.into_iter(), total as usize), data_type, nulls) })
    }

    /// Checks each of a guest's bounds, and gives `make` its row, its start there and its place in the data.
    #[inline(never)]
    fn cut<T>(
        &self,
        bounds: &[[u32; 2]],
        source_row: impl Fn(usize) -> usize,
        is_text: bool,
        make: impl Fn(usize, u32, Range<usize>) -> T,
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
        for (index, (&[start_in_row, length], place)) in
            bounds.iter().zip(parts.spare_capacity_mut()).enumerate()
        {
            let row = row_of(index);
            let start = offsets[row] as usize + start_in_row as usize;
            let end = start + length as usize;
            if end > offsets[row + 1] as usize {
                return Err(Error::invalid_output("a slice lies outside its row"));
            }
            if may_split && (continues_character(start) || continues_character(end)) {
                return Err(Error::invalid_output(
                    "a slice starts or ends inside a character",
                ));
            }
            place.write(make(row, start_in_row, start..end));
        }
        // SAFETY: the loop wrote that many.
        unsafe { parts.set_len(bounds.len()) };
        Ok(parts)
    }
}
