"""Times plugins in Spark against Java Hive classes and a Python Arrow UDF: whole queries over a
Parquet file, on one thread, with their answers checked."""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf  # type: ignore[attr-defined]

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
TERMS = 2_000
PHRASES = 20_000
# The Java cleaner would take many minutes on every row.
SAMPLE_SHARE = 10
# These rows' results are compared by hash, which also warms the JVM up. The rest, by length.
CHECKED_ROWS = 200_000
# A query this long is timed once: noise and warming up are a small part of it.
STEADY_SECONDS = 10


def write_data(folder: Path, rows: int) -> None:
    """Rows of two to eight words, half of them padded, one in fifty with a term."""
    rng = random.Random(1)

    def word(letters: str) -> str:
        return "".join(rng.choices(letters, k=rng.randint(4, 8)))

    # No term can lie inside another word, where only the Java class would find it.
    terms = sorted({"q" + word("abcdehimnorstu") + "z" for _ in range(2 * TERMS)})
    terms = rng.sample(terms, TERMS)
    (folder / "terms.txt").write_text("\n".join(terms))
    words = [word("abcdeefghiilmnooprsttuw") for _ in range(PHRASES)]
    words = [rng.choice([each, each, each.title()]) for each in words]
    phrases = [" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(PHRASES)]
    phrases[::100] = rng.choices(terms, k=PHRASES // 100)

    def pick(choices: list[str], seed: int) -> Any:
        places = pc.floor(pc.multiply(pc.random(rows, initializer=seed), len(choices)))
        return pa.array(choices).take(places.cast("int32"))

    padding = pick(["", "  "], 3)
    text = pc.binary_join_element_wise(
        padding, pick(phrases, 1), " ", pick(phrases, 2), padding, ""
    )
    table = pa.table({"s": text})
    pq.write_table(table, folder / "posts.parquet")
    pq.write_table(table.slice(0, rows // SAMPLE_SHARE), folder / "sample.parquet")
    pq.write_table(table.slice(0, CHECKED_ROWS), folder / "checked.parquet")


def start_spark(folder: Path) -> SparkSession:
    os.chdir(folder)
    os.environ.update(SPARK_CONF_DIR=str(HERE / "tests/conf"), PYSPARK_PYTHON=sys.executable)
    statements = [f"ADD JAR {TARGET / 'jvm/testing.jar'}", "ADD FILE terms.txt"]
    for plugin in ["text", "keywords"]:
        command: list[Path | str] = [
            TARGET / "release/wasm-udf",
            "jar",
            TARGET / f"plugins/{plugin}.wasm",
        ]
        printed = subprocess.check_output(command, text=True).splitlines()
        statements += [line.replace("FUNCTION ", "FUNCTION jar_") for line in printed[1:]]
    for name, java in {"strip": "Strip", "camel_case": "CamelCase", "cleaner": "Cleaner"}.items():
        statements.append(f"CREATE TEMPORARY FUNCTION java_{name} AS 'baseline.{java}'")
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.jars", "text.jar,keywords.jar")
        .config("spark.sql.extensions", "wasmudf.spark.Extension")
        # In place of the tests' options, which turn the optimising compiler off.
        .config("spark.driver.extraJavaOptions", "-XX:+UseParallelGC")
        .config("spark.hadoop.hive.exec.scratchdir", str(folder / "scratch"))
        .enableHiveSupport()
        .getOrCreate()
    )
    for statement in statements:
        spark.sql(statement)
    for table in ["posts", "sample", "checked"]:
        spark.read.parquet(f"{table}.parquet").createTempView(table)
    spark.udf.register("python_strip", arrow_udf(python_strip, "string"))
    return spark


def python_strip(text: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(text)


def race(spark: SparkSession, functions: list[str], table: str, repeats: int) -> list[float]:
    """Each function's best time, taking turns. They must agree."""
    checksums = ", ".join(f"sum(hash({function}(s)))" for function in functions)
    answers = spark.sql(f"SELECT {checksums} FROM checked").collect()[0]
    assert len(set(answers)) == 1, f"{functions} disagree: {answers}"
    best = dict.fromkeys(functions, math.inf)
    lengths = set()
    for turn in range(repeats):
        for function in functions:
            if turn == 0 or best[function] < STEADY_SECONDS:
                seconds, length = time_query(spark, function, table)
                best[function] = min(best[function], seconds)
                lengths.add(length)
    assert len(lengths) == 1, f"{functions} disagree: {lengths}"
    return list(best.values())


def time_query(spark: SparkSession, function: str, table: str) -> tuple[float, int]:
    began = time.perf_counter()
    answer = spark.sql(f"SELECT sum(length({function}(s))) FROM {table}").collect()[0][0]
    return time.perf_counter() - began, answer


def report(spark: SparkSession, rows: int, repeats: int) -> None:
    def line(work: str, ours: float, other: str, theirs: float, target: str) -> None:
        print(f"| {work} | {ours:.2f} | {other} | {theirs:.2f} | {theirs / ours:.2f}x | {target} |")

    print(f"Spark, {rows:,} rows, one thread; `cleaner` on {rows // SAMPLE_SHARE:,}.\n")
    print(
        "| Function | Seconds | Against | Seconds | Speed-up | Target |\n|---|---|---|---|---|---|"
    )
    variants = ["strip", "jar_strip", "java_strip", "python_strip"]
    batch, jar, java, python = race(spark, variants, "posts", repeats)
    bare = min(time_query(spark, "", "posts") for _ in range(repeats))[0]
    line("`strip`, batches", batch, "Java class", java, "0.77x (within 1.3x)")
    line("`strip`, batches", batch, "Python Arrow UDF", python, "2x")
    line("`strip`, jar", jar, "Java class", java, "")
    for name, table, target in [("camel_case", "posts", "1x"), ("cleaner", "sample", "10x")]:
        times = race(spark, [name, f"jar_{name}", f"java_{name}"], table, repeats)
        line(f"`{name}`, batches", times[0], "Java class", times[2], target)
        line(f"`{name}`, jar", times[1], "Java class", times[2], "")
    print(f"\nWith no function the query takes {bare:.2f} s.")
    print(f"The jar's `strip` adds {(jar - bare) / rows * 1e6:.2f} µs a row (target: under 2).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_data(Path(folder), options.rows)
        spark = start_spark(Path(folder))
        try:
            report(spark, options.rows, options.repeats)
        finally:
            spark.stop()


if __name__ == "__main__":
    main()
