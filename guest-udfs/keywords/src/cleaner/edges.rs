//! Whether a match is the whole of a word, judged by the text on either side of it.

use super::alphabet::{Alphabet, Class, is_gap};
use super::term::{Spacing, take_gap};

/// After an apostrophe these leave the word what it was: `darn's`, but not `don't`.
const CLITICS: [char; 4] = ['s', 'S', 'd', 'D'];

/// The text on one side of a match, read outwards without its marks.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    text: &'a str,
    is_after: bool,
    alphabet: &'a Alphabet,
}

/// What lies beyond the last letter of a spelled-out term.
enum Beyond {
    /// More letters of the same spelling, so the word is another one.
    MoreLetters,
    /// `a`, `I` or a digit, which could be a word of its own or one more letter.
    ShortWord {
        then_more_words: bool,
    },
    Words,
    Nothing,
}

impl<'a> Side<'a> {
    pub(super) fn before(text: &'a str, alphabet: &'a Alphabet) -> Self {
        Self {
            text,
            is_after: false,
            alphabet,
        }
    }

    pub(super) fn after(text: &'a str, alphabet: &'a Alphabet) -> Self {
        Self {
            text,
            is_after: true,
            alphabet,
        }
    }

    /// Whether a match can stop here, with a character of class `outermost`.
    #[inline]
    pub(super) fn ends_match(self, outermost: Class) -> bool {
        !(self.is_after && self.starts_with_accent())
            && (outermost == Class::Other
                || self.ends_word()
                || self.is_after && self.starts_with_clitic())
    }

    #[inline]
    fn ends_word(mut self) -> bool {
        match self.next() {
            // Before a word `@` may mention someone, but after one it is a letter.
            Some(('@', _)) if self.is_after => false,
            Some((_, Class::Link)) => !self
                .next()
                .is_some_and(|(_, class)| class.is_alphanumeric()),
            Some((_, class)) => !class.is_alphanumeric(),
            None => true,
        }
    }

    fn starts_with_accent(self) -> bool {
        let first = self.text.chars().next().map(|c| self.alphabet.get(c));
        first.is_some_and(|symbol| symbol.class == Class::Mark && !symbol.folded.is_empty())
    }

    fn starts_with_clitic(self) -> bool {
        let rest = self
            .text
            .strip_prefix(['\'', '’'])
            .and_then(|rest| rest.strip_prefix(CLITICS));
        rest.is_some_and(|text| Self { text, ..self }.ends_word())
    }

    fn take_gap(&mut self) -> &'a str {
        if self.is_after {
            return take_gap(&mut self.text);
        }
        let gap;
        (self.text, gap) = self.text.split_at(self.text.trim_end_matches(is_gap).len());
        gap
    }

    /// Takes the next character if it stands alone and is set like the letters of `word`.
    fn take_spelled(&mut self, word: Spacing) -> Option<(char, Class)> {
        let mut side = *self;
        let gap = side.take_gap();
        let (c, class) = side.next()?;
        let is_set_alike = word == Spacing::Even(gap) || word == Spacing::Uneven && !gap.is_empty();
        let could_be_letter = !matches!(class, Class::Gap | Class::Other);
        (is_set_alike && could_be_letter && side.ends_word()).then(|| {
            *self = side;
            (c, class)
        })
    }

    fn beyond(mut self, word: Spacing) -> Beyond {
        // As in "am I a d a r n fool".
        const MOST_SHORT_WORDS: usize = 2;
        // Enough to see past punctuation, quotes and a space.
        const REACH: usize = 4;

        let (mut taken, mut has_short_word) = (0, false);
        while let Some((c, class)) = self.take_spelled(word) {
            taken += 1;
            let is_only_a_letter = class == Class::Letter && !matches!(c, 'a' | 'A' | 'i' | 'I');
            if is_only_a_letter || taken > MOST_SHORT_WORDS {
                return Beyond::MoreLetters;
            }
            has_short_word |= class.is_alphanumeric();
        }
        let then_more_words = self.take(REACH).any(|(_, class)| class.is_alphanumeric());
        match (has_short_word, then_more_words) {
            // Words are parted by spaces, so the `a` of `a.m.e.n` is not one.
            (true, _) if matches!(word, Spacing::Even(gap) if !gap.trim().is_empty()) => {
                Beyond::MoreLetters
            }
            (true, _) => Beyond::ShortWord { then_more_words },
            (false, true) => Beyond::Words,
            (false, false) => Beyond::Nothing,
        }
    }
}

impl Iterator for Side<'_> {
    type Item = (char, Class);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut chars = self.text.chars();
            let c = if self.is_after {
                chars.next()
            } else {
                chars.next_back()
            }?;
            self.text = chars.as_str();
            match self.alphabet.get(c).class {
                Class::Mark => {}
                class => return Some((c, class)),
            }
        }
    }
}

/// Whether a match whose outer words are set as given is not part of a longer spelled-out word.
///
/// A one-letter word needs a sentence to be in: `what a d a r n` has one and `a m e n` has not.
/// No sentence ends in one, as `t a x i` would.
pub(super) fn spelling_stands_alone(
    before: Side,
    first_word: Spacing,
    after: Side,
    last_word: Spacing,
) -> bool {
    if !first_word.is_spelled() && !last_word.is_spelled() {
        return true;
    }
    !matches!(
        (before.beyond(first_word), after.beyond(last_word)),
        (Beyond::MoreLetters, _)
            | (
                _,
                Beyond::MoreLetters
                    | Beyond::ShortWord {
                        then_more_words: false
                    }
            )
            | (
                Beyond::ShortWord {
                    then_more_words: false
                },
                Beyond::Nothing
            )
    )
}
