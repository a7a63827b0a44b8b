//! Dynamic values as arguments and results.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use super::{ListRef, MapRef, StructRef, Value, ValueRef};
use crate::array::{Array, Offsets, bit};
use crate::builder::DynamicBuilder;
use crate::convert::{Checked, FromSql, SqlType, ToSql, read_through, sql_type};
use crate::decimal::from_wide;
use crate::node::{Values, wrong_layout};
use crate::{AnyDecimal, Date, Interval, Result, Time, Timestamp, TimestampTz, Type};

impl<'a> ValueRef<'a> {
    /// The commonest types are read in line, since a call would pass the value through memory.
    #[inline(always)]
    pub(crate) fn at(array: Array<'a>, row: usize) -> Self {
        match (array.data_type, &array.node().values) {
            _ if array.is_null(row) => Self::Null,
            (Type::Int64, Values::Int64(numbers)) => Self::Int(numbers[row]),
            (Type::Int32, Values::Int32(numbers)) => Self::Int(numbers[row].into()),
            (Type::Text, Values::Bytes(bytes)) => {
                let text = &bytes.data[Offsets(&bytes.offsets).range(row)];
                // SAFETY: the contract says that every text value is UTF-8.
                Self::Text(unsafe { str::from_utf8_unchecked(text) })
            }
            _ => Self::other_at(array, row),
        }
    }

    #[inline(never)]
    fn other_at(array: Array<'a>, row: usize) -> Self {
        match *array.data_type {
            Type::Boolean => Self::Boolean(bit(array.bits(), row)),
            Type::Int8 => Self::Int(array.values::<i8>()[row].into()),
            Type::Int16 => Self::Int(array.values::<i16>()[row].into()),
            Type::UInt8 => Self::Int(array.values::<u8>()[row].into()),
            Type::UInt16 => Self::Int(array.values::<u16>()[row].into()),
            Type::UInt32 => Self::Int(array.values::<u32>()[row].into()),
            Type::UInt64 => Self::UInt(array.values()[row]),
            Type::Float32 => Self::Float32(array.values()[row]),
            Type::Float64 => Self::Float64(array.values()[row]),
            Type::Decimal { scale, .. } => {
                Self::Decimal(AnyDecimal::new(from_wide(array.values()[row]), scale))
            }
            Type::Binary => {
                let (offsets, data) = array.bytes();
                Self::Binary(&data[offsets.range(row)])
            }
            Type::Date => Self::Date(Date::from_days(array.values()[row])),
            Type::Time(unit) => Self::Time(Time::from_count(array.values()[row], unit)),
            Type::Timestamp { unit, zoned: false } => {
                Self::Timestamp(Timestamp::from_count(array.values()[row], unit))
            }
            Type::Timestamp { unit, zoned: true } => {
                Self::TimestampTz(TimestampTz::from_count(array.values()[row], unit))
            }
            Type::Interval => Self::Interval(Interval::from_wide(array.values()[row])),
            Type::List(_) => Self::List(ListRef::row(array, row)),
            Type::Map(..) => Self::Map(MapRef::row(array, row)),
            Type::Struct(_) => Self::Struct(StructRef::row(array, row)),
            Type::Int32 | Type::Int64 | Type::Text | Type::Variable(_) => wrong_layout(),
        }
    }
}

sql_type!(for ValueRef<'_> => Type::Variable(0));
sql_type!(for Value => Type::Variable(0));
read_through!(['a] Value: ValueRef<'a> => Value::from);

#[diagnostic::do_not_recommend]
impl<'a: 'b, 'b> FromSql<'a> for ValueRef<'b> {
    type Reader = Array<'a>;

    #[inline]
    fn reader(array: Array<'a>) -> Self::Reader {
        array
    }

    #[inline]
    unsafe fn read(array: &Self::Reader, row: usize) -> Self {
        Self::at(*array, row)
    }

    #[inline]
    fn holds_all(_: Array<'a>) -> bool {
        true
    }

    #[inline]
    fn check(_: Array<'a>, _: usize) -> Checked {
        Ok(())
    }
}

macro_rules! write_through {
    ($([$($generics:tt)*] $rust:ty: $builder:ty => |$value:ident| $inner:expr, $write:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ToSql for $rust {
            type Builder = $builder;

            #[inline]
            fn write(&self, out: &mut Self::Builder) -> Result<()> {
                let $value = self;
                $write(out, $inner)
            }

            #[inline]
            fn is_null(&self) -> bool {
                let $value = self;
                $inner.is_null()
            }
        }
    )*};
}

write_through! {
    [] ValueRef<'_>: DynamicBuilder => |value| *value, DynamicBuilder::push;
    [] Value: DynamicBuilder => |value| value.as_ref(), DynamicBuilder::push;
    [const N: u8, T: ToSql] Var<N, T>: T::Builder => |var| &var.0, |out, value| T::write(value, out);
}

/// Makes the [`ValueRef`] or [`Value`] in `T` stand for another type than the plain ones do.
/// Those with the same `N` stand for the same type; plain ones have the number 0.
///
/// ```
/// use wasm_udf::{Map, ValueRef, Var, udf};
///
/// /// _FUNC_(map<K, V>, K) -> V
/// #[udf]
/// fn lookup<'a>(
///     map: Map<'a, ValueRef<'a>, Var<1, ValueRef<'a>>>,
///     key: ValueRef<'a>,
/// ) -> Option<Var<1, ValueRef<'a>>> {
///     map.get(key)
/// }
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Var<const N: u8, T>(pub T);

impl<const N: u8, T> Deref for Var<N, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<const N: u8, T> DerefMut for Var<N, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

sql_type!([const N: u8, T: SqlType] for Var<N, T> => T::sql_type().rename_variables(N));
read_through!(['a, const N: u8, T: FromSql<'a>] Var<N, T>: T => Var);
