import threading
import time

import duckdb
import pytest


@pytest.mark.parametrize(
    "grouping",
    ["()", "i % 100", "i % 40000", "i", "i // 8", "ROLLUP (i % 3, i % 1000)"],
    ids=["none", "few", "many", "unique", "sorted", "rollup"],
)
def test_groups_agree_with_the_built_ins(db, grouping):
    ours = "(cf_mean(n), cf_count(n) FILTER (i % 5 = 0))"
    db.assert_same(ours, "(avg(n), count(*) FILTER (i % 5 = 0))", f"numbers GROUP BY {grouping}")


def test_groups_that_return_after_their_instance_has_gone_keep_their_rows(db):
    source = "(SELECT i % 70000 AS g, i FROM range(140000) t(i)) GROUP BY g"
    db.assert_same("cf_count_above(i, 5)", "count(*) FILTER (i > 5)", source)


def test_more_aggregates_than_a_thread_keeps_running(db):
    ours = ", ".join(f"cf_count_above(n, {k})" for k in range(0, 1000, 25))
    theirs = ", ".join(f"count(*) FILTER (n > {k})" for k in range(0, 1000, 25))
    db.assert_same(f"[{ours}]", f"[{theirs}]", "numbers WHERE i < 7000 GROUP BY i % 3")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("cf_mean(DISTINCT n)", "avg(DISTINCT n)"),
        ("cf_collect(n ORDER BY i DESC)", "list(n ORDER BY i DESC) FILTER (n IS NOT NULL)"),
        (
            "cf_join(n || ' is a long one', '-' ORDER BY i)",
            "string_agg(n || ' is a long one', '-' ORDER BY i)",
        ),
        ("list_aggregate(list(n), 'cf_mean')", "avg(n)"),
    ],
)
def test_modifiers_agree_with_the_built_ins(db, ours, theirs):
    db.assert_same(ours, theirs, "few GROUP BY i % 50")


@pytest.mark.parametrize(
    "window",
    [
        "",
        "PARTITION BY i % 7",
        "ORDER BY i",
        "ROWS UNBOUNDED PRECEDING",
        "ORDER BY i ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING",
        "PARTITION BY i % 2 ORDER BY i ROWS BETWEEN 300 PRECEDING AND 40 FOLLOWING",
        "ORDER BY i // 3 GROUPS BETWEEN 9 PRECEDING AND 9 FOLLOWING EXCLUDE GROUP",
    ],
)
@pytest.mark.parametrize("call", ["(n)", "(DISTINCT n % 50)", "(n) FILTER (i % 4 > 0)"])
def test_windows_agree_with_the_built_in(db, call, window):
    source = f"few WHERE i < {600 if 'DISTINCT' in call else 2200}"
    db.assert_same(f"cf_mean{call} OVER ({window})", f"avg{call} OVER ({window})", source)


@pytest.mark.parametrize("order", ["", "ORDER BY i DESC"])
def test_a_window_keeps_the_order_of_its_rows(db, order):
    window = "OVER (ORDER BY i ROWS 70 PRECEDING)"
    ours, theirs = f"cf_join(i::TEXT, '-' {order})", f"string_agg(i::TEXT, '-' {order})"
    db.assert_same(f"{ours} {window}", f"{theirs} {window}", "few WHERE i < 500")


def test_no_rows_give_a_fresh_states_result(db):
    query = "SELECT cf_mean(i), cf_count(i), cf_collect(i), cf_join(i::TEXT) FROM range(0) t(i)"
    assert db.rows(query) == [(None, 0, [], "")]


def test_no_rows_are_refused_where_the_constants_are_unknown(db):
    assert "only along with rows" in db.error("SELECT cf_count_above(i, 1) FROM range(0) t(i)")
    assert db.value("SELECT cf_count_above(CASE WHEN i < 0 THEN i END, 1) FROM range(3) t(i)") == 0


@pytest.mark.parametrize("threshold", ["i", "i // 2048"])
def test_a_constant_that_varies_is_refused(db, threshold):
    assert "must be a constant" in db.error(
        f"SELECT cf_count_above(i, {threshold}) FROM range(5000) t(i)"
    )


def test_a_fault_fails_only_its_query(db):
    query = "SELECT cf_checked_sum(if(i = 140000, -1, 2)) FROM numbers GROUP BY i % 9000"
    assert "-1 is negative" in db.error(query)
    assert "13 is unlucky" in db.error("SELECT cf_checked_sum(13)")
    assert db.value("SELECT cf_checked_sum(2) FROM numbers") == 300_000


def test_queries_share_no_instance(empty):
    empty.load("duckdb_edges", "prefix := 'e'")
    query = "SELECT e_rows_seen(i) FROM range(5000) t(i)"
    empty.rows(f"PREPARE seen AS {query}")
    answers = [empty.value("EXECUTE seen") for _ in range(3)]

    def ask():
        with empty.connection.cursor() as cursor:
            answers.extend(cursor.execute(query).fetchall()[0][0] for _ in range(5))

    threads = [threading.Thread(target=ask) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answers == [5000] * 18


def test_a_query_that_ends_early_gives_its_instances_back(connect):
    # The budget is for the whole process, and the states fill a quarter of it.
    database = connect(threads=1)
    database.load("conformance", "total_memory := '200MiB'")
    database.rows("SELECT cf_join(repeat('x', 5000)) FROM range(10000) t(i) GROUP BY i LIMIT 1")
    deadline = time.monotonic() + 30
    while True:
        try:
            assert database.value("SELECT cf_allocate(180)") == 180
            break
        except duckdb.InvalidInputException:
            assert time.monotonic() < deadline
            time.sleep(0.2)


def test_idle_states_past_the_memory_limit_are_dropped(connect):
    database = connect(threads=1)
    database.load("conformance", "total_memory := '200MiB'")
    grouped = "SELECT length(cf_join(repeat('x', 4000))) FROM range(10000) t(i) GROUP BY i"
    with database.connection.cursor() as paused:
        paused.execute("SET streaming_buffer_size = '10KB'")
        paused.execute(grouped).fetchmany(1)
        # Each of these abandons about 30 MB of states, which push the paused query's out.
        for _ in range(4):
            time.sleep(2.2)
            assert database.value(f"{grouped} LIMIT 1") == 4000
        time.sleep(3.3)
        with pytest.raises(duckdb.Error, match=r"states were dropped.*total_memory"):
            paused.fetchall()
    assert database.rows(grouped) == [(4000,)] * 10000


def test_a_paused_query_keeps_its_states(db):
    with db.connection.cursor() as cursor:
        cursor.execute("SET streaming_buffer_size = '10KB'")
        cursor.execute("SELECT i, cf_mean(i) FROM range(20000) t(i) GROUP BY i")
        rows = cursor.fetchmany(1)
        time.sleep(2.5)
        assert sorted(rows + cursor.fetchall()) == [(i, i) for i in range(20000)]


def test_an_aggregate_without_arguments_is_refused(empty):
    empty.load("duckdb_edges", "prefix := 'e'")
    assert "without arguments" in empty.error("SELECT e_count_rows() FROM range(3)")
