//! What the shipped plugins' tests and tools share.

pub mod reference;

use std::sync::{Arc, LazyLock, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, StringArray};
use wasm_udf_host::{Argument, Plugin, Query, Result, Runtime, Scalar, SideFiles};
use wasm_udf_testing::{plugin_crates, repository};

/// Each is built and loaded when it is first wanted.
static SHIPPED: LazyLock<Vec<(&str, OnceLock<Plugin>)>> = LazyLock::new(|| {
    let folder = repository().join("guest-udfs");
    let crates = plugin_crates()
        .iter()
        .filter(|source| source.directory().starts_with(&folder));
    crates
        .map(|source| (source.name(), OnceLock::new()))
        .collect()
});

/// The shipped plugin called `name`.
pub fn plugin(name: &str) -> &'static Plugin {
    let (_, loaded) = SHIPPED
        .iter()
        .find(|(shipped, _)| *shipped == name)
        .expect("a shipped plugin");
    loaded.get_or_init(|| {
        Runtime::new()
            .load_file(wasm_udf_testing::plugin(name))
            .unwrap()
    })
}

/// Every plugin in `guest-udfs`, by name.
pub fn shipped() -> impl Iterator<Item = &'static Plugin> {
    SHIPPED.iter().map(|(name, _)| plugin(name))
}

/// A text column.
pub fn texts(values: impl IntoIterator<Item: AsRef<str>>) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(values))
}

/// A use of `function(text, 'side.txt')`, which gives text.
pub struct WithFile(Scalar);

impl WithFile {
    const NAME: &str = "side.txt";

    /// Binds a function of a shipped plugin to a side file with this content.
    pub fn bind(plugin_name: &str, function: &str, content: impl Into<Vec<u8>>) -> Result<Self> {
        let mut files = SideFiles::new();
        files.add(Self::NAME, content);
        let name = texts([Self::NAME]);
        let arguments = [
            Argument::Column(name.data_type().clone()),
            Argument::Constant(name),
        ];
        let function = plugin(plugin_name).function(function)?;
        function
            .bind_scalar(&arguments, &Query::new().with_files(files))
            .map(Self)
    }

    /// The result for each row.
    pub fn call(&self, rows: impl IntoIterator<Item: AsRef<str>>) -> Result<StringArray> {
        let column = texts(rows);
        let results = self
            .0
            .evaluate(&[column.clone(), texts([Self::NAME])], column.len())?;
        Ok(results.as_string().clone())
    }
}
