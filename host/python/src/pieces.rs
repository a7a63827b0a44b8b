//! Cutting columns into pieces, and spreading the pieces over threads.

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use arrow_array::{Array, ArrayRef};
use wasm_udf_host::CancelToken;

use crate::column::Column;
use crate::error::{Failure, Result};
use crate::interrupt;

/// Below both of these, a second thread and its instance cost more than they save.
const PARALLEL_ROWS: usize = 32 * 1024;
const PARALLEL_BYTES: usize = 1024 * 1024;
/// Several a thread, so that a slow piece does not leave the other threads idle.
const PIECES_PER_THREAD: usize = 4;
/// Keeps a piece's text far below the 2 GiB that one Arrow array holds.
const PIECE_BYTES: usize = 64 * 1024 * 1024;
const WAIT: Duration = Duration::from_millis(20);

/// Rows that lie within one chunk of every column.
pub(crate) struct Piece {
    pub(crate) start: usize,
    pub(crate) rows: usize,
    /// One for each column: `rows` long, or one value that holds for all.
    pub(crate) arrays: Vec<ArrayRef>,
}

pub(crate) struct Pieces {
    pieces: Vec<Piece>,
    threads: usize,
}

impl Pieces {
    /// Cuts columns that are `rows` or one value long, for at most `threads` threads.
    pub(crate) fn new(columns: &[Column], rows: usize, threads: usize) -> Result<Self> {
        let mut cuts = BTreeSet::from([rows]);
        let mut bytes = 0;
        for column in columns {
            match column.__len__() {
                1 if rows != 1 => continue,
                length if length == rows => {}
                length => return Err(lengths_differ(rows, length)),
            }
            let mut end = 0;
            for chunk in column.arrays() {
                end += chunk.len();
                cuts.insert(end);
                bytes += chunk.get_buffer_memory_size();
            }
        }
        let is_large = rows >= PARALLEL_ROWS || bytes >= PARALLEL_BYTES;
        let threads = if is_large { threads.max(1) } else { 1 };
        let for_threads = if threads > 1 {
            threads * PIECES_PER_THREAD
        } else {
            1
        };
        let piece_rows = rows.div_ceil(for_threads.max(bytes / PIECE_BYTES));

        let mut cursors: Vec<_> = columns.iter().map(Cursor::new).collect();
        let mut pieces = Vec::new();
        let mut start = 0;
        for cut in cuts {
            while start < cut {
                let rows = piece_rows.min(cut - start);
                let arrays = cursors.iter_mut().map(|c| c.take(rows)).collect();
                pieces.push(Piece {
                    start,
                    rows,
                    arrays,
                });
                start += rows;
            }
        }
        Ok(Self { pieces, threads })
    }

    /// The work's result for each piece, in order.
    pub(crate) fn map<T: Send>(
        &self,
        cancel: &CancelToken,
        work: impl Fn(&Piece) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        in_parallel(&self.pieces, self.threads, cancel, work)
    }

    /// The work's result for each thread's run of neighbouring pieces, in order.
    pub(crate) fn map_runs<T: Send>(
        &self,
        cancel: &CancelToken,
        work: impl Fn(&[Piece]) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let length = self.pieces.len().div_ceil(self.threads).max(1);
        let runs: Vec<_> = self.pieces.chunks(length).collect();
        in_parallel(&runs, self.threads, cancel, |run| work(run))
    }

    pub(crate) fn all(&self) -> &[Piece] {
        &self.pieces
    }

    pub(crate) fn is_serial(&self) -> bool {
        self.threads == 1
    }
}

fn lengths_differ(a: usize, b: usize) -> Failure {
    Failure::Arguments(format!("the columns differ in length: {a} and {b} rows"))
}

/// Reads a column from start to end.
struct Cursor<'a> {
    chunks: &'a [ArrayRef],
    used: usize,
    repeats: bool,
}

impl<'a> Cursor<'a> {
    fn new(column: &'a Column) -> Self {
        Self {
            chunks: column.arrays(),
            used: 0,
            repeats: column.__len__() == 1,
        }
    }

    fn take(&mut self, rows: usize) -> ArrayRef {
        if self.repeats {
            return self.chunks[0].clone();
        }
        if self.used == self.chunks[0].len() {
            (self.chunks, self.used) = (&self.chunks[1..], 0);
        }
        self.used += rows;
        self.chunks[0].slice(self.used - rows, rows)
    }
}

/// Threads last for one call, since a pool would not survive `fork`. Jobs are taken in order and
/// none is begun after a failure, so the error is the one that a single thread would meet.
fn in_parallel<J: Sync, T: Send>(
    jobs: &[J],
    threads: usize,
    cancel: &CancelToken,
    work: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let threads = threads.min(jobs.len());
    if threads <= 1 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else {
                return done;
            };
            let result = work(job);
            if result.is_err() {
                next.store(jobs.len(), Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    let mut done = thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        let helper = |_| {
            let running = running.clone();
            let run = move || (take_jobs(), drop(running)).0;
            // If the system refuses a thread, the others do its share.
            thread::Builder::new().spawn_scoped(scope, run).ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(helper).collect();
        drop(running);
        let mut done = take_jobs();
        // Only the calling thread can notice Ctrl-C.
        while ended.recv_timeout(WAIT) == Err(RecvTimeoutError::Timeout) {
            if interrupt::is_requested() {
                cancel.cancel();
            }
        }
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
