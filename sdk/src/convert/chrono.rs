//! The `chrono` crate's types as arguments and results, and conversions to and from ours.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Utc};

use super::{ToSql, read_some, sql_type, write_with};
use crate::{Date, Error, Result, Time, Timestamp, TimestampTz};

const OUT_OF_RANGE: &str = "is outside the range of the chrono crate";

macro_rules! chrono_types {
    ($($theirs:ty: $ours:ty { to: $to:expr, from: $from:expr })*) => {$(
        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                $from(value)
            }
        }

        impl TryFrom<$ours> for $theirs {
            type Error = Error;

            fn try_from(value: $ours) -> Result<Self> {
                $to(value).ok_or_else(|| format!("{value} {OUT_OF_RANGE}").into())
            }
        }

        sql_type!(for $theirs => <$ours>::sql_type());
        read_some!(['a] $theirs: $ours => $to, OUT_OF_RANGE);
        write_with!(for $theirs: <$ours as ToSql>::Builder => |value, out| {
            <$ours>::from(*value).write(out)?
        });
    )*};
}

chrono_types! {
    NaiveDate: Date {
        to: |date: Date| NaiveDate::from_epoch_days(date.days()),
        from: |date: NaiveDate| Date::from_days(date.to_epoch_days())
    }
    NaiveTime: Time {
        to: |time: Time| NaiveTime::from_num_seconds_from_midnight_opt(
            (time.nanos() / 1_000_000_000) as u32,
            (time.nanos() % 1_000_000_000) as u32,
        ),
        // SQL has no leap seconds. One runs into the next second, as it does in a timestamp.
        from: |time: NaiveTime| {
            let seconds = i64::from(time.num_seconds_from_midnight());
            let nanos = seconds * 1_000_000_000 + i64::from(time.nanosecond());
            Time::from_count(nanos % 86_400_000_000_000, crate::TimeUnit::Nano)
        }
    }
    NaiveDateTime: Timestamp {
        to: |time: Timestamp| {
            DateTime::from_timestamp(time.seconds(), time.subsec_nanos()).map(|utc| utc.naive_utc())
        },
        from: |time: NaiveDateTime| Timestamp::new(time.and_utc().timestamp(), time.nanosecond())
    }
    DateTime<Utc>: TimestampTz {
        to: |time: TimestampTz| DateTime::from_timestamp(time.seconds(), time.subsec_nanos()),
        from: |time: DateTime<Utc>| TimestampTz::new(time.timestamp(), time.nanosecond())
    }
}
