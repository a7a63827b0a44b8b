//! An instance belongs to one run of one query.

use std::{thread, time::Duration};

use futures::{FutureExt, StreamExt};
use wasm_udf_host::ErrorKind;

use crate::session::{Session, cause, files, text};

const COUNT: &str = "SELECT cf_counter(value) FROM range(2)";

#[tokio::test]
async fn a_data_frame_starts_afresh_each_time() {
    let context = Session::new().context;
    let frame = context.sql(COUNT).await.unwrap();
    let optimized = frame.clone().into_optimized_plan().unwrap();
    let optimized = context.execute_logical_plan(optimized).await.unwrap();
    for frame in [frame.clone(), frame, optimized.clone(), optimized] {
        assert_eq!(text(&frame.collect().await.unwrap()), ["1", "2"]);
    }
}

#[tokio::test]
async fn views_and_prepared_statements_start_afresh_each_time() {
    let session = Session::new();
    session.run(&format!("CREATE VIEW v AS {COUNT}")).await;
    session.run(&format!("PREPARE p AS {COUNT}")).await;
    assert_eq!(session.stats("cf_counter").instances, 0);
    for sql in ["SELECT * FROM v", "EXECUTE p"].repeat(2) {
        session.check(sql, &["1", "2"]).await;
    }
    assert_eq!(session.stats("cf_counter").instances, 4);
}

#[tokio::test]
async fn a_prepared_statement_sees_new_parameters_and_side_files() {
    let session = Session::new();
    let prepare =
        "PREPARE p(BIGINT) AS SELECT cf_fixed_lookup('a'), cf_count_above(cf_scale(value, $1), $1)
        FROM cf_range(0, $1 + 2)";
    session.run(prepare).await;
    session.udfs.set_files(files("lookup.txt", "a=first"));
    session.check("EXECUTE p(1)", &["first|1"]).await;
    session.udfs.set_files(files("lookup.txt", "a=second"));
    session.check("EXECUTE p(3)", &["second|3"]).await;
}

#[tokio::test]
async fn a_query_on_one_thread_starts_one_instance_for_each_call_that_it_needs() {
    let session = Session::new();
    let sql = "CREATE TABLE t AS SELECT cf_mean(y) FROM (
        SELECT cf_scale(value, 2) AS y, cf_prefix('a') AS unused FROM cf_range(0, 20000)) WHERE y > 5";
    session.run(sql).await;
    let instances =
        ["cf_scale", "cf_mean", "cf_range", "cf_prefix"].map(|name| session.stats(name).instances);
    assert_eq!(instances, [1, 1, 1, 0]);
}

const ENDLESS: &str = "SELECT cf_loop(value) FROM range(-1, 0)";

/// Far below the time limit, which would also end the guest.
const PATIENCE: Duration = Duration::from_secs(15);

fn wait_until(is_done: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "waited in vain");
        thread::sleep(Duration::from_millis(10));
    }
}

#[tokio::test]
async fn cancel_stops_a_guest_in_a_query_or_in_planning() {
    let session = Session::new();
    for sql in [ENDLESS, "SELECT cf_loop(-1)", "SELECT cf_refuse(1, 'loop')"] {
        let (done, is_done) = std::sync::mpsc::channel::<()>();
        let udfs = session.udfs.clone();
        let canceller = thread::spawn(move || {
            while is_done.recv_timeout(Duration::from_millis(100)).is_err() {
                udfs.cancel();
            }
        });
        let error = session.error(sql).await;
        done.send(()).unwrap();
        canceller.join().unwrap();
        assert_eq!(cause(&error).kind(), ErrorKind::Cancelled, "{sql}");
        session.check("SELECT cf_loop(1)", &["1"]).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn dropping_the_stream_stops_the_guest() {
    let session = Session::new();
    let sql = "SELECT cf_loop(cf_add(value, -1)) FROM range(1)";
    let frame = session.context.sql(sql).await.unwrap();
    let mut stream = frame.execute_stream().await.unwrap();
    assert!(stream.next().now_or_never().is_none());
    wait_until(|| session.stats("cf_add").rows == 1);

    let next_task = tokio::spawn(async {});
    thread::sleep(Duration::from_millis(100));
    assert!(!next_task.is_finished(), "the guest holds the only worker");
    drop(stream);
    wait_until(|| next_task.is_finished());
}
