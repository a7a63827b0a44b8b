//! Seeded inputs.

use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use wasm_udf_host::arrow_array::types::Int32Type;
use wasm_udf_host::arrow_array::{ArrayRef, Int32Array, ListArray, StringArray};

pub const ENGLISH: &str = "the table has one column for every name and value in our monthly report";
pub const NOT_ASCII: &str =
    "thé vert größe straße таблица значение имя 日本語 列 données mois 报告";

pub fn integers(rows: usize, below: i32) -> ArrayRef {
    let mut random = SmallRng::seed_from_u64(below as u64);
    Arc::new(Int32Array::from_iter_values(
        (0..rows).map(|_| random.random_range(0..below)),
    ))
}

/// Lists of 0 to 16 integers.
pub fn lists(rows: usize) -> ArrayRef {
    let mut random = SmallRng::seed_from_u64(1);
    let mut list = || {
        Some(
            (0..random.random_range(0..=16))
                .map(|_| Some(random.random::<i32>()))
                .collect::<Vec<_>>(),
        )
    };
    Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(
        (0..rows).map(|_| list()),
    ))
}

/// Lines of about `words` words with spaces around them. One word in fifty is a term to mask.
pub fn lines(rows: usize, words: usize, vocabulary: &str) -> StringArray {
    let mut random = SmallRng::seed_from_u64(2);
    let (vocabulary, terms) = (
        vocabulary.split(' ').collect::<Vec<_>>(),
        kernels::terms(kernels::TERMS),
    );
    let line = |_| {
        let mut line = " ".repeat(random.random_range(0..3));
        for _ in 0..random.random_range(words / 2..=words * 3 / 2) {
            line += if random.random_ratio(1, 50) {
                terms.choose(&mut random).unwrap().as_str()
            } else {
                vocabulary.choose(&mut random).unwrap()
            };
            line += " ";
        }
        line
    };
    StringArray::from_iter_values((0..rows).map(line))
}

/// English lines of about 45 bytes.
pub fn short_lines(rows: usize) -> ArrayRef {
    Arc::new(lines(rows, 8, ENGLISH))
}
