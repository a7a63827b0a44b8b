//! NULLs, encodings, batch sizes and errors in scalar calls.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::types::Int64Type;
use wasm_udf_host::arrow_array::*;
use wasm_udf_host::arrow_schema::{DataType, Field};
use wasm_udf_host::{Argument, ErrorKind, Query, TextLayout};

use crate::support::*;

fn dictionary(keys: &[Option<i8>], values: ArrayRef) -> ArrayRef {
    Arc::new(DictionaryArray::new(Int8Array::from(keys.to_vec()), values))
}

#[test]
fn a_null_decides_its_row_without_a_call() {
    let plugin = load(&runtime(), "conformance");
    // Under each NULL lies a value that would fail.
    let masked: ArrayRef = Arc::new(Int64Array::new(
        vec![-1, 5, -1, 6].into(),
        Some(vec![false, true, false, true].into()),
    ));
    assert_eq!(
        &call(&plugin, "cf_panic", &[masked]).unwrap(),
        &nullable(&[None, Some(5), None, Some(6)])
    );
    let stats = plugin.function("cf_panic").unwrap().stats();
    assert_eq!((stats.rows, stats.instances), (2, 1));
    assert!(stats.calls >= 3 && stats.time > Duration::ZERO && stats.peak_memory >= 64 << 10);

    let arguments = [
        nullable(&[None, Some(1), None]),
        nullable(&[Some(7), Some(7), None]),
    ];
    assert_eq!(
        &call(&plugin, "cf_or_else", &arguments).unwrap(),
        &nullable(&[Some(7), Some(1), None])
    );
}

#[test]
fn what_lies_under_a_null_never_reaches_the_guest() {
    let secrets = StringArray::from(vec![
        "open",
        "a secret of some length",
        "open",
        "a secret of some length",
    ]);
    let masked = arrow_select::nullif::nullif(
        &secrets,
        &BooleanArray::from(vec![false, true, false, true]),
    )
    .unwrap();
    for layout in [DataType::Utf8, DataType::LargeUtf8, DataType::Utf8View] {
        // The hostile plugin hands back exactly the buffers that it got.
        let arguments = [
            arrow_cast::cast(&masked, &layout).unwrap(),
            texts(&[&json!({}).to_string()]),
        ];
        let echoed = call(&HOSTILE, "scalar", &arguments).unwrap();
        assert_eq!(echoed.as_string::<i32>().value_data(), b"openopen");
    }
}

#[test]
fn every_encoding_gives_the_same_answer() {
    let rows = [
        Some(" skipped "),
        Some(" a "),
        None,
        Some(" a "),
        Some(" more than twelve bytes é "),
        Some("  "),
    ];
    let plain: ArrayRef = Arc::new(StringArray::from(rows.to_vec()));
    let expected = rows[1..].iter().map(|row| row.map(str::trim));
    let run_ends = DataType::RunEndEncoded(
        Field::new("ends", DataType::Int32, false).into(),
        Field::new("values", DataType::Utf8, true).into(),
    );
    let keyed = |values: DataType| DataType::Dictionary(DataType::UInt8.into(), values.into());
    for encoding in [
        DataType::Utf8,
        DataType::LargeUtf8,
        DataType::Utf8View,
        keyed(DataType::Utf8),
        keyed(DataType::Utf8View),
        run_ends,
    ] {
        let arguments = [arrow_cast::cast(&plain, &encoding).unwrap().slice(1, 5)];
        let in_layout = |layout| {
            call_in(
                &Query::new().with_text_layout(layout),
                &CONFORMANCE,
                "cf_trim",
                &arguments,
            )
            .unwrap()
        };
        assert_eq!(
            *in_layout(TextLayout::Offsets),
            StringArray::from_iter(expected.clone()),
            "{encoding}"
        );
        assert_eq!(
            *in_layout(TextLayout::Views),
            StringViewArray::from_iter(expected.clone()),
            "{encoding}"
        );
    }
}

#[test]
fn a_borrowed_result_shares_its_argument() {
    let arguments = [texts(&[" more than twelve bytes "])];
    let trimmed = call_in(
        &Query::new().with_text_layout(TextLayout::Views),
        &CONFORMANCE,
        "cf_trim",
        &arguments,
    )
    .unwrap();
    assert_eq!(
        trimmed.as_string_view().value(0).as_ptr(),
        arguments[0].as_string::<i32>().value(0)[1..].as_ptr()
    );
}

