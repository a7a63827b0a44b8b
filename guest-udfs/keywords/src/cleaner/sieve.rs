//! Skips the text where no term can begin, which is nearly all of it.
//!
//! It passes over a whole column several times, in small loops with no branch on where words or rows
//! end. A processor cannot guess those, and a large loop runs out of registers.

use wasm_udf_scan::{BLOCK, CharSet, block_at, bytes_within, u8x16};

use super::alphabet::look_alikes;
use super::openings::{Opening, Openings, STOP};
use super::term::Term;
use super::words::{WINDOW, WordTester};

pub(super) struct Sieve {
    openings: Openings,
    /// The ASCII that neither stands for a letter nor opens a term. Byte `0xHL` is bit `H` of lane `L`.
    usual: u8x16,
    /// The other characters that open a term.
    openers: CharSet,
    /// The text in hand with all but ASCII letters blanked, and windows to spare.
    letters: Vec<[u8; WINDOW]>,
    /// These hold a bit for each of those bytes.
    is_letter: Vec<u64>,
    row_starts: Vec<u64>,
    starts: Vec<u64>,
    places: Vec<u64>,
    words: WordTester,
}

impl Sieve {
    /// `terms` are in order of skeleton.
    pub(super) fn new(terms: &[Term]) -> Self {
        let first_byte = |term: &Term| term.skeleton.as_bytes()[0];
        let is_usual = |&byte: &u8| {
            let opens_term = terms.binary_search_by_key(&byte, first_byte).is_ok();
            byte.is_ascii_alphabetic() || look_alikes(byte.into()).is_empty() && !opens_term
        };
        let mut usual = [0; BLOCK];
        for byte in (0..0x80).filter(is_usual) {
            usual[usize::from(byte % 16)] |= 1 << (byte / 16);
        }
        Self {
            openings: Openings::new(terms),
            usual: usual.into(),
            openers: CharSet::default(),
            letters: Vec::new(),
            is_letter: Vec::new(),
            row_starts: Vec::new(),
            starts: Vec::new(),
            places: Vec::new(),
            words: WordTester::new(),
        }
    }

    /// Finds a byte of each word or sign where a match may begin. The rows lie between `offsets`,
    /// which count from the first, and `opens_term` is asked about characters beyond ASCII.
    pub(super) fn sift(&mut self, text: &[u8], offsets: &[u32], opens_term: &dyn Fn(char) -> bool) {
        let windows = text.len() / WINDOW + 2;
        self.row_starts.clear();
        for bits in [&mut self.is_letter, &mut self.row_starts, &mut self.places] {
            bits.resize(windows, 0);
        }
        self.starts.resize(windows, 0);
        self.starts[windows - 1] = 0;
        self.letters
            .resize((windows + 1).max(self.letters.len()), [0; WINDOW]);
        if !self.classify(text) {
            self.pass_over_other_scripts(text, opens_term);
        }
        self.part_rows(offsets);
        self.find_word_starts();
        self.words.test(
            &self.letters,
            &self.starts,
            self.openings.filter(),
            &mut self.places,
        );
    }

    /// The first place that `sift` found from `at` on.
    #[inline]
    pub(super) fn next_place(&self, at: usize) -> Option<usize> {
        let (first, later) = self.places[at / WINDOW..].split_first()?;
        if first >> (at % WINDOW) != 0 {
            return Some(at + (first >> (at % WINDOW)).trailing_zeros() as usize);
        }
        let skipped = later.iter().position(|&bits| bits != 0)?;
        Some((at / WINDOW + 1 + skipped) * WINDOW + later[skipped].trailing_zeros() as usize)
    }

    /// What may begin at a place that `sift` found.
    #[inline]
    pub(super) fn opening_at(&self, place: usize) -> Option<Opening> {
        let word = self.letters.as_flattened()[place..].first_chunk();
        self.opening_of(u64::from_le_bytes(*word.expect("a window to spare")))
    }

    #[inline]
    pub(super) fn opening_of(&self, letters: u64) -> Option<Opening> {
        self.openings.get(letters)
    }

