//! Functions of whole columns.

use wasm_udf::{ColumnWriter, List, TextWriter, udf};

/// Writes all rows at once, and divides them afterwards.
#[udf(columns)]
fn column_upper(texts: List<&str>, out: &mut ColumnWriter<TextWriter>) {
    let (text, offsets) = texts.buffers();
    out.push_str(&text[offsets[0] as usize..]);
    out.as_mut_str().make_ascii_uppercase();
    out.end_rows(offsets[1..].iter().map(|end| end - offsets[0]));
}

#[udf(columns)]
fn column_concat(a: List<&str>, b: List<Option<&str>>, out: &mut ColumnWriter<TextWriter>) {
    for (a, b) in a.iter().zip(b) {
        out.extend([a, b.unwrap_or("")]);
        if b.is_some() {
            out.end_row()
        } else {
            out.end_null_row()
        }
    }
}

/// A list with a NULL item does not fit the argument, and a sum may overflow.
#[udf(columns)]
fn column_sums(lists: List<&[i64]>, extra: &[i64]) -> Vec<Result<i64, &'static str>> {
    let sum = |(list, &extra): (&[i64], &i64)| {
        list.iter()
            .try_fold(extra, |sum, &item| sum.checked_add(item))
            .ok_or("overflow")
    };
    lists.iter().zip(extra).map(sum).collect()
}

/// Each result borrows from another row than its own.
#[udf(columns, volatile)]
fn column_next<'a>(texts: List<'a, &'a str>) -> impl Iterator<Item = Option<&'a str>> {
    (0..texts.len()).map(move |row| texts.get(row + 1))
}

#[udf(columns)]
fn column_short(numbers: &[i64]) -> Vec<i64> {
    numbers[1..].to_vec()
}
