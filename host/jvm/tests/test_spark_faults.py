"""A guest that goes wrong fails its task, and leaves the executor as it was."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import wasm_udf
from engines import plugin_path, wait_until


@pytest.fixture(scope="module")
def spark(application):
    spark = application.newSession()
    wasm_udf.load(plugin_path("conformance")).register(spark)
    return spark


def value(spark, expression):
    return spark.sql(f"SELECT {expression} FROM range(1, 2, 1, 1)").collect()[0][0]


def open_bindings(spark):
    return int(value(spark, "reflect('wasmudf.Watchdog', 'openBindings')"))


@pytest.mark.parametrize(
    ("call", "setting", "message"),
    [
        ("cf_panic(-id)", None, "cf_panic.*cannot bear -1"),
        ("cf_recurse(-id)", None, "cf_recurse.*stack"),
        ("cf_loop(-id)", ("timeout", "2"), "cf_loop.*timeout"),
        ("cf_allocate(-id)", ("memory", "64MiB"), "cf_allocate.*memory"),
        ("cf_repeat('x', 150000000 * id)", None, "cf_repeat.*an eighth of its heap"),
        ("size(cf_list(array_repeat(1, int(5000000 * id))))", None, "cf_list.*5000000 parts"),
        ("cf_checked_sum(-id)", None, "cf_checked_sum.*-1 is negative"),
        ("cf_countdown(id, 5)", None, "cf_countdown.*-1 is negative"),
        ("cf_add(id, 1)", ("timeuot", "2"), "no limit is named `timeuot`"),
    ],
)
def test_a_fault_fails_the_query_alone(spark, call, setting, message):
    if setting:
        spark.conf.set(f"spark.wasm_udf.{setting[0]}", setting[1])
    try:
        with pytest.raises(Exception, match=message):
            value(spark, call)
    finally:
        if setting:
            spark.conf.unset(f"spark.wasm_udf.{setting[0]}")
    assert value(spark, "cf_add(id, 2)") == 3
    assert open_bindings(spark) == 0


@pytest.mark.parametrize("interrupt", [False, True])
def test_cancelling_a_job_stops_the_guest(spark, interrupt):
    # Beyond this test's patience, so only cancelling can end the loop.
    spark.conf.set("spark.wasm_udf.timeout", "3600")
    spark.conf.set("spark.sql.execution.interruptOnCancel", str(interrupt))

    def spin():
        spark.sparkContext.setJobGroup("spin", "", interruptOnCancel=interrupt)
        value(spark, "cf_loop(-id)")

    try:
        with ThreadPoolExecutor(1) as thread:
            job = thread.submit(spin)
            wait_until(lambda: open_bindings(spark) == 1 and running(spark, "spin"), "the guest")
            spark.sparkContext.cancelJobGroup("spin")
            assert "cancelled" in str(job.exception())
        wait_until(lambda: open_bindings(spark) == 0, "the guest to stop")
    finally:
        spark.conf.unset("spark.wasm_udf.timeout")
        spark.conf.unset("spark.sql.execution.interruptOnCancel")


def running(spark, group):
    tracker = spark.sparkContext.statusTracker()
    return set(tracker.getJobIdsForGroup(group)) & set(tracker.getActiveJobsIds())


def test_native_memory_is_freed_when_each_task_ends(spark):
    # Each task's instance grows to 200 MiB. Were they kept, the second would pass the budget.
    spark.conf.set("spark.wasm_udf.total_memory", "300MiB")
    try:
        query = "SELECT cf_allocate(200 + id - id) FROM range(0, 1, 1, 1)"
        for _ in range(3):
            assert spark.sql(query).collect()[0][0] == 200
            assert open_bindings(spark) == 0
    finally:
        spark.conf.unset("spark.wasm_udf.total_memory")
