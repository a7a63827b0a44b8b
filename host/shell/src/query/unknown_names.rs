//! What to make of a name that DataFusion did not find.

use std::collections::HashSet;

use datafusion::common::{Column, SchemaError};
use datafusion::error::DataFusionError;

use crate::syntax::{is_plain, quote_name};
use crate::warehouse::no_table;
use crate::{Error, ErrorKind};

/// The column that was not found, and those that there are.
fn missing_column(error: &DataFusionError) -> Option<(&Column, &[Column])> {
    let DataFusionError::SchemaError(error, _) = error.find_root() else {
        return None;
    };
    let SchemaError::FieldNotFound {
        field,
        valid_fields,
    } = error.as_ref()
    else {
        return None;
    };
    Some((field, valid_fields))
}

/// The name that was not found, and the one column whose name differs from it only in case.
pub fn other_case(error: &DataFusionError) -> Option<(String, String)> {
    let (missing, columns) = missing_column(error)?;
    // What looks like a table may be a struct.
    let mut typed = [missing.name()]
        .into_iter()
        .chain(missing.relation.as_ref().map(|table| table.table()));
    typed.find_map(|typed| {
        let lower = typed.to_lowercase();
        let mut names = columns
            .iter()
            .map(Column::name)
            .filter(|name| name.to_lowercase() == lower);
        // Inside a lateral call DataFusion lists no columns. A table's are all in lower case.
        let actual = names.next().or(columns.is_empty().then_some(&lower))?;
        (actual != typed && names.all(|other| other == actual))
            .then(|| (typed.into(), actual.into()))
    })
}

pub fn explain(error: DataFusionError) -> Error {
    // DataFusion's own advice is to use double quotes, which here would make a string.
    if let Some((typed, columns)) = missing_column(&error) {
        let mut seen = HashSet::new();
        let names = columns
            .iter()
            .map(Column::name)
            .filter(|name| seen.insert(*name));
        let names: Vec<_> = names
            .map(|name| {
                if is_plain(name) {
                    name.into()
                } else {
                    quote_name(name)
                }
            })
            .collect();
        let mut message = format!("there is no column {}", typed.flat_name());
        if !names.is_empty() {
            message += &format!("; the columns are {}", names.join(", "));
        }
        return Error::new(ErrorKind::UnknownColumn, message);
    }
    let DataFusionError::Plan(message) = error.find_root() else {
        return error.into();
    };
    let missing = |start| message.strip_prefix(start)?.strip_suffix("' not found");
    if let Some(name) = missing("table 'datafusion.default.") {
        no_table(name)
    } else if message.starts_with("Invalid function '") || missing("table function '").is_some() {
        Error::new(ErrorKind::UnknownFunction, message)
    } else {
        error.into()
    }
}
