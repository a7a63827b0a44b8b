use std::path::{Path, PathBuf};
use std::sync::Arc;

use datafusion::catalog::{CatalogProvider, MemoryCatalogProvider};
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SendableRecordBatchStream, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::{SessionConfig, SessionContext};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;
use wasm_udf_host::{Limits, Plugin, Runtime};

use crate::cancel::Cancellation;
use crate::query::{self, Planner};
use crate::statements::{self, Functions};
use crate::syntax::{self, Command};
use crate::warehouse::{Tables, Warehouse};
use crate::{Error, Result, split};

/// How a [`Session`] starts.
#[derive(Clone, Debug)]
pub struct Options {
    /// Where tables and permanent functions are kept. It is made on the first write.
    /// Default: `./warehouse`.
    pub warehouse: PathBuf,
    /// Whether a row on which a function returns an error gives NULL. Default: false.
    pub null_on_error: bool,
    /// Whether unnamed result columns are `_c0`, `_c1`, ..., and not their SQL text. Default: true.
    pub hive_column_names: bool,
    /// Whether queries can call the warehouse's permanent functions. Default: true.
    pub permanent_functions: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            warehouse: "warehouse".into(),
            null_on_error: false,
            hive_column_names: true,
            permanent_functions: true,
        }
    }
}

/// What a statement gives.
pub enum Output {
    /// A query's rows. It runs as the stream is read; [`Error::from`] tidies the stream's errors.
    Rows(SendableRecordBatchStream),
    /// Lines for standard output, safe for a terminal.
    Text(String),
    /// No result. The string is a note for the user, and is most often empty.
    Done(String),
}

impl Output {
    pub(crate) fn done() -> Self {
        Self::Done(String::new())
    }

    pub(crate) fn note(note: impl std::fmt::Display) -> Self {
        Self::Done(wasm_udf_host::printable(&note.to_string()).into_owned())
    }

    pub(crate) fn lines(lines: impl IntoIterator<Item = String>) -> Self {
        Self::Text(
            lines
                .into_iter()
                .map(|line| wasm_udf_host::printable(&line).into_owned() + "\n")
                .collect(),
        )
    }
}

/// One user's statements, run one after another.
pub struct Session {
    pub(crate) planner: Planner,
    pub(crate) functions: Arc<Functions>,
    pub(crate) warehouse: Arc<Warehouse>,
    pub(crate) tables: Arc<Tables>,
    print_header: Mutex<Option<bool>>,
    /// Locked for the whole of a cancellation, so that none of it can reach the next statement.
    cancel: Mutex<watch::Sender<()>>,
}

impl Session {
    /// Starts a session. It touches nothing on disk.
    pub fn new(runtime: Runtime, options: Options) -> Result<Self> {
        let warehouse = Arc::new(Warehouse::new(&options.warehouse)?);
        let tables = Arc::new(Tables::new(warehouse.clone()));
        let context = new_context(tables.clone())?;
        let functions = Arc::new(Functions::new(
            runtime,
            &context,
            warehouse.clone(),
            &options,
        ));
        let planner = Planner {
            context,
            functions: functions.clone(),
            hive_column_names: options.hive_column_names,
        };
        let (print_header, cancel) = (Mutex::default(), Mutex::new(watch::Sender::new(())));
        Ok(Self {
            planner,
            functions,
            warehouse,
            tables,
            print_header,
            cancel,
        })
    }

    /// The DataFusion session underneath, in which to register other tables.
    pub fn context(&self) -> &SessionContext {
        &self.planner.context
    }

    /// Registers all of a plugin's functions, each name after `prefix`. It fails if a name is taken.
    /// `CREATE FUNCTION` can then find them too, as after `ADD JAR`.
    pub fn register_plugin(&self, plugin: &Plugin, prefix: Option<&str>) -> Result<()> {
        self.functions.register_plugin(plugin, prefix)
    }

    /// Does what `ADD FILE` does.
    pub fn add_file(&self, path: &Path) -> Result<()> {
        self.functions.add_file(path)
    }

    /// The value of `hive.cli.print.header`, once it has been set.
    pub fn print_header(&self) -> Option<bool> {
        *self.print_header.lock()
    }

    /// Stops the running statement, even inside a plugin, and any stream of rows not yet read to
    /// its end. Later statements work. Call it from a thread that is not running the statement.
    pub fn cancel(&self) {
        let signal = self.signal();
        signal.send_replace(());
        self.functions.udfs.cancel();
    }

