//! Builds a Rust crate into a wasm-udf plugin: `cargo` with the right flags, then a component.
//!
//! ```no_run
//! let plugin = wasm_udf_build::Crate::at("my-functions")?.build()?;
//! plugin.write_to("my_functions.wasm")?;
//! # Ok::<(), wasm_udf_build::Error>(())
//! ```

mod cargo;
mod error;
mod flags;
mod imports;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cargo_metadata::{Metadata, Package, Target, TargetKind};
use wit_component::ComponentEncoder;

pub use error::Error;

/// The result of a step of a build.
pub type Result<T> = std::result::Result<T, Error>;

/// A library crate, alone or in a workspace, that can be built into a plugin.
#[derive(Clone, Debug)]
pub struct Crate {
    workspace: Arc<Metadata>,
    package: Package,
    library: String,
    quiet: bool,
}

impl Crate {
    /// The innermost crate that holds `directory`.
    pub fn at(directory: impl AsRef<Path>) -> Result<Self> {
        let directory = directory.as_ref();
        let directory = fs::canonicalize(directory).map_err(Error::io("open", directory))?;
        let workspace = Arc::new(cargo::members(&directory)?);
        let package = workspace
            .packages
            .iter()
            .filter(|package| directory.starts_with(directory_of(package)))
            .max_by_key(|package| package.manifest_path.as_str().len())
            .ok_or_else(|| Error::Workspace {
                directory: directory.clone(),
                members: Self::cdylibs(&workspace)
                    .map(|member| member.directory().to_owned())
                    .collect(),
            })?;
        Self::new(&workspace, package).ok_or_else(|| Error::NoLibrary {
            package: package.name.to_string(),
        })
    }

    /// Every member with the crate type `cdylib` of the workspace that holds `directory`.
    pub fn all_in(directory: impl AsRef<Path>) -> Result<Vec<Self>> {
        let workspace = Arc::new(cargo::members(directory.as_ref())?);
        Ok(Self::cdylibs(&workspace).collect())
    }

    fn cdylibs(workspace: &Arc<Metadata>) -> impl Iterator<Item = Self> {
        workspace
            .packages
            .iter()
            .filter(|package| package.targets.iter().any(Target::is_cdylib))
            .filter_map(|package| Self::new(workspace, package))
    }

    fn new(workspace: &Arc<Metadata>, package: &Package) -> Option<Self> {
        let kinds = [TargetKind::CDyLib, TargetKind::Lib, TargetKind::RLib];
        let library = package
            .targets
            .iter()
            .find(|target| target.kind.iter().any(|kind| kinds.contains(kind)))?;
        Some(Self {
            workspace: Arc::clone(workspace),
            package: package.clone(),
            library: library.name.clone(),
            quiet: false,
        })
    }

    /// Keeps Cargo's output off stderr; a failed build carries it in its error.
    pub fn quiet(self) -> Self {
        Self {
            quiet: true,
            ..self
        }
    }

    /// The library's name, which is the plugin's.
    pub fn name(&self) -> &str {
        &self.library
    }

    /// The folder that holds the crate's `Cargo.toml`.
    pub fn directory(&self) -> &Path {
        directory_of(&self.package)
    }

    /// Cargo's target folder for this crate.
    pub fn target_directory(&self) -> &Path {
        self.workspace.target_directory.as_std_path()
    }

    /// Compiles whatever is stale and makes the component.
    ///
    /// Several processes may call this at once, also from inside `cargo test`: plugins have a
    /// Cargo profile, and so a build folder, of their own.
    pub fn build(&self) -> Result<Plugin> {
        let compiled = cargo::compile(self)?;
        imports::check(self, &compiled)?;
        let bytes = ComponentEncoder::default()
            .module(&compiled.module)
            .and_then(|mut encoder| encoder.encode())
            .map_err(|error| Error::Component(format!("{error:#}")))?;
        Ok(Plugin { bytes })
    }
}

fn directory_of(package: &Package) -> &Path {
    let manifest = package.manifest_path.as_std_path();
    manifest.parent().unwrap_or(manifest)
}

/// A built plugin.
pub struct Plugin {
    bytes: Vec<u8>,
}

impl Plugin {
    /// The component.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Writes the file whole or not at all, and leaves alone one that already has these bytes.
    pub fn write_to(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if fs::read(path).is_ok_and(|present| present == self.bytes) {
            return Ok(());
        }
        self.replace(path).map_err(Error::io("write", path))
    }

    fn replace(&self, path: &Path) -> std::io::Result<()> {
        let mut folder: PathBuf = std::path::absolute(path)?;
        folder.pop();
        fs::create_dir_all(&folder)?;
        // `File::create_new` gives the usual permissions, where a temporary file is private.
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(&self.bytes)?;
        file.persist(path)?;
        Ok(())
    }
}
