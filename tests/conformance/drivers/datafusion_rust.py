"""Our DataFusion adapter, through the `wasm-udf sql` command: a process for each query."""

import re
import subprocess
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from .sql import SqlDriver

COMMAND = Path(__file__).parents[3] / "target/debug/wasm-udf"
INTERVAL = pa.month_day_nano_interval()


class Driver(SqlDriver):
    name = "DataFusion"

    def __init__(self):
        self.flags = {}

    def load(self, plugin, *, prefix=None, files=(), null_on_error=False, limits=None):
        flags = [*self.flags.get(prefix, [f"--prefix={prefix}"] if prefix else [])]
        flags += [f"--plugin={plugin}", *(f"--add-file={file}" for file in files)]
        flags += [f"--{name}={value}" for name, value in (limits or {}).items()]
        flags += ["--null-on-error"] if null_on_error else []
        _sql(flags, "SELECT 1")
        self.flags[prefix] = flags

    def run(self, case, table):
        if case.after and case.after.expect == case.expect:
            # A new process would prove nothing, so the earlier query runs in this one too.
            return self._query([self.sql(case.after), self.sql(case)], table).column(0)
        return super().run(case, table)

    def query(self, sql, table):
        if INTERVAL in table.schema.types:
            return self._query_intervals(sql, table)
        if pa.uint64() in table.schema.types:
            # The shell writes Hive's types, which have no unsigned integers.
            sql = _cast_result(sql, "DECIMAL(20, 0)")
        return self._query([sql], table)

    def _query(self, queries, table):
        used = (prefix for prefix in self.flags if re.search(rf"\b{prefix}_", queries[-1]))
        with tempfile.TemporaryDirectory() as folder:
            pq.write_table(table, f"{folder}/t.parquet")
            source = f"FROM '{folder}/t.parquet' AS t"
            selects = (re.sub(r"\bFROM t\b", source, query) for query in queries)
            write = f"INSERT OVERWRITE DIRECTORY '{folder}/out' STORED AS PARQUET"
            _sql(self.flags[next(used, None)], ";".join(f"{write} {each}" for each in selects))
            files = sorted(Path(folder, "out").glob("[!._]*"))
            return pa.concat_tables(map(pq.read_table, files)) if files else pa.table({"r": []})

    def _query_intervals(self, sql, table):
        """Parquet cannot hold them, so they cross as text."""
        parts = table["a0"].to_pylist()
        texts = [each and "{} months {} days {} nanoseconds".format(*each) for each in parts]
        sql = sql.replace("(a0)", "(arrow_cast(a0, 'Interval(MonthDayNano)'))")
        result = self._query([_cast_result(sql, "STRING")], table.set_column(1, "a0", [texts]))
        return pa.table({"r": pa.array(map(_interval, result["r"].to_pylist()), INTERVAL)})


def _cast_result(sql, sql_type):
    return re.sub("SELECT (.*) AS r", rf"SELECT CAST(\1 AS {sql_type}) AS r", sql)


def _interval(text):
    if text is None:
        return None
    counts = {unit: float(count) for count, unit in re.findall(r"(\S+) (\w+)", text)}
    seconds = counts.get("hours", 0) * 3600 + counts.get("mins", 0) * 60 + counts.get("secs", 0)
    return int(counts.get("mons", 0)), int(counts.get("days", 0)), round(seconds * 1e9)


def _sql(flags, script):
    done = subprocess.run(
        [COMMAND, "sql", *flags, "-e", script], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
