//! DuckDB's 16-byte strings, to and from Arrow's layouts.
//!
//! A line of any usual length is copied with the same few moves. `memcpy` would branch on the
//! length, and guess wrong.

use std::hint::select_unpredictable;

use arrow_array::GenericByteArray;
use arrow_array::types::ByteArrayType;
use arrow_buffer::{ArrowNativeType, NullBuffer, OffsetBuffer};
use libduckdb_sys::duckdb_string_t;

/// Text up to this length is stored in the `duckdb_string_t` itself.
pub const INLINE_BYTES: usize = 12;

/// How far a copy may write past the end of its string.
const SLACK: usize = 64;

/// An Arrow view and a DuckDB string differ only in a long value's last 8 bytes: a buffer and an
/// offset in one, an address in the other. `buffers` holds each buffer's address.
#[inline(always)]
pub fn from_view(view: u128, buffers: &[u64]) -> u128 {
    if view as u32 as usize <= INLINE_BYTES {
        return view;
    }
    let address = buffers[(view >> 64) as u32 as usize] + (view >> 96) as u64;
    u128::from(view as u64) | u128::from(address) << 64
}

/// # Safety
/// The strings are alive and valid values of `T`; their lengths add up to `bytes`, which fits
/// `T::Offset`.
pub unsafe fn join<T: ByteArrayType>(
    strings: &[duckdb_string_t],
    bytes: usize,
    nulls: Option<NullBuffer>,
) -> GenericByteArray<T> {
    let mut data = Vec::<u8>::with_capacity(bytes + SLACK);
    // SAFETY: the caller's obligation; all `bytes` are written.
    unsafe {
        let offsets = copy_all(strings, data.as_mut_ptr());
        data.set_len(bytes);
        let offsets = OffsetBuffer::new_unchecked(offsets.into());
        GenericByteArray::new_unchecked(offsets, data.into(), nulls)
    }
}

/// Lays the strings end to end, and gives their offsets.
///
/// # Safety
/// They are alive, and `to` has room for them and [`SLACK`].
unsafe fn copy_all<O: ArrowNativeType>(strings: &[duckdb_string_t], to: *mut u8) -> Vec<O> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("bmi2") {
        // SAFETY: the caller's obligation, and the check above.
        return unsafe { copy_masked(strings, to) };
    }
    // SAFETY: the caller's obligation.
    unsafe { copy_overlapping(strings, to) }
}

/// # Safety
/// As for [`copy_all`], on a processor with these features.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,bmi2")]
unsafe fn copy_masked<O: ArrowNativeType>(strings: &[duckdb_string_t], to: *mut u8) -> Vec<O> {
    use std::arch::x86_64::{_bzhi_u64, _mm512_maskz_loadu_epi8, _mm512_storeu_si512};
    // SAFETY: the caller's obligation. A masked load does not touch the bytes that it leaves out.
    unsafe {
        copy_each(strings, to, |from, to, len| {
            if len > SLACK {
                return to.copy_from_nonoverlapping(from, len);
            }
            let bytes = _mm512_maskz_loadu_epi8(_bzhi_u64(u64::MAX, len as u32), from.cast());
            _mm512_storeu_si512(to.cast(), bytes);
        })
    }
}

/// # Safety
/// As for [`copy_all`].
unsafe fn copy_overlapping<O: ArrowNativeType>(strings: &[duckdb_string_t], to: *mut u8) -> Vec<O> {
    const MOVE: usize = 16;
    const MOVES: usize = 5;
    // SAFETY: the caller's obligation. Each move ends within the string, or within its struct.
    unsafe {
        copy_each(strings, to, |from, to, len| {
            if len <= INLINE_BYTES {
                return to.copy_from_nonoverlapping(from, INLINE_BYTES);
            }
            if !(MOVE..=MOVES * MOVE).contains(&len) {
                return to.copy_from_nonoverlapping(from, len);
            }
            for at in (0..MOVES).map(|index| (index * MOVE).min(len - MOVE)) {
                to.add(at).copy_from_nonoverlapping(from.add(at), MOVE);
            }
        })
    }
}

/// # Safety
/// As for [`copy_all`].
#[inline(always)]
unsafe fn copy_each<O: ArrowNativeType>(
    strings: &[duckdb_string_t],
    to: *mut u8,
    copy: impl Fn(*const u8, *mut u8, usize),
) -> Vec<O> {
    let mut offsets = vec![O::usize_as(0); strings.len() + 1];
    let mut end = 0;
    for (string, offset) in strings.iter().zip(&mut offsets[1..]) {
        // SAFETY: the caller's obligation. Both forms of a string begin with the length.
        unsafe {
            let len = string.value.inlined.length as usize;
            let (inline, apart) = (
                string.value.inlined.inlined.as_ptr(),
                string.value.pointer.ptr,
            );
            let from = select_unpredictable(len <= INLINE_BYTES, inline, apart.cast_const());
            copy(from.cast(), to.add(end), len);
            end += len;
        }
        *offset = O::usize_as(end);
    }
    offsets
}

#[cfg(test)]
mod tests {
    use arrow_array::builder::make_view;

    use super::*;

    #[test]
    fn every_length_is_copied_whole_and_within_the_slack() {
        let text: Vec<u8> = (1..=200).collect();
        let lengths = (0..=text.len()).chain((0..text.len()).rev());
        let values: Vec<_> = lengths.map(|len| &text[..len]).collect();
        let address = text.as_ptr().expose_provenance() as u64;
        let words = |value: &&[u8]| from_view(make_view(value, 0, 0), &[address]);
        let words: Vec<_> = values.iter().map(words).collect();
        // SAFETY: those words are a string's layout.
        let strings = unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) };

        let joined = values.concat();
        for copy in [copy_all::<i32>, copy_overlapping::<i32>] {
            let mut data = vec![255; joined.len() + 2 * SLACK];
            // SAFETY: `text` is alive, and `data` has room.
            let offsets = unsafe { copy(strings, data.as_mut_ptr()) };
            let value = |&[start, end]: &[i32; 2]| &data[start as usize..end as usize];
            assert_eq!(Vec::from_iter(offsets.array_windows().map(value)), values);
            assert_eq!(data[joined.len() + SLACK..], [255; SLACK]);
        }
    }
}
