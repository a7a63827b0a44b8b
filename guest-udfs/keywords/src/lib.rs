//! Functions that look for the words of a list.

mod cleaner;
mod removal;

use wasm_udf::{ColumnWriter, List, Result, SideFile, Struct, TextWriter, udf};

use cleaner::Masker;
use removal::Remover;

struct Cleaner(Masker);

/// _FUNC_(text[, 'terms-file']) turns each character of a listed term into an asterisk.
///
///     _FUNC_('fix this darn thing', 'terms.txt') = 'fix this **** thing'
///
/// The file has one term or phrase a line, of at most 200 characters; put double
/// quotes around one that has a comma, semicolon or bar. If no file is named, it is the
/// added file terms.txt. With the term darn:
///
///     Masked                               Left alone
///     any letter case: DARN                inside a word: darning, darn2, darn!ng
///     beside punctuation: darn! darn's     across words: dar n, radar network
///     spelled out: d a r n, d.a.r.n        a longer spelling: d a r n i n g
///     look-alikes: d4rn, d@rn              numbers that look like a term: 455, 45s
///
/// The look-alikes are 0 for o; 1, ! and | for i or l; 2 for z; 3 and € for e; 4 and
/// @ for a; 5 and $ for s; 6 and 9 for g; 7 and + for t; 8 for b. Accents count: thé
/// is not the. The words of a phrase may be parted by any spaces, or by one dot, dash
/// or underscore.
///
/// In a sentence, a spaced a or I at either end of a spaced term is taken for a word
/// of its own, as in "what a d a r n mess". Chinese, Japanese, Thai, Lao, Khmer and
/// Burmese show no word boundaries, so terms in them match anywhere.
#[udf(
    columns,
    name = "cleaner",
    alias = "com.dataflowdeveloper.deprofaner.ProfanityRemover"
)]
impl Cleaner {
    fn initialize(#[udf(default = "terms.txt")] terms: SideFile) -> Result<Self> {
        read(terms, Masker::new).map(Self)
    }

    fn evaluate<'a>(&mut self, text: List<'a, &'a str>, out: &mut ColumnWriter<TextWriter>) {
        let (text, offsets) = text.buffers();
        self.0.mask(text, offsets, out);
    }
}

struct RepKey(Remover);

/// _FUNC_(csv_line, 'keyword-file') deletes keywords from each field, and reports where.
///
/// The result is the line, the numbers of the changed fields (from 1), the trimmed
/// fields and the count of deletions, joined by $. With the keywords foo,bar:
///
///     _FUNC_('food ok,7, barn', 'keywords.txt') = 'food ok,7, barn$[1, 3]$[d ok, 7, n]$2'
///
/// Commas and line ends separate the file's keywords, and every comma separates the
/// line's fields, quoted or not. Keywords match inside words too, in their own letter
/// case only. The line is read once, left to right, and the longest keyword wins. Put
/// double quotes around a keyword that has a semicolon or a tab.
#[udf(name = "rep_key", alias = "hive.ReplaceKeyword")]
impl RepKey {
    fn initialize(keywords: SideFile) -> Result<Self> {
        read(keywords, Remover::new).map(Self)
    }

    fn evaluate(&mut self, csv_line: &str, out: &mut TextWriter) {
        let removal = self.0.remove(csv_line);
        let number =
            |number: i32, out: &mut TextWriter| out.push_str(itoa::Buffer::new().format(number));
        out.push_str(csv_line);
        write_list(removal.changed.iter().copied(), number, out);
        write_list(removal.fields(), |field, out| out.push_str(field), out);
        out.push('$');
        number(removal.count, out);
    }
}

/// A `$`, and then a list as Java prints one.
fn write_list<T>(
    items: impl Iterator<Item = T>,
    write: impl Fn(T, &mut TextWriter),
    out: &mut TextWriter,
) {
    out.push_str("$[");
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        write(item, out);
    }
    out.push(']');
}

struct RemoveKeywords(Remover);

#[derive(Struct)]
struct Removed<'a> {
    original: &'a str,
    indexes: &'a [i32],
    fields: Vec<&'a str>,
    count: i32,
}

/// _FUNC_(csv_line, 'keyword-file') is rep_key with its four parts in a struct.
#[udf(name = "remove_keywords")]
impl RemoveKeywords {
    fn initialize(keywords: SideFile) -> Result<Self> {
        read(keywords, Remover::new).map(Self)
    }

    fn evaluate<'a>(&'a mut self, csv_line: &'a str) -> Removed<'a> {
        let removal = self.0.remove(csv_line);
        Removed {
            original: csv_line,
            indexes: removal.changed,
            fields: removal.fields().collect(),
            count: removal.count,
        }
    }
}

/// Parses a list, and names its file in any error.
fn read<T, E: std::fmt::Display>(file: SideFile, parse: fn(&str) -> Result<T, E>) -> Result<T> {
    let name = file.name().to_owned();
    parse(&file.into_text()?).map_err(|cause| format!("{name}: {cause}").into())
}

/// Cuts off what editors leave around an entry, including the byte-order marks of joined files.
fn trim(entry: &str) -> &str {
    entry.trim_matches(|c: char| c <= ' ' || c.is_whitespace() || c == '\u{feff}')
}

/// What stands between the double quotes around an entry.
fn unquoted(entry: &str) -> Option<&str> {
    let inside = entry.strip_prefix('"')?.strip_suffix('"')?;
    (!inside.contains('"')).then(|| trim(inside))
}

wasm_udf::export!(Cleaner, RepKey, RemoveKeywords);
