//! Functions that give any number of rows for each row.

use std::fmt::Display;
use std::ptr::NonNull;

use super::batch::{Batch, Row};
use super::call::Instance;
use super::failure::{Failure, enter_row, leave_rows};
use super::outcome::fallible;
use crate::builder::{Builder, Origin};
use crate::node::Node;
use crate::{Result, SqlType, ToSql, Type, buffer};

/// The most rows that one call gives, which bounds what it allocates up front.
const MOST_ROWS: usize = 1 << 16;

/// Output rows, and the input row that each came from.
pub type Rows = (Vec<u32>, Vec<Node>);

pub trait Table {
    fn start(&mut self, batch: Batch);

    fn next(&mut self, limit: usize) -> Result<Option<Rows>, Failure>;
}

/// The rows that are still to come from one batch.
pub trait Cursor {
    fn next(&mut self, limit: usize) -> Result<Option<Rows>, Failure>;
}

#[diagnostic::on_unimplemented(
    message = "a table function cannot return `{Self}`",
    label = "not rows of SQL values",
    note = "return `impl Iterator<Item = T>` or `Vec<T>`, or an `Option` or `Result` of one",
    note = "`T` is any type that a function can return; for several columns, a struct with `#[derive(wasm_udf::Struct)]`"
)]
pub trait IntoRows<Marker> {
    type Row: ToSql;
    type Rows: Iterator<Item = Self::Row>;

    fn into_rows(self) -> Result<Option<Self::Rows>>;
}

#[diagnostic::do_not_recommend]
impl<I: Iterator<Item: ToSql>> IntoRows<()> for I {
    type Row = I::Item;
    type Rows = I;

    #[inline(always)]
    fn into_rows(self) -> Result<Option<I>> {
        Ok(Some(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: ToSql> IntoRows<Vec<()>> for Vec<T> {
    type Row = T;
    type Rows = std::vec::IntoIter<T>;

    #[inline(always)]
    fn into_rows(self) -> Result<Option<Self::Rows>> {
        Ok(Some(self.into_iter()))
    }
}

#[diagnostic::do_not_recommend]
impl<R: IntoRows<M>, M> IntoRows<Option<M>> for Option<R> {
    type Row = R::Row;
    type Rows = R::Rows;

    #[inline(always)]
    fn into_rows(self) -> Result<Option<Self::Rows>> {
        self.map_or(Ok(None), R::into_rows)
    }
}

#[diagnostic::do_not_recommend]
impl<R: IntoRows<M>, M, E: Display> IntoRows<Result<M>> for Result<R, E> {
    type Row = R::Row;
    type Rows = R::Rows;

    #[inline(always)]
    fn into_rows(self) -> Result<Option<Self::Rows>> {
        fallible::<R, _>(self)?.into_rows()
    }
}

pub fn row_type<R: IntoRows<M>, M>(_call: impl FnOnce() -> R) -> Type {
    R::Row::sql_type()
}

/// A value on the heap that its owner's other fields may borrow from. Unlike a `Box`, moving it
/// does not claim sole access. It must be declared after those fields, to be dropped after them.
struct Lender<T>(NonNull<T>);

impl<T> Lender<T> {
    fn new(value: T) -> Self {
        Self(NonNull::from(Box::leak(Box::new(value))))
    }

    /// # Safety
    /// The borrow ends before the next one begins, and before the lender is dropped.
    #[inline(always)]
    unsafe fn lend<'a>(&mut self) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Drop for Lender<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer came from a `Box`, and nothing borrows from it any more.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

type Open<S> = for<'a> fn(&'a mut S, &'a Batch) -> Box<dyn Cursor + 'a>;

struct TableFunction<S> {
    /// Borrows from the two fields below, and not really for `'static`.
    cursor: Option<Box<dyn Cursor>>,
    batch: Option<Lender<Batch>>,
    state: Lender<S>,
    open: Open<S>,
}

pub fn table<S: 'static>(state: S, open: Open<S>) -> Instance {
    let state = Lender::new(state);
    Instance::Table(Box::new(TableFunction {
        cursor: None,
        batch: None,
        state,
        open,
    }))
}

impl<S: 'static> TableFunction<S> {
    fn forget_batch(&mut self) {
        self.cursor = None;
        self.batch = None;
    }
}

impl<S: 'static> Table for TableFunction<S> {
    fn start(&mut self, batch: Batch) {
        self.forget_batch();
        let batch = self.batch.insert(Lender::new(batch));
        // SAFETY: `open` works for any lifetime, so only the cursor can keep these borrows, and
        // it is dropped before the batch is and before the state is lent again.
        self.cursor = Some(unsafe { (self.open)(self.state.lend(), batch.lend()) });
    }

    fn next(&mut self, limit: usize) -> Result<Option<Rows>, Failure> {
        let Some(cursor) = &mut self.cursor else {
            return Ok(None);
        };
        let rows = cursor.next(limit.clamp(1, MOST_ROWS));
        if !matches!(rows, Ok(Some(_))) {
            self.forget_batch();
        }
        rows
    }
}

struct Expansion<'a, L, I, F> {
    /// What is left of the rows of `row`. It may borrow from `locals`.
    current: Option<I>,
    locals: Lender<L>,
    call: F,
    batch: &'a Batch,
    row: usize,
    /// Held back until the rows before it are delivered, since a `LIMIT` may need no more.
    failure: Option<Failure>,
}

/// `call` gives the rows for one input row. They may borrow from `locals` until the next call.
#[inline(always)]
pub fn expand<'a, L: 'a, R: IntoRows<M, Rows: 'a>, M>(
    batch: &'a Batch,
    locals: L,
    call: impl Fn(&'a mut L, Row) -> Result<R> + 'a,
) -> Box<dyn Cursor + 'a> {
    let call = move |locals, row| call(locals, row)?.into_rows();
    let locals = Lender::new(locals);
    Box::new(Expansion {
        current: None,
        locals,
        call,
        batch,
        row: 0,
        failure: None,
    })
}

