//! Keeps compiled plugins on disk. Whatever goes wrong here costs only a recompile.
//!
//! An entry is native code, so it is used only if nobody but this user could have written it and
//! its checksum holds. It is that checksum, then what Wasmtime serialised.

use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use wasmtime::component::Component;

use super::engine::ENGINE;

const EXTENSION: &str = "compiled";
const MAX_TOTAL_BYTES: u64 = 2 << 30;

pub(super) struct Entry<'a> {
    folder: &'a Path,
    key: String,
}

impl<'a> Entry<'a> {
    pub fn new(folder: &'a Path, plugin_sha256: &str) -> Self {
        let mut engine = DefaultHasher::new();
        ENGINE.precompile_compatibility_hash().hash(&mut engine);
        Self {
            folder,
            key: format!("{plugin_sha256}-{:016x}", engine.finish()),
        }
    }

    pub fn read(&self) -> Option<Component> {
        require_private(fs::metadata(self.folder)).ok()?;
        let mut file = File::open(self.path()).ok()?;
        require_private(file.metadata()).ok()?;
        let mut content = Vec::new();
        file.read_to_end(&mut content).ok()?;
        let (checksum, code) = content.split_first_chunk()?;
        if *checksum != self.checksum(code) {
            return None;
        }
        // SAFETY: these bytes are what `write` stored: only this user can write the file, and they are intact.
        unsafe { Component::deserialize(&ENGINE, code) }.ok()
    }

    pub fn write(&self, component: &Component) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(self.folder)?;
        require_private(fs::metadata(self.folder))?;

        let code = component.serialize().map_err(io::Error::other)?;
        let mut file = tempfile::NamedTempFile::new_in(self.folder)?;
        file.write_all(&self.checksum(&code))?;
        file.write_all(&code)?;
        file.persist(self.path())?;
        self.remove_oldest()
    }

    fn path(&self) -> PathBuf {
        self.folder.join(&self.key).with_extension(EXTENSION)
    }

    /// Covers the key too, so that one plugin's entry is useless under another's name.
    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new()
            .chain_update(&self.key)
            .chain_update(code)
            .finalize()
            .into()
    }

    fn remove_oldest(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(self.folder)? {
            let path = entry?.path();
            if path
                .extension()
                .is_some_and(|extension| extension == EXTENSION)
            {
                let metadata = fs::metadata(&path)?;
                entries.push((metadata.modified()?, metadata.len(), path));
            }
        }
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            kept += bytes;
            if kept > MAX_TOTAL_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn require_private(metadata: io::Result<Metadata>) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    const WRITABLE_BY_OTHERS: u32 = 0o022;
    let metadata = metadata?;
    // SAFETY: `geteuid` has no preconditions.
    if metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & WRITABLE_BY_OTHERS == 0 {
        return Ok(());
    }
    Err(io::ErrorKind::PermissionDenied.into())
}

/// With no way to tell who can write there, there is no cache.
#[cfg(not(unix))]
fn require_private(_: io::Result<Metadata>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
