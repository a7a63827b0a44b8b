"""Times plugins in DuckDB against its built-ins and against Python UDFs: whole queries, on the
same threads, with their answers checked."""

import argparse
import random
import time
from pathlib import Path
from typing import Any

import bench_baselines
import duckdb
from duckdb import DuckDBPyConnection

TARGET = Path(__file__).resolve().parents[2] / "target"
TERMS = 2_000
# Slower Python UDFs would take minutes on every row.
SAMPLE_ROWS = 250_000


def invent_words(count: int, rng: random.Random) -> list[str]:
    words: set[str] = set()
    while len(words) < count:
        syllables = (rng.choice("bcdfghmnprstvw") + rng.choice("aeiou") for _ in range(4))
        words.add("".join(syllables)[: rng.randint(3, 8)])
    return rng.sample(sorted(words), count)


def create_tables(connection: DuckDBPyConnection, rows: int) -> list[str]:
    """Makes rows of three to nine words, half padded, one in fifty with a term. Gives the terms."""
    rng = random.Random(1)
    words = invent_words(TERMS + 20_000, rng)
    terms, words = words[:TERMS], words[TERMS:]
    words = [rng.choice([word, word, word, word.title(), word + ","]) for word in words]
    disguised = [rng.choice([term, term.upper(), " ".join(term), ".".join(term)]) for term in terms]

    def phrase(index: int) -> str:
        term = [rng.choice(disguised)] if index % 100 == 0 else []
        return " ".join([rng.choice(words), *term, *rng.choices(words, k=rng.randint(0, 3))])

    connection.execute("SET VARIABLE phrases = ?", [[phrase(index) for index in range(20_000)]])
    connection.execute(
        """
        CREATE MACRO phrase(seed) AS getvariable('phrases')[1 + (seed % 20000)::INT];
        CREATE TABLE posts AS
        SELECT if(hash(i) % 2 = 0, '  ' || words || ' ', words) AS text
        FROM (SELECT i, phrase(hash(i || 'a')) || ' of ' || phrase(hash(i || 'b')) AS words
              FROM range(?) AS rows(i))
        """,
        [rows],
    )
    connection.execute(f"CREATE TABLE sample AS FROM posts LIMIT {SAMPLE_ROWS}")
    return terms


def race(connection: DuckDBPyConnection, queries: list[str], repeats: int) -> list[float]:
    """The best time of each query, taking turns. They must agree."""
    best = [float("inf")] * len(queries)
    for _ in range(repeats):
        answers = []
        for index, query in enumerate(queries):
            start = time.perf_counter()
            answers.append(connection.execute(query).fetchall())
            best[index] = min(best[index], time.perf_counter() - start)
        if any(answer != answers[0] for answer in answers):
            raise SystemExit(f"the answers differ: {list(zip(queries, answers, strict=True))}")
    return best


def race_calls(
    connection: DuckDBPyConnection, calls: list[str], table: str, repeats: int
) -> list[float]:
    race(connection, [f"SELECT sum(hash(text, {call})) FROM {table}" for call in calls], 1)
    return race(connection, [f"SELECT sum(strlen({call})) FROM {table}" for call in calls], repeats)


def report(work: str, against: str, rows: int, ours: float, theirs: float, target: str) -> None:
    print(
        f"| {work} | {against} | {rows:,} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.2f}x "
        f"| {target} |",
        flush=True,
    )


def against_python(
    connection: DuckDBPyConnection,
    call: str,
    baselines: list[bench_baselines.Baseline],
    rows: int,
    repeats: int,
) -> None:
    name = call.split("(")[0]
    calls = []
    for index, baseline in enumerate(baselines):
        options: dict[str, Any] = {"type": baseline.kind}
        text = duckdb.sqltype("VARCHAR")
        connection.create_function(f"{name}_{index}", baseline.function, [text], text, **options)
        calls.append(f"{name}_{index}(text)")
    ours, *theirs = race_calls(connection, [call, *calls], "sample", 1)
    best = theirs.index(min(theirs))
    for index, baseline in enumerate(baselines):
        if index != best:
            sampled = min(rows, SAMPLE_ROWS)
            report(f"`{name}`", f"Python: {baseline.name}", sampled, ours, theirs[index], "")
    ours, fastest = race_calls(connection, [call, calls[best]], "posts", repeats)
    report(f"`{name}`", f"Python: {baselines[best].name}", rows, ours, fastest, "10x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--threads", type=int, help="default: DuckDB's")
    arguments = parser.parse_args()
    rows, repeats = arguments.rows, arguments.repeats

    connection = duckdb.connect(config={"allow_unsigned_extensions": True})
    if arguments.threads:
        connection.execute(f"SET threads = {arguments.threads}")
    connection.execute("SET enable_progress_bar = false")
    connection.load_extension(str(TARGET / "release/wasm_udf.duckdb_extension"))
    terms = create_tables(connection, rows)
    connection.execute("CALL wasm_udf_load(?)", [str(TARGET / "plugins/text.wasm")])
    connection.execute(
        "CALL wasm_udf_load(?, file_contents := MAP {'terms.txt': ?})",
        [str(TARGET / "plugins/keywords.wasm"), "\n".join(terms).encode()],
    )

    print("| In DuckDB | Against | Rows | Ours (s) | Theirs (s) | Speed-up | Target |")
    print("|---|---|--:|--:|--:|--:|--:|")
    ours, theirs = race_calls(connection, ["strip(text)", "trim(text)"], "posts", repeats)
    report("`strip`", "built-in `trim`", rows, ours, theirs, "0.5x")
    against_python(connection, "camel_case(text)", bench_baselines.camel_case(), rows, repeats)
    against_python(connection, "cleaner(text)", bench_baselines.cleaner(terms), rows, repeats)


if __name__ == "__main__":
    main()
