//! What plugins log or print, capped and made inert.

use std::fmt;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::text::{clipped, printable};

const MAX_LINES: usize = 200;
pub(crate) const MAX_LINE_BYTES: usize = 2048;

/// How much a [`LogLine`] matters. A guest's stdout is `Info` and its stderr `Warn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum LogLevel {
    Debug,
    Info,
    Warn,
    Error,
}

/// One line from a plugin, safe to show on a terminal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogLine<'a> {
    /// `plugin.function`, or `plugin` while one loads.
    pub source: &'a str,
    /// The level that the plugin chose.
    pub level: LogLevel,
    /// The text, without line ends.
    pub message: &'a str,
}

impl fmt::Display for LogLine<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.level {
            LogLevel::Debug => "debug",
            LogLevel::Info => "info",
            LogLevel::Warn => "warn",
            LogLevel::Error => "error",
        };
        write!(out, "[{} {level}] {}", self.source, self.message)
    }
}

pub(crate) type LogSink = Arc<dyn Fn(&LogLine<'_>) + Send + Sync>;

pub(crate) fn to_stderr(line: &LogLine<'_>) {
    // A closed stderr must not fail the query.
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// The log of one use of a function, shared by its instances so that more of them earn no more lines.
pub(crate) struct Log {
    sink: LogSink,
    source: String,
    lines: AtomicUsize,
}

impl Log {
    pub fn new(sink: &LogSink, source: String) -> Arc<Self> {
        Arc::new(Self {
            sink: sink.clone(),
            source,
            lines: AtomicUsize::new(0),
        })
    }

    pub fn write(&self, level: LogLevel, message: &str) {
        for line in message.lines() {
            match self.lines.fetch_add(1, Ordering::Relaxed) {
                ..MAX_LINES => self.emit(level, &printable(&clipped(line, MAX_LINE_BYTES))),
                MAX_LINES => {
                    let notice =
                        format!("log limit of {MAX_LINES} lines reached; the rest are dropped");
                    return self.emit(LogLevel::Warn, &notice);
                }
                _ => return,
            }
        }
    }

    fn emit(&self, level: LogLevel, message: &str) {
        (self.sink)(&LogLine {
            source: &self.source,
            level,
            message,
        });
    }
}
