//! Values whose type each call decides, for generic functions.

mod convert;
mod nested;
mod order;

use serde::{Deserialize, Serialize};

pub use convert::Var;
pub use nested::{ListRef, MapRef, StructRef};

use crate::{AnyDecimal, Date, Interval, Time, Timestamp, TimestampTz};

macro_rules! values {
    ($($(#[$docs:meta])* $case:ident($plain:ty) is $kind:literal,)*) => {
        /// A value of any SQL type, borrowed from its column or from a [`Value`].
        ///
        /// As a parameter it accepts any type. All `ValueRef`s and `Value`s in one signature
        /// stand for the same type; [`Var`] names others.
        ///
        /// Values compare and hash as SQL groups them: NaN equals NaN and is above every number,
        /// 0.0 equals -0.0, and NULL equals NULL and is below everything. Lists, maps and structs
        /// compare part by part, in order.
        ///
        /// ```
        /// use wasm_udf::{List, ValueRef, testing, udf};
        ///
        /// #[udf]
        /// fn position(needle: ValueRef, haystack: List<ValueRef>) -> Option<i64> {
        ///     haystack.iter().position(|item| item == needle).map(|index| index as i64 + 1)
        /// }
        ///
        /// assert_eq!(position(ValueRef::Text("b"), testing::argument(["a", "b"])), Some(2));
        /// ```
        #[derive(Clone, Copy, Debug, Default)]
        pub enum ValueRef<'a> {
            /// NULL. An argument is never this, since `Option` is the way to take NULL, but a
            /// part of one may be.
            #[default]
            Null,
            $($(#[$docs])* $case($plain),)*
            /// Text.
            Text(&'a str),
            /// Binary.
            Binary(&'a [u8]),
            /// A list.
            List(ListRef<'a>),
            /// A map.
            Map(MapRef<'a>),
            /// A struct.
            Struct(StructRef<'a>),
        }

        /// The owned form of a [`ValueRef`], to keep in a state or to build a result from.
        ///
        /// A result must have the type that the call settled on, except that a number may be of
        /// any kind that fits: an `Int` can fill a `tinyint`, a `decimal` or a `double`.
        ///
        /// ```
        /// use wasm_udf::{Value, ValueRef};
        ///
        /// let kept: Value = ValueRef::Text("a").to_value();
        /// assert_eq!(kept.as_ref(), ValueRef::Text("a"));
        /// ```
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        pub enum Value {
            /// NULL.
            #[default]
            Null,
            $($(#[$docs])* $case($plain),)*
            /// Text.
            Text(String),
            /// Binary.
            Binary(Vec<u8>),
            /// A list's items.
            List(Vec<Value>),
            /// A map's keys and values.
            Map(Vec<(Value, Value)>),
            /// A struct's members with their names, in the order of its type.
            Struct(Vec<(String, Value)>),
        }

        impl Value {
            /// Borrows the value.
            #[inline]
            pub fn as_ref(&self) -> ValueRef<'_> {
                match self {
                    Value::Null => ValueRef::Null,
                    $(Value::$case(value) => ValueRef::$case(*value),)*
                    Value::Text(text) => ValueRef::Text(text),
                    Value::Binary(bytes) => ValueRef::Binary(bytes),
                    Value::List(items) => ValueRef::List(ListRef::owned(items)),
                    Value::Map(entries) => ValueRef::Map(MapRef::owned(entries)),
                    Value::Struct(members) => ValueRef::Struct(StructRef::owned(members)),
                }
            }
        }

        impl ValueRef<'_> {
            /// Copies the value.
            pub fn to_value(self) -> Value {
                match self {
                    ValueRef::Null => Value::Null,
                    $(ValueRef::$case(value) => Value::$case(value),)*
                    ValueRef::Text(text) => Value::Text(text.into()),
                    ValueRef::Binary(bytes) => Value::Binary(bytes.into()),
                    ValueRef::List(list) => Value::List(list.iter().map(Value::from).collect()),
                    ValueRef::Map(map) => {
                        Value::Map(map.iter().map(|(key, value)| (key.into(), value.into())).collect())
                    }
                    ValueRef::Struct(members) => Value::Struct(
                        members.iter().map(|(name, value)| (name.into(), value.into())).collect(),
                    ),
                }
            }

            /// What sort of value it is, for messages.
            pub(crate) fn kind(self) -> &'static str {
                match self {
                    ValueRef::Null => "NULL",
                    $(ValueRef::$case(_) => $kind,)*
                    ValueRef::Text(_) => "a text value",
                    ValueRef::Binary(_) => "a binary value",
                    ValueRef::List(_) => "a list",
                    ValueRef::Map(_) => "a map",
                    ValueRef::Struct(_) => "a struct",
                }
            }
        }

        $(
            impl From<$plain> for Value {
                fn from(value: $plain) -> Self {
                    Value::$case(value)
                }
            }
        )*
    };
}

values! {
    /// A boolean.
    Boolean(bool) is "a boolean",
    /// An integer of any type but the unsigned 64-bit one.
    Int(i64) is "an integer",
    /// An unsigned 64-bit integer.
    UInt(u64) is "an integer",
    /// A 32-bit float.
    Float32(f32) is "a float",
    /// A 64-bit float.
    Float64(f64) is "a double",
    /// A decimal.
    Decimal(AnyDecimal) is "a decimal",
    /// A date.
    Date(Date) is "a date",
    /// A time of day.
    Time(Time) is "a time",
    /// A timestamp without a time zone.
    Timestamp(Timestamp) is "a timestamp",
    /// An instant.
    TimestampTz(TimestampTz) is "a timestamp with a time zone",
    /// An interval.
    Interval(Interval) is "an interval",
}

impl ValueRef<'_> {
    /// Whether the value is NULL.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, ValueRef::Null)
    }
}

impl Value {
    /// Whether the value is NULL.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }
}

impl From<ValueRef<'_>> for Value {
    fn from(value: ValueRef<'_>) -> Self {
        value.to_value()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value::Text(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, T::into)
    }
}
