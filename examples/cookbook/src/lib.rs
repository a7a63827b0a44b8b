//! One function of each common shape, with nothing but the SDK and serde.

mod lookup;
mod mask;
mod statistics;

use wasm_udf::udf;

/// _FUNC_(text) gives a row for each word.
#[udf(table, column = "word")]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

wasm_udf::export!(
    mask::mask_first_n,
    lookup::Lookup,
    statistics::Average,
    statistics::Percentile,
    words
);
