//! Shows the warehouse's tables to DataFusion.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{MemorySchemaProvider, SchemaProvider, Session, TableProvider};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_plan::ExecutionPlan;
use parking_lot::Mutex;

use super::{Name, Table, Warehouse};
use crate::storage::{self, DataFile};
use crate::types;

/// The `default` database: this session's own tables and views, then the warehouse's.
#[derive(Debug)]
pub struct Tables {
    of_session: MemorySchemaProvider,
    warehouse: Arc<Warehouse>,
}

impl Tables {
    pub fn new(warehouse: Arc<Warehouse>) -> Self {
        Self {
            of_session: MemorySchemaProvider::new(),
            warehouse,
        }
    }

    /// Whether `name` is a view, or one of DataFusion's own tables.
    pub fn is_of_session(&self, name: &str) -> bool {
        self.of_session.table_exist(name)
    }

    pub fn names(&self) -> crate::Result<Vec<String>> {
        Ok([
            self.of_session.table_names(),
            self.warehouse.catalog.table_names()?,
        ]
        .concat())
    }

    fn stored(&self, name: &str) -> crate::Result<Option<Table>> {
        Name::new(name).map_or(Ok(None), |name| self.warehouse.catalog.table(&name))
    }
}

#[async_trait]
impl SchemaProvider for Tables {
    fn table_names(&self) -> Vec<String> {
        self.names()
            .unwrap_or_else(|_| self.of_session.table_names())
    }

    async fn table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        if let Some(table) = self.of_session.table(name).await? {
            return Ok(Some(table));
        }
        // A name may be a quoted path, which the caller may try next.
        storage::refuse_remote(name)?;
        Ok(self.stored(name)?.map(|table| {
            let schema = types::schema(&table.definition.columns);
            Arc::new(Provider {
                warehouse: self.warehouse.clone(),
                table,
                schema,
            }) as _
        }))
    }

    fn register_table(
        &self,
        name: String,
        table: Arc<dyn TableProvider>,
    ) -> Result<Option<Arc<dyn TableProvider>>> {
        self.of_session.register_table(name, table)
    }

    fn deregister_table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        self.of_session.deregister_table(name)
    }

    fn table_exist(&self, name: &str) -> bool {
        self.of_session.table_exist(name) || matches!(self.stored(name), Ok(Some(_)))
    }
}

/// The files of each table that one statement reads, so that a self-join sees one version.
#[derive(Default)]
pub struct Snapshots(Mutex<HashMap<i64, Vec<DataFile>>>);

#[derive(Debug)]
struct Provider {
    warehouse: Arc<Warehouse>,
    table: Table,
    schema: SchemaRef,
}

#[async_trait]
impl TableProvider for Provider {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&[usize]>,
        _filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let snapshots = state
            .config()
            .get_extension::<Snapshots>()
            .unwrap_or_default();
        let files = match snapshots.0.lock().entry(self.table.id) {
            Entry::Occupied(files) => files.get().clone(),
            Entry::Vacant(place) => place.insert(self.warehouse.snapshot(&self.table)?).clone(),
        };
        let partitions = state.config().target_partitions();
        Ok(storage::scan(
            &self.table.definition,
            projection,
            files,
            partitions,
        ))
    }
}
