//! Builds this repository's plugins for tests, benchmarks and `make plugins`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use wasm_udf_build::Crate;

/// The folders whose `cdylib` crates are plugins; under `host/` they are native libraries.
const PLUGIN_FOLDERS: [&str; 3] = ["guest-udfs", "examples", "tests/plugins"];

static CRATES: LazyLock<Vec<Crate>> = LazyLock::new(|| {
    let mut crates = Crate::all_in(repository()).unwrap_or_else(|error| panic!("{error}"));
    crates.retain(|source| PLUGIN_FOLDERS.iter().any(|folder| is_in(source, folder)));
    crates.sort_by(|a, b| a.name().cmp(b.name()));
    crates
});

/// The root of the checkout.
pub fn repository() -> &'static Path {
    let support = Path::new(env!("CARGO_MANIFEST_DIR"));
    support.ancestors().nth(2).expect("tests/support")
}

/// Every plugin crate in the workspace, by name.
pub fn plugin_crates() -> &'static [Crate] {
    &CRATES
}

/// Builds the plugin whose `[lib] name` is `name`, if it is stale, and gives its `.wasm` file.
///
/// # Panics
///
/// If there is no such plugin or it does not build.
pub fn plugin(name: &str) -> PathBuf {
    static BUILT: LazyLock<BTreeMap<&str, OnceLock<PathBuf>>> = LazyLock::new(|| {
        let unbuilt = |source: &'static Crate| (source.name(), OnceLock::new());
        CRATES.iter().map(unbuilt).collect()
    });

    let source = find(name).unwrap_or_else(|error| panic!("{error}"));
    let built = || build(&source.clone().quiet()).unwrap_or_else(|error| panic!("{error}"));
    BUILT[name].get_or_init(built).clone()
}

/// The plugin crate called `name`, or a message that lists those there are.
pub fn find(name: &str) -> Result<&'static Crate, String> {
    let found = CRATES.iter().find(|source| source.name() == name);
    found.ok_or_else(|| {
        let names: Vec<_> = CRATES.iter().map(Crate::name).collect();
        format!("no plugin is called {name}; there are {}", names.join(", "))
    })
}

/// Builds a plugin into `target/plugins` if it is shipped, else into `target/test-plugins`.
pub fn build(source: &Crate) -> wasm_udf_build::Result<PathBuf> {
    let path = path_of(source);
    source.build()?.write_to(&path)?;
    Ok(path)
}

/// Whether a release includes this plugin.
pub fn is_shipped(source: &Crate) -> bool {
    is_in(source, "guest-udfs") || is_in(source, "examples/grace")
}

fn path_of(source: &Crate) -> PathBuf {
    let folder = if is_shipped(source) {
        "plugins"
    } else {
        "test-plugins"
    };
    let file = format!("{}.wasm", source.name());
    source.target_directory().join(folder).join(file)
}

fn is_in(source: &Crate, folder: &str) -> bool {
    source.directory().starts_with(repository().join(folder))
}
