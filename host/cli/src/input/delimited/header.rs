//! What the top of a file says about the rest.

use anyhow::{Result, bail};

use super::dialect::Dialect;
use super::records::Records;
use crate::input::ReadOptions;
use crate::input::text::{Chunk, Chunks};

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
        let unquoted: String = line.text()?.split('"').step_by(2).collect();
        dialect.delimiter = match named {
            Some(delimiter) => delimiter,
            None => delimiter_in(&unquoted, usual, &line)?,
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

fn delimiter_in(header: &str, usual: u8, line: &Chunk) -> Result<u8> {
    let count = |delimiter: u8| header.matches(char::from(delimiter)).count();
    // A name may well hold a comma, but hardly a tab.
    if count(b'\t') > 0 || (usual == b'\t' && !header.contains([',', ';'])) {
        return Ok(b'\t');
    }
    let mut candidates = [b',', b';', b'|'].map(|delimiter| (count(delimiter), delimiter));
    candidates.sort();
    match candidates {
        [.., (0, _)] => Ok(usual),
        [_, (fewer, first), (most, second)] if fewer == most => Err(line.error(
            0,
            format_args!(
                "the separator could be `{}` or `{}`; name it with --delimiter",
                char::from(first),
                char::from(second)
            ),
        )),
        [.., (_, commonest)] => Ok(commonest),
    }
}
