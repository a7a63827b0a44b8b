//! Conversions of fixed-width values. A value that would change becomes NULL.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::BooleanBuffer;
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType};
use arrow_select::nullif::nullif;

use super::parse::parse;
use crate::Type;

pub(super) fn from_float(array: &ArrayRef, to: &Type) -> Result<ArrayRef, ArrowError> {
    match to {
        Type::Float32 | Type::Float64 => to_float(array, to),
        // By way of the shortest text that gives the float back, so that 0.1 is 0.10.
        Type::Decimal { .. } => parse(&cast(array, &DataType::Utf8View)?, to),
        _ => {
            let doubles = cast(array, &DataType::Float64)?;
            let whole = |value: f64| (value.fract() == 0.0).then_some(value);
            cast(
                &doubles
                    .as_primitive::<Float64Type>()
                    .unary_opt::<_, Float64Type>(whole),
                &to.to_arrow(),
            )
        }
    }
}

/// Rounds, but does not let a finite number become infinite.
pub(super) fn to_float(array: &ArrayRef, to: &Type) -> Result<ArrayRef, ArrowError> {
    let doubles = cast(array, &DataType::Float64)?;
    if *to == Type::Float64 {
        return Ok(doubles);
    }
    let narrow =
        |value: f64| Some(value as f32).filter(|narrow| narrow.is_finite() == value.is_finite());
    Ok(Arc::new(
        doubles
            .as_primitive::<Float64Type>()
            .unary_opt::<_, Float32Type>(narrow),
    ))
}

/// Arrow's cast rounds decimals and cuts times, so this keeps only values that survive a cast back.
pub(super) fn cast_exactly(array: &ArrayRef, to: &DataType) -> Result<ArrayRef, ArrowError> {
    let changed = cast(array, to)?;
    let back = cast(&changed, array.data_type())?;
    let width = array
        .data_type()
        .primitive_width()
        .expect("only fixed-width values are cast");
    let bytes = |array: &ArrayRef| {
        let data = array.to_data();
        data.buffers()[0].slice(data.offset() * width)
    };
    let (before, after) = (bytes(array), bytes(&back));
    let differs = |row: usize| {
        back.is_null(row) || before[row * width..][..width] != after[row * width..][..width]
    };
    nullif(
        &changed,
        &BooleanArray::new(BooleanBuffer::collect_bool(array.len(), differs), None),
    )
}
