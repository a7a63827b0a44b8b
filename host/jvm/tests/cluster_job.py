"""A job for separate executor processes, which test_cluster.py submits."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import wasm_udf
from engines import plugin_path, wait_until
from pyspark.sql import SparkSession

ROWS = 40_000

spark = SparkSession.builder.getOrCreate()
gate = Path("gate").absolute()
gate.mkdir()

# `text` came through the extension, and `keywords` finds a file from --files.
wasm_udf.load(plugin_path("conformance"), files={"pairs": b"a1=10"}).register(spark)


def executors():
    query = "SELECT DISTINCT reflect('harness.Probe', 'pid') FROM range(0, 8, 1, 8)"
    return {row[0] for row in spark.sql(query).collect()}


first = set()
wait_until(lambda: first.update(executors()) or len(first) == 2, "both executors")

# The faults fail their tasks, and the same processes go on.
for call, message in [("cf_recurse(-id)", "stack"), ("cf_panic(-id)", "cannot bear")]:
    try:
        spark.sql(f"SELECT {call} FROM range(1, 3, 1, 2)").collect()
        sys.exit(f"{call} did not fail")
    except Exception as error:
        assert message in str(error), error
assert executors() <= first

# The last partition stops halfway, after some of its batches have been through the plugins.
query = f"""
    SELECT id % 2, cf_mean(id), sum(int(cf_lookup(strip(concat(' a', id % 2)), 'pairs'))),
        cf_count(length(cleaner(concat('darn ', id)))), min(cleaner(concat('darn ', id % 2)))
    FROM range(0, {ROWS}, 1, 4)
    WHERE IF(id = {ROWS - 5000}, reflect('harness.Probe', 'waitAtGate', '{gate}'), 'true') = 'true'
    GROUP BY 1 ORDER BY 1
"""
with ThreadPoolExecutor(1) as thread:
    job = thread.submit(lambda: spark.sql(query).collect())
    try:
        wait_until(lambda: job.done() or list(gate.iterdir()), "a task to reach the gate")
        assert not job.done(), job.result()
        victim = next(gate.iterdir()).name
        assert victim in first
        os.kill(int(victim), signal.SIGKILL)
    finally:
        (gate / "open").touch()
    print([tuple(row) for row in job.result()])
print("tasks at the gate:", len(list(gate.iterdir())) - 1)
spark.stop()
