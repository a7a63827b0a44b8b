//! Dates, times and intervals. Each displays in ISO 8601. For calendar arithmetic, parsing and
//! time zones, use the `chrono` feature.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::node::Wide;
use crate::{Error, Result, TimeUnit};

const NANOS_A_SECOND: i64 = 1_000_000_000;
const MICROS_A_SECOND: i64 = 1_000_000;
const SECONDS_A_DAY: i64 = 86_400;

/// SQL's `DATE`, in the proleptic Gregorian calendar.
///
/// ```
/// assert_eq!(wasm_udf::Date::from_days(31).to_string(), "1970-02-01");
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Date(i32);

impl Date {
    /// The date `days` after 1970-01-01.
    #[inline]
    pub const fn from_days(days: i32) -> Self {
        Self(days)
    }

    /// Days since 1970-01-01.
    #[inline]
    pub const fn days(self) -> i32 {
        self.0
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_date(self.0.into(), f)
    }
}

/// SQL's `TIME`: a time of day, to the nanosecond.
///
/// ```
/// use wasm_udf::Time;
///
/// assert_eq!(Time::from_nanos(90_000_000_000)?.to_string(), "00:01:30");
/// assert!(Time::from_nanos(-1).is_err());
/// # Ok::<(), wasm_udf::Error>(())
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Time(i64);

impl Time {
    /// The time `nanos` nanoseconds after midnight. Fails unless that is from 00:00 to 24:00.
    #[inline]
    pub fn from_nanos(nanos: i64) -> Result<Self> {
        if (0..=SECONDS_A_DAY * NANOS_A_SECOND).contains(&nanos) {
            Ok(Self(nanos))
        } else {
            Err(format!("{nanos} nanoseconds after midnight is not a time of day").into())
        }
    }

    /// Nanoseconds since midnight.
    #[inline]
    pub const fn nanos(self) -> i64 {
        self.0
    }

    #[inline]
    pub(crate) fn from_count(count: i64, unit: TimeUnit) -> Self {
        Self(if unit == TimeUnit::Micro {
            count * 1000
        } else {
            count
        })
    }

    #[inline]
    pub(crate) fn count(self, unit: TimeUnit) -> Result<i64> {
        match unit {
            TimeUnit::Nano => Ok(self.0),
            TimeUnit::Micro if self.0 % 1000 == 0 => Ok(self.0 / 1000),
            TimeUnit::Micro => Err(too_fine(&self)),
        }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_time(self.0 / NANOS_A_SECOND, (self.0 % NANOS_A_SECOND) as u32, f)
    }
}

