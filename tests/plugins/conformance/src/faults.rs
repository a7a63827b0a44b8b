//! Scalar functions that go wrong on chosen values.

use std::hint::black_box;

use wasm_udf::{Result, udf};

/// _FUNC_(value) fails on a negative number, and returns any other.
#[udf]
pub fn cf_fail(value: i64) -> Result<i64, String> {
    if value < 0 {
        Err(format!("{value} is negative"))
    } else {
        Ok(value)
    }
}

/// _FUNC_(value) panics on a negative number, and returns any other.
#[udf]
fn cf_panic(value: i64) -> i64 {
    assert!(value >= 0, "cannot bear {value}");
    value
}

/// _FUNC_(value) loops forever on a negative number, and returns any other.
#[udf]
fn cf_loop(value: i64) -> i64 {
    while black_box(value) < 0 {}
    value
}

/// _FUNC_(value) recurses without end on a negative number, and returns any other.
#[udf]
fn cf_recurse(value: i64) -> i64 {
    if black_box(value) < 0 {
        black_box(cf_recurse(value))
    } else {
        value
    }
}

/// _FUNC_(mebibytes) holds that much memory for a moment and returns the number. On a negative
/// number it allocates without end.
#[udf]
fn cf_allocate(mebibytes: i64) -> i64 {
    let blocks =
        (0..mebibytes.cast_unsigned()).map(|_| black_box(Vec::<u8>::with_capacity(1 << 20)));
    let mut held = Vec::new();
    blocks.for_each(|block| held.push(block));
    black_box(held).len() as i64
}

/// _FUNC_(millions) takes that many million steps, very roughly a millisecond each, and returns
/// the number.
#[udf]
fn cf_slow(millions: i64) -> i64 {
    for step in 0..millions.saturating_mul(1_000_000) {
        black_box(step);
    }
    millions
}

pub struct Refuse;

/// _FUNC_(value, how) returns the value, unless the constant `how` is 'fail', 'panic' or 'loop',
/// which `initialize` then does.
#[udf(name = "cf_refuse")]
impl Refuse {
    fn initialize(how: &str) -> Result<Self> {
        match how {
            "fail" => return Err("refused to start".into()),
            "panic" => cf_panic(-1),
            "loop" => cf_loop(-1),
            _ => 0,
        };
        Ok(Self)
    }

    fn evaluate(&self, value: i64) -> i64 {
        value
    }
}
