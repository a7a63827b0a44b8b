//! What the top of a file says about the rest.

use anyhow::{Result, bail};

use super::dialect::Dialect;
use super::records::Records;
use crate::input::ReadOptions;
use crate::input::text::Chunks;

/// How many lines below the header help to tell its separator.
const LINES_COMPARED: usize = 3;

pub struct Header {
    pub dialect: Dialect,
    pub names: Vec<String>,
    /// Counts the nameless, empty columns that spreadsheets leave at the end.
    pub width: usize,
}

impl Header {
    pub fn read(chunks: &mut Chunks, file: &str, usual: u8, options: &ReadOptions) -> Result<Self> {
        let mut dialect = Dialect {
            delimiter: options.delimiter.unwrap_or(usual),
            quotes: !options.no_quotes,
            padded: false,
        };
        if !options.columns.is_empty() {
            return Ok(Self {
                dialect,
                names: options.columns.clone(),
                width: options.columns.len(),
            });
        }

        let mut named = options.delimiter;
        let line = loop {
            let Some(line) = chunks.next_line()? else {
                bail!("{file} is empty; it needs at least a header line");
            };
            match line.bytes.trim_ascii_start() {
                [] => {}
                // Excel's way to name the separator.
                [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] => {
                    named = named.or(Some(*delimiter));
                }
                _ => break line,
            }
        };
        let unquoted = without_quoted(line.text()?);
        dialect.delimiter = match named {
            Some(delimiter) => delimiter,
            None => {
                let below = chunks.upcoming_lines().take(LINES_COMPARED);
                let below: Vec<_> = below
                    .map(|line| without_quoted(&String::from_utf8_lossy(line)))
                    .collect();
                delimiter_in(&unquoted, &below, usual).map_err(|problem| line.error(0, problem))?
            }
        };
        let mut later_names = unquoted
            .split(char::from(dialect.delimiter))
            .skip(1)
            .peekable();
        dialect.padded =
            later_names.peek().is_some() && later_names.all(|name| name.starts_with(' '));

        chunks.unread(line);
        let mut names = Vec::new();
        if let Some(record) = chunks.next_record(|bytes| dialect.after_first_record(bytes))? {
            Records::new(record, dialect)?.read(|_, name| {
                names.push(
                    String::from_utf8_lossy(name.unwrap_or_default())
                        .trim()
                        .to_owned(),
                );
            })?;
        }
        let width = names.len();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        if names.is_empty() {
            bail!("{file} starts with an empty row; leave it out with --skip LINES");
        }
        Ok(Self {
            dialect,
            names,
            width,
        })
    }
}

fn without_quoted(line: &str) -> String {
    line.split('"').step_by(2).collect()
}

fn delimiter_in(header: &str, below: &[String], usual: u8) -> Result<u8, String> {
    let count = |line: &str, delimiter: u8| line.trim_end().matches(char::from(delimiter)).count();
    let below_have = |wanted: usize, delimiter: u8| {
        !below.is_empty() && below.iter().all(|line| count(line, delimiter) == wanted)
    };
    // A name may well hold a comma, but hardly a tab.
    if count(header, b'\t') > 0 || (usual == b'\t' && !header.contains([',', ';'])) {
        return Ok(b'\t');
    }
    let mut candidates = [b',', b';', b'|'].map(|delimiter| {
        let count = count(header, delimiter);
        (count > 0 && below_have(count, delimiter), count, delimiter)
    });
    candidates.sort();
    let parts_all_below = |&delimiter: &u8| {
        let first = below.first().map_or(0, |line| count(line, delimiter));
        first > 0 && below_have(first, delimiter)
    };
    match candidates {
        [.., (_, 0, _)] if let Some(other) = b";\t|".iter().copied().find(parts_all_below) => {
            Err(format!(
                "this line has one field, and those below are separated by {:?}. If it is a title, leave \
             it out with --skip LINES; if the file has one column, pass --delimiter ,",
                char::from(other)
            ))
        }
        [.., (_, 0, _)] => Ok(usual),
        [_, (fits, fewer, first), (other_fits, most, second)]
            if fits || (!other_fits && fewer == most) =>
        {
            Err(format!(
                "the separator could be `{}` or `{}`; name it with --delimiter",
                char::from(first),
                char::from(second)
            ))
        }
        [.., (_, _, likeliest)] => Ok(likeliest),
    }
}
