//! One use of a function in one query.

use std::sync::Arc;

use arrow_array::{ArrayRef, new_empty_array};
use arrow_schema::DataType;
use pyo3::prelude::*;
use wasm_udf_host::{
    Aggregate, Argument, CancelToken, FunctionKind, Query, Scalar, Table, TextLayout,
};

use crate::column::Column;
use crate::error::{Failure, Result};
use crate::pieces::{Piece, Pieces};
use crate::plugin::{Function, Options};
use crate::rows::Rows;
use crate::{aggregate, from_python, interrupt};

enum Kind {
    Scalar(Scalar),
    Table(Table),
    Aggregate(Aggregate),
}

/// A bound function. It owns its instances, so it must not serve a second query.
#[pyclass(frozen, module = "wasm_udf._native")]
pub(crate) struct Call {
    bound: Kind,
    site: Site,
}

/// What a call keeps besides the function.
pub(crate) struct Site {
    arguments: Vec<Argument>,
    pub(crate) cancel: CancelToken,
}

impl Site {
    /// Every argument: the constants, with `columns` in the places between them.
    pub(crate) fn arguments(&self, columns: &[ArrayRef]) -> Vec<ArrayRef> {
        let mut columns = columns.iter();
        let arguments = self.arguments.iter().filter_map(|argument| match argument {
            Argument::Constant(value) => Some(value),
            Argument::Column(_) => columns.next(),
        });
        arguments.cloned().collect()
    }
}

#[pymethods]
impl Call {
    /// Each argument is a `Column`, of which only the type counts unless it is a constant, or a
    /// plain value. The methods then take the columns that are not constants.
    #[new]
    #[pyo3(signature = (function, options, arguments, *, views = false))]
    fn bind(
        py: Python<'_>,
        function: &Function,
        options: &Options,
        arguments: Vec<Bound<'_, PyAny>>,
        views: bool,
    ) -> Result<Self> {
        let count = arguments.len();
        let argument = |(index, value): (usize, Bound<'_, PyAny>)| {
            Ok(match value.cast::<Column>().map(|column| column.get()) {
                Ok(column) if column.is_constant => Argument::Constant(column.joined()?),
                Ok(column) => Argument::Column(column.data_type().clone()),
                Err(_) => {
                    let expected = function.nested_type_at(index, count);
                    Argument::Constant(from_python::array(vec![value], expected)?)
                }
            })
        };
        let arguments = arguments.into_iter().enumerate().map(argument);
        let arguments: Vec<_> = arguments.collect::<Result<_>>()?;

        let cancel = CancelToken::polling(interrupt::is_requested);
        let layout = if views {
            TextLayout::Views
        } else {
            TextLayout::Offsets
        };
        let query = Query::new()
            .with_files(options.files.clone())
            .with_null_on_error(options.null_on_error)
            .with_text_layout(layout)
            .with_cancel(cancel.clone());
        let function = &function.0;
        let bound = interrupt::run(py, || {
            Ok(match function.kind() {
                FunctionKind::Scalar => Kind::Scalar(function.bind_scalar(&arguments, &query)?),
                FunctionKind::Table => Kind::Table(function.bind_table(&arguments, &query)?),
                FunctionKind::Aggregate => {
                    Kind::Aggregate(function.bind_aggregate(&arguments, &query)?)
                }
            })
        })?;
        let site = Site { arguments, cancel };
        Ok(Self { bound, site })
    }

    /// A column of no rows, which carries the result's type.
    fn empty(&self) -> Column {
        new_empty_array(&self.result_type()).into()
    }

    /// A scalar's value, or the list of a table function's rows, for each row. For an aggregate,
    /// each row is a group: `columns` is one list of structs, whose members are the arguments.
    fn evaluate(
        &self,
        py: Python<'_>,
        columns: Vec<Column>,
        rows: usize,
        threads: usize,
    ) -> Result<Column> {
        interrupt::run(py, || {
            let pieces = Pieces::new(&columns, rows, threads)?;
            let chunks = pieces.map(&self.site.cancel, |piece| {
                let result = self.evaluate_piece(piece);
                result.map_err(|failure| failure.after_rows(piece.start))
            })?;
            Ok(Column::from_chunks(&self.result_type(), chunks))
        })
    }

    /// A table function's rows for constant arguments, made as they are read.
    fn rows(&self, py: Python<'_>) -> Result<Rows> {
        let Kind::Table(table) = &self.bound else {
            return Err(Failure::Arguments("this is no table function".into()));
        };
        interrupt::run(py, || Rows::start(table, &self.site.arguments(&[])))
    }

    /// An aggregate's one result for all the rows.
    fn reduce(
        &self,
        py: Python<'_>,
        columns: Vec<Column>,
        rows: usize,
        threads: usize,
    ) -> Result<Column> {
        let function = self.aggregate()?;
        interrupt::run(py, || {
            let pieces = Pieces::new(&columns, rows, threads)?;
            Ok(aggregate::reduce(function, &self.site, &pieces)?.into())
        })
    }

    /// One saved state for the saved `states` followed by the rows, or its result if `finish`.
    #[pyo3(signature = (states, columns, rows, *, finish = false))]
    fn fold(
        &self,
        py: Python<'_>,
        states: Column,
        columns: Vec<Column>,
        rows: usize,
        finish: bool,
    ) -> Result<Column> {
        let function = self.aggregate()?;
        interrupt::run(py, || {
            let mut state = aggregate::merged(function, states.arrays())?;
            aggregate::update(
                &mut state,
                &self.site,
                Pieces::new(&columns, rows, 1)?.all(),
            )?;
            Ok(if finish {
                state.finish(&[0])?
            } else {
                state.save(&[0])?
            }
            .into())
        })
    }
}

impl Call {
    fn result_type(&self) -> DataType {
        match &self.bound {
            Kind::Scalar(scalar) => scalar.result_type().clone(),
            Kind::Table(table) => DataType::new_list(table.result_type().clone(), true),
            Kind::Aggregate(aggregate) => aggregate.result_type().clone(),
        }
    }

    fn aggregate(&self) -> Result<&Aggregate> {
        match &self.bound {
            Kind::Aggregate(aggregate) => Ok(aggregate),
            _ => Err(Failure::Arguments("this is no aggregate".into())),
        }
    }

    fn evaluate_piece(&self, piece: &Piece) -> Result<ArrayRef> {
        let arguments = || self.site.arguments(&piece.arrays);
        Ok(match &self.bound {
            Kind::Scalar(scalar) => scalar.evaluate(&arguments(), piece.rows)?,
            Kind::Table(table) => Arc::new(table.evaluate_lists(&arguments(), piece.rows)?),
            Kind::Aggregate(function) => aggregate::each_list(function, &self.site, piece)?,
        })
    }
}