impl<'a, L: 'a, I, F> Cursor for Expansion<'a, L, I, F>
where
    I: Iterator<Item: ToSql>,
    F: Fn(&'a mut L, Row) -> Result<Option<I>>,
{
    fn next(&mut self, limit: usize) -> Result<Option<Rows>, Failure> {
        if self.row == self.batch.rows {
            return self.failure.take().map_or(Ok(None), Err);
        }
        // SAFETY: the builder is finished or dropped while the batch is still borrowed.
        let mut out: <I::Item as ToSql>::Builder = unsafe { self.batch.result_builder(limit) };
        let mut parents = Vec::with_capacity(limit);
        let (mut row, mut resumed) = (self.row, self.current.take());
        'batch: while row < self.batch.rows {
            enter_row(row);
            let opened = match resumed.take() {
                Some(rows) => Ok(Some(rows)),
                // SAFETY: the last row's iterator and its items are gone.
                None => (self.call)(unsafe { self.locals.lend() }, Row(row)),
            };
            let error = match opened {
                Ok(Some(mut rows)) => loop {
                    let Some(item) = rows.next() else { break None };
                    // SAFETY: both have room for `limit` rows, and the loop ends at that many.
                    unsafe { out.assume_room() };
                    if let Err(error) = item.write(&mut out) {
                        out.truncate(parents.len());
                        break Some(error);
                    }
                    // SAFETY: as above.
                    unsafe { buffer::push_reserved(&mut parents, row as u32) };
                    if parents.len() == limit || out.is_full() {
                        self.current = Some(rows);
                        break 'batch;
                    }
                },
                Ok(None) => None,
                Err(error) => Some(error),
            };
            row = match error {
                Some(error) if !self.batch.site.null_on_error => {
                    self.failure = Some(Failure::at(row, error));
                    self.batch.rows
                }
                _ => row + 1,
            };
        }
        leave_rows();
        self.row = row;
        if parents.is_empty() {
            return self.failure.take().map_or(Ok(None), Err);
        }
        let nodes = out.finish_result(Origin::Parents(&parents));
        Ok(Some((parents, nodes)))
    }
}
