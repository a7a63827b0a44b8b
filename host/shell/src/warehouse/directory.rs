//! A directory of data files that changes all at once or not at all.
//!
//! A hidden folder inside it holds a ledger of the files that we wrote, and new files until they
//! are committed. Replacing the ledger is the commit. Moving the new files into place and removing
//! the old ones comes after, and anyone can finish that from the ledger, or read as if it were done.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{FileContext, if_found};
use crate::storage::DataFile;
use crate::{Error, Result};

/// The hidden folder.
pub const PRIVATE: &str = ".wasm-udf";
const LEDGER: &str = "files.json";
const NEXT_LEDGER: &str = "next.json";
const STAGED: &str = "staged-";
const WRITER_LOCK: &str = "lock";
const FORMAT: u32 = 1;
const LOCK_POLL: Duration = Duration::from_millis(10);

#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    format: u32,
    /// Oldest first.
    files: Vec<Entry>,
    /// Files that the last commit took out, and that may still be there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    size: u64,
    /// Where the file is in the hidden folder, unless it has been moved to `name` since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    staged: Option<u32>,
}

impl Ledger {
    fn read(directory: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = directory.join(PRIVATE).join(LEDGER);
        let Some(json) = if_found(fs::read(&path)).cannot("read", &path)? else {
            return Ok(Self::default());
        };
        let damaged = |cause| {
            format!(
                "it is damaged ({cause}); remove it, and the files beside its folder count as another program's"
            )
        };
        let version: Version = serde_json::from_slice(&json)
            .map_err(damaged)
            .cannot("read", &path)?;
        super::check_format(version.format, FORMAT, &path)?;
        let ledger: Self = serde_json::from_slice(&json)
            .map_err(damaged)
            .cannot("read", &path)?;
        let is_path = |entry: &&Entry| entry.name.contains('/') || is_hidden(&entry.name);
        match ledger.files.iter().chain(&ledger.removed).find(is_path) {
            Some(entry) => {
                Err(format!("{} is no data file's name", entry.name)).cannot("read", &path)
            }
            None => Ok(ledger),
        }
    }

    fn write(&mut self, directory: &Path) -> io::Result<()> {
        self.format = FORMAT;
        let private = directory.join(PRIVATE);
        let next = private.join(NEXT_LEDGER);
        let mut file = File::create(&next)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.sync_all()?;
        fs::rename(next, private.join(LEDGER))?;
        File::open(private)?.sync_all()
    }

    /// Moves the staged files into place, and removes those that they replace.
    fn carry_out(mut self, directory: &Path) -> io::Result<()> {
        for entry in &mut self.files {
            if let Some(number) = entry.staged.take() {
                if_found(fs::rename(
                    staged_path(directory, number),
                    directory.join(&entry.name),
                ))?;
            }
        }
        for entry in self
            .removed
            .drain(..)
            .filter(|entry| entry.is_intact(directory))
        {
            fs::remove_file(directory.join(entry.name))?;
        }
        File::open(directory)?.sync_all()?;
        self.write(directory)
    }
}

impl Entry {
    /// Whether the file of this name is still the one that we wrote.
    fn is_intact(&self, directory: &Path) -> bool {
        let metadata = fs::symlink_metadata(directory.join(&self.name));
        metadata.is_ok_and(|file| file.is_file() && file.len() == self.size)
    }
}

/// Hive's rule for files that hold no rows.
pub fn is_hidden(name: &str) -> bool {
    name.is_empty() || name.starts_with(['.', '_'])
}

fn staged_path(directory: &Path, number: u32) -> PathBuf {
    directory.join(PRIVATE).join(format!("{STAGED}{number}"))
}

/// Everything in the directory but the hidden folder.
pub fn list(directory: &Path) -> Result<BTreeSet<OsString>> {
    let entries = fs::read_dir(directory).cannot("list", directory)?;
    let names = entries.map(|entry| Ok(entry.cannot("list", directory)?.file_name()));
    let mut names = names.collect::<Result<BTreeSet<_>>>()?;
    names.remove(&OsString::from(PRIVATE));
    Ok(names)
}

