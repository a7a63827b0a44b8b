//! `wasm_udf_load(plugin, ...)` and its options.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use wasm_udf_host::{Limits, Plugin, Runtime, SideFiles, Type};

use crate::api::{Columns, Context, TableArguments, TableFunction};
use crate::catalog::{Catalog, IfLoaded, Options};
use crate::listing::Listing;

pub struct Load(pub Arc<Catalog>);

pub struct Request {
    context: Context,
    plugin: ArrayRef,
    /// Those that are given and not NULL, each already cast to its type.
    options: HashMap<String, ArrayRef>,
}

impl TableFunction for Load {
    type Site = Request;
    type Scan = Listing;

    fn positional(&self) -> usize {
        1
    }

    fn named(&self) -> Columns {
        let map_to = |value| Type::Map(Box::new(Type::Text), Box::new(value));
        let options = [
            ("prefix", Type::Text),
            ("sha256", Type::Text),
            ("null_on_error", Type::Boolean),
            ("files", Type::List(Box::new(Type::Text))),
            ("file_contents", map_to(Type::Binary)),
            ("limits", map_to(Type::Text)),
        ];
        let limits = Limits::NAMES.iter().map(|&name| (name, Type::Text));
        options
            .into_iter()
            .chain(limits)
            .map(|(name, data_type)| (name.into(), data_type))
            .collect()
    }

    fn bind(&self, context: Context, mut arguments: TableArguments) -> Result<(Columns, Request)> {
        let given = |(name, value): (_, Option<ArrayRef>)| {
            Some((name, value.filter(|v| v.logical_null_count() == 0)?))
        };
        let options = arguments.named.into_iter().filter_map(given).collect();
        Ok((
            Listing::columns(),
            Request {
                context,
                plugin: arguments.positional.remove(0),
                options,
            },
        ))
    }

    /// Loads here and not in `bind`, so that EXPLAIN and PREPARE change nothing.
    fn start(&self, request: &Request) -> Result<Listing> {
        let locked = request.context.is_set(c"lock_configuration")?;
        let limits = request.limits()?;
        ensure!(
            !locked || limits == Limits::default(),
            "lock_configuration forbids changing a plugin's limits; load it before locking"
        );
        let plugin = request.plugin(limits)?;
        let files = request.files(limits)?;
        let null_on_error = request
            .options
            .get("null_on_error")
            .is_some_and(|v| v.as_boolean().value(0));
        let if_loaded = match (locked, null_on_error || files.names().next().is_some()) {
            (false, _) => IfLoaded::Replace,
            (true, false) => IfLoaded::Keep,
            (true, true) => IfLoaded::Refuse,
        };
        let prefix = request.text("prefix").map(String::from);
        self.0
            .load(
                &plugin,
                &Options {
                    prefix,
                    files,
                    null_on_error,
                    total_memory: limits.total_memory,
                    if_loaded,
                },
            )
            .map(Listing::new)
    }

    fn next(&self, listing: &mut Listing) -> Result<Option<Vec<ArrayRef>>> {
        Ok(listing.next_chunk())
    }
}

impl Request {
    fn text(&self, option: &str) -> Option<&str> {
        self.options
            .get(option)
            .map(|value| value.as_string::<i32>().value(0))
    }

    /// A map's keys, each with an array of its one value.
    fn pairs(&self, option: &str) -> Result<Vec<(&str, ArrayRef)>> {
        let Some(map) = self.options.get(option).map(|map| map.as_map()) else {
            return Ok(Vec::new());
        };
        ensure!(
            map.values().null_count() == 0,
            "the option `{option}` holds a NULL"
        );
        let keys = map.keys().as_string::<i32>();
        Ok((0..keys.len())
            .map(|row| (keys.value(row), map.values().slice(row, 1)))
            .collect())
    }

    fn limits(&self) -> Result<Limits> {
        let mut limits = Limits::default();
        for (name, value) in self.pairs("limits")? {
            limits.set(name, value.as_string::<i32>().value(0))?;
        }
        for name in Limits::NAMES {
            if let Some(value) = self.text(name) {
                limits.set(name, value)?;
            }
        }
        Ok(limits)
    }

    fn plugin(&self, limits: Limits) -> Result<Plugin> {
        let mut runtime = Runtime::new().with_limits(limits);
        if !self.context.is_set(c"enable_external_access")? {
            runtime = runtime.with_cache(None);
        }
        let load = |bytes: &[u8]| match self.text("sha256") {
            Some(sha256) => runtime.load_pinned(bytes, sha256),
            None => runtime.load(bytes),
        };
        match self.plugin.data_type() {
            DataType::Binary if self.plugin.is_valid(0) => {
                Ok(load(self.plugin.as_binary::<i32>().value(0))?)
            }
            DataType::Utf8 if self.plugin.is_valid(0) => {
                let path = self.plugin.as_string::<i32>().value(0);
                let bytes = self.read("plugin", path, limits.plugin_size)?;
                load(&bytes).map_err(|error| anyhow!("{path}: {error}"))
            }
            _ => bail!("wasm_udf_load takes a plugin's path as VARCHAR, or its bytes as BLOB"),
        }
    }

    fn files(&self, limits: Limits) -> Result<SideFiles> {
        let mut files = SideFiles::new();
        let mut add = |name: &str, content: Vec<u8>| {
            ensure!(
                files.names().all(|other| other != name),
                "two added files are named `{name}`; rename one"
            );
            files.add(name, content);
            Ok(())
        };
        if let Some(paths) = self.options.get("files") {
            for path in paths.as_list::<i32>().values().as_string::<i32>() {
                let path = path.context("the option `files` holds a NULL")?;
                let name = Path::new(path)
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy();
                let content = self.read("side file", path, limits.side_file_size)?;
                ensure!(
                    content.len() as u64 <= limits.side_file_size,
                    "the side file `{path}` is too large; raise the `side_file_size` setting to allow it"
                );
                add(&name, content)?;
            }
        }
        for (name, content) in self.pairs("file_contents")? {
            add(name, content.as_binary::<i32>().value(0).into())?;
        }
        Ok(files)
    }

    fn read(&self, what: &str, path: &str, limit: u64) -> Result<Vec<u8>> {
        self.context
            .read_file(path, limit)
            .map_err(|error| anyhow!("cannot read the {what} `{path}`: {error}"))
    }
}
