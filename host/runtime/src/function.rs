use std::fmt;
use std::sync::Arc;

use arrow_schema::DataType;

use crate::contract::manifest::Declaration;
use crate::plugin::Loaded;
use crate::stats::Counters;
use crate::{
    Aggregate, Argument, Error, FunctionKind, Query, Resolution, Result, Scalar, Signature, Stats,
    Table,
};

/// A plugin's function with all its overloads. It is cheap to clone, and serves any number of queries.
///
/// To run it, bind it once for each place where a query calls it. Binding chooses the overload,
/// reads side files and runs `initialize`, so that those fail before the first row. What it returns
/// owns that query's instances: share it between threads, and never keep it for another query.
///
/// ```
/// use wasm_udf_host::{FunctionKind, Runtime};
///
/// # let path = wasm_udf_testing::plugin("text");
/// let strip = Runtime::new().load_file(path)?.function("strip")?;
/// assert_eq!((strip.kind(), strip.overloads().len()), (FunctionKind::Scalar, 2));
/// assert_eq!(strip.to_string(), "text.strip");
/// assert_eq!(strip.stats().rows, 0);
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone)]
pub struct Function(Arc<Shared>);

struct Shared {
    plugin: Arc<Loaded>,
    declaration: Declaration,
    counters: Arc<Counters>,
}

impl Function {
    pub(crate) fn new(plugin: Arc<Loaded>, declaration: Declaration) -> Self {
        Self(Arc::new(Shared {
            plugin,
            declaration,
            counters: Arc::default(),
        }))
    }

    /// Its name: lower-case ASCII letters, digits and `_`.
    pub fn name(&self) -> &str {
        &self.0.declaration.name
    }

    /// Its plugin's name.
    pub fn plugin_name(&self) -> &str {
        &self.0.plugin.name
    }

    /// Its plugin's SHA-256, in hex.
    pub fn plugin_sha256(&self) -> &str {
        &self.0.plugin.sha256
    }

    /// Other names that find it, such as the Java class that it replaces.
    pub fn aliases(&self) -> &[String] {
        &self.0.declaration.aliases
    }

    /// The kind of all its overloads.
    pub fn kind(&self) -> FunctionKind {
        self.0.declaration.kind
    }

    /// Whether any overload is volatile.
    pub fn is_volatile(&self) -> bool {
        self.overloads().iter().any(|signature| signature.volatile)
    }

    /// Its overloads, at least one.
    pub fn overloads(&self) -> &[Signature] {
        &self.0.declaration.overloads
    }

    /// What it has used so far.
    pub fn stats(&self) -> Stats {
        self.0.counters.read()
    }

    /// Chooses the overload for arguments of these types, without running the plugin.
    pub fn resolve(&self, arguments: &[DataType]) -> Result<Resolution> {
        Resolution::new(self, arguments).map_err(|error| self.blame(error))
    }

    /// Binds a scalar function for one query.
    pub fn bind_scalar(&self, arguments: &[Argument], query: &Query) -> Result<Scalar> {
        self.bind(FunctionKind::Scalar, || {
            Scalar::bind(self, arguments, query)
        })
    }

    /// Binds a table function for one query.
    pub fn bind_table(&self, arguments: &[Argument], query: &Query) -> Result<Table> {
        self.bind(FunctionKind::Table, || Table::bind(self, arguments, query))
    }

    /// Binds an aggregate for one query.
    pub fn bind_aggregate(&self, arguments: &[Argument], query: &Query) -> Result<Aggregate> {
        self.bind(FunctionKind::Aggregate, || {
            Aggregate::bind(self, arguments, query)
        })
    }

    fn bind<B>(&self, kind: FunctionKind, bind: impl FnOnce() -> Result<B>) -> Result<B> {
        let bound = if self.kind() == kind {
            bind()
        } else {
            Err(Error::arguments(format!(
                "its kind is {}, not {kind}",
                self.kind()
            )))
        };
        bound.map_err(|error| self.blame(error))
    }

    pub(crate) fn plugin(&self) -> &Loaded {
        &self.0.plugin
    }

    pub(crate) fn counters(&self) -> &Arc<Counters> {
        &self.0.counters
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        error.in_function(self.plugin_name(), self.name())
    }
}

/// As errors and logs name it: `text.strip`.
impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.plugin_name(), self.name())
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Function({self})")
    }
}
