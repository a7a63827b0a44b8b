"""One call of each shipped function."""

from typing import NamedTuple

import wasm_udf


class Column(str):
    """An argument that names a column. Others are constants."""


class Case(NamedTuple):
    plugin: str
    name: str
    arguments: tuple[Column | str | int | bytes, ...]

    def takes_only_text(self) -> bool:
        return {each for each in self.arguments if isinstance(each, Column)} == {"s"}


def every_case(lines: list[str]) -> list[Case]:
    s, n, few, words, doc, sketch = map(Column, ["s", "n", "few", "words", "doc", "sketch"])
    bloom: bytes = wasm_udf.bundled("sketches").bloom(lines[::100])
    return [
        Case("grace", "grace", (n,)),
        Case("text", "strip", (s,)),
        Case("text", "camel_case", (s,)),
        Case("text", "unescape", (s,)),
        Case("keywords", "cleaner", (s,)),
        Case("keywords", "rep_key", (s, "terms.txt")),
        Case("keywords", "remove_keywords", (s, "terms.txt")),
        Case("lookup", "distributed_map", (s, "map.tsv")),
        Case("json", "json_encode", (s,)),
        Case("json", "json_decode", (doc, "array<string>")),
        Case("json", "json_split", (doc,)),
        Case("collections", "find_in_array", ("the", words)),
        Case("collections", "max_of", (n, few)),
        Case("sketches", "bloom_contains", (s, bloom)),
        Case("sketches", "hll_estimate", (sketch,)),
        Case("collections", "explode_index", (words,)),
        Case("collections", "numeric_range", (0, few)),
        Case("collections", "collect", (n,)),
        Case("collections", "collect_distinct", (s,)),
        Case("collections", "collect_max", (s, n)),
        Case("sketches", "bloom", (s,)),
        Case("sketches", "hyperloglog", (s,)),
        Case("sketches", "union_hyperloglog", (sketch,)),
    ]
