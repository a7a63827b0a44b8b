//! Lists, maps and structs.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{Int64Builder, MapBuilder, StringBuilder};

use crate::support::*;

#[test]
fn a_list_column_sliced_to_its_second_row_gives_that_rows_items() {
    let second = lists(&[Some(&[Some(1), Some(2)]), Some(&[Some(30), Some(40)])]).slice(1, 1);
    assert_eq!(
        call(&CONFORMANCE, "cf_list", [second.clone()]).shown(),
        ["[30, 40]"]
    );
    assert_eq!(
        call(&CONFORMANCE, "cf_list_sum", [second.clone()]).shown(),
        ["70"]
    );
    assert_eq!(
        call(&CONFORMANCE, "cf_explode", [second])
            .table_rows(9)
            .unwrap(),
        ["0: 0|30", "0: 1|40"]
    );
}

#[test]
fn a_null_item_that_rust_cannot_hold_fails_its_row() {
    let sum = call(
        &CONFORMANCE,
        "cf_list_sum",
        [lists(&[
            Some(&[]),
            None,
            Some(&[Some(1), None]),
            Some(&[Some(2)]),
        ])],
    );
    assert_eq!(sum.error().row(), Some(2));
    assert_mentions(&sum.error(), "`list` holds a NULL");
    assert_eq!(sum.null_on_error().shown(), ["0", "NULL", "NULL", "2"]);
}

#[test]
fn a_row_that_fails_half_written_leaves_nothing_behind() {
    let parsed = call(&CORNERS, "parse_all", [texts(["1", ",,x", "2,"])]).null_on_error();
    let second = "[{type: int, text: 2, number: 2}, {type: int, text: , number: NULL}]";
    assert_eq!(
        parsed.shown(),
        ["[{type: int, text: 1, number: 1}]", "NULL", second]
    );
}

#[test]
fn a_map_may_not_have_a_null_key() {
    let mut maps = MapBuilder::new(None, StringBuilder::new(), Int64Builder::new());
    for values in [[Some(2), Some(1)], [Some(3), None]] {
        maps.keys().extend([Some("a"), Some("b")]);
        maps.values().extend(values);
        maps.append(true).unwrap();
    }
    let inverted = call(&CORNERS, "invert", [Arc::new(maps.finish()) as ArrayRef]);
    assert_mentions(&inverted.error(), "NULL key");
    assert_eq!(inverted.null_on_error().shown(), ["{1: b, 2: a}", "NULL"]);
}