    /// Fills `letters` and `is_letter`, and gives `places` the bytes that a hash of letters cannot
    /// judge. Says whether all is ASCII.
    #[inline(never)]
    fn classify(&mut self, text: &[u8]) -> bool {
        const HIGH_BITS: u8x16 =
            u8x16::from_array([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]);

        let (usual, mut all) = (self.usual, u8x16::splat(0));
        let mut classify = |window: &[u8; WINDOW], letters: &mut [u8; WINDOW]| {
            let (mut is_letter, mut unusual) = (0, 0);
            let blocks = window
                .as_chunks::<BLOCK>()
                .0
                .iter()
                .zip(letters.as_chunks_mut().0);
            for ((&block, letters), index) in blocks.zip(0..) {
                let block = u8x16::from_array(block);
                let bits = |lanes: u8x16| u64::from(lanes.to_bitmask()) << (BLOCK * index);
                let lanes = bytes_within(block | u8x16::splat(0x20), b'a', b'z');
                *letters = lanes.select(block, u8x16::splat(STOP)).to_array();
                is_letter |= bits(lanes);
                let usual = usual.shuffle_zeroing(block & u8x16::splat(15))
                    & HIGH_BITS.shuffle_zeroing(block >> 4_u32);
                unusual |= bits(usual.simd_eq(u8x16::splat(0)));
                all |= block;
            }
            (is_letter, unusual)
        };
        let (whole, rest) = text.as_chunks::<WINDOW>();
        let mut last = [[b' '; WINDOW]; 2];
        last[0][..rest.len()].copy_from_slice(rest);
        for (windows, first) in [(whole, 0), (&last, whole.len())] {
            let bits = self.is_letter[first..]
                .iter_mut()
                .zip(&mut self.places[first..]);
            let outputs = self.letters[first..].iter_mut().zip(bits);
            for (window, (letters, (is_letter, places))) in windows.iter().zip(outputs) {
                (*is_letter, *places) = classify(window, letters);
            }
        }
        all.to_bitmask() == 0
    }

    /// A character beyond ASCII matters only if it opens a term, or goes on a word that might.
    #[inline(never)]
    fn pass_over_other_scripts(&mut self, text: &[u8], opens_term: &dyn Fn(char) -> bool) {
        let unusual = self.places.iter_mut().enumerate();
        for (index, places) in unusual.filter(|(_, places)| **places != 0) {
            let (mut beyond_ascii, mut first_bytes) = (0, 0);
            for lane in (0..WINDOW).step_by(BLOCK) {
                let block = block_at(text, index * WINDOW + lane);
                beyond_ascii |= u64::from(block.to_bitmask()) << lane;
                first_bytes |= u64::from((block & (block + block)).to_bitmask()) << lane;
            }
            let earlier = index
                .checked_sub(1)
                .map_or(0, |index| self.is_letter[index]);
            let after_letter = self.is_letter[index] << 1 | earlier >> (WINDOW - 1);
            let openers = self
                .openers
                .members(&text[index * WINDOW..], first_bytes, opens_term);
            *places = *places & !beyond_ascii | first_bytes & after_letter | openers;
        }
    }

    /// Stops each row's last word, and marks the start of the next row.
    #[inline(never)]
    fn part_rows(&mut self, offsets: &[u32]) {
        let (first, starts) = (offsets[0], bytemuck::cast_slice_mut(&mut self.row_starts));
        let letters = &mut self.letters.as_flattened_mut()[..starts.len() * 8];
        for &offset in offsets.iter().skip_while(|&&offset| offset == first) {
            let end = (offset - first) as usize;
            let bits: &mut u8 = &mut starts[end / 8];
            *bits |= 1 << (end % 8);
            letters[end - 1] |= STOP;
        }
    }

    /// Sets `starts` for the words that are long enough to open a term.
    #[inline(never)]
    fn find_word_starts(&mut self) {
        let [shortest_is_1, shortest_is_2] =
            [1, 2].map(|letters| u64::from(self.openings.shortest() <= letters).wrapping_neg());
        let goes_on = &mut self.row_starts;
        goes_on[0] = self.is_letter[0] & self.is_letter[0] << 1 & !goes_on[0];
        for (bits, [earlier, letters]) in
            goes_on[1..].iter_mut().zip(self.is_letter.array_windows())
        {
            *bits = letters & (letters << 1 | earlier >> (WINDOW - 1)) & !*bits;
        }
        let outputs = self.starts.iter_mut().zip(&mut self.places);
        for (((starts, places), letters), [goes_on, later]) in
            outputs.zip(&self.is_letter).zip(goes_on.array_windows())
        {
            let ahead = |bytes: usize| goes_on >> bytes | later << (WINDOW - bytes);
            let words = letters & !goes_on;
            *starts = words & (ahead(1) | shortest_is_1) & (ahead(2) | shortest_is_2);
            // A lone letter may start a spelled-out term, unless a longer word comes next.
            *places |= words & !(ahead(1) | ahead(3));
        }
    }
}
