//! The runtime's results as plain Python values, without pyarrow.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, IntervalMonthDayNanoType,
    Time64MicrosecondType, Time64NanosecondType, TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::{Failure, Result};

type Values<'py> = Vec<Bound<'py, PyAny>>;

pub(crate) fn values<'py>(py: Python<'py>, array: &ArrayRef) -> Result<Values<'py>> {
    let array = array.as_ref();
    // Classes beyond the built-in ones are made by the function of that name in `_values`.
    let maker = |name| py.import("wasm_udf._values")?.getattr(name);
    Ok(match array.data_type() {
        DataType::Boolean => plain(py, array.as_boolean())?,
        DataType::Float32 => plain(py, array.as_primitive::<Float32Type>())?,
        DataType::Float64 => plain(py, array.as_primitive::<Float64Type>())?,
        DataType::Utf8 => plain(py, array.as_string::<i32>())?,
        DataType::Utf8View => plain(py, array.as_string_view())?,
        DataType::Binary => plain(py, array.as_binary::<i32>())?,
        DataType::LargeBinary => plain(py, array.as_binary::<i64>())?,
        DataType::BinaryView => plain(py, array.as_binary_view())?,
        DataType::Decimal128(_, scale) => {
            let decimal = maker("decimal")?;
            made::<Decimal128Type>(py, array, |unscaled| decimal.call1((unscaled, scale)))?
        }
        DataType::Date32 => {
            let date = maker("date")?;
            made::<Date32Type>(py, array, |days| date.call1((days,)))?
        }
        DataType::Time64(unit) => {
            let time = maker("time")?;
            let make = |count| time.call1((nanoseconds(count, *unit),));
            match unit {
                TimeUnit::Nanosecond => made::<Time64NanosecondType>(py, array, make)?,
                _ => made::<Time64MicrosecondType>(py, array, make)?,
            }
        }
        DataType::Timestamp(unit, zone) => {
            let timestamp = maker("timestamp")?;
            let make = |count| timestamp.call1((nanoseconds(count, *unit), zone.is_some()));
            match unit {
                TimeUnit::Nanosecond => made::<TimestampNanosecondType>(py, array, make)?,
                _ => made::<TimestampMicrosecondType>(py, array, make)?,
            }
        }
        DataType::Interval(_) => {
            let interval = maker("Interval")?;
            made::<IntervalMonthDayNanoType>(py, array, |value| {
                interval.call1((value.months, value.days, value.nanoseconds))
            })?
        }
        DataType::List(_) => rows(py, array, |row| {
            let items = values(py, &array.as_list::<i32>().value(row))?;
            Ok(PyList::new(py, items)?.into_any())
        })?,
        DataType::Map(..) => rows(py, array, |row| {
            let entries = array.as_map().value(row);
            let keys = values(py, entries.column(0))?;
            match dict(py, keys, values(py, entries.column(1))?) {
                Ok(map) if map.len()? == entries.len() => Ok(map),
                _ => Err(Failure::Conversion(
                    "a dict cannot hold this map, whose keys repeat or are lists, maps or structs; \
                     pass pyarrow values to get it whole".into(),
                )),
            }
        })?,
        DataType::Struct(fields) => {
            let members = array.as_struct().columns().iter();
            let members: Vec<_> = members.map(|m| values(py, m)).collect::<Result<_>>()?;
            rows(py, array, |row| {
                let names = fields.iter().map(|field| field.name());
                Ok(dict(py, names, members.iter().map(|member| &member[row]))?)
            })?
        }
        _ => downcast_integer_array!(
            array => plain(py, array)?,
            other => return Err(Failure::Conversion(format!("{other} has no plain Python form"))),
        ),
    })
}

fn nanoseconds(count: i64, unit: TimeUnit) -> i128 {
    i128::from(count)
        * if unit == TimeUnit::Nanosecond {
            1
        } else {
            1000
        }
}

fn plain<'py>(
    py: Python<'py>,
    values: impl IntoIterator<Item: IntoPyObject<'py>>,
) -> PyResult<Values<'py>> {
    let values = values.into_iter();
    values.map(|value| value.into_bound_py_any(py)).collect()
}

fn made<'py, T: ArrowPrimitiveType>(
    py: Python<'py>,
    array: &dyn Array,
    make: impl Fn(T::Native) -> PyResult<Bound<'py, PyAny>>,
) -> Result<Values<'py>> {
    rows(py, array, |row| {
        Ok(make(array.as_primitive::<T>().value(row))?)
    })
}

fn rows<'py>(
    py: Python<'py>,
    array: &dyn Array,
    make: impl Fn(usize) -> Result<Bound<'py, PyAny>>,
) -> Result<Values<'py>> {
    let value = |row| match array.is_null(row) {
        true => Ok(py.None().into_bound(py)),
        false => make(row),
    };
    (0..array.len()).map(value).collect()
}

fn dict<'py>(
    py: Python<'py>,
    keys: impl IntoIterator<Item: IntoPyObject<'py>>,
    values: impl IntoIterator<Item: IntoPyObject<'py>>,
) -> PyResult<Bound<'py, PyAny>> {
    let dict = PyDict::new(py);
    for (key, value) in keys.into_iter().zip(values) {
        dict.set_item(key, value)?;
    }
    Ok(dict.into_any())
}
