use std::io;
use std::path::{Path, PathBuf};

use crate::flags::TARGET;

/// Why a plugin could not be built. The message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(
        "cannot run {program}: {cause}. Building a plugin needs Rust on PATH; see https://rustup.rs"
    )]
    NoToolchain { program: String, cause: io::Error },

    #[error(
        "the Rust toolchain in {} lacks the target {TARGET}. Install it with\n    \
         rustup target add {TARGET}\n\
         or, where Rust came from conda-forge, with\n    \
         conda install -c conda-forge rust-std-{TARGET}",
        sysroot.display()
    )]
    MissingTarget { sysroot: PathBuf },

    #[error("{} holds no crate that Cargo can read; `wasm-udf new DIR` makes one. Cargo says:\n{output}", directory.display())]
    NoCrate { directory: PathBuf, output: String },

    #[error("{} is a workspace; name the folder of the member to build{}", directory.display(), lines(members))]
    Workspace {
        directory: PathBuf,
        members: Vec<PathBuf>,
    },

    #[error("the crate {package} has no library; a plugin's functions go in src/lib.rs")]
    NoLibrary { package: String },

    #[error("cannot read Cargo's configuration: {0}")]
    Configuration(String),

    /// `output` is empty unless the build was quiet.
    #[error("{output}the crate {package} did not compile; fix the errors above")]
    Compile { package: String, output: String },

    #[error(
        "the crate {package} exports no functions; list them at the end of src/lib.rs, \
         as in `wasm_udf::export!(first, second);`"
    )]
    NoExports { package: String },

    #[error("the crate {package} needs imports that the sandbox does not have.\n{advice}")]
    MissingImports { package: String, advice: String },

    #[error("cannot make a component of the compiled module: {0}")]
    Component(String),

    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            action,
            path: path.to_owned(),
            cause,
        }
    }
}

fn lines(paths: &[PathBuf]) -> String {
    let line = |path: &PathBuf| format!("\n    {}", path.display());
    paths.iter().map(line).collect()
}
