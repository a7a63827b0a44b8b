//! Aligned columns. The first rows set the widths, so that the rest can stream.

use std::time::Duration;

use anyhow::Result;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::Fields;
use futures::TryStreamExt;
use unicode_width::UnicodeWidthStr;
use wasm_udf_host::printable;

use super::cells::Cells;
use super::{Destination, encode_batches};
use crate::ordered::Job;

const MEASURED_ROWS: usize = 1000;
/// How long rows are kept from a terminal in the hope of more.
const PATIENCE: Duration = Duration::from_millis(300);
/// A longer value is shown whole, but does not widen the other rows.
const MAX_WIDTH: usize = 200;

type Row = Vec<String>;

struct Column {
    width: usize,
    is_number: bool,
}

pub async fn write(
    jobs: impl Iterator<Item = Result<Job<RecordBatch>>> + Send + 'static,
    fields: &Fields,
    out: &mut Destination,
) -> Result<u64> {
    let mut batches = encode_batches(jobs, rows_of);
    let mut rows = Vec::new();
    let mut more = true;
    while more && rows.len() < MEASURED_ROWS {
        let batch = match tokio::time::timeout(PATIENCE, batches.try_next()).await {
            Ok(batch) => batch?,
            Err(_) if rows.is_empty() || !out.is_terminal() => continue,
            Err(_) => break,
        };
        more = batch.is_some();
        rows.extend(batch.into_iter().flatten());
    }
    let header: Row = fields.iter().map(|field| one_line(field.name())).collect();
    let columns = Vec::from_iter(fields.iter().enumerate().map(|(position, field)| {
        let widths = rows
            .iter()
            .chain([&header])
            .map(|row| row[position].width());
        Column {
            width: widths.max().unwrap_or(0).min(MAX_WIDTH),
            is_number: field.data_type().is_numeric(),
        }
    }));
    let dashes = |column: &Column| format!("+{}", "-".repeat(column.width + 2));
    let rule = columns.iter().map(dashes).collect::<String>() + "+\n";

    out.write_text(format!("{rule}{}{rule}", lines(&[header], &columns)).as_bytes())?;
    let mut total = 0;
    let mut next = Some(rows);
    while let Some(rows) = next {
        out.write_text(lines(&rows, &columns).as_bytes())?;
        total += rows.len() as u64;
        next = if more {
            batches.try_next().await?
        } else {
            None
        };
    }
    if total > 0 {
        out.write_text(rule.as_bytes())?;
    }
    Ok(total)
}

fn rows_of(batch: &RecordBatch) -> Result<Vec<Row>> {
    let mut columns = Cells::of_columns(batch)?;
    let mut row = |row| {
        let cell = |column: &mut Cells| {
            Ok(one_line(&String::from_utf8_lossy(
                column.get(row)?.unwrap_or(b"NULL"),
            )))
        };
        columns.iter_mut().map(cell).collect()
    };
    (0..batch.num_rows()).map(&mut row).collect()
}

fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

fn lines(rows: &[Row], columns: &[Column]) -> String {
    let mut lines = String::new();
    for row in rows {
        for (cell, column) in row.iter().zip(columns) {
            let padding = " ".repeat(column.width.saturating_sub(cell.width()));
            let (left, right) = match column.is_number {
                true => (&padding, cell),
                false => (cell, &padding),
            };
            lines.extend(["| ", left, right, " "]);
        }
        lines += "|\n";
    }
    lines
}
