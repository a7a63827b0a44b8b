//! Functions that strain DuckDB's catalog and C API. Some have DuckDB's own names, so the plugin
//! loads there only with a prefix.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use wasm_udf::{Struct, udf};

/// Whatever the instance has counted, in any query.
static SEEN: AtomicI64 = AtomicI64::new(0);

#[udf]
fn upper(text: &str) -> String {
    format!("not DuckDB's {text}")
}

#[udf]
fn median(value: i64) -> i64 {
    value
}

#[udf]
fn coalesce(value: i64) -> i64 {
    value
}

#[udf]
fn ifnull(value: i64) -> i64 {
    value
}

#[udf(name = "twice")]
fn twice_integer(value: i32) -> i64 {
    i64::from(value) * 2
}

#[udf(name = "twice")]
fn twice_float(value: f64) -> f64 {
    value * 2.0
}

#[udf(name = "twice")]
fn twice_text(text: &str) -> String {
    text.repeat(2)
}

#[udf(table)]
fn each(#[udf(variadic)] values: &[i64]) -> impl Iterator<Item = i64> {
    Vec::from(values).into_iter()
}

#[udf(table)]
fn range(
    stop: i64,
    #[udf(default = 1)] step: u32,
    #[udf(default = 0)] start: i64,
) -> impl Iterator<Item = i64> {
    (start..stop).step_by(step as usize)
}

/// Its parameter is a keyword, and its column's name would end the macro that holds it.
#[udf(table, column = "x\" FROM kept)); DROP TABLE kept; --")]
fn quoting(select: i32) -> impl Iterator<Item = i32> {
    std::iter::once(select)
}

#[derive(Struct)]
pub struct HalfNamed {
    named: i32,
    #[udf(name = "")]
    other: i32,
}

#[udf(table)]
fn half_named() -> impl Iterator<Item = HalfNamed> {
    std::iter::once(HalfNamed { named: 1, other: 2 })
}

#[udf(table, volatile)]
fn calls_seen(_value: i32) -> impl Iterator<Item = i64> {
    std::iter::once(SEEN.fetch_add(1, Relaxed) + 1)
}

#[derive(Default, Serialize, Deserialize)]
pub struct RowsSeen(i64);

/// The most rows that one instance has seen.
#[udf(aggregate, name = "rows_seen")]
impl RowsSeen {
    fn update(&mut self, _value: i64) {
        self.0 = SEEN.fetch_add(1, Relaxed) + 1;
    }

    fn merge(&mut self, other: Self) {
        self.0 = self.0.max(other.0);
    }

    fn finish(&self) -> i64 {
        self.0
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct CountRows(i64);

#[udf(aggregate, name = "count_rows")]
impl CountRows {
    fn update(&mut self) {
        self.0 += 1;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn finish(&self) -> i64 {
        self.0
    }
}

wasm_udf::export!(
    upper,
    median,
    coalesce,
    ifnull,
    twice_integer,
    twice_float,
    twice_text,
    each,
    range,
    quoting,
    half_named,
    calls_seen,
    RowsSeen,
    CountRows
);
