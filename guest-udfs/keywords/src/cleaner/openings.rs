//! How the terms begin: the keys of their first words.

use bytemuck::cast;
use rustc_hash::FxHashMap;
use wasm_udf_scan::{i16x8, u8x16, u32x4, u64x2};

use super::term::Term;

/// How many of a word's ASCII letters make its key.
pub(super) const KEY: usize = 8;
/// The bits of an ASCII letter that do not depend on its case.
const LETTER_BITS: u8 = 0x1f;

/// Marks a byte that no word goes on after.
pub(super) const STOP: u8 = 0x80;

const FILTER_WORDS_A_KEY: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    /// The only term with this key is a word of this many ASCII letters, all in the key.
    Word(u8),
    Other,
}

pub(super) struct Openings {
    exact: FxHashMap<u64, Opening>,
    /// A Bloom filter with each key's four bits in one word. Its length is a power of two.
    filter: Box<[u32]>,
    shortest: usize,
}

impl Openings {
    pub(super) fn new(terms: &[Term]) -> Self {
        let mut exact = FxHashMap::<u64, _>::default();
        exact.reserve(terms.len());
        for term in terms {
            let in_ascii = term
                .folded()
                .chars()
                .map(|c| if c == 'ı' { 'i' } else { c });
            let letters = in_ascii.take_while(char::is_ascii_lowercase).take(KEY);
            let place_letter = |key, (c, at)| key | u64::from(c as u8 & LETTER_BITS) << (8 * at);
            let opening = match term.folded().len() {
                length @ 2..=KEY if term.is_ascii_word() => Opening::Word(length as u8),
                _ => Opening::Other,
            };
            exact
                .entry(letters.zip(0..).fold(0, place_letter))
                .and_modify(|shared| *shared = Opening::Other)
                .or_insert(opening);
        }
        let words = (exact.len().max(32) * FILTER_WORDS_A_KEY).next_power_of_two();
        let mut openings = Self {
            filter: vec![0; words].into(),
            shortest: exact
                .keys()
                .filter_map(|key| key.checked_ilog2())
                .min()
                .map_or(KEY, |bit| bit as usize / 8 + 1),
            exact,
        };
        for &key in openings.exact.keys() {
            let Probe { indexes, bits } = openings.filter().probe([u64x2::splat(key); 2]);
            openings.filter[indexes[0] as usize] |= bits.to_array()[0];
        }
        openings
    }

    /// The fewest letters in a key.
    pub(super) fn shortest(&self) -> usize {
        self.shortest
    }

    /// What may open with these bytes, which end as for [`keys_of`].
    #[inline]
    pub(super) fn get(&self, word: u64) -> Option<Opening> {
        match keys_of(u64x2::splat(word)).to_array()[0] {
            // A sign, or a lone letter.
            ..=0xff => Some(Opening::Other),
            key => self.exact.get(&key).copied(),
        }
    }

    #[inline(always)]
    pub(super) fn filter(&self) -> Filter<'_> {
        Filter {
            words: &self.filter,
            last: u32x4::splat(self.filter.len() as u32 - 1),
        }
    }
}

/// The letters in each lane's bytes, up to the first that has [`STOP`].
#[inline(always)]
fn keys_of(words: u64x2) -> u64x2 {
    let [stops, letter_bits] = [STOP, LETTER_BITS].map(|byte| cast::<_, u64x2>(u8x16::splat(byte)));
    words & letter_bits & ((words & stops) - u64x2::splat(1))
}

/// Rules out all but about one in 350 other keys, four at a time.
#[derive(Clone, Copy)]
pub(super) struct Filter<'a> {
    words: &'a [u32],
    last: u32x4,
}

impl Filter<'_> {
    #[inline(always)]
    fn probe(self, keys: [u64x2; 2]) -> Probe {
        const BITS: u8x16 =
            u8x16::from_array([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]);
        const WEIGHTS: u64x2 = u64x2::splat(0xc5eb_4a77_9e37_79b1);

        // With a weight for each pair of letters, even the low bits know of the last letters.
        let weigh = |keys| cast::<_, [u32; 4]>(cast::<_, i16x8>(keys).dot(cast(WEIGHTS)));
        let [a, b] = keys.map(weigh);
        let half = |at: usize| u32x4::from_array([a[at], a[at + 2], b[at], b[at + 2]]);
        let hash = half(0) + half(1);
        let indexes = hash >> 11_u32 & self.last;
        let bits = BITS.shuffle_zeroing(cast::<_, u8x16>(hash) & u8x16::splat(7));
        Probe {
            indexes: indexes.to_array(),
            bits: cast(bits),
        }
    }

    /// Where to look for four words, which end as for [`keys_of`].
    #[inline(always)]
    pub(super) fn probe_words(self, [a, b, c, d]: [u64; 4]) -> Probe {
        self.probe([[a, b], [c, d]].map(|pair| keys_of(pair.into())))
    }

    /// A bit for each of the words that may open a term.
    #[inline(always)]
    pub(super) fn passes(self, probe: &Probe) -> u32 {
        // SAFETY: no index is above `last`.
        let word = |index: u32| unsafe { *self.words.get_unchecked(index as usize) };
        let words = probe.indexes.map(word);
        (u32x4::from_array(words) & probe.bits)
            .simd_eq(probe.bits)
            .to_bitmask()
    }
}

/// Four keys' words in the filter that made it, and their bits there.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    indexes: [u32; 4],
    bits: u32x4,
}
