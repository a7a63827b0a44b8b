use std::fmt::{self, Write};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::log::{self, LogSink};
use crate::side_files::read_up_to;
use crate::{Error, Limits, LogLine, Plugin, Result};

/// Loads plugins, and holds the settings that they run under. It is cheap to make and to clone.
///
/// ```
/// use wasm_udf_host::{ErrorKind, Runtime};
///
/// let runtime = Runtime::new().with_log(|line| println!("{line}"));
/// assert_eq!(runtime.load(b"not wasm").unwrap_err().kind(), ErrorKind::InvalidPlugin);
/// ```
#[derive(Clone)]
pub struct Runtime {
    pub(crate) limits: Limits,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) log: LogSink,
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new()
    }
}

impl Runtime {
    /// The default limits, plugins' logs on stderr, and a compile cache in the user's cache folder.
    pub fn new() -> Self {
        Self {
            limits: Limits::default(),
            cache: dirs::cache_dir().map(|folder| folder.join("wasm-udf").join("compiled")),
            log: Arc::new(log::to_stderr),
        }
    }

    /// The limits for plugins loaded from now on.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The folder for compiled code, or none. One that another user can write to is not used.
    pub fn with_cache(self, cache: Option<PathBuf>) -> Self {
        Self { cache, ..self }
    }

    /// Where plugins' log lines go. `log` runs on the thread that called the plugin.
    pub fn with_log(self, log: impl Fn(&LogLine<'_>) + Send + Sync + 'static) -> Self {
        Self {
            log: Arc::new(log),
            ..self
        }
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Compiles a plugin, or finds it in the cache, and asks it to describe itself.
    pub fn load(&self, bytes: &[u8]) -> Result<Plugin> {
        self.load_checked(bytes, None)
            .map_err(Error::in_unnamed_plugin)
    }

    /// As [`load`](Self::load), but refuses any plugin whose SHA-256, in hex, is not `sha256`,
    /// before any of it is compiled.
    pub fn load_pinned(&self, bytes: &[u8], sha256: &str) -> Result<Plugin> {
        self.load_checked(bytes, Some(sha256))
            .map_err(Error::in_unnamed_plugin)
    }

    /// As [`load`](Self::load), from a local file.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Plugin> {
        let path = path.as_ref();
        let plugin = self.load_checked(&self.read_file(path)?, None);
        plugin.map_err(|error| error.in_plugin(&path.to_string_lossy()))
    }

    /// Reads a plugin's file, within the size limit.
    pub fn read_file(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = path.as_ref();
        read_up_to(path, self.limits.plugin_size).map_err(|error| {
            let error = match error.kind() {
                io::ErrorKind::FileTooLarge => self.too_large(),
                _ => Error::invalid_plugin(format!(
                    "cannot read the plugin: {error}; check its path"
                )),
            };
            error.in_plugin(&path.to_string_lossy())
        })
    }

    fn load_checked(&self, bytes: &[u8], pin: Option<&str>) -> Result<Plugin> {
        if bytes.len() as u64 > self.limits.plugin_size {
            return Err(self.too_large());
        }
        let sha256 = Sha256::digest(bytes)
            .iter()
            .fold(String::new(), |mut hex, byte| {
                write!(hex, "{byte:02x}").expect("a string takes any text");
                hex
            });
        if let Some(pin) = pin.filter(|pin| !pin.eq_ignore_ascii_case(&sha256)) {
            return Err(Error::invalid_plugin(format!(
                "its SHA-256 is {sha256}, not the pinned {pin}; check where the file came from"
            )));
        }
        Plugin::load(self, bytes, sha256)
    }

    fn too_large(&self) -> Error {
        Error::too_large("the file", self.limits.plugin_size, "plugin_size")
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Runtime"))
            .field("limits", &self.limits)
            .field("cache", &self.cache)
            .finish_non_exhaustive()
    }
}
