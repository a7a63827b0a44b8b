//! Output that breaks the contract, and text that tries to be more than text.

use serde_json::{Value, json};
use wasm_udf_host::{ErrorKind, Query, TextLayout};

use crate::support::*;

fn fields(kinds: Value) -> Value {
    let field = |(index, kind): (usize, &Value)| json!({"name": format!("f{index}"), "kind": kind, "properties": []});
    kinds
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
        .map(field)
        .collect()
}

fn node(length: u32, values: Value) -> Value {
    json!({"length": length, "values": values})
}

fn bytes(offsets: &[u32], data: &[u8]) -> Value {
    json!({"Bytes": {"offsets": offsets, "data": data}})
}

fn slices(argument: u32, bounds: &[u32]) -> Value {
    json!({"Slices": {"argument": argument, "bounds": bounds}})
}

#[test]
fn lies_in_a_scalar_result_are_caught() {
    let one = || node(1, json!({"Int32": [1]}));
    let null_key = json!({"length": 1, "validity": [0], "values": {"Int32": [0]}});
    let offsets = |offsets: &[u32]| node(1, json!({"Offsets": offsets}));
    let decimal = json!([{"Decimal": {"precision": 2, "scale": 0}}]);
    let text = || json!(["Text"]);
    let lies = [
        (
            "it gave 2 rows for 1",
            json!(["Int32"]),
            json!([node(2, json!({"Int32": [1, 2]}))]),
        ),
        (
            "made no progress",
            json!(["Int32"]),
            json!([node(0, json!({"Int32": []}))]),
        ),
        (
            "expected 1 values, found 3",
            json!(["Int32"]),
            json!([node(1, json!({"Int32": [1, 2, 3]}))]),
        ),
        ("wrong type for Int64", json!(["Int64"]), json!([one()])),
        ("a node is missing", json!(["Int32"]), json!([])),
        (
            "a node is missing",
            json!(["List", "Int32"]),
            json!([offsets(&[0, 1])]),
        ),
        (
            "more nodes than the type has",
            json!(["Int32"]),
            json!([one(), one()]),
        ),
        (
            "offsets must start at 0",
            text(),
            json!([node(1, bytes(&[1, 1], b"a"))]),
        ),
        (
            "never fall",
            text(),
            json!([node(1, bytes(&[0, 2, 1], b"a"))]),
        ),
        (
            "do not end at the end",
            text(),
            json!([node(1, bytes(&[0, 9], b"a"))]),
        ),
        (
            "under 2 GiB",
            json!(["List", "Int32"]),
            json!([offsets(&[0, u32::MAX]), one()]),
        ),
        (
            "expected 5 rows in a child node",
            json!(["List", "Int32"]),
            json!([offsets(&[0, 5]), one()]),
        ),
        (
            "not UTF-8",
            text(),
            json!([node(1, bytes(&[0, 1], b"\xff"))]),
        ),
        (
            "an offset is inside a character",
            text(),
            json!([node(1, bytes(&[0, 1, 2], "é".as_bytes()))]),
        ),
        (
            "outside its row",
            text(),
            json!([node(1, slices(0, &[0, 4]))]),
        ),
        (
            "outside its row",
            text(),
            json!([node(1, slices(0, &[u32::MAX, 2]))]),
        ),
        (
            "inside a character",
            text(),
            json!([node(1, slices(0, &[1, 1]))]),
        ),
        (
            "inside a character",
            text(),
            json!([node(1, slices(0, &[0, 1]))]),
        ),
        (
            "name no text or binary argument",
            text(),
            json!([node(1, slices(1, &[0, 0]))]),
        ),
        (
            "only be a whole",
            json!(["List", "Text"]),
            json!([offsets(&[0, 1]), node(1, slices(0, &[0, 0]))]),
        ),
        (
            "1 bytes of validity, found 0",
            json!(["Int32"]),
            json!([{"length": 1, "validity": [], "values": {"Int32": [1]}}]),
        ),
        (
            "1 bytes of booleans, found 0",
            json!(["Boolean"]),
            json!([node(1, json!({"Boolean": []}))]),
        ),
        (
            "a map has a NULL key",
            json!(["Map", "Int32", "Int32"]),
            json!([offsets(&[0, 1]), null_key, one()]),
        ),
        (
            "more than 2 digits",
            decimal,
            json!([node(1, json!({"Wide": [100, 0]}))]),
        ),
        (
            "outside the day",
            json!([{"Time": "Micro"}]),
            json!([node(1, json!({"Int64": [-1]}))]),
        ),
        ("a type is missing a field", json!(["List"]), json!([])),
        (
            "contradicts the manifest",
            json!([{"Variable": 3}]),
            json!([]),
        ),
    ];
    for (message, kinds, column) in lies {
        let arguments = scripted(
            &["éa", "next row"],
            &json!({"result_type": fields(kinds), "column": column}),
        );
        for layout in [TextLayout::Offsets, TextLayout::Views] {
            let query = Query::new().with_text_layout(layout);
            let error = assert_refused(message, || call_in(&query, &HOSTILE, "scalar", &arguments));
            assert_eq!(error.kind(), ErrorKind::InvalidOutput, "{error}");
        }
        assert_next_query_works(&HOSTILE);
    }
}

