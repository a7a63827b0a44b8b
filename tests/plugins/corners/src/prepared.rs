//! Prepared arguments that show how often they are prepared.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use wasm_udf::udf;

static PREPARED: AtomicU32 = AtomicU32::new(0);

fn count(_: &str) -> u32 {
    PREPARED.fetch_add(1, Relaxed) + 1
}

/// How many values had been prepared once this one was.
#[udf(volatile)]
fn times_prepared(#[udf(prepare = count)] key: &u32) -> u32 {
    *key
}

/// Each distinct key takes 8 MiB.
#[udf]
fn heavy(#[udf(prepare = |_| Vec::with_capacity(8 << 20))] key: &Vec<u8>) -> u64 {
    std::hint::black_box(key).capacity() as u64
}

pub struct Prefix(Vec<u8>);

#[udf]
pub fn starts_with(
    bytes: &[u8],
    #[udf(prepare_binary = |bytes: &[u8]| Prefix(bytes.into()), default = None)] prefix: Option<
        &Prefix,
    >,
) -> bool {
    prefix.is_none_or(|prefix| bytes.starts_with(&prefix.0))
}
