use futures::StreamExt;
use wasm_udf_host::ErrorKind;

use crate::session::Session;

async fn lines() -> Session {
    let session = Session::new();
    let t = "CREATE TABLE t (id INT, line VARCHAR) AS VALUES (1, ''), (2, 'a b c'), (3, NULL), (4, 'd'), (5, '')";
    session.run(t).await;
    session
}

#[tokio::test]
async fn constants_give_a_table() {
    let session = Session::new();
    session
        .check("SELECT word FROM cf_words('a' || ' b')", &["a", "b"])
        .await;
    session
        .check(
            "SELECT r.n FROM cf_range(-1, cf_add(1, 1)) AS r(n) WHERE n <> 0",
            &["-1", "1"],
        )
        .await;
    session
        .check(
            "SELECT count(*) FROM cf_range(0, (SELECT count(*) FROM range(4)))",
            &["4"],
        )
        .await;
    session
        .check("SELECT count(*) FROM cf_words(NULL)", &["0"])
        .await;
    let sql = "SELECT count(*) FROM cf_range(0, 9) a JOIN cf_range(5, 20) b ON a.value = b.value";
    session.check(sql, &["4"]).await;
}

#[tokio::test]
async fn a_short_last_row_ends_in_null() {
    let sql = "SELECT p.* FROM t, LATERAL cf_pairs(line) p";
    lines().await.check(sql, &["a|b", "c|NULL", "d|NULL"]).await;
}

#[tokio::test]
async fn lateral_calls_have_many_spellings() {
    let session = lines().await;
    session
        .run("CREATE VIEW v AS SELECT id, word FROM t, LATERAL cf_words(line)")
        .await;
    for sql in [
        "SELECT id, word FROM t, LATERAL cf_words(line)",
        "SELECT t.id, w.x FROM t CROSS JOIN LATERAL cf_words(t.line) AS w(x)",
        "SELECT id, word FROM t JOIN LATERAL cf_words(line || ' z') w ON w.word <> 'z'",
        "SELECT id, word FROM t, range(1) CROSS JOIN LATERAL cf_words(line)",
        "SELECT id, chunk FROM t, LATERAL cf_words(line) w CROSS JOIN LATERAL cf_chunks(w.word, 1)",
        "SELECT id, word FROM t, LATERAL cf_words(line || (SELECT min(line) FROM t))",
        "WITH c AS (SELECT * FROM t) SELECT id, word FROM c, LATERAL cf_words(line)",
        "SELECT * FROM v",
    ] {
        session.check(sql, &["2|a", "2|b", "2|c", "4|d"]).await;
    }
}

#[tokio::test]
async fn lateral_calls_work_inside_subqueries() {
    let session = lines().await;
    for sql in [
        "SELECT (SELECT count(*) FROM t, LATERAL cf_words(line))",
        "SELECT max(value) FROM range(9) WHERE value IN (SELECT id FROM t, LATERAL cf_words(line))",
        "SELECT max(value) FROM range(9) WHERE EXISTS (SELECT 1 FROM t, LATERAL cf_words(line) WHERE id = value)",
        "WITH RECURSIVE r(n) AS (SELECT 2 UNION ALL SELECT value FROM r, LATERAL cf_range(0, n)) SELECT count(*) FROM r",
    ] {
        session.check(sql, &["4"]).await;
    }
}

#[tokio::test]
async fn an_outer_call_keeps_rows_that_yield_nothing() {
    let session = lines().await;
    let sql = "SELECT id, word FROM t LEFT JOIN LATERAL cf_words(line) w ON true";
    for batch_size in [1, 2, 100] {
        session
            .run(&format!(
                "SET datafusion.execution.batch_size = {batch_size}"
            ))
            .await;
        session
            .check(
                sql,
                &["1|NULL", "2|a", "2|b", "2|c", "3|NULL", "4|d", "5|NULL"],
            )
            .await;
    }
    session
        .check(
            &format!("{sql} WHERE word IS NULL AND id > 1"),
            &["3|NULL", "5|NULL"],
        )
        .await;
}

