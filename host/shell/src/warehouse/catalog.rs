//! The SQLite file that holds tables' definitions and permanent functions.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Transaction, TransactionBehavior};
use sha2::{Digest, Sha256};

use super::{Definition, Name, Table};
use crate::error::FileContext;
use crate::{Error, Result};

/// "wudf"
const APPLICATION_ID: u32 = 0x7775_6466;
const FORMAT: u32 = 1;
const WAIT_FOR_OTHERS: Duration = Duration::from_secs(60);
const SCHEMA: &str = "
    CREATE TABLE tables (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        definition TEXT NOT NULL
    );
    CREATE TABLE abandoned (name TEXT PRIMARY KEY);
    CREATE TABLE functions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        function TEXT NOT NULL,
        plugin TEXT NOT NULL
    );
    CREATE TABLE function_files (
        function INTEGER NOT NULL,
        name TEXT NOT NULL,
        file TEXT NOT NULL,
        PRIMARY KEY (function, name)
    );
    CREATE TABLE blobs (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);
";

/// A permanent function. An `id` is never used twice.
pub struct FunctionEntry {
    pub id: i64,
    /// Its name in its plugin.
    pub function: String,
    pub plugin_sha256: String,
}

/// A side file's name and content.
pub type SideFile = (String, Vec<u8>);

/// Each call opens the file anew, so it sees other shells' work and holds no lock in between.
#[derive(Debug)]
pub struct Catalog {
    path: PathBuf,
}

impl Catalog {
    pub fn new(warehouse: &Path) -> Self {
        Self {
            path: warehouse.join("catalog.sqlite"),
        }
    }

