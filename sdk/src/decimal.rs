//! Exact decimal numbers.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::node::Wide;
use crate::{Error, Result};

pub(crate) const MAX_PRECISION: u8 = 38;

/// SQL's `DECIMAL(P, S)`: at most `P` digits, `S` of them after the point.
///
/// ```
/// use wasm_udf::Decimal;
///
/// let price: Decimal<6, 2> = "19.9".parse()?;
/// assert_eq!(price.unscaled(), 1990);
/// assert_eq!(Decimal::<6, 2>::new(price.unscaled() * 3)?.to_string(), "59.70");
/// assert!("0.005".parse::<Decimal<6, 2>>().is_err());
/// # Ok::<(), wasm_udf::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Decimal<const P: u8, const S: u8>(#[serde(with = "as_words")] pub(crate) i128);

impl<const P: u8, const S: u8> Decimal<P, S> {
    /// The least number that has too many digits.
    pub(crate) const LIMIT: u128 = {
        assert!(
            1 <= P && P <= MAX_PRECISION && S <= P,
            "in `Decimal<P, S>`, P must be from 1 to 38 and S at most P"
        );
        10_u128.pow(P as u32)
    };

    /// The number `unscaled` / 10<sup>S</sup>. Fails if it has more than `P` digits.
    #[inline]
    pub fn new(unscaled: i128) -> Result<Self> {
        if unscaled.unsigned_abs() < Self::LIMIT {
            Ok(Self(unscaled))
        } else {
            Err(AnyDecimal::new(unscaled, S).misfit(P, S))
        }
    }

    /// The number times 10<sup>S</sup>.
    #[inline]
    pub fn unscaled(self) -> i128 {
        self.0
    }

    /// The sum. Fails if it has more than `P` digits.
    #[inline]
    pub fn try_add(self, other: Self) -> Result<Self> {
        Self::new(self.0.saturating_add(other.0))
    }

    /// The difference. Fails if it has more than `P` digits.
    #[inline]
    pub fn try_sub(self, other: Self) -> Result<Self> {
        Self::new(self.0.saturating_sub(other.0))
    }

    /// A float close to the number.
    #[inline]
    pub fn to_f64(self) -> f64 {
        AnyDecimal::from(self).to_f64()
    }
}

impl<const P: u8, const S: u8> From<Decimal<P, S>> for AnyDecimal {
    fn from(decimal: Decimal<P, S>) -> Self {
        Self::new(decimal.0, S)
    }
}

/// Fails if a digit would be lost.
impl<const P: u8, const S: u8> TryFrom<AnyDecimal> for Decimal<P, S> {
    type Error = Error;

    fn try_from(decimal: AnyDecimal) -> Result<Self> {
        Self::new(decimal.fit(P, S)?)
    }
}

impl<const P: u8, const S: u8> FromStr for Decimal<P, S> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse::<AnyDecimal>()?.try_into()
    }
}

impl<const P: u8, const S: u8> fmt::Display for Decimal<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        AnyDecimal::from(*self).fmt(f)
    }
}

impl<const P: u8, const S: u8> fmt::Debug for Decimal<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A decimal whose scale is known only at run time, as in a [`Value`](crate::Value).
///
/// It compares by value, so 1.5 equals 1.50. It parses from text such as `-1.50` or `15e-1`.
///
/// ```
/// use wasm_udf::AnyDecimal;
///
/// assert_eq!("1.50".parse::<AnyDecimal>()?, AnyDecimal::new(15, 1));
/// # Ok::<(), wasm_udf::Error>(())
/// ```
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct AnyDecimal {
    // An `i128` would double the alignment, and so the size, of every `Value`.
    words: Wide,
    scale: u8,
}

impl AnyDecimal {
    /// The number `unscaled` / 10<sup>scale</sup>.
    #[inline]
    pub fn new(unscaled: i128, scale: u8) -> Self {
        Self {
            words: to_wide(unscaled),
            scale,
        }
    }

