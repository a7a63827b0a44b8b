//! Scalar functions that take whole columns.

use std::ops::Range;

use super::batch::{Batch, misfit};
use super::call::Instance;
use super::definition::Parameter;
use super::failure::Failure;
use crate::array::Array;
use crate::builder::{Builder, BytesBuilder, Capacity, DynamicBuilder, ENOUGH_BYTES, Origin};
use crate::convert::Number;
use crate::writer::RowsWriter;
use crate::{Element, Error, FromSql, List, Result, ToSql, Type, ValueRef};

#[diagnostic::on_unimplemented(
    message = "a `#[udf(columns)]` function cannot take `{Self}`",
    label = "not a whole column",
    note = "take a slice of numbers such as `&[f64]`, or a `List` such as `List<&str>` or `List<Option<i32>>`"
)]
pub trait Column<'a> {
    type Value: FromSql<'a> + Element;

    fn from_list(list: List<'a, Self::Value>) -> Self;

    fn parameter(name: &'static str) -> Parameter {
        Parameter::column::<Self::Value>(name)
    }

    /// Why the value in `row` cannot be passed, if it cannot.
    fn problem(array: Array<'a>, row: usize) -> Option<&'static str> {
        Self::Value::check(array, row).err()
    }

    fn is_doubtful(array: Array<'a>) -> bool {
        Self::Value::PARTIAL && !Self::Value::holds_all(array)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: FromSql<'a> + Element> Column<'a> for List<'a, T> {
    type Value = T;

    #[inline]
    fn from_list(list: Self) -> Self {
        list
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Number> Column<'a> for &'a [T] {
    type Value = T;

    #[inline]
    fn from_list(list: List<'a, T>) -> Self {
        list.as_slice()
    }
}

/// The rows that the function is about to be called for.
pub struct Run<'a> {
    batch: &'a Batch,
    rows: Range<usize>,
}

/// Takes one argument. A value that it cannot hold fails that row alone, so it gives the row.
#[inline]
pub fn whole<'a, C: Column<'a>>(run: &Run<'a>, index: usize) -> Result<C, Failure> {
    let array = run.batch.column(index);
    if C::is_doubtful(array) {
        for row in run.rows.clone() {
            if let Some(problem) = C::problem(array, row) {
                return Err(Failure::at(
                    row,
                    misfit(run.batch.site.columns[index].name, problem),
                ));
            }
        }
    }
    // SAFETY: each column has been made as long as the batch, and these rows were just checked.
    Ok(C::from_list(unsafe {
        List::new(C::Value::items(array), run.rows.clone())
    }))
}

#[diagnostic::on_unimplemented(
    message = "a `#[udf(columns)]` function cannot return `{Self}`",
    label = "not a column of results",
    note = "return a `Vec` or an iterator with one result for each row; each may be an `Option` or a `Result`"
)]
pub trait Results<Marker> {
    type Value: ToSql;

    fn into_results(self) -> impl Iterator<Item = Self::Value>;
}

#[diagnostic::do_not_recommend]
impl<I: Iterator<Item: ToSql>> Results<()> for I {
    type Value = I::Item;

    #[inline(always)]
    fn into_results(self) -> impl Iterator<Item = I::Item> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: ToSql> Results<[(); 0]> for Vec<T> {
    type Value = T;

    #[inline(always)]
    fn into_results(self) -> impl Iterator<Item = T> {
        self.into_iter()
    }
}

pub fn whole_result_type<R: Results<M>, M>(_call: impl FnOnce() -> R) -> Type {
    <R::Value as crate::SqlType>::sql_type()
}

pub fn column_writer_type<W: RowsWriter>() -> Type {
    W::TYPE
}

#[inline(always)]
pub fn write_column<R: Results<M>, M>(
    results: R,
    run: &Run<'_>,
    out: &mut <R::Value as ToSql>::Builder,
) -> Result<(), Failure> {
    let mut results = results.into_results();
    for (row, result) in run.rows.clone().zip(&mut results) {
        // SAFETY: the builder was made for the batch's rows, and has `row` of them.
        unsafe { out.assume_room() };
        if let Err(error) = result.write(out) {
            if !run.batch.site.null_on_error {
                return Err(Failure::at(row, error));
            }
            out.truncate(row);
            out.push_null();
        }
    }
    check_count(run, out.rows() + usize::from(results.next().is_some()))
}

#[inline(always)]
pub fn write_rows<W: RowsWriter>(
    run: &Run<'_>,
    out: &mut BytesBuilder,
    function: impl FnOnce(&mut W) -> Result<(), Failure>,
) -> Result<(), Failure> {
    function(W::wrap(out))?;
    check_count(run, out.rows())?;
    out.truncate_open_row(0);
    Ok(())
}

fn check_count(run: &Run<'_>, rows_in_all: usize) -> Result<(), Failure> {
    if rows_in_all == run.rows.end {
        return Ok(());
    }
    let amount = if rows_in_all < run.rows.end {
        "fewer"
    } else {
        "more"
    };
    let message = format!("it gave {amount} results than its {} rows", run.rows.len());
    Err(Error::from(message).into())
}

/// `evaluate` takes its arguments with [`whole`] and then writes a result for each row of the run.
pub fn columns<S: 'static, B: Builder>(
    mut state: S,
    evaluate: impl Fn(&mut S, &Run<'_>, &mut B) -> Result<(), Failure> + 'static,
) -> Instance {
    Instance::Scalar(Box::new(move |batch| {
        repeat_single_values(batch)?;
        let batch = &*batch;
        // SAFETY: the builder is finished or dropped while the batch is still borrowed.
        let mut out: B = unsafe { batch.result_builder(batch.rows) };
        // Rows whose arguments do not fit split the batch into runs. The nearest is last.
        let mut misfits = Vec::new();
        while out.rows() < batch.rows {
            let rows = out.rows()..misfits.last().copied().unwrap_or(batch.rows);
            if rows.is_empty() {
                misfits.pop();
                out.push_null();
                continue;
            }
            match evaluate(&mut state, &Run { batch, rows }, &mut out) {
                Ok(()) => {}
                Err(Failure { row: Some(row), .. }) if batch.site.null_on_error => {
                    misfits.push(row as usize);
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(out.finish_result(Origin::Anywhere))
    }))
}

/// Gives every column a value for each row, and cuts the batch short if that takes much memory.
fn repeat_single_values(batch: &mut Batch) -> Result<()> {
    let length = batch.rows;
    for (index, layout) in batch.site.columns.iter().enumerate() {
        let column = batch.column(index);
        if column.len() == length {
            continue;
        }
        let value = ValueRef::at(column, 0);
        let mut repeated = DynamicBuilder::new(layout.data_type, Capacity::default());
        while repeated.rows() < batch.rows && repeated.size() < ENOUGH_BYTES {
            repeated.push(value)?;
        }
        batch.rows = repeated.rows();
        for (old, new) in batch.nodes[layout.first_node..]
            .iter_mut()
            .zip(repeated.finish_result(Origin::Anywhere))
        {
            *old = new;
        }
    }
    Ok(())
}
