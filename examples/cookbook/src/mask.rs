//! Trailing arguments with defaults.

use wasm_udf::{TextWriter, udf};

/// _FUNC_(text, n, upper, lower, digit) hides the letters and digits among the first n characters.
///
/// _FUNC_('Ab12-3456') gives 'Xxnn-3456'.
#[udf]
fn mask_first_n(
    text: &str,
    #[udf(default = 4)] n: u32,
    #[udf(default = 'X')] upper: char,
    #[udf(default = 'x')] lower: char,
    #[udf(default = 'n')] digit: char,
    out: &mut TextWriter,
) {
    let mut characters = text.chars();
    for character in characters.by_ref().take(n as usize) {
        out.push(match character {
            _ if character.is_uppercase() => upper,
            _ if character.is_lowercase() => lower,
            _ if character.is_numeric() => digit,
            other => other,
        });
    }
    out.push_str(characters.as_str());
}

#[test]
fn hides_only_the_start() {
    let mut out = TextWriter::new();
    mask_first_n("Éb-1234", 4, 'X', 'x', 'n', &mut out);
    assert_eq!(out.as_str(), "Xx-n234");
}
