//! Where input comes from.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::InputFormat;

/// An open file or pipe.
#[derive(Clone)]
pub struct Source {
    /// For messages.
    pub(super) name: Arc<str>,
    pub(super) file: Arc<File>,
    /// Known only for a file that can be read more than once.
    pub(super) length: Option<u64>,
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self {
                name: "standard input".into(),
                file: Arc::new(io::stdin().as_fd().try_clone_to_owned()?.into()),
                length: None,
            });
        }
        let name = path.display().to_string();
        let file = File::open(path)
            .map_err(|error| anyhow!("cannot read {name}: {error}; check the path"))?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            bail!("{name} is a folder; name a file in it");
        }
        Ok(Self {
            name: name.into(),
            file: Arc::new(file),
            length: metadata.is_file().then_some(metadata.len()),
        })
    }

    /// The format that the name, or else the content, suggests.
    pub(super) fn format(&self) -> InputFormat {
        InputFormat::from_extension(Path::new(&*self.name)).unwrap_or_else(|| {
            let mut magic = [0; 4];
            match self.file.read_exact_at(&mut magic, 0) {
                Ok(()) if &magic == b"PAR1" => InputFormat::Parquet,
                _ => InputFormat::Text,
            }
        })
    }

    /// This source, copied to a temporary file if it is a pipe.
    pub(super) fn rereadable(self) -> Result<Self> {
        if self.length.is_some() {
            return Ok(self);
        }
        let mut copy = tempfile::tempfile()?;
        let length = io::copy(&mut &*self.file, &mut copy)
            .map_err(|error| anyhow!("cannot copy {} to a temporary file: {error}", self.name))?;
        Ok(Self {
            file: Arc::new(copy),
            length: Some(length),
            ..self
        })
    }

    /// Readers of one file do not disturb each other.
    pub(super) fn reader(&self, offset: u64) -> SourceReader {
        SourceReader {
            file: Arc::clone(&self.file),
            offset: self.length.map(|_| offset),
        }
    }
}

pub struct SourceReader {
    file: Arc<File>,
    offset: Option<u64>,
}

impl Read for SourceReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(offset) = &mut self.offset else {
            return (&*self.file).read(buffer);
        };
        let count = self.file.read_at(buffer, *offset)?;
        *offset += count as u64;
        Ok(count)
    }
}
