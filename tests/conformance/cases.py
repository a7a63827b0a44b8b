"""The cases, under the feature of docs/engines.md that they test."""

from dataclasses import replace
from decimal import Decimal

import pyarrow as pa
from model import Case, Fails, Folded, Setup, Shape

FILES = {"lookup.txt": "a=1\nb=2\n", "listed.txt": "a\nb\n"}

WITH_FILES = Setup("f", files=tuple(FILES))
LENIENT = Setup("n", null_on_error=True)
LIMITED = Setup("l", limits=(("timeout", "1.5"), ("memory", "64MiB")))

NAN, INFINITY = float("nan"), float("inf")
PERSON = pa.struct({"name": pa.string(), "age": pa.int32()})
TEAM = pa.struct(
    {"people": pa.list_(PERSON), "scores": pa.map_(pa.string(), pa.list_(pa.float64()))}
)
PADDED = [" a ", None, "", "  longer than a view holds, naïve  ", " a "]
TRIMMED = ["a", None, "", "longer than a view holds, naïve", "a"]
MANY = 50_000


def ints(*values):
    return pa.array(values, pa.int64())


def texts(*values):
    return pa.array(values, pa.string())


def floats(*values):
    return pa.array(values, pa.float64())


def round_trip(function, data_type, *values):
    column = pa.array([*values, None], data_type)
    return Case(f"{function} keeps {data_type}", function, [column], column)


def extremes(name):
    bits = int(name.removeprefix("u").removeprefix("int"))
    lowest = 0 if name.startswith("u") else -(2 ** (bits - 1))
    return round_trip(f"cf_{name}", pa.type_for_alias(name), lowest, lowest + 2**bits - 1)


def trimmed(name, column):
    return Case(name, "cf_trim", [column], TRIMMED)


def aggregate(name, function, arguments, expect, shape=Shape.WHOLE, **more):
    return Case(name, function, arguments, expect, shape, **more)


def table(name, function, arguments, expect, **more):
    return Case(name, function, arguments, expect, Shape.LATERAL, **more)


PANIC = Case(
    "a panic gives its message and source line",
    "cf_panic",
    [ints(1, -7)],
    Fails("conformance.cf_panic", "cannot bear -7", "faults.rs"),
)
COUNT = Case("an instance counts its own rows", "cf_counter", [ints(0)], [1])

