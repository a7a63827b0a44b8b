//! One listed term, and whether a stretch of text reads as it.

use super::alphabet::{Alphabet, Class, is_gap, look_alikes};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term {
    pub(super) skeleton: String,
    /// Its words, with the gaps between them.
    folded: String,
    /// It was listed as lone letters, as `s.o.b.` is, so it does not match them joined.
    is_initials: bool,
}

/// How the letters of one word are set in the text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spacing<'a> {
    OneLetter,
    Joined,
    /// Spelled out, with this between each letter and the next.
    Even(&'a str),
    /// Spelled out, with gaps that differ.
    Uneven,
}

impl<'a> Spacing<'a> {
    pub(super) fn is_spelled(self) -> bool {
        matches!(self, Self::Even(_) | Self::Uneven)
    }

    /// With one more letter, after `gap`. A word that is only partly spelled out is two words.
    fn then(self, gap: &'a str) -> Option<Self> {
        match (self, gap.is_empty()) {
            (Self::OneLetter | Self::Joined, true) => Some(Self::Joined),
            (Self::OneLetter, false) => Some(Self::Even(gap)),
            (Self::Even(usual), false) if usual == gap => Some(self),
            (Self::Even(_) | Self::Uneven, false) => Some(Self::Uneven),
            (Self::Joined, false) | (Self::Even(_) | Self::Uneven, true) => None,
        }
    }
}

impl Term {
    /// `None` if `written` has nothing but gaps.
    pub(super) fn new(written: &str, alphabet: &Alphabet) -> Option<Self> {
        let written = written.trim_matches(|c| alphabet.get(c).skeleton.is_empty());
        let mut words = written.split(is_gap);
        let is_initials =
            written.contains(is_gap) && words.all(|word| word.chars().nth(1).is_none());
        let mut skeleton = String::with_capacity(written.len());
        let mut folded = String::with_capacity(written.len());
        for symbol in written.chars().map(|c| alphabet.get(c)) {
            skeleton.extend(symbol.skeleton.chars());
            if !(is_initials && symbol.class == Class::Gap) {
                folded.extend(symbol.folded.chars());
            }
        }
        (!skeleton.is_empty()).then_some(Self {
            skeleton,
            folded,
            is_initials,
        })
    }

    pub(super) fn folded(&self) -> &str {
        &self.folded
    }

    pub(super) fn is_ascii_word(&self) -> bool {
        !self.is_initials && self.folded.bytes().all(|byte| byte.is_ascii_lowercase())
    }

    /// If `span`, which has this term's skeleton, reads as the term: the spacing of its first word
    /// and of its last.
    pub(super) fn read<'a>(
        &self,
        span: &'a str,
        alphabet: &Alphabet,
    ) -> Option<(Spacing<'a>, Spacing<'a>)> {
        if !self.is_initials && span.eq_ignore_ascii_case(&self.folded) {
            return Some((Spacing::Joined, Spacing::Joined));
        }
        let (mut text, mut wanted) = (span, self.folded.as_str());
        let (mut first_word, mut word) = (None, Spacing::OneLetter);
        let (mut any_spelled, mut is_disguised) = (false, false);
        while !text.is_empty() {
            let is_first = text.len() == span.len();
            let (gap, term_gap) = (take_gap(&mut text), take_gap(&mut wanted));
            let c = take_char(&mut text)?;
            let symbol = alphabet.get(c);
            if !term_gap.is_empty() {
                if !(parts_words(gap) || gap == term_gap || any_spelled && !gap.is_empty()) {
                    return None;
                }
                first_word.get_or_insert(word);
                word = Spacing::OneLetter;
            } else if !is_first && symbol.class != Class::Mark {
                word = word.then(gap)?;
                any_spelled |= word.is_spelled();
            }
            for seen in symbol.folded.chars() {
                let letter = take_char(&mut wanted)?;
                if seen == letter || (c, letter) == ('I', 'ı') {
                    continue;
                }
                // At the end, `!` is punctuation: `tax!` is not `taxi`.
                if !look_alikes(seen).contains(&letter) || seen == '!' && text.is_empty() {
                    return None;
                }
                is_disguised = true;
            }
        }
        let is_innocent = is_disguised && is_number(span) || self.is_initials && !any_spelled;
        (!is_innocent).then_some((first_word.unwrap_or(word), word))
    }
}

/// A phrase goes on over spaces or one joining character, but not over the end of a sentence.
fn parts_words(gap: &str) -> bool {
    gap.chars().count() == 1 || !gap.is_empty() && gap.chars().all(char::is_whitespace)
}

/// Text with no letter (`455`, `$4.55`), or digits and a unit (`45s`, `4.5 s`, `10th`).
fn is_number(span: &str) -> bool {
    let (amount, unit) = span.split_at(span.find(char::is_alphabetic).unwrap_or(span.len()));
    let is_amount = amount.bytes().filter(u8::is_ascii_digit).count() >= 2;
    unit.is_empty() || is_amount && unit.len() <= 2 && unit.chars().all(char::is_alphabetic)
}

#[inline(always)]
pub(super) fn take_gap<'a>(text: &mut &'a str) -> &'a str {
    let (whole, mut rest) = (*text, *text);
    while take_char(&mut rest).is_some_and(is_gap) {
        *text = rest;
    }
    &whole[..whole.len() - text.len()]
}

#[inline(always)]
fn take_char(text: &mut &str) -> Option<char> {
    let mut chars = text.chars();
    let first = chars.next();
    *text = chars.as_str();
    first
}
