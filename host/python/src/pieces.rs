//! Cutting columns into pieces for threads to work on.

use std::collections::BTreeSet;

use arrow_array::{Array, ArrayRef};
use wasm_udf_host::CancelToken;

use crate::column::Column;
use crate::error::{Failure, Result};
use crate::threads::in_parallel;

/// Below both of these, a second thread and its instance cost more than they save.
const PARALLEL_ROWS: usize = 32 * 1024;
const PARALLEL_BYTES: usize = 1024 * 1024;
/// Several a thread, so that a slow piece does not leave the other threads idle.
const PIECES_PER_THREAD: usize = 4;
/// Keeps a piece's text far below the 2 GiB that one Arrow array holds.
const PIECE_BYTES: usize = 64 * 1024 * 1024;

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
