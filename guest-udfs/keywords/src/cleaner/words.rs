//! Tests every word of a text against the terms' openings, eight at a time.
//!
//! Hashing and looking up are two loops: in one, the processor would wait on its long chains.

use std::array;

use wasm_udf_scan::{BLOCK, u8x16};

use super::openings::{Filter, KEY, Probe};

/// A word of a bitmap has a bit for each of this many bytes.
pub(super) const WINDOW: usize = 64;
/// About what a window of prose holds.
const GROUP_WORDS: usize = 8;
const GROUPS: usize = 64;

/// The next words from `at` on, and where the filter would have them.
#[derive(Clone, Copy, Default)]
struct Group {
    at: usize,
    starts: u64,
    probes: [Probe; GROUP_WORDS / 4],
}

pub(super) struct WordTester(Box<[Group; GROUPS]>);

impl WordTester {
    pub(super) fn new() -> Self {
        Self(Box::new([Group::default(); GROUPS]))
    }

    /// Sets the bit in `places` for each of `starts` whose word passes the filter. `starts` has a
    /// window more than the text, and `letters` two.
    pub(super) fn test(
        &mut self,
        letters: &[[u8; WINDOW]],
        starts: &[u64],
        filter: Filter<'_>,
        places: &mut [u64],
    ) {
        let mut at = 0;
        loop {
            let count = hash(letters, starts, &mut at, filter, &mut self.0);
            look_up(&self.0[..count], filter, places);
            if count < GROUPS {
                return;
            }
        }
    }
}

/// Fills groups from `next` on, and gives their number.
#[inline(never)]
fn hash(
    letters: &[[u8; WINDOW]],
    starts: &[u64],
    next: &mut usize,
    filter: Filter<'_>,
    groups: &mut [Group; GROUPS],
) -> usize {
    assert!(!starts.is_empty() && starts.len() < letters.len());
    let (mut at, end) = (*next, (starts.len() - 1) * WINDOW);
    let (bits, letters) = (starts.as_ptr(), letters.as_ptr());
    for (count, group) in groups.iter_mut().enumerate() {
        if at >= end {
            return count;
        }
        // SAFETY: after `end`, one window of `starts` is left and two of `letters`.
        let (starts, letters) = unsafe {
            (
                bits.byte_add(at / 8).read_unaligned(),
                &*letters.byte_add(at).cast::<[u8; WINDOW + KEY]>(),
            )
        };
        let starts = starts >> (at % 8);
        // The first bit that was not read.
        let reach = 1 << (WINDOW - at % 8 - 1) << 1;
        let mut rest = starts;
        // Where the words run out, it reads on after the window.
        let mut next_word = |_| {
            let word = letters[rest.trailing_zeros() as usize..].first_chunk();
            rest &= rest.wrapping_sub(1);
            u64::from_le_bytes(*word.expect("a key's room"))
        };
        let probes = array::from_fn(|_| filter.probe_words(array::from_fn(&mut next_word)));
        *group = Group { at, starts, probes };
        at += (rest | reach).trailing_zeros() as usize;
    }
    *next = at;
    GROUPS
}

/// The first loop has no branch on what it finds, so its reads of the filter overlap.
#[inline(never)]
fn look_up(groups: &[Group], filter: Filter<'_>, places: &mut [u64]) {
    let mut passed = [0; GROUPS];
    for (group, passed) in groups.iter().zip(&mut passed) {
        let add = |passed: u32, probe| passed << 4 | filter.passes(probe);
        *passed = group.probes.iter().rfold(0, add) as u8;
    }
    let add = |empty: u64, &block| {
        let lanes = u8x16::from_array(block).simd_eq(u8x16::splat(0));
        empty << BLOCK | u64::from(lanes.to_bitmask())
    };
    let mut left = !passed.as_chunks().0.iter().rfold(0, add);
    while left != 0 {
        let index = left.trailing_zeros() as usize;
        left &= left - 1;
        let Group { at, starts, .. } = groups[index];
        let found = chosen_bits(starts, passed[index]);
        places[at / WINDOW] |= found << (at % WINDOW);
        places[at / WINDOW + 1] |= found >> 1 >> (WINDOW - 1 - at % WINDOW);
    }
}

/// Keeps the nth lowest one of `bits` where bit n of `choice` is set.
#[inline(always)]
fn chosen_bits(mut bits: u64, choice: u8) -> u64 {
    let mut chosen = 0;
    for index in 0..u8::BITS {
        let higher = bits & bits.wrapping_sub(1);
        chosen |= (bits ^ higher) & u64::from(choice >> index & 1).wrapping_neg();
        bits = higher;
    }
    chosen
}
