use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BinaryArray};
use arrow_schema::DataType;
use wasm_udf_host::{Argument, Query};
use wasm_udf_plugin_tests::{plugin, texts};

/// `hyperloglog` of the numbers below 100,000, as `FORMAT.md` defines it. Never change this file.
const STORED: &[u8] = include_bytes!("../../../sketches/stored/hyperloglog-v1-dense.bin");

fn numbers(range: std::ops::Range<u32>) -> ArrayRef {
    texts(range.map(|number| number.to_string()))
}

/// Aggregates each part on its own, and merges the saved states.
fn aggregate(function: &str, parts: &[ArrayRef]) -> ArrayRef {
    let argument = Argument::Column(parts[0].data_type().clone());
    let bound = plugin("sketches")
        .function(function)
        .unwrap()
        .bind_aggregate(&[argument], &Query::new())
        .unwrap();
    let mut whole = bound.state();
    for part in parts {
        let mut state = bound.state();
        state
            .update(std::slice::from_ref(part), part.len())
            .unwrap();
        whole.merge(&state.save().unwrap()).unwrap();
    }
    whole.finish().unwrap()
}

fn call(function: &str, columns: &[ArrayRef]) -> ArrayRef {
    let arguments: Vec<_> = columns
        .iter()
        .map(|column| Argument::Column(column.data_type().clone()))
        .collect();
    let bound = plugin("sketches")
        .function(function)
        .unwrap()
        .bind_scalar(&arguments, &Query::new())
        .unwrap();
    bound.evaluate(columns, columns[0].len()).unwrap()
}

#[test]
fn a_stored_hyperloglog_is_still_read_and_still_written() {
    let stored: ArrayRef = Arc::new(BinaryArray::from(vec![STORED]));
    let estimate = call("hll_estimate", std::slice::from_ref(&stored))
        .as_primitive::<Int64Type>()
        .value(0);
    assert!((98_000..102_000).contains(&estimate), "{estimate}");

    let parts = [numbers(0..10), numbers(5..70_000), numbers(60_000..100_000)];
    assert!(aggregate("hyperloglog", &parts).as_binary::<i32>().value(0) == STORED);
    let sketches = parts.map(|part| aggregate("hyperloglog", &[part]));
    assert!(
        aggregate("union_hyperloglog", &sketches)
            .as_binary::<i32>()
            .value(0)
            == STORED
    );
}

#[test]
fn a_merged_filter_holds_its_values_and_few_others() {
    let filter = aggregate("bloom", &[numbers(0..30_000), numbers(20_000..50_000)]);
    assert!(filter.as_ref() == aggregate("bloom", &[numbers(0..50_000)]).as_ref());
    let found = |values| {
        call("bloom_contains", &[values, filter.clone()])
            .as_boolean()
            .true_count()
    };
    assert_eq!(found(numbers(0..50_000)), 50_000);
    assert!(found(numbers(50_000..100_000)) < 500);
}

#[test]
fn small_groups_have_small_states() {
    const GROUPS: usize = 100_000;
    for name in ["bloom", "hyperloglog"] {
        let function = plugin("sketches").function(name).unwrap();
        let mut groups = function
            .bind_aggregate(&[Argument::Column(DataType::Utf8)], &Query::new())
            .unwrap()
            .groups();
        let group_of_row: Vec<usize> = (0..3 * GROUPS).map(|row| row % GROUPS).collect();
        groups
            .update(&[numbers(0..3 * GROUPS as u32)], &group_of_row, None)
            .unwrap();
        assert!(
            groups.memory() < 250 * GROUPS,
            "{name}: {} bytes",
            groups.memory()
        );
    }
}
