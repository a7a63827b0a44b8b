use std::sync::LazyLock;
use std::time::Duration;

use bytesize::{ByteSize, GIB, MIB};
use sysinfo::System;

use crate::{Error, ErrorKind, Result};

/// What a plugin may use. The defaults are safe for a stranger's plugin.
///
/// ```
/// let mut limits = wasm_udf_host::Limits::default();
/// limits.timeout = std::time::Duration::from_secs(5);
/// limits.set("memory", "256MiB")?;
/// assert_eq!(limits.memory, 256 << 20);
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The time for one call into the guest, including start-up, `describe` and `initialize`.
    /// Batches are cut to suit it. It does not cover compiling. Default: 30 seconds.
    pub timeout: Duration,
    /// The bytes of memory and tables in one instance. One call into the guest may return a
    /// quarter of this. Default: 1 GiB.
    pub memory: u64,
    /// The bytes in all instances in this process together. Default: half the machine's or the
    /// container's memory.
    pub total_memory: u64,
    /// The bytes in a plugin file. Default: 64 MiB.
    pub plugin_size: u64,
    /// The bytes in one side file. Default: 256 MiB.
    pub side_file_size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            memory: GIB,
            total_memory: *MACHINE_MEMORY / 2,
            plugin_size: 64 * MIB,
            side_file_size: 256 * MIB,
        }
    }
}

impl Limits {
    /// The names that [`set`](Self::set) takes.
    pub const NAMES: &[&str] = &[
        "timeout",
        "memory",
        "total_memory",
        "plugin_size",
        "side_file_size",
    ];

    /// Sets a limit from text: seconds for `timeout`, such as `2.5`, and a size for the others,
    /// such as `512MiB` or a number of bytes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let wrong = |wanted| {
            let message = format!("the `{name}` setting takes {wanted}, not `{value}`");
            Error::new(ErrorKind::Setting, message)
        };
        let size = || {
            let bytes = value.parse::<ByteSize>().ok().filter(|size| size.0 > 0);
            bytes
                .map(|size| size.0)
                .ok_or_else(|| wrong("a size above zero, such as 512MiB"))
        };
        match name {
            "timeout" => {
                self.timeout = (value.parse().ok())
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
                    .filter(|time| !time.is_zero())
                    .ok_or_else(|| wrong("a number of seconds above zero"))?;
            }
            "memory" => self.memory = size()?,
            "total_memory" => self.total_memory = size()?,
            "plugin_size" => self.plugin_size = size()?,
            "side_file_size" => self.side_file_size = size()?,
            _ => {
                let message = format!(
                    "no limit is named `{name}`; they are {}",
                    Self::NAMES.join(", ")
                );
                return Err(Error::new(ErrorKind::Setting, message));
            }
        }
        Ok(())
    }

    /// The bytes that one call into the guest may return. They are held outside any instance, so
    /// they get a share of the limit rather than all of it.
    pub(crate) fn returned_bytes(&self) -> u64 {
        self.memory / 4
    }
}

static MACHINE_MEMORY: LazyLock<u64> = LazyLock::new(|| {
    // Where the system will not say, as without /proc, assume a small machine.
    let Ok(mut system) = System::new() else {
        return 4 * GIB;
    };
    system.refresh_memory();
    (system.cgroup_limits()).map_or(system.total_memory(), |container| container.total_memory)
});
