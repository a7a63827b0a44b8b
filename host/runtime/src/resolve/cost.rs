//! Which types convert to which, and which conversions an overload would rather have.

use crate::types::member_position;
use crate::{TimeUnit, Type};

pub(super) type Cost = u64;

// Each step outweighs any number of the one before.
pub(super) const GENERIC: Cost = 1 << 1;
const WIDEN: Cost = 1 << 12;
const CHECK: Cost = 1 << 24;
const ROUND_TO_FLOAT: Cost = 1 << 32;
/// Most such values would fail, so any other numeric overload is better.
const CHECK_FRACTION: Cost = 1 << 40;
const PARSE: Cost = 1 << 48;

pub(crate) fn can_convert(from: &Type, to: &Type) -> bool {
    of(from, to).is_some()
}

pub(super) fn is_lossless(from: &Type, to: &Type) -> bool {
    of(from, to).is_some_and(|cost| cost < CHECK)
}

pub(super) fn of(from: &Type, to: &Type) -> Option<Cost> {
    use Type::*;
    if from == to {
        return Some(0);
    }
    match (from, to) {
        (Variable(_), _) => Some(0),
        (List(from), List(to)) => of(from, to),
        (Map(from_key, from), Map(to_key, to)) => Some(of(from_key, to_key)?.max(of(from, to)?)),
        (Struct(from), Struct(to)) => {
            let unused_members = if from.len() > to.len() { WIDEN } else { 0 };
            to.iter().try_fold(unused_members, |worst, (name, member)| {
                let position = member_position(from.iter().map(|(name, _)| name), name)?;
                Some(worst.max(of(&from[position].1, member)?))
            })
        }
        (Text, Binary) | (Time(TimeUnit::Micro), Time(_)) => Some(WIDEN),
        (
            Date,
            Timestamp {
                unit: TimeUnit::Micro,
                zoned: false,
            },
        ) => Some(WIDEN),
        (Binary, Text) | (Time(_), Time(_)) | (Date, Timestamp { zoned: false, .. }) => Some(CHECK),
        (Timestamp { zoned: from, .. }, Timestamp { zoned: to, .. }) if from == to => Some(CHECK),
        (Text, Boolean | Date | Time(_) | Timestamp { .. } | Interval) => Some(PARSE + 512),
        (Text, _) => Some(PARSE + Number::of(to)?.preference()),
        _ => Some(Number::of(from)?.cost_to(Number::of(to)?)),
    }
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer { bits: u8, signed: bool },
    Decimal { precision: u8, scale: u8 },
    Float { bits: u8 },
}

impl Number {
    pub fn of(data_type: &Type) -> Option<Self> {
        let integer = |bits, signed| Self::Integer { bits, signed };
        Some(match *data_type {
            Type::Int8 => integer(8, true),
            Type::Int16 => integer(16, true),
            Type::Int32 => integer(32, true),
            Type::Int64 => integer(64, true),
            Type::UInt8 => integer(8, false),
            Type::UInt16 => integer(16, false),
            Type::UInt32 => integer(32, false),
            Type::UInt64 => integer(64, false),
            Type::Float32 => Self::Float { bits: 32 },
            Type::Float64 => Self::Float { bits: 64 },
            Type::Decimal { precision, scale } => Self::Decimal { precision, scale },
            _ => return None,
        })
    }

    /// The digits before and after the point that hold every value; a float has no such bound.
    pub fn digits(self) -> Option<(u8, u8)> {
        match self {
            Self::Integer { bits, signed } => {
                Some(((1u128 << (bits - u8::from(signed))).ilog10() as u8 + 1, 0))
            }
            Self::Decimal { precision, scale } => Some((precision.saturating_sub(scale), scale)),
            Self::Float { .. } => None,
        }
    }

    fn holds_every(self, from: Self) -> bool {
        match (from, self) {
            (
                Self::Integer { bits, signed },
                Self::Integer {
                    bits: wider,
                    signed: to_signed,
                },
            ) => wider > bits && (to_signed || !signed),
            (Self::Integer { bits, .. } | Self::Float { bits }, Self::Float { bits: wider }) => {
                wider > bits
            }
            (_, Self::Decimal { precision, scale }) => from
                .digits()
                .is_some_and(|(whole, fraction)| whole <= precision - scale && fraction <= scale),
            _ => false,
        }
    }

    fn cost_to(self, to: Self) -> Cost {
        if to.holds_every(self) {
            return WIDEN + to.width();
        }
        let may_have_fraction = self.digits().is_none_or(|(_, fraction)| fraction > 0);
        let step = match (self, to) {
            (_, Self::Float { .. }) => ROUND_TO_FLOAT,
            (Self::Float { .. }, _) => CHECK_FRACTION,
            (_, Self::Integer { .. }) if may_have_fraction => CHECK_FRACTION,
            _ => CHECK,
        };
        step + to.preference()
    }

    /// Orders widenings: the narrowest integer, then decimal, then float.
    fn width(self) -> Cost {
        match self {
            Self::Integer { bits, .. } => bits.into(),
            Self::Decimal { precision, .. } => 100 + Cost::from(precision),
            Self::Float { bits } => 200 + Cost::from(bits),
        }
    }

    /// Orders conversions that may fail: exact types before floats, and the roomiest of each first.
    fn preference(self) -> Cost {
        match self {
            Self::Integer { bits, signed } => 65 - Cost::from(bits) - Cost::from(signed),
            Self::Decimal { precision, .. } => 200 - Cost::from(precision),
            Self::Float { bits } => 300 - Cost::from(bits),
        }
    }
}
