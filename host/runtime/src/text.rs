//! Keeps text from plugins and users inert.

use std::borrow::Cow;

/// Escapes whatever could steer a terminal: control characters other than line feed and tab, and
/// the marks that reorder text.
///
/// ```
/// assert_eq!(wasm_udf_host::printable("\x1b[2Jok\n"), "\\u{1b}[2Jok\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if steers(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

pub(crate) fn is_one_printable_line(text: &str) -> bool {
    !text.contains(|character| steers(character) || matches!(character, '\n' | '\t'))
}

/// At most `bytes` of `text`, marked if cut.
pub(crate) fn clipped(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("{}…", &text[..text.floor_char_boundary(bytes)]))
}

fn steers(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
