use std::arch::wasm32;
use std::hint::black_box;

use crate::exports::test::hostile::things;
use crate::wasm_udf::plugin::host;
use crate::wasm_udf::plugin::types::{Column, Failure, Node, Values};

pub fn named(fault: &str) -> fn() {
    match fault {
        "loop" => || loop {
            black_box(());
        },
        "panic" => || {
            host::abort(&Failure {
                message: "it gave up".into(),
                row: None,
                properties: vec![],
            })
        },
        "recurse" => || _ = black_box(recurse(black_box(0))),
        "allocate" => || loop {
            wasm32::memory_grow(0, 16);
        },
        "log" => || loop {
            host::log(host::Level::Error, &"flood\n".repeat(1000));
        },
        "handles" => || loop {
            std::mem::forget(things::Thing::new(crate::Thing));
        },
        _ => || wasm32::unreachable(),
    }
}

pub fn commit(fault: &str) {
    named(fault)();
}

/// Keeps nothing in linear memory, so that it is the native stack that fills.
#[inline(never)]
fn recurse(depth: u64) -> u64 {
    if depth == u64::MAX {
        0
    } else {
        recurse(depth + 1).rotate_left(7) ^ recurse(depth + 2)
    }
}

/// 100 GiB of lists that all point at one MiB.
pub fn aliased_nodes() -> Column {
    const BYTES: usize = 1 << 20;
    let shared = vec![0u8; BYTES].leak().as_mut_ptr();
    crate::allocator::never_free();
    // SAFETY: none as Rust sees it, which is the point; nothing here writes or frees the buffer.
    let alias = || Values::Uint8(unsafe { Vec::from_raw_parts(shared, BYTES, BYTES) });
    (0..100_000)
        .map(|_| Node {
            length: 1,
            validity: None,
            values: alias(),
        })
        .collect()
}