macro_rules! timestamp {
    ($(#[$docs:meta])* $name:ident, $suffix:literal) => {
        $(#[$docs])*
        ///
        /// It holds nanoseconds over a range wider than any engine's.
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $name {
            seconds: i64,
            nanos: u32,
        }

        impl $name {
            /// The time `seconds` and `nanos` after the start of 1970. Whole seconds in `nanos`
            /// are carried.
            #[inline]
            pub const fn new(seconds: i64, nanos: u32) -> Self {
                Self {
                    seconds: seconds.saturating_add((nanos / NANOS_A_SECOND as u32) as i64),
                    nanos: nanos % NANOS_A_SECOND as u32,
                }
            }

            /// The time `micros` microseconds after the start of 1970.
            #[inline]
            pub const fn from_micros(micros: i64) -> Self {
                Self {
                    seconds: micros.div_euclid(MICROS_A_SECOND),
                    nanos: micros.rem_euclid(MICROS_A_SECOND) as u32 * 1000,
                }
            }

            /// The time `nanos` nanoseconds after the start of 1970.
            #[inline]
            pub const fn from_nanos(nanos: i64) -> Self {
                Self {
                    seconds: nanos.div_euclid(NANOS_A_SECOND),
                    nanos: nanos.rem_euclid(NANOS_A_SECOND) as u32,
                }
            }

            /// Whole seconds since the start of 1970, rounded down.
            #[inline]
            pub const fn seconds(self) -> i64 {
                self.seconds
            }

            /// Nanoseconds since the last whole second.
            #[inline]
            pub const fn subsec_nanos(self) -> u32 {
                self.nanos
            }

            /// Nanoseconds since the start of 1970.
            #[inline]
            pub const fn nanos(self) -> i128 {
                self.seconds as i128 * NANOS_A_SECOND as i128 + self.nanos as i128
            }

            #[inline]
            pub(crate) fn from_count(count: i64, unit: TimeUnit) -> Self {
                match unit {
                    TimeUnit::Micro => Self::from_micros(count),
                    TimeUnit::Nano => Self::from_nanos(count),
                }
            }

            #[inline]
            pub(crate) fn count(self, unit: TimeUnit) -> Result<i64> {
                let count = match unit {
                    TimeUnit::Nano => join::<NANOS_A_SECOND>(self.seconds, self.nanos),
                    TimeUnit::Micro if self.nanos.is_multiple_of(1000) => {
                        join::<MICROS_A_SECOND>(self.seconds, self.nanos / 1000)
                    }
                    TimeUnit::Micro => return Err(too_fine(&self)),
                };
                count.ok_or_else(|| out_of_range(&self, unit))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write_date(self.seconds.div_euclid(SECONDS_A_DAY), f)?;
                f.write_str("T")?;
                write_time(self.seconds.rem_euclid(SECONDS_A_DAY), self.nanos, f)?;
                f.write_str($suffix)
            }
        }
    };
}

timestamp! {
    /// SQL's `TIMESTAMP`: what a calendar and a clock show, in no time zone.
    ///
    /// ```
    /// let time = wasm_udf::Timestamp::from_micros(-1);
    /// assert_eq!((time.seconds(), time.subsec_nanos()), (-1, 999_999_000));
    /// ```
    Timestamp, ""
}

timestamp! {
    /// SQL's `TIMESTAMP WITH TIME ZONE`: an instant, counted in UTC.
    ///
    /// ```
    /// assert_eq!(wasm_udf::TimestampTz::new(60, 0).to_string(), "1970-01-01T00:01:00Z");
    /// ```
    TimestampTz, "Z"
}

/// Counts units, if 64 bits can. Comparing is much cheaper in wasm than a checked product.
#[inline]
fn join<const A_SECOND: i64>(seconds: i64, units: u32) -> Option<i64> {
    let split = |count: i64| (count.div_euclid(A_SECOND), count.rem_euclid(A_SECOND));
    (split(i64::MIN)..=split(i64::MAX))
        .contains(&(seconds, units.into()))
        .then(|| seconds.wrapping_mul(A_SECOND).wrapping_add(units.into()))
}

#[cold]
fn too_fine(time: &dyn fmt::Display) -> Error {
    format!(
        "the result {time} does not fit a column of microseconds; round it in the function, \
         or declare the function with `#[udf(nanoseconds)]`"
    )
    .into()
}

#[cold]
fn out_of_range(time: &dyn fmt::Display, unit: TimeUnit) -> Error {
    let range = match unit {
        TimeUnit::Micro => "microseconds",
        TimeUnit::Nano => "nanoseconds (1677 to 2262); cast the arguments to microseconds",
    };
    format!("the result {time} is outside the range of a column of {range}").into()
}

/// SQL's `INTERVAL`. The parts are separate because months and days vary in length.
///
/// Intervals compare part by part, so one month is more than any number of days.
///
/// ```
/// use wasm_udf::Interval;
///
/// assert!(Interval { months: 1, days: 0, nanos: 0 } > Interval { months: 0, days: 40, nanos: 0 });
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Interval {
    /// Calendar months.
    pub months: i32,
    /// Calendar days.
    pub days: i32,
    /// Nanoseconds, which may add up to more than a day.
    pub nanos: i64,
}

impl Interval {
    #[inline]
    pub(crate) fn from_wide([calendar, nanos]: Wide) -> Self {
        Self {
            months: calendar as i32,
            days: (calendar >> 32) as i32,
            nanos: nanos as i64,
        }
    }

    #[inline]
    pub(crate) fn to_wide(self) -> Wide {
        [
            u64::from(self.days as u32) << 32 | u64::from(self.months as u32),
            self.nanos as u64,
        ]
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.nanos < 0 { "-" } else { "" };
        let seconds = (self.nanos / NANOS_A_SECOND).abs();
        write!(f, "P{}M{}DT{sign}{seconds}", self.months, self.days)?;
        write_fraction((self.nanos % NANOS_A_SECOND).unsigned_abs() as u32, f)?;
        f.write_str("S")
    }
}

fn write_date(days: i64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    // Counted in 400-year cycles from 0000-03-01, so that a leap day ends its year.
    const DAYS_A_CYCLE: i64 = 146_097;
    let days = days + 719_468;
    let in_cycle = days.rem_euclid(DAYS_A_CYCLE);
    let year = (in_cycle - in_cycle / 1460 + in_cycle / 36_524 - in_cycle / 146_096) / 365;
    let in_year = in_cycle - (365 * year + year / 4 - year / 100);
    let from_march = (5 * in_year + 2) / 153;
    let day = in_year - (153 * from_march + 2) / 5 + 1;
    let month = (from_march + 2) % 12 + 1;
    let year = days.div_euclid(DAYS_A_CYCLE) * 400 + year + i64::from(month <= 2);
    match year {
        0..=9999 => write!(f, "{year:04}-{month:02}-{day:02}"),
        _ => write!(f, "{year:+05}-{month:02}-{day:02}"),
    }
}

fn write_time(seconds: i64, nanos: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(
        f,
        "{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )?;
    write_fraction(nanos, f)
}

fn write_fraction(nanos: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match nanos {
        0 => Ok(()),
        _ if nanos.is_multiple_of(1_000_000) => write!(f, ".{:03}", nanos / 1_000_000),
        _ if nanos.is_multiple_of(1000) => write!(f, ".{:06}", nanos / 1000),
        _ => write!(f, ".{nanos:09}"),
    }
}
