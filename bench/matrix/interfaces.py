"""The ways to call a function, behind one face."""

import json
import os
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import wasm_udf
from cases import Case, Column
from corpus import GROUP_ROWS
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "target/release"


class Interface(ABC):
    """Works in `folder`, where the side files are."""

    name: str

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = [folder / "terms.txt", folder / "map.tsv"]
        names = wasm_udf.bundled_names()
        self.plugins = {name: wasm_udf.bundled(name, files=self.files) for name in names}
        self.encode = self.plugins["json"].json_encode

    def function(self, case: Case) -> wasm_udf.Function:
        return self.plugins[case.plugin][case.name]

    def can_run(self, case: Case) -> bool:
        return True

    @abstractmethod
    def use(self, table: pa.Table) -> None:
        """Takes the rows for the calls that follow."""

    @abstractmethod
    def count(self, case: Case) -> int:
        """The number of results that are not NULL."""

    @abstractmethod
    def values(self, case: Case) -> list[Any]:
        """The results as JSON, in any order."""

    def close(self) -> None:
        self.plugins.clear()


class Runtime(Interface):
    """Direct calls on pyarrow's arrays, which add nothing for each row."""

    name = "Runtime"

    def use(self, table: pa.Table) -> None:
        self.table = table

    def results(self, case: Case) -> Any:
        function = self.function(case)

        def call(rows: pa.Table) -> Any:
            return function(*(rows[a] if isinstance(a, Column) else a for a in case.arguments))

        if function.kind == "aggregate":
            starts = range(0, len(self.table), GROUP_ROWS)
            groups = [call(self.table.slice(start, GROUP_ROWS)) for start in starts]
            return pa.chunked_array([pa.repeat(group, 1) for group in groups])
        results = call(self.table)
        return pc.list_flatten(results) if function.kind == "table" else results

    def count(self, case: Case) -> int:
        results = self.results(case)
        return int(len(results) - results.null_count)

    def values(self, case: Case) -> list[Any]:
        return list(self.encode(self.results(case)).to_pylist())


class Polars(Interface):
    name = "Polars"

    def use(self, table: pa.Table) -> None:
        self.frame = pl.DataFrame(table).lazy()

    def results(self, case: Case) -> pl.LazyFrame:
        function = self.function(case)
        call = function(*(pl.col(a) if isinstance(a, Column) else a for a in case.arguments))
        if function.kind == "aggregate":
            return self.frame.group_by("g").agg(r=call)
        return self.frame.select(r=call.explode() if function.kind == "table" else call)

    def count(self, case: Case) -> int:
        return int(self.results(case).select(pl.col("r").count()).collect().item())

    def values(self, case: Case) -> list[Any]:
        return self.results(case).select(self.encode(pl.col("r"))).collect().to_series().to_list()


class Sql(Interface):
    source = "t"

    @abstractmethod
    def query(self, case: Case, sql: str) -> list[Any]:
        """The first column of the answer."""

    def literal(self, value: object) -> str:
        if isinstance(value, bytes):
            return f"X'{value.hex()}'"
        return f"'{value}'" if type(value) is str else str(value)

    def expand(self, call: str, members: list[str]) -> str:
        pairs = ", ".join(f"'{member}', l.`{member}`" for member in members)
        row = f"named_struct({pairs})" if members else "l.r"
        return f"SELECT {row} AS r FROM {self.source}, LATERAL {call} l{'' if members else '(r)'}"

    def results(self, case: Case) -> str:
        call = f"{case.name}({', '.join(map(self.literal, case.arguments))})"
        kind = self.function(case).kind
        if kind == "table":
            return self.expand(call, ["value", "index"] if case.name == "explode_index" else [])
        groups = " GROUP BY g" if kind == "aggregate" else ""
        return f"SELECT {call} AS r FROM {self.source}{groups}"

    def count(self, case: Case) -> int:
        return int(self.query(case, f"SELECT count(r) AS r FROM ({self.results(case)}) q")[0])

    def values(self, case: Case) -> list[Any]:
        return self.query(case, f"SELECT json_encode(r) AS r FROM ({self.results(case)}) q")


