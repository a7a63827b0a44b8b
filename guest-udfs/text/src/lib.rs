//! Functions on text.

mod camel_case;
mod strip;
mod unescape;

use std::borrow::Cow;

use wasm_udf::{ColumnWriter, List, TextWriter, udf};

use camel_case::Converter;

/// _FUNC_(text) cuts whitespace off both ends.
///
/// Whitespace is what Java's Character.isWhitespace says: no-break spaces stay.
///
///     _FUNC_('  a b ') = 'a b'
#[udf(columns, alias = "com.scb.dss.udf.UDFStrip")]
fn strip<'a>(text: List<'a, &'a str>) -> impl Iterator<Item = &'a str> {
    let (text, offsets) = text.buffers();
    strip::rows(text, offsets)
}

/// _FUNC_(text, chars) cuts any of the characters in chars off both ends.
///
/// NULL chars means whitespace, and empty chars cuts nothing.
///
///     _FUNC_('000120', '0') = '12'
#[udf(name = "strip")]
fn strip_chars<'a>(text: &'a str, chars: Option<&str>) -> &'a str {
    match chars {
        Some(chars) => strip::any_of(text, chars),
        None => strip::any_whitespace(text),
    }
}

struct CamelCase(Converter);

/// _FUNC_(text) joins the words of text in camelCase.
///
/// A word is a run of letters and digits of any script; all else is dropped. The
/// first word is in lower case, unless a separator comes before it.
///
///     _FUNC_('Total Amount (USD)') = 'totalAmountUsd'
///     _FUNC_('thé vert') = 'théVert'
///     _FUNC_('_a_b') = 'AB'
#[udf(
    columns,
    name = "camel_case",
    alias = "com.sample.app.CamelCaseConverter"
)]
impl CamelCase {
    fn initialize() -> Self {
        Self(Converter::new())
    }

    fn evaluate<'a>(&mut self, text: List<'a, &'a str>, out: &mut ColumnWriter<TextWriter>) {
        let (text, offsets) = text.buffers();
        self.0.convert_rows(text, offsets, out);
    }
}

/// _FUNC_(text) replaces backslash escapes with the characters that they stand for.
///
/// The escapes are Java's: \b \f \n \r \t, octal up to \377, and \uXXXX, in pairs
/// for characters beyond U+FFFF. A backslash before any other character is dropped,
/// and one at the very end stays. An incomplete \u escape is an error.
#[udf(alias = "com.facebook.hive.udf.UDFUnescape")]
fn unescape(text: &str) -> Result<Cow<'_, str>, String> {
    unescape::unescape(text)
}

wasm_udf::export!(strip, strip_chars, CamelCase, unescape);