    pub fn table(&self, name: &Name) -> Result<Option<Table>> {
        let sql = "SELECT id, definition FROM tables WHERE name = ?";
        let row = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, String>(1)?));
        let Some((id, json)) = self.read(|db| db.query_row(sql, [&**name], row).optional())? else {
            return Ok(None);
        };
        let definition = serde_json::from_str(&json);
        let definition = definition.cannot(&format!("read table {name} from"), &self.path)?;
        Ok(Some(Table {
            id,
            name: name.clone(),
            definition,
        }))
    }

    pub fn table_names(&self) -> Result<Vec<String>> {
        self.names("SELECT name FROM tables")
    }

    pub fn add_table(&self, name: &Name, definition: &Definition) -> Result<()> {
        let json = serde_json::to_string(definition).cannot("write", &self.path)?;
        let added = self.write(|db| {
            if definition.location.is_none() {
                db.execute("DELETE FROM abandoned WHERE name = ?", [&**name])?;
            }
            let sql = "INSERT INTO tables (name, definition) VALUES (?, ?) ON CONFLICT DO NOTHING";
            let added = db.execute(sql, [&**name, &json])? == 1;
            Ok(added.then_some(()))
        })?;
        added.ok_or_else(|| super::table_exists(name))
    }

    /// Removes the table and, unless it is external, marks its directory as abandoned.
    pub fn remove_table(&self, table: &Table) -> Result<()> {
        self.change(|db| {
            if db.execute("DELETE FROM tables WHERE id = ?", [table.id])? == 1
                && !table.definition.external
            {
                db.execute("INSERT OR IGNORE INTO abandoned VALUES (?)", [&*table.name])?;
            }
            Ok(())
        })
    }

    /// Whether the files that we wrote in `WAREHOUSE/name` belong to no table, and are to be removed.
    pub fn is_abandoned(&self, name: &Name) -> Result<bool> {
        self.read(|db| {
            db.prepare("SELECT 1 FROM abandoned WHERE name = ?")?
                .exists([&**name])
        })
    }

    pub fn set_abandoned(&self, name: &Name, abandoned: bool) -> Result<()> {
        let sql = match abandoned {
            true => "INSERT OR IGNORE INTO abandoned VALUES (?)",
            false => "DELETE FROM abandoned WHERE name = ?",
        };
        self.change(|db| db.execute(sql, [&**name]).map(drop))
    }

    pub fn function(&self, name: &str) -> Result<Option<FunctionEntry>> {
        let sql = "SELECT id, function, plugin FROM functions WHERE name = ?";
        let entry = |row: &rusqlite::Row| {
            Ok(FunctionEntry {
                id: row.get(0)?,
                function: row.get(1)?,
                plugin_sha256: row.get(2)?,
            })
        };
        self.read(|db| db.query_row(sql, [name], entry).optional())
    }

    pub fn function_names(&self) -> Result<Vec<String>> {
        self.names("SELECT name FROM functions")
    }

    /// The function's plugin and side files, each checked against its hash.
    pub fn function_content(&self, entry: &FunctionEntry) -> Result<(Vec<u8>, Vec<SideFile>)> {
        let content = self.read(|db| {
            let blob = |hash: &str| {
                let sql = "SELECT content FROM blobs WHERE sha256 = ?";
                let content = db
                    .query_row(sql, [hash], |row| row.get::<_, Vec<u8>>(0))
                    .optional();
                content.map(|content| content.filter(|content| sha256(content) == hash))
            };
            if !db
                .prepare("SELECT 1 FROM functions WHERE id = ?")?
                .exists([entry.id])?
            {
                return Ok(None);
            }
            let mut query =
                db.prepare("SELECT name, file FROM function_files WHERE function = ?")?;
            let files = query.query_map([entry.id], |row| {
                let name = row.get(0)?;
                Ok(blob(&row.get::<_, String>(1)?)?.map(|content| (name, content)))
            })?;
            let files = files.collect::<rusqlite::Result<Option<Vec<_>>>>()?;
            Ok(blob(&entry.plugin_sha256)?.zip(files))
        })?;
        content.ok_or_else(|| {
            let path = self.path.display();
            Error::storage(format_args!(
                "its copy in {path} is damaged or gone; drop it and create it again"
            ))
        })
    }

    /// Returns false, and changes nothing, if the name is taken and `replace` is not set.
    pub fn add_function(
        &self,
        name: &Name,
        function: &str,
        (plugin, files): (&[u8], &[SideFile]),
        replace: bool,
    ) -> Result<bool> {
        let added = self.write(|db| {
            if remove_function(db, name)? && !replace {
                return Ok(None);
            }
            let blob = |content: &[u8]| {
                let hash = sha256(content);
                // Replacing repairs a damaged copy.
                db.execute(
                    "INSERT OR REPLACE INTO blobs VALUES (?, ?)",
                    (&hash, content),
                )
                .map(|_| hash)
            };
            let sql =
                "INSERT INTO functions (name, function, plugin) VALUES (?, ?, ?) RETURNING id";
            let id: i64 =
                db.query_row(sql, (&**name, function, blob(plugin)?), |row| row.get(0))?;
            for (name, content) in files {
                let sql = "INSERT OR REPLACE INTO function_files VALUES (?, ?, ?)";
                db.execute(sql, (id, name, blob(content)?))?;
            }
            Ok(Some(()))
        })?;
        Ok(added.is_some())
    }

    pub fn remove_function(&self, name: &Name) -> Result<()> {
        self.change(|db| remove_function(db, name).map(drop))
    }

    /// Fails if this release must not touch the warehouse.
    pub fn check(&self) -> Result<()> {
        self.read(|_| Ok(()))
    }

    fn names(&self, sql: &str) -> Result<Vec<String>> {
        self.read(|db| db.prepare(sql)?.query_map([], |row| row.get(0))?.collect())
    }

    /// A warehouse that has not been made reads as empty.
    fn read<T: Default>(
        &self,
        query: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T> {
        if !self.path.try_exists().cannot("read", &self.path)? {
            return Ok(T::default());
        }
        // Opened for writing where that is allowed, so that SQLite can undo a crashed change.
        let mut connection = self.open(OpenFlags::empty()).cannot("open", &self.path)?;
        let db = connection.transaction().cannot("read", &self.path)?;
        if self.is_blank(&db)? {
            Ok(T::default())
        } else {
            query(&db).cannot("read", &self.path)
        }
    }

    fn change(&self, change: impl FnOnce(&Transaction) -> rusqlite::Result<()>) -> Result<()> {
        self.write(|db| change(db).map(Some)).map(drop)
    }

    /// Commits `change` if it returns something.
    fn write(
        &self,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<Option<()>>,
    ) -> Result<Option<()>> {
        let path = &self.path;
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .cannot("create", path)?;
        let mut connection = self
            .open(OpenFlags::SQLITE_OPEN_CREATE)
            .cannot("open", path)?;
        let db = connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .cannot("write", path)?;
        if self.is_blank(&db)? {
            let marks = format!(
                "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            );
            db.execute_batch(&(marks + SCHEMA)).cannot("create", path)?;
        }
        let done = change(&db).cannot("write", path)?;
        done.map(|()| db.commit()).transpose().cannot("write", path)
    }

    fn open(&self, flags: OpenFlags) -> rusqlite::Result<Connection> {
        let connection =
            Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_WRITE | flags)?;
        connection.busy_timeout(WAIT_FOR_OTHERS)?;
        Ok(connection)
    }

    /// Whether the file is still empty. Fails if it is another program's or a later release's.
    fn is_blank(&self, db: &Transaction) -> Result<bool> {
        let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) \
                   FROM pragma_application_id, pragma_user_version";
        let marks = db.query_row(sql, [], |row| <(u32, u32, u32)>::try_from(row));
        match marks.cannot("read", &self.path)? {
            (0, 0, 0) => Ok(true),
            (APPLICATION_ID, format, _) => {
                super::check_format(format, FORMAT, &self.path).map(|()| false)
            }
            _ => Err("it is another program's database; use another --warehouse")
                .cannot("use", &self.path),
        }
    }
}

fn remove_function(db: &Transaction, name: &Name) -> rusqlite::Result<bool> {
    let removed = db.execute("DELETE FROM functions WHERE name = ?", [&**name])?;
    db.execute_batch(
        "DELETE FROM function_files WHERE function NOT IN (SELECT id FROM functions);
         DELETE FROM blobs
         WHERE sha256 NOT IN (SELECT plugin FROM functions UNION SELECT file FROM function_files);",
    )?;
    Ok(removed == 1)
}

fn sha256(content: &[u8]) -> String {
    Sha256::digest(content)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
