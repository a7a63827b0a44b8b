//! Wide reads that may run past the end of a value. The end costs no branch, because short rows
//! of mixed lengths would mispredict it.

use wide::{bytemuck, i8x16, u8x16};

/// The bytes in one SIMD block.
pub const BLOCK: usize = 16;

const POSITIONS: u8x16 = u8x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/// The 16 bytes from `at` on, with zeros past the end.
#[inline(always)]
pub fn block_at(bytes: &[u8], at: usize) -> u8x16 {
    let from = at.min(bytes.len().saturating_sub(BLOCK));
    match bytes[from..].first_chunk() {
        Some(&block) => {
            let overrun = (at - from).min(BLOCK) as u8;
            u8x16::from_array(block).shuffle_zeroing(POSITIONS + u8x16::splat(overrun))
        }
        None => bytemuck::cast([word_at(bytes, at), word_at(bytes, at + 8)].map(u64::to_le)),
    }
}

/// The 8 bytes from `at` on, first byte lowest, with zeros past the end.
#[inline(always)]
pub fn word_at(bytes: &[u8], at: usize) -> u64 {
    let from = at.min(bytes.len().saturating_sub(8));
    let word = match bytes[from..].first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => short_word(bytes),
    };
    word.unbounded_shr(8 * (at - from).min(8) as u32)
}

/// Up to 7 bytes as a word, from reads that overlap.
#[inline(always)]
fn short_word(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let (head, tail) = (u32::from_le_bytes(head), u32::from_le_bytes(tail));
        u64::from(head) | u64::from(tail) << (8 * (length - 4))
    } else if length > 0 {
        let placed = |at: usize| u64::from(bytes[at]) << (8 * at);
        placed(0) | placed(length / 2) | placed(length - 1)
    } else {
        0
    }
}

/// All ones in each lane whose byte is from `low` to `high`, else zero. Both are ASCII.
#[inline(always)]
pub fn bytes_within(block: u8x16, low: u8, high: u8) -> u8x16 {
    // With the range moved to the top of the signed bytes, one comparison does.
    let moved: i8x16 = bytemuck::cast(block + u8x16::splat(127 - high));
    bytemuck::cast(moved.simd_gt(i8x16::splat(126 - (high - low) as i8)))
}

/// How many of the first bytes are ASCII.
#[inline]
pub fn ascii_prefix(bytes: &[u8]) -> usize {
    const STRIDE: usize = 4 * BLOCK;
    let is_ascii = |stride: &&[u8; STRIDE]| {
        let blocks = stride
            .as_chunks()
            .0
            .iter()
            .map(|&block| u8x16::from_array(block));
        blocks
            .fold(u8x16::splat(0), |all, block| all | block)
            .to_bitmask()
            == 0
    };
    let mut at = bytes.as_chunks().0.iter().take_while(is_ascii).count() * STRIDE;
    while at < bytes.len() {
        match block_at(bytes, at).to_bitmask() {
            0 => at += BLOCK,
            others => return at + others.trailing_zeros() as usize,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hold_their_bytes_alone() {
        for (low, high) in [(0, 0), (0, 127), (b'\t', b'\r'), (b'a', b'z'), (127, 127)] {
            for byte in 0..=u8::MAX {
                let lane = bytes_within(u8x16::splat(byte), low, high).to_array()[0];
                assert_eq!(lane, u8::from((low..=high).contains(&byte)) * 255);
            }
        }
    }

    #[test]
    fn the_ascii_prefix_ends_at_the_first_other_byte() {
        for length in 0..200 {
            let prefix = "a".repeat(length);
            assert_eq!(ascii_prefix(prefix.as_bytes()), length);
            assert_eq!(
                ascii_prefix(format!("{prefix}é{prefix}é").as_bytes()),
                length
            );
        }
    }

    #[test]
    fn reads_are_zero_past_the_end() {
        for length in 0..40 {
            let bytes: Vec<u8> = (1..=length).collect();
            let mut padded = bytes.clone();
            padded.resize(400, 0);
            for at in 0..300 {
                assert_eq!(block_at(&bytes, at).to_array(), padded[at..at + BLOCK]);
                assert_eq!(word_at(&bytes, at).to_le_bytes(), padded[at..at + 8]);
            }
        }
    }
}
