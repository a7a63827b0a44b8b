use std::sync::Arc;

use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::types::Int64Type;
use wasm_udf_host::arrow_array::{ArrayRef, ListArray};
use wasm_udf_host::{Query, Table};

use crate::support::*;

fn table(name: &str, arguments: &[ArrayRef]) -> Table {
    CONFORMANCE
        .function(name)
        .unwrap()
        .bind_table(&described(arguments), &Query::new())
        .unwrap()
}

#[test]
fn rows_come_in_order_with_the_caller_s_parents_whatever_the_limit() {
    let stops: Vec<_> = (0..300)
        .map(|row| (row % 7 != 0).then_some(row % 5))
        .collect();
    let arguments = [integers([0]), nullable(&stops)];
    let expected: Vec<_> = (0..)
        .zip(&stops)
        .flat_map(|(row, stop)| (0..stop.unwrap_or(0)).map(move |value| (row, value)))
        .collect();
    for limit in [1, 3, 100_000] {
        let mut output = table("cf_range", &arguments)
            .evaluate(&arguments, stops.len())
            .unwrap();
        let mut found = Vec::new();
        while let Some(rows) = output.next(limit).unwrap() {
            assert!((1..=limit).contains(&rows.parents.len()));
            let values = rows.columns[0].as_primitive::<Int64Type>().values();
            found.extend(
                rows.parents
                    .values()
                    .iter()
                    .copied()
                    .zip(values.iter().copied()),
            );
        }
        assert_eq!(found, expected);
    }
}

#[test]
fn an_endless_function_streams_and_can_be_abandoned() {
    let arguments = [integers([5])];
    let endless = table("cf_endless", &arguments);
    for _ in 0..3 {
        let first = endless
            .evaluate(&arguments, 1)
            .unwrap()
            .next(1)
            .unwrap()
            .unwrap();
        assert_eq!(&first.columns[0], &integers([5]));
    }
}

#[test]
fn lists_hold_each_row_s_output() {
    let arguments = [integers([0]), nullable(&[Some(2), None, Some(0), Some(1)])];
    let lists: ArrayRef = Arc::new(
        table("cf_range", &arguments)
            .evaluate_lists(&arguments, 4)
            .unwrap(),
    );
    let expected =
        [vec![0, 1], vec![], vec![], vec![0]].map(|items| Some(items.into_iter().map(Some)));
    assert_eq!(
        *lists,
        ListArray::from_iter_primitive::<Int64Type, _, _>(expected)
    );
}

#[test]
fn an_error_names_the_input_row_and_ends_the_output() {
    let arguments = [
        nullable(&[Some(9), None, Some(9), Some(1), Some(9)]),
        integers([3]),
    ];
    let mut output = table("cf_countdown", &arguments)
        .evaluate(&arguments, 5)
        .unwrap();
    assert_refused("-1 is negative (row 4 of its batch: 1, 3)", || {
        while output.next(100)?.is_some() {}
        Ok(())
    });
    assert!(output.next(100).unwrap().is_none());
}