    fn signal(&self) -> MutexGuard<'_, watch::Sender<()>> {
        self.cancel.lock()
    }

    /// Runs one statement, in a multi-threaded Tokio runtime. [`split`] cuts a script into them.
    pub async fn execute(&self, statement: &str) -> Result<Output> {
        let mut cancellation = Cancellation::new(&self.signal());
        let Some(text) = only_statement(statement)? else {
            return Ok(Output::done());
        };
        Ok(
            match cancellation.run(Box::pin(self.dispatch(&text))).await? {
                Output::Rows(rows) => Output::Rows(cancellation.guard(rows)),
                other => other,
            },
        )
    }

    /// Plans a query as [`execute`](Self::execute) would, but neither optimises nor runs it.
    pub async fn plan(&self, query: &str) -> Result<LogicalPlan> {
        let text = only_statement(query)?.unwrap_or_default();
        self.planner
            .plan(syntax::parse_for_datafusion(&text)?)
            .await
    }

    async fn dispatch(&self, text: &str) -> Result<Output> {
        match syntax::parse(text)? {
            Command::Add(resource, paths) => self.functions.add(resource, &paths),
            Command::List(resource) => Ok(self.functions.list(resource)),
            Command::CreateFunction(function) => self.functions.create(function),
            Command::DropFunction {
                name,
                temporary,
                if_exists,
            } => self.functions.remove(&name, temporary, if_exists),
            Command::ShowFunctions(pattern) => self.show_functions(pattern.as_deref()),
            Command::DescribeFunction { name, extended } => self.describe_function(&name, extended),
            Command::CreateTable(table) => self.create_table(table).await,
            Command::DropTable { name, if_exists } => self.drop_table(&name, if_exists).await,
            Command::ShowTables(pattern) => self.show_tables(pattern.as_deref()),
            Command::DescribeTable(name) => self.describe_table(&name).await,
            Command::Load(load) => self.load(load).await,
            Command::InsertIntoTable { name, .. } if self.tables.is_of_session(&name) => {
                self.planner.run(syntax::parse_for_datafusion(text)?).await
            }
            Command::InsertIntoTable {
                name,
                overwrite,
                columns,
                query,
            } => {
                self.insert_into_table(&name, overwrite, &columns, *query)
                    .await
            }
            Command::InsertIntoDirectory {
                path,
                format,
                query,
            } => self.insert_into_directory(&path, &format, *query).await,
            Command::PrintHeader(Some(print)) => {
                *self.print_header.lock() = Some(print);
                Ok(Output::done())
            }
            Command::PrintHeader(None) => Ok(Output::lines([format!(
                "hive.cli.print.header={}",
                self.print_header().unwrap_or(false)
            )])),
            Command::ListDirectory(paths) => statements::list_directories(&paths, &self.warehouse),
            Command::Nothing => Ok(Output::done()),
            Command::DataFusion(statement) => self.planner.run(statement).await,
        }
    }
}

fn only_statement(text: &str) -> Result<Option<String>> {
    let mut statements = split(text);
    if statements.len() > 1 {
        return Err(Error::syntax(
            "expected one statement, but there is another after a semicolon",
        ));
    }
    Ok(statements.pop().map(|statement| statement.text))
}

fn new_context(tables: Arc<Tables>) -> Result<SessionContext> {
    const CATALOG: &str = "datafusion";
    let config = SessionConfig::new()
        .with_create_default_catalog_and_schema(false)
        .with_default_catalog_and_schema(CATALOG, "default")
        .with_information_schema(true)
        .set_str("datafusion.sql_parser.default_null_ordering", "nulls_min");
    // Half of the machine's memory, past which sorts and aggregates spill to disk.
    let memory = usize::try_from(Limits::default().total_memory).unwrap_or(usize::MAX);
    let environment =
        RuntimeEnvBuilder::new().with_memory_pool(Arc::new(FairSpillPool::new(memory)));
    let state = SessionStateBuilder::new_with_default_features()
        .with_config(config)
        .with_runtime_env(environment.build_arc()?);
    let context = SessionContext::new_with_state(query::with_hive_rules(state).build());
    let catalog = MemoryCatalogProvider::new();
    catalog.register_schema("default", tables)?;
    context.register_catalog(CATALOG, Arc::new(catalog));
    Ok(context)
}
