//! Matches that need no closer look: a listed ASCII word, as it is or evenly spelled out, with
//! nothing beside it that could make it part of something else.

use super::alphabet::{Alphabet, Class};
use super::openings::{KEY, STOP};

/// Whether the row ends on both sides of a word, or has ASCII there that is no part of any word.
#[inline]
pub(super) fn stands_apart(row: &str, start: usize, end: usize, alphabet: &Alphabet) -> bool {
    let parts_words =
        |byte: u8| matches!(alphabet.get(byte.into()).class, Class::Gap | Class::Other);
    [start.wrapping_sub(1), end].into_iter().all(|at| {
        row.as_bytes()
            .get(at)
            .is_none_or(|&byte| byte.is_ascii() && parts_words(byte))
    })
}

/// The letters of a word that is spelled out from `start` with spaces or dots, and its end, if
/// ordinary words or nothing stand around it. They are as the sieve holds a word's.
#[inline]
pub(super) fn spelled_out(row: &str, start: usize) -> Option<(u64, usize)> {
    let (before, rest) = row.as_bytes().split_at(start);
    let gap = *rest.get(1).filter(|gap| b" .".contains(gap))?;
    let (mut letters, mut count) = ([STOP; KEY], 0);
    loop {
        *letters.get_mut(count)? = *rest
            .get(2 * count)
            .filter(|byte| byte.is_ascii_alphabetic())?;
        count += 1;
        let after = &rest[2 * count - 1..];
        if ends_every_word(after.iter()) {
            let word = (u64::from_le_bytes(letters), start + 2 * count - 1);
            return ends_every_word(before.iter().rev()).then_some(word);
        }
        (after[0] == gap).then_some(())?;
    }
}

/// Whether not even a spelled-out word can go on into these bytes, read away from it.
#[inline]
pub(super) fn ends_every_word<'a>(mut beyond: impl Iterator<Item = &'a u8>) -> bool {
    match [beyond.next(), beyond.next(), beyond.next()] {
        [None, ..] | [Some(b' '), None, _] => true,
        [Some(b' '), Some(first), Some(second)] => {
            first.is_ascii_alphabetic() && second.is_ascii_alphabetic()
        }
        _ => false,
    }
}
