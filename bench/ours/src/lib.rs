//! The kernels as a wasm-udf plugin.

use wasm_udf::{List, TextWriter, udf};

#[udf]
fn grace(marks: i32) -> i32 {
    kernels::grace(marks)
}

#[udf]
fn gcd(first: i32, second: i32) -> i32 {
    kernels::gcd(first, second)
}

#[udf]
fn strip(text: &str) -> &str {
    kernels::strip(text)
}

#[udf]
fn camel(text: &str, out: &mut TextWriter) {
    kernels::camel(text, out);
}

struct Mask(kernels::Masker);

#[udf(name = "mask")]
impl Mask {
    fn initialize() -> Self {
        Self(kernels::Masker::default())
    }

    fn evaluate(&self, text: &str, out: &mut TextWriter) {
        self.0.mask(text, out);
    }
}

#[udf]
fn total(items: List<'_, i32>) -> i64 {
    kernels::total(items.as_slice())
}

#[udf(table)]
fn words(text: &str) -> impl Iterator<Item = &str> {
    kernels::words(text)
}

wasm_udf::export!(grace, gcd, strip, camel, Mask, total, words);