#[tokio::test]
async fn results_agree_with_unnest() {
    for session in Session::serial_and_parallel().await {
        session.run("CREATE TABLE lists AS SELECT s, array_agg(x) FILTER (WHERE s <> '5') AS l FROM numbers GROUP BY s").await;
        let ours = "SELECT s, item FROM lists, LATERAL cf_explode(l)";
        session.agree(ours, "SELECT s, unnest(l) FROM lists").await;
        let ours =
            "SELECT k, sum(value), count(*) FROM numbers, LATERAL cf_range(id % 60, x) GROUP BY k";
        let built_in = "SELECT k, sum(v), count(*) FROM (SELECT k, unnest(range(id % 60, x)) AS v FROM numbers) GROUP BY k";
        session.agree(ours, built_in).await;
    }
}

#[tokio::test]
async fn a_random_filter_decides_for_each_row_that_is_yielded() {
    let session = Session::new();
    for rows in [
        "cf_range(0, 1000) WHERE random() < 0.5",
        "range(1) r, LATERAL cf_range(r.value, 1000) WHERE cf_random() > r.value",
    ] {
        session
            .check(
                &format!("SELECT count(*) BETWEEN 1 AND 999 FROM {rows}"),
                &["true"],
            )
            .await;
    }
}

#[tokio::test]
async fn a_limit_ends_an_endless_function() {
    for partitions in [1, 8] {
        let session = Session::with_partitions(partitions);
        session
            .check("SELECT * FROM cf_endless(7) LIMIT 2", &["7", "8"])
            .await;
        let sql = "SELECT e.value FROM range(7, 9) r, LATERAL cf_endless(r.value) e LIMIT 2";
        session.check(sql, &["7", "8"]).await;
    }
}

#[tokio::test]
async fn batches_stay_small_beside_a_long_value() {
    let session = Session::new();
    session
        .run("CREATE TABLE t AS SELECT arrow_cast(repeat('a ', 500000), 'Utf8') AS line")
        .await;
    for (columns, rows) in [("line, word", 1..40), ("word", 1000..9000)] {
        let frame = session
            .context
            .sql(&format!("SELECT {columns} FROM t, LATERAL cf_words(line)"))
            .await;
        let mut stream = frame.unwrap().execute_stream().await.unwrap();
        let batches = stream
            .by_ref()
            .take(4)
            .map(Result::unwrap)
            .collect::<Vec<_>>()
            .await;
        let largest = batches.iter().map(|batch| batch.num_rows()).max().unwrap();
        assert!(rows.contains(&largest), "{largest} rows of {columns}");
    }
}

#[tokio::test]
async fn a_failure_after_some_rows_fails_the_query() {
    let error = Session::new()
        .runtime_error("SELECT * FROM cf_countdown(2, 5)")
        .await;
    assert_eq!(error.kind(), ErrorKind::Function);
}

#[tokio::test]
async fn a_form_that_cannot_run_says_what_to_write() {
    let session = lines().await;
    for (sql, advice) in [
        (
            "SELECT cf_words(line) FROM t",
            "CROSS JOIN LATERAL cf_words",
        ),
        (
            "SELECT * FROM t LEFT JOIN LATERAL cf_words(line) w ON word = 'a'",
            "ON true",
        ),
        (
            "SELECT * FROM cf_words('a') WITH ORDINALITY",
            "WITH ORDINALITY",
        ),
        (
            "SELECT (SELECT count(*) FROM cf_words(t.line)) FROM t",
            "CROSS JOIN LATERAL cf_words",
        ),
        (
            "SELECT * FROM t, LATERAL (SELECT upper(word) FROM cf_words(t.line))",
            "CROSS JOIN LATERAL cf_words",
        ),
    ] {
        let error = session.error(sql).await.to_string();
        assert!(error.contains(advice), "{sql}\n{error}");
    }
}

#[tokio::test]
async fn explain_shows_the_call() {
    let session = lines().await;
    for explain in ["EXPLAIN", "EXPLAIN ANALYZE"] {
        let plan = session
            .run(&format!(
                "{explain} SELECT cf_trim(word) FROM t, LATERAL cf_words(line)"
            ))
            .await;
        assert!(
            plan.concat()
                .contains("WasmTableFunctionExec: function=cf_words"),
            "{plan:?}"
        );
    }
}
