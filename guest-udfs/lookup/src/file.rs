//! Reads a file of keys and values.

use csv::{ReaderBuilder, StringRecord};

use crate::table::Table;

/// Hive's default separator. Hive never quotes a field.
const CONTROL_A: u8 = 1;
/// How Hive writes NULL.
const NULL: &str = r"\N";

/// Where in the file something is wrong, in bytes, and what.
struct Fault(usize, String);

/// An error names the line.
pub(crate) fn read(text: &str) -> Result<Table, String> {
    read_with_any_separator(text).map_err(|Fault(at, cause)| {
        let before = &text[..at];
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        format!("line {line} {cause}")
    })
}

fn read_with_any_separator(text: &str) -> Result<Table, Fault> {
    let is_filler = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '\u{1}');
    let start = text.len() - text.trim_start_matches(is_filler).len();
    let first_line = text[start..]
        .split(['\n', '\r'])
        .next()
        .unwrap_or_default()
        .trim_end();
    // Keys and values seldom hold these two, so they settle the matter, unless the tab only pads.
    if first_line.contains('\u{1}') {
        return read_with(text, CONTROL_A);
    }
    if first_line
        .split_once('\t')
        .is_some_and(|(key, _)| !key.ends_with([',', ';']))
    {
        return read_with(text, b'\t');
    }
    let mut faults = Vec::new();
    let mut tables = Vec::new();
    for separator in [b',', b';', b'\t', CONTROL_A] {
        match read_with(text, separator) {
            Ok(table) => tables.push(table),
            Err(fault) => faults.push(fault),
        }
    }
    if tables.len() > 1 && !first_line.is_empty() {
        let cause = "could be split at either of two separators, and so could all the others: \
                     put double quotes around its key and its value";
        return Err(Fault(start, cause.into()));
    }
    // The separator that got furthest is the likeliest to be meant.
    let furthest = || faults.into_iter().rev().max_by_key(|Fault(at, _)| *at);
    tables
        .pop()
        .ok_or_else(|| furthest().expect("each separator gave a table or a fault"))
}

fn read_with(text: &str, separator: u8) -> Result<Table, Fault> {
    let quoting = separator != CONTROL_A;
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(quoting)
        .from_reader(text.as_bytes());
    let mut table = Table::with_capacity(text.len());
    let (mut record, mut end) = (StringRecord::new(), 0);
    while reader
        .read_record(&mut record)
        .map_err(|error| Fault(end, error.to_string()))?
    {
        let start = std::mem::replace(&mut end, reader.position().byte() as usize);
        let written = text[start..end].trim_start_matches(['\n', '\r']);
        add_record(&mut table, &record, written, quoting)
            .map_err(|cause| Fault(end - written.len(), cause))?;
    }
    Ok(table)
}

/// `written` is the record as it stands in the file.
fn add_record(
    table: &mut Table,
    record: &StringRecord,
    mut written: &str,
    quoting: bool,
) -> Result<(), String> {
    let (mut columns, mut filled) = ([None; 2], 0);
    for (index, field) in record.iter().enumerate() {
        let cell = take_cell(&mut written, field, quoting)?;
        if let Some(column) = columns.get_mut(index) {
            *column = Some(cell);
        }
        if cell != Some("") {
            filled = index + 1;
        }
    }
    match (columns, filled) {
        (_, 0) => Ok(()),
        (_, 3..) => Err(format!(
            "has {filled} columns, not a key and a value: remove the others, or put double quotes \
             around a field that holds the separator"
        )),
        ([_, None], _) | ([None, _], _) => {
            Err("has one column, not a key and a value: remove a title \
            line, and separate all lines alike, with a tab, a comma, a semicolon or \\001"
                .into())
        }
        ([Some(None), _], _) => Ok(()),
        ([Some(Some(key)), Some(value)], _) => match table.insert(key, value) {
            true => Ok(()),
            false => Err(format!(
                "gives the key {key:?} a second, different value: remove one of them"
            )),
        },
    }
}

/// The value of the `field` that `written` starts with. The CSV reader makes something of any
/// quotes, so this is where a stray one is caught before it swallows the lines below.
fn take_cell<'a>(
    written: &mut &str,
    field: &'a str,
    quoting: bool,
) -> Result<Option<&'a str>, String> {
    let stray = || {
        "has a stray double quote: quote the whole field, with no spaces outside, and double each \
         quote inside"
    };
    let (cell, length) = if quoting && written.starts_with('"') {
        let quoted = format!("\"{}\"", field.replace('"', "\"\""));
        if !written.starts_with(&quoted) {
            return Err(stray().into());
        }
        (Some(field), quoted.len())
    } else {
        // Joined files have a byte-order mark at the start of each.
        let trimmed = field.trim_start_matches('\u{feff}').trim();
        if quoting && trimmed.starts_with('"') {
            return Err(stray().into());
        }
        ((trimmed != NULL).then_some(trimmed), field.len())
    };
    *written = written.get(length + 1..).unwrap_or_default();
    Ok(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_table() {
        for separator in ["\t", ",", ";", "\u{1}"] {
            for line_end in ["\n", "\r\n", "\r"] {
                for file in [
                    "a|1\nb|two words\nc|",
                    "\n \n a | 1 \n\n|\nb|two words||\na|1\nc|\n\n",
                    "c|\n\u{feff}a|1\nb|two words",
                ] {
                    let file = file.replace('|', separator).replace('\n', line_end);
                    let table = read(&file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
                    let values = ["a", "b", "c", "", "d"].map(|key| table.get(key));
                    assert_eq!(
                        values,
                        [Some("1"), Some("two words"), Some(""), None, None],
                        "{file:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn fields_may_hold_separators_and_quotes() {
        for (file, value) in [
            ("k\tx, y; z", Some("x, y; z")),
            ("k;1,5\nj;2", Some("1,5")),
            ("\"k\",\"x;y\"", Some("x;y")),
            ("\"k\";\"x,y\"", Some("x,y")),
            (
                "k,\" say \"\"hi\"\",\r\nthen go\"\r\nj,2",
                Some(" say \"hi\",\r\nthen go"),
            ),
            ("k\t5\" disk\nj\t2", Some("5\" disk")),
            ("k\u{1}\"a\tb\nj\u{1}2", Some("\"a\tb")),
            ("k\t\\N", None),
            ("k\t\"\\N\"", Some("\\N")),
            ("", None),
        ] {
            assert_eq!(read(file).unwrap().get("k"), value, "{file:?}");
        }
    }

    #[test]
    fn a_doubtful_line_is_named() {
        for (file, message) in [
            ("Countries\na,1", "line 1 has one column"),
            ("a,1\r\n\r\nb;2", "line 3 has one column"),
            ("a;1\nb;2;3", "line 2 has 3 columns"),
            ("a\t1\rb\t2\ra\t3", "line 3 gives the key \"a\" a second"),
            ("a,1\nb,\"2\nc,3\n", "line 2 has a stray double quote"),
            ("a\t\"Hi\" she said", "line 1 has a stray double quote"),
            ("a, \"1\"", "line 1 has a stray double quote"),
            ("\na;1,5\nb;2,5", "line 2 could be split at either"),
            ("a,\t1", "line 1 could be split at either"),
        ] {
            let error = read(file)
                .err()
                .unwrap_or_else(|| panic!("{file:?} was read"));
            assert!(error.starts_with(message), "{file:?}: {error}");
        }
    }
}
