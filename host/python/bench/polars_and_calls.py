"""Times plugins in Polars against `map_elements`, and direct calls on 1, 1,000 and many rows."""

import argparse
import random
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import wasm_udf

WORDS = ["the", "quick", "brown", "fox", "jumps", "over", "a", "lazy", "dog", "in", "streets"]
TERMS = ["darn", "heck", "drat", "blast"]
TERM = re.compile(rf"\b(?:{'|'.join(TERMS)})\b", re.IGNORECASE)
# The two sides take turns, so that one busy second on the machine decides nothing.
TURNS = 3

text = wasm_udf.bundled("text")
keywords = wasm_udf.bundled("keywords", files={"terms.txt": "\n".join(TERMS).encode()})
grace = wasm_udf.bundled("grace")


def camel_case(value: str) -> str:
    first, *rest = value.lower().split(" ")
    return first + "".join(map(str.capitalize, rest))


def cleaner(value: str) -> str:
    return TERM.sub(lambda found: "*" * len(found[0]), value)


# Each Python version does the least that gives the same answers on this data.
FUNCTIONS: list[tuple[wasm_udf.Function, Callable[[Any], Any], str]] = [
    (text.strip, str.strip, "text"),
    (text.camel_case, camel_case, "text"),
    (keywords.cleaner, cleaner, "text"),
    (grace.grace, lambda marks: 33 if 31 <= marks <= 32 else marks, "marks"),
]


def make_rows(rows: int) -> pl.DataFrame:
    generator = random.Random(1)

    def phrase() -> str:
        words = generator.choices(WORDS, k=generator.randint(2, 7))
        if generator.random() < 0.05:
            words[-1] = generator.choice(TERMS)
        return " " * generator.randint(0, 2) + " ".join(words) + " " * generator.randint(0, 2)

    phrases = pa.array([phrase() for _ in range(min(rows, 100_000))])
    # Copied rather than referred to, so that the rows do not all sit in the processor's cache.
    texts = pa.concat_arrays([phrases] * -(-rows // len(phrases)))[:rows]
    marks = pl.int_range(rows, dtype=pl.Int32, eager=True) % 101
    return pl.DataFrame({"text": texts, "marks": marks})


def best(work: Callable[[], Any], seconds: float = 1.0) -> tuple[float, Any]:
    """The shortest time of as many runs as fit in `seconds`, and the last result."""
    times: list[float] = []
    while sum(times) < seconds:
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def shown(seconds: float) -> str:
    return f"{seconds * 1e6:,.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"


def check(name: str, agree: bool) -> None:
    if not agree:
        raise SystemExit(f"{name}: the answers differ")


def in_polars(frame: pl.DataFrame) -> None:
    print(f"| Polars, {len(frame):,} rows | wasm-udf | `map_elements` | Ratio |")
    print("|---|--:|--:|--:|")
    for function, python, name in FUNCTIONS:
        column = pl.col(name)
        mapped = column.map_elements(python, return_dtype=frame.schema[name])
        ours = theirs = float("inf")
        for _ in range(TURNS):
            our_time, answer = best(frame.lazy().select(function(column)).collect)
            their_time, expected = best(frame.lazy().select(mapped).collect)
            check(function.name, answer.equals(expected))
            ours, theirs = min(ours, our_time), min(theirs, their_time)
        print(f"| `{function.name}` | {shown(ours)} | {shown(theirs)} | {theirs / ours:.1f}x |")


def directly(frame: pl.DataFrame) -> None:
    print(f"| Direct call | One value | 1,000 rows | {len(frame):,} rows |")
    print("|---|--:|--:|--:|")
    for function, python, name in FUNCTIONS:
        column = frame[name].to_arrow().cast(pa.string() if name == "text" else pa.int32())
        distinct = pc.unique(column)
        expected = pa.array(map(python, distinct.to_pylist()), column.type)
        expected = expected.take(pc.index_in(column, distinct))
        times = []
        for argument, answer in [
            (column[0].as_py(), expected[0].as_py()),
            (pa.concat_arrays([column[:1000]]), expected[:1000]),
            (column, expected),
        ]:
            seconds, result = best(partial(function, argument), 0.5)
            check(function.name, result == answer)
            times.append(shown(seconds))
        print(f"| `{function.name}` | {' | '.join(times)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    data = make_rows(parser.parse_args().rows)
    in_polars(data)
    print()
    directly(data)
