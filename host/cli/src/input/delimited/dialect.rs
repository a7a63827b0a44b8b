//! Where records end, found without parsing their fields, so that parsing can be spread over cores.

use memchr::{memchr, memchr2, memrchr2};

use crate::input::text::{line_end_length, settled};

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub quotes: bool,
    /// Whether a space follows each delimiter.
    pub padded: bool,
}

impl Dialect {
    pub fn after_first_record(self, bytes: &[u8]) -> Option<usize> {
        let end = self
            .unquoted(settled(bytes))
            .find_map(|(start, stretch)| memchr2(b'\n', b'\r', stretch).map(|at| start + at))?;
        Some(end + line_end_length(&bytes[end..]))
    }

    pub fn after_last_record(self, bytes: &[u8]) -> Option<usize> {
        let stretches = self.unquoted(settled(bytes));
        let ends = stretches.filter_map(|(start, stretch)| {
            memrchr2(b'\n', b'\r', stretch).map(|at| start + at + 1)
        });
        ends.last()
    }

    /// The stretches outside quoted fields, each with its offset.
    fn unquoted(self, bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next?;
            let opening = self.opening_quote(bytes, start);
            next = opening.and_then(|opening| after_closing_quote(bytes, opening));
            Some((start, &bytes[start..opening.unwrap_or(bytes.len())]))
        })
    }

    /// A quote inside a field, as in `5" pipe`, opens nothing.
    fn opening_quote(self, bytes: &[u8], mut from: usize) -> Option<usize> {
        if !self.quotes {
            return None;
        }
        loop {
            let quote = from + memchr(b'"', &bytes[from..])?;
            let opens = match bytes[..quote] {
                [] | [.., b'\n' | b'\r'] => true,
                [.., before, b' '] if self.padded => before == self.delimiter,
                [.., before] => before == self.delimiter,
            };
            if opens {
                return Some(quote);
            }
            from = quote + 1;
        }
    }
}

fn after_closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut from = opening + 1;
    loop {
        from += memchr(b'"', &bytes[from..])? + 1;
        if bytes.get(from) != Some(&b'"') {
            return Some(from);
        }
        from += 1;
    }
}