#[test]
fn a_borrowed_result_points_into_the_buffers_of_its_views() {
    let row = |row: usize| {
        (!row.is_multiple_of(7))
            .then(|| format!("{}{}é ", " ".repeat(row % 3), "x".repeat(row % 30)))
    };
    let views: ArrayRef = Arc::new(StringViewArray::from_iter((0..3000).map(row)).slice(5, 2990));
    let arguments = [views.clone()];
    let query = Query::new().with_text_layout(TextLayout::Views);
    let trim = CONFORMANCE.function("cf_trim").unwrap();
    let trim = trim.bind_scalar(&described(&arguments), &query).unwrap();
    // The first call works up from one row.
    trim.evaluate(&arguments, views.len()).unwrap();
    let trimmed = trim.evaluate(&arguments, views.len()).unwrap();

    trimmed.to_data().validate_full().unwrap();
    for (ours, whole) in trimmed.as_string_view().iter().zip(views.as_string_view()) {
        let expected = whole.map(str::trim);
        assert_eq!(ours, expected);
        if let Some(long) = ours.filter(|ours| ours.len() > 12) {
            assert_eq!(Some(long.as_ptr()), expected.map(str::as_ptr));
        }
    }
}

#[test]
fn a_dictionary_is_evaluated_once_for_each_used_value() {
    let plugin = load(&runtime(), "conformance");
    let keys = [Some(1), None, Some(1), Some(2), Some(1)];
    let results = call(
        &plugin,
        "cf_fail",
        &[dictionary(&keys, integers([-1, 10, 20]))],
    )
    .unwrap();
    assert_eq!(
        &results,
        &nullable(&[Some(10), None, Some(10), Some(20), Some(10)])
    );
    assert_eq!(plugin.function("cf_fail").unwrap().stats().rows, 2);

    let error = assert_refused("(row 4 of its batch: -2)", || {
        call(
            &plugin,
            "cf_fail",
            &[dictionary(&keys, integers([0, 1, -2]))],
        )
    });
    assert_eq!(error.row(), Some(3));
    let unused_misfit = dictionary(&[Some(1), Some(1)], texts(&["x", "7", "y"]));
    assert_eq!(
        &call(&plugin, "cf_fail", &[unused_misfit]).unwrap(),
        &integers([7, 7])
    );
}

#[test]
fn a_volatile_function_sees_every_row() {
    for repeated in [integers([9]), dictionary(&[Some(0); 3], integers([9]))] {
        let arguments = [repeated];
        let counter = bind(&CONFORMANCE, "cf_counter", &arguments, &Query::new()).unwrap();
        assert_eq!(
            &counter.evaluate(&arguments, 3).unwrap(),
            &integers([1, 2, 3])
        );
    }
}

#[test]
fn no_rows_give_no_results_and_no_error() {
    let arguments = [integers([-1])];
    let fail = bind(&CONFORMANCE, "cf_fail", &arguments, &Query::new()).unwrap();
    assert_eq!(&fail.evaluate(&arguments, 0).unwrap(), &integers([]));
    assert_refused("an argument has 2 values for 3 rows", || {
        fail.evaluate(&[integers([1, 2])], 3)
    });
    assert_refused("bound with 1 arguments, but given 0", || {
        fail.evaluate(&[], 3)
    });
}

#[test]
fn an_error_names_the_caller_s_row_and_the_function_carries_on() {
    let mut values: Vec<_> = (0..50_000)
        .map(|row| (row % 3 != 0).then_some(row))
        .collect();
    values[40_000] = Some(-7);
    let arguments = [nullable(&values)];
    for (name, kind, message) in [
        ("cf_fail", ErrorKind::Function, "-7 is negative"),
        ("cf_panic", ErrorKind::Panic, "cannot bear -7"),
    ] {
        let bound = bind(&CONFORMANCE, name, &arguments, &Query::new()).unwrap();
        let error = assert_refused(message, || bound.evaluate(&arguments, values.len()));
        assert_eq!(
            (error.kind(), error.plugin(), error.function(), error.row()),
            (kind, Some("conformance"), Some(name), Some(40_000))
        );
        assert_eq!(
            &bound.evaluate(&[integers([1, 2])], 2).unwrap(),
            &integers([1, 2])
        );
    }
}

