//! Turns arrays of any encoding into ones that a parameter's type can be sent from, changing no value silently.

mod nested;
mod number;
mod parse;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, new_null_array};
use arrow_buffer::BooleanBuffer;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_cast::{CastOptions, cast, cast_with_options};
use arrow_schema::{ArrowError, DataType, IntervalUnit};
use arrow_select::nullif::nullif;

use crate::resolve::can_convert;
use crate::text::clipped;
use crate::{Error, ErrorKind, Result, Type};

const MAX_SHOWN_BYTES: usize = 80;

/// Converts an array as an argument would be, to [`Type::to_arrow`]'s layout. A value that does not
/// fit is an error that gives its row.
///
/// ```
/// use std::sync::Arc;
/// use wasm_udf_host::arrow_array::{ArrayRef, Int32Array, StringArray};
/// use wasm_udf_host::{Type, convert};
///
/// let text: ArrayRef = Arc::new(StringArray::from(vec!["007", "1e3", "1.5"]));
/// assert_eq!(*convert(&text.slice(0, 2), &Type::Int32)?, Int32Array::from(vec![7, 1000]));
/// assert_eq!(convert(&text, &Type::Int32).unwrap_err().row(), Some(2));
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
pub fn convert(array: &ArrayRef, to: &Type) -> Result<ArrayRef> {
    let converted = sendable(array, to)?;
    if let Some(row) = converted
        .failed
        .and_then(|failed| failed.set_indices().next())
    {
        return Err(Error::new(ErrorKind::Conversion, misfit(array, row, to)).at_row(Some(row)));
    }
    to_plain_layout(&converted.array, to)
}

/// As [`convert`], but a row that does not fit becomes NULL.
pub fn convert_or_null(array: &ArrayRef, to: &Type) -> Result<ArrayRef> {
    let Converted { mut array, failed } = sendable(array, to)?;
    if let Some(failed) = failed {
        array = nullif(&array, &BooleanArray::new(failed, None)).map_err(Error::reshaping)?;
    }
    to_plain_layout(&array, to)
}

fn to_plain_layout(array: &ArrayRef, to: &Type) -> Result<ArrayRef> {
    let strictly = CastOptions {
        safe: false,
        ..CastOptions::default()
    };
    cast_with_options(array, &to.to_arrow(), &strictly).map_err(Error::reshaping)
}

pub(crate) struct Converted {
    pub array: ArrayRef,
    /// The rows that did not fit. Their values in `array` mean nothing.
    pub failed: Option<BooleanBuffer>,
}

impl From<ArrayRef> for Converted {
    fn from(array: ArrayRef) -> Self {
        Self {
            array,
            failed: None,
        }
    }
}

/// The array in a layout that `columns::Encoded` takes for `to`.
pub(crate) fn sendable(array: &ArrayRef, to: &Type) -> Result<Converted> {
    if is_sendable(array.data_type(), to) {
        return Ok(array.clone().into());
    }
    let from = Type::from_arrow(array.data_type())?;
    if !can_convert(&from, to) {
        return Err(Error::arguments(format!(
            "{from} does not convert to {to}; cast it"
        )));
    }
    change(array, to).map_err(Error::reshaping)
}

pub(crate) fn misfit(array: &dyn Array, row: usize, to: &Type) -> String {
    let is_text = Type::from_arrow(array.data_type()).is_ok_and(|given| given == Type::Text);
    let form = to.text_form().filter(|_| is_text);
    let form = form
        .map(|form| format!(", which is written like {form}"))
        .unwrap_or_default();
    format!(
        "{} does not convert exactly to {to}{form}",
        show(array, row)
    )
}

/// A value for a message, cut short.
pub(crate) fn show(array: &dyn Array, row: usize) -> String {
    let options = FormatOptions::new().with_null("NULL");
    let value = ArrayFormatter::try_new(array, &options)
        .and_then(|values| values.value(row).try_to_string());
    let value = clipped(value.as_deref().unwrap_or("?"), MAX_SHOWN_BYTES);
    let is_text =
        Type::from_arrow(array.data_type()).is_ok_and(|data_type| data_type == Type::Text);
    if is_text
        && array
            .logical_nulls()
            .is_none_or(|nulls| nulls.is_valid(row))
    {
        return format!("'{}'", value.replace('\n', "\\n"));
    }
    value.into_owned()
}

