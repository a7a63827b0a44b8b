//! Finds listed terms in text, however they are disguised, but only as whole words.
//!
//! Each step is dearer than the one before and sees less text:
//!
//! 1. [`sieve`] passes over ordinary words that start no term. Those that are [`plain`] terms
//!    are then matches already.
//! 2. An automaton follows the text's *skeleton* from each place that is left. A skeleton has no
//!    case, no gaps, and one letter for all that look alike, so `D.4.R.N` and `darn` share one.
//! 3. [`term`] checks that the text really reads as the term with that skeleton, and [`edges`]
//!    that it is not part of something longer.
//!
//! No walk outlasts the longest term, so time is linear in the text.

mod alphabet;
mod edges;
mod list;
mod openings;
mod plain;
mod sieve;
mod term;
#[cfg(test)]
mod tests;
mod words;

use std::iter;
use std::ops::Range;

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::nfa::contiguous::NFA;
use wasm_udf::{ColumnWriter, TextWriter};

use alphabet::{Alphabet, Class, Symbol};
use edges::Side;
use openings::Opening;
use sieve::Sieve;
use term::Term;

pub(crate) struct Masker {
    alphabet: Alphabet,
    sieve: Sieve,
    skeletons: NFA,
    start: StateID,
    /// In order of skeleton: those of pattern `p` begin at `first_terms[p]`.
    terms: Vec<Term>,
    first_terms: Vec<usize>,
    /// No term is a phrase, or has punctuation.
    only_words: bool,
}

impl Masker {
    /// `list` has one term or phrase a line. An error names the line.
    pub(crate) fn new(list: &str) -> Result<Self, String> {
        let alphabet = Alphabet::new(Symbol::describe);
        let mut terms = list::parse(list, &alphabet)?;
        terms.sort_unstable();
        terms.dedup();

        let is_first = |&at: &usize| at == 0 || terms[at - 1].skeleton != terms[at].skeleton;
        let mut first_terms: Vec<usize> = (0..terms.len()).filter(is_first).collect();
        // This kind of automaton is quick to build, and the sieve keeps it off the hot path.
        let skeletons = NFA::builder()
            .prefilter(false)
            .dense_depth(2)
            .build(first_terms.iter().map(|&at| &terms[at].skeleton))
            .map_err(|error| format!("there are too many terms: {error}"))?;
        first_terms.push(terms.len());
        let start = skeletons.start_state(Anchored::Yes);
        Ok(Self {
            start: start.expect("an NFA supports anchored searches"),
            sieve: Sieve::new(&terms),
            only_words: terms.iter().all(|term| {
                term.folded()
                    .chars()
                    .all(|c| alphabet.get(c).class.is_in_word())
            }),
            alphabet,
            skeletons,
            terms,
            first_terms,
        })
    }

    /// Writes each row with `*` for each character of each match. The rows lie one after another
    /// in `text`, between `offsets`.
    pub(crate) fn mask(&mut self, text: &str, offsets: &[u32], out: &mut ColumnWriter<TextWriter>) {
        let first = offsets[0];
        let mut written = first as usize;
        out.reserve(text.len() - written);
        // Where a match has fewer characters than bytes: its end, and how many fewer.
        let mut shortened = Vec::new();
        self.find(text, offsets, |found| {
            out.push_str(&text[written..found.start]);
            written = found.end;
            let characters = text[found.clone()].chars().count();
            out.extend(iter::repeat_n('*', characters));
            if characters < found.len() {
                shortened.push((found.end as u32, (found.len() - characters) as u32));
            }
        });
        out.push_str(&text[written..]);

        let (mut ends, mut lost) = (&offsets[1..], first);
        for (match_end, fewer) in shortened {
            let before;
            (before, ends) = ends.split_at(ends.partition_point(|&end| end < match_end));
            out.end_rows(before.iter().map(|end| end - lost));
            lost = before.last().copied().unwrap_or(lost) + fewer;
        }
        out.end_rows(ends.iter().map(|end| end - lost));
    }

