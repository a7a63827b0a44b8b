//! The native side of `wasmudf.Binding`.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow, bail};
use bytesize::ByteSize;
use wasm_udf_host::arrow_array::{
    Array, ArrayRef, LargeBinaryArray, StructArray, cast::AsArray, new_empty_array,
};
use wasm_udf_host::arrow_schema::DataType;
use wasm_udf_host::{
    Aggregate, Argument, CancelToken, Function, FunctionKind, Query, Scalar, SideFiles, State,
    Table, TableRows, Type, convert,
};

use crate::frame::{Reply, Request};
use crate::plugins::Configured;
use crate::{columns, types};

// What a call asks for; Binding.java has the same numbers.
const EVALUATE: usize = 0;
const START_ROWS: usize = 1;
const MORE_ROWS: usize = 2;
const SAVE: usize = 3;
const FINISH: usize = 4;

/// The most rows of a table function in one reply.
const TABLE_ROWS: usize = 2048;

/// About what Java takes for each item of a list, map or struct, when it reads a row.
const OBJECT_BYTES: u64 = 32;

/// Exists before the function is bound, so that a guest stuck in `initialize` can be cancelled.
#[derive(Default)]
pub struct Handle {
    cancel: CancelToken,
    binding: Mutex<Option<Binding>>,
}

impl Handle {
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Reads what `Call.bindRequest` writes, and replies with the result's type.
    pub fn bind(&self, request: &mut Request, reply: &mut Reply) -> Result<()> {
        let Configured {
            plugin,
            null_on_error,
        } = Configured::read(request)?;
        let function = plugin.function(&request.string()?)?;
        let max_reply = request.long()?;
        let query = Query::new()
            .with_null_on_error(null_on_error)
            .with_cancel(self.cancel.clone())
            .with_start(UNIX_EPOCH + Duration::from_millis(request.long()?))
            .with_files(read_files(request)?);
        let binding = Binding::new(function, read_arguments(request)?, &query, max_reply)?;
        types::write(&binding.result_type, reply)?;
        *self.lock()? = Some(binding);
        Ok(())
    }

    pub fn call(&self, request: &mut Request, reply: &mut Reply) -> Result<()> {
        self.lock()?
            .as_mut()
            .context("the function is not bound")?
            .call(request, reply)
    }

    fn lock(&self) -> Result<MutexGuard<'_, Option<Binding>>> {
        self.binding
            .lock()
            .map_err(|_| anyhow!("an earlier call ended in a fault in wasm-udf itself"))
    }
}

fn read_files(request: &mut Request) -> Result<SideFiles> {
    let mut files = SideFiles::new();
    // An application also adds folders, and files for other sessions. They must not stop this query.
    for (name, path) in request.pairs()? {
        if Path::new(&path).is_file() {
            files.add_path_as(name, path)?;
        }
    }
    Ok(files)
}

fn read_arguments(request: &mut Request) -> Result<Vec<Argument>> {
    let count = request.count()?;
    let mut arguments = Request::new(request.buffer()?);
    let mut read = || {
        let data_type = types::read(&mut arguments)?;
        Ok(match arguments.boolean()? {
            true => Argument::Constant(columns::read(&mut arguments, &data_type)?),
            false => Argument::Column(data_type),
        })
    };
    (0..count).map(|_| read()).collect()
}

enum Bound {
    Scalar(Scalar),
    Table(Table, Option<Box<Cursor>>),
    Aggregate(Aggregate),
}

/// Runs one batch ahead, so that Java need not call again only to hear that the rows have ended.
struct Cursor {
    rows: TableRows,
    next: Vec<ArrayRef>,
}

struct Binding {
    function: Function,
    arguments: Vec<Argument>,
    bound: Bound,
    /// As Java gets it.
    result_type: Type,
    converts_result: bool,
    max_reply: u64,
}

impl Binding {
    fn new(
        function: Function,
        arguments: Vec<Argument>,
        query: &Query,
        max_reply: u64,
    ) -> Result<Self> {
        let bound = match function.kind() {
            FunctionKind::Scalar => Bound::Scalar(function.bind_scalar(&arguments, query)?),
            FunctionKind::Table => Bound::Table(function.bind_table(&arguments, query)?, None),
            FunctionKind::Aggregate => {
                Bound::Aggregate(function.bind_aggregate(&arguments, query)?)
            }
        };
        let given = Type::from_arrow(&match &bound {
            Bound::Scalar(scalar) => scalar.result_type().clone(),
            Bound::Table(table, _) => DataType::Struct(table.columns().clone()),
            Bound::Aggregate(aggregate) => aggregate.result_type().clone(),
        })?;
        let result_type = types::representable(&given);
        Ok(Self {
            converts_result: result_type != given,
            function,
            arguments,
            bound,
            result_type,
            max_reply,
        })
    }