#[test]
fn null_on_error_covers_errors_and_misfits_but_not_panics() {
    let query = Query::new().with_null_on_error(true);
    let arguments = [texts(&["1", "-1", "x", "2"])];
    assert_eq!(
        &call_in(&query, &CONFORMANCE, "cf_fail", &arguments).unwrap(),
        &nullable(&[Some(1), None, None, Some(2)])
    );
    assert_refused("cannot bear -1", || {
        call_in(&query, &CONFORMANCE, "cf_panic", &arguments)
    });
    assert_refused(
        "argument `value`: 'x' does not convert exactly to bigint, which is written like 1234 (row 3",
        || call(&CONFORMANCE, "cf_fail", &arguments),
    );
    let misfit_beside_null = [texts(&["x", "1"]), nullable(&[None, Some(1)])];
    assert_eq!(
        &call(&CONFORMANCE, "cf_add", &misfit_beside_null).unwrap(),
        &nullable(&[None, Some(2)])
    );
}

#[test]
fn a_batch_larger_than_the_memory_limit_is_sliced() {
    let plugin = load(&limited(|limits| limits.memory = 8 << 20), "conformance");
    let row = "x".repeat(10_000);
    let arguments = [texts(&vec![row.as_str(); 2000])];
    assert_eq!(
        &call(&plugin, "cf_text", &arguments).unwrap(),
        &arguments[0]
    );
    assert_refused("one row is larger than the limit of 8.0 MiB", || {
        call(&plugin, "cf_text", &[texts(&[&row.repeat(1000)])])
    });
}

#[test]
fn a_batch_slower_than_the_time_limit_is_sliced_even_if_it_starts_fast() {
    let plugin = load(
        &limited(|limits| limits.timeout = Duration::from_secs(1)),
        "prying",
    );
    let naps = integers((0..400).map(|row| if row < 300 { 0 } else { 12 }));
    let slept = call(&plugin, "sleep", &[naps]).unwrap();
    assert!(
        slept.as_primitive::<types::UInt64Type>().values()[300..]
            .iter()
            .all(|&milliseconds| milliseconds >= 12)
    );
}

#[test]
fn an_endless_row_is_found() {
    let plugin = load(
        &limited(|limits| limits.timeout = 5 * SHORT_TIME),
        "conformance",
    );
    let arguments = [integers(
        (0..1000).map(|row| if row == 700 { -1 } else { row }),
    )];
    assert_eq!(
        assert_refused("time limit of 1s", || call(&plugin, "cf_loop", &arguments)).row(),
        Some(700)
    );
}

#[test]
fn an_endless_row_among_quick_single_rows_is_stopped_and_all_are_counted() {
    let plugin = load(
        &limited(|limits| limits.timeout = SHORT_TIME),
        "conformance",
    );
    let function = plugin.function("cf_loop").unwrap();
    let bound = function
        .bind_scalar(&[Argument::Column(DataType::Int64)], &Query::new())
        .unwrap();
    for row in 0..100 {
        assert_eq!(
            &bound.evaluate(&[integers([row])], 1).unwrap(),
            &integers([row])
        );
    }
    assert_eq!(function.stats().rows, 100);
    assert_refused("time limit", || bound.evaluate(&[integers([-1])], 1));
    drop(bound);
    assert_eq!(
        (function.stats().rows, function.stats().instances),
        (100, 1)
    );
    assert!(function.stats().time >= SHORT_TIME);
}

#[test]
fn threads_share_one_bound_function() {
    let plugin = load(&runtime(), "conformance");
    let add = bind(
        &plugin,
        "cf_add",
        &[integers([0, 0]), integers([0])],
        &Query::new(),
    )
    .unwrap();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let add = &add;
            scope.spawn(move || {
                for rows in 0..200 {
                    let sums = add
                        .evaluate(&[integers(0..rows), integers([thread])], rows as usize)
                        .unwrap();
                    assert!(
                        sums.as_primitive::<Int64Type>()
                            .values()
                            .iter()
                            .copied()
                            .eq(thread..thread + rows)
                    );
                }
            });
        }
    });
    assert!(plugin.function("cf_add").unwrap().stats().instances <= 8);
}
