use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use crate::{Error, ErrorKind, Result};

type Reader = Arc<dyn Fn(&str, u64) -> io::Result<Vec<u8>> + Send + Sync>;

/// The files that a query's functions may be given. At first there are none.
///
/// A query names a file in an argument, and gets an added file of that name or, if the embedder
/// allows paths, the file at that path. A function that asks for a file by a name of its own gets
/// only an added one, so a plugin never chooses a path.
///
/// ```
/// let mut files = wasm_udf_host::SideFiles::new();
/// files.add("terms.txt", "darn\n");
/// assert!(files.add_path("no/such/file.txt").is_err());
/// assert!(files.names().eq(["terms.txt"]));
/// ```
#[derive(Clone, Default)]
pub struct SideFiles {
    added: BTreeMap<String, Added>,
    paths: Option<Reader>,
}

#[derive(Clone)]
enum Added {
    Bytes(Arc<Vec<u8>>),
    Path(PathBuf),
}

impl SideFiles {
    /// No files and no paths.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file's content under `name`, in place of any other of that name.
    pub fn add(&mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) {
        self.added
            .insert(name.into(), Added::Bytes(Arc::new(content.into())));
    }

    /// Adds a local file under its base name. It must exist now, and is read whenever a function
    /// that needs it is bound.
    pub fn add_path(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.add_path_as(path.file_name().unwrap_or_default().to_string_lossy(), path)
    }

    /// Adds a local file as [`add_path`](Self::add_path) does, but under `name`.
    pub fn add_path_as(&mut self, name: impl Into<String>, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let failed = |error| unreadable(&path.to_string_lossy(), error);
        if fs::metadata(path).map_err(failed)?.is_dir() {
            return Err(failed(io::ErrorKind::IsADirectory.into()));
        }
        self.added.insert(
            name.into(),
            Added::Path(std::path::absolute(path).map_err(failed)?),
        );
        Ok(())
    }

    /// These files, and those of `fallback` where these have none.
    pub fn or(&self, fallback: &Self) -> Self {
        let mut added = fallback.added.clone();
        added.extend(self.added.clone());
        Self {
            added,
            paths: self.paths.clone().or_else(|| fallback.paths.clone()),
        }
    }

    /// The names of the added files, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.added.keys().map(String::as_str)
    }

    /// Lets a query name any local file that this process can read.
    pub fn allow_local_paths(&mut self) {
        self.read_with(|path, limit| read_up_to(Path::new(path), limit));
    }

    /// Lets a query name any file that `reader` will read. It gets the path and the size limit, and
    /// refuses a larger file with [`io::ErrorKind::FileTooLarge`] or by returning more bytes than that.
    pub fn read_with(
        &mut self,
        reader: impl Fn(&str, u64) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) {
        self.paths = Some(Arc::new(reader));
    }

    /// The file that a query's argument names.
    pub(crate) fn named_by_query(&self, name: &str, limit: u64) -> Result<Arc<Vec<u8>>> {
        // Hive scripts name an added file as `./name`.
        let added_name = [name, name.strip_prefix("./").unwrap_or(name)]
            .into_iter()
            .find(|name| self.added.contains_key(*name));
        match (added_name, &self.paths) {
            (None, Some(reader)) => checked(name, reader(name, limit).map(Arc::new), limit),
            _ => self.added(added_name.unwrap_or(name), limit),
        }
    }

    pub(crate) fn added(&self, name: &str, limit: u64) -> Result<Arc<Vec<u8>>> {
        let content = match self.added.get(name) {
            Some(Added::Bytes(content)) => Ok(content.clone()),
            Some(Added::Path(path)) => read_up_to(path, limit).map(Arc::new),
            None => {
                let message = format!(
                    "the side file `{name}` has not been added; add a file of that name \
                     (ADD FILE, --add-file, or the `files` option)"
                );
                return Err(Error::new(ErrorKind::SideFile, message));
            }
        };
        checked(name, content, limit)
    }
}

impl fmt::Debug for SideFiles {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("SideFiles"))
            .field("added", &self.added.keys())
            .field("allows_paths", &self.paths.is_some())
            .finish()
    }
}

fn checked(name: &str, content: io::Result<Arc<Vec<u8>>>, limit: u64) -> Result<Arc<Vec<u8>>> {
    match content {
        Ok(content) if content.len() as u64 <= limit => Ok(content),
        Err(error) if error.kind() != io::ErrorKind::FileTooLarge => Err(unreadable(name, error)),
        _ => Err(Error::too_large(
            format_args!("the side file `{name}`"),
            limit,
            "side_file_size",
        )),
    }
}

fn unreadable(name: &str, error: io::Error) -> Error {
    let message = format!("cannot read the side file `{name}`: {error}; check its path");
    Error::new(ErrorKind::SideFile, message)
}

/// Reads a whole file, or fails with `FileTooLarge`. A pipe or device has no size to ask for, so
/// the read itself is bounded too.
pub(crate) fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size <= limit {
        let mut content = Vec::with_capacity(size as usize);
        if file
            .take(limit.saturating_add(1))
            .read_to_end(&mut content)? as u64
            <= limit
        {
            return Ok(content);
        }
    }
    Err(io::ErrorKind::FileTooLarge.into())
}
