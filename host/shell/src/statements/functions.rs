//! The session's plugins, side files and functions.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datafusion::prelude::SessionContext;
use parking_lot::Mutex;
use wasm_udf_datafusion::{Options as Registration, Udfs};
use wasm_udf_host::{Function, Plugin, Runtime, SideFiles};

use super::paths::local_path;
use crate::error::FileContext;
use crate::syntax::{CreateFunction, Resource};
use crate::warehouse::{Name, SideFile, Warehouse};
use crate::{Error, Options, Output, Result};

pub struct Functions {
    pub udfs: Udfs,
    runtime: Runtime,
    warehouse: Arc<Warehouse>,
    sees_permanent: bool,
    added: Mutex<Added>,
    /// The functions that `CREATE FUNCTION` named and that DataFusion now has.
    created: Mutex<HashMap<String, Origin>>,
}

#[derive(Default)]
struct Added {
    jars: Vec<(PathBuf, Plugin)>,
    /// No two have the same base name.
    paths: Vec<PathBuf>,
    files: SideFiles,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Temporary,
    /// With its id in the catalog.
    Permanent(i64),
}

impl Functions {
    pub fn new(
        runtime: Runtime,
        context: &SessionContext,
        warehouse: Arc<Warehouse>,
        options: &Options,
    ) -> Self {
        let (udfs, mut added) = (Udfs::of(context), Added::default());
        added.files.allow_local_paths();
        udfs.set_files(added.files.clone());
        udfs.set_null_on_error(options.null_on_error);
        let sees_permanent = options.permanent_functions;
        Self {
            udfs,
            runtime,
            warehouse,
            sees_permanent,
            added: added.into(),
            created: Mutex::default(),
        }
    }

    pub fn register_plugin(&self, plugin: &Plugin, prefix: Option<&str>) -> Result<()> {
        let mut of_other_plugins = self.permanent_names()?;
        of_other_plugins.retain(|name| {
            let entry = self.warehouse.catalog.function(name);
            !matches!(entry, Ok(Some(entry)) if entry.plugin_sha256 == plugin.sha256())
        });
        (plugin.names(prefix, |name| {
            of_other_plugins.iter().any(|taken| taken == name)
        }))
        .map_err(|clash| Error::from(clash).within("among the warehouse's permanent functions"))?;
        self.udfs.register(
            plugin,
            &Registration::new().with_prefix(prefix.unwrap_or_default()),
        )?;
        self.added
            .lock()
            .jars
            .push((plugin.name().into(), plugin.clone()));
        Ok(())
    }

    pub fn add_file(&self, path: &Path) -> Result<()> {
        let mut added = self.added.lock();
        added.files.add_path(path)?;
        added
            .paths
            .retain(|other| other.file_name() != path.file_name());
        added.paths.push(path.into());
        self.udfs.set_files(added.files.clone());
        Ok(())
    }

    pub fn add(&self, resource: Resource, paths: &[String]) -> Result<Output> {
        for path in self.local_paths(paths)? {
            match resource {
                Resource::Jar => drop(self.add_jar(&path)?),
                Resource::File => self.add_file(&path)?,
            }
        }
        Ok(Output::done())
    }

    pub fn list(&self, resource: Resource) -> Output {
        let added = self.added.lock();
        let paths: Vec<_> = match resource {
            Resource::Jar => added.jars.iter().map(|(path, _)| path).collect(),
            Resource::File => added.paths.iter().collect(),
        };
        Output::lines(paths.iter().map(|path| path.display().to_string()))
    }

    pub fn create(&self, statement: CreateFunction) -> Result<Output> {
        let CreateFunction {
            name,
            temporary,
            replace,
            class,
            jars,
            files,
        } = statement;
        let jars = self.local_paths(&jars)?;
        let jars = jars
            .into_iter()
            .map(|path| Ok((path.clone(), self.add_jar(&path)?)));
        let jars = jars.collect::<Result<Vec<_>>>()?;
        let (plugin, function) = find(
            &class,
            if jars.is_empty() {
                self.added.lock().jars.clone()
            } else {
                jars
            },
        )?;

        // A query may name a file as the statement did, or by its base name.
        let mut named_files = Vec::new();
        for (typed, path) in files.iter().zip(self.local_paths(&files)?) {
            named_files.extend([(base_name(&path), path.clone()), (typed.clone(), path)]);
        }
        if temporary {
            let mut files = SideFiles::new();
            named_files
                .iter()
                .try_for_each(|(name, path)| files.add_path_as(name, path))?;
            self.register(&name, &function, files, Origin::Temporary)?;
            return Ok(Output::done());
        }
        let files = self.copy_files(&function, named_files)?;
        if !self.warehouse.catalog.add_function(
            &name,
            function.name(),
            (plugin.bytes(), &files),
            replace,
        )? {
            let way_out = "drop it, or say CREATE OR REPLACE FUNCTION";
            return Err(Error::statement(format_args!(
                "function {name} already exists; {way_out}"
            )));
        }
        Ok(Output::done())
    }

