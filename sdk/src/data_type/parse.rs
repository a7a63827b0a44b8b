//! Reads a type as queries write it, such as `array<struct<a:int>>`.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::TimeUnit::{Micro, Nano};
use super::{TimeUnit, Type};
use crate::decimal::MAX_PRECISION;
use crate::{Error, Result};

/// Far above real schemas, and low enough that recursion is safe.
const MAX_DEPTH: usize = 64;

const fn timestamp(unit: TimeUnit, zoned: bool) -> Type {
    Type::Timestamp { unit, zoned }
}

/// The types without parameters. The first name is the one that displays.
pub(super) static NAMES: [(Type, &[&str]); 21] = [
    (Type::Boolean, &["boolean", "bool"]),
    (Type::Int8, &["tinyint"]),
    (Type::Int16, &["smallint"]),
    (Type::Int32, &["int", "integer"]),
    (Type::Int64, &["bigint", "long"]),
    (Type::UInt8, &["utinyint"]),
    (Type::UInt16, &["usmallint"]),
    (Type::UInt32, &["uint", "uinteger"]),
    (Type::UInt64, &["ubigint"]),
    (Type::Float32, &["float", "real"]),
    (Type::Float64, &["double"]),
    (Type::Text, &["text", "string", "varchar"]),
    (Type::Binary, &["binary", "blob"]),
    (Type::Date, &["date"]),
    (Type::Time(Micro), &["time"]),
    (Type::Time(Nano), &["time_ns"]),
    (timestamp(Micro, false), &["timestamp"]),
    (timestamp(Nano, false), &["timestamp_ns"]),
    (timestamp(Micro, true), &["timestamptz"]),
    (timestamp(Nano, true), &["timestamptz_ns"]),
    (Type::Interval, &["interval"]),
];

pub(super) fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}

impl FromStr for Type {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser { rest: text };
        let expected = match parser.data_type(0) {
            Ok(parsed) if parser.rest.trim().is_empty() => return Ok(parsed),
            Ok(_) => "nothing more",
            Err(expected) => expected,
        };
        let position = text[..text.len() - parser.rest.trim_start().len()]
            .chars()
            .count()
            + 1;
        Err(format!("'{text}' is not a type: expected {expected} at character {position}").into())
    }
}

/// An error says what was expected where `rest` begins.
type Parsed<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn data_type(&mut self, depth: usize) -> Parsed<Type> {
        if depth > MAX_DEPTH {
            return Err("at most 64 levels of nesting");
        }
        let start = self.rest;
        let name = self.word().to_ascii_lowercase();
        let parsed = match name.as_str() {
            "decimal" | "numeric" => return self.decimal(),
            "array" | "list" => {
                self.expect("`<`")?;
                Type::List(Box::new(self.data_type(depth + 1)?))
            }
            "map" => {
                self.expect("`<`")?;
                let key = self.data_type(depth + 1)?;
                self.expect("`,`")?;
                Type::Map(Box::new(key), Box::new(self.data_type(depth + 1)?))
            }
            "struct" => self.members(depth)?,
            name => {
                let simple = NAMES.iter().find(|(_, names)| names.contains(&name));
                return simple.map(|(simple, _)| simple.clone()).ok_or_else(|| {
                    self.rest = start;
                    "a name such as int, bigint, double, string, array, map or struct"
                });
            }
        };
        self.expect("`>`")?;
        Ok(parsed)
    }

    fn members(&mut self, depth: usize) -> Parsed<Type> {
        self.expect("`<`")?;
        let mut members = Vec::new();
        let mut names = BTreeSet::new();
        loop {
            let start = self.rest;
            let name = self.member_name()?;
            if !names.insert(name.clone()) {
                self.rest = start;
                return Err("a name that no other member has");
            }
            self.take(':');
            members.push((name, self.data_type(depth + 1)?));
            if !self.take(',') {
                return Ok(Type::Struct(members));
            }
        }
    }

    fn member_name(&mut self) -> Parsed<String> {
        if !self.take('`') {
            let word = self.word();
            return if word.is_empty() {
                Err("a member's name")
            } else {
                Ok(word.to_owned())
            };
        }
        let mut name = String::new();
        loop {
            let (part, rest) = self.rest.split_once('`').ok_or("a closing backtick")?;
            name.push_str(part);
            self.rest = rest.strip_prefix('`').unwrap_or(rest);
            if self.rest.len() == rest.len() {
                return Ok(name);
            }
            name.push('`');
        }
    }

    /// Without digits it is `decimal(10,0)`, as in Hive.
    fn decimal(&mut self) -> Parsed<Type> {
        let (mut precision, mut scale) = (10, 0);
        if self.take('(') {
            precision = self.number(1..=MAX_PRECISION, "a precision from 1 to 38")?;
            if self.take(',') {
                scale = self.number(0..=precision, "a scale no greater than the precision")?;
            }
            self.expect("`)`")?;
        }
        Ok(Type::Decimal { precision, scale })
    }

    fn number(
        &mut self,
        range: std::ops::RangeInclusive<u8>,
        expected: &'static str,
    ) -> Parsed<u8> {
        let start = self.rest;
        let number = self
            .word()
            .parse()
            .ok()
            .filter(|number| range.contains(number));
        number.ok_or_else(|| {
            self.rest = start;
            expected
        })
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn take(&mut self, sign: char) -> bool {
        let rest = self.rest.trim_start().strip_prefix(sign);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Takes the sign that `quoted` holds between backticks.
    fn expect(&mut self, quoted: &'static str) -> Parsed<()> {
        if self.take(char::from(quoted.as_bytes()[1])) {
            Ok(())
        } else {
            Err(quoted)
        }
    }
}
