//! `CREATE TABLE` and `DROP TABLE`.

use std::fs;

use datafusion::logical_expr::LogicalPlan;

use super::paths::local_path;
use crate::error::FileContext;
use crate::syntax::CreateTable;
use crate::types::{self, Column};
use crate::warehouse::{Definition, Name, directory, no_table, table_exists};
use crate::{Error, Output, Result, Session};

impl Session {
    pub(crate) async fn create_table(&self, statement: CreateTable) -> Result<Output> {
        let CreateTable {
            name,
            if_not_exists,
            mut definition,
            query,
        } = statement;
        let exists = || {
            Ok::<_, Error>(
                self.tables.is_of_session(&name) || self.warehouse.catalog.table(&name)?.is_some(),
            )
        };
        let clash = || {
            if if_not_exists {
                Ok(Output::done())
            } else {
                Err(table_exists(&name))
            }
        };
        if exists()? {
            return clash();
        }
        if let Some(typed) = &mut definition.location {
            *typed = self
                .warehouse
                .location(&local_path(typed, &self.warehouse)?)?;
        }
        let mut plan = None;
        if let Some(query) = query {
            let planned = self.planner.plan_query(*query).await?;
            definition.columns = Column::for_plan(&planned)?;
            plan = Some(planned);
        }
        types::check_distinct(definition.columns.iter().map(|column| &column.name))?;
        definition.format.check(&definition.columns)?;

        let path = self.warehouse.directory(&name, &definition);
        if definition.location.is_some() && plan.is_none() {
            // The directory is someone else's, and may be read-only.
            let is_new = !path.exists();
            if is_new {
                fs::create_dir_all(&path).cannot("create", &path)?;
            }
            self.warehouse.catalog.add_table(&name, &definition)?;
            let note = format_args!(
                "{} did not exist, so it has been created and is empty",
                path.display()
            );
            return Ok(if is_new {
                Output::note(note)
            } else {
                Output::done()
            });
        }
        let mut writer = self.warehouse.lock_directory(&path).await?;
        if exists()? {
            return clash();
        }
        match plan {
            Some(plan) => {
                self.create_filled(&name, &definition, plan, &mut writer)
                    .await?
            }
            None => {
                writer.commit(Vec::new(), false)?;
                self.warehouse.catalog.add_table(&name, &definition)?;
            }
        }
        Ok(Output::done())
    }

    async fn create_filled(
        &self,
        name: &Name,
        definition: &Definition,
        plan: LogicalPlan,
        writer: &mut directory::Writer,
    ) -> Result<()> {
        if let Some(file) = directory::list(writer.directory())?.first() {
            let cause = format!(
                "it already holds {}; move that away or choose another place",
                file.display()
            );
            return Err(cause).cannot("create a table in", writer.directory());
        }
        let files = self
            .stage_rows(plan, &definition.columns, &definition.format, writer)
            .await?;
        // Until the catalog has the table, its files must not pass to a later one of this name.
        let catalog = &self.warehouse.catalog;
        let is_in_warehouse = definition.location.is_none();
        if is_in_warehouse {
            catalog.set_abandoned(name, true)?;
        }
        let created = writer
            .commit(files, false)
            .and_then(|()| catalog.add_table(name, definition));
        if created.is_err() && is_in_warehouse {
            self.warehouse.clear_if_abandoned(name, writer).ok();
        }
        created
    }

    pub(crate) async fn drop_table(&self, name: &Name, if_exists: bool) -> Result<Output> {
        if self.tables.is_of_session(name) {
            self.context().deregister_table(&**name)?;
            return Ok(Output::done());
        }
        let Some(table) = self.warehouse.catalog.table(name)? else {
            return if if_exists {
                Ok(Output::done())
            } else {
                Err(no_table(name))
            };
        };
        if table.definition.external {
            self.warehouse.catalog.remove_table(&table)?;
            return Ok(Output::done());
        }
        let path = self.warehouse.directory(name, &table.definition);
        let mut writer = self.warehouse.lock_directory(&path).await?;
        self.warehouse.catalog.remove_table(&table)?;
        self.warehouse.clear_if_abandoned(name, &mut writer)?;
        Ok(match directory::list(&path)?.len() {
            0 => Output::done(),
            left => Output::note(format_args!(
                "{} still holds {left} files that wasm-udf did not write",
                path.display()
            )),
        })
    }
}