    /// The number times 10<sup>scale</sup>.
    #[inline]
    pub fn unscaled(self) -> i128 {
        from_wide(self.words)
    }

    /// How many digits follow the point.
    #[inline]
    pub fn scale(self) -> u8 {
        self.scale
    }

    /// A float close to the number.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.unscaled() as f64 / 10_f64.powi(self.scale.into())
    }

    /// The unscaled value in `decimal(precision, scale)`, if that holds it exactly.
    pub(crate) fn fit(self, precision: u8, scale: u8) -> Result<i128> {
        self.at_scale(scale)
            .filter(|unscaled| unscaled.unsigned_abs() < 10_u128.pow(precision.into()))
            .ok_or_else(|| self.misfit(precision, scale))
    }

    #[cold]
    fn misfit(self, precision: u8, scale: u8) -> Error {
        format!("{self} does not fit decimal({precision},{scale})").into()
    }

    fn at_scale(self, scale: u8) -> Option<i128> {
        let unscaled = self.unscaled();
        if scale == self.scale || unscaled == 0 {
            return Some(unscaled);
        }
        let factor = 10_i128.checked_pow(scale.abs_diff(self.scale).into())?;
        if scale > self.scale {
            unscaled.checked_mul(factor)
        } else {
            (unscaled % factor == 0).then(|| unscaled / factor)
        }
    }
}

impl Ord for AnyDecimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        // A number that overflows at the finer scale is the farther from zero.
        match (self.at_scale(scale), other.at_scale(scale)) {
            (Some(left), Some(right)) => left.cmp(&right),
            (None, _) => self.unscaled().cmp(&0),
            (_, None) => 0.cmp(&other.unscaled()),
        }
    }
}

impl PartialOrd for AnyDecimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for AnyDecimal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for AnyDecimal {}

impl Hash for AnyDecimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (mut unscaled, mut scale) = (self.unscaled(), self.scale);
        while scale > 0 && unscaled % 10 == 0 {
            (unscaled, scale) = (unscaled / 10, scale - 1);
        }
        (unscaled, scale).hash(state);
    }
}

impl FromStr for AnyDecimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text).ok_or_else(|| format!("'{text}' is not a decimal of at most 38 digits").into())
    }
}

fn parse(text: &str) -> Option<AnyDecimal> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let with_fraction = |fraction: &str| {
        let mut unscaled = 0_i128;
        for digit in whole.chars().chain(fraction.chars()) {
            unscaled = unscaled
                .checked_mul(10)?
                .checked_add(digit.to_digit(10)?.into())?;
        }
        let scale = fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
        if scale < 0 && unscaled != 0 {
            unscaled = unscaled.checked_mul(10_i128.checked_pow((-scale).try_into().ok()?)?)?;
        }
        let sign = if number.starts_with('-') { -1 } else { 1 };
        Some(AnyDecimal::new(
            sign * unscaled,
            scale.max(0).try_into().ok()?,
        ))
    };
    with_fraction(fraction).or_else(|| with_fraction(fraction.trim_end_matches('0')))
}

impl fmt::Display for AnyDecimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = usize::from(self.scale);
        let mut digits = format!("{:01$}", self.unscaled().unsigned_abs(), scale + 1);
        if scale > 0 {
            digits.insert(digits.len() - scale, '.');
        }
        f.pad_integral(self.unscaled() >= 0, "", &digits)
    }
}

impl fmt::Debug for AnyDecimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[inline]
pub(crate) fn to_wide(number: i128) -> Wide {
    [number as u64, (number >> 64) as u64]
}

#[inline]
pub(crate) fn from_wide([low, high]: Wide) -> i128 {
    i128::from(high) << 64 | i128::from(low)
}

/// Serde cannot carry an `i128` through an untagged enum or a flattened struct.
mod as_words {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(number: &i128, serializer: S) -> Result<S::Ok, S::Error> {
        super::to_wide(*number).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i128, D::Error> {
        Deserialize::deserialize(deserializer).map(super::from_wide)
    }
}
