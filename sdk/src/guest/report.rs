//! Sends panics and log lines to the host.

use std::panic::{self, PanicHookInfo};

use super::bindings::wasm_udf::plugin::host;
use super::wit;
use crate::run::current_row;

pub(super) fn install() {
    panic::set_hook(Box::new(abort));
    if log::set_logger(&HostLog).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

fn abort(panic: &PanicHookInfo<'_>) {
    let text = panic.payload_as_str().unwrap_or("a value that is not text");
    let message = match panic.location() {
        Some(place) => format!("{text} (at {}:{})", place.file(), place.line()),
        None => text.into(),
    };
    host::abort(&wit::Failure {
        message,
        row: current_row(),
        properties: Vec::new(),
    });
}

struct HostLog;

impl log::Log for HostLog {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &log::Record<'_>) {
        let level = match record.level() {
            log::Level::Error => host::Level::Error,
            log::Level::Warn => host::Level::Warn,
            log::Level::Info => host::Level::Info,
            log::Level::Debug | log::Level::Trace => host::Level::Debug,
        };
        host::log(level, &record.args().to_string());
    }

    fn flush(&self) {}
}
