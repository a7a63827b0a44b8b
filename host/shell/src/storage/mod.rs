//! Reading and writing tables' files.

mod parquet;
mod scan;
mod text;
mod write;

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::FileContext;
use crate::types::{self, Column};
use crate::{Error, Result};
pub use scan::scan;
pub use text::{TextFormat, check_layout};
pub use write::write;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text(TextFormat),
    Parquet,
}

impl Format {
    /// Fails unless rows of these columns can be written and read back.
    pub fn check(&self, columns: &[Column]) -> Result<()> {
        match self {
            Self::Text(format) => format.check(columns),
            Self::Parquet => types::check_distinct(columns.iter().map(|column| &column.name)),
        }
    }
}

/// An open file, which threads read at once and which outlives its name.
#[derive(Clone, Debug)]
pub struct DataFile {
    file: Arc<File>,
    pub size: u64,
    /// For messages.
    pub path: PathBuf,
}

impl DataFile {
    pub fn open(source: &Path, shown_as: &Path) -> Result<Self> {
        // Checked first, since opening a pipe would wait for ever.
        if !source.metadata().cannot("read", shown_as)?.is_file() {
            let cause = "it is not a file, and a table holds no folders or partitions";
            return Err(cause).cannot("read", shown_as);
        }
        Self::new(File::open(source).cannot("read", shown_as)?, shown_as)
    }

    pub fn new(file: File, shown_as: &Path) -> Result<Self> {
        let size = file.metadata().cannot("read", shown_as)?.len();
        Ok(Self {
            file: file.into(),
            size,
            path: shown_as.into(),
        })
    }

    /// The part of `range` that the file has.
    pub fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; range.end.min(self.size).saturating_sub(range.start) as usize];
        self.file
            .read_exact_at(&mut bytes, range.start)
            .cannot("read", &self.path)?;
        Ok(bytes)
    }

    pub fn reader_at(&self, position: u64) -> Reader {
        Reader {
            file: self.file.clone(),
            position,
        }
    }
}

/// Reads a [`DataFile`] without disturbing its other readers.
pub struct Reader {
    file: Arc<File>,
    position: u64,
}

impl std::io::Read for Reader {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        let length = self.file.read_at(into, self.position)?;
        self.position += length as u64;
        Ok(length)
    }
}

pub fn refuse_remote(path: &str) -> Result<()> {
    let is_scheme =
        |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric());
    match path.split_once(":/") {
        Some((scheme, _)) if is_scheme(scheme) && scheme != "file" => Err(Error::unsupported(
            format_args!("{scheme}://"),
            &format!("copy {path} to this machine and give its local path"),
        )),
        _ => Ok(()),
    }
}