    pub fn remove(&self, name: &Name, temporary: bool, if_exists: bool) -> Result<Output> {
        let is_temporary = self.origin(name) == Some(Origin::Temporary);
        if temporary && is_temporary {
            self.forget(name);
        } else if !temporary && self.warehouse.catalog.function(name)?.is_some() {
            self.warehouse.catalog.remove_function(name)?;
            self.refresh(name)?;
        } else if !if_exists {
            let kind = if temporary { "temporary" } else { "permanent" };
            let hint = if is_temporary {
                "; say DROP TEMPORARY FUNCTION"
            } else {
                ""
            };
            return Err(Error::statement(format_args!(
                "there is no {kind} function {name}{hint}"
            )));
        }
        Ok(Output::done())
    }

    pub fn origin(&self, name: &str) -> Option<Origin> {
        self.created.lock().get(name).copied()
    }

    pub fn permanent_names(&self) -> Result<Vec<String>> {
        if self.sees_permanent {
            self.warehouse.catalog.function_names()
        } else {
            Ok(Vec::new())
        }
    }

    /// Brings `name` into line with the catalog, which another shell may have changed. Only a
    /// function that a statement names is loaded, so a damaged one troubles no other.
    pub fn refresh(&self, name: &str) -> Result<()> {
        let origin = self.origin(name);
        if origin == Some(Origin::Temporary) || !self.sees_permanent {
            return Ok(());
        }
        let entry = self.warehouse.catalog.function(name)?;
        if origin == entry.as_ref().map(|entry| Origin::Permanent(entry.id)) {
            return Ok(());
        }
        self.forget(name);
        let Some(entry) = entry else { return Ok(()) };
        let load = || {
            let (plugin, copies) = self.warehouse.catalog.function_content(&entry)?;
            let function = self.runtime.load(&plugin)?.function(&entry.function)?;
            let mut files = SideFiles::new();
            copies
                .into_iter()
                .for_each(|(name, content)| files.add(name, content));
            self.register(name, &function, files, Origin::Permanent(entry.id))
        };
        load().map_err(|error| error.within(format_args!("permanent function {name}")))
    }

    fn register(
        &self,
        name: &str,
        function: &Function,
        files: SideFiles,
        origin: Origin,
    ) -> Result<()> {
        self.forget(name);
        self.udfs
            .register_as(name, function, &Registration::new().with_files(files))?;
        self.created.lock().insert(name.into(), origin);
        Ok(())
    }

    fn forget(&self, name: &str) {
        if self.created.lock().remove(name).is_some() {
            self.udfs.deregister(name);
        }
    }

    /// Adding a path again takes up the file's new content.
    fn add_jar(&self, path: &Path) -> Result<Plugin> {
        let plugin = self.runtime.load_file(path)?;
        let jars = &mut self.added.lock().jars;
        let is_same = |other: &Path| {
            other == path
                || other
                    .canonicalize()
                    .is_ok_and(|other| path.canonicalize().is_ok_and(|path| other == path))
        };
        jars.retain(|(other, _)| !is_same(other));
        jars.push((path.into(), plugin.clone()));
        Ok(plugin)
    }

    /// The content of `named`, and of each added file that the function asks for by its own name.
    fn copy_files(
        &self,
        function: &Function,
        mut named: Vec<(String, PathBuf)>,
    ) -> Result<Vec<SideFile>> {
        let is_asked_for = |name: &String| {
            function
                .overloads()
                .iter()
                .any(|overload| overload.files.contains(name))
        };
        let added = self
            .added
            .lock()
            .paths
            .iter()
            .map(|path| (base_name(path), path.clone()))
            .collect::<Vec<_>>();
        named.extend(added.into_iter().filter(|(name, _)| is_asked_for(name)));
        named.sort_by(|a, b| a.0.cmp(&b.0));
        named.dedup_by(|a, b| a.0 == b.0);
        let limit = self.runtime.limits().side_file_size;
        let copy = |(name, path): (String, PathBuf)| {
            let metadata = fs::metadata(&path).cannot("read", &path)?;
            if !metadata.is_file() || metadata.len() > limit {
                let cause =
                    format!("it must be a file of at most {limit} bytes, the side_file_size limit");
                return Err(cause).cannot("keep", &path);
            }
            Ok((name, fs::read(&path).cannot("read", &path)?))
        };
        named.into_iter().map(copy).collect()
    }

    fn local_paths(&self, texts: &[String]) -> Result<Vec<PathBuf>> {
        texts
            .iter()
            .map(|text| local_path(text, &self.warehouse))
            .collect()
    }
}

fn base_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The one function in `jars` with this name or alias.
fn find(class: &str, jars: Vec<(PathBuf, Plugin)>) -> Result<(Plugin, Function)> {
    let (mut found, mut misses) = (Vec::new(), Vec::new());
    for (path, plugin) in jars {
        match plugin.function(class) {
            Ok(function) => found.push((path, plugin, function)),
            Err(miss) => misses.push(miss.to_string()),
        }
    }
    let Some((path, plugin, function)) = found.pop() else {
        let no_jars =
            format!("no plugin has been added to look for '{class}' in; use ADD JAR or USING JAR");
        return Err(Error::statement(if misses.is_empty() {
            no_jars
        } else {
            misses.join("\n")
        }));
    };
    match found
        .iter()
        .find(|(_, other, _)| other.sha256() != plugin.sha256())
    {
        Some((other, ..)) => Err(Error::statement(format_args!(
            "both {} and {} have '{class}'; choose one with USING JAR",
            other.display(),
            path.display()
        ))),
        None => Ok((plugin, function)),
    }
}
