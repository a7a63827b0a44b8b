//! Small guests that try to make the host do or hold a great deal.

use serde_json::json;
use wasm_udf_host::arrow_array::types::Int32Type;
use wasm_udf_host::arrow_array::{ArrayRef, DictionaryArray};
use wasm_udf_host::{ErrorKind, Query, TextLayout};

use crate::support::*;

/// A component that gets as far as being instantiated.
fn component(body: &str) -> Vec<u8> {
    let exports = r#"(instance $empty) (export "wasm-udf:plugin/plugin@1.0.0" (instance $empty))"#;
    wat::parse_str(format!("(component {body} {exports})")).unwrap()
}

fn module(body: &str, copies: usize) -> Vec<u8> {
    component(&format!(
        "(core module $m {body}) {}",
        "(core instance (instantiate $m))".repeat(copies)
    ))
}

#[test]
fn lists_that_alias_one_buffer_are_cut_off() {
    let arguments = scripted(&["a"], &json!({"at": "output", "fault": "alias"}));
    assert_refused(
        "what one call returned is larger than the limit of 8.0 MiB",
        || call(&HOSTILE, "scalar", &arguments),
    );
    assert_next_query_works(&HOSTILE);
}

#[test]
fn large_results_cannot_pile_up() {
    let script = json!({"at": "output", "fault": "huge"});
    let too_large = "the result for one batch is larger than the limit of 32.";
    let [column, script] = scripted(&["a"; 1000], &script);
    let dictionary: ArrayRef =
        std::sync::Arc::new(DictionaryArray::<Int32Type>::from_iter(["a"; 1000]));
    let literal = texts(&["a"]);
    for layout in [TextLayout::Offsets, TextLayout::Views] {
        for rows in [&column, &dictionary, &literal] {
            let arguments = [rows.clone(), script.clone()];
            let scalar = bind(
                &HOSTILE,
                "scalar",
                &arguments,
                &Query::new().with_text_layout(layout),
            )
            .unwrap();
            assert_refused(too_large, || scalar.evaluate(&arguments, 1000));
        }
    }
    let arguments = [literal, script];
    let table = HOSTILE
        .function("table")
        .unwrap()
        .bind_table(&described(&arguments), &Query::new())
        .unwrap();
    assert_refused(too_large, || table.evaluate_lists(&arguments, 1));
    assert_next_query_works(&HOSTILE);
}

#[test]
fn a_flood_of_log_lines_is_capped() {
    let (runtime, lines) = logging(limited(|limits| limits.timeout = 5 * SHORT_TIME));
    let plugin = load(&runtime, "hostile");
    let arguments = scripted(&["a"], &json!({"at": "evaluate", "fault": "log"}));
    assert_refused("time limit", || call(&plugin, "scalar", &arguments));
    let lines = lines.lock().unwrap().clone();
    assert_eq!(lines.len(), 201);
    assert!(lines[200].contains("log limit of 200 lines reached"));
    assert_next_query_works(&plugin);
}

#[test]
fn a_flood_of_handles_is_capped() {
    let arguments = scripted(&["a"], &json!({"at": "evaluate", "fault": "handles"}));
    assert_refused("handle limit exceeded", || {
        call(&HOSTILE, "scalar", &arguments)
    });
    assert_next_query_works(&HOSTILE);
}

#[test]
fn huge_or_numerous_memories_and_tables_are_refused_by_default() {
    let cases = [
        (
            "wanted 4.0 GiB, more than the memory limit of 1.0 GiB",
            module("(memory 65536)", 1),
        ),
        (
            "more than the memory limit of 1.0 GiB",
            module("(memory 10000)", 2),
        ),
        (
            "more than the memory limit of 1.0 GiB",
            module("(table 1000000000 funcref)", 1),
        ),
        ("memory count too high", module(&"(memory 1)".repeat(90), 1)),
        ("memory count too high", module("(memory 1)", 90)),
        ("table count too high", module("(table 1 funcref)", 90)),
        ("instance count too high", module("", 900)),
        (
            "no valid WebAssembly component",
            module("(memory 1 1 shared)", 1),
        ),
        (
            "no valid WebAssembly component",
            module("(memory i64 1)", 1),
        ),
    ];
    for (message, bytes) in cases {
        assert_refused(message, || runtime().with_cache(None).load(&bytes));
    }
    assert_next_query_works(&HOSTILE);
}

#[test]
fn components_that_double_at_each_level_are_refused_before_compiling() {
    let level = |n: usize| {
        let below = format!("(alias outer 1 $c{} (component $below))", n - 1);
        format!(
            "(component $c{n} {below} (instance (instantiate $below)) (instance (instantiate $below)))"
        )
    };
    let levels: String = (1..=40).map(level).collect();
    let bytes = component(&format!(
        "(component $c0) {levels} (instance (instantiate $c40))"
    ));
    let error = assert_refused("more than 4096 instances", || runtime().load(&bytes));
    assert_eq!(error.kind(), ErrorKind::InvalidPlugin);
}