    /// Reports the matches in order, each without the part that an earlier one covers.
    fn find(&mut self, text: &str, offsets: &[u32], mut report: impl FnMut(Range<usize>)) {
        let first = offsets[0] as usize;
        let text = &text[first..];
        let offset = |offset: &u32| *offset as usize - first;
        let opens_term = |c| {
            let mut skeleton = self.alphabet.get(c).skeleton.bytes();
            let step = |state, byte| {
                let next = self.skeletons.next_state(Anchored::Yes, state, byte);
                (!self.skeletons.is_dead(next)).then_some(next)
            };
            skeleton.len() > 0 && skeleton.try_fold(self.start, step).is_some()
        };
        self.sieve.sift(text.as_bytes(), offsets, &opens_term);

        let (mut rows, mut at, mut covered) = (offsets, 0, 0);
        let mut report = |found: Range<usize>| {
            if found.end > covered {
                report(first + found.start.max(covered)..first + found.end);
                covered = found.end;
            }
        };
        let mut unsifted = 0;
        while let Some(place) = self.sieve.next_place(unsifted) {
            unsifted = place + 1;
            let Some(opening) = self.sieve.opening_at(place) else {
                continue;
            };
            rows = &rows[count_up_to(&rows[1..], (first + place) as u32)..];
            let (row_start, row_end) = (offset(&rows[0]), offset(&rows[1]));
            let row = &text[row_start..row_end];
            if let Some(end) = self.plain_match(row, place - row_start, opening) {
                report(place..row_start + end);
                (at, unsifted) = (row_start + end, row_start + end);
                continue;
            }
            // The sieve may point at a digit or sign in the middle of a word.
            let unread = at.max(row_start);
            let letters = text.as_bytes()[unread..place].iter().rev();
            at = place
                - letters
                    .take_while(|byte| byte.is_ascii_alphabetic())
                    .count();
            while at <= place {
                let end = self.longest_match(row, at - row_start);
                if let Some(end) = end {
                    report(at..row_start + end);
                }
                // Matches may overlap, so the search goes on inside one, unless none could go further.
                let last_end = end.filter(|&end| {
                    self.only_words && plain::ends_every_word(row.as_bytes()[end..].iter())
                });
                at = row_start + last_end.unwrap_or_else(|| self.end_of_word(row, at - row_start));
            }
            unsifted = at;
        }
    }

    /// Where a match ends that begins at `start`, if it is plain and none can begin inside it.
    #[inline]
    fn plain_match(&self, row: &str, start: usize, opening: Opening) -> Option<usize> {
        if let Opening::Word(length) = opening {
            let end = start + usize::from(length);
            return plain::stands_apart(row, start, end, &self.alphabet).then_some(end);
        }
        let (letters, end) = plain::spelled_out(row, start).filter(|_| self.only_words)?;
        matches!(self.sieve.opening_of(letters)?, Opening::Word(_)).then_some(end)
    }

    /// The first place after `start` where another match could begin.
    fn end_of_word(&self, text: &str, start: usize) -> usize {
        let class = |c| self.alphabet.get(c).class;
        let word = &text[start..];
        if !word.starts_with(|c| class(c).is_alphanumeric()) {
            return text.ceil_char_boundary(start + 1);
        }
        let rest = word.trim_start_matches(|c| class(c).is_in_word());
        text.len() - rest.len()
    }

    /// Where the longest match that begins at `start` ends.
    #[inline(never)]
    fn longest_match(&self, text: &str, start: usize) -> Option<usize> {
        let (mut state, mut depth, mut longest) = (self.start, 0, None);
        for (offset, c) in text[start..].char_indices() {
            let symbol = self.alphabet.get(c);
            if symbol.skeleton.is_empty() {
                match offset {
                    0 => break,
                    _ => continue,
                }
            }
            for &byte in symbol.skeleton.as_bytes() {
                state = self.skeletons.next_state(Anchored::Yes, state, byte);
                if self.skeletons.is_dead(state) {
                    return longest;
                }
            }
            depth += symbol.skeleton.len();
            let end = start + offset + c.len_utf8();
            if self
                .terms_at(state, depth)
                .iter()
                .any(|term| self.is_match(term, text, start, end))
            {
                longest = Some(end);
            }
        }
        longest
    }

    /// The terms whose whole skeleton leads to `state`.
    #[inline]
    fn terms_at(&self, state: StateID, depth: usize) -> &[Term] {
        if !self.skeletons.is_match(state) {
            return &[];
        }
        // A state lists its longest pattern first, then those that are only its suffixes.
        let pattern = self.skeletons.match_pattern(state, 0);
        if self.skeletons.pattern_len(pattern) != depth {
            return &[];
        }
        let pattern = pattern.as_usize();
        &self.terms[self.first_terms[pattern]..self.first_terms[pattern + 1]]
    }

    #[inline(never)]
    fn is_match(&self, term: &Term, text: &str, start: usize, end: usize) -> bool {
        let before = Side::before(&text[..start], &self.alphabet);
        let after = Side::after(&text[end..], &self.alphabet);
        let span = &text[start..end];
        let class = |c: Option<char>| c.map_or(Class::Other, |c| self.alphabet.get(c).class);
        after.ends_match(class(span.chars().next_back()))
            && before.ends_match(class(span.chars().next()))
            && term
                .read(span, &self.alphabet)
                .is_some_and(|(first_word, last_word)| {
                    edges::spelling_stands_alone(before, first_word, after, last_word)
                })
    }
}

/// How many of the rising `offsets` are at most `place`. Mostly few are.
#[inline]
fn count_up_to(offsets: &[u32], place: u32) -> usize {
    const NEAR: usize = 16;
    let far = offsets
        .iter()
        .skip(NEAR - 1)
        .step_by(NEAR)
        .take_while(|&&offset| offset <= place)
        .count()
        * NEAR;
    let rest = &offsets[far..];
    far + rest[..rest.len().min(NEAR)].partition_point(|&offset| offset <= place)
}
