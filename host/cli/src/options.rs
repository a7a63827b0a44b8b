//! Options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, ValueHint};
use datafusion::catalog::DynamicFileCatalog;
use wasm_udf_host::{Limits, Plugin, Runtime};
use wasm_udf_shell::Session;

use crate::input::{FileTables, ReadOptions};

/// A flag for each of the runtime's limits.
#[derive(Clone, Default)]
pub struct Sandbox(Limits);

impl Sandbox {
    pub fn runtime(&self) -> Runtime {
        Runtime::new().with_limits(self.0)
    }
}

impl Args for Sandbox {
    fn augment_args(command: Command) -> Command {
        command.args(Limits::NAMES.iter().map(|&name| {
            let (value, help) = match name {
                "timeout" => ("SECONDS", "Time for one call into a plugin [default: 30]"),
                "memory" => (
                    "SIZE",
                    "Memory for one instance of a plugin [default: 1GiB]",
                ),
                "total_memory" => (
                    "SIZE",
                    "Memory for all instances [default: half the machine's]",
                ),
                "plugin_size" => ("SIZE", "Size of a plugin's file [default: 64MiB]"),
                "side_file_size" => ("SIZE", "Size of one side file [default: 256MiB]"),
                _ => ("VALUE", "A limit of the sandbox"),
            };
            let long: &str = name.replace('_', "-").leak();
            // Messages name a limit as the runtime spells it, so that spelling works too.
            let alias = (long != name).then_some(name);
            let flag = Arg::new(name).long(long).aliases(alias).value_name(value);
            flag.help(help).help_heading("Limits")
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Sandbox {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut sandbox = Self::default();
        sandbox.update_from_arg_matches(matches)?;
        Ok(sandbox)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for name in Limits::NAMES {
            if let Some(value) = matches.get_one::<String>(name) {
                let invalid = |error| clap::Error::raw(clap::error::ErrorKind::InvalidValue, error);
                self.0.set(name, value).map_err(invalid)?;
            }
        }
        Ok(())
    }
}

/// The one plugin that a command works on.
#[derive(Args)]
pub struct PluginFile {
    /// The plugin's .wasm file
    #[arg(value_name = "PLUGIN", value_hint = ValueHint::FilePath)]
    pub path: PathBuf,

    /// Refuse the plugin unless its SHA-256 is this
    #[arg(long, value_name = "HEX")]
    pub sha256: Option<String>,
}

impl PluginFile {
    pub fn load(&self, runtime: &Runtime) -> Result<Plugin> {
        load(runtime, &self.path, self.sha256.as_deref())
    }
}

pub fn load(runtime: &Runtime, path: &Path, sha256: Option<&str>) -> Result<Plugin> {
    Ok(match sha256 {
        Some(sha256) => runtime.load_pinned(&runtime.read_file(path)?, sha256)?,
        None => runtime.load_file(path)?,
    })
}

/// What `run` and `sql` have in common.
#[derive(Args)]
pub struct QueryOptions {
    /// Put NAME_ before the name of every function; use it if a name is taken
    #[arg(long, value_name = "NAME")]
    pub prefix: Option<String>,

    /// Give NULL for a row on which a function returns an error
    #[arg(long)]
    pub null_on_error: bool,

    /// Add a side file, under its base name (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub add_file: Vec<PathBuf>,

    #[command(flatten)]
    pub read: ReadOptions,

    #[command(flatten)]
    pub sandbox: Sandbox,
}

impl QueryOptions {
    pub fn session(
        &self,
        runtime: Runtime,
        plugins: &[Plugin],
        mut options: wasm_udf_shell::Options,
        read: ReadOptions,
    ) -> Result<Session> {
        options.null_on_error = self.null_on_error;
        let session = Session::new(runtime, options)?;
        for file in &self.add_file {
            session.add_file(file)?;
        }
        for plugin in plugins {
            session.register_plugin(plugin, self.prefix.as_deref())?;
        }
        let context = session.context();
        let catalogs = Arc::clone(context.state_ref().read().catalog_list());
        let files = Arc::new(FileTables(read));
        context.register_catalog_list(Arc::new(DynamicFileCatalog::new(catalogs, files)));
        Ok(session)
    }
}