/// Opens the data files that `path`, a directory or one file, holds at this moment. They stay
/// readable whatever is committed later.
pub fn snapshot(path: &Path) -> Result<Vec<DataFile>> {
    if !fs::metadata(path).cannot("read", path)?.is_dir() {
        return Ok(vec![DataFile::open(path, path)?]);
    }
    let no_commits = File::open(path).cannot("read", path)?;
    no_commits.lock_shared().cannot("lock", path)?;
    let (ledger, mut others) = (Ledger::read(path)?, list(path)?);
    // If this fails and matters, opening the files says so.
    rlimit::increase_nofile_limit(u64::MAX).ok();

    let mut ours = Vec::new();
    for entry in &ledger.files {
        let place = path.join(&entry.name);
        let in_place = others.remove(&OsString::from(&entry.name));
        let staged = entry
            .staged
            .map(|number| staged_path(path, number))
            .filter(|at| at.exists());
        if let Some(source) = staged.as_ref().or(in_place.then_some(&place)) {
            ours.push(DataFile::open(source, &place)?);
        }
    }
    for entry in ledger.removed.iter().filter(|entry| entry.is_intact(path)) {
        others.remove(&OsString::from(&entry.name));
    }
    let others = others
        .iter()
        .filter(|name| !is_hidden(&name.to_string_lossy()));
    let others = others.map(|name| DataFile::open(&path.join(name), &path.join(name)));
    others.chain(ours.into_iter().map(Ok)).collect()
}

/// A new file that no reader sees until it is committed.
pub struct Staged {
    pub file: File,
    number: u32,
    name: String,
}

/// The sole right to change a directory. Dropping it discards whatever was not committed.
pub struct Writer {
    directory: PathBuf,
    staged: u32,
    remove_if_empty: bool,
    _lock: File,
}

