//! Table functions.

use wasm_udf::{List, Struct, ValueRef, udf};

#[derive(Struct)]
pub(crate) struct Indexed<'a> {
    value: ValueRef<'a>,
    index: i32,
}

/// _FUNC_(list) gives a row for each item, with its index from 0.
#[udf(table, alias = "com.facebook.hive.udf.UDTFExplodeIndex")]
pub(crate) fn explode_index<'a>(list: List<'a, ValueRef<'a>>) -> impl Iterator<Item = Indexed<'a>> {
    list.iter()
        .zip(0..)
        .map(|(value, index)| Indexed { value, index })
}

/// _FUNC_(from, to[, step]) counts from `from` up to `to`, which is left out.
///
/// A negative step counts down.
///
///     _FUNC_(1, 10, 4) gives 1, 5 and 9
#[udf(table, column = "value", alias = "brickhouse.udf.collect.NumericRange")]
pub(crate) fn numeric_range(
    from: i64,
    to: i64,
    #[udf(default = 1)] step: i64,
) -> Result<impl Iterator<Item = i64>, &'static str> {
    if step == 0 {
        return Err(
            "the step is 0; give a positive one to count up, or a negative one to count down",
        );
    }
    let distance = if (to > from) == (step > 0) {
        to.abs_diff(from)
    } else {
        0
    };
    // Every value lies between `from` and `to`, even where the product alone would overflow.
    let count = distance.div_ceil(step.unsigned_abs());
    Ok((0..count).map(move |index| from.wrapping_add((index as i64).wrapping_mul(step))))
}
