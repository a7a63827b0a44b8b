//! Text and binary arrays from buffers that have been checked already. Debug builds check again.

use std::sync::Arc;

use arrow_array::types::{BinaryType, BinaryViewType, StringViewType, Utf8Type};
use arrow_array::{ArrayRef, GenericByteArray, GenericByteViewArray};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::DataType;

use super::gather::Layout;

/// # Safety
///
/// Each view lies inside `data` and, if `data_type` is text, is UTF-8. `nulls` is as long as `views`.
#[inline]
pub(super) unsafe fn view_array(
    views: Vec<u128>,
    data: Arc<[Buffer]>,
    data_type: &DataType,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    let views = views.into();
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
#[inline]
pub(super) unsafe fn offset_array(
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
