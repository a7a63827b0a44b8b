use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use bytesize::ByteSize;

use crate::contract::manifest::{self, is_identifier};
use crate::contract::plugin;
use crate::log::Log;
use crate::sandbox::{Grant, Program};
use crate::{CancelToken, Error, ErrorKind, Function, Result, Runtime};

/// A loaded plugin. It holds no instance, is cheap to clone, and serves any number of threads and queries.
///
/// ```
/// # let path = wasm_udf_testing::plugin("text");
/// let plugin = wasm_udf_host::Runtime::new().load_file(path)?;
/// assert_eq!(plugin.function("STRIP")?.name(), "strip");
///
/// let is_taken = |name: &str| name == "strip";
/// assert!(plugin.names(None, is_taken).is_err());
/// assert!(plugin.names(Some("t"), is_taken)?.iter().any(|(name, _)| name == "t_strip"));
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone)]
pub struct Plugin {
    loaded: Arc<Loaded>,
    functions: Arc<[Function]>,
}

/// What a plugin's functions share.
pub(crate) struct Loaded {
    pub runtime: Runtime,
    pub program: Program,
    pub name: String,
    pub sha256: String,
    version: String,
    bytes: Vec<u8>,
}

impl Plugin {
    pub(crate) fn load(runtime: &Runtime, bytes: &[u8], sha256: String) -> Result<Self> {
        let program = Program::new(bytes, &sha256, runtime.cache.as_deref())?;
        let manifest = describe(runtime, &program)?;
        for function in &manifest.functions {
            program.check_exports(function.kind)?;
        }
        let manifest::Manifest {
            name,
            version,
            functions,
        } = manifest;
        let loaded = Arc::new(Loaded {
            runtime: runtime.clone(),
            program,
            name,
            sha256,
            version,
            bytes: bytes.into(),
        });
        let functions = functions
            .into_iter()
            .map(|function| Function::new(loaded.clone(), function))
            .collect();
        Ok(Self { loaded, functions })
    }

    /// The name that it gives itself: ASCII letters, digits, `_` and `-`.
    pub fn name(&self) -> &str {
        &self.loaded.name
    }

    /// The version that it gives itself.
    pub fn version(&self) -> &str {
        &self.loaded.version
    }

    /// The SHA-256 of its file, in lower-case hex.
    pub fn sha256(&self) -> &str {
        &self.loaded.sha256
    }

    /// Its file's content.
    pub fn bytes(&self) -> &[u8] {
        &self.loaded.bytes
    }

    /// The interfaces that it imports.
    pub fn imports(&self) -> &[String] {
        &self.loaded.program.imports
    }

    /// Its functions, each with all its overloads.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The function with this name or alias, in any case.
    pub fn function(&self, name: &str) -> Result<Function> {
        let matches = |other: &str| other.eq_ignore_ascii_case(name);
        let is_named = |function: &&Function| {
            matches(function.name()) || function.aliases().iter().any(|alias| matches(alias))
        };
        self.functions
            .iter()
            .find(is_named)
            .cloned()
            .ok_or_else(|| {
                let names: Vec<_> = self.functions.iter().map(Function::name).collect();
                let message = format!(
                    "there is no function `{name}`; the plugin has: {}",
                    names.join(", ")
                );
                Error::new(ErrorKind::UnknownFunction, message).in_plugin(self.name())
            })
    }

    /// The lower-case name to register each function under, or an error if `is_taken` says that the
    /// engine has one of them already. The prefix `t` or `t_` turns `strip` into `t_strip`.
    pub fn names(
        &self,
        prefix: Option<&str>,
        mut is_taken: impl FnMut(&str) -> bool,
    ) -> Result<Vec<(String, Function)>> {
        let prefix = match prefix {
            None | Some("") => String::new(),
            Some(prefix) if is_identifier(prefix) => {
                format!(
                    "{}_",
                    prefix
                        .strip_suffix('_')
                        .unwrap_or(prefix)
                        .to_ascii_lowercase()
                )
            }
            Some(prefix) => {
                let message = format!(
                    "the prefix `{prefix}` must be ASCII letters, digits and _, with no digit first"
                );
                return Err(Error::new(ErrorKind::Setting, message));
            }
        };
        let named =
            |function: &Function| (format!("{prefix}{}", function.name()), function.clone());
        let names: Vec<_> = self.functions.iter().map(named).collect();
        let taken: Vec<_> = names
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| is_taken(name))
            .collect();
        if !taken.is_empty() {
            let message = format!(
                "a function named `{}` exists already; load the plugin with the `prefix` option to rename its own",
                taken.join("`, `")
            );
            return Err(Error::new(ErrorKind::NameClash, message).in_plugin(self.name()));
        }
        Ok(names)
    }
}

fn describe(runtime: &Runtime, program: &Program) -> Result<manifest::Manifest> {
    let grant = Grant {
        limits: runtime.limits,
        cancel: CancelToken::new(),
        now: SystemTime::now(),
        log: Log::new(&runtime.log, "plugin".into()),
        counters: Arc::default(),
    };
    let refused = |fault| Error::invalid_plugin(format!("its manifest is refused: {fault}"));
    let (mut instance, guest) = program.start::<plugin::Guest>(&grant)?;
    instance.limit_returned_bytes(manifest::MAX_BYTES);
    let manifest =
        instance
            .call(|store| guest.call_describe(store))
            .map_err(|error| match error.kind() {
                ErrorKind::TooLarge { limit } => {
                    refused(format!("it is larger than {}", ByteSize(limit)))
                }
                _ => error,
            })?;
    manifest::read(manifest).map_err(refused)
}

impl fmt::Debug for Plugin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Plugin"))
            .field("name", &self.name())
            .field("sha256", &self.sha256())
            .finish_non_exhaustive()
    }
}