#[test]
fn a_result_type_cannot_contradict_the_manifest() {
    let arguments = scripted(&["a"], &json!({"result_type": fields(json!(["Int32"]))}));
    assert_refused(
        "its result type, int, contradicts the manifest's text",
        || call(&HOSTILE, "declared_text", &arguments),
    );
    assert_next_query_works(&HOSTILE);
}

#[test]
fn lies_in_table_rows_are_caught() {
    let empty = |rows: usize| json!([node(rows as u32, bytes(&vec![0; rows + 1], b""))]);
    let lies = [
        ("made no progress", json!([]), empty(0)),
        ("it gave 2 rows for 1", json!([0, 0]), empty(2)),
        ("it gave 2 rows for 1", json!([0]), empty(2)),
        ("parent rows must be in the batch", json!([7]), empty(1)),
        (
            "outside its row",
            json!([0]),
            json!([node(1, slices(0, &[0, 2]))]),
        ),
    ];
    for (message, parents, column) in lies {
        let arguments = scripted(&["a", "b"], &json!({"parents": parents, "column": column}));
        let table = HOSTILE
            .function("table")
            .unwrap()
            .bind_table(&described(&arguments), &Query::new())
            .unwrap();
        assert_refused(message, || table.evaluate(&arguments, 2)?.next(1));
        assert_next_query_works(&HOSTILE);
    }
}

#[test]
fn lies_in_saved_states_and_results_are_caught() {
    let state = |script: Value| {
        let arguments = described(&scripted(&["a"], &script));
        HOSTILE
            .function("aggregate")
            .unwrap()
            .bind_aggregate(&arguments, &Query::new())
            .unwrap()
            .state()
    };
    let saving = |offsets: &[u32]| state(json!({"states": {"offsets": offsets, "data": []}}));
    assert_refused("made no progress", || saving(&[0]).save());
    assert_refused("it gave 2 rows for 1", || saving(&[0, 0, 0]).save());
    assert_refused("offsets must start at 0", || saving(&[]).save());
    assert_refused("do not end at the end", || saving(&[0, 5]).save());
    assert_refused("only be a whole", || {
        state(json!({"column": [node(1, slices(0, &[0, 0]))]})).finish()
    });
    assert_next_query_works(&HOSTILE);
}

#[test]
fn a_lying_manifest_refuses_the_plugin() {
    let lies = [
        ("huge", "its manifest is refused: it is larger than 4.0 MiB"),
        ("many", "more than 4096 functions"),
        ("deep", "nested more than 32 deep"),
        ("duplicate", "two overloads take the same arguments"),
        ("alias", "the name `table` belongs to two functions"),
        (
            "quote",
            "the function name \"f'); DROP TABLE t; --\" is not allowed",
        ),
        (
            "escape",
            r#"the function name "\u{1b}]0;owned\u{7}" is not allowed"#,
        ),
        ("member", "is too long or not printable"),
        ("path", "the plugin name \"../../elsewhere\" is not allowed"),
        ("file", "the side file \"../secret\" is not allowed"),
        (
            "requires",
            "it requires \"teleport\", which this host lacks; upgrade",
        ),
    ];
    for (lie, message) in lies {
        let bytes = hostile_at_load(&format!("manifest {lie}"));
        runtime().load(&bytes).unwrap_err();
        assert_eq!(
            assert_refused(message, || runtime().load(&bytes)).kind(),
            ErrorKind::InvalidPlugin
        );
    }
    assert_next_query_works(&HOSTILE);
}

#[test]
fn escapes_in_docs_are_shown_and_not_obeyed() {
    let plugin = runtime().load(&hostile_at_load("manifest docs")).unwrap();
    let signature = &plugin.functions()[0].overloads()[0];
    assert_eq!(signature.summary, r"\u{1b}]0;owned\u{7} more");
    assert_eq!(signature.details, r"\u{1b}]0;owned\u{7}");
}

#[test]
fn escapes_in_errors_and_logs_are_shown_and_not_obeyed() {
    let (runtime, lines) = logging(runtime());
    let plugin = load(&runtime, "hostile");
    let arguments = scripted(
        &["\x1b[31m"],
        &json!({"failure": ["\x1b[2J\r\u{9b}\u{202e}x\n[other error] forged", 0]}),
    );
    let error = assert_refused(r"hostile.scalar: \u{1b}[2J\r\u{9b}\u{202e}x", || {
        call(&plugin, "scalar", &arguments)
    });
    assert!(
        error
            .to_string()
            .contains(r"(row 1 of its batch: '\u{1b}[31m'"),
        "{error}"
    );
    let expected = [
        r"[hostile.scalar info] \u{1b}[2J\r\u{9b}\u{202e}x",
        "[hostile.scalar info] [other error] forged",
    ];
    assert_eq!(*lines.lock().unwrap(), expected);
}

#[test]
fn a_failure_is_cut_short_and_its_row_is_not_trusted() {
    let arguments = scripted(
        &["a", "b"],
        &json!({"failure": ["x".repeat(100_000), 4_000_000_000u32]}),
    );
    let error = assert_refused("xxx…", || call(&HOSTILE, "scalar", &arguments));
    assert!(error.to_string().len() < 5000);
    assert_eq!(error.row(), Some(0));
}
