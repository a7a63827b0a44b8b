use std::fmt;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, ListArray, UInt32Array};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field, Fields};

use super::binding::{Binding, Worker, answer};
use super::input::{Batch, Input, in_rows};
use super::output::{Output, allowance};
use super::pace::Pace;
use super::pool::{Lease, Pool};
use crate::columns::{Decoder, Origin};
use crate::contract::tables::{self, Guest};
use crate::{Argument, Error, Function, Query, Result};

/// A table function bound for one query. Clones share its instances, and any threads may call it at once.
///
/// ```
/// use std::sync::Arc;
/// use wasm_udf_host::arrow_array::{ArrayRef, Int64Array};
/// use wasm_udf_host::{Argument, Query, Runtime};
///
/// # let path = wasm_udf_testing::plugin("collections");
/// let range = Runtime::new().load_file(path)?.function("numeric_range")?;
/// let ends = [0, 5].map(|end| Arc::new(Int64Array::from(vec![end])) as ArrayRef);
/// let bound = range.bind_table(&ends.clone().map(Argument::Constant), &Query::new())?;
/// let (mut output, mut count) = (bound.evaluate(&ends, 1)?, 0);
/// while let Some(rows) = output.next(2)? {
///     count += rows.parents.len();
/// }
/// assert_eq!(count, 5);
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone)]
pub struct Table(Arc<Shared>);

struct Shared {
    pool: Arc<Pool<Guest>>,
    columns: Fields,
    input_pace: Pace,
    output_pace: Pace,
}

/// Some of a table function's output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rows {
    /// For each row, the input row that yielded it. These never fall.
    pub parents: UInt32Array,
    /// One array for each of [`Table::columns`].
    pub columns: Vec<ArrayRef>,
}

/// The output for one batch of input, produced as it is asked for. It holds an instance until it ends.
pub struct TableRows {
    table: Table,
    arguments: Vec<ArrayRef>,
    input: Input<'static>,
    callers_rows: Option<Vec<u32>>,
    /// Input rows that the guest has been given.
    started: usize,
    running: Option<Running>,
}

struct Running {
    lease: Lease<Guest, Arc<Pool<Guest>>>,
    batch: Batch<'static>,
    last_parent: u32,
    longest_call: std::time::Duration,
}

impl Table {
    pub(crate) fn bind(function: &Function, arguments: &[Argument], query: &Query) -> Result<Self> {
        let pool = Pool::new(Binding::new(function, arguments, query)?);
        let binding = &pool.binding;
        let columns = binding.resolution.columns_of(&binding.result_type);
        let (input_pace, output_pace) = (Pace::new(binding.limits()), Pace::new(binding.limits()));
        Ok(Self(Arc::new(Shared {
            pool,
            columns,
            input_pace,
            output_pace,
        })))
    }

    /// The Arrow type of one output row.
    pub fn result_type(&self) -> &DataType {
        &self.binding().result_type
    }

    /// The output's columns: the members of a row that is a struct, else the row itself.
    pub fn columns(&self) -> &Fields {
        &self.0.columns
    }

    /// Starts on `rows` input rows, given as for [`Scalar::evaluate`](crate::Scalar::evaluate).
    pub fn evaluate(&self, arguments: &[ArrayRef], rows: usize) -> Result<TableRows> {
        let binding = self.binding();
        let input = Input::new(binding, arguments, rows, None)
            .map_err(|error| binding.blame(error, arguments))?;
        let callers_rows = input
            .kept_rows()
            .map(|rows| rows.map(|row| row as u32).collect());
        Ok(TableRows {
            table: self.clone(),
            arguments: arguments.into(),
            input: input.into_owned(),
            callers_rows,
            started: 0,
            running: None,
        })
    }

    /// Each input row's whole output as a list, for an engine that can only unnest.
    pub fn evaluate_lists(&self, arguments: &[ArrayRef], rows: usize) -> Result<ListArray> {
        let mut stream = self.evaluate(arguments, rows)?;
        let mut collect = || {
            let mut output = Output::new(allowance(
                self.binding().limits(),
                stream.input.bytes(),
                rows,
            ));
            let mut lengths = vec![0; rows];
            while let Some((parents, values)) = stream.advance(usize::MAX)? {
                parents
                    .into_iter()
                    .for_each(|parent| lengths[parent as usize] += 1);
                output.push(values)?;
            }
            let overflow = |_| {
                Error::too_large(
                    "the number of rows for one batch",
                    i32::MAX as u64,
                    "memory",
                )
            };
            let offsets = OffsetBuffer::try_from_lengths(lengths).map_err(overflow)?;
            let item = Field::new_list_field(self.result_type().clone(), true);
            ListArray::try_new(
                item.into(),
                offsets,
                output.finish(self.result_type())?,
                None,
            )
            .map_err(Error::reshaping)
        };
        collect().map_err(|error| self.binding().blame(error, arguments))
    }