    fn call(&mut self, request: &mut Request, reply: &mut Reply) -> Result<()> {
        self.serve(request, reply)?;
        let size = reply.bytes().len() as u64;
        if size > self.max_reply {
            return Err(self.blame(&format_args!(
                "one batch's results take {}, and this JVM allows {}, an eighth of its heap or at \
                 most 1 GiB; give it more heap, or lower spark.sql.parquet.columnarReaderBatchSize",
                ByteSize(size),
                ByteSize(self.max_reply)
            )));
        }
        Ok(())
    }

    fn serve(&mut self, request: &mut Request, reply: &mut Reply) -> Result<()> {
        let operation = request.count()?;
        let rows = request.count()?;
        let input = self
            .read_input(request, rows)
            .map_err(|error| self.blame(&error))?;
        let result = match (&mut self.bound, operation) {
            (Bound::Scalar(scalar), EVALUATE) => scalar.evaluate(&input, rows)?,
            (Bound::Table(table, cursor), START_ROWS | MORE_ROWS) => {
                if operation == START_ROWS {
                    // First, so that the instance that it holds is free for the new rows.
                    *cursor = None;
                    *cursor = Cursor::advance(table.evaluate(&input, rows)?)?;
                }
                let batch = take_rows(table, cursor)?;
                reply.boolean(cursor.is_some());
                batch
            }
            (Bound::Aggregate(aggregate), SAVE) => {
                let saved = fold(aggregate, request, &input, rows)?.save()?;
                reply.buffer(saved.as_binary::<i64>().value(0));
                return Ok(());
            }
            (Bound::Aggregate(aggregate), FINISH) => {
                fold(aggregate, request, &input, rows)?.finish()?
            }
            _ => bail!("`{}` is another kind of function", self.function.name()),
        };
        let objects = columns::most_parts_in_a_row(&result) as u64;
        if objects * OBJECT_BYTES > self.max_reply {
            return Err(self.blame(&format_args!(
                "one row's result has {objects} parts, and this JVM allows {}, to fit in an eighth \
                 of its heap or at most 1 GiB; give it more heap",
                self.max_reply / OBJECT_BYTES
            )));
        }
        if self.converts_result {
            let converted =
                convert(&result, &self.result_type).map_err(|error| self.blame(&error))?;
            return columns::write(&converted, reply);
        }
        columns::write(&result, reply)
    }

    fn read_input(&self, request: &mut Request, rows: usize) -> Result<Vec<ArrayRef>> {
        if rows == 0 {
            return Ok(vec![]);
        }
        let read = |argument: &Argument| match argument {
            Argument::Constant(value) => Ok(value.clone()),
            Argument::Column(data_type) => columns::read(request, data_type),
        };
        self.arguments.iter().map(read).collect()
    }

    /// For errors that the runtime has not already put a name to.
    fn blame(&self, error: &dyn std::fmt::Display) -> anyhow::Error {
        anyhow!("{}: {error}", self.function)
    }
}

impl Cursor {
    fn advance(mut rows: TableRows) -> Result<Option<Box<Self>>> {
        Ok(rows.next(TABLE_ROWS)?.map(|batch| {
            Box::new(Self {
                rows,
                next: batch.columns,
            })
        }))
    }
}

fn take_rows(table: &Table, cursor: &mut Option<Box<Cursor>>) -> Result<ArrayRef> {
    let fields = table.columns().clone();
    let Some(Cursor { rows, next }) = cursor.take().map(|cursor| *cursor) else {
        return Ok(new_empty_array(&DataType::Struct(fields)));
    };
    *cursor = Cursor::advance(rows)?;
    Ok(Arc::new(StructArray::try_new(fields, next, None)?))
}

/// The request's saved states merged in order, and then its rows added.
fn fold(
    aggregate: &Aggregate,
    request: &mut Request,
    input: &[ArrayRef],
    rows: usize,
) -> Result<State> {
    let saved = LargeBinaryArray::from_iter_values(
        request
            .list(Request::buffer)?
            .iter()
            .map(|state| state.as_slice()),
    );
    let mut state = aggregate.state();
    if !saved.is_empty() {
        state.merge(&saved)?;
    }
    if rows > 0 {
        state.update(input, rows)?;
    }
    Ok(state)
}
