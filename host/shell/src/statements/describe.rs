//! `SHOW` and `DESCRIBE`.

use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, BooleanArray, RecordBatch, StringArray};
use datafusion::arrow::compute::{filter, ilike, or};
use datafusion::common::TableReference;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use futures::stream;
use wasm_udf_host::{Function, Type};

use super::functions::Origin;
use crate::types::type_name;
use crate::warehouse::{Name, no_table};
use crate::{Output, Result, Session, query};

impl Session {
    pub(crate) fn show_tables(&self, pattern: Option<&str>) -> Result<Output> {
        matching(self.tables.names()?, pattern)
    }

    pub(crate) fn show_functions(&self, pattern: Option<&str>) -> Result<Output> {
        let state = self.context().state();
        let mut names = self.functions.permanent_names()?;
        // One that is loaded may have been dropped by another shell.
        let is_current =
            |name: &&String| !matches!(self.functions.origin(name), Some(Origin::Permanent(_)));
        let registered = (state.scalar_functions().keys())
            .chain(state.higher_order_functions().keys())
            .chain(state.aggregate_functions().keys())
            .chain(state.window_functions().keys())
            .chain(state.table_functions().keys());
        names.extend(
            registered
                .filter(is_current)
                .filter(|name| !query::is_internal(name))
                .cloned(),
        );
        names.extend(query::hive_function_names().map(String::from));
        matching(names, pattern)
    }

    pub(crate) async fn describe_table(&self, name: &str) -> Result<Output> {
        let stored = Name::new(name)
            .ok()
            .filter(|name| !self.tables.is_of_session(name));
        let mut columns = [(); 3].map(|()| Vec::new());
        let mut add = |row: [String; 3]| {
            columns
                .iter_mut()
                .zip(row)
                .for_each(|(column, cell)| column.push(cell))
        };
        if let Some(name) = stored {
            for column in self.warehouse.table(&name)?.definition.columns {
                add([column.name, type_name(&column.data_type), column.comment]);
            }
        } else {
            let reference = TableReference::bare(Name::new(name).as_deref().unwrap_or(name));
            let schema = self.context().state().schema_for_ref(reference.clone())?;
            let table = schema
                .table(reference.table())
                .await?
                .ok_or_else(|| no_table(name))?;
            for field in table.schema().fields() {
                let known = Type::from_arrow(field.data_type());
                let data_type =
                    known.map_or_else(|_| field.data_type().to_string(), |known| type_name(&known));
                add([field.name().clone(), data_type, String::new()]);
            }
        }
        let columns = columns.map(|cells| Arc::new(StringArray::from(cells)) as ArrayRef);
        rows(
            ["col_name", "data_type", "comment"]
                .into_iter()
                .zip(columns),
        )
    }

    pub(crate) fn describe_function(&self, typed: &str, extended: bool) -> Result<Output> {
        let name = typed.to_lowercase();
        self.functions.refresh(&name)?;
        let (mut lines, more) = match self.functions.udfs.function(&name) {
            Some(function) => self.plugin_documentation(&name, &function),
            None => match self.built_in_documentation(&name) {
                Some(summary) => (summary, vec!["Function type:BUILTIN".into()]),
                None => {
                    return Ok(Output::lines([format!(
                        "Function '{typed}' does not exist."
                    )]));
                }
            },
        };
        if lines.is_empty() {
            lines.push("There is no documentation for function '_FUNC_'".into());
        }
        lines.extend(more.into_iter().filter(|_| extended));
        Ok(Output::lines(
            lines.iter().map(|line| line.replace("_FUNC_", typed)),
        ))
    }

    /// Each overload's summary, and what `EXTENDED` adds.
    fn plugin_documentation(&self, name: &str, function: &Function) -> (Vec<String>, Vec<String>) {
        let overloads = function.overloads();
        let is_synonym = |(other, same): &(String, Function)| {
            other != name
                && same.name() == function.name()
                && same.plugin_sha256() == function.plugin_sha256()
        };
        let synonyms = self
            .functions
            .udfs
            .functions()
            .into_iter()
            .filter(is_synonym);
        let synonyms: Vec<_> = synonyms.map(|(other, _)| other).collect();

        let mut more = Vec::from_iter(
            (!synonyms.is_empty()).then(|| format!("Synonyms: {}", synonyms.join(", "))),
        );
        let details = distinct(overloads.iter().map(|overload| &overload.details));
        more.extend((!details.is_empty()).then(|| details.join("\n\n")));
        more.extend(overloads.iter().map(|overload| {
            format!(
                "Signature:{}",
                overload.to_string().replacen(&overload.name, "_FUNC_", 1)
            )
        }));
        let class = function
            .aliases()
            .first()
            .map_or(function.name(), String::as_str);
        let permanent = matches!(self.functions.origin(name), Some(Origin::Permanent(_)));
        more.push(format!("Function class:{class}"));
        more.push(format!(
            "Function type:{}",
            if permanent { "PERSISTENT" } else { "TEMPORARY" }
        ));
        (
            distinct(overloads.iter().map(|overload| &overload.summary)),
            more,
        )
    }

    fn built_in_documentation(&self, name: &str) -> Option<Vec<String>> {
        if query::hive_function_names().any(|known| known == name) {
            return Some(vec![
                "_FUNC_ - Hive's built-in function of this name".into(),
            ]);
        }
        let state = self.context().state();
        let documentation = (state
            .scalar_functions()
            .get(name)
            .map(|f| f.documentation()))
        .or_else(|| {
            state
                .higher_order_functions()
                .get(name)
                .map(|f| f.documentation())
        })
        .or_else(|| {
            state
                .aggregate_functions()
                .get(name)
                .map(|f| f.documentation())
        })
        .or_else(|| {
            state
                .window_functions()
                .get(name)
                .map(|f| f.documentation())
        })
        .or_else(|| state.table_functions().get(name).map(|_| None))?;
        Some(Vec::from_iter(documentation.map(|found| {
            format!("{} - {}", found.syntax_example, found.description)
        })))
    }
}

fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    texts
        .filter(|text| !text.is_empty() && seen.insert(*text))
        .cloned()
        .collect()
}

/// The names, in order, that match a pattern of `LIKE`'s or of Hive's, with `*` and `|`.
fn matching(names: Vec<String>, pattern: Option<&str>) -> Result<Output> {
    let names = StringArray::from_iter_values(BTreeSet::from_iter(names));
    let mut matches = BooleanArray::from(vec![false; names.len()]);
    for choice in pattern.unwrap_or("*").split('|') {
        matches = or(
            &matches,
            &ilike(
                &names,
                &StringArray::new_scalar(choice.trim().replace('*', "%")),
            )?,
        )?;
    }
    rows([("tab_name", filter(&names, &matches)?)])
}

fn rows<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> Result<Output> {
    let batch = RecordBatch::try_from_iter(columns)?;
    Ok(Output::Rows(Box::pin(RecordBatchStreamAdapter::new(
        batch.schema(),
        stream::iter([Ok(batch)]),
    ))))
}
