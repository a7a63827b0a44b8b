//! Skips the text where no term can begin, which is nearly all of it.
//!
//! It takes a whole column at once, since a loop that ends with each short row would spend its time
//! on mispredicted branches.

use wasm_udf_scan::{BLOCK, bytes_within, u8x16};

use super::alphabet::look_alikes;

/// Bytes are classified this many at a time, a bit each.
const WINDOW: usize = 64;
/// How many of a word's letters are hashed.
const KEY: usize = 8;
/// Windows overlap, so that each word's key lies within the window where the word starts.
const STEP: usize = WINDOW - KEY;
const BITS_PER_TERM: usize = 128;

/// The bits of an ASCII letter that do not depend on its case.
const LETTER_BITS: u8 = 0x1f;

/// Makes a key of a word's first 8 bytes, given a bit for each that goes on the word.
static KEY_MASKS: [u64; 256] = {
    let mut masks = [0; 256];
    let mut bits = 0;
    while bits < masks.len() {
        let length = (bits | 1).trailing_ones();
        masks[bits] = u64::from_le_bytes([LETTER_BITS; KEY]) >> (64 - 8 * length);
        bits += 1;
    }
    masks
};

pub(super) struct Sieve {
    /// A bit for the hash of the ASCII letters that each term starts with. Its length is a power
    /// of two.
    openings: Box<[u32]>,
    /// The bytes that neither stand for a letter nor open a term. Byte `0xHL` is bit `H` of lane `L`.
    usual: u8x16,
}

impl Sieve {
    pub(super) fn new<'a>(folded_terms: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let words = (folded_terms.len().max(32) * (BITS_PER_TERM / 32)).next_power_of_two();
        let mut openings: Box<[u32]> = vec![0; words].into();
        let mut usual = [0; BLOCK];
        for byte in (0..0x80).filter(|&byte| look_alikes(char::from(byte)).is_empty()) {
            usual[usize::from(byte % 16)] |= 1 << (byte / 16);
        }
        for term in folded_terms {
            let in_ascii = term.chars().map(|c| if c == 'ı' { 'i' } else { c });
            let letters = in_ascii.take_while(char::is_ascii_lowercase).take(KEY);
            let place_letter = |key, (c, at)| key | u64::from(c as u8 & LETTER_BITS) << (8 * at);
            match (letters.zip(0..).fold(0, place_letter), term.as_bytes()[0]) {
                (0, byte) => {
                    usual[usize::from(byte % 16)] &= !1_u8.unbounded_shl((byte / 16).into())
                }
                (key, _) => {
                    let (index, bit) = place(key, words);
                    openings[index] |= 1 << bit;
                }
            }
        }
        Self {
            openings,
            usual: usual.into(),
        }
    }

    /// Calls `visit`, in order, with a byte of each word or sign where a match may begin. `visit`
    /// says where to go on from. `row_starts` has a bit for each byte of `text`, and a window more.
    #[inline(always)]
    pub(super) fn scan(
        &self,
        text: &[u8],
        row_starts: &[u8],
        mut visit: impl FnMut(usize) -> usize,
    ) {
        let (mut at, mut resume, mut after_letter) = (0, 0, 0);
        let mut last_window = [0; WINDOW];
        while at < text.len() {
            let window = text[at..].first_chunk().unwrap_or_else(|| {
                last_window = [0; WINDOW];
                last_window[..text.len() - at].copy_from_slice(&text[at..]);
                &last_window
            });
            let row_starts = row_starts[at / 8..]
                .first_chunk()
                .expect("a window of spare bits");
            let mut places =
                self.places(window, u64::from_le_bytes(*row_starts), &mut after_letter);
            while places != 0 {
                let place = at + places.trailing_zeros() as usize;
                if place >= resume {
                    resume = visit(place);
                }
                places &= u64::MAX.unbounded_shl((resume - at) as u32);
            }
            at += STEP;
        }
    }

    /// A bit for each place in the window's first `STEP` bytes that needs a closer look.
    #[inline(always)]
    fn places(&self, window: &[u8; WINDOW], row_starts: u64, after_letter: &mut u64) -> u64 {
        const OWN: u64 = (1 << STEP) - 1;

        let (letters, unusual) = self.classify(window);
        let goes_on = letters & (letters << 1 | *after_letter) & !row_starts;
        *after_letter = letters >> (STEP - 1) & 1;
        let mut words = letters & !goes_on & OWN;
        // A lone letter may start a spelled-out term, unless a longer word comes next.
        let mut places = unusual & OWN | words & !(goes_on >> 1 | goes_on >> 3);

        while words != 0 {
            let offset = (words.trailing_zeros() as usize).min(STEP);
            let bytes = u64::from_le_bytes(*window[offset..].first_chunk().expect("a key's room"));
            let key = bytes & KEY_MASKS[usize::from((goes_on >> offset) as u8)];
            let (index, bit) = place(key, self.openings.len());
            places |= u64::from(self.openings[index] >> bit & 1) << offset;
            words &= words - 1;
        }
        places
    }

    /// A bit for each ASCII letter, and one for each byte that a hash of letters cannot judge.
    #[inline(always)]
    fn classify(&self, window: &[u8; WINDOW]) -> (u64, u64) {
        const HIGH_BITS: u8x16 =
            u8x16::from_array([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]);

        let (mut letters, mut unusual) = (0, 0);
        for (&block, index) in window.as_chunks::<BLOCK>().0.iter().zip(0..) {
            let block = u8x16::from_array(block);
            let bits = |lanes: u8x16| u64::from(lanes.to_bitmask()) << (BLOCK * index);
            letters |= bits(bytes_within(block | u8x16::splat(0x20), b'a', b'z'));
            let usual = self.usual.shuffle_zeroing(block & u8x16::splat(15))
                & HIGH_BITS.shuffle_zeroing(block >> 4_u32);
            unusual |= bits(usual.simd_eq(u8x16::splat(0)));
        }
        (letters, unusual)
    }
}

/// The word and the bit for a key, in a table of `words` words.
#[inline(always)]
fn place(key: u64, words: usize) -> (usize, u32) {
    // A product's low bits know nothing of the last letters, so those come from its top.
    let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 37) as usize & (words - 1), (hash >> 59) as u32)
}
