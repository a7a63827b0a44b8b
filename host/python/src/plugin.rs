//! Loaded plugins and their functions.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use arrow_array::new_empty_array;
use arrow_schema::DataType;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use wasm_udf_host::{
    self as host, FunctionKind, Limits, Runtime, SideFiles, Signature, Source, TextLayout, Type,
};

use crate::column::Column;
use crate::error::Result;
use crate::from_python;

#[derive(FromPyObject)]
enum PluginSource {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

#[pyclass(frozen, module = "wasm_udf._native")]
pub(crate) struct Plugin {
    plugin: host::Plugin,
    #[pyo3(get)]
    side_file_size: u64,
}

#[pymethods]
impl Plugin {
    #[new]
    fn load(
        py: Python<'_>,
        source: PluginSource,
        sha256: Option<&str>,
        settings: HashMap<String, String>,
    ) -> Result<Self> {
        let mut limits = Limits::default();
        for (name, value) in &settings {
            limits.set(name, value)?;
        }
        py.detach(|| {
            let runtime = Runtime::new().with_limits(limits);
            let bytes = match source {
                PluginSource::Path(path) if sha256.is_none() => {
                    return Ok(runtime.load_file(path)?);
                }
                PluginSource::Path(path) => runtime.read_file(path)?,
                PluginSource::Bytes(bytes) => bytes.to_vec(),
            };
            Ok(match sha256 {
                Some(sha256) => runtime.load_pinned(&bytes, sha256)?,
                None => runtime.load(&bytes)?,
            })
        })
        .map(|plugin| Self {
            plugin,
            side_file_size: limits.side_file_size,
        })
    }

    #[getter]
    fn name(&self) -> &str {
        self.plugin.name()
    }

    #[getter]
    fn version(&self) -> &str {
        self.plugin.version()
    }

    #[getter]
    fn sha256(&self) -> &str {
        self.plugin.sha256()
    }

    fn content(&self) -> &[u8] {
        self.plugin.bytes()
    }

    fn functions(&self) -> Vec<Function> {
        let functions = self.plugin.functions().iter().cloned();
        functions.map(Function).collect()
    }

    fn function(&self, name: &str) -> Result<Function> {
        Ok(Function(self.plugin.function(name)?))
    }

    /// The name for each function in an engine, or the error for a clash with `taken`.
    fn names(
        &self,
        prefix: Option<&str>,
        taken: HashSet<String>,
    ) -> Result<Vec<(String, Function)>> {
        let names = self.plugin.names(prefix, |name| taken.contains(name))?;
        let wrap = |(name, function)| (name, Function(function));
        Ok(names.into_iter().map(wrap).collect())
    }
}

/// The keywords of `wasm_udf.load` that every call is bound with.
#[pyclass(frozen, module = "wasm_udf._native")]
pub(crate) struct Options {
    pub(crate) files: SideFiles,
    pub(crate) null_on_error: bool,
}

#[pymethods]
impl Options {
    #[new]
    fn new(contents: HashMap<String, PyBackedBytes>, null_on_error: bool) -> Self {
        let mut files = SideFiles::new();
        for (name, content) in contents {
            files.add(name, content.to_vec());
        }
        Self {
            files,
            null_on_error,
        }
    }
}

#[pyclass(frozen, module = "wasm_udf._native")]
pub(crate) struct Function(pub(crate) host::Function);

#[derive(IntoPyObject)]
struct Overload {
    text: String,
    summary: String,
    details: String,
    variadic: bool,
    parameters: Vec<Parameter>,
}

#[derive(IntoPyObject)]
struct Parameter {
    /// No values; it carries the type.
    empty: Column,
    is_generic: bool,
    is_optional: bool,
}

#[pymethods]
impl Function {
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn aliases(&self) -> Vec<String> {
        self.0.aliases().to_vec()
    }

    #[getter]
    fn kind(&self) -> String {
        self.0.kind().to_string()
    }

    #[getter]
    fn is_volatile(&self) -> bool {
        self.0.is_volatile()
    }

    fn overloads(&self) -> Vec<Overload> {
        self.0.overloads().iter().map(Overload::from).collect()
    }

    /// Whether some overload needs a constant at `index` of `count` arguments.
    fn needs_constant(&self, index: usize, count: usize) -> bool {
        self.parameters_at(index, count)
            .any(|parameter| parameter.source != Source::Column)
    }

    /// Plain values as a column for argument `index` of `count`.
    fn column_of(
        &self,
        values: Vec<Bound<'_, PyAny>>,
        index: usize,
        count: usize,
    ) -> Result<Column> {
        Ok(from_python::array(values, self.nested_type_at(index, count))?.into())
    }

    /// An empty column of the type that `evaluate` would give for these columns, unless only
    /// `initialize` knows it.
    fn result_of(&self, arguments: Vec<Column>) -> Result<Option<Column>> {
        let types: Vec<_> = arguments.iter().map(|a| a.data_type().clone()).collect();
        let result = self.0.resolve(&types)?.result_type(TextLayout::Offsets);
        Ok(result.map(|result| match self.0.kind() {
            FunctionKind::Table => new_empty_array(&DataType::new_list(result, true)).into(),
            _ => new_empty_array(&result).into(),
        }))
    }

    fn stats(&self) -> (u64, u64, f64, u64, u64) {
        let stats = self.0.stats();
        let seconds = stats.time.as_secs_f64();
        (
            stats.calls,
            stats.rows,
            seconds,
            stats.peak_memory,
            stats.instances,
        )
    }
}

impl Function {
    /// The list, map or struct type that some overload has for this argument.
    pub(crate) fn nested_type_at(&self, index: usize, count: usize) -> Option<&Type> {
        self.parameters_at(index, count)
            .map(|parameter| &parameter.data_type)
            .find(|found| matches!(found, Type::List(_) | Type::Map(..) | Type::Struct(_)))
    }

    /// The parameter of each overload that argument `index` of `count` would go to.
    fn parameters_at(&self, index: usize, count: usize) -> impl Iterator<Item = &host::Parameter> {
        let overloads = self.0.overloads().iter();
        overloads.filter_map(move |overload| overload.parameters_for(count)?.get(index).copied())
    }
}

impl From<&Signature> for Overload {
    fn from(signature: &Signature) -> Self {
        let parameter = |parameter: &host::Parameter| Parameter {
            empty: new_empty_array(&parameter.data_type.to_arrow()).into(),
            is_generic: parameter.data_type.is_generic(),
            is_optional: parameter.default.is_some(),
        };
        Self {
            text: signature.to_string(),
            summary: signature.summary.clone(),
            details: signature.details.clone(),
            variadic: signature.variadic,
            parameters: signature.parameters.iter().map(parameter).collect(),
        }
    }
}
