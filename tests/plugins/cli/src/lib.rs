//! Functions for the tests of the command line.

use serde::{Deserialize, Serialize};
use wasm_udf::{Result, SideFile, udf};

/// _FUNC_(number) doubles it.
///
/// It fails on 13.
#[udf(alias = "com.example.Twice")]
fn twice(number: i64) -> Result<i64, &'static str> {
    if number == 13 {
        return Err("unlucky \x1b[2J number");
    }
    Ok(number * 2)
}

#[udf]
fn shout(text: &str) -> String {
    text.to_uppercase()
}

/// Says that it has started, and never ends.
#[udf(volatile)]
fn spin() -> bool {
    wasm_udf::log::warn!("spinning");
    while std::hint::black_box(true) {}
    false
}

#[udf]
fn hoard(mebibytes: u32) -> u64 {
    std::hint::black_box(vec![1_u8; (mebibytes as usize) << 20]).len() as u64
}

#[udf]
fn backwards(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().rev().copied().collect()
}

#[udf(table)]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

struct FileLength(u64);

#[udf(name = "plus_file_length")]
impl FileLength {
    fn initialize(file: SideFile) -> Self {
        Self(file.bytes().len() as u64)
    }

    fn evaluate(&self, number: u64) -> u64 {
        number + self.0
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Total(i64);

#[udf(aggregate, name = "total")]
impl Total {
    fn update(&mut self, value: i64) {
        self.0 += value;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn finish(&self) -> i64 {
        self.0
    }
}

#[derive(Default, Serialize, Deserialize)]
struct ForgetfulTotal(i64);

/// Right until two states are merged.
#[udf(aggregate, name = "forgetful_total")]
impl ForgetfulTotal {
    fn update(&mut self, value: i64) {
        self.0 += value;
    }

    fn merge(&mut self, other: Self) {
        *self = other;
    }

    fn finish(&self) -> i64 {
        self.0
    }
}

wasm_udf::export!(
    twice,
    shout,
    spin,
    hoard,
    backwards,
    words,
    FileLength,
    Total,
    ForgetfulTotal
);
