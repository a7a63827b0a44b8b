use datafusion::{
    arrow::datatypes::DataType,
    common::DFSchema,
    execution::FunctionRegistry,
    prelude::{col, lit},
};
use wasm_udf_host::ErrorKind;

use crate::session::{Session, text};

#[tokio::test]
async fn calls_work_in_every_clause() {
    for session in Session::serial_and_parallel().await {
        for sql in [
            "SELECT F(x, id), F(F(x, 1), -2) FROM numbers WHERE F(x, 1) > 50",
            "SELECT F(k, 1), sum(F(x, 1)) FROM numbers GROUP BY F(k, 1) HAVING F(count(x), 1) > 1",
            "SELECT F(k, 1), F(x, 1), count(*) FROM numbers GROUP BY ROLLUP (F(k, 1), F(x, 1))",
            "SELECT id FROM numbers ORDER BY F(x, id), id LIMIT 5",
            "SELECT DISTINCT F(k, 1) FROM numbers",
            "SELECT id, rank() OVER (PARTITION BY F(k, 1) ORDER BY F(x, 1)) FROM numbers",
            "SELECT a.id FROM numbers a JOIN numbers b ON F(a.id, 590) = b.id AND F(a.k, b.k) > 2",
            "SELECT id FROM numbers a WHERE EXISTS (SELECT 1 FROM numbers b WHERE b.id = F(a.id, 595))",
            "SELECT F(id, (SELECT max(F(x, 1)) FROM numbers)) FROM numbers",
            "SELECT * FROM (VALUES (F(1, 2)), (F(3, 4)))",
            "SELECT count(*) FROM (SELECT id FROM numbers LIMIT F(1, 2))",
            "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT F(n, 1) FROM r WHERE F(n, 0) < 5) SELECT n FROM r",
        ] {
            session
                .agree(&sql.replace("F(", "cf_add("), &with_plus(sql))
                .await;
        }
    }
}

/// Turns each `F(a, b)` into `(a + b)`.
fn with_plus(sql: &str) -> String {
    let mut is_call = Vec::new();
    let mut plain = String::new();
    for character in sql.chars() {
        match character {
            '(' => is_call.push(plain.ends_with('F') && plain.pop().is_some()),
            ')' => _ = is_call.pop(),
            _ => {}
        }
        let separates = character == ',' && is_call.last() == Some(&true);
        plain.push(if separates { '+' } else { character });
    }
    plain
}

#[tokio::test]
async fn calls_work_in_statements_that_change_tables() {
    let session = Session::new();
    session
        .run("CREATE TABLE t AS SELECT cf_add(value, 1) AS x FROM range(3)")
        .await;
    session.run("INSERT INTO t VALUES (cf_add(2, 2))").await;
    session
        .run("UPDATE t SET x = cf_scale(x, 10) WHERE cf_add(x, 0) > 2")
        .await;
    session
        .run("DELETE FROM t WHERE x > 1 AND cf_add(x, 0) < 35")
        .await;
    session
        .check("SELECT x FROM t ORDER BY x", &["1", "40"])
        .await;
}

#[tokio::test]
async fn the_runtime_converts_arguments() {
    let session = Session::new();
    let sql =
        "SELECT cf_int8(31), cf_int32('7'), cf_overload(CAST(1 AS SMALLINT)), cf_overload(1.5),
        cf_int64(NULL), cf_trim(arrow_cast(' a', 'Dictionary(Int8, Utf8)'))";
    session.check(sql, &["31|7|int32|float64|NULL|a"]).await;
    let error = session
        .runtime_error("SELECT cf_int8(value) FROM range(126, 130)")
        .await;
    assert_eq!(error.kind(), ErrorKind::Conversion);
    session
        .runtime_error("SELECT cf_int32(value + 0.5) FROM range(2)")
        .await;
}

#[tokio::test]
async fn text_results_are_views() {
    let frame = Session::new()
        .context
        .sql("SELECT cf_trim(' a')")
        .await
        .unwrap();
    assert_eq!(frame.schema().field(0).data_type(), &DataType::Utf8View);
}

#[tokio::test]
async fn expressions_without_columns_are_constants() {
    let sql =
        "SELECT cf_scale(value, -1), cf_scale(value, 1 + 1), cf_scale(value, CAST(NULL AS INT)),
        cf_scale(value, cf_add(1, 2) + 1), cf_prefix('a', upper('b') || 'c') FROM range(5, 6)";
    Session::new().check(sql, &["-5|10|NULL|20|Bca"]).await;
}

#[tokio::test]
async fn a_constant_that_is_written_twice_stays_constant() {
    let session = Session::new();
    for calls in [
        "cf_scale(value, C), cf_scale(value + 1, C) - 3",
        "cf_count_above(value + 9, C) * 3, cf_count_above(value + 8, C) * 3",
        "cf_count_above(value + 9, C) OVER () * 3, cf_count_above(value + 8, C) OVER (ORDER BY value) * 3",
    ] {
        let sql = format!(
            "SELECT {calls} FROM range(1, 2) WHERE cf_scale(value, C) < cf_scale(value + 1, C)"
        );
        session
            .check(&sql.replace(", C)", ", cf_add(1, 2))"), &["3|3"])
            .await;
    }
}

