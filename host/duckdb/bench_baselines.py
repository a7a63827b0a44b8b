"""`camel_case` and `cleaner` as Python UDFs, from the plainest way to the fastest that we know.

They need only agree with the plugins on the benchmark's ASCII text, so they do less: no other
scripts, and fewer of the cleaner's rules.
"""

import re
import string
from collections.abc import Callable
from typing import Any, NamedTuple

import ahocorasick_rs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class Baseline(NamedTuple):
    name: str
    kind: str  # DuckDB's `type` option
    function: Callable[[Any], Any]


WORD = re.compile(r"[^\W_]+")
ALPHANUMERIC = (string.ascii_letters + string.digits).encode()
OTHER_BYTES = bytes(sorted(set(range(256)) - set(ALPHANUMERIC)))
IS_ALPHANUMERIC = bytes(byte in ALPHANUMERIC for byte in range(256))
# To lower case, look-alikes to their letters, and all else to a space.
FOLD = bytes.maketrans(
    string.ascii_uppercase.encode() + b"01345" + OTHER_BYTES,
    string.ascii_lowercase.encode() + b"oieas" + b" " * len(OTHER_BYTES),
)


def _buffers(column: Any) -> tuple[Any, bytes]:
    """The offsets and bytes of a column without NULLs."""
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    _, offsets, data = array.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(array) + 1)
    return offsets, data[: offsets[-1]].to_pybytes()


def _column(offsets: Any, data: Any) -> Any:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def camel_case_row(text: str) -> str:
    joined = "".join([word.capitalize() for word in WORD.findall(text)])
    return joined[:1].lower() + joined[1:] if text[:1].isalnum() else joined


def camel_case_kernels(column: Any) -> Any:
    # A letter in front keeps the first word in lower case.
    titled = pc.ascii_title(pc.binary_join_element_wise("x", column, ""))
    for separator in " ,.":
        titled = pc.replace_substring(titled, separator, "")
    return pc.binary_replace_slice(titled, 0, 1, "")


def camel_case_buffer(column: Any) -> Any:
    offsets, data = _buffers(column)
    kept = np.frombuffer(data.translate(IS_ALPHANUMERIC), np.bool_)
    letters = np.frombuffer(data, np.uint8) | np.uint8(0x20)
    capital = np.zeros(len(data) + 1, np.bool_)
    np.logical_not(kept, out=capital[1:])
    capital[offsets] = False
    letters -= (capital[:-1] & (letters >= ord("a"))).view(np.uint8) * np.uint8(0x20)
    letters *= kept
    dropped = np.searchsorted(np.flatnonzero(~kept), offsets)
    return _column((offsets - dropped).astype(np.int32), letters.tobytes().translate(None, b"\0"))


def camel_case() -> list[Baseline]:
    return [
        Baseline("a row at a time", "native", camel_case_row),
        Baseline("Arrow, pyarrow.compute", "arrow", camel_case_kernels),
        Baseline("Arrow, NumPy on the whole buffer", "arrow", camel_case_buffer),
    ]


def cleaner(terms: list[str]) -> list[Baseline]:
    # The spaces around a pattern make it match whole words only.
    patterns = [f" {spelling} ".encode() for term in terms for spelling in (term, " ".join(term))]
    automaton = ahocorasick_rs.BytesAhoCorasick(
        patterns, implementation=ahocorasick_rs.Implementation.DFA
    )

    def mask(data: bytes) -> bytearray:
        masked = bytearray(data)
        folded = b" " + data.translate(FOLD) + b" "
        for _, start, end in automaton.find_matches_as_indexes(folded, overlapping=True):
            masked[start : end - 2] = b"*" * (end - start - 2)
        return masked

    def row(text: str) -> str:
        return mask(text.encode()).decode()

    def rows(column: Any) -> Any:
        return pa.array([mask(text) for text in column.cast(pa.binary()).to_pylist()], pa.string())

    def buffer(column: Any) -> Any:
        # A space after each row keeps matches within rows.
        offsets, data = _buffers(pc.binary_join_element_wise(column, "", " "))
        spaced = _column(offsets, mask(data))
        return pc.binary_replace_slice(spaced, -1, 1 << 30, "")

    return [
        Baseline("a row at a time, ahocorasick-rs", "native", row),
        Baseline("Arrow, ahocorasick-rs on each row", "arrow", rows),
        Baseline("Arrow, ahocorasick-rs on the whole buffer", "arrow", buffer),
    ]
