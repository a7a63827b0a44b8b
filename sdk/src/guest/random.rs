//! Feeds the `getrandom` crate, and so `rand` and `uuid`, from the host's seed.

use std::cell::RefCell;
use std::num::NonZeroI32;

use chacha20::ChaCha12Rng;
use chacha20::rand_core::{Rng, SeedableRng};

thread_local! {
    static GENERATOR: RefCell<Option<ChaCha12Rng>> = const { RefCell::new(None) };
}

pub(super) fn seed(seed: [u8; 32]) {
    GENERATOR.set(Some(ChaCha12Rng::from_seed(seed)));
}

fn fill(bytes: &mut [u8]) -> Result<(), getrandom::Error> {
    GENERATOR.with_borrow_mut(|generator| {
        generator
            .as_mut()
            .expect("`initialize` runs before any function")
            .fill_bytes(bytes);
    });
    Ok(())
}

getrandom::register_custom_getrandom!(fill);

/// The hook of versions 0.3 and 0.4, whose error wraps a `NonZeroI32`. They are not dependencies,
/// since they refuse to compile without a flag that only `wasm-udf build` passes.
///
/// # Safety
/// `dest` can take `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    dest: *mut u8,
    len: usize,
) -> Result<(), NonZeroI32> {
    // SAFETY: the caller's promise; the bytes are initialised before they are borrowed.
    let bytes = unsafe {
        dest.write_bytes(0, len);
        std::slice::from_raw_parts_mut(dest, len)
    };
    fill(bytes).map_err(|_| NonZeroI32::MAX)
}
