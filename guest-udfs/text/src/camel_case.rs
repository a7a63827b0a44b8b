use unicode_normalization::char::is_combining_mark;
use wasm_udf::TextWriter;
use wasm_udf_scan::{BLOCK, CharTable, block_at, bytes_within, u8x16};

/// What comes just before a character.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    Word,
    Separator,
}

/// What a character writes, and what it is to the next one.
struct Step {
    /// UTF-8, padded to one size so that writing it takes no branch. No character has a case of
    /// more than three characters.
    bytes: [u8; 12],
    length: u8,
    then: After,
}

impl Step {
    fn new(text: &str, then: After) -> Self {
        let mut bytes = [0; 12];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self {
            bytes,
            length: text.len() as u8,
            then,
        }
    }

    /// One for each case of `After`.
    fn all_for(c: char) -> [Self; 3] {
        [After::Nothing, After::Word, After::Separator].map(|after| {
            match (c.is_alphanumeric(), after) {
                (true, After::Separator) => Self::new(&capital(c), After::Word),
                (true, _) => Self::new(&c.to_lowercase().to_string(), After::Word),
                (false, After::Word) if is_combining_mark(c) => {
                    Self::new(&c.to_string(), After::Word)
                }
                (false, _) => Self::new("", After::Separator),
            }
        })
    }
}

/// The form that starts a word: `ß` gives `Ss`, not `SS`.
fn capital(c: char) -> String {
    match c {
        'Ǆ'..='ǆ' => 'ǅ'.into(),
        'Ǉ'..='ǉ' => 'ǈ'.into(),
        'Ǌ'..='ǌ' => 'ǋ'.into(),
        'Ǳ'..='ǳ' => 'ǲ'.into(),
        // Georgian has capitals for whole headings only.
        'ა'..='ჿ' => c.into(),
        _ => {
            let mut upper = c.to_uppercase();
            let first = upper.next().into_iter();
            first.chain(upper.flat_map(char::to_lowercase)).collect()
        }
    }
}

pub(crate) struct Converter {
    steps: CharTable<[Step; 3]>,
}

impl Converter {
    pub(crate) fn new() -> Self {
        Self {
            steps: CharTable::new(Step::all_for),
        }
    }

    #[inline(always)]
    pub(crate) fn convert(&self, text: &str, out: &mut TextWriter) {
        let (mut at, mut after) = (0, After::Nothing);
        while at < text.len() {
            let block = block_at(text.as_bytes(), at);
            if block.to_bitmask() == 0 {
                after = convert_ascii(block, after, out);
                at += BLOCK;
            } else {
                let end = text.ceil_char_boundary(at + BLOCK);
                after = self.convert_characters(&text[at..end], &text[end..], after, out);
                at = end;
            }
        }
    }

    #[inline(never)]
    fn convert_characters(
        &self,
        part: &str,
        rest: &str,
        mut after: After,
        out: &mut TextWriter,
    ) -> After {
        let mut chars = part.chars();
        while let Some(mut c) = chars.next() {
            // Greek writes a word's last sigma differently.
            if c == 'Σ' && after == After::Word {
                let next = chars.clone().chain(rest.chars()).next();
                c = if next.is_some_and(char::is_alphabetic) {
                    'σ'
                } else {
                    'ς'
                };
            }
            let step = &self.steps.get(c)[after as usize];
            // SAFETY: a step's first `length` bytes come from a `str`.
            unsafe { push_start_of(&step.bytes, step.length.into(), out) };
            after = step.then;
        }
        after
    }
}

/// Appends the first `length` of `bytes`. A copy of a fixed size is a store or two, with no call.
///
/// # Safety
/// Those bytes are UTF-8.
#[inline(always)]
unsafe fn push_start_of<const N: usize>(bytes: &[u8; N], length: usize, out: &mut TextWriter) {
    // SAFETY: earlier rows are not touched, and the caller vouches for the bytes that stay.
    let out = unsafe { out.as_mut_vec() };
    let end = out.len() + length;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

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

/// Converts 16 ASCII bytes with no branch on where the words are, which a processor cannot guess.
#[inline(always)]
fn convert_ascii(block: u8x16, after: After, out: &mut TextWriter) -> After {
    const CASE_BIT: u8x16 = u8x16::splat(0x20);
    const ONE_EARLIER: u8x16 =
        u8x16::from_array([16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]);
    const FIRST_LANE: u8x16 = u8x16::from_array([255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);

    // Digits have the case bit set already.
    let lower = block | CASE_BIT;
    let letters = bytes_within(lower, b'a', b'z');
    let kept = letters | bytes_within(block, b'0', b'9');
    let first_starts_word = u8x16::splat(u8::from(after == After::Separator) * 255) & FIRST_LANE;
    let starts_word = (!kept).shuffle_zeroing(ONE_EARLIER) | first_starts_word;
    let cased = lower ^ (letters & starts_word & CASE_BIT);

    let [low, high] = (kept.to_bitmask() as u16).to_le_bytes();
    for (bits, first_lane) in [(low, 0), (high, 8)] {
        let positions = block_at(&KEPT_POSITIONS[usize::from(bits)], 0) + u8x16::splat(first_lane);
        let packed = cased.shuffle_zeroing(positions).to_array();
        // SAFETY: `block` is ASCII, and so is every byte made from it.
        unsafe { push_start_of(&packed, bits.count_ones() as usize, out) };
    }
    if high >= 0x80 {
        After::Word
    } else {
        After::Separator
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_has_room_for_its_cases() {
        for c in ('\0'..=char::MAX).filter(|c| c.is_lowercase() || c.is_uppercase()) {
            assert!(
                Step::all_for(c)
                    .iter()
                    .all(|step| step.length > 0 || !c.is_alphabetic())
            );
        }
    }

    #[test]
    fn blocks_agree_with_one_character_at_a_time() {
        let converter = Converter::new();
        let mut random = fastrand::Rng::with_seed(1);
        let ascii: Vec<char> = ('\0'..='\x7f').chain("aZ  ".repeat(20).chars()).collect();
        let mixed = [&ascii[..], &['é', 'Σ', '\u{301}', '—', '😀', 'ß']].concat();
        for round in 0..20_000 {
            let alphabet = if round % 2 == 0 { &ascii } else { &mixed };
            let text: String = (0..round % 71)
                .filter_map(|_| random.choice(alphabet))
                .collect();
            let (mut quick, mut plain) = (TextWriter::new(), TextWriter::new());
            converter.convert(&text, &mut quick);
            converter.convert_characters(&text, "", After::Nothing, &mut plain);
            assert_eq!(quick.as_str(), plain.as_str(), "{text:?}");
        }
    }
}
