//! Plain Python values to Arrow, without pyarrow.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, IntervalMonthDayNanoArray, LargeBinaryArray,
    LargeStringArray, ListArray, MapArray, NullArray, StructArray, UInt64Array,
};
use arrow_buffer::{IntervalMonthDayNano, NullBuffer, OffsetBuffer};
use arrow_schema::{Field, Fields};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};
use wasm_udf_host::{TimeUnit, Type, convert};

use crate::error::{Failure, Result};

/// Deeper than any type that a plugin may declare. A list that holds itself ends here.
const MAX_DEPTH: usize = 64;
const MAX_DIGITS: u8 = 38;

type Value<'py> = Bound<'py, PyAny>;

/// The sorts of value that `wasm_udf._values.simplify` leaves.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Sort {
    Null,
    Boolean,
    Integer,
    Float,
    Text,
    Binary,
    List,
    Dict,
    Decimal,
    Date,
    Time,
    Timestamp { zoned: bool },
    Interval,
}

/// One array of all `values`. `expected`, the parameter's type, tells a map from a struct.
pub(crate) fn array(values: Vec<Value<'_>>, expected: Option<&Type>) -> Result<ArrayRef> {
    nested_array(values, expected, 0)
}

fn nested_array(
    mut values: Vec<Value<'_>>,
    expected: Option<&Type>,
    depth: usize,
) -> Result<ArrayRef> {
    if depth > MAX_DEPTH {
        let message = format!("a value is nested more than {MAX_DEPTH} deep");
        return Err(Failure::Arguments(message));
    }
    let mut sort = Sort::Null;
    for value in &mut values {
        sort = common(sort, simplify(value)?)?;
    }
    Ok(match sort {
        Sort::Null => Arc::new(NullArray::new(values.len())),
        Sort::Boolean => Arc::new(BooleanArray::from(extract::<bool>(&values)?)),
        Sort::Integer => integers(&values)?,
        Sort::Float => Arc::new(Float64Array::from(extract::<f64>(&values)?)),
        Sort::Text => texts(&values)?,
        Sort::Binary => Arc::new(LargeBinaryArray::from_iter(extract::<PyBackedBytes>(
            &values,
        )?)),
        Sort::List => lists(&values, expected, depth + 1)?,
        Sort::Dict => dicts(&values, expected, depth + 1)?,
        Sort::Decimal => decimals(&values)?,
        Sort::Date => convert(&texts(&values)?, &Type::Date)?,
        Sort::Time => convert(&texts(&values)?, &Type::Time(TimeUnit::Micro))?,
        Sort::Timestamp { zoned } => {
            // Only a pandas Timestamp has nanoseconds.
            let texts = texts(&values)?;
            let parse = |unit| convert(&texts, &Type::Timestamp { unit, zoned });
            parse(TimeUnit::Micro).or_else(|_| parse(TimeUnit::Nano))?
        }
        Sort::Interval => {
            let parts = extract::<(i32, i32, i64)>(&values)?.into_iter();
            let interval = |(months, days, nanos)| IntervalMonthDayNano::new(months, days, nanos);
            let intervals = parts.map(|parts| parts.map(interval));
            Arc::new(IntervalMonthDayNanoArray::from_iter(intervals))
        }
    })
}

/// Gives the value's sort, and replaces a value of a rarer class by its simple form.
fn simplify(value: &mut Value<'_>) -> Result<Sort> {
    if let Some(sort) = builtin_sort(value) {
        return Ok(sort);
    }
    let helpers = value.py().import("wasm_udf._values")?;
    let (sort, simple): (PyBackedStr, Value) =
        helpers.call_method1("simplify", (&*value,))?.extract()?;
    *value = simple;
    Ok(match &*sort {
        "decimal" => Sort::Decimal,
        "date" => Sort::Date,
        "time" => Sort::Time,
        "timestamp" => Sort::Timestamp { zoned: false },
        "instant" => Sort::Timestamp { zoned: true },
        "interval" => Sort::Interval,
        _ => simplify(value)?,
    })
}

fn builtin_sort(value: &Value<'_>) -> Option<Sort> {
    Some(match value {
        _ if value.is_none() => Sort::Null,
        _ if value.is_instance_of::<PyString>() => Sort::Text,
        _ if value.is_instance_of::<PyBool>() => Sort::Boolean,
        _ if value.is_instance_of::<PyInt>() => Sort::Integer,
        _ if value.is_instance_of::<PyFloat>() => Sort::Float,
        _ if value.is_instance_of::<PyBytes>() => Sort::Binary,
        _ if value.is_instance_of::<PyList>() => Sort::List,
        _ if value.is_instance_of::<PyDict>() => Sort::Dict,
        _ => return None,
    })
}

fn common(a: Sort, b: Sort) -> Result<Sort> {
    match (a, b) {
        _ if a == b => Ok(a),
        (Sort::Null, other) | (other, Sort::Null) => Ok(other),
        (Sort::Integer, wider @ (Sort::Float | Sort::Decimal))
        | (wider @ (Sort::Float | Sort::Decimal), Sort::Integer) => Ok(wider),
        _ => Err(Failure::Arguments(format!(
            "the items of a list or map must have one type, but these mix {a:?} and {b:?}"
        ))),
    }
}

