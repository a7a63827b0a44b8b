"""Spark, on the batch path."""

import os
from pathlib import Path

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.types import CalendarIntervalType

from .calls import load
from .sql import SqlDriver

CONF = Path(__file__).parents[3] / "host/jvm/tests/conf"

# What a Spark table holds in place of the Arrow types and layouts that it lacks.
STORED_AS = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.string_view(): pa.string(),
    pa.dictionary(pa.int32(), pa.string()): pa.string(),
}


def to_spark(column):
    """The column as pyspark can send it, and the SQL that turns that back into its type."""
    if column.type == pa.timestamp("ns"):
        return column.cast(pa.string()), "CAST({0} AS TIMESTAMP_NTZ(9))"
    if column.type == pa.month_day_nano_interval():
        parts = [None if each is None else list(each) for each in column.to_pylist()]
        return pa.array(parts), "make_interval(0, {0}[0], 0, {0}[1], 0, 0, {0}[2] / 1e9)"
    return column.cast(STORED_AS.get(column.type, column.type)), "{0}"


def fetch_intervals(result):
    """pyspark cannot receive them either."""
    parts = result.selectExpr(
        "12 * extract(YEAR FROM r) + extract(MONTH FROM r)",
        "extract(DAY FROM r)",
        "bigint(1e9 * (3600 * extract(HOUR FROM r) + 60 * extract(MINUTE FROM r)"
        " + extract(SECOND FROM r)))",
    )
    values = [None if row[0] is None else tuple(row) for row in parts.collect()]
    return pa.table({"r": pa.array(values, pa.month_day_nano_interval())})


class Driver(SqlDriver):
    name = "Spark"

    def __init__(self):
        os.environ["SPARK_CONF_DIR"] = str(CONF)
        self.spark = (
            SparkSession.builder.master("local[2]")
            # Else Spark works out a small table's query while planning, outside any task.
            .config("spark.sql.execution.arrow.localRelationThreshold", "0")
            .config("spark.sql.timestampNanosTypes.enabled", "true")
            .config("spark.sql.timestampType", "TIMESTAMP_NTZ")
            # ORDER BY then needs no job of its own to sample the rows.
            .config("spark.sql.shuffle.partitions", "1")
            .getOrCreate()
        )

    def load(self, plugin, *, prefix=None, **options):
        load(plugin, **options).register(self.spark, prefix=prefix)

    def query(self, sql, table):
        sent = {name: to_spark(table[name]) for name in table.column_names}
        frame = self.spark.createDataFrame(pa.table({name: sent[name][0] for name in sent}))
        restored = (f"{sent[name][1].format(name)} AS {name}" for name in sent)
        frame.selectExpr(*restored).createOrReplaceTempView("t")
        result = self.spark.sql(sql)
        if result.schema[0].dataType == CalendarIntervalType():
            return fetch_intervals(result)
        return result.toArrow()

    def close(self):
        jvm = self.spark.sparkContext._gateway.proc
        self.spark.stop()
        jvm.kill()
        jvm.wait()
