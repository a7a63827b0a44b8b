//! Deletes keywords from the fields of a comma-separated line.

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError, MatchKind};

/// A DFA searches fastest, but takes time and memory for each byte of its keywords.
const MOST_BYTES_FOR_A_DFA: usize = 16 << 10;

pub(crate) struct Remover {
    keywords: AhoCorasick,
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
    pub(crate) fn new(list: &str) -> Result<Self, BuildError> {
        let mut keywords: Vec<&str> = list.split([',', '\n', '\r']).map(crate::trim).collect();
        keywords.retain(|keyword| !keyword.is_empty());
        keywords.sort_unstable();
        keywords.dedup();
        let kind = match list.len() {
            0..=MOST_BYTES_FOR_A_DFA => AhoCorasickKind::DFA,
            _ => AhoCorasickKind::ContiguousNFA,
        };
        let keywords = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(kind))
            .build(keywords)?;
        Ok(Self {
            keywords,
            kept: String::new(),
            changed: Vec::new(),
        })
    }

    /// No keyword holds a comma, so one pass over the line serves all its fields.
    pub(crate) fn remove<'a>(&'a mut self, line: &'a str) -> Removal<'a> {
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
}
