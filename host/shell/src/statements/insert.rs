//! `INSERT` and `LOAD DATA`: stage new files, then commit them in one step.

use std::io::{self, Read};

use datafusion::arrow::array::new_empty_array;
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::execute_stream;
use datafusion::sql::sqlparser::ast::{Expr, Query, SetExpr, Value};
use encoding_rs_io::DecodeReaderBytesBuilder;
use futures::TryStreamExt;
use wasm_udf_host::Type;

use super::paths::{local_path, matching_paths};
use crate::error::FileContext;
use crate::storage::{self, DataFile, Format};
use crate::syntax::Load;
use crate::types::{self, Column};
use crate::warehouse::directory::{self, Staged, Writer};
use crate::warehouse::{Name, Table};
use crate::{Error, Output, Result, Session};

/// How much is copied between chances to cancel.
const COPY_STEP_BYTES: u64 = 8 << 20;

impl Session {
    pub(crate) async fn insert_into_table(
        &self,
        name: &Name,
        overwrite: bool,
        listed: &[String],
        mut query: Query,
    ) -> Result<Output> {
        let table = self.warehouse.table(name)?;
        let columns = &table.definition.columns;
        let targets = targets(&table, listed)?;
        keep_digits(&mut query, &targets);
        let plan = self.planner.plan_query(query).await?;
        let fields = plan.schema().fields();
        if fields.len() != targets.len() {
            let (given, wanted) = (fields.len(), targets.len());
            return Err(Error::statement(format_args!(
                "the query has {given} columns, but this INSERT into {name} takes {wanted}"
            )));
        }
        for (column, field) in targets.iter().zip(fields) {
            column.store(&new_empty_array(field.data_type()))?;
        }
        let sources = columns
            .iter()
            .map(|column| targets.iter().position(|target| target.name == column.name));
        let sources = sources.collect();

        let mut writer = self.lock_for_insert(&table, overwrite).await?;
        let partitions = self.planner.partitions(plan).await?;
        let files = storage::write(
            partitions,
            (columns, sources),
            &table.definition.format,
            &mut writer,
        )
        .await?;
        writer.commit(files, overwrite)?;
        Ok(Output::done())
    }

    pub(crate) async fn insert_into_directory(
        &self,
        path: &str,
        format: &Format,
        query: Query,
    ) -> Result<Output> {
        let path = local_path(path, &self.warehouse)?;
        let plan = self.planner.plan_query(query).await?;
        let columns = Column::for_plan(&plan)?;
        format.check(&columns)?;
        let mut writer = self.warehouse.lock_directory(&path).await?;
        writer.check_all_ours()?;
        let files = self.stage_rows(plan, &columns, format, &mut writer).await?;
        writer.commit(files, true)?;
        Ok(Output::done())
    }

    /// Writes a query whose columns are `columns`.
    pub(super) async fn stage_rows(
        &self,
        plan: LogicalPlan,
        columns: &[Column],
        format: &Format,
        writer: &mut Writer,
    ) -> Result<Vec<Staged>> {
        let sources = (0..columns.len()).map(Some).collect();
        storage::write(
            self.planner.partitions(plan).await?,
            (columns, sources),
            format,
            writer,
        )
        .await
    }

    pub(crate) async fn load(
        &self,
        Load {
            source,
            overwrite,
            table,
        }: Load,
    ) -> Result<Output> {
        let table = self.warehouse.table(&table)?;
        let paths = matching_paths(&source, &self.warehouse)?;
        let mut writer = self.lock_for_insert(&table, overwrite).await?;
        let (mut staged, mut copies) = (Vec::new(), Vec::new());
        for path in &paths {
            for original in directory::snapshot(path)? {
                let file = copy(&original, &table.definition.format, &mut writer).await?;
                let copy =
                    DataFile::new(file.file.try_clone().cannot("read", path)?, &original.path)?;
                storage::check_layout(&copy, &table.definition)?;
                staged.push(file);
                copies.push(copy);
            }
        }
        if staged.is_empty() {
            return Err(Error::statement(format_args!(
                "{source} holds no files to load"
            )));
        }
        // Read now, a bad file is refused by its own name and never spoils the table.
        let state = self.context().state();
        let scan = storage::scan(
            &table.definition,
            None,
            copies,
            state.config().target_partitions(),
        );
        let mut rows = execute_stream(scan, state.task_ctx())?;
        while rows.try_next().await?.is_some() {}
        writer.commit(staged, overwrite)?;
        Ok(Output::done())
    }

    async fn lock_for_insert(&self, table: &Table, overwrite: bool) -> Result<Writer> {
        let writer = self.warehouse.lock_table(table).await?;
        if overwrite {
            writer.check_all_ours()?;
        }
        Ok(writer)
    }
}

/// The columns that a query's own fill, in order.
fn targets<'a>(table: &'a Table, listed: &[String]) -> Result<Vec<&'a Column>> {
    let columns = &table.definition.columns;
    if listed.is_empty() {
        return Ok(columns.iter().collect());
    }
    types::check_distinct(listed)?;
    let find = |name: &String| {
        let missing =
            || Error::statement(format_args!("table {} has no column {name}", table.name));
        columns
            .iter()
            .find(|column| column.name == *name)
            .ok_or_else(missing)
    };
    listed.iter().map(find).collect()
}

/// Passes a number in `VALUES` to a decimal or string column as it was typed. DataFusion would
/// read it as a double, which has only 17 digits.
fn keep_digits(query: &mut Query, targets: &[&Column]) {
    let SetExpr::Values(values) = &mut *query.body else {
        return;
    };
    for (value, column) in values
        .rows
        .iter_mut()
        .flat_map(|row| row.iter_mut().zip(targets))
    {
        let digits = match &*value {
            Expr::UnaryOp { expr, .. } => expr,
            other => other,
        };
        if matches!(digits, Expr::Value(literal) if matches!(literal.value, Value::Number(_, false)))
            && matches!(column.data_type, Type::Decimal { .. } | Type::Text)
        {
            *value = Expr::value(Value::SingleQuotedString(value.to_string()));
        }
    }
}

/// Copies a file into the table, UTF-16 text as UTF-8.
async fn copy(original: &DataFile, format: &Format, writer: &mut Writer) -> Result<Staged> {
    let mut staged = writer.stage(
        &original
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy(),
    )?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .bom_sniffing(matches!(format, Format::Text(_)))
        .utf8_passthru(true);
    let mut source = io::BufReader::with_capacity(1 << 20, decoder.build(original.reader_at(0)));
    let action = format!("copy {} to", original.path.display());
    while io::copy(&mut source.by_ref().take(COPY_STEP_BYTES), &mut staged.file)
        .cannot(&action, writer.directory())?
        > 0
    {
        tokio::task::yield_now().await;
    }
    Ok(staged)
}
