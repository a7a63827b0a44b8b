use std::fmt::Display;

use super::{
    Builder, BytesBuilder, Capacity, FixedBuilder, ListBuilder, MapBuilder, StructBuilder,
};
use crate::convert::ToSql;
use crate::decimal::to_wide;
use crate::node::{Node, Wide};
use crate::{AnyDecimal, Error, Result, Type, ValueRef};

/// A column whose type is known only at run time.
pub struct DynamicBuilder {
    data_type: &'static Type,
    storage: Storage,
}

macro_rules! storage {
    ($($case:ident($builder:ty) for $types:pat,)*) => {
        enum Storage {
            $($case(Box<$builder>),)*
        }

        impl Builder for DynamicBuilder {
            fn new(data_type: &'static Type, capacity: Capacity) -> Self {
                let storage = match data_type {
                    $($types => Storage::$case(Box::new(Builder::new(data_type, capacity))),)*
                    Type::Variable(_) => unreachable!("a result's variables are filled in"),
                };
                Self { data_type, storage }
            }

            fn rows(&self) -> usize {
                match &self.storage { $(Storage::$case(builder) => builder.rows(),)* }
            }

            fn size(&self) -> usize {
                match &self.storage { $(Storage::$case(builder) => builder.size(),)* }
            }

            fn push_null(&mut self) {
                match &mut self.storage { $(Storage::$case(builder) => builder.push_null(),)* }
            }

            fn truncate(&mut self, rows: usize) {
                match &mut self.storage { $(Storage::$case(builder) => builder.truncate(rows),)* }
            }

            fn finish(self, nodes: &mut Vec<Node>) {
                match self.storage { $(Storage::$case(builder) => builder.finish(nodes),)* }
            }
        }
    };
}

storage! {
    Boolean(FixedBuilder<bool>) for Type::Boolean,
    Int8(FixedBuilder<i8>) for Type::Int8,
    Int16(FixedBuilder<i16>) for Type::Int16,
    Int32(FixedBuilder<i32>) for Type::Int32 | Type::Date,
    Int64(FixedBuilder<i64>) for Type::Int64 | Type::Time(_) | Type::Timestamp { .. },
    UInt8(FixedBuilder<u8>) for Type::UInt8,
    UInt16(FixedBuilder<u16>) for Type::UInt16,
    UInt32(FixedBuilder<u32>) for Type::UInt32,
    UInt64(FixedBuilder<u64>) for Type::UInt64,
    Float32(FixedBuilder<f32>) for Type::Float32,
    Float64(FixedBuilder<f64>) for Type::Float64,
    Wide(FixedBuilder<Wide>) for Type::Decimal { .. } | Type::Interval,
    Bytes(BytesBuilder) for Type::Text | Type::Binary,
    List(ListBuilder<DynamicBuilder>) for Type::List(_),
    Map(MapBuilder<DynamicBuilder, DynamicBuilder>) for Type::Map(..),
    Struct(StructBuilder<Vec<DynamicBuilder>>) for Type::Struct(_),
}

impl DynamicBuilder {
    /// Adds a value of the column's type. A number may be of another numeric type, if it fits.
    #[inline(always)]
    pub(crate) fn push(&mut self, value: ValueRef<'_>) -> Result<()> {
        match (value, self.data_type, &mut self.storage) {
            (ValueRef::Int(number), Type::Int64, Storage::Int64(out)) => out.push(number),
            (ValueRef::Text(text), Type::Text, Storage::Bytes(out)) => out.push(text.as_bytes()),
            _ => return self.push_other(value),
        }
        Ok(())
    }

    #[inline(never)]
    fn push_other(&mut self, value: ValueRef<'_>) -> Result<()> {
        use {Storage as S, ValueRef as V};
        let data_type = self.data_type;
        match (value, data_type, &mut self.storage) {
            (V::Null, ..) => self.push_null(),
            (V::Int(number), _, S::Float32(out)) => out.push(number as f32),
            (V::Int(number), _, S::Float64(out)) => out.push(number as f64),
            (V::UInt(number), _, S::Float32(out)) => out.push(number as f32),
            (V::UInt(number), _, S::Float64(out)) => out.push(number as f64),
            (V::Int(number), ..) => return self.push_integer(number.into()),
            (V::UInt(number), ..) => return self.push_integer(number.into()),
            (V::Boolean(value), _, S::Boolean(out)) => out.push(value),
            (V::Float32(number), _, S::Float32(out)) => out.push(number),
            (V::Float32(number), _, S::Float64(out)) => out.push(number.into()),
            (V::Float64(number), _, S::Float64(out)) => out.push(number),
            (V::Float64(number), _, S::Float32(out))
                if (number as f32).is_finite() == number.is_finite() =>
            {
                out.push(number as f32);
            }
            (V::Decimal(number), &Type::Decimal { precision, scale }, S::Wide(out)) => {
                out.push(to_wide(number.fit(precision, scale)?));
            }
            (V::Binary(bytes), Type::Binary, S::Bytes(out)) => out.push(bytes),
            (V::Date(date), Type::Date, S::Int32(out)) => date.write(out)?,
            (V::Time(time), Type::Time(_), S::Int64(out)) => time.write(out)?,
            (V::Timestamp(time), Type::Timestamp { zoned: false, .. }, S::Int64(out)) => {
                time.write(out)?;
            }
            (V::TimestampTz(time), Type::Timestamp { zoned: true, .. }, S::Int64(out)) => {
                time.write(out)?;
            }
            (V::Interval(interval), Type::Interval, S::Wide(out)) => interval.write(out)?,
            (V::List(list), _, S::List(out)) => out.push_list(list.iter())?,
            (V::Map(map), _, S::Map(out)) => out.push_map(map.iter())?,
            (V::Struct(members), Type::Struct(declared), S::Struct(out))
                if members.has_names_of(declared) =>
            {
                for ((_, member), out) in members.iter().zip(out.push()) {
                    out.push(member)?;
                }
            }
            _ => return Err(misfit(&value.kind(), data_type)),
        }
        Ok(())
    }

    fn push_integer(&mut self, number: i128) -> Result<()> {
        fn narrow<T: TryFrom<i128>>(number: i128, out: &mut FixedBuilder<T>) -> bool {
            number.try_into().map(|number| out.push(number)).is_ok()
        }
        let fits = match (self.data_type, &mut self.storage) {
            (_, Storage::Int8(out)) => narrow(number, out),
            (_, Storage::Int16(out)) => narrow(number, out),
            (Type::Int32, Storage::Int32(out)) => narrow(number, out),
            (Type::Int64, Storage::Int64(out)) => narrow(number, out),
            (_, Storage::UInt8(out)) => narrow(number, out),
            (_, Storage::UInt16(out)) => narrow(number, out),
            (_, Storage::UInt32(out)) => narrow(number, out),
            (_, Storage::UInt64(out)) => narrow(number, out),
            (Type::Decimal { .. }, _) => {
                return self.push(ValueRef::Decimal(AnyDecimal::new(number, 0)));
            }
            _ => false,
        };
        if fits {
            Ok(())
        } else {
            Err(misfit(&number, self.data_type))
        }
    }
}

#[cold]
fn misfit(value: &dyn Display, data_type: &Type) -> Error {
    format!("the result holds {value}, which does not fit the type {data_type}").into()
}
