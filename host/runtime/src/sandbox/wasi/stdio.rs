//! An empty stdin, and a stdout and stderr that write to the log.

use std::sync::Arc;

use wasmtime::component::{ComponentType, Lower};

use super::{Definitions, Handle, Store, time};
use crate::LogLevel;
use crate::log::{Log, MAX_LINE_BYTES};

const STDOUT: u32 = 0;
const STDERR: u32 = 1;
const WRITE_PERMIT: u64 = 64 << 10;

#[derive(ComponentType, Lower)]
#[component(variant)]
enum StreamError {
    #[component(name = "last-operation-failed")]
    #[expect(dead_code, reason = "the type must match WASI's")]
    LastOperationFailed(Handle),
    #[component(name = "closed")]
    Closed,
}

type Answer<T> = wasmtime::Result<(Result<T, StreamError>,)>;

/// Joins small writes into lines.
pub(crate) struct Stdio {
    log: Arc<Log>,
    unfinished: [Vec<u8>; 2],
}

impl Stdio {
    pub fn new(log: Arc<Log>) -> Self {
        Self {
            log,
            unfinished: Default::default(),
        }
    }

    fn write(&mut self, stream: u32, bytes: &[u8]) {
        let unfinished = &mut self.unfinished[usize::from(stream == STDERR)];
        unfinished.extend_from_slice(bytes);
        let lines = unfinished
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |end| end + 1);
        let ready = if unfinished.len() - lines > MAX_LINE_BYTES {
            unfinished.len()
        } else {
            lines
        };
        let level = if stream == STDERR {
            LogLevel::Warn
        } else {
            LogLevel::Info
        };
        self.log.write(
            level,
            &String::from_utf8_lossy(unfinished.drain(..ready).as_slice()),
        );
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        for stream in [STDOUT, STDERR] {
            if !self.unfinished[stream as usize].is_empty() {
                self.write(stream, b"\n");
            }
        }
    }
}

pub(super) fn define(
    to: &mut Definitions<'_>,
    interface: &str,
    name: &str,
) -> Option<wasmtime::Result<()>> {
    Some(match (interface, name.trim_start_matches("[method]")) {
        ("wasi:cli/stdin", "get-stdin") => to.func_wrap(name, |_, ()| Ok((Handle::new_own(0),))),
        ("wasi:cli/stdout", "get-stdout") => {
            to.func_wrap(name, |_, ()| Ok((Handle::new_own(STDOUT),)))
        }
        ("wasi:cli/stderr", "get-stderr") => {
            to.func_wrap(name, |_, ()| Ok((Handle::new_own(STDERR),)))
        }
        (_, "get-terminal-stdin" | "get-terminal-stdout" | "get-terminal-stderr") => {
            to.func_wrap(name, |_, ()| Ok((None::<Handle>,)))
        }
        ("wasi:io/streams", method) => match method {
            "input-stream.read" | "input-stream.blocking-read" => to
                .func_wrap(name, |_, _: (Handle, u64)| -> Answer<Vec<u8>> {
                    Ok((Err(StreamError::Closed),))
                }),
            "input-stream.subscribe" | "output-stream.subscribe" => {
                to.func_wrap(name, |_, _: (Handle,)| Ok((time::ready(),)))
            }
            "output-stream.check-write" => to.func_wrap(name, |_, _: (Handle,)| -> Answer<u64> {
                Ok((Ok(WRITE_PERMIT),))
            }),
            "output-stream.flush" | "output-stream.blocking-flush" => {
                to.func_wrap(name, |_, _: (Handle,)| -> Answer<()> { Ok((Ok(()),)) })
            }
            "output-stream.write" | "output-stream.blocking-write-and-flush" => to.func_wrap(
                name,
                |mut store: Store<'_>, (stream, bytes): (Handle, Vec<u8>)| -> Answer<()> {
                    store.data().check_deadline()?;
                    let permitted = &bytes[..bytes.len().min(WRITE_PERMIT as usize)];
                    store.data_mut().stdio.write(stream.rep(), permitted);
                    Ok((Ok(()),))
                },
            ),
            _ => return None,
        },
        _ => return None,
    })
}
