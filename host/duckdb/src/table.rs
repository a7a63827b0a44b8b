//! Table functions given constants. Their rows are streamed.

use std::sync::Arc;

use anyhow::Result;
use arrow_array::ArrayRef;
use wasm_udf_host::{Argument, Table, TableRows, Type};

use crate::api::{CHUNK_ROWS, Columns, Context, TableArguments, TableFunction};
use crate::overloads::argument_counts;
use crate::registered::{Loaded, Registered};

/// The C API allows one signature, so arguments beyond the fewest that it takes go by name.
pub struct PluginTable {
    registered: Arc<Registered>,
    positional: usize,
    named: Columns,
}

impl PluginTable {
    pub fn new(registered: Arc<Registered>) -> Self {
        let function = &registered.current().function;
        let positional = argument_counts(function)[0];
        let parameters = function
            .overloads()
            .iter()
            .map(|overload| &overload.parameters);
        let longest = parameters
            .max_by_key(|parameters| parameters.len())
            .into_iter()
            .flatten();
        let named = longest
            .skip(positional)
            .map(|parameter| (parameter.name.clone(), Type::Variable(0)));
        Self {
            positional,
            named: named.collect(),
            registered,
        }
    }
}

pub struct Site {
    context: Context,
    values: Vec<ArrayRef>,
}

impl Site {
    fn bind(&self, loaded: &Loaded) -> Result<Table> {
        let arguments: Vec<_> = self
            .values
            .iter()
            .cloned()
            .map(Argument::Constant)
            .collect();
        Ok(loaded
            .function
            .bind_table(&arguments, &loaded.query(Some(&self.context)))?)
    }
}

impl TableFunction for PluginTable {
    type Site = Site;
    type Scan = TableRows;

    fn positional(&self) -> usize {
        self.positional
    }

    fn named(&self) -> Columns {
        self.named.clone()
    }

    fn bind(&self, context: Context, arguments: TableArguments) -> Result<(Columns, Site)> {
        let loaded = self.registered.current();
        let mut values = arguments.positional;
        let mut skipped = None;
        for (name, value) in arguments.named {
            match (value, &skipped) {
                (None, _) => skipped = Some(name),
                (Some(value), None) => values.push(value),
                (Some(_), Some(skipped)) => {
                    return Err(
                        loaded.error(format_args!("`{name}` is given, so give `{skipped}` too"))
                    );
                }
            }
        }
        let site = Site { context, values };
        let table = site.bind(&loaded)?;
        let columns = table
            .columns()
            .iter()
            .map(|c| Ok((c.name().clone(), Type::from_arrow(c.data_type())?)));
        Ok((columns.collect::<Result<_>>()?, site))
    }

    /// Binds again, since a prepared statement would carry an instance from one execution to the next.
    fn start(&self, site: &Site) -> Result<TableRows> {
        Ok(site
            .bind(&self.registered.current())?
            .evaluate(&site.values, 1)?)
    }

    fn next(&self, scan: &mut TableRows) -> Result<Option<Vec<ArrayRef>>> {
        Ok(scan.next(CHUNK_ROWS)?.map(|rows| rows.columns))
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        self.registered.current().error(error)
    }
}
