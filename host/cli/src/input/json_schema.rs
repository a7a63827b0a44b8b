//! The narrowest Arrow types that hold JSON values with no digit lost.

use std::borrow::Cow;
use std::collections::HashMap;

use datafusion::arrow::datatypes::{DECIMAL128_MAX_PRECISION, DataType, Field, Fields};

use crate::json::Json;

/// An object with more keys than this is a map of data, and would need a column for each.
const MAX_KEYS: usize = 2000;

/// What keeps values from sharing a column.
type Clash = String;

/// The keys seen in some objects, in the order of their first appearance.
#[derive(Default)]
pub struct Members {
    shapes: Vec<(String, Shape)>,
    positions: HashMap<String, usize>,
}

#[derive(Default)]
enum Shape {
    #[default]
    Null,
    Boolean,
    Number(Numbers),
    /// Also for a mixture of text, numbers and booleans.
    Text,
    List(Box<Shape>),
    Object(Members),
}

impl Members {
    pub fn observe(&mut self, members: &[(Cow<str>, Json)]) -> Result<(), Clash> {
        for (position, (key, value)) in members.iter().enumerate() {
            self.shape(key, position, &|known| {
                members.iter().any(|(key, _)| key == known)
            })?
            .observe(value, key)?;
        }
        Ok(())
    }

    pub fn merge(&mut self, other: Self) -> Result<(), Clash> {
        for (position, (key, shape)) in other.shapes.into_iter().enumerate() {
            self.shape(&key, position, &|known| other.positions.contains_key(known))?
                .merge(shape, &key)?;
        }
        Ok(())
    }

    pub fn fields(&self) -> Fields {
        let field = |(key, shape): &(String, Shape)| Field::new(key, shape.data_type(), true);
        self.shapes.iter().map(field).collect()
    }

    /// `is_beside` says whether the objects that hold `key` hold another too.
    fn shape(
        &mut self,
        key: &str,
        likely: usize,
        is_beside: &dyn Fn(&str) -> bool,
    ) -> Result<&mut Shape, Clash> {
        let position = if self.shapes.get(likely).is_some_and(|(name, _)| name == key) {
            likely
        } else if let Some(&position) = self.positions.get(key) {
            position
        } else if let Some((twin, _)) = self
            .shapes
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(key) && !is_beside(known))
        {
            return Err(format!(
                "a key is spelled `{twin}` in some objects and `{key}` in others; make them agree, \
                 or read the lines as text with --input-format text"
            ));
        } else if self.shapes.len() < MAX_KEYS {
            self.positions.insert(key.to_owned(), self.shapes.len());
            self.shapes.push((key.to_owned(), Shape::Null));
            self.shapes.len() - 1
        } else {
            return Err(format!(
                "objects have more than {MAX_KEYS} different keys; read the lines as text with \
                 --input-format text"
            ));
        };
        Ok(&mut self.shapes[position].1)
    }
}

impl Shape {
    fn observe(&mut self, value: &Json, key: &str) -> Result<(), Clash> {
        let outline = match value {
            Json::Null => Self::Null,
            Json::Boolean(_) => Self::Boolean,
            Json::Number(digits) => Self::Number(Numbers::of(digits)),
            Json::Text(_) => Self::Text,
            Json::List(_) => Self::List(Box::default()),
            Json::Object(_) => Self::Object(Members::default()),
        };
        self.merge(outline, key)?;
        match (self, value) {
            (Self::List(shape), Json::List(items)) => {
                items.iter().try_for_each(|item| shape.observe(item, key))
            }
            (Self::Object(shapes), Json::Object(members)) => shapes.observe(members),
            _ => Ok(()),
        }
    }

    fn merge(&mut self, other: Self, key: &str) -> Result<(), Clash> {
        match (&mut *self, other) {
            (_, Self::Null) | (Self::Boolean, Self::Boolean) => {}
            (Self::Null, other) => *self = other,
            (Self::Number(these), Self::Number(those)) => these.merge(those),
            (Self::List(these), Self::List(those)) => these.merge(*those, key)?,
            (Self::Object(these), Self::Object(those)) => these.merge(those)?,
            (Self::List(_) | Self::Object(_), _) | (_, Self::List(_) | Self::Object(_)) => {
                return Err(format!(
                    "`{key}` holds a list or an object in one place and another kind of value in \
                     another; make them agree, or read the lines as text with --input-format text"
                ));
            }
            _ => *self = Self::Text,
        }
        Ok(())
    }

    fn data_type(&self) -> DataType {
        match self {
            Self::Null => DataType::Null,
            Self::Boolean => DataType::Boolean,
            Self::Number(numbers) => numbers.data_type(),
            Self::Text => DataType::Utf8,
            Self::List(item) => DataType::new_list(item.data_type(), true),
            Self::Object(members) => DataType::Struct(members.fields()),
        }
    }
}

/// What would hold every number seen.
#[derive(Clone, Copy)]
struct Numbers {
    fit_integer: bool,
    fit_float: bool,
    whole_digits: u32,
    scale: u32,
}

impl Numbers {
    fn of(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = i64::from(exponent.parse().unwrap_or(i32::MAX));
        let mantissa = mantissa.trim_start_matches('-');
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let clamped = |digits: i64| digits.clamp(0, 1000) as u32;
        Self {
            fit_integer: text.parse::<i64>().is_ok(),
            fit_float: (mantissa.len() <= f64::DIGITS as usize && exponent.abs() < 250)
                || survives_as_float(text),
            whole_digits: clamped(whole.trim_start_matches('0').len() as i64 + exponent),
            scale: clamped(fraction.len() as i64 - exponent),
        }
    }

    fn merge(&mut self, other: Self) {
        self.fit_integer &= other.fit_integer;
        self.fit_float &= other.fit_float;
        self.whole_digits = self.whole_digits.max(other.whole_digits);
        self.scale = self.scale.max(other.scale);
    }

    fn data_type(self) -> DataType {
        let precision = self.whole_digits + self.scale;
        let fit_decimal = precision <= DECIMAL128_MAX_PRECISION.into();
        if self.fit_integer {
            DataType::Int64
        } else if self.fit_float {
            DataType::Float64
        } else if fit_decimal {
            DataType::Decimal128(precision as u8, self.scale as i8)
        } else {
            DataType::Utf8
        }
    }
}

/// Whether the nearest float prints with the same digits.
fn survives_as_float(text: &str) -> bool {
    let significant = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa
            .replace(['-', '.'], "")
            .trim_matches('0')
            .to_owned()
    };
    text.parse::<f64>()
        .is_ok_and(|float| significant(&format!("{float:e}")) == significant(text))
}