fn extract<'py, T: FromPyObjectOwned<'py>>(values: &[Value<'py>]) -> PyResult<Vec<Option<T>>> {
    let extract = |value: &Value<'py>| value.extract::<Option<T>>().map_err(Into::into);
    values.iter().map(extract).collect()
}

fn validity(values: &[Value<'_>]) -> Option<NullBuffer> {
    Some(values.iter().map(|value| !value.is_none()).collect())
}

fn texts(values: &[Value<'_>]) -> Result<ArrayRef> {
    let texts = extract::<PyBackedStr>(values)?;
    Ok(Arc::new(LargeStringArray::from_iter(texts)))
}

fn integers(values: &[Value<'_>]) -> Result<ArrayRef> {
    if let Ok(signed) = extract::<i64>(values) {
        Ok(Arc::new(Int64Array::from(signed)))
    } else if let Ok(unsigned) = extract::<u64>(values) {
        Ok(Arc::new(UInt64Array::from(unsigned)))
    } else {
        decimals(values)
    }
}

/// From integers and digit strings, in the narrowest type that holds them all.
fn decimals(values: &[Value<'_>]) -> Result<ArrayRef> {
    let digits = |value: &Value<'_>| (!value.is_none()).then(|| value.to_string());
    let texts: LargeStringArray = values.iter().map(digits).collect();
    let (mut whole, mut scale) = (0, 0);
    for text in texts.iter().flatten() {
        let (before, after) = text.split_once('.').unwrap_or((text, ""));
        whole = whole.max(before.trim_start_matches(['-', '0']).len());
        scale = scale.max(after.len());
    }
    let capped = |digits: usize| digits.min(MAX_DIGITS.into()) as u8;
    let (precision, scale) = (capped((whole + scale).max(1)), capped(scale));
    let texts: ArrayRef = Arc::new(texts);
    Ok(convert(&texts, &Type::Decimal { precision, scale })?)
}

/// The items of every value in one run, and where each value's items begin.
fn flatten<'py>(
    values: &[Value<'py>],
    items_of: impl Fn(&Value<'py>) -> PyResult<Value<'py>>,
) -> PyResult<(Vec<Value<'py>>, OffsetBuffer<i32>)> {
    let (mut items, mut lengths) = (Vec::new(), Vec::new());
    for value in values {
        let before = items.len();
        if !value.is_none() {
            for item in items_of(value)?.try_iter()? {
                items.push(item?);
            }
        }
        lengths.push(items.len() - before);
    }
    Ok((items, OffsetBuffer::from_lengths(lengths)))
}

fn lists(values: &[Value<'_>], expected: Option<&Type>, depth: usize) -> Result<ArrayRef> {
    let expected_item = match expected {
        Some(Type::List(item)) => Some(&**item),
        _ => None,
    };
    let (items, offsets) = flatten(values, |list| Ok(list.clone()))?;
    let items = nested_array(items, expected_item, depth)?;
    let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    let lists = ListArray::try_new(field, offsets, items, validity(values))?;
    Ok(Arc::new(lists))
}

/// A dict is a struct if it could be one, unless the parameter is a map.
fn dicts(values: &[Value<'_>], expected: Option<&Type>, depth: usize) -> Result<ArrayRef> {
    let (keys, offsets) = flatten(values, |dict| dict.call_method0("keys"))?;
    let has_names = !keys.is_empty() && keys.iter().all(|key| key.is_instance_of::<PyString>());
    let expected_value = match expected {
        Some(Type::Map(_, value)) => Some(&**value),
        _ if has_names => return structs(values, &keys, expected, depth),
        _ => None,
    };
    let (items, _) = flatten(values, |dict| dict.call_method0("values"))?;
    let keys = nested_array(keys, None, depth)?;
    let items = nested_array(items, expected_value, depth)?;
    let fields = Fields::from(vec![
        Field::new("key", keys.data_type().clone(), false),
        Field::new("value", items.data_type().clone(), true),
    ]);
    let entries = StructArray::try_new(fields.clone(), vec![keys, items], None)?;
    let field = Arc::new(Field::new_struct("entries", fields, false));
    let maps = MapArray::try_new(field, offsets, entries, validity(values), false)?;
    Ok(Arc::new(maps))
}

fn structs(
    values: &[Value<'_>],
    keys: &[Value<'_>],
    expected: Option<&Type>,
    depth: usize,
) -> Result<ArrayRef> {
    let expected_members = match expected {
        Some(Type::Struct(members)) => members.as_slice(),
        _ => &[],
    };
    let names = PyDict::new(keys[0].py());
    keys.iter().try_for_each(|key| names.set_item(key, ()))?;

    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for key in names.keys() {
        let name: String = key.extract()?;
        let member = |value: &'_ Value<'_>| match value.is_none() {
            true => Ok(key.py().None()),
            false => value.call_method1("get", (&name,)).map(Bound::unbind),
        };
        let members = values
            .iter()
            .map(|value| Ok(member(value)?.into_bound(key.py())));
        let expected = expected_members
            .iter()
            .filter(|(other, _)| other.eq_ignore_ascii_case(&name))
            .min_by_key(|(other, _)| *other != name);
        let expected = expected.map(|(_, data_type)| data_type);
        let column = nested_array(members.collect::<PyResult<_>>()?, expected, depth)?;
        fields.push(Field::new(name, column.data_type().clone(), true));
        columns.push(column);
    }
    let structs = StructArray::try_new(fields.into(), columns, validity(values))?;
    Ok(Arc::new(structs))
}
