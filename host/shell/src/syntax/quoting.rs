//! Hive's string literals and names.

use datafusion::sql::sqlparser::ast::Ident;

/// A string literal that stands for exactly `text`.
pub fn quote_string(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('\'', "\\'")
        .replace("${", "$\\{");
    format!("'{escaped}'")
}

/// A name in backticks that stands for exactly `name`.
pub fn quote_name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// The name that DataFusion takes `ident` to mean.
pub fn normalized(ident: &Ident) -> String {
    match ident.quote_style {
        Some(_) => ident.value.clone(),
        None => ident.value.to_ascii_lowercase(),
    }
}

/// Whether `name` is only lower-case ASCII letters, digits and `_`.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

/// The value of what stood between two `quote`s.
pub fn unescape(mut rest: &str, quote: char) -> String {
    let mut value = String::with_capacity(rest.len());
    while let Some(at) = rest.find(['\\', quote]) {
        value.push_str(&rest[..at]);
        let doubled_quote = rest[at..].starts_with(quote);
        rest = &rest[at + 1..];
        let Some(next) = rest.chars().next() else {
            break;
        };
        let (c, length) = match next {
            _ if doubled_quote => (quote, 1),
            _ if let Some(numbered) = unicode(rest).or_else(|| octal(rest)) => numbered,
            '0' => ('\0', 1),
            'b' => ('\x08', 1),
            'n' => ('\n', 1),
            'r' => ('\r', 1),
            't' => ('\t', 1),
            'Z' => ('\x1a', 1),
            // These keep their backslash, for LIKE.
            '%' | '_' => ('\\', 0),
            other => (other, other.len_utf8()),
        };
        value.push(c);
        rest = &rest[length..];
    }
    value + rest
}

fn number(digits: Option<&str>, radix: u32) -> Option<u16> {
    u16::from_str_radix(digits.filter(|digits| !digits.starts_with('+'))?, radix).ok()
}

fn octal(rest: &str) -> Option<(char, usize)> {
    Some((u8::try_from(number(rest.get(..3), 8)?).ok()?.into(), 3))
}

/// `uXXXX`, or two of them that make a surrogate pair.
fn unicode(rest: &str) -> Option<(char, usize)> {
    let first = number(rest.strip_prefix('u')?.get(..4), 16)?;
    let second = rest[5..]
        .strip_prefix("\\u")
        .and_then(|rest| number(rest.get(..4), 16));
    let c = char::decode_utf16([first].into_iter().chain(second))
        .next()?
        .ok()?;
    Some((c, if c.len_utf16() == 2 { 11 } else { 5 }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_hives() {
        for (literal, value) in [
            (r"a\tb\n", "a\tb\n"),
            (r"\001\0\054", "\x01\0,"),
            (r"\u00e9\uD83D\uDE00", "é😀"),
            (r"\\N \N \; \é", r"\N N ; é"),
            (r"\% \_", r"\% \_"),
            (r#"it''s \' """#, r#"it's ' """#),
        ] {
            assert_eq!(unescape(literal, '\''), value);
        }
    }
}
