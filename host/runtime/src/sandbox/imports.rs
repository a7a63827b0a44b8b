//! What a guest may import: the contract's `host`, and a WASI with nothing behind it.

use wasmtime::component::{Component, HasSelf, Linker};

use super::engine::ENGINE;
use super::instance::Context;
use super::wasi;
use crate::contract::{PACKAGE, host, wire};
use crate::{Error, ErrorKind, LogLevel, Result};

pub(super) fn link(component: &Component) -> Result<Linker<Context>> {
    let failed = |error| Error::invalid_plugin(format!("its imports cannot be met: {error:#}"));
    let mut linker = Linker::new(&ENGINE);
    host::add_to_linker::<_, HasSelf<_>>(&mut linker, |context| context).map_err(failed)?;
    for (name, import) in component.component_type().imports(&ENGINE) {
        if wasi::is_offered(name) {
            wasi::define(&mut linker, name, &import.ty).map_err(failed)?;
        } else if !name.starts_with(PACKAGE) {
            return Err(Error::invalid_plugin(format!(
                "it imports `{name}`, which the sandbox does not offer; build it without that import"
            )));
        }
    }
    Ok(linker)
}

impl host::Host for Context {
    fn log(&mut self, level: host::Level, message: String) -> wasmtime::Result<()> {
        let level = match level {
            host::Level::Debug => LogLevel::Debug,
            host::Level::Info => LogLevel::Info,
            host::Level::Warn => LogLevel::Warn,
            host::Level::Error => LogLevel::Error,
        };
        self.grant.log.write(level, &message);
        // Guest code without a loop or a call of its own never checks the deadline.
        Ok(self.check_deadline()?)
    }

    fn abort(&mut self, reason: wire::Failure) -> wasmtime::Result<()> {
        Err(reason.into_error(ErrorKind::Panic).into())
    }
}
