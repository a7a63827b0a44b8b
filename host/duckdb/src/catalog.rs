//! The plugins that one database has loaded.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use wasm_udf_host::{FunctionKind, Plugin, SideFiles};

use crate::aggregate::PluginAggregate;
use crate::api::{Connection, Database};
use crate::lateral;
use crate::lock;
use crate::overloads::Planner;
use crate::registered::{Loaded, Registered};
use crate::scalar::PluginScalar;
use crate::table::PluginTable;

/// Besides the catalog's names, those that the parser would never look up there.
const TAKEN_NAMES: &str = "
    SELECT function_name FROM system.main.duckdb_functions()
    UNION ALL SELECT keyword_name FROM system.main.duckdb_keywords()
        WHERE keyword_category IN ('reserved', 'column_name')
    UNION ALL VALUES ('date'), ('ifnull'), ('try'), ('unlist')";

const MAIN_DATABASE_IF_IN_MEMORY: &str = "
    SELECT database_name FROM system.main.duckdb_databases()
    WHERE database_name = system.main.current_database() AND type = 'duckdb' AND path IS NULL";

pub struct Catalog {
    database: Database,
    entries: Mutex<Vec<Entry>>,
}

#[derive(Clone)]
pub struct Entry {
    pub registered: Arc<Registered>,
    pub plugin_version: String,
    /// For a table function whose macro could not be made: the statement that makes a temporary one.
    pub lateral_macro: Option<String>,
}

pub struct Options {
    pub prefix: Option<String>,
    pub files: SideFiles,
    pub null_on_error: bool,
    pub total_memory: u64,
    pub if_loaded: IfLoaded,
}

/// What becomes of the options of an earlier load of the same plugin.
#[derive(Clone, Copy, PartialEq)]
pub enum IfLoaded {
    Replace,
    Keep,
    Refuse,
}

impl Catalog {
    pub fn new(database: Database) -> Self {
        Self {
            database,
            entries: Mutex::default(),
        }
    }

    pub fn entries(&self) -> Vec<Entry> {
        lock(&self.entries).clone()
    }

    /// Registers all of a plugin's functions, or none if a name is taken.
    pub fn load(&self, plugin: &Plugin, options: &Options) -> Result<Vec<Entry>> {
        let mut entries = lock(&self.entries);
        let names = plugin.names(options.prefix.as_deref(), |_| false)?;
        let loaded = |function| Loaded {
            function,
            files: options.files.clone(),
            null_on_error: options.null_on_error,
            total_memory: options.total_memory,
        };

        let earlier = names.iter().map(|(name, function)| {
            let same = |entry: &&Entry| {
                let known = &entry.registered.current().function;
                entry.registered.name == *name
                    && (known.name(), known.plugin_sha256()) == (function.name(), plugin.sha256())
            };
            entries.iter().find(same).cloned()
        });
        if let Some(earlier) = earlier.collect::<Option<Vec<_>>>() {
            ensure!(
                options.if_loaded != IfLoaded::Refuse,
                "the plugin is loaded already, and lock_configuration forbids changing its options"
            );
            if options.if_loaded == IfLoaded::Replace {
                for (entry, (_, function)) in earlier.iter().zip(names) {
                    entry.registered.replace(loaded(function));
                }
            }
            return Ok(earlier);
        }

        let connection = self.database.connect()?;
        let taken: HashSet<_> = connection
            .query(TAKEN_NAMES)?
            .iter()
            .map(|name| name.to_lowercase())
            .collect();
        let mut planner = Planner::new();
        let first = entries.len();
        for (name, function) in
            plugin.names(options.prefix.as_deref(), |name| taken.contains(name))?
        {
            let registered = Arc::new(Registered::new(name, loaded(function)));
            let lateral_macro = register(&connection, &registered, &mut planner)?;
            entries.push(Entry {
                registered,
                plugin_version: plugin.version().into(),
                lateral_macro,
            });
        }
        Ok(entries[first..].to_vec())
    }
}

/// Gives the entry's `lateral_macro`.
fn register(
    connection: &Connection,
    registered: &Arc<Registered>,
    planner: &mut Planner,
) -> Result<Option<String>> {
    let name = &registered.name;
    let function = &registered.current().function;
    let planned = planner
        .plan(function)
        .into_iter()
        .map(|planned| (Arc::clone(registered), planned));
    if function.kind() == FunctionKind::Aggregate {
        let overloads = planned.map(|(registered, planned)| PluginAggregate {
            registered,
            planned,
        });
        return connection
            .register_aggregate(name, overloads.collect())
            .map(|()| None);
    }
    let overloads = planned.map(|(registered, planned)| PluginScalar {
        registered,
        planned,
    });
    connection.register_scalar(name, overloads.collect())?;
    if function.kind() == FunctionKind::Scalar {
        return Ok(None);
    }

    connection.register_table(name, PluginTable::new(Arc::clone(registered)))?;
    let Some(definition) = lateral::definition(name, function) else {
        return Ok(None);
    };
    // A macro can only go into one of the user's databases. In a file it would outlast the plugin.
    let created = !connection.query(MAIN_DATABASE_IF_IN_MEMORY)?.is_empty()
        && connection
            .query(&format!("CREATE MACRO {definition}"))
            .is_ok();
    Ok((!created).then(|| format!("CREATE OR REPLACE TEMP MACRO {definition}")))
}
