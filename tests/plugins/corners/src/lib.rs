//! Functions for the SDK's own tests, in shapes that no adapter need care about.

#![forbid(unsafe_code)]

mod columns;
mod prepared;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write as _;

use serde::{Deserialize, Serialize};
use wasm_udf::{BinaryWriter, Decimal, Entries, Result, SideFile, Struct, TextWriter, Timestamp};
use wasm_udf::{Value, udf};

/// Shares its name with the crate that it calls.
#[udf(volatile)]
fn getrandom() -> Result<[u8; 16], getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::getrandom(&mut bytes).map(|()| bytes)
}

/// Borrows until it meets a capital letter.
#[udf]
fn lower(text: &str) -> Option<Cow<'_, str>> {
    match text {
        "null" => None,
        _ if text.contains(char::is_uppercase) => Some(text.to_lowercase().into()),
        _ => Some(text.into()),
    }
}

/// Borrows text from a binary argument.
#[udf]
fn decode(bytes: &[u8]) -> Result<&str, std::str::Utf8Error> {
    str::from_utf8(bytes)
}

/// Gives its default, which lies in no column, for empty text.
#[udf]
fn or_default<'a>(text: &'a str, #[udf(default = "none")] fallback: &'a str) -> &'a str {
    if text.is_empty() { fallback } else { text }
}

/// Writes, and only then gives NULL for 0 and fails for a negative number.
#[udf]
fn write_first(number: i64, out: &mut TextWriter) -> Result<Option<()>> {
    write!(out, "<{number}>")?;
    if number < 0 {
        Err("negative".into())
    } else {
        Ok((number > 0).then_some(()))
    }
}

#[udf]
fn reversed(bytes: &[u8], out: &mut BinaryWriter) {
    out.extend_from_slice(bytes);
    out.as_mut_bytes().reverse();
}

#[derive(Struct)]
struct Parsed<'a> {
    #[udf(name = "type")]
    kind: &'static str,
    text: &'a str,
    number: Result<Option<i32>, std::num::ParseIntError>,
}

/// Can fail when half of a nested result is written.
#[udf]
fn parse_all(text: &str) -> Vec<Parsed<'_>> {
    let number = |text: &str| (!text.is_empty()).then(|| text.parse()).transpose();
    text.split(',')
        .map(|text| Parsed {
            kind: "int",
            text,
            number: number(text),
        })
        .collect()
}

#[udf]
fn invert(map: HashMap<String, Option<i64>>) -> Entries<Option<i64>, String> {
    let sorted: BTreeMap<_, _> = map.into_iter().map(|(key, value)| (value, key)).collect();
    sorted.into_iter().collect()
}

#[udf]
fn twice(price: Decimal<4, 2>) -> Result<Decimal<4, 2>> {
    price.try_add(price)
}

#[udf(nanoseconds)]
fn from_seconds(seconds: i64) -> Timestamp {
    Timestamp::new(seconds, 1)
}

#[udf]
fn untyped(number: i64) -> Value {
    number.into()
}

#[derive(Default)]
struct Previous {
    before: String,
    current: String,
}

/// Its result borrows from `&mut self`.
#[udf(volatile)]
impl Previous {
    fn evaluate(&mut self, text: &str) -> &str {
        self.before = std::mem::replace(&mut self.current, text.into());
        &self.before
    }
}

#[derive(Default)]
struct Sorted(Vec<i64>);

/// Its rows borrow from `&mut self`.
#[udf(table)]
impl Sorted {
    fn evaluate(&mut self, #[udf(variadic)] numbers: &[i64]) -> Option<impl Iterator<Item = &i64>> {
        numbers.clone_into(&mut self.0);
        self.0.sort_unstable();
        (self.0[0] >= 0).then(|| self.0.iter())
    }
}

struct Wrap(String, String);

/// A constant after a variadic parameter, and a fixed file between constants.
#[udf]
impl Wrap {
    fn initialize(
        open: String,
        #[udf(file = "close.txt")] close: SideFile,
        times: u8,
    ) -> Result<Self> {
        Ok(Self(open.repeat(times.into()), close.into_text()?))
    }

    fn evaluate(&self, #[udf(variadic)] parts: &[&str]) -> String {
        format!("{}{}{}", self.0, parts.concat(), self.1)
    }
}

struct FileSize(usize);

/// A default file between two other defaults.
#[udf]
impl FileSize {
    fn initialize(
        #[udf(default = 100)] times: u32,
        #[udf(default = "default.txt")] file: SideFile,
        #[udf(default = 1)] plus: u32,
    ) -> Self {
        Self(file.bytes().len() * times as usize + plus as usize)
    }

    fn evaluate(&self) -> u64 {
        self.0 as u64
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(untagged)]
enum Shortest {
    #[default]
    Nothing,
    Seen {
        text: String,
    },
}

/// A state that only a self-describing format can hold, and a result that is written.
#[udf(aggregate)]
impl Shortest {
    fn update(&mut self, text: &str) {
        if !matches!(self, Self::Seen { text: seen } if seen.len() <= text.len()) {
            *self = Self::Seen { text: text.into() };
        }
    }

    fn merge(&mut self, other: Self) {
        if let Self::Seen { text } = other {
            self.update(&text);
        }
    }

    fn finish(&self, out: &mut TextWriter) -> Option<()> {
        let Self::Seen { text } = self else {
            return None;
        };
        out.push_str(text);
        Some(())
    }
}

use prepared::starts_with;

wasm_udf::export!(
    getrandom,
    lower,
    decode,
    or_default,
    write_first,
    reversed,
    parse_all,
    invert,
    twice,
    from_seconds,
    untyped,
    Previous,
    Sorted,
    Wrap,
    FileSize,
    Shortest,
    starts_with,
    prepared::times_prepared,
    prepared::heavy,
    columns::column_upper,
    columns::column_concat,
    columns::column_sums,
    columns::column_next,
    columns::column_short,
);
