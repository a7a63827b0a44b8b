//! Deletes keywords from the fields of a comma-separated line.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// A DFA searches several times as fast, but takes up to a KiB for each byte of its keywords.
const MOST_BYTES_FOR_A_DFA: usize = 64 << 10;
/// It is built once this much text for each of those bytes has been searched, which takes as long.
const TEXT_THAT_EARNS_A_DFA: usize = 128;

pub(crate) struct Remover {
    keywords: AhoCorasick,
    /// The list to build a DFA of, and the bytes of text until then.
    awaited: Option<(String, usize)>,
    /// The last line without its keywords. Both buffers serve every row.
    kept: String,
    changed: Vec<i32>,
}

/// What became of one line.
pub(crate) struct Removal<'a> {
    kept: &'a str,
    /// The fields that held a keyword, counted from 1.
    pub(crate) changed: &'a [i32],
    pub(crate) count: i32,
}

impl<'a> Removal<'a> {
    /// Each field without its keywords, trimmed as Java's `String.trim` does.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let fields = self.kept.split([',']);
        fields.map(|field| field.trim_matches(|c| c <= ' '))
    }
}

impl Remover {
    /// Commas and line ends separate the keywords in `list`.
    pub(crate) fn new(list: &str) -> Result<Self, String> {
        let is_small = list.len() <= MOST_BYTES_FOR_A_DFA;
        Ok(Self {
            keywords: automaton(list, AhoCorasickKind::ContiguousNFA)?,
            awaited: is_small.then(|| (list.into(), list.len() * TEXT_THAT_EARNS_A_DFA)),
            kept: String::new(),
            changed: Vec::new(),
        })
    }

    /// No keyword holds a comma, so one pass over the line serves all its fields.
    pub(crate) fn remove<'a>(&'a mut self, line: &'a str) -> Removal<'a> {
        self.count_towards_dfa(line.len());
        self.kept.clear();
        self.changed.clear();
        let (mut copied, mut field, mut count) = (0, 1, 0);
        for found in self.keywords.find_iter(line) {
            let before = &line[copied..found.start()];
            field += memchr::memchr_iter(b',', before.as_bytes()).count() as i32;
            if self.changed.last() != Some(&field) {
                self.changed.push(field);
            }
            self.kept.push_str(before);
            (copied, count) = (found.end(), count + 1);
        }
        let kept = if count == 0 {
            line
        } else {
            self.kept.push_str(&line[copied..]);
            &self.kept
        };
        Removal {
            kept,
            changed: &self.changed,
            count,
        }
    }

    fn count_towards_dfa(&mut self, bytes: usize) {
        let Some((list, left)) = &mut self.awaited else {
            return;
        };
        *left = left.saturating_sub(bytes);
        if *left == 0 {
            self.keywords = automaton(list, AhoCorasickKind::DFA).expect("the list is small");
            self.awaited = None;
        }
    }
}

fn automaton(list: &str, kind: AhoCorasickKind) -> Result<AhoCorasick, String> {
    let mut keywords = Vec::new();
    for (line, number) in list.lines().flat_map(|line| line.split('\r')).zip(1..) {
        for entry in line.split(',').map(crate::trim) {
            let unquoted = crate::unquoted(entry);
            // Such an entry would match nothing.
            if unquoted.is_none() && entry.contains([';', '\t']) {
                return Err(format!(
                    "line {number} has a semicolon or a tab: separate keywords with commas, or put \
                     double quotes around this one"
                ));
            }
            keywords.push(unquoted.unwrap_or(entry));
        }
    }
    keywords.retain(|keyword| !keyword.is_empty());
    keywords.sort_unstable();
    keywords.dedup();
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(kind))
        .build(keywords)
        .map_err(|error| format!("there are too many keywords: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_with_other_separators_is_read_or_named() {
        let mut quoted = Remover::new("\"foo\",\"&amp;\"\r\n").unwrap();
        assert!(quoted.remove("foo x,a&amp;b").fields().eq(["x", "ab"]));
        for line in ["foo;bar", "foo\tbar", "foo;", "\"foo\";\"bar\""] {
            let error = Remover::new(&format!("one\r\n{line}")).err().unwrap();
            assert!(error.starts_with("line 2 "), "{error}");
        }
    }

    #[test]
    fn the_dfa_takes_over_with_the_same_answers() {
        let mut remover = Remover::new("foo,food\nbar").unwrap();
        for _ in 0..200 {
            let removal = remover.remove("food ok,7, barn");
            assert!(removal.fields().eq(["ok", "7", "n"]));
            assert_eq!((removal.changed, removal.count), (&[1, 3][..], 2));
        }
        assert_eq!(remover.keywords.kind(), AhoCorasickKind::DFA);
    }
}
