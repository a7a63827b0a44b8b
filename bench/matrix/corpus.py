"""Tables of real text: lines from Debian's fortune packages, in a seeded order."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import wasm_udf

GROUP_ROWS = 10_000
CHUNK_ROWS = 1_000_000
LONG_BYTES = 10_000
TERMS = 2_000


def lines_of(*paths: Path) -> list[str]:
    lines = [line for path in paths for line in path.read_text().splitlines()]
    # A lone % parts two fortunes, and `unescape` would refuse some backslashes.
    return [line for line in lines if line != "%" and "\\u" not in line]


class Corpus:
    def __init__(self, folder: Path) -> None:
        english = [path.with_suffix("") for path in sorted(folder.glob("*.u8"))]
        chinese = [path for path in english if path.name in ("chinese", "song100", "tang300")]
        self.english = lines_of(*(path for path in english if path not in chinese))
        self.russian = lines_of(*sorted(folder.glob("ru/*.u8")))
        self.chinese = lines_of(*chinese)

    def files(self) -> dict[str, bytes]:
        """Side files. The terms are among the text's rarer words."""
        words = pc.list_flatten(pc.ascii_split_whitespace(pa.array(self.english)))
        counts = pc.value_counts(words.filter(pc.match_substring_regex(words, "^[a-z]{4,}$")))
        rare = counts.field("values").filter(pc.less(counts.field("counts"), 3)).to_pylist()
        terms = rare[:: len(rare) // TERMS][:TERMS]
        keys = sorted({line.strip() for line in self.english[::2] if not {*line} & {*'\t"\\\1'}})
        pairs = [f"{key}\t{number}" for number, key in enumerate(keys) if key]
        return {"terms.txt": "\n".join(terms).encode(), "map.tsv": "\n".join(pairs).encode()}

    def long_lines(self) -> list[str]:
        text = " ".join(self.english)
        return [text[at : at + LONG_BYTES] for at in range(0, len(text) - LONG_BYTES, LONG_BYTES)]

    def shapes(self, rows: int) -> dict[str, pa.Table]:
        """Other kinds of text column."""
        english = table(self.english, rows, only_text=True)
        text = english["s"]
        half_null = pc.if_else(pc.less(pc.random(rows, initializer=1), 0.5), text, None)
        few = table(self.english[::500], rows, only_text=True)["s"]
        return {
            "English": english,
            "10 KB": table(self.long_lines(), rows // 200, only_text=True),
            "Russian": table(self.russian, rows, only_text=True),
            "Chinese": table(self.chinese, rows, only_text=True),
            "Half NULL": english.set_column(0, "s", half_null),
            "Views": english.set_column(0, "s", text.cast(pa.string_view())),
            "Dictionary": english.set_column(0, "s", few.dictionary_encode()),
        }


def table(lines: list[str], rows: int, *, only_text: bool = False) -> pa.Table:
    """Text `s` and a group `g`, and what the other functions take, all made from the text."""
    text = pa.array(lines)
    distinct = {"s": text}
    if not only_text:
        words = pc.ascii_split_whitespace(text)
        sketch = wasm_udf.bundled("sketches").hyperloglog
        sketches = pa.array([sketch(each) for each in words[:100].to_pylist()], pa.binary())
        distinct |= {
            "n": pc.binary_length(text),
            "few": pc.list_value_length(words).cast(pa.int64()),
            "words": words,
            "doc": wasm_udf.bundled("json").json_encode(words),
            "sketch": sketches.take(np.arange(len(text)) % len(sketches)),
        }
    order = np.random.default_rng(1).integers(len(text), size=rows)
    chunks = [order[at : at + CHUNK_ROWS] for at in range(0, rows, CHUNK_ROWS)]
    picked = pa.concat_tables(pa.table(distinct).take(chunk) for chunk in chunks)
    return picked.append_column("g", pa.array(np.arange(rows, dtype=np.int32) // GROUP_ROWS))
