//! Short ways to call a plugin's function and to read its result.

use std::sync::{Arc, LazyLock};

use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array, ListArray, StringArray};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use wasm_udf_host::{
    Aggregate, Argument, Error, Function, Plugin, Query, Runtime, SideFiles, Type,
};

pub static CONFORMANCE: LazyLock<Plugin> = LazyLock::new(|| load("conformance"));
pub static CORNERS: LazyLock<Plugin> = LazyLock::new(|| load("corners"));
pub static COOKBOOK: LazyLock<Plugin> = LazyLock::new(|| load("cookbook"));
pub static LIBRARIES: LazyLock<Plugin> = LazyLock::new(|| load("libraries"));

pub fn load(name: &str) -> Plugin {
    load_into(Runtime::new(), name)
}

pub fn load_into(runtime: Runtime, name: &str) -> Plugin {
    let cache = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
    runtime
        .with_cache(Some(cache))
        .load_file(wasm_udf_testing::plugin(name))
        .unwrap()
}

/// A use of a function. An argument of one value is a constant.
pub struct Call {
    function: Function,
    arguments: Vec<ArrayRef>,
    rows: usize,
    query: Query,
}

pub fn call(plugin: &Plugin, name: &str, arguments: impl Into<Vec<ArrayRef>>) -> Call {
    let arguments = arguments.into();
    let rows = arguments
        .iter()
        .map(|argument| argument.len())
        .find(|&rows| rows != 1)
        .unwrap_or(1);
    Call {
        function: plugin.function(name).unwrap(),
        arguments,
        rows,
        query: Query::new(),
    }
}

impl Call {
    pub fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    pub fn with(self, change: impl FnOnce(Query) -> Query) -> Self {
        Self {
            query: change(self.query),
            ..self
        }
    }

    pub fn null_on_error(self) -> Self {
        self.with(|query| query.with_null_on_error(true))
    }

    pub fn files<const N: usize>(self, named: [(&str, &[u8]); N]) -> Self {
        let mut files = SideFiles::new();
        named
            .into_iter()
            .for_each(|(name, content)| files.add(name, content));
        self.with(|query| query.with_files(files))
    }

    fn known(&self) -> Vec<Argument> {
        let known = |argument: &ArrayRef| match argument.len() {
            1 => Argument::Constant(argument.clone()),
            _ => Argument::Column(argument.data_type().clone()),
        };
        self.arguments.iter().map(known).collect()
    }

    pub fn evaluate(&self) -> Result<ArrayRef, Error> {
        self.function
            .bind_scalar(&self.known(), &self.query)?
            .evaluate(&self.arguments, self.rows)
    }

    #[track_caller]
    pub fn shown(&self) -> Vec<String> {
        shown(&self.evaluate().unwrap())
    }

    #[track_caller]
    pub fn error(&self) -> Error {
        self.evaluate().unwrap_err()
    }

    pub fn table(&self) -> wasm_udf_host::TableRows {
        let table = self
            .function
            .bind_table(&self.known(), &self.query)
            .unwrap();
        table.evaluate(&self.arguments, self.rows).unwrap()
    }

    /// Each output row as `parent: column|column`, fetched `limit` at a time.
    pub fn table_rows(&self, limit: usize) -> Result<Vec<String>, Error> {
        let (mut table, mut lines) = (self.table(), Vec::new());
        while let Some(rows) = table.next(limit)? {
            let columns: Vec<_> = rows.columns.iter().map(|column| shown(column)).collect();
            for (row, parent) in rows.parents.values().iter().enumerate() {
                let cells: Vec<_> = columns.iter().map(|column| column[row].as_str()).collect();
                lines.push(format!("{parent}: {}", cells.join("|")));
            }
        }
        Ok(lines)
    }

    pub fn aggregate(&self) -> Result<Aggregate, Error> {
        self.function.bind_aggregate(&self.known(), &self.query)
    }

    /// The aggregate of all rows, with each saved on its own and merged.
    pub fn merged(&self) -> Result<ArrayRef, Error> {
        let aggregate = self.aggregate()?;
        let (mut apart, mut together) = (aggregate.groups(), aggregate.groups());
        let each: Vec<_> = (0..self.rows).collect();
        apart.update(&self.arguments, &each, None)?;
        together.merge(&apart.save(&each)?, &vec![0; self.rows])?;
        together.finish(&[0])
    }
}

pub fn shown(array: &dyn Array) -> Vec<String> {
    let options = FormatOptions::new().with_null("NULL");
    let formatter = ArrayFormatter::try_new(array, &options).unwrap();
    (0..array.len())
        .map(|row| formatter.value(row).to_string())
        .collect()
}

pub fn ints(values: impl IntoIterator<Item: Into<Option<i64>>>) -> ArrayRef {
    Arc::new(values.into_iter().map(Into::into).collect::<Int64Array>())
}

pub fn floats(values: impl IntoIterator<Item: Into<Option<f64>>>) -> ArrayRef {
    Arc::new(values.into_iter().map(Into::into).collect::<Float64Array>())
}

/// The text `NULL` is NULL.
pub fn texts(values: impl IntoIterator<Item: AsRef<str>>) -> ArrayRef {
    let values = values
        .into_iter()
        .map(|text| Some(text).filter(|text| text.as_ref() != "NULL"));
    Arc::new(values.collect::<StringArray>())
}

pub fn parsed(data_type: &Type, values: &[&str]) -> ArrayRef {
    wasm_udf_host::convert(&texts(values), data_type).unwrap()
}

pub fn lists(values: &[Option<&[Option<i64>]>]) -> ArrayRef {
    let values = values.iter().map(|list| list.map(<[_]>::to_vec));
    Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(values))
}

#[track_caller]
pub fn assert_mentions(error: &Error, part: &str) {
    assert!(error.to_string().contains(part), "no {part:?} in: {error}");
}
