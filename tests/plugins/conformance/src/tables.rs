//! Table functions.

use wasm_udf::{List, Result, Struct, ValueRef, udf};

use crate::faults::cf_fail;

/// _FUNC_(text) gives each word, in the column `word`. The rows borrow from the argument.
#[udf(table, column = "word")]
fn cf_words(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace()
}

#[derive(Struct)]
pub struct WordPair<'a> {
    first: &'a str,
    second: Option<&'a str>,
}

/// _FUNC_(text) gives the words two at a time. An odd one out has a NULL `second`.
#[udf(table)]
fn cf_pairs(text: &str) -> impl Iterator<Item = WordPair<'_>> {
    let mut words = cf_words(text);
    std::iter::from_fn(move || {
        Some(WordPair {
            first: words.next()?,
            second: words.next(),
        })
    })
}

/// _FUNC_(start, stop) counts from `start` to just below `stop`, in the column `value`.
#[udf(table, column = "value")]
fn cf_range(start: i64, stop: i64) -> impl Iterator<Item = i64> {
    start..stop
}

/// _FUNC_(start) counts from `start` without end, in the column `value`.
#[udf(table, column = "value")]
fn cf_endless(start: i64) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(start), |value| Some(value.wrapping_add(1)))
}

/// _FUNC_(start, rows) counts down for that many rows, in the column `value`. It fails on reaching
/// a negative number.
#[udf(table, column = "value")]
fn cf_countdown(start: i64, rows: i64) -> impl Iterator<Item = Result<i64, String>> {
    (0..rows).map(move |step| cf_fail(start - step))
}

#[derive(Struct)]
pub struct Numbered<'a> {
    position: i32,
    item: ValueRef<'a>,
}

/// _FUNC_(list) gives each item of a list of any type, with its position from 0.
#[udf(table)]
fn cf_explode<'a>(list: List<'a, ValueRef<'a>>) -> impl Iterator<Item = Numbered<'a>> {
    (0..)
        .zip(list)
        .map(|(position, item)| Numbered { position, item })
}

pub struct Chunks(usize);

/// _FUNC_(text, size) cuts text into pieces of a constant size, in the column `chunk`.
#[udf(table, name = "cf_chunks", column = "chunk")]
impl Chunks {
    fn initialize(size: u32) -> Result<Self> {
        if size == 0 {
            Err("the size must be positive".into())
        } else {
            Ok(Self(size as usize))
        }
    }

    fn evaluate(&self, text: &str) -> impl Iterator<Item = String> {
        let mut characters = text.chars().peekable();
        std::iter::from_fn(move || {
            characters.peek()?;
            Some(characters.by_ref().take(self.0).collect())
        })
    }
}
