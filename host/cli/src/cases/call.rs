//! Calls a function of any kind with a case's arguments.

use std::sync::Arc;

use anyhow::Result;
use datafusion::arrow::array::ArrayRef;
use wasm_udf_host::{Aggregate, Function, FunctionKind, Query};

use super::arguments::Arguments;

/// Each result is one value, and comes with words for how it was reached.
pub fn results(
    function: &Function,
    arguments: &Arguments,
    query: &Query,
) -> Result<Vec<(ArrayRef, &'static str)>> {
    let Arguments {
        bound,
        columns,
        rows,
    } = arguments;
    Ok(match function.kind() {
        FunctionKind::Scalar => vec![(
            function
                .bind_scalar(bound, query)?
                .evaluate(columns, *rows)?,
            "",
        )],
        FunctionKind::Table => {
            let lists = function
                .bind_table(bound, query)?
                .evaluate_lists(columns, *rows)?;
            vec![(Arc::new(lists), "")]
        }
        FunctionKind::Aggregate => {
            let aggregate = function.bind_aggregate(bound, query)?;
            let mut whole = aggregate.state();
            whole.update(columns, *rows)?;
            vec![
                (whole.finish()?, ""),
                (
                    merged(&aggregate, arguments)?,
                    " when the rows are split in two and merged",
                ),
            ]
        }
    })
}

/// Engines save and merge states whenever they like, so a case checks that too. The parts are
/// unequal, which shows up a mean of means.
fn merged(aggregate: &Aggregate, arguments: &Arguments) -> Result<ArrayRef> {
    let cut = arguments.rows.saturating_sub(1);
    let mut total = aggregate.state();
    for (offset, rows) in [(0, cut), (cut, arguments.rows - cut)] {
        let columns = Vec::from_iter(
            arguments
                .columns
                .iter()
                .map(|column| column.slice(offset, rows)),
        );
        let mut part = aggregate.state();
        part.update(&columns, rows)?;
        total.merge(&part.save()?)?;
    }
    Ok(total.finish()?)
}
