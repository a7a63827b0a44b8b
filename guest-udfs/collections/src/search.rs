//! Scalars that pick among values.

use wasm_udf::{List, ValueRef, udf};

/// _FUNC_(needle, haystack) gives the first position of needle in a list, counted from 1.
///
/// It gives 0 if needle is not there, or is NULL.
///
///     _FUNC_('b', ['a', 'b', 'b']) = 2
#[udf(alias = "com.facebook.hive.udf.UDFFindInArray")]
pub(crate) fn find_in_array<'a>(
    needle: Option<ValueRef<'a>>,
    haystack: List<'a, ValueRef<'a>>,
) -> i32 {
    let position = needle.and_then(|needle| haystack.iter().position(|item| item == needle));
    position.map_or(0, |index| index as i32 + 1)
}

/// _FUNC_(value, ...) gives the greatest of its arguments that are not NULL.
///
/// NaN is above every number, and text is compared by code point.
#[udf(alias = "com.facebook.hive.udf.UDFPmax")]
pub(crate) fn max_of<'a>(#[udf(variadic)] values: &[Option<ValueRef<'a>>]) -> Option<ValueRef<'a>> {
    values.iter().copied().flatten().max()
}
