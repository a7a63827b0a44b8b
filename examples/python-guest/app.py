"""A plugin in Python, written against wit/ alone. README.md says how to build and run it."""

import difflib
from itertools import pairwise

from wit_world import exports
from wit_world.imports import types


def similarity(first: str, second: str) -> float:
    return round(difflib.SequenceMatcher(None, first, second).ratio(), 3)


TEXT = [types.Field("", types.Kind_Text(), [])]
DOUBLE = [types.Field("", types.Kind_Float64(), [])]


class Plugin(exports.Plugin):
    def describe(self) -> types.Manifest:
        function = types.Function(
            name="similarity",
            aliases=[],
            kind=types.FunctionKind.SCALAR,
            parameters=[
                types.Parameter(name, TEXT, types.Source.COLUMN, False, None, [])
                for name in ("first", "second")
            ],
            variadic=False,
            returns=DOUBLE,
            volatile=False,
            files=[],
            summary="_FUNC_(first, second) says how alike two texts are, from 0 to 1.",
            details="",
            properties=[],
        )
        return types.Manifest("fuzzy", "1.0.0", [function], [], [])

    def initialize(self, call: types.Call) -> types.Binding:
        return types.Binding(DOUBLE, [])


class Scalars(exports.Scalars):
    def evaluate(self, input: types.Batch) -> list[types.Node]:
        # Neither parameter takes NULL, so the host has left those rows out.
        firsts, seconds = (texts(node, input.rows) for node in input.nodes)
        results = list(map(similarity, firsts, seconds))
        return [types.Node(input.rows, None, types.Values_Float64(results))]


def texts(node: types.Node, rows: int) -> list[str]:
    assert isinstance(node.values, types.Values_Bytes)
    column = node.values.value
    values = [column.data[start:end].decode() for start, end in pairwise(column.offsets)]
    # A literal arrives as one value that holds for every row.
    return values if node.length == rows else values * rows
