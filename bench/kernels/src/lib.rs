//! The functions that every side of the benchmark runs, as plain Rust.

use std::fmt::Write;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

#[inline]
pub fn grace(marks: i32) -> i32 {
    if matches!(marks, 31 | 32) { 33 } else { marks }
}

#[inline]
pub fn gcd(mut first: i32, mut second: i32) -> i32 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}

#[inline]
pub fn strip(text: &str) -> &str {
    text.trim()
}

/// Keeps ASCII letters and digits, in upper case after anything else.
#[inline]
pub fn camel(text: &str, out: &mut impl Write) {
    let mut starts_word = false;
    for byte in text.bytes() {
        if !byte.is_ascii_alphanumeric() {
            starts_word = true;
            continue;
        }
        let cased = if starts_word {
            byte.to_ascii_uppercase()
        } else {
            byte.to_ascii_lowercase()
        };
        _ = out.write_char(cased.into());
        starts_word = false;
    }
}

#[inline]
pub fn total(items: &[i32]) -> i64 {
    items.iter().map(|&item| i64::from(item)).sum()
}

#[inline]
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace()
}

/// Made-up terms of six letters, the same on every side.
pub fn terms(count: usize) -> Vec<String> {
    let term = |index: usize| {
        let scrambled = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16;
        (0..6)
            .map(|place| char::from(b'a' + (scrambled / 26u64.pow(place) % 26) as u8))
            .collect()
    };
    (0..count).map(term).collect()
}

pub const TERMS: usize = 2000;

/// Hides each of [`TERMS`] terms, in any case.
pub struct Masker(AhoCorasick);

impl Default for Masker {
    fn default() -> Self {
        let mut builder = AhoCorasick::builder();
        builder
            .kind(Some(AhoCorasickKind::DFA))
            .match_kind(MatchKind::LeftmostLongest)
            .ascii_case_insensitive(true);
        Self(builder.build(terms(TERMS)).expect("the terms are few"))
    }
}

impl Masker {
    #[inline]
    pub fn mask(&self, text: &str, out: &mut impl Write) {
        let mut copied = 0;
        for found in self.0.find_iter(text) {
            _ = out.write_str(&text[copied..found.start()]);
            _ = out.write_str("******");
            copied = found.end();
        }
        _ = out.write_str(&text[copied..]);
    }
}
