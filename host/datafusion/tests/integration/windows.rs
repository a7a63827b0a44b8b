use crate::session::Session;

#[tokio::test]
async fn every_kind_of_frame_agrees_with_the_built_ins() {
    for session in Session::serial_and_parallel().await {
        for window in [
            "PARTITION BY k ORDER BY id",
            "PARTITION BY k ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
            "PARTITION BY k ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING",
            "PARTITION BY k ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
            "PARTITION BY k ORDER BY id DESC ROWS BETWEEN 2 FOLLOWING AND 4 FOLLOWING",
            "ORDER BY id ROWS BETWEEN 40 PRECEDING AND 1 FOLLOWING",
            "ORDER BY id ROWS CURRENT ROW",
            "ORDER BY id RANGE BETWEEN 37 PRECEDING AND 3 FOLLOWING",
            "ORDER BY id ROWS BETWEEN 5 FOLLOWING AND UNBOUNDED FOLLOWING",
            "PARTITION BY x % 2 ORDER BY id RANGE BETWEEN 5 PRECEDING AND 3 PRECEDING",
        ] {
            let ours = "cf_mean(x) OVER w, cf_join(s, '-') OVER w, cf_count(x) FILTER (WHERE x > 30) OVER w,
                cf_count_above(DISTINCT x, -1) OVER w";
            let built_in = "avg(x) OVER w, coalesce(array_to_string(array_agg(s) OVER w, '-'), ''),
                count(x) FILTER (WHERE x > 30) OVER w, count(DISTINCT x) OVER w";
            let query = |calls| {
                format!(
                    "SELECT id, {calls} FROM numbers WHERE id < 250 AND id % 40 < 34 WINDOW w AS ({window})"
                )
            };
            session.agree(&query(ours), &query(built_in)).await;
        }
    }
}

#[tokio::test]
async fn reading_a_running_aggregate_leaves_its_state() {
    let sql = "SELECT cf_collect(value) OVER (ORDER BY value) FROM range(3)";
    Session::new()
        .check(sql, &["[0]", "[0, 1]", "[0, 1, 2]"])
        .await;
}

#[tokio::test]
async fn an_empty_frame_gives_a_fresh_states_result() {
    let sql = "SELECT cf_collect(value) OVER (ORDER BY value ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM range(3)";
    Session::new().check(sql, &["[1, 2]", "[2]", "[]"]).await;
}

#[tokio::test]
async fn a_sliding_frames_work_does_not_grow_with_its_size() {
    const ROWS: u64 = 2000;
    let session = Session::new();
    let sql = format!(
        "SELECT max(m) FROM (SELECT cf_mean(value) OVER (ORDER BY value ROWS 600 PRECEDING) AS m FROM range({ROWS}))"
    );
    session.check(&sql, &["1699.0"]).await;
    let stats = session.stats("cf_mean");
    assert!(
        stats.rows <= 3 * ROWS && stats.calls <= 12 * ROWS,
        "{stats:?}"
    );
}

#[tokio::test]
async fn window_partitions_share_instances() {
    let session = Session::new();
    let sql = "SELECT sum(m) FROM (SELECT cf_mean(value) OVER (PARTITION BY value ORDER BY value) AS m FROM range(1000))";
    session.check(sql, &["499500.0"]).await;
    let cores = std::thread::available_parallelism().unwrap().get() as u64;
    assert!(session.stats("cf_mean").instances <= cores);
}
