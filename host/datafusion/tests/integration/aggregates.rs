use std::sync::Arc;

use datafusion::{
    arrow::array::record_batch,
    datasource::MemTable,
    execution::{memory_pool::FairSpillPool, runtime_env::RuntimeEnvBuilder},
    physical_plan::{ExecutionPlan, collect},
    prelude::{SessionConfig, SessionContext},
};
use wasm_udf_host::ErrorKind;

use crate::session::{Session, text};

/// Each of ours beside DataFusion's way to the same result.
const PAIRS: [(&str, &str); 9] = [
    ("cf_mean(x)", "avg(x)"),
    ("cf_count(x)", "count(*)"),
    (
        "cf_mean(x) FILTER (WHERE x % 3 = 0)",
        "avg(x) FILTER (WHERE x % 3 = 0)",
    ),
    (
        "cf_count_above(x, 49 + 1)",
        "count(*) FILTER (WHERE x > 50)",
    ),
    ("cf_mean(DISTINCT x)", "avg(DISTINCT x)"),
    (
        "cf_count_above(DISTINCT x, 50), cf_count(DISTINCT 1)",
        "count(DISTINCT x) FILTER (WHERE x > 50), 1",
    ),
    ("array_sort(cf_collect(s))", "array_sort(array_agg(s))"),
    (
        "cf_collect(s ORDER BY x DESC NULLS LAST, id), cf_join(s, '-' ORDER BY id DESC)",
        "array_agg(s ORDER BY x DESC NULLS LAST, id), string_agg(s, '-' ORDER BY id DESC)",
    ),
    (
        "cf_collect(DISTINCT s ORDER BY s DESC)",
        "array_agg(DISTINCT s ORDER BY s DESC)",
    ),
];

async fn agree_grouped_by(session: &Session, groups: &str) {
    for (ours, built_in) in PAIRS {
        let query = |calls| format!("SELECT min(id), {calls} FROM numbers GROUP BY {groups}");
        session.agree(&query(ours), &query(built_in)).await;
    }
}

#[tokio::test]
async fn results_agree_with_the_built_ins() {
    for session in Session::serial_and_parallel().await {
        for groups in ["k", "ROLLUP (k, s)"] {
            agree_grouped_by(&session, groups).await;
        }
        for (ours, built_in) in PAIRS {
            let query = |calls| format!("SELECT {calls} FROM numbers");
            session.agree(&query(ours), &query(built_in)).await;
        }
    }
}

#[tokio::test]
async fn results_agree_when_datafusion_stops_aggregating_early() {
    let [_, session] = Session::serial_and_parallel().await;
    session
        .run("SET datafusion.execution.skip_partial_aggregation_probe_rows_threshold = 5")
        .await;
    session
        .run("SET datafusion.execution.skip_partial_aggregation_probe_ratio_threshold = 0.1")
        .await;
    agree_grouped_by(&session, "s").await;
}

#[tokio::test]
async fn results_agree_when_sorted_groups_leave_early() {
    let [_, session] = Session::serial_and_parallel().await;
    let sorted = "(SELECT *, id / 9 AS part FROM numbers ORDER BY part LIMIT 1000)";
    for (ours, built_in) in PAIRS {
        let query = |calls| format!("SELECT part, {calls} FROM {sorted} GROUP BY part");
        session.agree(&query(ours), &query(built_in)).await;
    }
}

#[tokio::test]
async fn nested_values_can_be_distinct_and_ordered() {
    let sql = "SELECT cf_collect([k] ORDER BY id DESC), cf_count(NULL), cf_collect(DISTINCT MAP {'a': k / 9})
        FROM numbers WHERE id < 2";
    for session in Session::serial_and_parallel().await {
        session.check(sql, &["[[1], [0]]|2|[{a: 0}]"]).await;
    }
}

#[tokio::test]
async fn no_rows_or_only_nulls_give_a_fresh_states_result() {
    let calls = "cf_mean(x), cf_count_above(x, 1), cf_collect(x), cf_collect(DISTINCT x), cf_collect(x ORDER BY id)";
    for session in Session::serial_and_parallel().await {
        for rows in [
            "WHERE id < 0",
            "WHERE false",
            "WHERE k = 3",
            "WHERE k = 3 GROUP BY k",
        ] {
            session
                .check(
                    &format!("SELECT {calls} FROM numbers {rows}"),
                    &["NULL|0|[]|[]|[]"],
                )
                .await;
        }
    }
}

#[tokio::test]
async fn a_correlated_subquery_without_rows_gives_a_fresh_states_result() {
    let sql = "SELECT (SELECT cf_count_above(id, 1 + 1) FROM numbers WHERE k = value),
            (SELECT cf_join(s) FROM numbers WHERE id = value * 100) = ''
        FROM range(6, 8) ORDER BY value";
    for session in Session::serial_and_parallel().await {
        session.check(sql, &["85|true", "0|true"]).await;
    }
}

#[tokio::test]
async fn a_state_of_two_fields_merges_from_unequal_parts() {
    let session = Session::with_partitions(2);
    let parts = [
        record_batch!(("x", Int64, [1, 2, 3])),
        record_batch!(("x", Int64, [10])),
    ]
    .map(Result::unwrap);
    let table = MemTable::try_new(parts[0].schema(), parts.map(|part| vec![part]).into()).unwrap();
    session
        .context
        .register_table("t", Arc::new(table))
        .unwrap();
    session.check("SELECT cf_mean(x) FROM t", &["4.0"]).await;
    session
        .check("SELECT cf_mean(x) FROM t GROUP BY x > 0", &["4.0"])
        .await;
}

#[tokio::test]
async fn errors_in_update_and_finish_fail_the_query() {
    let session = Session::with_partitions(8);
    for rows in [
        "range(-1, 3)",
        "range(6, 8)",
        "range(6, 8) GROUP BY value > 0",
    ] {
        let error = session
            .runtime_error(&format!("SELECT cf_checked_sum(value) FROM {rows}"))
            .await;
        assert_eq!(error.kind(), ErrorKind::Function, "{rows}");
    }
}

fn spills(plan: &Arc<dyn ExecutionPlan>) -> usize {
    let own = plan.metrics().and_then(|metrics| metrics.spill_count());
    own.unwrap_or(0) + plan.children().into_iter().map(spills).sum::<usize>()
}

#[tokio::test]
async fn large_states_spill() {
    let pool = Arc::new(FairSpillPool::new(24 << 20));
    let runtime = RuntimeEnvBuilder::new()
        .with_memory_pool(pool)
        .build_arc()
        .unwrap();
    let config = SessionConfig::new()
        .with_target_partitions(1)
        .with_batch_size(256);
    let session = Session::with_context(SessionContext::new_with_config_rt(config, runtime));
    // The keys take under 1 MB, so only the aggregate's own 40 MB can cause a spill.
    for order in ["", "ORDER BY value"] {
        let sql = format!(
            "SELECT count(*), min(octet_length(joined)), max(octet_length(joined)) FROM (
                SELECT cf_join(repeat(CAST(value % 10 AS VARCHAR), 2000) {order}) AS joined
                FROM range(20000) GROUP BY value % 10000)"
        );
        let frame = session.context.sql(&sql).await.unwrap();
        let plan = frame.create_physical_plan().await.unwrap();
        let batches = collect(plan.clone(), session.context.task_ctx())
            .await
            .unwrap();
        assert_eq!(text(&batches), ["10000|4001|4001"]);
        assert!(spills(&plan) > 0, "{sql}");
    }
}
