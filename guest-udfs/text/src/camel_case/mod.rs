mod ascii;

use unicode_normalization::char::is_combining_mark;
use wasm_udf::{ColumnWriter, TextWriter};
use wasm_udf_scan::{BLOCK, CharTable, ascii_prefix, block_at, u8x16};

/// Characters beyond ASCII are converted about this many bytes at a time.
const LONGEST_PART: usize = 256;
const STEP_BYTES: usize = 12;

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
    bytes: [u8; STEP_BYTES],
    length: u8,
    then: After,
}

impl Step {
    fn new(text: &str, then: After) -> Self {
        let mut bytes = [0; STEP_BYTES];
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
    ascii_rows: ascii::Rows,
}

impl Converter {
    pub(crate) fn new() -> Self {
        Self {
            steps: CharTable::new(Step::all_for),
            ascii_rows: ascii::Rows::default(),
        }
    }

    /// The rows lie one after another in `text`, between `offsets`.
    pub(crate) fn convert_rows(
        &mut self,
        text: &str,
        mut offsets: &[u32],
        out: &mut ColumnWriter<TextWriter>,
    ) {
        while let [start, ends @ ..] = offsets {
            let ascii_end = *start + ascii_prefix(&text.as_bytes()[*start as usize..]) as u32;
            let rows = match ascii_end as usize == text.len() {
                true => ends.len(),
                false => ends.iter().take_while(|&&end| end <= ascii_end).count(),
            };
            if rows > 0 {
                self.ascii_rows
                    .convert(text.as_bytes(), &offsets[..=rows], out);
            }
            if let [start, end, ..] = offsets[rows..] {
                self.convert(&text[start as usize..end as usize], out);
                out.end_row();
            }
            offsets = &offsets[rows + 1..];
        }
    }

    #[inline(always)]
    fn convert(&self, text: &str, out: &mut TextWriter) {
        let (mut at, mut after) = (0, After::Nothing);
        while at < text.len() {
            let block = block_at(text.as_bytes(), at);
            if block.to_bitmask() == 0 {
                after = convert_ascii(block, after, out);
                at += BLOCK;
            } else {
                let is_ascii = |&block: &usize| block_at(text.as_bytes(), block).to_bitmask() == 0;
                let end = (at + BLOCK..at + LONGEST_PART)
                    .step_by(BLOCK)
                    .find(is_ascii);
                let end = text.ceil_char_boundary(end.unwrap_or(at + LONGEST_PART));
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
        out.reserve(STEP_BYTES * part.len());
        // SAFETY: earlier rows are not touched, and only steps' whole characters are kept.
        let out = unsafe { out.as_mut_vec() };
        let (data, mut length) = (out.as_mut_ptr(), out.len());
        let mut chars = part.chars();
        while let Some(mut c) = chars.next() {
            // Greek writes a word's last sigma differently.
            if c == 'Σ' && after == After::Word {
                std::hint::cold_path();
                let next = chars.clone().chain(rest.chars()).next();
                c = if next.is_some_and(char::is_alphabetic) {
                    'σ'
                } else {
                    'ς'
                };
            }
            let step = &self.steps.get(c)[after as usize];
            // SAFETY: there is room for a step for each character.
            unsafe {
                data.add(length)
                    .cast::<[u8; STEP_BYTES]>()
                    .write(step.bytes)
            };
            length += usize::from(step.length);
            after = step.then;
        }
        // SAFETY: those bytes have been written.
        unsafe { out.set_len(length) };
        after
    }
}

#[inline(always)]
fn convert_ascii(block: u8x16, after: After, out: &mut TextWriter) -> After {
    let mut separators = u8x16::splat(u8::from(after == After::Separator) * 255);
    let mut converted = [0; BLOCK];
    let kept = ascii::convert_block(block, &mut separators, &mut converted);
    // SAFETY: `block` is ASCII, and so is every byte made from it.
    let out = unsafe { out.as_mut_vec() };
    let end = out.len() + kept.count_ones() as usize;
    // A copy of a fixed size is one store, with no call.
    out.extend_from_slice(&converted);
    out.truncate(end);
    if kept >= 0x8000 {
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
    fn blocks_and_whole_columns_agree_with_one_character_at_a_time() {
        let mut converter = Converter::new();
        let mut random = fastrand::Rng::with_seed(1);
        let ascii: Vec<char> = ('\0'..='\x7f').chain("aZ  ".repeat(20).chars()).collect();
        let mixed = [&ascii[..], &['é', 'Σ', '\u{301}', '—', '😀', 'ß']].concat();
        for _ in 0..3000 {
            let (mut text, mut offsets) = (String::from("skipped é "), vec![11]);
            let mut expected = Vec::new();
            for _ in 0..random.usize(1..12) {
                let alphabet = if random.u8(..4) > 0 { &ascii } else { &mixed };
                let longest = [3, 71][random.usize(..2)];
                let row: String = (0..random.usize(..longest))
                    .filter_map(|_| random.choice(alphabet))
                    .collect();
                let mut plain = TextWriter::new();
                converter.convert_characters(&row, "", After::Nothing, &mut plain);
                expected.push(Some(plain.as_str().to_owned()));
                text += &row;
                offsets.push(text.len() as u32);
            }
            let mut out = ColumnWriter::<TextWriter>::default();
            converter.convert_rows(&text, &offsets, &mut out);
            let expected = expected.iter().map(Option::as_deref);
            assert!(out.rows().eq(expected), "{text:?} at {offsets:?}");
        }
    }
}
