//! Reads ISO 8601 dates, times and durations, over the whole range of each SQL type.

use chrono::{FixedOffset, NaiveDate};
use wasm_udf::{Date, Interval, Time, TimeUnit, Timestamp, TimestampTz};

use crate::scalar::unscaled;

const NANOS_A_SECOND: i64 = 1_000_000_000;
const SECONDS_A_DAY: i64 = 86_400;

pub(crate) fn date(text: &str) -> Option<Date> {
    // SQL's dates reach further than chrono's, but the calendar repeats every 400 years.
    const DAYS_IN_400_YEARS: i64 = 146_097;

    let (rest, day) = text.rsplit_once('-')?;
    let (year, month) = rest.rsplit_once('-')?;
    // With fewer digits, `01-02-03` could be read three ways.
    let year: i32 = year.parse().ok().filter(|_| year.len() >= 4)?;
    let in_cycle =
        NaiveDate::from_ymd_opt(year.rem_euclid(400), two_digits(month)?, two_digits(day)?)?;
    let days =
        i64::from(in_cycle.to_epoch_days()) + i64::from(year.div_euclid(400)) * DAYS_IN_400_YEARS;
    days.try_into().ok().map(Date::from_days)
}

pub(crate) fn time(text: &str, unit: TimeUnit) -> Option<Time> {
    let (clock, fraction) = text.split_once('.').unwrap_or((text, ""));
    let mut parts = clock.split(':').map(two_digits);
    let (hours, minutes) = (parts.next()??, parts.next()??);
    let seconds = parts.next().or(fraction.is_empty().then_some(Some(0)))??;

    let fraction = fraction.trim_end_matches('0');
    let most_digits = if unit == TimeUnit::Micro { 6 } else { 9 };
    if minutes > 59 || seconds > 59 || parts.next().is_some() || fraction.len() > most_digits {
        return None;
    }
    let nanos = i64::from(digits(fraction)?) * 10_i64.pow(9 - fraction.len() as u32);
    Time::from_nanos(i64::from((hours * 60 + minutes) * 60 + seconds) * NANOS_A_SECOND + nanos).ok()
}

/// Text with a zone is refused: dropping it would change the meaning.
pub(crate) fn timestamp(text: &str, unit: TimeUnit) -> Option<Timestamp> {
    let (seconds, nanos) = since_1970(text, 0, unit)?;
    Some(Timestamp::new(seconds, nanos))
}

/// Text without a zone is in UTC.
pub(crate) fn instant(text: &str, unit: TimeUnit) -> Option<TimestampTz> {
    let clock = text.find(['T', ' ']).unwrap_or(text.len());
    let zone = text[clock..]
        .find(['Z', '+', '-'])
        .map_or(text.len(), |at| clock + at);
    let offset = match &text[zone..] {
        "" | "Z" => 0,
        hours if hours.len() == 3 => {
            hours.parse::<i32>().ok().filter(|hours| hours.abs() < 24)? * 3600
        }
        offset if offset.len() <= "+00:00".len() => {
            offset.parse::<FixedOffset>().ok()?.local_minus_utc()
        }
        _ => return None,
    };
    let (seconds, nanos) = since_1970(text[..zone].trim_end(), offset, unit)?;
    Some(TimestampTz::new(seconds, nanos))
}

/// Seconds and nanoseconds, if a 64-bit count of `unit` holds them.
fn since_1970(text: &str, offset: i32, unit: TimeUnit) -> Option<(i64, u32)> {
    let (day, clock) = text.split_once(['T', ' ']).unwrap_or((text, "00:00"));
    let (days, nanos) = (i64::from(date(day)?.days()), time(clock, unit)?.nanos());
    let seconds = days * SECONDS_A_DAY + nanos / NANOS_A_SECOND - i64::from(offset);
    let nanos = (nanos % NANOS_A_SECOND) as u32;
    let from_count = if unit == TimeUnit::Micro {
        Timestamp::from_micros
    } else {
        Timestamp::from_nanos
    };
    let range = from_count(i64::MIN)..=from_count(i64::MAX);
    range
        .contains(&Timestamp::new(seconds, nanos))
        .then_some((seconds, nanos))
}

