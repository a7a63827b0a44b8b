//! Small summaries of large sets, as bytes that can be stored.

mod bloom;
mod format;
mod hyperloglog;

use serde::{Deserialize, Serialize};
use wasm_udf::udf;

use hyperloglog::Sketch;

#[derive(Default, Serialize, Deserialize)]
struct Bloom(bloom::Builder);

/// _FUNC_(text) makes a Bloom filter of the values, for bloom_contains.
///
/// The filter is sized to the group, at about 1.6 bytes for each distinct value.
/// Making it takes up to 30 bytes of memory for each.
#[udf(aggregate, alias = "brickhouse.udf.bloom.BloomUDAF")]
impl Bloom {
    fn update(&mut self, text: &str) {
        self.0.add(text);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn finish(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}

/// _FUNC_(text, filter) says whether text may be among the values of a Bloom filter.
///
/// It is true for all of them, and for under 1% of other values. Give a large filter
/// as a scalar subquery, since a join makes the engine copy it for each row:
///
///     WHERE _FUNC_(id, (SELECT bloom(id) FROM customers))
#[udf(alias = "brickhouse.udf.bloom.BloomContainsUDF")]
fn bloom_contains(text: &str, filter: &[u8]) -> Result<bool, String> {
    bloom::contains(filter, text)
}

#[derive(Default, Serialize, Deserialize)]
struct Hyperloglog(Sketch);

/// _FUNC_(text) makes a HyperLogLog sketch of the values, for hll_estimate.
///
/// It takes 4 bytes for each distinct value up to 2,048 of them, and 16 KiB for more.
#[udf(aggregate, alias = "brickhouse.udf.hll.HyperLogLogUDAF")]
impl Hyperloglog {
    fn update(&mut self, text: &str) {
        self.0.add(text);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn finish(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct UnionHyperloglog(Sketch);

/// _FUNC_(sketch) merges HyperLogLog sketches.
///
/// The result is the very sketch that hyperloglog would make of all their values.
#[udf(aggregate, alias = "brickhouse.udf.hll.UnionHyperLogLogUDAF")]
impl UnionHyperloglog {
    fn update(&mut self, sketch: &[u8]) -> Result<(), String> {
        Sketch::from_bytes(sketch).map(|sketch| self.0.merge(sketch))
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn finish(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}

/// _FUNC_(sketch) estimates how many distinct values a HyperLogLog sketch holds.
///
/// Up to 2,048 it is nearly always exact. Above that, the standard error is 0.8%.
#[udf(alias = "brickhouse.udf.hll.EstimateCardinalityUDF")]
fn hll_estimate(sketch: &[u8]) -> Result<i64, String> {
    Ok(Sketch::from_bytes(sketch)?.estimate())
}

wasm_udf::export!(
    Bloom,
    bloom_contains,
    Hyperloglog,
    UnionHyperloglog,
    hll_estimate
);