impl Writer {
    /// Makes the directory if need be, and waits for any other writer to finish.
    pub async fn lock(directory: &Path) -> Result<Self> {
        let remove_if_empty = !directory.exists();
        let lock = loop {
            match try_lock(directory).cannot("write in", directory)? {
                Some(lock) => break lock,
                None => tokio::time::sleep(LOCK_POLL).await,
            }
        };
        let writer = Self {
            directory: directory.into(),
            staged: 0,
            remove_if_empty,
            _lock: lock,
        };
        writer.settle()?;
        Ok(writer)
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// A new file. Once committed it is called `name`, or near that if the name is taken or hidden.
    pub fn stage(&mut self, name: &str) -> Result<Staged> {
        self.staged += 1;
        let path = staged_path(&self.directory, self.staged);
        let file = File::create_new(path).cannot("write in", &self.directory)?;
        let name = if is_hidden(name) {
            format!("data{name}")
        } else {
            name.to_owned()
        };
        Ok(Staged {
            file,
            number: self.staged,
            name,
        })
    }

    /// Fails if the directory holds anything that we did not write, or that has changed since.
    pub fn check_all_ours(&self) -> Result<()> {
        let mut others = list(&self.directory)?;
        for entry in Ledger::read(&self.directory)?.files {
            if entry.is_intact(&self.directory) {
                others.remove(&OsString::from(entry.name));
            }
        }
        let Some(other) = others.first() else {
            return Ok(());
        };
        Err(Error::storage(format_args!(
            "cannot overwrite {}: it holds {}, which wasm-udf did not write; move that away or \
             use another directory",
            self.directory.display(),
            other.display()
        )))
    }

    /// Adds `files`, with `overwrite` in place of all that we wrote before.
    pub fn commit(&mut self, files: Vec<Staged>, overwrite: bool) -> Result<()> {
        let mut ledger = self.next_ledger(files, overwrite)?;
        let no_readers = self.exclude_readers()?;
        ledger
            .write(&self.directory)
            .cannot("write in", &self.directory)?;
        drop(no_readers);
        // The commit stands even if this fails; the next writer tries again.
        self.settle().ok();
        Ok(())
    }

    /// Removes the files that we wrote, and on drop the directory, if nothing else is in it.
    pub fn clear(&mut self) -> Result<()> {
        self.commit(Vec::new(), true)?;
        self.settle()?;
        self.remove_if_empty = true;
        let ledger = self.directory.join(PRIVATE).join(LEDGER);
        fs::remove_file(&ledger).cannot("remove", &ledger)
    }

    fn next_ledger(&self, files: Vec<Staged>, overwrite: bool) -> Result<Ledger> {
        let mut taken = list(&self.directory)?;
        let mut kept = Ledger::read(&self.directory)?.files;
        kept.retain(|entry| taken.contains(&OsString::from(&entry.name)));
        let mut removed = BTreeMap::new();
        for entry in kept.extract_if(.., |entry| overwrite && entry.is_intact(&self.directory)) {
            taken.remove(&OsString::from(&entry.name));
            removed.insert(entry.name.clone(), entry);
        }
        for Staged { file, number, name } in files {
            let size = file.sync_all().and_then(|()| file.metadata());
            let size = size.cannot("write in", &self.directory)?.len();
            let name = free_name(&name, &mut taken);
            // Moving the new file into place removes its namesake.
            removed.remove(&name);
            kept.push(Entry {
                name,
                size,
                staged: Some(number),
            });
        }
        Ok(Ledger {
            format: FORMAT,
            files: kept,
            removed: removed.into_values().collect(),
        })
    }

    fn exclude_readers(&self) -> Result<File> {
        let handle = File::open(&self.directory).cannot("read", &self.directory)?;
        handle.lock().cannot("lock", &self.directory)?;
        Ok(handle)
    }

    /// Does what is left of the last commit, and discards files that no commit took. Each step can
    /// be repeated after a crash.
    fn settle(&self) -> Result<()> {
        let ledger = Ledger::read(&self.directory)?;
        if !ledger.removed.is_empty() || ledger.files.iter().any(|entry| entry.staged.is_some()) {
            let _no_readers = self.exclude_readers()?;
            ledger
                .carry_out(&self.directory)
                .cannot("write in", &self.directory)?;
        }
        let private = self.directory.join(PRIVATE);
        for name in list(&private)? {
            if name == NEXT_LEDGER || name.to_string_lossy().starts_with(STAGED) {
                fs::remove_file(private.join(name)).cannot("write in", &self.directory)?;
            }
        }
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let private = self.directory.join(PRIVATE);
        if self.settle().is_ok() && !private.join(LEDGER).exists() {
            fs::remove_file(private.join(WRITER_LOCK)).ok();
            fs::remove_dir(private).ok();
            if self.remove_if_empty {
                fs::remove_dir(&self.directory).ok();
            }
        }
    }
}

/// `None` while another writer holds the lock, or is removing the hidden folder as it leaves.
fn try_lock(directory: &Path) -> io::Result<Option<File>> {
    fs::create_dir_all(directory)?;
    let private = directory.join(PRIVATE);
    let path = private.join(WRITER_LOCK);
    let attempt = || {
        fs::create_dir(&private).or_else(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Ok(()),
            _ => Err(error),
        })?;
        let lock = File::options().append(true).create(true).open(&path)?;
        match lock.try_lock() {
            // A lock on a file that has been removed excludes nobody.
            Ok(()) => Ok((fs::metadata(&path)?.ino() == lock.metadata()?.ino()).then_some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    };
    Ok(if_found(attempt())?.flatten())
}

/// Takes `wanted`, or as Hive does `a_copy_1.txt` for `a.txt`.
fn free_name(wanted: &str, taken: &mut BTreeSet<OsString>) -> String {
    let (stem, extension) = wanted.split_at(wanted.rfind('.').unwrap_or(wanted.len()));
    let (mut name, mut copy) = (wanted.to_owned(), 0);
    while !taken.insert(name.as_str().into()) {
        copy += 1;
        name = format!("{stem}_copy_{copy}{extension}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stage(writer: &mut Writer, files: &[(&str, &str)]) -> Vec<Staged> {
        let stage = |(name, content): &(&str, &str)| {
            let mut staged = writer.stage(name).unwrap();
            staged.file.write_all(content.as_bytes()).unwrap();
            staged
        };
        files.iter().map(stage).collect()
    }

    fn content(directory: &Path) -> String {
        let files = snapshot(directory).unwrap();
        let bytes = files
            .iter()
            .flat_map(|file| file.read(0..file.size).unwrap());
        String::from_utf8(bytes.collect()).unwrap()
    }

    /// Stops an overwrite of a, b and c by a and d after each of its steps in turn.
    #[tokio::test]
    async fn a_crash_after_any_step_leaves_the_old_files_or_the_new() {
        for steps in 0..=5 {
            let scratch = tempfile::tempdir().unwrap();
            let directory = scratch.path();
            let mut writer = Writer::lock(directory).await.unwrap();
            let old = stage(&mut writer, &[("a", "1"), ("b", "2"), ("c", "3")]);
            writer.commit(old, true).unwrap();
            let new = stage(&mut writer, &[("a", "4"), ("d", "5")]);
            let mut ledger = writer.next_ledger(new, true).unwrap();
            for step in 0..steps {
                match step {
                    0 => ledger.write(directory),
                    1 => fs::rename(staged_path(directory, 4), directory.join("a")),
                    2 => fs::rename(staged_path(directory, 5), directory.join("d")),
                    3 => fs::remove_file(directory.join("b")),
                    _ => fs::remove_file(directory.join("c")),
                }
                .unwrap();
            }
            writer._lock.unlock().unwrap();
            std::mem::forget(writer);

            let (rows, names) = if steps == 0 {
                ("123", &["a", "b", "c"][..])
            } else {
                ("45", &["a", "d"][..])
            };
            assert_eq!(content(directory), rows, "a reader after {steps} steps");
            drop(Writer::lock(directory).await.unwrap());
            assert_eq!(
                content(directory),
                rows,
                "after {steps} steps and another writer"
            );
            assert_eq!(Vec::from_iter(list(directory).unwrap()), names);
            assert_eq!(
                Vec::from_iter(list(&directory.join(PRIVATE)).unwrap()),
                [LEDGER, WRITER_LOCK]
            );
        }
    }
}
