//! Whether a result is the expected value, however that is spelled.

use std::borrow::Cow;

use datafusion::arrow::datatypes::DataType;
use wasm_udf_host::Type;

use super::values::array;
use crate::json::Json;
use crate::output::to_json;

pub struct Comparison {
    /// How far a number may be off, as a share of the expected one.
    pub tolerance: f64,
    /// Whether the outermost list may be in any order.
    pub unordered: bool,
}

impl Comparison {
    pub fn same(&self, expected: &Json, actual: &Json, data_type: &DataType) -> bool {
        match (expected, actual, Type::from_arrow(data_type)) {
            (Json::List(expected), Json::List(actual), Ok(Type::List(item))) if self.unordered => {
                pair_up(expected, actual, |expected, actual| {
                    self.value(expected, actual, &item)
                })
            }
            (.., Ok(data_type)) => self.value(expected, actual, &data_type),
            (.., Err(_)) => false,
        }
    }

    fn value(&self, expected: &Json, actual: &Json, data_type: &Type) -> bool {
        match (expected, actual, data_type) {
            (Json::Null, ..) | (_, Json::Null, _) => expected == actual,
            (Json::List(expected), Json::List(actual), Type::List(item)) => {
                expected.len() == actual.len()
                    && expected
                        .iter()
                        .zip(actual)
                        .all(|(expected, actual)| self.value(expected, actual, item))
            }
            (Json::Object(expected), Json::Object(actual), Type::Map(key, value)) => {
                pair_up(expected, actual, |expected, actual| {
                    same_key(&expected.0, &actual.0, key)
                        && self.value(&expected.1, &actual.1, value)
                })
            }
            (Json::Object(given), Json::Object(_), Type::Struct(members)) => {
                given.len() == members.len()
                    && members.iter().all(|(name, member)| {
                        let pair = expected.get(name).zip(actual.get(name));
                        pair.is_some_and(|(expected, actual)| self.value(expected, actual, member))
                    })
            }
            (Json::Number(wanted), Json::Number(got), _) if self.tolerance > 0.0 => {
                let [wanted, got] = [wanted, got].map(|digits| digits.parse().unwrap_or(f64::NAN));
                (wanted - got).abs() <= self.tolerance * wanted.abs()
            }
            // "1" is not the integer 1, though text would convert to it.
            (Json::Text(_), _, leaf) if leaf.to_arrow().is_integer() || *leaf == Type::Boolean => {
                false
            }
            (.., leaf) => {
                respelled(expected, leaf).is_some_and(|expected| expected == actual.to_string())
            }
        }
    }
}

/// A value as a result of this type would print.
fn respelled(value: &Json, data_type: &Type) -> Option<String> {
    let json = to_json(&array(&[value], data_type).ok()?, b"").ok()?;
    String::from_utf8(json).ok()
}

fn same_key(expected: &str, actual: &str, data_type: &Type) -> bool {
    let [first, second] =
        [expected, actual].map(|key| respelled(&Json::Text(Cow::Borrowed(key)), data_type));
    expected == actual || (first.is_some() && first == second)
}

/// Whether each expected item has an actual one of its own.
fn pair_up<T>(expected: &[T], actual: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    let mut unpaired: Vec<&T> = actual.iter().collect();
    expected.len() == actual.len()
        && expected.iter().all(|expected| {
            let partner = unpaired.iter().position(|actual| same(expected, actual));
            partner.map(|partner| unpaired.remove(partner)).is_some()
        })
}
