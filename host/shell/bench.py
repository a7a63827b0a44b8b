"""Times `wasm-udf sql` from process start, on one row and on large text tables, and checks its
answers."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TARGET = Path(__file__).resolve().parents[2] / "target"
COLUMNS = "(id BIGINT, name STRING, marks INT, price DOUBLE)"
QUERY = "SELECT count(*), sum(id), sum(length(name)), sum(marks), max(price) FROM t"
ROWS_AT_A_TIME = 10_000


@dataclass
class Run:
    seconds: float
    cores: float
    mebibytes: float


def run(warehouse: Path, script: str, expected: str) -> Run:
    command = [f"{TARGET}/release/wasm-udf", "sql", "--warehouse", str(warehouse), "-e", script]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read()
    if process.returncode != 0 or not printed.strip().endswith(expected):
        raise SystemExit(f"{script}\nprinted {printed!r}, not {expected!r}")
    return Run(seconds, (usage.ru_utime + usage.ru_stime) / seconds, usage.ru_maxrss / 1024)


def write_rows(path: Path, rows: int) -> str:
    """Writes a file, and gives the answer to QUERY."""
    letters = 0
    with path.open("w") as file:
        for first in range(0, rows, ROWS_AT_A_TIME):
            ids = range(first, first + ROWS_AT_A_TIME)
            names = [f"student number {n * 7919 % 100_003}" for n in ids]
            letters += sum(map(len, names))
            named = zip(ids, names, strict=True)
            file.writelines(f"{n},{name},{n % 100},{n % 1000}.25\n" for n, name in named)
    return f"{rows}\t{rows * (rows - 1) // 2}\t{letters}\t{rows // 100 * 4950}\t999.25"


def one_row(warehouse: Path) -> None:
    create = f"FUNCTION grace AS 'grace' USING JAR '{TARGET}/plugins/grace.wasm'"
    run(warehouse, f"CREATE {create}", "")
    print("| One row, cached plugin | ms from process start, median |\n|---|---|")
    for name, start in [("Temporary function", f"CREATE TEMPORARY {create};"), ("Permanent", "")]:
        runs = [run(warehouse, f"{start} SELECT grace(31)", "33") for _ in range(21)]
        print(f"| {name} | {statistics.median(each.seconds for each in runs) * 1000:.1f} |")


def scans(folder: Path) -> None:
    print("\n| Text table, four columns | Seconds | Cores busy | Peak MiB |\n|---|---|---|---|")
    for millions in (1, 10):
        data, warehouse = folder / f"{millions}.csv", folder / f"warehouse{millions}"
        answer = write_rows(data, millions * 1_000_000)
        table = f"CREATE TABLE t {COLUMNS} ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
        csv = f"CREATE EXTERNAL TABLE c {COLUMNS} STORED AS CSV LOCATION '{data}'"
        csv += f" OPTIONS ('has_header' 'false'); {QUERY.removesuffix('t')}c"
        run(warehouse, table, "")
        cases = {
            "LOAD DATA": (f"LOAD DATA INPATH '{data}' OVERWRITE INTO TABLE t", ""),
            "INSERT OVERWRITE": ("INSERT OVERWRITE TABLE t SELECT * FROM t", ""),
            "scan": (QUERY, answer),
            "scan, one thread": (f"SET datafusion.execution.target_partitions=1; {QUERY}", answer),
            "DataFusion's CSV reader": (csv, answer),
        }
        rounds = [{name: run(warehouse, *case) for name, case in cases.items()} for _ in range(3)]
        for name in cases:
            best = min((each[name] for each in rounds), key=lambda each: each.seconds)
            figures = f"{best.seconds:.2f} | {best.cores:.1f} | {best.mebibytes:.0f}"
            print(f"| {millions}M rows, {name} | {figures} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=TARGET) as scratch:
        one_row(Path(scratch) / "warehouse")
        scans(Path(scratch))
