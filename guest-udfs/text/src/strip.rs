use std::ops::Range;

use wasm_udf_scan::{BLOCK, bytes_within, u8x16};

/// Java's `Character.isWhitespace`: Unicode's spaces except those that forbid a line break, and
/// the four ASCII separators.
fn is_java_whitespace(c: char) -> bool {
    match c {
        '\u{1c}'..='\u{1f}' => true,
        '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        _ => c.is_whitespace(),
    }
}

/// One bit for each byte that is ASCII whitespace.
#[inline(always)]
fn whitespace_bits(block: &[u8; BLOCK]) -> u16 {
    let block = u8x16::from_array(*block);
    (bytes_within(block, b'\t', b'\r') | bytes_within(block, 0x1c, b' ')).to_bitmask() as u16
}

/// Cuts Java's whitespace off both ends of each row. The rows lie in `text` between `offsets`.
#[inline(always)]
pub(crate) fn rows<'a>(text: &'a str, offsets: &'a [u32]) -> impl Iterator<Item = &'a str> {
    offsets.array_windows().map(move |&[start, end]| {
        let row = start as usize..end as usize;
        ascii_whitespace(text, row.clone()).unwrap_or_else(|| any_whitespace(&text[row]))
    })
}

/// Looks at 16 bytes from each end of the row, and so takes no branch on its length or its padding.
/// Gives none where that does not settle it.
#[inline(always)]
fn ascii_whitespace(text: &str, row: Range<usize>) -> Option<&str> {
    let bytes = text.as_bytes();
    let head = bytes.get(row.start..)?.first_chunk()?;
    let tail = bytes.get(..row.end)?.last_chunk()?;
    let leading = whitespace_bits(head).trailing_ones() as usize;
    let trailing = whitespace_bits(tail).leading_ones() as usize;
    // The other spaces are three bytes long, and begin with one of these.
    let opens_space = |byte: &u8| (0xe1..=0xe3).contains(byte);
    let third_last = (BLOCK - trailing).checked_sub(3)?;
    if opens_space(head.get(leading)?) | opens_space(&tail[third_last]) {
        return None;
    }
    let start = row.end.min(row.start + leading);
    // SAFETY: only ASCII lies between these ends and the row's, which are between characters.
    Some(unsafe { text.get_unchecked(start..start.max(row.end - trailing)) })
}

/// Cuts Java's whitespace off both ends.
#[inline(never)]
pub(crate) fn any_whitespace(text: &str) -> &str {
    text.trim_matches(is_java_whitespace)
}

/// Cuts any of `chars` off both ends.
#[inline]
pub(crate) fn any_of<'a>(text: &'a str, chars: &str) -> &'a str {
    // Past this length, searching `chars` again for each character costs more than sorting it.
    const SHORT: usize = 64;

    if chars.len() <= SHORT {
        return text.trim_matches(|c| chars.chars().any(|unwanted| unwanted == c));
    }
    let mut sorted: Vec<char> = chars.chars().collect();
    sorted.sort_unstable();
    text.trim_matches(|c| sorted.binary_search(&c).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Strips `row` between neighbours that are all padding or have none, and alone.
    fn whitespace(row: &str) -> String {
        let [alone, others @ ..] = ["", " ", "x", "\u{3000}"].map(|filler| {
            let filler = filler.repeat(20);
            let text = [&filler, row, &filler].concat();
            let offsets = [filler.len(), filler.len() + row.len()].map(|offset| offset as u32);
            rows(&text, &offsets).collect::<String>()
        });
        assert!(others.iter().all(|other| *other == alone), "{row:?}");
        alone
    }

    #[test]
    fn padding_of_any_length_is_cut() {
        for pad in [" ", "\t\u{1f}", " \u{3000}"] {
            for core in [
                "",
                "x",
                "é",
                "\0",
                "a b",
                "\u{a0}",
                "a middle of more than one block",
            ] {
                for (left, right) in (0..20).flat_map(|l| (0..20).map(move |r| (l, r))) {
                    let text = [&pad.repeat(left), core, &pad.repeat(right)].concat();
                    assert_eq!(whitespace(&text), core, "{text:?}");
                }
            }
        }
    }

    #[test]
    fn every_space_is_cut_and_nothing_else() {
        for c in '\0'..='\u{3100}' {
            for text in [format!("{c}ab"), format!("ab{c}")] {
                assert_eq!(whitespace(&text), any_whitespace(&text), "{text:?}");
            }
        }
    }

    #[test]
    fn blocks_and_characters_agree_on_ascii() {
        for byte in 0..128u8 {
            assert_eq!(
                whitespace_bits(&[byte; BLOCK]) != 0,
                is_java_whitespace(byte.into())
            );
        }
    }

    #[test]
    fn a_long_set_of_characters_is_cut_too() {
        let cyrillic: String = ('а'..='я').chain('А'..='Я').collect();
        assert_eq!(any_of("Да yes нет", &cyrillic), " yes ");
    }
}
