use std::fmt;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::DataType;

use super::binding::{Binding, Worker, answer};
use super::input::{Batch, Input, in_rows};
use super::output::{Output, allowance};
use super::pace::Pace;
use super::pool::Pool;
use super::repeats::Repeats;
use crate::columns::{Decoder, Origin};
use crate::contract::evaluate::Evaluate;
use crate::{Argument, ErrorKind, Function, Query, Result};

/// A call of several rows gets only this share of the time limit, since it can be done again row by row.
const BATCH_SHARE_OF_TIME_LIMIT: u32 = 8;

/// A scalar function bound for one query. Clones share its instances, and any threads may call it at once.
///
/// ```
/// use std::sync::Arc;
/// use wasm_udf_host::arrow_array::{ArrayRef, Int32Array};
/// use wasm_udf_host::{Argument, Query, Runtime};
///
/// # let path = wasm_udf_testing::plugin("grace");
/// let grace = Runtime::new().load_file(path)?.function("grace")?;
/// let marks: ArrayRef = Arc::new(Int32Array::from(vec![Some(31), None]));
/// let bound = grace.bind_scalar(&[Argument::Column(marks.data_type().clone())], &Query::new())?;
/// assert_eq!(*bound.evaluate(&[marks], 2)?, Int32Array::from(vec![Some(33), None]));
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone)]
pub struct Scalar {
    pool: Arc<Pool<Evaluate>>,
    pace: Arc<Pace>,
}

#[derive(Default)]
struct Progress {
    done: usize,
    /// A batch that broke a limit is done again a row at a time, so that only one row can be to blame.
    singly_until: usize,
}

impl Scalar {
    pub(crate) fn bind(function: &Function, arguments: &[Argument], query: &Query) -> Result<Self> {
        let pool = Pool::new(Binding::new(function, arguments, query)?);
        Ok(Self {
            pace: Pace::new(pool.binding.limits()).into(),
            pool,
        })
    }

    /// The Arrow type of its results.
    pub fn result_type(&self) -> &DataType {
        &self.pool.binding.result_type
    }

    /// Gives one result for each of `rows` rows.
    ///
    /// `arguments` are all those that it was bound with, constants too, in any Arrow encoding. Each
    /// has `rows` values, or one that holds for every row. It can be called again after an error.
    pub fn evaluate(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let binding = &self.pool.binding;
        let results = match Repeats::find(binding, arguments, rows) {
            Some(repeats) => repeats.evaluate(binding, arguments, |arguments, rows| {
                self.evaluate_each(arguments, rows)
            }),
            None => self.evaluate_each(arguments, rows),
        };
        results.map_err(|error| binding.blame(error, arguments))
    }

    fn evaluate_each(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let input = Input::new(&self.pool.binding, arguments, rows, None)?;
        if input.rows == 0 {
            return Ok(input.all_null(self.result_type()));
        }
        input.spread(self.run(&input).map_err(|error| input.locate(error))?)
    }

    fn run(&self, input: &Input) -> Result<ArrayRef> {
        let mut progress = Progress::default();
        let first = self.next_results(input, &mut progress)?;
        if first.as_ref().len() == input.rows {
            return Ok(first);
        }
        let mut output = Output::new(allowance(
            self.pool.binding.limits(),
            input.bytes(),
            input.rows,
        ));
        output.push(first)?;
        while output.rows < input.rows {
            progress.done = output.rows;
            output.push(self.next_results(input, &mut progress)?)?;
        }
        output.finish(self.result_type())
    }

    #[inline]
    fn next_results(&self, input: &Input, progress: &mut Progress) -> Result<ArrayRef> {
        loop {
            let most = if progress.done < progress.singly_until {
                1
            } else {
                self.pace.rows()
            };
            let batch = input.batch(progress.done, most, self.pool.binding.limits())?;
            let mut lease = Pool::lease(&*self.pool)?;
            let error = match self.call(lease.worker(), &batch) {
                Ok(results) => return Ok(results),
                Err(error) if self.pool.make_room(&error) => continue,
                Err(error) => error,
            };
            let broke_limit = matches!(
                error.kind(),
                ErrorKind::Timeout { .. } | ErrorKind::Memory { .. } | ErrorKind::TooLarge { .. }
            );
            if batch.rows.len() == 1 || !broke_limit {
                return Err(in_rows(error, &batch.rows));
            }
            progress.singly_until = batch.rows.end;
        }
    }

    #[inline]
    fn call(
        &self,
        Worker { instance, guest }: &mut Worker<Evaluate>,
        batch: &Batch,
    ) -> Result<ArrayRef> {
        let binding = &self.pool.binding;
        let is_one_row = batch.rows.len() == 1;
        let time = match is_one_row {
            true => binding.limits().timeout,
            false => binding.limits().timeout / BATCH_SHARE_OF_TIME_LIMIT,
        };
        let nodes = answer(batch.send(|input| {
            instance.call_within(time, is_one_row, |store| guest.call(store, input))
        }))?;
        let origin = Origin {
            input: &batch.columns,
            parents: None,
            max_bytes: binding.limits().returned_bytes(),
        };
        let results = Decoder::column(
            nodes,
            &binding.result_type,
            (1, batch.rows.len()),
            Some(origin),
        )?;
        let done = results.as_ref().len();
        self.pace
            .record(batch.rows.len(), done, instance.last_call());
        instance.count_rows(done);
        Ok(results)
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Scalar")
            .field(&self.pool.binding.function)
            .finish()
    }
}
