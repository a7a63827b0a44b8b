//! Reads a value that has no parts from its text: exactly, or not at all.

use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use wasm_udf::{AnyDecimal, TimeUnit, Type, Value};

use crate::temporal;

pub(crate) fn parse(text: &str, data_type: &Type) -> Option<Value> {
    Some(match *data_type {
        Type::Boolean => Value::Boolean(text.parse().ok()?),
        Type::Int8 => Value::Int(integer::<i8>(text)?.into()),
        Type::Int16 => Value::Int(integer::<i16>(text)?.into()),
        Type::Int32 => Value::Int(integer::<i32>(text)?.into()),
        Type::Int64 => Value::Int(integer(text)?),
        Type::UInt8 => Value::Int(integer::<u8>(text)?.into()),
        Type::UInt16 => Value::Int(integer::<u16>(text)?.into()),
        Type::UInt32 => Value::Int(integer::<u32>(text)?.into()),
        Type::UInt64 => Value::UInt(integer(text)?),
        Type::Float32 => Value::Float32(float(text)?),
        Type::Float64 => Value::Float64(float(text)?),
        Type::Decimal { precision, scale } => {
            let limit = 10_u128.pow(precision.into());
            let unscaled =
                unscaled(text, scale).filter(|unscaled| unscaled.unsigned_abs() < limit)?;
            Value::Decimal(AnyDecimal::new(unscaled, scale))
        }
        Type::Text => Value::Text(text.into()),
        Type::Binary => Value::Binary(BASE64_STANDARD.decode(text).ok()?),
        Type::Date => Value::Date(temporal::date(text)?),
        Type::Time(unit) => Value::Time(temporal::time(text, unit)?),
        Type::Timestamp { unit, zoned: false } => {
            Value::Timestamp(temporal::timestamp(text, unit)?)
        }
        Type::Timestamp { unit, zoned: true } => Value::TimestampTz(temporal::instant(text, unit)?),
        Type::Interval => Value::Interval(temporal::interval(text)?),
        Type::List(_) | Type::Map(..) | Type::Struct(_) | Type::Variable(_) => return None,
    })
}

/// What `parse` wants, for a message.
pub(crate) fn describe(data_type: &Type) -> String {
    let fraction = |unit| {
        if unit == TimeUnit::Micro {
            "123456"
        } else {
            "123456789"
        }
    };
    let example = match *data_type {
        Type::Binary => return "binary, as a base64 string".into(),
        Type::Date => "2024-02-29".into(),
        Type::Time(unit) => format!("13:45:00.{}", fraction(unit)),
        Type::Timestamp { unit, zoned } => {
            format!(
                "2024-02-29T13:45:00.{}{}",
                fraction(unit),
                if zoned { "+01:00" } else { "" }
            )
        }
        Type::Interval => "P1M2DT3.5S".into(),
        _ => return format!("a value that {data_type} holds exactly"),
    };
    format!("{data_type}, written like \"{example}\"")
}

/// The number times 10^`scale`, if that is whole.
pub(crate) fn unscaled(text: &str, scale: u8) -> Option<i128> {
    let number: AnyDecimal = text.parse().ok()?;
    if number.unscaled() == 0 {
        return Some(0);
    }
    let factor = 10_i128.checked_pow(scale.abs_diff(number.scale()).into())?;
    if scale >= number.scale() {
        number.unscaled().checked_mul(factor)
    } else {
        (number.unscaled() % factor == 0).then(|| number.unscaled() / factor)
    }
}

/// `1.0` and `1e3` are integers too.
fn integer<N: FromStr + TryFrom<i128>>(text: &str) -> Option<N> {
    text.parse()
        .ok()
        .or_else(|| unscaled(text, 0)?.try_into().ok())
}

/// Infinity only by its name, never for a number that is too large.
fn float<F: FromStr + Into<f64> + Copy>(text: &str) -> Option<F> {
    let is_named = || !text.contains(|c: char| c.is_ascii_digit());
    text.parse()
        .ok()
        .filter(|&number: &F| number.into().is_finite() || is_named())
}
