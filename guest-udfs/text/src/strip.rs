use wasm_udf_scan::{BLOCK, block_at, bytes_within};

/// Java's `Character.isWhitespace`: Unicode's spaces except those that forbid a line break, and
/// the four ASCII separators.
fn is_java_whitespace(c: char) -> bool {
    match c {
        '\u{1c}'..='\u{1f}' => true,
        '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        _ => c.is_whitespace(),
    }
}

/// One bit for each of the 16 bytes from `at` that is ASCII whitespace.
#[inline(always)]
fn whitespace_bits(bytes: &[u8], at: usize) -> u16 {
    let block = block_at(bytes, at);
    (bytes_within(block, b'\t', b'\r') | bytes_within(block, 0x1c, b' ')).to_bitmask() as u16
}

/// Cuts Java's whitespace off both ends.
#[inline(always)]
pub(crate) fn whitespace(text: &str) -> &str {
    // Counting bits takes no branch on how much padding a row has.
    let bytes = text.as_bytes();
    let tail = bytes.len().saturating_sub(BLOCK);
    let start = whitespace_bits(bytes, 0).trailing_ones() as usize;
    let tail_bits =
        u32::from(whitespace_bits(bytes, tail)) << (BLOCK + tail + BLOCK - bytes.len()).min(31);
    let end = bytes.len() - tail_bits.leading_ones() as usize;

    // The other spaces are three bytes long, and begin with one of these.
    let opens_space = |byte: u8| (0xe1..=0xe3).contains(&byte);
    match text.get(start..end).map(|kept| (kept, kept.as_bytes())) {
        Some((kept, bytes @ &[first, .., last]))
            if (first.min(last) > b' ')
                & !opens_space(first)
                & !opens_space(bytes[bytes.len().saturating_sub(3)]) =>
        {
            kept
        }
        Some((kept, _)) => any_whitespace(kept),
        None => any_whitespace(text),
    }
}

#[inline(never)]
fn any_whitespace(text: &str) -> &str {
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
                whitespace_bits(&[byte], 0) == 1,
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
