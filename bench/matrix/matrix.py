"""Times every shipped function through every interface, on real text.

Each interface must give the runtime's values on a sample, and its count of results on every input.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import geometric_mean

import pyarrow as pa
from cases import Case, every_case
from corpus import Corpus, table
from interfaces import INTERFACES, Interface

CHECKED_ROWS = 1_000
# A query is repeated for this long, and its best time counts.
SECONDS = 0.2
# Only one that takes this long is timed once, with whatever it takes to warm up.
STEADY_SECONDS = 1.0

# By input, function and interface.
Times = dict[str, dict[str, dict[str, float]]]


class Answers:
    """The first answer to each question, which later ones must equal."""

    def __init__(self) -> None:
        self.first: dict[tuple[str, ...], object] = {}

    def check(self, interface: Interface, question: tuple[str, ...], answer: object) -> None:
        if self.first.setdefault(question, answer) != answer:
            raise SystemExit(f"{interface.name} gives another answer: {question}")


def measure(
    interface: Interface, name: str, rows: pa.Table, cases: list[Case], answers: Answers
) -> dict[str, float]:
    cases = [case for case in cases if case.takes_only_text() or "words" in rows.column_names]
    cases = list(filter(interface.can_run, cases))
    if len(rows) <= CHECKED_ROWS or "words" not in rows.column_names:
        interface.use(rows.slice(0, CHECKED_ROWS))
        for case in cases:
            values = Counter(filter(None, interface.values(case)))
            answers.check(interface, (name, case.name, "values"), values)
    interface.use(rows)
    best = {}
    for case in cases:
        times: list[float] = []
        while sum(times) < (SECONDS if len(times) > 1 else STEADY_SECONDS):
            start = time.perf_counter()
            count = interface.count(case)
            times.append(time.perf_counter() - start)
            answers.check(interface, (name, case.name, "count"), count)
        best[case.name] = min(times)
    return best


def print_table(title: str, cells: dict[str, dict[str, float]]) -> None:
    columns = list(next(iter(cells.values())))
    print(f"\n| {title} | {' | '.join(columns)} |\n|---{'|--:' * len(columns)}|")
    for name, row in cells.items():
        figures = (
            f"{float(f'{row[column]:.3g}'):g}" if column in row else "" for column in columns
        )
        print(f"| {name} | {' | '.join(figures)} |")


def report(times: Times, inputs: dict[str, pa.Table], everything: bool) -> None:
    def per_row(name: str) -> dict[str, dict[str, float]]:
        scale = 1e9 / len(inputs[name])
        return {f: {i: t * scale for i, t in row.items()} for f, row in times[name].items()}

    def over_functions(cells: dict[str, dict[str, float]], scale: float) -> dict[str, float]:
        rows = cells.values()
        return {i: scale * geometric_mean(r[i] for r in rows if i in r) for i in next(iter(rows))}

    one, some, many, *shapes = inputs
    for name in inputs if everything else [many]:
        print_table(f"{name}, ns a row", per_row(name))
    print_table("A query, ms", {name: over_functions(times[name], 1e3) for name in (one, some)})
    print_table("Text, ns a row", {name: over_functions(per_row(name), 1) for name in shapes})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fortunes", type=Path, help="the folder of fortune files")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--interfaces", nargs="+", default=[each.name for each in INTERFACES])
    parser.add_argument("--functions", nargs="+")
    parser.add_argument("--everything", action="store_true", help="print each function's times")
    options = parser.parse_args()

    corpus = Corpus(options.fortunes)
    cases = every_case(corpus.english)
    cases = [case for case in cases if case.name in (options.functions or [case.name])]
    large = table(corpus.english, options.rows)
    inputs = {"1 row": large.slice(0, 1), "1,000 rows": large.slice(0, 1000)}
    inputs |= {f"{options.rows:,} rows": large, **corpus.shapes(options.rows // 10)}

    times: Times = defaultdict(lambda: defaultdict(dict))
    answers = Answers()
    with tempfile.TemporaryDirectory() as folder:
        for name, content in corpus.files().items():
            Path(folder, name).write_bytes(content)
        for kind in (each for each in INTERFACES if each.name in options.interfaces):
            interface = kind(Path(folder))
            for name, rows in inputs.items():
                print(f"{interface.name}: {name}", file=sys.stderr)
                for function, seconds in measure(interface, name, rows, cases, answers).items():
                    times[name][function][interface.name] = seconds
            interface.close()
    report(times, inputs, options.everything)


if __name__ == "__main__":
    main()
