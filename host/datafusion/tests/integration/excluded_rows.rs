//! A row that `CASE` or `WHERE` excludes never fails a query.

use wasm_udf_host::ErrorKind;

use crate::session::Session;

async fn session(partitions: usize) -> Session {
    let session = Session::with_partitions(partitions);
    // Most rows pass, so that DataFusion finds it cheaper not to filter before `AND`'s right side.
    let t = "CREATE TABLE t (id INT, x BIGINT, ok BOOLEAN) AS
        VALUES (1, 1, true), (2, -2, false), (3, 3, true), (4, -4, NULL), (5, 5, true)";
    session.run(t).await;
    session.run("CREATE TABLE u AS SELECT id, ok FROM t").await;
    session
}

#[tokio::test]
async fn the_guest_never_sees_an_excluded_row() {
    for partitions in [1, 8] {
        let session = session(partitions).await;
        for sql in [
            "SELECT sum(CASE WHEN ok THEN F(x) END) FROM t",
            "SELECT sum(CASE WHEN ok THEN F(x) + F(x) - F(x) WHEN id > 9 THEN F(x) END) FROM t",
            "SELECT sum(CASE WHEN id > 9 THEN F(-1) WHEN ok THEN x END) FROM t",
            "SELECT sum(x) FROM t WHERE CASE WHEN ok THEN F(x) > 0 ELSE false END",
            "SELECT sum(x) FROM t WHERE ok AND F(x) > 0",
            "SELECT sum(x) FROM t WHERE F(x) > 0 AND ok",
            "SELECT sum(x) FROM t WHERE abs(x) = x AND F(x) BETWEEN 1 AND 5",
            "SELECT sum(x) FROM t WHERE cf_null_if_negative(x) > 0 AND F(x) > 0",
            "SELECT sum(x) FROM t WHERE NOT (x < 0 OR F(x) = 0)",
            "SELECT sum(CAST(x > 0 AND F(x) > 0 AS INT) * 3) FROM t",
            "SELECT sum(F(x)) FROM t WHERE ok",
            "SELECT sum(F(x)) FILTER (WHERE ok) FROM t",
            "SELECT sum(y) FROM (SELECT F(x) AS y FROM t WHERE ok) WHERE y > 0",
            "SELECT sum(y) FROM (SELECT F(x) AS y, ok FROM t) WHERE ok",
            "SELECT sum(y) FROM (SELECT F(x) AS y, x FROM t) WHERE cf_null_if_negative(x) > 0",
            "SELECT sum(x) FROM t JOIN u ON t.id = u.id WHERE u.ok AND F(x) > 0",
            "SELECT sum(x) FROM t, u WHERE F(x) > 0 AND t.id = u.id AND u.ok",
            "SELECT sum(y) FROM (SELECT F(x) AS y FROM t JOIN u USING (id) WHERE u.ok) WHERE y > 0",
            "SELECT sum(x) FROM t WHERE id IN (SELECT id FROM u WHERE ok) AND F(x) > 0",
            "SELECT sum(x) FROM (SELECT x FROM t GROUP BY x HAVING bool_and(ok)) WHERE F(x) > 0",
            "SELECT sum(x) FROM (SELECT x FROM t ORDER BY x DESC LIMIT 3) WHERE F(x) > 0",
            "SELECT sum(value) FROM t, LATERAL cf_countdown(F(x), 1) WHERE ok",
            "SELECT sum(value) FROM t, LATERAL cf_countdown(F(x), 1) WHERE cf_null_if_negative(x) > 0",
        ] {
            let before = session.stats("cf_panic").instances;
            session.check(&sql.replace("F(", "cf_panic("), &["9"]).await;
            // A panic that DataFusion hid by trying again would have cost an instance.
            let calls = 1 + sql.matches("F(-1)").count() as u64;
            let started = session.stats("cf_panic").instances - before;
            assert!(started <= calls, "{started} instances for {sql}");
        }
    }
}

#[tokio::test]
async fn an_aggregates_filter_spares_it_the_row() {
    let sql = "SELECT cf_checked_sum(x) FILTER (WHERE ok), cf_checked_sum(DISTINCT x) FILTER (WHERE ok) FROM t";
    let session = session(8).await;
    session.check(sql, &["9|9"]).await;
    session
        .check(&format!("{sql} GROUP BY id > 0"), &["9|9"])
        .await;
}

#[tokio::test]
async fn a_plugin_call_can_guard_a_built_in() {
    let sql = "SELECT sum(x) FROM t WHERE cf_null_if_negative(x) > 0 AND 100 / (x + 2) > 0";
    session(1).await.check(sql, &["9"]).await;
}

#[tokio::test]
async fn a_plugin_call_can_guard_a_join_key() {
    let session = session(1).await;
    for key in [
        "cf_fail(x) = u.id",
        "CAST(x AS INT UNSIGNED) + 0 = u.id",
        "cf_fail(x) IN (SELECT id FROM u) AND u.id = 1",
    ] {
        let sql = format!("SELECT sum(x) FROM t, u WHERE cf_null_if_negative(x) > 0 AND {key}");
        session.check(&sql, &["9"]).await;
    }
}

#[tokio::test]
async fn a_row_that_is_not_excluded_fails() {
    let session = session(1).await;
    for sql in [
        "SELECT x FROM t WHERE id > 1 AND cf_fail(x) > 0",
        "SELECT CASE WHEN id = 5 THEN cf_fail(-1) END FROM t",
    ] {
        assert_eq!(session.runtime_error(sql).await.kind(), ErrorKind::Function);
    }
}

#[tokio::test]
async fn other_terms_still_move_below_a_join() {
    let sql = "EXPLAIN SELECT x FROM t, u WHERE cf_fail(x) > 0 AND t.id = u.id AND u.ok";
    let plan = &session(1).await.run(sql).await[0];
    let position = |part| {
        plan.find(part)
            .unwrap_or_else(|| panic!("no {part} in {plan}"))
    };
    assert!(
        position("cf_fail") < position("Inner Join: t.id = u.id"),
        "{plan}"
    );
    assert!(position("Inner Join") < position("Filter: u.ok"), "{plan}");
}
