//! Booleans, numbers, decimals, dates and times.

use super::{FromSql, Item, SqlType, read_through, sql_type, write_with};
use crate::array::{Array, bit_unchecked};
use crate::builder::FixedBuilder;
use crate::decimal::{from_wide, to_wide};
use crate::node::{InPlace, Wide};
use crate::{Date, Decimal, Interval, Time, TimeUnit, Timestamp, TimestampTz, Type};

/// An integer or a float: a type whose lists can be borrowed as slices.
pub trait Number: InPlace + for<'a> FromSql<'a, Reader = &'a [Self]> {}

macro_rules! read_in_place {
    ($([$($generics:tt)*])? for $rust:ty: $stored:ty => $convert:expr, repeated: $repeated:expr) => {
        #[diagnostic::do_not_recommend]
        impl<'a, $($($generics)*)?> FromSql<'a> for $rust {
            const REPEATED: bool = $repeated;
            type Reader = &'a [$stored];

            #[inline(always)]
            fn reader(array: Array<'a>) -> Self::Reader {
                array.values()
            }

            #[inline(always)]
            unsafe fn read(values: &Self::Reader, row: usize) -> Self {
                // SAFETY: the caller's promise.
                let stored = unsafe { *values.get_unchecked(row) };
                $convert(stored)
            }
        }
    };
}

macro_rules! numbers {
    ($($number:ty => $sql:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl SqlType for $number {
            fn sql_type() -> Type {
                Type::$sql
            }
        }

        #[diagnostic::do_not_recommend]
        impl Number for $number {}

        read_in_place!(for $number: $number => std::convert::identity, repeated: true);
        write_with!(for $number: FixedBuilder<$number> => |number, out| out.push(*number));
    )*};
}

numbers!(
    i8 => Int8, i16 => Int16, i32 => Int32, i64 => Int64,
    u8 => UInt8, u16 => UInt16, u32 => UInt32, u64 => UInt64,
    f32 => Float32, f64 => Float64
);

macro_rules! items {
    ($($number:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Item for $number {}
    )*};
}

items!(i8, i16, i32, i64, u16, u32, u64, f32, f64);

sql_type!(for bool => Type::Boolean);
write_with!(for bool: FixedBuilder<bool> => |value, out| out.push(*value));

#[diagnostic::do_not_recommend]
impl<'a> FromSql<'a> for bool {
    type Reader = &'a [u8];

    #[inline(always)]
    fn reader(array: Array<'a>) -> Self::Reader {
        array.bits()
    }

    #[inline(always)]
    unsafe fn read(bits: &Self::Reader, row: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { bit_unchecked(bits, row) }
    }
}

sql_type!([const P: u8, const S: u8] for Decimal<P, S> => {
    // Refuses impossible digits at compile time.
    let _ = Self::LIMIT;
    Type::Decimal { precision: P, scale: S }
});
read_in_place!([const P: u8, const S: u8] for Decimal<P, S>: Wide => |words| Decimal(from_wide(words)), repeated: false);
write_with!([const P: u8, const S: u8] for Decimal<P, S>: FixedBuilder<Wide> => |number, out| {
    out.push(to_wide(number.0))
});

sql_type!(for Interval => Type::Interval);
read_in_place!(for Interval: Wide => Interval::from_wide, repeated: false);
write_with!(for Interval: FixedBuilder<Wide> => |interval, out| out.push(interval.to_wide()));

sql_type!(for Date => Type::Date);
read_through!(['a] Date: i32 => Date::from_days);
write_with!(for Date: FixedBuilder<i32> => |date, out| out.push(date.days()));

macro_rules! counted_in_units {
    ($($rust:ty => $sql:expr),*) => {$(
        sql_type!(for $rust => $sql);
        write_with!(for $rust: FixedBuilder<i64> => |time, out| out.push(time.count(out.unit)?));

        #[diagnostic::do_not_recommend]
        impl<'a> FromSql<'a> for $rust {
            const REPEATED: bool = true;
            type Reader = (&'a [i64], TimeUnit);

            #[inline(always)]
            fn reader(array: Array<'a>) -> Self::Reader {
                (array.values(), array.data_type.unit().unwrap_or(TimeUnit::Micro))
            }

            #[inline(always)]
            unsafe fn read((counts, unit): &Self::Reader, row: usize) -> Self {
                // SAFETY: the caller's promise.
                Self::from_count(unsafe { i64::read(counts, row) }, *unit)
            }
        }
    )*};
}

counted_in_units!(
    Time => Type::Time(TimeUnit::Micro),
    Timestamp => Type::Timestamp { unit: TimeUnit::Micro, zoned: false },
    TimestampTz => Type::Timestamp { unit: TimeUnit::Micro, zoned: true }
);
