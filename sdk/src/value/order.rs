//! One order and one hash for borrowed and owned values.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{Value, ValueRef};

/// An integer that orders as SQL orders floats, with one zero and one NaN.
fn float_key(number: f64) -> i64 {
    let magnitude = number.abs().to_bits() as i64;
    match number {
        _ if number.is_nan() => i64::MAX,
        _ if number < 0.0 => -magnitude,
        _ => magnitude,
    }
}

impl ValueRef<'_> {
    /// Orders values of different kinds, which no column mixes.
    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Boolean(_) => 1,
            Self::Int(_) | Self::UInt(_) => 2,
            Self::Float32(_) | Self::Float64(_) => 3,
            Self::Decimal(_) => 4,
            Self::Text(_) => 5,
            Self::Binary(_) => 6,
            Self::Date(_) => 7,
            Self::Time(_) => 8,
            Self::Timestamp(_) => 9,
            Self::TimestampTz(_) => 10,
            Self::Interval(_) => 11,
            Self::List(_) => 12,
            Self::Map(_) => 13,
            Self::Struct(_) => 14,
        }
    }

    /// An integer that orders numbers of one rank.
    fn number_key(&self) -> i128 {
        match *self {
            Self::Int(number) => number.into(),
            Self::UInt(number) => number.into(),
            Self::Float32(number) => float_key(number.into()).into(),
            Self::Float64(number) => float_key(number).into(),
            _ => 0,
        }
    }
}

#[inline(always)]
fn compare(left: &ValueRef<'_>, right: &ValueRef<'_>) -> Ordering {
    match (left, right) {
        (ValueRef::Int(left), ValueRef::Int(right)) => left.cmp(right),
        _ => compare_others(*left, *right),
    }
}

/// Texts of different lengths need no look at their bytes.
#[inline(always)]
fn equal(left: &ValueRef<'_>, right: &ValueRef<'_>) -> bool {
    match (left, right) {
        (ValueRef::Text(left), ValueRef::Text(right)) => left == right,
        _ => compare(left, right).is_eq(),
    }
}

#[inline(never)]
fn compare_others(left: ValueRef<'_>, right: ValueRef<'_>) -> Ordering {
    use ValueRef as V;
    match (&left, &right) {
        (V::Boolean(left), V::Boolean(right)) => left.cmp(right),
        (V::Decimal(left), V::Decimal(right)) => left.cmp(right),
        (V::Text(left), V::Text(right)) => left.cmp(right),
        (V::Binary(left), V::Binary(right)) => left.cmp(right),
        (V::Date(left), V::Date(right)) => left.cmp(right),
        (V::Time(left), V::Time(right)) => left.cmp(right),
        (V::Timestamp(left), V::Timestamp(right)) => left.cmp(right),
        (V::TimestampTz(left), V::TimestampTz(right)) => left.cmp(right),
        (V::Interval(left), V::Interval(right)) => left.cmp(right),
        (V::List(left), V::List(right)) => left.iter().cmp(right.iter()),
        (V::Map(left), V::Map(right)) => left.iter().cmp(right.iter()),
        (V::Struct(left), V::Struct(right)) => left
            .iter()
            .map(|member| member.1)
            .cmp(right.iter().map(|member| member.1)),
        _ => (left.rank(), left.number_key()).cmp(&(right.rank(), right.number_key())),
    }
}

impl Hash for ValueRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null => state.write_u8(0),
            Self::Int(_) | Self::UInt(_) | Self::Float32(_) | Self::Float64(_) => {
                state.write_u64(self.number_key() as u64);
            }
            Self::Boolean(value) => state.write_u8(1 + u8::from(*value)),
            Self::Decimal(value) => value.hash(state),
            Self::Text(value) => value.hash(state),
            Self::Binary(value) => value.hash(state),
            Self::Date(value) => value.hash(state),
            Self::Time(value) => value.hash(state),
            Self::Timestamp(value) => value.hash(state),
            Self::TimestampTz(value) => value.hash(state),
            Self::Interval(value) => value.hash(state),
            Self::List(list) => {
                list.len().hash(state);
                list.iter().for_each(|item| item.hash(state));
            }
            Self::Map(map) => {
                map.len().hash(state);
                map.iter().for_each(|entry| entry.hash(state));
            }
            Self::Struct(members) => members.iter().for_each(|(_, member)| member.hash(state)),
        }
    }
}

/// The same hash as the borrowed form's.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_ref().hash(state);
    }
}

macro_rules! comparisons {
    ($($left:ty, $right:ty => |$a:ident, $b:ident| $pair:expr;)*) => {$(
        impl PartialEq<$right> for $left {
            #[inline]
            fn eq(&self, other: &$right) -> bool {
                let ($a, $b) = (self, other);
                let (left, right) = $pair;
                equal(&left, &right)
            }
        }

        #[allow(clippy::non_canonical_partial_ord_impl)]
        impl PartialOrd<$right> for $left {
            #[inline]
            fn partial_cmp(&self, other: &$right) -> Option<Ordering> {
                let ($a, $b) = (self, other);
                let (left, right) = $pair;
                Some(compare(&left, &right))
            }
        }
    )*};
}

comparisons! {
    ValueRef<'_>, ValueRef<'_> => |left, right| (*left, *right);
    ValueRef<'_>, Value => |left, right| (*left, right.as_ref());
    Value, ValueRef<'_> => |left, right| (left.as_ref(), *right);
    Value, Value => |left, right| (left.as_ref(), right.as_ref());
}

impl Eq for ValueRef<'_> {}

impl Ord for ValueRef<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        compare(self, other)
    }
}

impl Eq for Value {}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Value::Int(left), Value::Int(right)) => left.cmp(right),
            (Value::Text(left), Value::Text(right)) => left.cmp(right),
            _ => compare(&self.as_ref(), &other.as_ref()),
        }
    }
}
