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

enum Character {
    Separator,
    /// An accent or the like, kept if it follows a word's character.
    Mark,
    Word {
        lower: Box<[char]>,
        capital: Box<[char]>,
    },
}

impl Character {
    fn describe(c: char) -> Self {
        if c.is_alphanumeric() {
            let (lower, capital) = (c.to_lowercase().collect(), capital(c));
            Self::Word { lower, capital }
        } else if is_combining_mark(c) {
            Self::Mark
        } else {
            Self::Separator
        }
    }
}

/// The form that starts a word: `ß` gives `Ss`, not `SS`.
fn capital(c: char) -> Box<[char]> {
    match c {
        'Ǆ'..='ǆ' => ['ǅ'].into(),
        'Ǉ'..='ǉ' => ['ǈ'].into(),
        'Ǌ'..='ǌ' => ['ǋ'].into(),
        'Ǳ'..='ǳ' => ['ǲ'].into(),
        // Georgian has capitals for whole headings only.
        'ა'..='ჿ' => [c].into(),
        _ => {
            let mut upper = c.to_uppercase();
            let first = upper.next().into_iter();
            first.chain(upper.flat_map(char::to_lowercase)).collect()
        }
    }
}

pub(crate) struct Converter {
    characters: CharTable<Character>,
}

impl Converter {
    pub(crate) fn new() -> Self {
        let characters = CharTable::new(Character::describe);
        Self { characters }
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
        while let Some(c) = chars.next() {
            match self.characters.get(c) {
                // Greek writes a word's last sigma differently.
                _ if c == 'Σ' && after == After::Word => {
                    let next = chars.clone().chain(rest.chars()).next();
                    out.push(if next.is_some_and(char::is_alphabetic) {
                        'σ'
                    } else {
                        'ς'
                    });
                }
                Character::Word { lower, capital } => {
                    let form = if after == After::Separator {
                        capital
                    } else {
                        lower
                    };
                    form.iter().for_each(|&c| out.push(c));
                    after = After::Word;
                }
                Character::Mark if after == After::Word => out.push(c),
                Character::Mark | Character::Separator => after = After::Separator,
            }
        }
        after
    }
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
        let out = unsafe { out.as_mut_vec() };
        let end = out.len() + bits.count_ones() as usize;
        out.extend_from_slice(&packed[..8]);
        out.truncate(end);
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