pub(crate) fn is_sendable(from: &DataType, to: &Type) -> bool {
    use DataType as A;
    match (from, to) {
        (A::Utf8 | A::LargeUtf8 | A::Utf8View, Type::Text | Type::Binary) => true,
        (A::Binary | A::LargeBinary | A::BinaryView, Type::Binary) => true,
        (A::Timestamp(from, zone), Type::Timestamp { unit, zoned }) => {
            *from == unit.to_arrow() && zone.is_some() == *zoned
        }
        (A::List(from) | A::LargeList(from), Type::List(to)) => is_sendable(from.data_type(), to),
        (A::Map(entries, _), Type::Map(key, value)) => matches!(
            entries.data_type(),
            A::Struct(pair) if pair.len() == 2 && is_sendable(pair[0].data_type(), key) && is_sendable(pair[1].data_type(), value)
        ),
        (A::Struct(from), Type::Struct(to)) => {
            from.len() == to.len()
                && (from.iter().zip(to)).all(|(from, (name, to))| {
                    from.name() == name && is_sendable(from.data_type(), to)
                })
        }
        _ => *from == to.to_arrow(),
    }
}

fn change(array: &ArrayRef, to: &Type) -> Result<Converted, ArrowError> {
    use DataType as A;
    if is_sendable(array.data_type(), to) {
        return Ok(array.clone().into());
    }
    let through = |step: DataType| change(&cast(array, &step)?, to);
    let changed = match (array.data_type(), to) {
        (A::Null, _) => return Ok(new_null_array(&to.to_arrow(), array.len()).into()),
        (A::Dictionary(..), _) => {
            let dictionary = array.as_any_dictionary();
            let values = cast(
                dictionary.values(),
                &cheap_to_repeat(dictionary.values().data_type()),
            )?;
            return change(
                &arrow_select::take::take(&values, dictionary.keys(), None)?,
                to,
            );
        }
        (A::RunEndEncoded(_, values), _) => return through(values.data_type().clone()),
        (A::FixedSizeBinary(_), _) => return through(A::LargeBinary),
        (A::FixedSizeList(item, _) | A::ListView(item) | A::LargeListView(item), _) => {
            return through(A::LargeList(item.clone()));
        }
        (A::List(_), Type::List(item)) => return nested::list(array.as_list::<i32>(), item),
        (A::LargeList(_), Type::List(item)) => return nested::list(array.as_list::<i64>(), item),
        (A::Map(..), Type::Map(key, value)) => return nested::map(array.as_map(), key, value),
        (A::Struct(_), Type::Struct(members)) => {
            return nested::structure(array.as_struct(), members);
        }

        (A::Utf8 | A::LargeUtf8 | A::Utf8View, _) => parse::parse(array, to)?,
        (from, _) if from.is_floating() => number::from_float(array, to)?,
        (_, Type::Float32 | Type::Float64) => number::to_float(array, to)?,
        (A::Binary | A::LargeBinary | A::BinaryView, _) => cast(array, &A::LargeUtf8)?,
        (from, _) if from.is_integer() => cast(array, &to.to_arrow())?,
        (A::Interval(IntervalUnit::YearMonth | IntervalUnit::DayTime), _) => {
            cast(array, &to.to_arrow())?
        }
        (A::Timestamp(_, zone), Type::Timestamp { unit, .. }) => {
            number::cast_exactly(array, &A::Timestamp(unit.to_arrow(), zone.clone()))?
        }
        _ => number::cast_exactly(array, &to.to_arrow())?,
    };
    // Each step above marks a value that does not fit by making it NULL.
    let failed = changed
        .nulls()
        .filter(|nulls| nulls.null_count() > array.null_count())
        .map(|after| match array.nulls() {
            Some(before) => before.inner() & &!after.inner(),
            None => !after.inner(),
        });
    Ok(Converted {
        array: changed,
        failed,
    })
}

fn cheap_to_repeat(values: &DataType) -> DataType {
    match values {
        DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
        other => other.clone(),
    }
}
