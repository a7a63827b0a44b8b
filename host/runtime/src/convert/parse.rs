//! Reads text as a value, exactly or not at all: Arrow's parsers alone would round or cut.

use std::str::FromStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, StringViewArray};
use arrow_cast::cast;
use arrow_cast::parse::{
    Parser, parse_decimal, parse_interval_month_day_nano, string_to_datetime,
    string_to_time_nanoseconds,
};
use arrow_schema::{ArrowError, DataType};
use chrono::{DateTime, NaiveTime, Utc};

use crate::types::MAX_DECIMAL_PRECISION;
use crate::{TimeUnit, Type};

/// Text that is no value of the type becomes NULL.
pub(super) fn parse(array: &ArrayRef, to: &Type) -> Result<ArrayRef, ArrowError> {
    let views = cast(array, &DataType::Utf8View)?;
    let texts = Texts {
        texts: views.as_string_view(),
        to: to.to_arrow(),
    };
    Ok(match *to {
        Type::Boolean => Arc::new(texts.each(boolean).collect::<BooleanArray>()),
        Type::Int8 => texts.read::<Int8Type>(integer),
        Type::Int16 => texts.read::<Int16Type>(integer),
        Type::Int32 => texts.read::<Int32Type>(integer),
        Type::Int64 => texts.read::<Int64Type>(integer),
        Type::UInt8 => texts.read::<UInt8Type>(integer),
        Type::UInt16 => texts.read::<UInt16Type>(integer),
        Type::UInt32 => texts.read::<UInt32Type>(integer),
        Type::UInt64 => texts.read::<UInt64Type>(integer),
        Type::Float32 => texts.read::<Float32Type>(float),
        Type::Float64 => texts.read::<Float64Type>(float),
        Type::Decimal { precision, scale } => {
            texts.read::<Decimal128Type>(|text| decimal(text, precision, scale))
        }
        Type::Date => texts.read::<Date32Type>(date),
        Type::Time(TimeUnit::Nano) => texts.read::<Time64NanosecondType>(time),
        Type::Time(TimeUnit::Micro) => texts.read::<Time64MicrosecondType>(|text| {
            time(text)
                .filter(|nanos| nanos % 1000 == 0)
                .map(|nanos| nanos / 1000)
        }),
        Type::Timestamp {
            unit: TimeUnit::Nano,
            zoned,
        } => texts
            .read::<TimestampNanosecondType>(|text| timestamp(text, zoned)?.timestamp_nanos_opt()),
        Type::Timestamp {
            unit: TimeUnit::Micro,
            zoned,
        } => texts.read::<TimestampMicrosecondType>(|text| {
            let moment = timestamp(text, zoned)?;
            (moment.timestamp_subsec_nanos() % 1000 == 0).then(|| moment.timestamp_micros())
        }),
        Type::Interval => texts.read::<IntervalMonthDayNanoType>(interval),
        _ => {
            return Err(ArrowError::CastError(format!(
                "text does not convert to {to}"
            )));
        }
    })
}

impl Type {
    /// How text must look to convert to this type, for messages.
    pub fn text_form(&self) -> Option<&'static str> {
        Some(match self {
            Self::Boolean => "true or false",
            Self::Float32 | Self::Float64 | Self::Decimal { .. } => "1234.5",
            Self::Date => "2024-01-31",
            Self::Time(_) => "13:05:00",
            Self::Timestamp { zoned: false, .. } => "2024-01-31 13:05:00",
            Self::Timestamp { zoned: true, .. } => "2024-01-31 13:05:00+01:00",
            Self::Interval => "1 day 2 hours",
            _ => return self.to_arrow().is_integer().then_some("1234"),
        })
    }
}

struct Texts<'a> {
    texts: &'a StringViewArray,
    to: DataType,
}

impl Texts<'_> {
    fn each<V>(&self, read: impl Fn(&str) -> Option<V>) -> impl Iterator<Item = Option<V>> {
        self.texts.iter().map(move |text| read(text?.trim()))
    }

    fn read<T: ArrowPrimitiveType>(&self, read: impl Fn(&str) -> Option<T::Native>) -> ArrayRef {
        Arc::new(
            self.each(read)
                .collect::<PrimitiveArray<T>>()
                .with_data_type(self.to.clone()),
        )
    }
}

fn boolean(text: &str) -> Option<bool> {
    [false, true]
        .into_iter()
        .zip(["false", "true"])
        .find(|(_, word)| text.eq_ignore_ascii_case(word))
        .map(|(value, _)| value)
}

fn integer<N: FromStr + TryFrom<i128>>(text: &str) -> Option<N> {
    // Much of the world writes a thousand so.
    let may_be_thousands = || {
        let whole = text.trim_start_matches(['+', '-']).strip_suffix(".000");
        whole.is_some_and(|whole| (1..=3).contains(&whole.len()) && !whole.starts_with('0'))
    };
    text.parse().ok().or_else(|| {
        let number = decimal(text, MAX_DECIMAL_PRECISION, 0).filter(|_| !may_be_thousands());
        number?.try_into().ok()
    })
}

fn float<N: FromStr + Into<f64> + Copy>(text: &str) -> Option<N> {
    let overflowed =
        |value: N| value.into().is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    text.parse().ok().filter(|&value| !overflowed(value))
}

fn decimal(text: &str, precision: u8, scale: u8) -> Option<i128> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let fraction_digits = mantissa
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len());
    let digits = mantissa.bytes().rev().filter(u8::is_ascii_digit);
    if let Some(trailing_zeros) = digits.into_iter().position(|digit| digit != b'0') {
        let places = fraction_digits as i64
            - trailing_zeros as i64
            - i64::from(exponent.parse::<i32>().ok()?);
        if places > i64::from(scale) {
            return None;
        }
    }
    parse_decimal::<Decimal128Type>(text, precision, scale as i8).ok()
}

fn date(text: &str) -> Option<i32> {
    if time_part(text).is_some() && timestamp(text, false)?.time() != NaiveTime::MIN {
        return None;
    }
    Date32Type::parse(text)
}

fn time(text: &str) -> Option<i64> {
    const DAY: i64 = 86_400_000_000_000;
    string_to_time_nanoseconds(text)
        .ok()
        .filter(|&nanos| nanos < DAY && !is_finer_than_nanoseconds(text))
}

/// Text without an offset is read as UTC. Text with one is an instant, so is no wall-clock reading.
fn timestamp(text: &str, zoned: bool) -> Option<DateTime<Utc>> {
    let has_offset =
        time_part(text).is_some_and(|time| time.contains(|c| !matches!(c, '0'..='9' | ':' | '.')));
    if (has_offset && !zoned) || is_finer_than_nanoseconds(text) {
        return None;
    }
    let is_leap_second = |moment: &DateTime<Utc>| moment.timestamp_subsec_nanos() >= 1_000_000_000;
    string_to_datetime(&Utc, text)
        .ok()
        .filter(|moment| !is_leap_second(moment))
}

/// A bare number has no unit, and Arrow would take it for months.
fn interval(text: &str) -> Option<IntervalMonthDayNano> {
    text.ends_with(char::is_alphabetic)
        .then(|| parse_interval_month_day_nano(text).ok())?
}

fn time_part(text: &str) -> Option<&str> {
    Some(text.split_once(['T', 't', ' '])?.1)
}

fn is_finer_than_nanoseconds(text: &str) -> bool {
    let fraction = text.split_once('.').map_or("", |(_, fraction)| fraction);
    fraction
        .bytes()
        .take_while(u8::is_ascii_digit)
        .skip(9)
        .any(|digit| digit != b'0')
}