#[tokio::test]
async fn mistakes_fail_before_the_first_row() {
    let session = Session::new();
    session
        .run("CREATE TABLE empty (x BIGINT, s VARCHAR)")
        .await;
    for (sql, kind) in [
        ("SELECT cf_add(x) FROM empty", ErrorKind::Arguments),
        (
            "SELECT * FROM empty WHERE cf_trim([x]) = ''",
            ErrorKind::Arguments,
        ),
        ("SELECT cf_scale(1, x) FROM empty", ErrorKind::Arguments),
        (
            "SELECT cf_scale(x, cf_random()) FROM empty",
            ErrorKind::Arguments,
        ),
        (
            "SELECT cf_lookup(s, 'missing.txt') FROM empty",
            ErrorKind::SideFile,
        ),
        (
            "SELECT cf_refuse(x, 'fail') FROM empty",
            ErrorKind::Function,
        ),
        ("SELECT cf_mean([x]) FROM empty", ErrorKind::Arguments),
        (
            "SELECT cf_count_above(1, x) FROM empty GROUP BY s",
            ErrorKind::Arguments,
        ),
        (
            "SELECT cf_count_listed(s, 'missing.txt') OVER () FROM empty",
            ErrorKind::SideFile,
        ),
        ("SELECT * FROM cf_range(1)", ErrorKind::Arguments),
        (
            "SELECT * FROM empty, LATERAL cf_chunks(s, x)",
            ErrorKind::Arguments,
        ),
        (
            "SELECT * FROM empty, LATERAL cf_chunks(s, 0)",
            ErrorKind::Function,
        ),
    ] {
        assert_eq!(session.planning_error(sql).await.kind(), kind, "{sql}");
    }
}

#[tokio::test]
async fn a_failure_names_its_cause_and_the_next_query_works() {
    let session = Session::with_partitions(8);
    for (function, kind, message) in [
        ("cf_fail", ErrorKind::Function, "-1 is negative"),
        ("cf_panic", ErrorKind::Panic, "cannot bear -1"),
    ] {
        for argument in ["-1", "5 - value"] {
            let error = session
                .runtime_error(&format!("SELECT sum({function}({argument})) FROM range(7)"))
                .await;
            assert_eq!((error.kind(), error.function()), (kind, Some(function)));
            assert!(error.to_string().contains(message), "{error}");
        }
        session
            .check(&format!("SELECT {function}(value) FROM range(1)"), &["0"])
            .await;
    }
}

#[tokio::test]
async fn volatile_calls_are_made_for_each_row_and_each_place() {
    let session = Session::new();
    session
        .check(
            "SELECT cf_counter(0) AS a, cf_counter(0) AS b FROM range(2)",
            &["1|1", "2|2"],
        )
        .await;
    let sql = "SELECT count(DISTINCT a), sum(CAST(a = b AS INT))
        FROM (SELECT cf_random() AS a, cf_random() AS b FROM range(100))";
    session.check(sql, &["100|0"]).await;
}

#[tokio::test]
async fn a_call_on_constants_is_made_once() {
    let session = Session::new();
    session
        .check(
            "SELECT sum(cf_answer() + value * 0) FROM range(20000)",
            &["840000"],
        )
        .await;
    assert_eq!(session.stats("cf_answer").rows, 1);
}

#[tokio::test]
async fn the_time_is_the_querys() {
    let sql = "SELECT to_char(cf_now(), '%F %T%.6f') = to_char(now(), '%F %T%.6f')";
    Session::new().check(sql, &["true"]).await;
}

#[tokio::test]
async fn generic_results_take_the_arguments_types() {
    let sql = "SELECT cf_identity([1, 2])[2], cf_pair(value, 'a'), cf_pair(1, value + 1)['second'],
        cf_greatest(1, NULL, value), cf_identity(MAP {'a': 1}) FROM range(5, 6)";
    Session::new()
        .check(sql, &["2|{first: 5, second: a}|6|5|{a: 1}"])
        .await;
}

#[tokio::test]
async fn initialize_can_decide_the_result_type() {
    let session = Session::new();
    let sql = "SELECT cf_parse(CAST(value AS VARCHAR), 'int') + 1, cf_parse('1,2', 'array<double>') FROM range(1)";
    session.check(sql, &["1|[1.0, 2.0]"]).await;
    // For each call, one instance to plan with and one to run.
    assert_eq!(session.stats("cf_parse").instances, 4);
}

#[tokio::test]
async fn a_constant_that_decides_the_result_type_must_be_a_literal() {
    let error = Session::new()
        .planning_error("SELECT cf_parse('1', 'in' || 't')")
        .await;
    assert!(error.to_string().contains("literal"), "{error}");
}

#[tokio::test]
async fn a_sliced_list_column_gives_its_own_rows_items() {
    let session = Session::new();
    session
        .run("CREATE TABLE t AS VALUES ([1, 2]), ([30, 40, 50])")
        .await;
    let sql = "SELECT cf_list(column1), cf_list_sum(column1) FROM (SELECT * FROM t OFFSET 1)";
    session.check(sql, &["[30, 40, 50]|120"]).await;
}

#[tokio::test]
async fn data_frames_and_bare_expressions_can_call() {
    let context = Session::new().context;
    let scaled = context
        .udf("cf_scale")
        .unwrap()
        .call(vec![col("value"), lit(3)]);
    let count = context
        .udaf("cf_count_above")
        .unwrap()
        .call(vec![scaled.clone(), lit(1) + lit(1)]);
    let frame = context.sql("SELECT * FROM range(3)").await.unwrap();
    let counted = frame.clone().aggregate(vec![], vec![count]).unwrap();
    assert_eq!(text(&counted.collect().await.unwrap()), ["2"]);

    let batch = &frame.collect().await.unwrap()[0];
    let expr = context.create_physical_expr(scaled, &DFSchema::try_from(batch.schema()).unwrap());
    let values = expr
        .unwrap()
        .evaluate(batch)
        .unwrap()
        .into_array(3)
        .unwrap();
    assert_eq!(
        text(&[datafusion::arrow::array::RecordBatch::try_from_iter([("x", values)]).unwrap()]),
        ["0", "3", "6"]
    );
}
