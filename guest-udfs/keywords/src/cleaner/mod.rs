//! Finds listed terms in text, however they are disguised, but only as whole words.
//!
//! Each step is dearer than the one before and sees less text:
//!
//! 1. [`sieve`] passes over ordinary words that start no term.
//! 2. An automaton follows the text's *skeleton* from each place that is left. A skeleton has no
//!    case, no gaps, and one letter for all that look alike, so `D.4.R.N` and `darn` share one.
//! 3. [`term`] checks that the text really reads as the term with that skeleton, and [`edges`]
//!    that it is not part of something longer.
//!
//! No walk outlasts the longest term, so time is linear in the text.

mod alphabet;
mod edges;
mod list;
mod sieve;
mod term;
#[cfg(test)]
mod tests;

use std::iter;
use std::ops::Range;

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::nfa::noncontiguous::NFA;
use wasm_udf::{ColumnWriter, TextWriter};

use alphabet::{Alphabet, Class, Symbol};
use edges::Side;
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
    /// A bit for each byte of the column in hand.
    row_starts: Vec<u8>,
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
        // This kind of automaton is the quickest to build, and the sieve keeps it off the hot path.
        let skeletons = NFA::builder()
            .prefilter(false)
            .dense_depth(2)
            .build(first_terms.iter().map(|&at| &terms[at].skeleton))
            .map_err(|error| format!("there are too many terms: {error}"))?;
        first_terms.push(terms.len());
        let start = skeletons.start_state(Anchored::Yes);
        Ok(Self {
            start: start.expect("an NFA supports anchored searches"),
            sieve: Sieve::new(terms.iter().map(Term::folded)),
            alphabet,
            skeletons,
            terms,
            first_terms,
            row_starts: Vec::new(),
        })
    }

    /// Writes each row with `*` for each character of each match. The rows lie one after another
    /// in `text`, between `offsets`.
    pub(crate) fn mask(&mut self, text: &str, offsets: &[u32], out: &mut ColumnWriter<TextWriter>) {
        let mut written = offsets[0] as usize;
        // Where a match has fewer characters than bytes: its end, and how many fewer.
        let mut shortened = Vec::new();
        self.find(text, offsets, |found| {
            out.push_str(&text[written..found.start]);
            written = found.end;
            let characters = text[found.clone()].chars().count();
            out.extend(iter::repeat_n('*', characters));
            if characters < found.len() {
                shortened.push((found.end, found.len() - characters));
            }
        });
        out.push_str(&text[written..]);

        let mut shortened = shortened.into_iter().peekable();
        for &[start, end] in offsets.array_windows() {
            let mut length = (end - start) as usize;
            while let Some((_, fewer)) = shortened.next_if(|&(at, _)| at <= end as usize) {
                length -= fewer;
            }
            out.end_row_after(length);
        }
    }

    /// Reports the matches in order, each without the part that an earlier one covers.
    fn find(&mut self, text: &str, offsets: &[u32], mut report: impl FnMut(Range<usize>)) {
        let first = offsets[0] as usize;
        self.row_starts.clear();
        self.row_starts.resize((text.len() - first) / 8 + 8, 0);
        for at in offsets.iter().map(|&offset| offset as usize - first) {
            self.row_starts[at / 8] |= 1 << (at % 8);
        }

        let (mut rest, mut at, mut covered) = (offsets, first, 0);
        let mut visit = |place: usize| {
            while rest[1] as usize <= place {
                rest = &rest[1..];
            }
            let (row_start, row_end) = (rest[0] as usize, rest[1] as usize);
            let row = &text[row_start..row_end];
            // The sieve may point at a digit or sign in the middle of a word.
            let unread = at.max(row_start);
            at = unread
                + text[unread..place]
                    .trim_end_matches(|c: char| c.is_ascii_alphabetic())
                    .len();
            while at <= place {
                let end = self
                    .longest_match(row, at - row_start)
                    .map(|end| row_start + end);
                if let Some(end) = end.filter(|&end| end > covered) {
                    report(at.max(covered)..end);
                    covered = end;
                }
                // Phrases may overlap, so the search goes on inside a match.
                at = row_start + self.end_of_word(row, at - row_start);
            }
            at
        };
        // Called through a pointer, so that the sieve's loop stays small.
        let visit: &mut dyn FnMut(usize) -> usize = std::hint::black_box(&mut visit);
        self.sieve
            .scan(&text.as_bytes()[first..], &self.row_starts, |place| {
                visit(first + place) - first
            });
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
                // At once: a step from the dead state searches all its 256 transitions.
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
