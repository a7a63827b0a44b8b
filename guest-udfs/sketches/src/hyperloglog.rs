//! HyperLogLog. A sketch depends only on the set of its values, so parts merge to the very bytes
//! that the whole would give.

use serde::{Deserialize, Serialize};

use crate::format::{HYPERLOGLOG, check, hash};

/// Bits of the hash that choose a register. The standard error is 1.04 / sqrt(2^14), or 0.8%.
const PRECISION: u8 = 14;
const REGISTERS: usize = 1 << PRECISION;
const HIGHEST_RANK: u8 = 64 - PRECISION + 1;

/// An entry is this many bits of a hash, followed by the rank of the rest.
const ENTRY_PREFIX: u32 = 26;
const ENTRY_RANK: u32 = 32 - ENTRY_PREFIX;
const HIGHEST_ENTRY_RANK: u32 = 64 - ENTRY_PREFIX + 1;
const MOST_ENTRIES: usize = 2048;

const SPARSE: u8 = 0;
const DENSE: u8 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) enum Sketch {
    /// Distinct entries in order. Small groups stay small, and are counted almost exactly.
    Sparse(Vec<u32>),
    /// The highest rank that each register has seen.
    Dense(#[serde(with = "serde_bytes")] Box<[u8]>),
}

impl Default for Sketch {
    fn default() -> Self {
        Self::Sparse(Vec::new())
    }
}

impl Sketch {
    #[inline]
    pub(crate) fn add(&mut self, value: &str) {
        let hash = hash(value);
        let prefix = (hash >> (64 - ENTRY_PREFIX)) as u32;
        let rank = ((hash << ENTRY_PREFIX).leading_zeros() + 1).min(HIGHEST_ENTRY_RANK);
        self.insert(prefix << ENTRY_RANK | rank);
    }

    #[inline]
    fn insert(&mut self, entry: u32) {
        match self {
            Self::Dense(registers) => raise(registers, entry),
            Self::Sparse(entries) => {
                if let Err(at) = entries.binary_search(&entry) {
                    entries.insert(at, entry);
                }
                if entries.len() > MOST_ENTRIES {
                    self.merge(Self::Dense(vec![0; REGISTERS].into()));
                }
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Sparse(entries), other) if entries.is_empty() => *self = other,
            (_, Self::Sparse(entries)) => entries.into_iter().for_each(|entry| self.insert(entry)),
            (Self::Sparse(entries), Self::Dense(mut registers)) => {
                entries
                    .iter()
                    .for_each(|&entry| raise(&mut registers, entry));
                *self = Self::Dense(registers);
            }
            (Self::Dense(registers), Self::Dense(others)) => {
                for (register, other) in registers.iter_mut().zip(others) {
                    *register = other.max(*register);
                }
            }
        }
    }

    /// Otmar Ertl's estimator ("New cardinality estimation algorithms for HyperLogLog sketches",
    /// 2017), which needs no bias tables. Its correction for counts near 2^64 is left out.
    pub(crate) fn estimate(&self) -> i64 {
        let registers = match self {
            Self::Sparse(entries) => return entries.len() as i64,
            Self::Dense(registers) => registers,
        };
        let mut counts = [0u32; 256];
        registers
            .iter()
            .for_each(|&rank| counts[usize::from(rank)] += 1);
        let ranked = counts[1..=HIGHEST_RANK.into()].iter().rev();
        let weight = ranked.fold(0.0, |sum, &count| (sum + f64::from(count)) / 2.0);
        let size = REGISTERS as f64;
        let weight = weight + size * sigma(f64::from(counts[0]) / size);
        (size * size / (2.0 * std::f64::consts::LN_2 * weight)).round() as i64
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = HYPERLOGLOG.header();
        let header_size = bytes.len();
        match self {
            Self::Sparse(entries) => {
                bytes.extend([PRECISION, SPARSE]);
                bytes.extend(entries.iter().flat_map(|entry| entry.to_le_bytes()));
            }
            Self::Dense(registers) => {
                bytes.extend([PRECISION, DENSE]);
                bytes.extend_from_slice(registers);
            }
        }
        bytes.extend(check(&bytes[header_size..], 0));
        bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let sketch = match HYPERLOGLOG.open(bytes)?.split_last_chunk() {
            Some((body, &stored_check)) if stored_check == check(body, 0) => match body {
                [PRECISION, SPARSE, entries @ ..] => Self::read_sparse(entries),
                [PRECISION, DENSE, registers @ ..] => Self::read_dense(registers),
                _ => None,
            },
            _ => return Err(HYPERLOGLOG.damaged("its checksum is wrong")),
        };
        sketch.ok_or_else(|| HYPERLOGLOG.damaged("its content does not follow the format"))
    }

    fn read_sparse(bytes: &[u8]) -> Option<Self> {
        let (entries, []) = bytes.as_chunks() else {
            return None;
        };
        let entries: Vec<u32> = entries.iter().copied().map(u32::from_le_bytes).collect();
        let is_valid = entries.len() <= MOST_ENTRIES
            && entries.is_sorted_by(|a, b| a < b)
            && entries
                .iter()
                .all(|&entry| (1..=HIGHEST_ENTRY_RANK).contains(&rank_in(entry)));
        is_valid.then_some(Self::Sparse(entries))
    }

    fn read_dense(registers: &[u8]) -> Option<Self> {
        let highest = registers.iter().copied().fold(0, u8::max);
        let is_valid = registers.len() == REGISTERS && (1..=HIGHEST_RANK).contains(&highest);
        is_valid.then(|| Self::Dense(registers.into()))
    }
}

fn rank_in(entry: u32) -> u32 {
    entry % (1 << ENTRY_RANK)
}

/// Gives the entry's register the rank that its whole hash would.
#[inline]
fn raise(registers: &mut [u8], entry: u32) {
    const BETWEEN: u32 = ENTRY_PREFIX - PRECISION as u32;

    let rank = match (entry << PRECISION).leading_zeros() {
        zeros @ ..BETWEEN => zeros + 1,
        _ => BETWEEN + rank_in(entry),
    };
    let register = &mut registers[(entry >> (32 - PRECISION)) as usize];
    *register = (rank as u8).max(*register);
}

/// x + the sum of x^(2^k) * 2^(k - 1) over k from 1, for x below 1.
fn sigma(mut x: f64) -> f64 {
    let (mut sum, mut factor) = (x, 1.0);
    while x > 0.0 {
        x *= x;
        sum += x * factor;
        factor *= 2.0;
    }
    sum
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn sketch(values: Range<u32>) -> Sketch {
        let mut sketch = Sketch::default();
        values.for_each(|value| sketch.add(&value.to_string()));
        sketch
    }

    #[test]
    fn small_sets_are_small_and_exact() {
        for count in [0, 1, 2, 100, 2048] {
            assert_eq!(sketch(0..count).estimate(), count.into());
            assert_eq!(sketch(0..count).to_bytes().len(), 11 + 4 * count as usize);
        }
    }

    #[test]
    fn large_sets_are_within_three_standard_errors() {
        for count in [2049, 5000, 20_000, 45_000, 100_000, 500_000] {
            let error = sketch(0..count).estimate() as f64 / f64::from(count) - 1.0;
            assert!(error.abs() < 0.025, "{error} at {count}");
        }
    }

    #[test]
    fn stored_parts_merge_to_the_same_bytes() {
        let sizes = [0, 10, 1500, 2048, 2049, 6000];
        for (left, right) in sizes
            .into_iter()
            .flat_map(|left| sizes.map(|right| (left, right)))
        {
            let stored = |values| Sketch::from_bytes(&sketch(values).to_bytes()).unwrap();
            let mut merged = stored(0..left);
            merged.merge(stored(left / 2..left / 2 + right));
            assert!(merged.to_bytes() == sketch(0..left.max(left / 2 + right)).to_bytes());
        }
    }

    #[test]
    fn damage_is_an_error() {
        for bytes in [sketch(0..20).to_bytes(), sketch(0..3000).to_bytes()] {
            for at in (0..100.min(bytes.len())).chain(bytes.len() - 8..bytes.len()) {
                assert!(Sketch::from_bytes(&bytes[..at]).is_err());
                let mut damaged = bytes.clone();
                damaged[at] ^= 1 << (at % 8);
                assert!(Sketch::from_bytes(&damaged).is_err(), "byte {at}");
            }
        }
    }

    #[test]
    fn a_right_checksum_does_not_excuse_wrong_content() {
        for wrong in [
            Sketch::Sparse(vec![129, 65]),
            Sketch::Sparse(vec![64]),
            Sketch::Dense([1; 100].into()),
            Sketch::Dense([0; REGISTERS].into()),
            Sketch::Dense([52; REGISTERS].into()),
        ] {
            let error = Sketch::from_bytes(&wrong.to_bytes()).err().unwrap();
            assert!(error.contains("does not follow the format"), "{error}");
        }
    }
}
