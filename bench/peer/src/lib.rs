//! The kernels as arrow-udf functions.

use std::fmt::Write;
use std::sync::LazyLock;

use arrow_udf::function;

static MASKER: LazyLock<kernels::Masker> = LazyLock::new(kernels::Masker::default);

#[function("grace(int) -> int")]
fn grace(marks: i32) -> i32 {
    kernels::grace(marks)
}

#[function("gcd(int, int) -> int")]
fn gcd(first: i32, second: i32) -> i32 {
    kernels::gcd(first, second)
}

#[function("strip(string) -> string")]
fn strip(text: &str) -> &str {
    kernels::strip(text)
}

#[function("camel(string) -> string")]
fn camel(text: &str, out: &mut impl Write) {
    kernels::camel(text, out);
}

#[function("mask(string) -> string")]
fn mask(text: &str, out: &mut impl Write) {
    MASKER.mask(text, out);
}

#[function("total(int[]) -> bigint")]
fn total(items: &[i32]) -> i64 {
    kernels::total(items)
}

#[function("words(string) -> setof string")]
fn words(text: &str) -> impl Iterator<Item = &str> {
    kernels::words(text)
}
