//! Reads a term file.

use super::alphabet::Alphabet;
use super::term::Term;

/// In characters. It bounds the work at each place in the text.
const LONGEST_TERM: usize = 200;

pub(super) fn parse(list: &str, alphabet: &Alphabet) -> Result<Vec<Term>, String> {
    let mut terms = Vec::new();
    let lines = list.lines().flat_map(|line| line.split('\r'));
    for (line, number) in lines.zip(1..) {
        let term = parse_line(line, alphabet).map_err(|cause| format!("line {number} {cause}"))?;
        terms.extend(term);
    }
    Ok(terms)
}

fn parse_line(line: &str, alphabet: &Alphabet) -> Result<Option<Term>, String> {
    // A spreadsheet adds separators for empty cells, and may quote a cell.
    let cell = crate::trim(crate::trim(line).trim_matches([',', ';']));
    let quoted = cell
        .strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'));
    let written = match quoted.filter(|inside| !inside.contains('"')) {
        Some(inside) => crate::trim(inside),
        None if has_several_cells(cell) => {
            return Err(
                "seems to hold several terms or columns: put one term on each line, \
                        and double quotes around a phrase that has commas"
                    .into(),
            );
        }
        None => cell,
    };
    if written.is_empty() {
        return Ok(None);
    }
    if written.chars().count() > LONGEST_TERM {
        return Err(format!(
            "is longer than {LONGEST_TERM} characters: put one term on each line"
        ));
    }
    let term = Term::new(written, alphabet);
    term.map(Some)
        .ok_or_else(|| "has only dots or dashes, which match nothing: remove it".into())
}

/// Such a line would match nothing, and its terms would go unmasked. A phrase may have one comma,
/// with a space after it.
fn has_several_cells(line: &str) -> bool {
    let mut later_cells = line.split([',', ';', '\t']).skip(1);
    later_cells
        .next()
        .is_some_and(|cell| !cell.starts_with(' ') || later_cells.next().is_some())
}
