//! Appending to vectors in ways that suit hot wasm loops.

use std::{mem, ptr};

/// As [`Vec::reserve`]. The slow path takes the vector by value, so that its address is never
/// passed on and the optimiser can keep its length in a register.
#[inline(always)]
pub(crate) fn reserve<T>(values: &mut Vec<T>, more: usize) {
    if values.capacity() - values.len() < more {
        let grown = grow(mem::take(values), more);
        mem::forget(mem::replace(values, grown));
    }
}

#[cold]
#[inline(never)]
fn grow<T>(mut values: Vec<T>, more: usize) -> Vec<T> {
    values.reserve(more);
    values
}

#[inline(always)]
pub(crate) fn push<T>(values: &mut Vec<T>, value: T) {
    reserve(values, 1);
    // SAFETY: just reserved.
    unsafe { push_reserved(values, value) }
}

/// # Safety
/// `values` has room for one more.
#[inline(always)]
pub(crate) unsafe fn push_reserved<T>(values: &mut Vec<T>, value: T) {
    let len = values.len();
    // SAFETY: the place is within the capacity, and is written before it is counted.
    unsafe {
        values.as_mut_ptr().add(len).write(value);
        values.set_len(len + 1);
    }
}

#[inline(always)]
pub(crate) fn extend(data: &mut Vec<u8>, bytes: &[u8]) {
    reserve(data, bytes.len());
    let len = data.len();
    // SAFETY: just reserved; `bytes` cannot overlap a vector that is borrowed mutably.
    unsafe {
        copy(bytes.as_ptr(), data.as_mut_ptr().add(len), bytes.len());
        data.set_len(len + bytes.len());
    }
}

/// Appends `tag` and `bytes`, with one check of the capacity.
#[inline(always)]
pub(crate) fn extend_tagged(data: &mut Vec<u8>, tag: u8, bytes: &[u8]) {
    reserve(data, 1 + bytes.len());
    let len = data.len();
    // SAFETY: as in `extend`.
    unsafe {
        let end = data.as_mut_ptr().add(len);
        end.write(tag);
        copy(bytes.as_ptr(), end.add(1), bytes.len());
        data.set_len(len + 1 + bytes.len());
    }
}

/// Copies short runs with two overlapping moves, because wasm's `memory.copy` calls into the host.
///
/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[inline(always)]
pub(crate) unsafe fn copy(from: *const u8, to: *mut u8, len: usize) {
    macro_rules! both_ends {
        ($word:ty) => {{
            let last = len - size_of::<$word>();
            for at in [0, last] {
                to.add(at)
                    .cast::<$word>()
                    .write_unaligned(from.add(at).cast::<$word>().read_unaligned());
            }
        }};
    }
    // SAFETY: each word is no longer than `len`, so both moves stay inside the two ranges.
    unsafe {
        if len > 16 {
            match len {
                ..=32 => both_ends!([u64; 2]),
                33..=64 => both_ends!([u64; 4]),
                _ => ptr::copy_nonoverlapping(from, to, len),
            }
        } else if len >= 8 {
            both_ends!(u64)
        } else if len >= 4 {
            both_ends!(u32)
        } else if len >= 2 {
            both_ends!(u16)
        } else if len == 1 {
            to.write(from.read())
        }
    }
}
