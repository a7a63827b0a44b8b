//! A Bloom filter in blocks. A lookup reads and checks one block, so it takes the same time in a
//! filter of any size, and damage can never turn into a wrong answer.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::format::{BLOOM, CHECK_SIZE, check, hash};

/// With `PROBES`, this makes about one absent value in 200 seem present.
const BITS_PER_VALUE: usize = 12;
const PROBES: u8 = 7;
/// With its check, a full block fills a cache line.
const LARGEST_BLOCK: usize = 60;
const SMALLEST_BLOCK: usize = 4;

/// The values so far. A filter's size is fixed only at the end, when their number is known: a size
/// chosen in advance would waste space on small groups and say yes to everything for large ones.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Builder {
    hashes: HashSet<u64, foldhash::fast::RandomState>,
}

impl Builder {
    #[inline]
    pub(crate) fn add(&mut self, value: &str) {
        self.hashes.insert(hash(value));
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        if other.hashes.len() > self.hashes.len() {
            std::mem::swap(self, &mut other);
        }
        self.hashes.extend(other.hashes);
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let size = (self.hashes.len() as u64 * BITS_PER_VALUE as u64).div_ceil(8) as usize;
        let shape = Shape {
            probes: PROBES,
            block_size: size.clamp(SMALLEST_BLOCK, LARGEST_BLOCK) as u8,
            blocks: size.div_ceil(LARGEST_BLOCK).max(1) as u32,
        };
        let mut bytes = BLOOM.header();
        bytes.extend(shape.to_bytes());
        let header_size = bytes.len();
        bytes.resize(header_size + shape.blocks as usize * shape.stride(), 0);

        let blocks = &mut bytes[header_size..];
        for &hash in &self.hashes {
            let block = &mut blocks[shape.block_of(hash) as usize * shape.stride()..];
            shape
                .bits_of(hash)
                .for_each(|(byte, bit)| block[byte] |= bit);
        }
        for (block, index) in blocks.chunks_exact_mut(shape.stride()).zip(0..) {
            let (bits, stored_check) = block.split_at_mut(shape.block_size.into());
            stored_check.copy_from_slice(&shape.check(bits, index));
        }
        bytes
    }
}

/// Whether `value` may be among those that `filter` was made from.
#[inline]
pub(crate) fn contains(filter: &[u8], value: &str) -> Result<bool, String> {
    let (shape, blocks) =
        Shape::split(BLOOM.open(filter)?).ok_or_else(|| BLOOM.damaged("its length is wrong"))?;
    let hash = hash(value);
    let index = shape.block_of(hash);
    let block = &blocks[index as usize * shape.stride()..][..shape.stride()];
    let (bits, stored_check) = block.split_at(shape.block_size.into());
    if stored_check != shape.check(bits, index) {
        return Err(BLOOM.damaged("a checksum is wrong"));
    }
    Ok(shape
        .bits_of(hash)
        .fold(true, |all, (byte, bit)| all & (bits[byte] & bit != 0)))
}

#[derive(Clone, Copy)]
struct Shape {
    probes: u8,
    block_size: u8,
    blocks: u32,
}

impl Shape {
    fn to_bytes(self) -> impl Iterator<Item = u8> {
        [self.probes, self.block_size]
            .into_iter()
            .chain(self.blocks.to_le_bytes())
    }

    /// The shape at the start of `body` and the blocks after it, if they fit it.
    fn split(body: &[u8]) -> Option<(Self, &[u8])> {
        let (&[probes, block_size], rest) = body.split_first_chunk()?;
        let (&count, blocks) = rest.split_first_chunk()?;
        let shape = Self {
            probes,
            block_size,
            blocks: u32::from_le_bytes(count),
        };
        let size = u64::from(shape.blocks) * shape.stride() as u64;
        (block_size > 0 && shape.blocks > 0 && size == blocks.len() as u64)
            .then_some((shape, blocks))
    }

    fn stride(self) -> usize {
        usize::from(self.block_size) + CHECK_SIZE
    }

    fn block_of(self, hash: u64) -> u32 {
        scale(hash, self.blocks)
    }

    /// The byte and the mask of each bit that a value sets in its block.
    fn bits_of(self, mut hash: u64) -> impl Iterator<Item = (usize, u8)> {
        (0..self.probes).map(move |_| {
            hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let bit = scale(hash, 8 * u32::from(self.block_size));
            (bit as usize / 8, 1 << (bit % 8))
        })
    }

    /// The seed ties a block to its place and to the header.
    fn check(self, bits: &[u8], index: u32) -> [u8; CHECK_SIZE] {
        check(bits, u64::from(self.probes) << 32 | u64::from(index))
    }
}

/// The high half of `hash`, scaled to lie below `count`.
fn scale(hash: u64, count: u32) -> u32 {
    (((hash >> 32) * u64::from(count)) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn builder(values: Range<u32>) -> Builder {
        let mut builder = Builder::default();
        values.for_each(|value| builder.add(&value.to_string()));
        builder
    }

    #[test]
    fn every_size_holds_its_values_and_few_others() {
        for count in [0, 1, 3, 10, 40, 41, 1000, 50_000] {
            let filter = builder(0..count).to_bytes();
            let found = |values: Range<u32>| {
                values
                    .filter(|value| contains(&filter, &value.to_string()).unwrap())
                    .count()
            };
            assert_eq!(found(0..count), count as usize);
            let false_positives = found(count..count + 20_000);
            assert!(
                false_positives < 200,
                "{false_positives} with {count} values"
            );
            assert!(filter.len() <= 19 + 4 * count.min(40) as usize + 2 * count as usize);
        }
    }

    #[test]
    fn parts_merge_to_the_same_bytes() {
        let mut merged = builder(0..300);
        merged.merge(builder(200..1000));
        assert_eq!(merged.to_bytes(), builder(0..1000).to_bytes());
    }

    #[test]
    fn damage_is_an_error_and_never_a_wrong_answer() {
        let filter = builder(0..100).to_bytes();
        for at in 0..filter.len() {
            assert!(contains(&filter[..at], "1").is_err());
            let mut damaged = filter.clone();
            damaged[at] ^= 1 << (at % 8);
            let answers: Vec<_> = (0..100)
                .map(|value| contains(&damaged, &value.to_string()))
                .collect();
            assert!(answers.iter().any(Result::is_err), "byte {at}");
            assert!(!answers.contains(&Ok(false)), "byte {at}");
        }
    }
}
