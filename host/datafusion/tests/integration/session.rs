//! A session with the conformance plugin, and results as text.

use std::{path::PathBuf, sync::Mutex};

use datafusion::{
    arrow::{
        array::RecordBatch,
        util::display::{ArrayFormatter, FormatOptions},
    },
    error::{DataFusionError, Result},
    prelude::{SessionConfig, SessionContext},
};
use wasm_udf_datafusion::{Udfs, runtime_error};
use wasm_udf_host::{Error, Plugin, Runtime, SideFiles, Stats};

/// A fresh copy, so that its statistics count one test alone.
pub fn load(name: &str) -> Plugin {
    let path = wasm_udf_testing::plugin(name);
    // One test compiles the plugin; the others then find it in the cache.
    static COMPILING: Mutex<()> = Mutex::new(());
    let _turn = COMPILING.lock();
    let cache = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("compiled");
    let runtime = Runtime::new().with_cache(Some(cache));
    runtime.load_file(path).unwrap()
}

pub fn files(name: &str, content: &str) -> SideFiles {
    let mut files = SideFiles::new();
    files.add(name, content);
    files
}

pub struct Session {
    pub context: SessionContext,
    pub udfs: Udfs,
    pub plugin: Plugin,
}

impl Session {
    pub fn new() -> Self {
        Self::with_partitions(1)
    }

    pub fn with_partitions(partitions: usize) -> Self {
        let config = SessionConfig::new().with_target_partitions(partitions);
        Self::with_context(SessionContext::new_with_config(config))
    }

    /// One session with one partition, and one with eight and tiny batches. Both have `numbers`.
    pub async fn serial_and_parallel() -> [Self; 2] {
        let sessions = [Self::new(), Self::with_partitions(8)];
        sessions[1]
            .run("SET datafusion.execution.batch_size = 37")
            .await;
        for session in &sessions {
            session
                .run(
                    "CREATE TABLE numbers AS SELECT value AS id, value % 7 AS k,
                        CASE WHEN value % 11 <> 0 AND value % 7 <> 3 THEN value * 31 % 101 END AS x,
                        CAST(value * 17 % 23 AS VARCHAR) AS s
                    FROM range(600)",
                )
                .await;
        }
        sessions
    }

    pub fn with_context(context: SessionContext) -> Self {
        let plugin = load("conformance");
        wasm_udf_datafusion::register(&context, &plugin).unwrap();
        Self {
            udfs: Udfs::of(&context),
            context,
            plugin,
        }
    }

    pub fn stats(&self, function: &str) -> Stats {
        self.plugin.function(function).unwrap().stats()
    }

    pub async fn try_run(&self, sql: &str) -> Result<Vec<String>> {
        Ok(text(&self.context.sql(sql).await?.collect().await?))
    }

    /// One string a row, with `|` between columns.
    pub async fn run(&self, sql: &str) -> Vec<String> {
        self.try_run(sql)
            .await
            .unwrap_or_else(|error| panic!("{sql}\n{error}"))
    }

    pub async fn check(&self, sql: &str, expected: &[&str]) {
        assert_eq!(self.run(sql).await, expected, "{sql}");
    }

    /// Both queries give the same rows, in any order, and some.
    pub async fn agree(&self, ours: &str, built_in: &str) {
        let (mut actual, mut expected) = (self.run(ours).await, self.run(built_in).await);
        actual.sort();
        expected.sort();
        assert!(!expected.is_empty(), "{built_in}");
        assert_eq!(actual, expected, "{ours}");
    }

    pub async fn error(&self, sql: &str) -> DataFusionError {
        self.try_run(sql).await.expect_err(sql)
    }

    pub async fn runtime_error(&self, sql: &str) -> Error {
        cause(&self.error(sql).await)
    }

    /// The error that comes before anything is executed.
    pub async fn planning_error(&self, sql: &str) -> Error {
        let plan = async { self.context.sql(sql).await?.create_physical_plan().await };
        cause(&plan.await.expect_err(sql))
    }
}

pub fn cause(error: &DataFusionError) -> Error {
    runtime_error(error)
        .unwrap_or_else(|| panic!("not the runtime's: {error}"))
        .clone()
}

pub fn text(batches: &[RecordBatch]) -> Vec<String> {
    let options = FormatOptions::new().with_null("NULL");
    let mut rows = Vec::new();
    for batch in batches {
        let columns: Vec<_> = (batch.columns().iter())
            .map(|column| ArrayFormatter::try_new(column, &options).unwrap())
            .collect();
        rows.extend((0..batch.num_rows()).map(|row| {
            let cells: Vec<_> = columns
                .iter()
                .map(|column| column.value(row).to_string())
                .collect();
            cells.join("|")
        }));
    }
    rows
}
