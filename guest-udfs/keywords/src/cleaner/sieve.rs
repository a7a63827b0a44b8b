//! Skips the text where no term can begin, which is nearly all of it.

use wasm_udf_scan::{BLOCK, block_at, bytes_within, u8x16, word_at};

use super::alphabet::look_alikes;

/// Bytes are classified this many at a time, a bit each.
const WINDOW: usize = 64;
/// How many of a word's letters are hashed.
const KEY: usize = 8;
const BITS_PER_TERM: usize = 64;

pub(super) struct Sieve {
    /// A bit for the hash of the ASCII letters that each term starts with.
    openings: Box<[u64]>,
    /// The bytes that a hash of letters cannot judge, at the start of a word or inside it.
    unusual: [bool; 256],
}

impl Sieve {
    pub(super) fn new<'a>(folded_terms: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let bits = (folded_terms.len().max(BITS_PER_TERM) * BITS_PER_TERM).next_power_of_two();
        let is_unusual = |byte| byte >= 0x80 || !look_alikes(char::from(byte as u8)).is_empty();
        let mut sieve = Self {
            openings: vec![0; bits / 64].into(),
            unusual: std::array::from_fn(is_unusual),
        };
        for term in folded_terms {
            let in_ascii = term.chars().map(|c| if c == 'ı' { 'i' } else { c });
            let letters = in_ascii.take_while(char::is_ascii_lowercase).take(KEY);
            match letters
                .zip(0..)
                .fold(0, |key, (c, at)| key | u64::from(c) << (8 * at))
            {
                0 => sieve.unusual[usize::from(term.as_bytes()[0])] = true,
                key => {
                    let (index, bit) = sieve.place(key);
                    sieve.openings[index] |= bit;
                }
            }
        }
        sieve
    }

    #[inline(always)]
    fn place(&self, key: u64) -> (usize, u64) {
        let hash = (key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let index = (hash >> 32) as usize & (self.openings.len() - 1);
        (index, 1 << (hash >> 58))
    }

    /// The first character from `at` on where a match may begin.
    #[inline(always)]
    pub(super) fn next_candidate(&self, text: &[u8], mut at: usize) -> Option<usize> {
        // Windows overlap, so that each word's key lies within the window where the word starts.
        const STEP: usize = WINDOW - KEY;

        if *text.get(at)? >= 0xc0 {
            return Some(at);
        }
        while at < text.len() {
            let (letters, mut starts) = classify(text, at);
            starts &= (1 << STEP) - 1;
            while starts != 0 {
                let offset = starts.trailing_zeros() as usize;
                if self.may_match(word_at(text, at + offset), letters >> offset) {
                    return Some(at + offset);
                }
                starts &= starts - 1;
            }
            at += STEP;
        }
        None
    }

    /// Judges a place by its first 8 bytes, and a bit for each that is a letter.
    #[inline(always)]
    fn may_match(&self, bytes: u64, letters: u64) -> bool {
        let length = (letters as u8).trailing_ones();
        let key = (bytes | 0x2020_2020_2020_2020) & !u64::MAX.unbounded_shl(8 * length);
        let (index, bit) = self.place(key);
        let next_byte = bytes.unbounded_shr(8 * length) as u8;
        // A lone letter may start a spelled-out term, unless a longer word comes next.
        let may_be_spelled = (length == 1) & (letters & 0b1100 != 0b1100);
        (self.openings[index] & bit != 0) | self.unusual[usize::from(next_byte)] | may_be_spelled
    }
}

/// For the window at `at`: which bytes are ASCII letters, and which begin a visible character that
/// does not go on an ASCII word.
#[inline(always)]
fn classify(text: &[u8], at: usize) -> (u64, u64) {
    let (mut letters, mut digits, mut visible) = (0, 0, 0);
    for offset in [0, BLOCK, 2 * BLOCK, 3 * BLOCK] {
        let block = block_at(text, at + offset);
        let bits = |lanes: u8x16| u64::from(lanes.to_bitmask()) << offset;
        letters |= bits(bytes_within(block | u8x16::splat(0x20), b'a', b'z'));
        digits |= bits(bytes_within(block, b'0', b'9'));
        visible |= bits(bytes_within(block, b'!', b'~') | bytes_within(block, 0xc0, 0xff));
    }
    let words = letters | digits;
    (letters, visible & !(words & words << 1))
}
