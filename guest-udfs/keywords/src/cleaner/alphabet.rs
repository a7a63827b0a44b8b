//! What each character is to the cleaner.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use wasm_udf_scan::CharTable;

pub(super) type Alphabet = CharTable<Symbol>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Letter,
    /// Also `$`, which beside letters is never punctuation.
    Digit,
    /// An accent or an invisible character. It belongs to the character before it.
    Mark,
    /// Part of a word when it stands between two of its characters: `don't`, `cl@ssic`, `darn!ng`.
    Link,
    /// It may stand for a letter, but otherwise it parts words.
    Sign,
    /// It parts the words of a phrase, or the letters of a spelled-out word.
    Gap,
    /// Punctuation, emoji, and the scripts that show no word boundaries.
    Other,
}

impl Class {
    pub(super) fn is_alphanumeric(self) -> bool {
        matches!(self, Self::Letter | Self::Digit)
    }

    pub(super) fn is_in_word(self) -> bool {
        self.is_alphanumeric() || self == Self::Mark
    }

    fn of(c: char) -> Self {
        match c {
            '$' => Self::Digit,
            '\'' | '’' | '!' | '@' => Self::Link,
            '+' | '|' | '€' => Self::Sign,
            _ if is_gap(c) => Self::Gap,
            _ if is_invisible(c) || is_combining_mark(c) => Self::Mark,
            _ if is_written_without_spaces(c) => Self::Other,
            _ if c.is_alphabetic() => Self::Letter,
            _ if c.is_numeric() && !is_footnote(c) => Self::Digit,
            _ => Self::Other,
        }
    }
}

pub(super) struct Symbol {
    pub(super) class: Class,
    /// The same for every letter case and Unicode form of the character.
    pub(super) folded: Box<str>,
    /// The same for all characters that can stand for one another. Empty for a gap.
    pub(super) skeleton: Box<str>,
}

impl Symbol {
    pub(super) fn describe(c: char) -> Self {
        let class = Class::of(c);
        let folded = fold(c);
        let skeleton = match class {
            Class::Gap => Box::default(),
            _ => folded.chars().map(skeleton).collect(),
        };
        let folded = folded.into();
        Self {
            class,
            folded,
            skeleton,
        }
    }
}

fn fold(c: char) -> String {
    match c {
        '’' => "'".into(),
        // Turkish tells these from one another; a capital `I` is read as either.
        'İ' => "i".into(),
        'ı' => "ı".into(),
        _ if is_invisible(c) => String::new(),
        _ if !c.is_alphanumeric() => c.into(),
        _ => {
            let mut folded = String::new();
            decompose_compatible(c, |part| {
                // By way of upper case, `ß` meets `ss` and `ς` meets `σ`.
                let upper = part.to_lowercase().flat_map(char::to_uppercase);
                folded.extend(upper.flat_map(char::to_lowercase).filter(|&c| !is_gap(c)));
            });
            folded
        }
    }
}

/// The letters that a digit or sign is written for.
pub(super) fn look_alikes(c: char) -> &'static [char] {
    match c {
        '0' => &['o'],
        '1' | '!' | '|' => &['i', 'l'],
        '2' => &['z'],
        '3' | '€' => &['e'],
        '4' | '@' => &['a'],
        '5' | '$' => &['s'],
        '6' | '9' => &['g'],
        '7' | '+' => &['t'],
        '8' => &['b'],
        _ => &[],
    }
}

fn skeleton(folded: char) -> char {
    match folded {
        'l' | 'ı' => 'i',
        _ => *look_alikes(folded).first().unwrap_or(&folded),
    }
}

#[inline(always)]
pub(super) fn is_gap(c: char) -> bool {
    match c {
        '\0'..='\x7f' => matches!(c, '.' | '-' | '_' | ' ' | '\t'..='\r'),
        _ => matches!(c, '·' | '‐' | '‑' | '\u{200b}') || c.is_whitespace(),
    }
}

/// The soft hyphen, joiners, direction marks and variation selectors.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

fn is_footnote(c: char) -> bool {
    matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹')
}

fn is_written_without_spaces(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' // Kana
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
    )
}
