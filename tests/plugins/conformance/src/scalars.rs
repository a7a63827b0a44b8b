//! Scalar functions of plain types, one for each feature.

use std::collections::BTreeMap;

use wasm_udf::{Result, SideFile, TextWriter, Timestamp, TimestampTz, log, udf};

/// _FUNC_(a, b) adds two integers.
///
/// The sum wraps around, so _FUNC_ never fails.
#[udf(alias = "com.example.conformance.Add")]
fn cf_add(a: i64, b: i64) -> i64 {
    a.wrapping_add(b)
}

/// _FUNC_(a, b) joins two texts.
#[udf]
fn cf_concat(a: &str, b: &str, out: &mut TextWriter) {
    out.extend([a, b]);
}

macro_rules! overloads {
    ($($name:ident: $rust:ty => $kind:literal,)*) => {$(
        /// _FUNC_(value) names the overload that was chosen.
        #[udf(name = "cf_overload")]
        fn $name(_value: $rust) -> &'static str {
            $kind
        }
    )*};
}

overloads! {
    kind_of_int32: i32 => "int32",
    kind_of_int64: i64 => "int64",
    kind_of_float64: f64 => "float64",
    kind_of_text: &str => "text",
}

/// _FUNC_(value, fallback) gives `fallback` for a NULL `value`, and NULL for a NULL `fallback`.
#[udf]
fn cf_or_else(value: Option<i64>, fallback: i64) -> i64 {
    value.unwrap_or(fallback)
}

/// _FUNC_(value) gives NULL for a negative number, and otherwise the number.
#[udf]
fn cf_null_if_negative(value: i64) -> Option<i64> {
    (value >= 0).then_some(value)
}

/// _FUNC_() gives 42.
#[udf]
fn cf_answer() -> i32 {
    42
}

/// _FUNC_(text, width, fill) pads text on the right.
#[udf]
fn cf_pad(text: &str, #[udf(default = 5)] width: i32, #[udf(default = "*")] fill: &str) -> String {
    let missing = usize::try_from(width)
        .unwrap_or(0)
        .saturating_sub(text.chars().count());
    text.to_owned() + &fill.repeat(missing)
}

/// _FUNC_(value, ...) adds one integer or more.
#[udf]
fn cf_sum_of(#[udf(variadic)] values: &[i64]) -> i64 {
    values.iter().sum()
}

/// _FUNC_(text) drops spaces at both ends. The result borrows from the argument.
#[udf]
fn cf_trim(text: &str) -> &str {
    text.trim_matches(' ')
}

/// _FUNC_(a, b) gives the longer text, or `a`. The result borrows from either argument.
#[udf]
fn cf_longer<'a>(a: &'a str, b: &'a str) -> &'a str {
    if b.len() > a.len() { b } else { a }
}

/// _FUNC_(text, times) repeats text, to make large results.
#[udf]
fn cf_repeat(text: &str, times: u32) -> String {
    text.repeat(times as usize)
}

/// _FUNC_(time, nanos) adds less than a second, which a column of microseconds may not hold.
#[udf]
fn cf_add_nanos(time: Timestamp, nanos: u32) -> Timestamp {
    Timestamp::new(time.seconds(), time.subsec_nanos() + nanos % 1_000_000_000)
}

/// _FUNC_(value) doubles a number, a whole column at a time.
#[udf(columns)]
fn cf_double_all(values: &[f64]) -> impl Iterator<Item = f64> {
    values.iter().map(|value| value * 2.0)
}

/// _FUNC_(text) logs the text as a warning, and returns it.
#[udf(volatile)]
fn cf_log(text: &str) -> &str {
    log::warn!("{text}");
    text
}

/// _FUNC_() gives the time at which the query began.
#[udf(volatile)]
fn cf_now() -> TimestampTz {
    wasm_udf::now()
}

/// _FUNC_() gives a random 64-bit integer.
#[udf(volatile)]
fn cf_random() -> Result<i64, getrandom::Error> {
    getrandom::u64().map(u64::cast_signed)
}

pub struct Scale(i64);

/// _FUNC_(value, factor) multiplies by a constant.
#[udf(name = "cf_scale")]
impl Scale {
    fn initialize(factor: i64) -> Self {
        Self(factor)
    }

    fn evaluate(&self, value: i64) -> i64 {
        value.wrapping_mul(self.0)
    }
}

pub struct Prefix(&'static str);

/// _FUNC_(text, prefix) puts a constant before the text: `>` if it is left out, `?` if it is NULL.
#[udf(name = "cf_prefix")]
impl Prefix {
    fn initialize(#[udf(default = Some(">"))] prefix: Option<&'static str>) -> Self {
        Self(prefix.unwrap_or("?"))
    }

    fn evaluate(&self, text: &str) -> String {
        [self.0, text].concat()
    }
}

pub struct Lookup(BTreeMap<String, String>);

/// _FUNC_(key, file) looks a key up in a side file of `key=value` lines.
#[udf(name = "cf_lookup")]
impl Lookup {
    fn initialize(file: SideFile) -> Result<Self> {
        let text = file.into_text()?;
        let entries = text.lines().filter_map(|line| line.split_once('='));
        Ok(Self(
            entries
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
        ))
    }

    fn evaluate(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }
}

pub struct FixedLookup(Lookup);

/// _FUNC_(key) looks a key up in the added file `lookup.txt`.
#[udf(name = "cf_fixed_lookup")]
impl FixedLookup {
    fn initialize(#[udf(file = "lookup.txt")] file: SideFile) -> Result<Self> {
        Lookup::initialize(file).map(Self)
    }

    fn evaluate(&self, key: &str) -> Option<&str> {
        self.0.evaluate(key)
    }
}

#[derive(Default)]
pub struct Counter(i64);

/// _FUNC_(value) counts, from 1, the rows that its instance has seen. It ignores the value.
#[udf(name = "cf_counter", volatile)]
impl Counter {
    fn evaluate(&mut self, _value: Option<i64>) -> i64 {
        self.0 += 1;
        self.0
    }
}