CASES: dict[str, list[Case]] = {
    "Booleans, signed integers, floats": [
        round_trip("cf_boolean", pa.bool_(), True, False),
        *map(extremes, ["int8", "int16", "int32", "int64"]),
        round_trip("cf_float32", pa.float32(), 0.1, -INFINITY),
        round_trip("cf_float64", pa.float64(), 0.1, -0.0, NAN, 5e-324),
    ],
    "Unsigned integers": [*map(extremes, ["uint8", "uint16", "uint32", "uint64"])],
    "Decimals": [
        round_trip("cf_decimal", pa.decimal128(10, 2), Decimal("-99999999.99"), Decimal("0.01")),
        round_trip("cf_wide_decimal", pa.decimal128(38, 10), Decimal("9" * 28 + "." + "9" * 10)),
    ],
    "Text, binary": [
        round_trip("cf_text", pa.string(), "", "it's\0thé 🍵", "x" * 10_000),
        round_trip("cf_binary", pa.binary(), b"", b"\x00\xff" * 20),
    ],
    "Dates, timestamps": [
        round_trip("cf_date", pa.date32(), -1, 20_000),
        round_trip("cf_timestamp", pa.timestamp("us"), -1, 1_700_000_000_123_456),
        round_trip("cf_timestamptz", pa.timestamp("us", "UTC"), -1, 1_700_000_000_123_456),
    ],
    "Nanosecond timestamps": [
        round_trip("cf_timestamp", pa.timestamp("ns"), -1, 1_700_000_000_123_456_789),
    ],
    "Times": [round_trip("cf_time", pa.time64("ns"), 0, 86_399_999_999_000)],
    "Intervals": [
        round_trip("cf_interval", pa.month_day_nano_interval(), (14, -3, 1_000), (0, 0, 0)),
    ],
    "Lists, maps, structs": [
        round_trip("cf_list", pa.list_(pa.int64()), [1, None], []),
        round_trip("cf_map", pa.map_(pa.string(), pa.int64()), [("a", 1), ("b", None)], []),
        round_trip("cf_struct", PERSON, {"name": "Ann", "age": 7}, {"name": None, "age": None}),
        round_trip(
            "cf_deep",
            pa.list_(TEAM),
            [{"people": [{"name": "Ann"}, None], "scores": [("a", [1.5, None]), ("b", None)]}],
            [None, {}],
        ),
    ],
    "Scalar functions": [
        Case("two columns", "cf_concat", [texts("a", "é"), texts("b", "")], ["ab", "é"]),
        Case("a whole column at a time", "cf_double_all", [floats(1.5, None)], [3.0, None]),
        Case("a constant parameter", "cf_scale", [ints(1, 2), 10], [10, 20]),
        Case("defaults", "cf_pad", [texts("ab")], ["ab***"]),
        Case("no rows", "cf_trim", [texts()], []),
    ],
    "No arguments": [
        Case("a call without arguments", "cf_answer", [], [42, 42], rows=2),
        Case("volatile, so never shared", "cf_random", [], lambda r: len(set(r)) == 9, rows=9),
    ],
    "Overloads, optional and repeated arguments": [
        Case("the exact overload", "cf_overload", [pa.array([1], pa.int32())], ["int32"]),
        Case("the narrowest widening", "cf_overload", [pa.array([1], pa.int8())], ["int32"]),
        Case("a float's overload", "cf_overload", [floats(1.0)], ["float64"]),
        Case("text's overload", "cf_overload", [texts("1")], ["text"]),
        Case("defaults given", "cf_pad", [texts("ab"), 4, "-"], ["ab--"]),
        Case("variadic", "cf_sum_of", [ints(1, 2), 10, ints(100, None)], [111, None]),
    ],
    "Generic functions": [
        round_trip("cf_identity", pa.string(), "a"),
        Case("a list's item type", "cf_first", [pa.array([[1.5], []])], [1.5, None]),
        Case("a common type", "cf_greatest", [ints(1, None), ints(2, 3), 0], [2, 3]),
        aggregate("a generic aggregate", "cf_collect", [ints(7, None, 7)], [[7, 7]]),
        table("a generic table", "cf_explode", [pa.array([["a"]])], [(0, 0, "a")], width=2),
    ],
    "A result type that `initialize` decides": [
        Case("named by a constant", "cf_parse", [texts("1,2"), "array<int>"], [[1, 2]]),
    ],
    "Aggregates": [
        aggregate("parts merge", "cf_mean", [pa.chunked_array([[1.0, 2.0, 3.0], [10.0]])], [4.0]),
        aggregate("no rows give a fresh state", "cf_count", [ints()], [0]),
        aggregate("only NULLs give a fresh state", "cf_checked_sum", [ints(None, None)], [0]),
        aggregate("an aggregate's constant", "cf_count_above", [floats(1, 5, 9), 2], [2]),
        aggregate(
            "many rows",
            "cf_checked_sum",
            [pa.array(range(MANY))],
            [MANY * (MANY - 1) // 2],
        ),
    ],
    "An aggregate with constants over no rows": [
        aggregate("a constant and no rows", "cf_count_above", [floats(), 2], [0]),
    ],
    "`GROUP BY`, `FILTER`": [
        aggregate(
            "groups",
            "cf_mean",
            [floats(1, 10, None, 3)],
            [2.0, 10.0, None],
            Shape.GROUPED,
            key=[0, 1, 2, 0],
        ),
        aggregate(
            "filter",
            "cf_checked_sum",
            [ints(1, -1, 2)],
            [3],
            Shape.FILTER,
            keep=[True, False, True],
        ),
    ],
    "`DISTINCT`": [aggregate("distinct", "cf_mean", [floats(1, 1, 4)], [2.5], Shape.DISTINCT)],
    "Running windows": [
        aggregate("reading keeps the state", "cf_mean", [floats(1, 3, 8)], [1, 2, 4], Shape.RUNNING)
    ],
    "Sliding windows": [
        aggregate("rows leave the frame", "cf_mean", [floats(1, 3, 7)], [1, 2, 5], Shape.SLIDING),
    ],
    "Table functions": [
        table(
            "rows for each row",
            "cf_words",
            [texts("a b", None, "", "c")],
            [(0, "a"), (0, "b"), (3, "c")],
        ),
        table(
            "a short last row ends in NULL",
            "cf_pairs",
            [texts("a b c")],
            [(0, "a", "b"), (0, "c", None)],
            width=2,
        ),
        table("a table's constant", "cf_chunks", [texts("abc"), 2], [(0, "ab"), (0, "c")]),
        table("more rows than a batch", "cf_range", [0, ints(9000)], [(0, n) for n in range(9000)]),
    ],
    "1: NULL gives NULL without a call": [
        Case(
            "NULL in either column", "cf_add", [ints(1, None, 3), ints(1, 2, None)], [2, None, None]
        ),
        Case("a NULL literal", "cf_add", [ints(1), None], [None]),
        Case("an Option sees NULL", "cf_or_else", [ints(None, 1), ints(5, None)], [5, None]),
        Case("a NULL result", "cf_null_if_negative", [ints(-1, 1)], [None, 1]),
        Case(
            "a value under a NULL is not seen",
            "cf_fail",
            [pa.Array.from_buffers(pa.int64(), 2, [pa.py_buffer(b"\2"), ints(-1, 1).buffers()[1]])],
            [None, 1],
        ),
        aggregate("an aggregate's Option sees NULL", "cf_count", [ints(None, 1)], [2]),
    ],
    "2: layout never changes an answer": [
        trimmed("dictionary", texts(*PADDED).dictionary_encode()),
        trimmed("views", pa.array(PADDED, pa.string_view())),
        trimmed("large offsets", pa.array(PADDED, pa.large_string())),
        trimmed("slices in chunks", pa.chunked_array([texts("x", *PADDED[:2])[1:], PADDED[2:]])),
        Case("a list sliced to its second row", "cf_list_sum", [pa.array([[1], [2, 3]])[1:]], [5]),
        Case("a literal beside a column", "cf_longer", ["bb", texts("a", "ccc")], ["bb", "ccc"]),
        Case("only literals", "cf_add", [1, 2], [3, 3], rows=2),
        Case("many batches", "cf_add", [pa.array(range(MANY)), 1], pa.array(range(1, MANY + 1))),
    ],
    "2: an excluded row never fails a query": [
        Case(
            "CASE", "cf_panic", [ints(1, -1, 2)], [1, None, 2], Shape.CASE, keep=[True, False, True]
        ),
        Case("WHERE", "cf_panic", [ints(1, -1, 2)], [1, 2], Shape.WHERE, keep=[True, False, True]),
    ],
    "3: names ignore case; conversions are checked": [
        Case("a name in upper case", "CF_Add", [ints(1), 1], [2]),
        Case("a literal fits a narrow type", "cf_int8", [31], [31]),
        Case("a value that does not fit", "cf_int8", [ints(1, 300)], Fails("cf_int8", "300")),
        Case("an integer becomes a float", "cf_float64", [ints(3)], floats(3)),
        Case(
            "a decimal is not rounded",
            "cf_decimal",
            [pa.array([Decimal("1.005")])],
            Fails("cf_decimal", "1.005"),
        ),
        Case("a list's item is not truncated", "cf_list", [pa.array([[1.5]])], Fails("1.5")),
    ],
    "3: text and floats become integers if exact": [
        Case("text that parses", "cf_int32", [texts("007")], [7]),
        Case("text that does not", "cf_int32", [texts("seven")], Fails("cf_int32", "seven")),
        Case("a whole float", "cf_int32", [floats(2.0)], [2]),
        Case("a fraction", "cf_int32", [floats(2.5)], Fails("cf_int32", "2.5")),
    ],
    "4: wrong types fail before the first row": [
        Case(
            "no match lists the signatures",
            "cf_add",
            [pa.array([True]), 1],
            Fails("cf_add(a bigint, b bigint) -> bigint", before_rows=True),
        ),
    ],
    "4: so do a column for a constant, and a missing file": [
        Case(
            "a column for a constant",
            "cf_scale",
            [ints(1, 2), ints(3, 4)],
            Fails("cf_scale", "constant", before_rows=True),
        ),
        Case(
            "a missing side file",
            "cf_lookup",
            [texts("a"), "absent.txt"],
            Fails("cf_lookup", "absent.txt", before_rows=True),
        ),
        Case(
            "initialize fails",
            "cf_refuse",
            [ints(1), "fail"],
            Fails("refused to start", before_rows=True),
        ),
    ],
    "4: constant expressions are constants": [
        Case("a negative number", "cf_scale", [ints(3), Folded("-1", -1)], [-3]),
        Case("a sum", "cf_scale", [ints(3), Folded("1 + 1", 2)], [6]),
        Case("a typed NULL", "cf_scale", [ints(3), Folded("CAST(NULL AS INT)", None)], [None]),
    ],
    "5: a failure names its cause; the next query works": [
        Case(
            "an error",
            "cf_fail",
            [ints(1, -7)],
            Fails("conformance.cf_fail", "-7 is negative", "row"),
        ),
        PANIC,
        Case("after a panic", "cf_panic", [ints(1)], [1], after=PANIC),
        Case("endless recursion", "cf_recurse", [ints(-1)], Fails("cf_recurse", "stack")),
        aggregate("update fails", "cf_checked_sum", [ints(-2)], Fails("-2 is negative")),
        aggregate("finish fails", "cf_checked_sum", [ints(6, 7)], Fails("13 is unlucky")),
        table(
            "a table fails", "cf_countdown", [ints(1), 3], Fails("cf_countdown", "-1 is negative")
        ),
    ],
    "5: `null_on_error`": [
        Case("only that row is NULL", "cf_fail", [ints(1, -1, 2)], [1, None, 2], setup=LENIENT),
        replace(PANIC, name="a panic still fails", setup=LENIENT),
        aggregate("update passes over it", "cf_checked_sum", [ints(1, -1, 2)], [3], setup=LENIENT),
    ],
    "6: an instance serves one query": [replace(COUNT, name="the count starts again", after=COUNT)],
    "8: a plugin gets added files, and no others": [
        Case(
            "an added file",
            "cf_lookup",
            [texts("b", "z"), "lookup.txt"],
            ["2", None],
            setup=WITH_FILES,
        ),
        Case(
            "an added file of a fixed name",
            "cf_fixed_lookup",
            [texts("a")],
            ["1"],
            setup=WITH_FILES,
        ),
        Case(
            "a fixed name is no path", "cf_fixed_lookup", [texts("a")], Fails("lookup.txt", "added")
        ),
        aggregate(
            "an aggregate's file",
            "cf_count_listed",
            [texts("a", "z", "b"), "listed.txt"],
            [2],
            setup=WITH_FILES,
        ),
    ],
    "8: a query can name a file by its path": [
        Case("a file that was not added", "cf_lookup", [texts("a"), "lookup.txt"], ["1"]),
    ],
    "Time and memory limits": [
        Case("an endless loop", "cf_loop", [ints(-1)], Fails("cf_loop", "timeout"), setup=LIMITED),
        Case(
            "too much memory",
            "cf_allocate",
            [ints(100)],
            Fails("cf_allocate", "memory"),
            setup=LIMITED,
        ),
    ],
}
