use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, OffsetSizeTrait};
use arrow_schema::DataType;

const OFFSET_BYTES: usize = 4;

/// About how many bytes some rows of a sendable array or a result take when written out, counting
/// shared bytes each time they are used.
pub(crate) fn size(array: &dyn Array, rows: Range<usize>) -> usize {
    let count = rows.len();
    let viewed = |views: &[u128]| views.iter().map(|&view| view as u32 as usize).sum();
    let content = match array.data_type() {
        DataType::Utf8 => span(array.as_string::<i32>().value_offsets(), rows).len(),
        DataType::LargeUtf8 => span(array.as_string::<i64>().value_offsets(), rows).len(),
        DataType::Binary => span(array.as_binary::<i32>().value_offsets(), rows).len(),
        DataType::LargeBinary => span(array.as_binary::<i64>().value_offsets(), rows).len(),
        DataType::Utf8View => viewed(&array.as_string_view().views()[rows]),
        DataType::BinaryView => viewed(&array.as_binary_view().views()[rows]),
        DataType::List(_) => size(
            array.as_list::<i32>().values(),
            span(array.as_list::<i32>().offsets(), rows),
        ),
        DataType::LargeList(_) => size(
            array.as_list::<i64>().values(),
            span(array.as_list::<i64>().offsets(), rows),
        ),
        DataType::Map(..) => size(
            array.as_map().entries(),
            span(array.as_map().offsets(), rows),
        ),
        DataType::Struct(_) => {
            return array
                .as_struct()
                .columns()
                .iter()
                .map(|member| size(member, rows.clone()))
                .sum();
        }
        fixed => return count * fixed.primitive_width().unwrap_or(1),
    };
    content + count * OFFSET_BYTES
}

/// The items or bytes that some rows hold.
pub(super) fn span<O: OffsetSizeTrait>(offsets: &[O], rows: Range<usize>) -> Range<usize> {
    offsets[rows.start].as_usize()..offsets[rows.end].as_usize()
}
