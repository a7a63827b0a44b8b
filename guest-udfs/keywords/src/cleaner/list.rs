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
    let written = match crate::unquoted(cell) {
        Some(inside) => inside,
        // Such a line would match nothing, and its terms would go unmasked.
        None if cell.contains([',', ';', '|', '\t']) => {
            return Err(
                "seems to hold several terms or columns: put one term on each line, \
                        and double quotes around a term that has a comma, semicolon or bar"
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
