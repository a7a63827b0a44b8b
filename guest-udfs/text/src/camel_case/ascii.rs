//! Converts ASCII 16 bytes at a time, with no branch on where words or rows end, which a processor
//! cannot guess.

use wasm_udf::{ColumnWriter, TextWriter};
use wasm_udf_scan::{BLOCK, block_at, bytes_within, u8x16};

const CASE_BIT: u8 = 0x20;

/// For each set of 8 bits, the positions of the ones, a byte each.
static KEPT_POSITIONS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut bits = 0;
    while bits < table.len() {
        let (mut rest, mut kept) = (bits, 0);
        while rest != 0 {
            table[bits][kept] = rest.trailing_zeros() as u8;
            rest &= rest - 1;
            kept += 1;
        }
        bits += 1;
    }
    table
};

/// Writes the letters and digits of `block` to the start of `out`, and gives a bit for each.
/// The last lane of `separators` says whether one comes before the block, and is left for the next.
#[inline(always)]
pub(super) fn convert_block(block: u8x16, separators: &mut u8x16, out: &mut [u8; BLOCK]) -> u16 {
    const ONE_EARLIER: u8x16 =
        u8x16::from_array([16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]);
    const LAST_FIRST: u8x16 = u8x16::from_array([
        15, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16,
    ]);

    // Digits have the case bit set already.
    let lower = block | u8x16::splat(CASE_BIT);
    let letters = bytes_within(lower, b'a', b'z');
    let kept = letters | bytes_within(block, b'0', b'9');
    let starts_word = (!kept).shuffle_zeroing(ONE_EARLIER) | separators.shuffle_zeroing(LAST_FIRST);
    *separators = !kept;
    let cased = lower ^ (letters & starts_word & u8x16::splat(CASE_BIT));

    let bits = kept.to_bitmask() as u16;
    let [low, high] = bits.to_le_bytes();
    for (bits, first_lane, at) in [(low, 0, 0), (high, 8, low.count_ones() as usize)] {
        let positions = block_at(&KEPT_POSITIONS[usize::from(bits)], 0) + u8x16::splat(first_lane);
        out[at..at + 8].copy_from_slice(&cased.shuffle_zeroing(positions).to_array()[..8]);
    }
    bits
}

/// Where a block's output begins, and which of its bytes are in it.
#[derive(Clone, Copy, Default)]
struct Placed {
    start: u32,
    kept: u32,
}

#[derive(Default)]
pub(super) struct Rows {
    blocks: Vec<Placed>,
    ends: Vec<u32>,
}

impl Rows {
    /// Converts rows as if they were one text, and parts them afterwards. They lie in `text`
    /// between `offsets`, and are ASCII.
    pub(super) fn convert(
        &mut self,
        text: &[u8],
        offsets: &[u32],
        out: &mut ColumnWriter<TextWriter>,
    ) {
        let text = &text[offsets[0] as usize..offsets[offsets.len() - 1] as usize];
        self.blocks.resize(
            self.blocks.len().max(text.len() / BLOCK + 1),
            Placed::default(),
        );
        self.ends.resize(self.ends.len().max(offsets.len() - 1), 0);
        let ends = &mut self.ends[..offsets.len() - 1];

        // SAFETY: only ASCII is added.
        let data = unsafe { out.as_mut_vec() };
        let earlier = data.len();
        data.resize(earlier + text.len() + BLOCK, 0);
        convert_blocks(text, &mut self.blocks, &mut data[earlier..]);
        find_ends(offsets, &self.blocks, ends, &mut data[earlier..]);
        out.end_rows(ends.iter().copied());
        out.clear();
    }
}

#[inline(never)]
fn convert_blocks(text: &[u8], blocks: &mut [Placed], out: &mut [u8]) {
    assert!(out.len() >= text.len() + BLOCK);
    let (mut separators, mut length) = (u8x16::splat(0), 0);
    let mut convert = |block: u8x16| {
        // SAFETY: the output is no longer than the text before this block.
        let room = unsafe { &mut *out.as_mut_ptr().add(length as usize).cast() };
        let placed = Placed {
            start: length,
            kept: convert_block(block, &mut separators, room).into(),
        };
        length += placed.kept.count_ones();
        placed
    };
    let (whole, _) = text.as_chunks::<BLOCK>();
    for (placed, &block) in blocks.iter_mut().zip(whole) {
        *placed = convert(block.into());
    }
    blocks[whole.len()] = convert(block_at(text, whole.len() * BLOCK));
}

#[inline(never)]
fn find_ends(offsets: &[u32], blocks: &[Placed], ends: &mut [u32], out: &mut [u8]) {
    for (end, offset) in ends.iter_mut().zip(&offsets[1..]) {
        let at = (offset - offsets[0]) as usize;
        let (placed, lane) = (blocks[at / BLOCK], at % BLOCK);
        *end = placed.start + (placed.kept & !(u32::MAX << lane)).count_ones();
        // A separator that ends this row has made a capital of a letter that starts the next.
        out[*end as usize] |= (placed.kept >> lane & 1) as u8 * CASE_BIT;
    }
}
