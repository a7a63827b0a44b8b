//! Where results go: standard output, or a file that appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use parking_lot::{Mutex, MutexGuard};
use tempfile::TempPath;
use wasm_udf_host::printable;

/// The file being written, where the handler of Ctrl-C can reach it.
static UNFINISHED: Mutex<Option<TempPath>> = Mutex::new(None);

fn unfinished() -> MutexGuard<'static, Option<TempPath>> {
    UNFINISHED.lock()
}

/// Deletes the file being written, and keeps any other from starting while the result is held.
pub fn discard_unfinished() -> impl Sized {
    let mut unfinished = unfinished();
    *unfinished = None;
    unfinished
}

pub struct Destination {
    file: File,
    name: String,
    is_terminal: bool,
    /// Where the unfinished file goes in the end.
    target: Option<PathBuf>,
}

impl Destination {
    pub fn stdout() -> Result<Self> {
        let file = io::stdout().as_fd().try_clone_to_owned()?.into();
        Ok(Self::direct(file, "standard output".to_owned()))
    }

    pub fn file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        Self::open(path, name.clone()).map_err(|error| {
            anyhow!("cannot write {name}: {error}; check that its folder exists and is writable")
        })
    }

    fn direct(file: File, name: String) -> Self {
        Self {
            is_terminal: file.is_terminal(),
            file,
            name,
            target: None,
        }
    }

    fn open(path: &Path, name: String) -> io::Result<Self> {
        let (target, old) = match OpenOptions::new().write(true).open(path) {
            // A device or a pipe cannot be replaced.
            Ok(old) if !old.metadata()?.is_file() => return Ok(Self::direct(old, name)),
            // Through a link, it is the file that is replaced.
            Ok(old) => (fs::canonicalize(path)?, Some(old.metadata()?)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                (std::path::absolute(path)?, None)
            }
            Err(error) => return Err(error),
        };
        let folder = target.parent().unwrap_or(&target);
        fs::metadata(folder)?;

        let mut unfinished = unfinished();
        let mut builder = tempfile::Builder::new();
        builder.prefix(".wasm-udf-");
        let (file, temporary) = match old {
            None => builder
                .make_in(folder, |path| File::create_new(path))?
                .into_parts(),
            Some(old) => {
                let (file, temporary) = builder.tempfile_in(folder)?.into_parts();
                // Only some users may give a file away, but most may keep its group.
                _ = fchown(&file, None, Some(old.gid()));
                _ = fchown(&file, Some(old.uid()), None);
                file.set_permissions(old.permissions())?;
                (file, temporary)
            }
        };
        *unfinished = Some(temporary);
        let mut destination = Self::direct(file, name);
        destination.target = Some(target);
        Ok(destination)
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub fn is_file(&self) -> bool {
        self.file
            .metadata()
            .is_ok_and(|metadata| metadata.is_file())
    }

    /// Writes UTF-8; on a terminal, with whatever could steer it escaped.
    pub fn write_text(&mut self, text: &[u8]) -> io::Result<()> {
        if self.is_terminal {
            self.write_all(printable(&String::from_utf8_lossy(text)).as_bytes())
        } else {
            self.write_all(text)
        }
    }

    /// Puts the file in its place. Without this, it is deleted.
    pub fn finish(self) -> io::Result<()> {
        let Some(target) = &self.target else {
            return Ok(());
        };
        // The file may replace the only copy of the input, so it must be on the disk first.
        self.file.sync_all().map_err(|error| self.named(error))?;
        let mut unfinished = unfinished();
        let temporary = unfinished.take().ok_or(io::ErrorKind::Interrupted)?;
        temporary
            .persist(target)
            .map_err(|error| self.named(error.error))
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if self.target.is_some() {
            discard_unfinished();
        }
    }
}
