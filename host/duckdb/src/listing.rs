//! `wasm_udf_functions()`: a row for each overload.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use arrow_array::{ArrayRef, StringArray};
use wasm_udf_host::Type;

use crate::api::{CHUNK_ROWS, Columns, Context, TableArguments, TableFunction};
use crate::catalog::{Catalog, Entry};

const COLUMNS: [&str; 9] = [
    "name",
    "kind",
    "signature",
    "summary",
    "details",
    "plugin",
    "version",
    "sha256",
    "lateral_macro",
];

/// The rows that are still to be given.
pub struct Listing(VecDeque<[Option<String>; COLUMNS.len()]>);

impl Listing {
    pub fn columns() -> Columns {
        COLUMNS.map(|name| (name.to_owned(), Type::Text)).into()
    }

    pub fn new(entries: Vec<Entry>) -> Self {
        let mut rows = VecDeque::new();
        for entry in entries {
            let name = &entry.registered.name;
            let function = &entry.registered.current().function;
            for mut signature in function.overloads().iter().cloned() {
                signature.name.clone_from(name);
                rows.push_back([
                    Some(name.clone()),
                    Some(function.kind().to_string()),
                    Some(signature.to_string()),
                    Some(signature.summary.replace("_FUNC_", name)),
                    Some(signature.details.replace("_FUNC_", name)),
                    Some(function.plugin_name().into()),
                    Some(entry.plugin_version.clone()),
                    Some(function.plugin_sha256().into()),
                    entry.lateral_macro.clone(),
                ]);
            }
        }
        Self(rows)
    }

    pub fn next_chunk(&mut self) -> Option<Vec<ArrayRef>> {
        let rows: Vec<_> = self.0.drain(..self.0.len().min(CHUNK_ROWS)).collect();
        let column = |index: usize| -> ArrayRef {
            Arc::new(
                rows.iter()
                    .map(|row| row[index].as_deref())
                    .collect::<StringArray>(),
            )
        };
        (!rows.is_empty()).then(|| (0..COLUMNS.len()).map(column).collect())
    }
}

pub struct Functions(pub Arc<Catalog>);

impl TableFunction for Functions {
    type Site = ();
    type Scan = Listing;

    fn positional(&self) -> usize {
        0
    }

    fn named(&self) -> Columns {
        Vec::new()
    }

    fn bind(&self, _: Context, _: TableArguments) -> Result<(Columns, ())> {
        Ok((Listing::columns(), ()))
    }

    fn start(&self, (): &()) -> Result<Listing> {
        Ok(Listing::new(self.0.entries()))
    }

    fn next(&self, listing: &mut Listing) -> Result<Option<Vec<ArrayRef>>> {
        Ok(listing.next_chunk())
    }
}
