use std::borrow::Cow;

/// Reads the escapes of a Java string literal.
pub(crate) fn unescape(text: &str) -> Result<Cow<'_, str>, String> {
    if !text.contains('\\') {
        return Ok(text.into());
    }
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (c, length) = match escape.chars().next() {
            None => ('\\', 0),
            Some('b') => ('\u{8}', 1),
            Some('f') => ('\u{c}', 1),
            Some('n') => ('\n', 1),
            Some('r') => ('\r', 1),
            Some('t') => ('\t', 1),
            Some('0'..='7') => octal(escape),
            Some('u') => unicode(escape)?,
            Some(other) => (other, other.len_utf8()),
        };
        out.push_str(plain);
        out.push(c);
        rest = &escape[length..];
    }
    out.push_str(rest);
    Ok(out.into())
}

/// The character that up to three octal digits name, as far as 377, and how many it took.
fn octal(escape: &str) -> (char, usize) {
    let (mut code, mut length) = (0u8, 0);
    for digit in escape.chars().take(3).map_while(|c| c.to_digit(8)) {
        let Some(shifted) = code.checked_mul(8) else {
            break;
        };
        (code, length) = (shifted + digit as u8, length + 1);
    }
    (code.into(), length)
}

/// The character that `uXXXX` or the pair `uXXXX\uXXXX` names, and the escape's length.
fn unicode(escape: &str) -> Result<(char, usize), String> {
    let shown = || escape.chars().take(5).collect::<String>();
    let first = code_unit(escape).ok_or_else(|| {
        format!(
            r"`\{}` needs four hexadecimal digits; write `\\u` for a backslash and a `u`",
            shown()
        )
    })?;
    let second = escape[5..].strip_prefix('\\').and_then(code_unit);
    match char::decode_utf16([first].into_iter().chain(second)).next() {
        Some(Ok(c)) => Ok((c, 6 * c.len_utf16() - 1)),
        _ => Err(format!(
            r"`\{}` is half of a surrogate pair, and the other half is missing",
            shown()
        )),
    }
}

fn code_unit(escape: &str) -> Option<u16> {
    let mut digits = escape.strip_prefix('u')?.get(..4)?.chars();
    digits.try_fold(0, |unit, digit| {
        Some(unit << 4 | digit.to_digit(16)? as u16)
    })
}
