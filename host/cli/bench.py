"""Times whole `wasm-udf` processes, and checks what each of them wrote."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

TARGET = Path(__file__).resolve().parents[2] / "target"
COMMAND = str(TARGET / "release" / "wasm-udf")
PLUGIN = str(TARGET / "plugins" / "text.wasm")
THROUGHPUT_ROWS = 5_000_000
ROUNDS = 3

# A child's peak memory counts that of the process that started it, so a small one does.
LAUNCHER = """
import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(pid, 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""


def generate(path: Path, rows: int) -> Path:
    """Parquet gets row groups of a million rows, as pyarrow writes them."""
    options = "(ROW_GROUP_SIZE 1048576)" if path.suffix == ".parquet" else ""
    duckdb.execute(
        f"""COPY (SELECT i AS id, '  item ' || (i * 7919 % 1000003) || ' of the list ' AS name
                  FROM range({rows}) t(i)) TO ? {options}""",
        [str(path)],
    )
    return path


def check(path: Path, rows: int) -> None:
    """Every row must be there, stripped, and in its place."""
    source = {".parquet": "read_parquet", ".csv": "read_csv", ".jsonl": "read_json"}[path.suffix]
    counts = duckdb.execute(
        f"""SELECT count(*),
                   count_if(id = i AND name = 'item ' || (i * 7919 % 1000003) || ' of the list')
            FROM {source}(?) POSITIONAL JOIN range({rows}) t(i)""",
        [str(path)],
    ).fetchone()
    if counts != (rows, rows):
        sys.exit(f"wrong answer in {path.name}: of {rows} rows, (found, right) = {counts}")


def output_of(source: Path) -> Path:
    return source.with_stem("out")


def strip_command(source: Path, expression: str = "strip(name)") -> list[str]:
    files = ["--input", str(source), "--output", str(output_of(source))]
    return [COMMAND, "run", PLUGIN, f"id, {expression} AS name", *files]


def on_cores(count: int) -> Callable[[], None]:
    return lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def seconds(command: list[str], cores: int) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, preexec_fn=on_cores(cores))
    return time.perf_counter() - start


def start_up() -> None:
    print("| One row, cached plugin | From process start | Share of 50 ms |\n|---|--:|--:|")
    commands = {
        "run": ["run", PLUGIN, "strip(' a ')"],
        "sql": ["sql", "--plugin", PLUGIN, "-e", "SELECT strip(' a ')"],
    }
    for name, arguments in commands.items():
        times = []
        for _ in range(22):
            start = time.perf_counter()
            answer = subprocess.check_output([COMMAND, *arguments], stdin=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
            if answer != b"a\n":
                sys.exit(f"wrong answer from {name}: {answer!r}")
        milliseconds = statistics.median(times[1:]) * 1000
        print(f"| `{name}` | {milliseconds:.1f} ms | {milliseconds / 50:.2f} |")


def memory(folder: Path) -> None:
    print("\n| Parquet to Parquet | Peak memory | Against 1M rows |\n|---|--:|--:|")
    peaks = []
    for millions in (1, 10):
        source = generate(folder / "memory.parquet", millions * 1_000_000)
        launch = [sys.executable, "-S", "-c", LAUNCHER, *strip_command(source)]
        peaks.append(int(subprocess.check_output(launch, preexec_fn=on_cores(2))) / 1024)
        check(output_of(source), millions * 1_000_000)
        print(f"| {millions}M rows | {peaks[-1]:.0f} MiB | {peaks[-1] / peaks[0]:.2f}x |")


def throughput(folder: Path) -> None:
    print("\n| `strip`, file to file | One core | Two cores | Two to one | Against SQL's `trim` |")
    print("|---|--:|--:|--:|--:|")
    for name in ("csv", "parquet", "jsonl"):
        source = generate(folder / f"in.{name}", THROUGHPUT_ROWS)
        runs = [
            (strip_command(source), 1),
            (strip_command(source), 2),
            (strip_command(source, "trim(name)"), 2),
        ]
        best = [float("inf")] * len(runs)
        for turn in range(ROUNDS):
            for index, (command, cores) in enumerate(runs):
                output_of(source).unlink(missing_ok=True)
                best[index] = min(best[index], seconds(command, cores))
                if turn == 0:
                    check(output_of(source), THROUGHPUT_ROWS)
        one, two, built_in = (THROUGHPUT_ROWS / taken / 1e6 for taken in best)
        print(
            f"| {name} | {one:.1f}M rows/s | {two:.1f}M rows/s "
            f"| {two / one:.2f}x | {two / built_in:.2f}x |"
        )


def main() -> None:
    duckdb.execute("SET enable_progress_bar = false")
    start_up()
    with tempfile.TemporaryDirectory() as folder:
        memory(Path(folder))
        throughput(Path(folder))


if __name__ == "__main__":
    main()
