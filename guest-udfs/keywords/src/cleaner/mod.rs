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

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::nfa::noncontiguous::NFA;
use wasm_udf::TextWriter;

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
        })
    }

    /// Appends `text` to `out`, with `*` for each character of each match.
    #[inline]
    pub(crate) fn mask(&self, text: &str, out: &mut TextWriter) {
        let (mut at, mut written) = (0, 0);
        while let Some(start) = self.sieve.next_candidate(text.as_bytes(), at) {
            // Phrases may overlap, so the search goes on inside a match.
            at = self.end_of_word(text, start);
            if let Some(end) = self.longest_match(text, start).filter(|&end| end > written) {
                let start = start.max(written);
                out.push_str(&text[written..start]);
                text[start..end].chars().for_each(|_| out.push('*'));
                written = end;
            }
        }
        out.push_str(&text[written..]);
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
            }
            depth += symbol.skeleton.len();
            if self.skeletons.is_dead(state) {
                break;
            }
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
