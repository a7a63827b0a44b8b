//! A batch of input rows, and typed access to its columns.

use super::definition::Parameter;
use crate::array::Array;
use crate::builder::{Builder, Capacity, ENOUGH_BYTES};
use crate::node::{Node, Values, wrong_layout};
use crate::{Error, FromSql, Result, Type};

/// What stays the same for all batches of one use of a function.
pub struct Site {
    pub(super) columns: Vec<ColumnLayout>,
    node_count: usize,
    pub(crate) result_type: Type,
    pub(super) null_on_error: bool,
}

pub(super) struct ColumnLayout {
    pub name: &'static str,
    pub data_type: &'static Type,
    pub first_node: usize,
    repeated: bool,
}

impl Site {
    pub(super) fn new(null_on_error: bool) -> Self {
        Self {
            columns: Vec::new(),
            node_count: 0,
            result_type: Type::Boolean,
            null_on_error,
        }
    }

    pub(super) fn add_column(&mut self, parameter: &Parameter, data_type: &'static Type) {
        let Parameter { name, repeated, .. } = *parameter;
        self.columns.push(ColumnLayout {
            name,
            data_type,
            first_node: self.node_count,
            repeated,
        });
        self.node_count += data_type.node_count();
    }
}

/// The index of a row in the batch being run. Only this module's loops make one, which is what
/// lets an [`Input`] read without bounds checks.
#[derive(Clone, Copy)]
pub struct Row(pub(super) usize);

pub struct Batch {
    pub(super) site: &'static Site,
    pub(super) rows: usize,
    pub(super) nodes: Vec<Node>,
}

impl Batch {
    #[inline]
    pub(crate) fn new(site: &'static Site, rows: usize, mut nodes: Vec<Node>) -> Self {
        for column in &site.columns {
            let root = &mut nodes[column.first_node];
            match root.length as usize {
                length if length == rows => {}
                1 if column.repeated => root.repeat_number(rows),
                1 => {}
                _ => wrong_layout(),
            }
        }
        Self { site, rows, nodes }
    }

    #[inline]
    pub(crate) fn into_nodes(self) -> Vec<Node> {
        self.nodes
    }

    #[inline]
    pub(crate) fn column(&self, index: usize) -> Array<'_> {
        let column = &self.site.columns[index];
        Array {
            data_type: column.data_type,
            nodes: &self.nodes[column.first_node..],
        }
    }

    #[inline]
    pub(crate) fn columns(&self) -> impl ExactSizeIterator<Item = Array<'_>> {
        (0..self.site.columns.len()).map(|index| self.column(index))
    }

    #[inline(always)]
    pub fn input<'a, T: FromSql<'a>>(&'a self, index: usize) -> Input<'a, T> {
        let array = self.column(index);
        Input {
            reader: T::reader(array),
            mask: array.row_mask(),
            doubtful: (T::PARTIAL && !T::holds_all(array)).then_some(array),
            name: self.site.columns[index].name,
        }
    }

    /// A column that the query may have left out.
    #[inline(always)]
    pub fn optional_input<'a, T: FromSql<'a>>(&'a self, index: usize) -> Option<Input<'a, T>> {
        (index < self.site.columns.len()).then(|| self.input(index))
    }

    /// The columns from `first` on.
    pub fn variadic<'a, T: FromSql<'a>>(&'a self, first: usize) -> Variadic<'a, T> {
        let inputs =
            Vec::from_iter((first..self.site.columns.len()).map(|index| self.input(index)));
        Variadic {
            values: Vec::with_capacity(inputs.len()),
            inputs,
        }
    }

    /// A builder for a result of up to `rows` rows, which may borrow from this batch.
    ///
    /// # Safety
    /// As for [`Builder::borrow_from`].
    #[inline(always)]
    pub(super) unsafe fn result_builder<B: Builder>(&self, rows: usize) -> B {
        let bytes = match self.nodes.first() {
            Some(Node {
                values: Values::Bytes(bytes),
                ..
            }) => bytes.data.len().min(ENOUGH_BYTES),
            _ => 0,
        };
        let mut builder = B::new(
            &self.site.result_type,
            Capacity {
                rows,
                bytes: bytes + 32,
            },
        );
        // SAFETY: the caller's promise.
        unsafe { builder.borrow_from(self) };
        builder
    }
}

/// One argument's column.
pub struct Input<'a, T: FromSql<'a>> {
    reader: T::Reader,
    mask: usize,
    /// The column, if it may hold values that `T` cannot.
    doubtful: Option<Array<'a>>,
    name: &'static str,
}

#[inline(always)]
pub fn value<'a, T: FromSql<'a>>(input: &Input<'a, T>, Row(row): Row) -> Result<T> {
    let row = if T::REPEATED { row } else { row & input.mask };
    if T::PARTIAL
        && let Some(array) = input.doubtful
    {
        T::check(array, row).map_err(|problem| misfit(input.name, problem))?;
    }
    // SAFETY: `Batch::new` saw that the column has one value or one for each row, and the host
    // leaves out rows with a NULL that `T` does not take.
    Ok(unsafe { T::read(&input.reader, row) })
}

#[cold]
pub(super) fn misfit(argument: &str, problem: &str) -> Error {
    format!("the argument `{argument}` {problem}").into()
}

/// The columns of a repeated parameter.
pub struct Variadic<'a, T: FromSql<'a>> {
    inputs: Vec<Input<'a, T>>,
    values: Vec<T>,
}

#[inline]
pub fn values<'a, 'b, T: FromSql<'a>>(
    variadic: &'b mut Variadic<'a, T>,
    row: Row,
) -> Result<&'b [T]> {
    variadic.values.clear();
    for input in &variadic.inputs {
        variadic.values.push(value(input, row)?);
    }
    Ok(&variadic.values)
}
