//! Wide reads that may run past the end of a value. The end costs no branch, because short rows
//! of mixed lengths would mispredict it.

use wide::{bytemuck, u8x16};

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

/// All ones in each lane whose byte is from `low` to `high`, else zero.
#[inline(always)]
pub fn bytes_within(block: u8x16, low: u8, high: u8) -> u8x16 {
    (block - u8x16::splat(low)).simd_le(u8x16::splat(high - low))
}

#[cfg(test)]
mod tests {
    use super::*;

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
