//! Finds files that a strict table would read without an error, but not as their authors meant.

use memchr::{memchr_iter, memmem};

use super::lines::{line_number, line_start};
use super::read::{BLOCK_BYTES, first_row};
use super::{BYTE_ORDER_MARK, TextFormat, shown};
use crate::storage::{DataFile, Format};
use crate::warehouse::Definition;
use crate::{Error, Result};

/// How far down a header may stand, below titles and blank lines.
const TITLE_LINES: usize = 10;

pub fn check_layout(file: &DataFile, table: &Definition) -> Result<()> {
    let (Format::Text(format), true) = (&table.format, table.strict) else {
        return Ok(());
    };
    let sample = file.read(0..line_start(file, first_row(file, format)? + BLOCK_BYTES)?)?;
    let sample = String::from_utf8_lossy(&sample).replace("\r\n", "\n");
    let lines: Vec<_> = sample
        .trim_start_matches('\u{feff}')
        .split(['\n', '\r'])
        .collect();
    let problem = other_delimiter(&lines, format, table).or_else(|| header(&lines, format, table));
    match problem {
        Some(problem) => Err(Error::data(format_args!(
            "{}: {problem}",
            file.path.display()
        ))),
        None => check_each_line(file, format),
    }
}

/// Such lines would pass for rows with their last fields missing.
fn other_delimiter(lines: &[&str], format: &TextFormat, table: &Definition) -> Option<String> {
    let wanted = table.columns.len() - 1;
    if wanted == 0 || table.columns[0].data_type.to_arrow().is_nested() {
        return None;
    }
    let lines = lines.iter().filter(|line| !line.trim_ascii().is_empty());
    let with = |byte: u8, fits: &dyn Fn(usize) -> bool| {
        let counts = lines
            .clone()
            .map(|line| memchr_iter(byte, line.as_bytes()).count());
        counts.filter(|&count| fits(count)).count()
    };
    let is_absent = with(format.field, &|count| count > 0) == 0;
    let to_beat = with(format.field, &|count| count >= wanted)
        .max(lines.clone().count().saturating_sub(1) / 2);
    let wins =
        |&other: &u8| with(other, &|count| count == wanted || is_absent && count > 0) > to_beat;
    let found = shown(b"\x01\t;|,".iter().copied().find(wins)?);
    Some(format!(
        "its fields are separated by {found}, not by the table's {}; create the table with FIELDS \
         TERMINATED BY {found}",
        shown(format.field),
    ))
}

/// A header that is not skipped, or that has the table's columns in other places.
fn header(lines: &[&str], format: &TextFormat, table: &Definition) -> Option<String> {
    let skipped = format.header_lines as usize;
    let place_of = |field: &str| {
        let name = field.trim().trim_matches('"').to_lowercase();
        table.columns.iter().position(|column| column.name == name)
    };
    let top = lines.iter().take(skipped.saturating_add(TITLE_LINES));
    top.zip(1..).find_map(|(line, number)| {
        let places: Vec<_> = line.split(char::from(format.field)).map(place_of).collect();
        let moved = (0..)
            .zip(&places)
            .filter(|&(at, place)| place.is_some_and(|place| place != at));
        if number <= skipped && moved.count() > 1 {
            return Some(
                "its header has the table's columns in another order, and LOAD DATA goes by place; \
                 use INSERT with the columns by name, selected FROM 'file.csv'".into()
            );
        }
        let names_all = (0..table.columns.len()).all(|place| places.contains(&Some(place)));
        (number > skipped && table.columns.len() > 1 && names_all).then(|| {
            format!(
                "line {number} is a header; skip it with TBLPROPERTIES \
                 ('skip.header.line.count'='{number}')"
            )
        })
    })
}

fn check_each_line(file: &DataFile, format: &TextFormat) -> Result<()> {
    let mut start = first_row(file, format)?;
    loop {
        let end = line_start(file, start + BLOCK_BYTES)?;
        let block = file.read(start..end)?;
        if block.is_empty() {
            return Ok(());
        }
        let joined = memmem::find_iter(&block, BYTE_ORDER_MARK).find(|&at| starts_line(&block, at));
        let problem = joined
            .map(|at| (at, "it starts with a byte-order mark, as where files were joined; load them one by one"))
            .or_else(|| {
                let at = quoted_delimiter(&block, format)?;
                Some((at, "a delimiter stands between quotes, and a text table knows no quotes, so for CSV select FROM 'file.csv'"))
            });
        if let Some((at, problem)) = problem {
            let line = line_number(file, start + at as u64)?;
            return Err(Error::data(format_args!(
                "{}, line {line}: {problem}",
                file.path.display()
            )));
        }
        start = end;
    }
}

fn starts_line(block: &[u8], at: usize) -> bool {
    block[..at].last().is_none_or(|byte| b"\n\r".contains(byte))
}

/// Where a quote opens a field and the next one closes a later field of that line. No file with
/// Hive's own delimiter is CSV.
fn quoted_delimiter(block: &[u8], format: &TextFormat) -> Option<usize> {
    let is_edge = |byte: Option<&u8>| {
        byte.is_none_or(|&byte| byte == format.field || b"\n\r".contains(&byte))
    };
    let quotes = || memchr_iter(b'"', block);
    let encloses = |&(open, close): &(usize, usize)| {
        let inside = &block[open..close];
        is_edge(block[..open].last())
            && is_edge(block.get(close + 1))
            && inside.contains(&format.field)
            && !inside
                .iter()
                .any(|&byte| b"\n\r".contains(&byte) || Some(byte) == format.escape)
    };
    let pair = (format.field != 1).then(|| quotes().zip(quotes().skip(1)).find(encloses))??;
    Some(pair.0)
}