class DataFusion(Sql):
    """The Rust adapter on a table in memory, in a process that takes a query a line."""

    name = "DataFusion"
    server: "subprocess.Popen[str] | None" = None

    def use(self, table: pa.Table) -> None:
        self.stop()
        with pa.ipc.new_stream(self.folder / "t.arrows", table.schema) as stream:
            stream.write_table(table, max_chunksize=8192)
        plugins = sorted(ROOT.glob("target/plugins/*.wasm"))
        self.server = subprocess.Popen(
            [RELEASE / "bench-datafusion", "--serve", "t.arrows", *plugins, *self.files],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        # It answers once the table is in memory.
        self.ask("SELECT 1 AS r")

    def query(self, case: Case, sql: str) -> list[Any]:
        return self.ask(sql)

    def ask(self, sql: str) -> list[Any]:
        assert self.server and self.server.stdin and self.server.stdout
        print(sql, file=self.server.stdin, flush=True)
        return [row.get("r") for row in json.loads(self.server.stdout.readline())]

    def stop(self) -> None:
        if self.server:
            self.server.communicate()

    def close(self) -> None:
        self.stop()


class Cli(Sql):
    """A whole process, on a Parquet file."""

    name = "CLI"
    source = "'t.parquet'"

    def use(self, table: pa.Table) -> None:
        pq.write_table(table, self.folder / "t.parquet")

    def query(self, case: Case, sql: str) -> list[Any]:
        command = [str(RELEASE / "wasm-udf"), "sql", "--format=jsonl", "--add-file=terms.txt"]
        for plugin in {case.plugin, "json"} if "json_encode" in sql else {case.plugin}:
            command.append(f"--plugin={ROOT}/target/plugins/{plugin}.wasm")
        printed = subprocess.check_output([*command, "-e", sql], cwd=self.folder)
        return [json.loads(line)["r"] for line in printed.splitlines()]


class DuckDb(Sql):
    name = "DuckDB"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.connection = duckdb.connect(config={"allow_unsigned_extensions": True})
        self.connection.execute("SET enable_progress_bar = false")
        for plugin in self.plugins.values():
            plugin.register(self.connection)

    def can_run(self, case: Case) -> bool:
        return case.name != "json_decode"

    def literal(self, value: object) -> str:
        return f"unhex('{value.hex()}')" if isinstance(value, bytes) else super().literal(value)

    def expand(self, call: str, members: list[str]) -> str:
        return f"SELECT unnest({call}) AS r FROM t"

    def use(self, table: pa.Table) -> None:
        self.connection.execute("DROP TABLE IF EXISTS t")
        self.connection.from_arrow(table).create("t")

    def query(self, case: Case, sql: str) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql).fetchall()]

    def close(self) -> None:
        self.connection.close()


class Spark(Sql):
    """The batch path, on a Parquet file."""

    name = "Spark"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        os.environ["SPARK_CONF_DIR"] = str(ROOT / "host/jvm/tests/conf")
        self.spark = (
            SparkSession.builder.master("local[*]")
            .config("spark.driver.memory", "4g")
            .config("spark.sql.warehouse.dir", str(folder / "spark"))
            # In place of the tests' options, which turn the optimising compiler off.
            .config("spark.driver.extraJavaOptions", "-XX:+UseParallelGC")
            .getOrCreate()
        )
        for plugin in self.plugins.values():
            plugin.register(self.spark)

    def use(self, table: pa.Table) -> None:
        pq.write_table(table, self.folder / "t.parquet")
        self.spark.read.parquet(str(self.folder / "t.parquet")).createOrReplaceTempView("t")

    def query(self, case: Case, sql: str) -> list[Any]:
        return [row[0] for row in self.spark.sql(sql).collect()]

    def close(self) -> None:
        self.spark.stop()


INTERFACES: list[type[Interface]] = [Runtime, Polars, DataFusion, DuckDb, Cli, Spark]
