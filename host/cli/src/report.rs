//! Messages for people. Much of their text comes from files and plugins, so all of it is made inert.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Error, Result};
use wasm_udf_host::{ErrorKind, printable};

/// Writes to stdout.
pub fn result(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(printable(&text.to_string()).as_bytes())?;
    Ok(out.flush()?)
}

/// Writes a line to stderr, if it is still there.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

pub fn error(error: &Error) {
    note(format_args!("error: {error}"));
    let kind = error
        .downcast_ref::<wasm_udf_shell::Error>()
        .map(|error| error.kind());
    if kind == Some(wasm_udf_shell::ErrorKind::Plugin(ErrorKind::Conversion)) {
        note(
            "--null-on-error gives NULL for every such value, and nullif(column, '') for empty text.",
        );
    }
}

/// Whether whoever read the results has seen enough.
pub fn is_closed_pipe(error: &Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// As in "1 row" and "2 rows".
pub fn counted(count: impl Display, noun: &str) -> String {
    match count.to_string().as_str() {
        "1" => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