    fn binding(&self) -> &Binding {
        &self.0.pool.binding
    }
}

impl TableRows {
    /// From one to `limit` more rows, or `None` at the end and after an error.
    pub fn next(&mut self, limit: usize) -> Result<Option<Rows>> {
        let next = self
            .advance(limit)
            .map_err(|error| self.table.binding().blame(error, &self.arguments))?;
        Ok(next.map(|(parents, values)| Rows {
            parents: parents.into(),
            // Flattening makes the members of a NULL struct NULL.
            columns: values
                .as_struct_opt()
                .map(|row| row.flatten().1)
                .unwrap_or_else(|| vec![values]),
        }))
    }

    fn advance(&mut self, limit: usize) -> Result<Option<(Vec<u32>, ArrayRef)>> {
        self.pull(limit).map_err(|error| {
            (self.started, self.running) = (self.input.rows, None);
            self.input.locate(error)
        })
    }

    fn pull(&mut self, limit: usize) -> Result<Option<(Vec<u32>, ArrayRef)>> {
        let table = &self.table.0;
        loop {
            let running = match &mut self.running {
                Some(running) => running,
                None if self.started == self.input.rows => return Ok(None),
                None => self
                    .running
                    .insert(Running::start(table, &self.input, self.started)?),
            };
            let rows = running.batch.rows.clone();
            self.started = rows.end;
            if let Some((mut parents, values)) = running
                .next(table, limit)
                .map_err(|error| in_rows(error, &rows))?
            {
                match &self.callers_rows {
                    Some(callers) => parents
                        .iter_mut()
                        .for_each(|parent| *parent = callers[rows.start + *parent as usize]),
                    None if rows.start == 0 => {}
                    None => parents
                        .iter_mut()
                        .for_each(|parent| *parent += rows.start as u32),
                }
                return Ok(Some((parents, values)));
            }
            // One call may pass over many input rows that yield nothing.
            table
                .input_pace
                .record(rows.len(), rows.len(), running.longest_call);
            self.running = None;
        }
    }
}

impl Running {
    fn start(table: &Shared, input: &Input, start: usize) -> Result<Self> {
        let binding = &table.pool.binding;
        let batch = input.batch(start, table.input_pace.rows(), binding.limits())?;
        let mut lease = Pool::lease(table.pool.clone())?;
        let Worker { instance, guest } = lease.worker();
        answer(batch.send(|input| instance.call(|store| guest.call_start(store, input))))
            .map_err(|error| in_rows(error, &batch.rows))?;
        instance.count_rows(batch.rows.len());
        Ok(Self {
            longest_call: instance.last_call(),
            lease,
            batch: batch.into_owned(),
            last_parent: 0,
        })
    }

    fn next(&mut self, table: &Shared, limit: usize) -> Result<Option<(Vec<u32>, ArrayRef)>> {
        let binding = &table.pool.binding;
        let limit = limit.clamp(1, table.output_pace.rows());
        let Worker { instance, guest } = self.lease.worker();
        let rows = answer(instance.call(|store| guest.call_next(store, limit as u32)))?;
        self.longest_call = self.longest_call.max(instance.last_call());
        let Some(tables::Rows { parents, values }) = rows else {
            return Ok(None);
        };
        Decoder::check_rows(parents.len(), 1, limit)?;
        let last = parents[parents.len() - 1];
        if parents[0] < self.last_parent
            || !parents.is_sorted()
            || last as usize >= self.batch.rows.len()
        {
            return Err(Error::invalid_output(
                "parent rows must be in the batch and never fall",
            ));
        }
        self.last_parent = last;
        table
            .output_pace
            .record(parents.len(), parents.len(), instance.last_call());
        let origin = Origin {
            input: &self.batch.columns,
            parents: Some(&parents),
            max_bytes: binding.limits().returned_bytes(),
        };
        let values = Decoder::column(
            values,
            &binding.result_type,
            (parents.len(), parents.len()),
            Some(origin),
        )?;
        Ok(Some((parents, values)))
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Table")
            .field(&self.binding().function)
            .finish()
    }
}

impl fmt::Debug for TableRows {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("TableRows")
            .field(&self.table.binding().function)
            .finish()
    }
}
