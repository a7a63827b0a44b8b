//! The warehouse: a catalog, and a directory for each table. docs/shell.md describes its format.

mod catalog;
pub mod directory;
mod provider;

use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::FileContext;
use crate::storage::{DataFile, Format};
use crate::types::Column;
use crate::{Error, Result, syntax};
pub use catalog::{Catalog, SideFile};
use directory::Writer;
pub use provider::{Snapshots, Tables};

const MAX_NAME_LENGTH: usize = 128;

/// The name of a table or function. It is always safe as one component of a path.
#[derive(Clone, Debug)]
pub struct Name(String);

impl Name {
    pub fn new(text: &str) -> Result<Self> {
        let name = text.to_ascii_lowercase();
        if syntax::is_plain(&name) && name.len() <= MAX_NAME_LENGTH {
            return Ok(Self(name));
        }
        Err(Error::statement(format_args!(
            "`{text}` is not a valid name: use up to {MAX_NAME_LENGTH} ASCII letters, digits and _"
        )))
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self)
    }
}

/// A table as the catalog stores it. Passing over a field from a later release could misread the
/// table's files, so an unknown one is an error.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub columns: Vec<Column>,
    pub format: Format,
    /// Whether a malformed field is an error, not NULL.
    pub strict: bool,
    /// Whether its files outlive it.
    pub external: bool,
    /// Absolute, or relative to the warehouse. Without one, the table is in `WAREHOUSE/name`.
    pub location: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Table {
    /// Never used twice, so it tells a table from a later one of the same name.
    pub id: i64,
    pub name: Name,
    pub definition: Definition,
}

#[derive(Debug)]
pub struct Warehouse {
    pub root: PathBuf,
    pub catalog: Catalog,
}

impl Warehouse {
    /// Touches nothing on disk.
    pub fn new(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).cannot("use the warehouse", root)?;
        Ok(Self {
            catalog: Catalog::new(&root),
            root,
        })
    }

    pub fn table(&self, name: &Name) -> Result<Table> {
        self.catalog.table(name)?.ok_or_else(|| no_table(name))
    }

    pub fn directory(&self, name: &Name, definition: &Definition) -> PathBuf {
        self.root
            .join(definition.location.as_deref().unwrap_or(name))
    }

    /// How the catalog stores `path`: relative if it is inside, so that the warehouse can be moved.
    pub fn location(&self, path: &Path) -> Result<String> {
        let absolute = std::path::absolute(path).cannot("find", path)?;
        let stored = self
            .within(path)
            .unwrap_or(absolute)
            .into_os_string()
            .into_string();
        stored
            .map_err(|_| "its full path is not UTF-8")
            .cannot("use", path)
    }

    /// The table's files at this moment.
    pub fn snapshot(&self, table: &Table) -> Result<Vec<DataFile>> {
        let path = self.directory(&table.name, &table.definition);
        let is_unwritten = table.definition.location.is_none() && !path.exists();
        let files = if is_unwritten {
            Ok(Vec::new())
        } else {
            directory::snapshot(&path)
        };
        // A table leaves the catalog before its files go. So if it is still there, these are its files.
        self.check_unchanged(table)?;
        files
    }

    /// Waits for the sole right to change the table's files. Until it is given up, no other shell
    /// can change the rows that this statement reads from the table, nor drop them.
    pub async fn lock_table(&self, table: &Table) -> Result<Writer> {
        let writer = self
            .lock_directory(&self.directory(&table.name, &table.definition))
            .await?;
        self.check_unchanged(table)?;
        Ok(writer)
    }

    /// Locks any directory, and first removes what a crashed `CREATE` or `DROP TABLE` left in it.
    pub async fn lock_directory(&self, path: &Path) -> Result<Writer> {
        self.catalog.check()?;
        let mut writer = Writer::lock(path).await?;
        if let Some(inside) = self.within(path).as_deref().and_then(Path::to_str)
            && let Ok(name) = Name::new(inside)
            && *name == *inside
        {
            self.clear_if_abandoned(&name, &mut writer)?;
        }
        Ok(writer)
    }

    pub fn clear_if_abandoned(&self, name: &Name, writer: &mut Writer) -> Result<()> {
        if self.catalog.is_abandoned(name)? {
            writer.clear()?;
            self.catalog.set_abandoned(name, false)?;
        }
        Ok(())
    }

    fn check_unchanged(&self, table: &Table) -> Result<()> {
        match self.catalog.table(&table.name)? {
            Some(now) if now.id == table.id => Ok(()),
            _ => Err(Error::statement(format_args!(
                "table {} has been dropped",
                table.name
            ))),
        }
    }

    /// `path` relative to the warehouse, if it is inside.
    fn within(&self, path: &Path) -> Option<PathBuf> {
        let relative = |path: PathBuf, root: &Path| {
            let inside = path.strip_prefix(root).ok()?;
            let plain = inside
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            plain.then(|| inside.components().collect())
        };
        relative(std::path::absolute(path).ok()?, &self.root)
            .or_else(|| relative(path.canonicalize().ok()?, &self.root.canonicalize().ok()?))
    }
}

pub fn no_table(name: impl fmt::Display) -> Error {
    Error::statement(format_args!(
        "there is no table {name}; SHOW TABLES lists those there are"
    ))
}

pub fn table_exists(name: &Name) -> Error {
    Error::statement(format_args!(
        "table {name} already exists; drop it, or say IF NOT EXISTS"
    ))
}

fn check_format(found: u32, known: u32, path: &Path) -> Result<()> {
    if found == known {
        return Ok(());
    }
    Err(format_args!(
        "it is in format {found} and this release knows {known}; upgrade wasm-udf"
    ))
    .cannot("use", path)
}