/// `P1Y2M3W4DT5H6M7.8S`, with any of the parts, each of which may be negative.
pub(crate) fn interval(text: &str) -> Option<Interval> {
    let parts = text
        .strip_prefix('P')
        .filter(|parts| !matches!(*parts, "" | "T"))?;
    let (mut calendar, mut clock) = parts.split_once('T').unwrap_or((parts, ""));
    let months = take_parts(&mut calendar, &[('Y', 12), ('M', 1)], 0)?
        .try_into()
        .ok()?;
    let days = take_parts(&mut calendar, &[('W', 7), ('D', 1)], 0)?
        .try_into()
        .ok()?;
    let nanos = take_parts(&mut clock, &[('H', 3600), ('M', 60), ('S', 1)], 9)?
        .try_into()
        .ok()?;
    (calendar.is_empty() && clock.is_empty()).then_some(Interval {
        months,
        days,
        nanos,
    })
}

/// The sum of the parts with these letters and weights, times 10^`scale`.
fn take_parts(text: &mut &str, parts: &[(char, i128)], scale: u8) -> Option<i128> {
    parts.iter().try_fold(0_i128, |sum, &(letter, weight)| {
        let Some((number, rest)) = text.split_once(letter) else {
            return Some(sum);
        };
        *text = rest;
        sum.checked_add(unscaled(number, scale)?.checked_mul(weight)?)
    })
}

fn two_digits(text: &str) -> Option<u32> {
    digits(Some(text).filter(|text| text.len() == 2)?)
}

/// The value of at most nine digits.
fn digits(text: &str) -> Option<u32> {
    text.chars()
        .try_fold(0, |value, digit| Some(value * 10 + digit.to_digit(10)?))
}

#[cfg(test)]
mod tests {
    use TimeUnit::{Micro, Nano};

    use super::*;

    #[test]
    fn other_spellings_are_read() {
        let utc = |text| instant(text, Micro).unwrap().to_string();
        for text in [
            "2024-02-29 14:15+01:30",
            "2024-02-29T07:45:00-05",
            "2024-02-29 12:45:00.000 +0000",
            "2024-02-29T12:45",
        ] {
            assert_eq!(utc(text), "2024-02-29T12:45:00Z");
        }
        assert_eq!(utc("-0001-12-31"), "-0001-12-31T00:00:00Z");
        assert_eq!(
            interval("P1Y2M1W1DT1H-1M0.5S").unwrap().to_string(),
            "P14M8DT3540.500S"
        );
    }

    #[test]
    fn nothing_is_rounded_or_guessed() {
        for text in [
            "2023-02-29",
            "01-02-03",
            "02/03/2024",
            "2024-2-3",
            "2024-02-03T",
            "+9999999-01-01",
        ] {
            assert_eq!(date(text), None, "{text}");
        }
        for text in [
            "24:01",
            "12:60",
            "12:00:60",
            "12:00.5",
            "12",
            "1:00",
            "12:00:00:00",
            "12:00:00.0000001",
            "12:00:00.-1",
        ] {
            assert_eq!(time(text, Micro), None, "{text}");
        }
        assert_eq!(timestamp("2024-02-29T12:00:00Z", Micro), None);
        assert_eq!(timestamp("2300-01-01", Nano), None);
        assert_eq!(instant("2024-02-29T12:00+01:00x", Micro), None);
        for text in [
            "P",
            "1 day",
            "P1.5M",
            "P1D2M",
            "P1H",
            "PT0.0000000001S",
            "P3000000000D",
        ] {
            assert_eq!(interval(text), None, "{text}");
        }
    }
}
