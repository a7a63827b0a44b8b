"""Running a function that DataFusion's Python package calls.

It tells a function nothing of the query. So each batch gets a fresh instance, and constants arrive
as columns.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import datafusion
import pyarrow as pa

from ._direct import constant
from ._errors import ArgumentError, EngineError
from ._native import Call, Column

if TYPE_CHECKING:
    from ._function import Function


@dataclass
class Site:
    """A function with its arguments: a pyarrow type for each that the query passes."""

    function: Function
    arguments: Sequence[Any]
    refusal: str | None = None

    def __post_init__(self) -> None:
        passed = [i for i, each in enumerate(self.arguments) if isinstance(each, pa.DataType)]
        needs_constant = self.function._native.needs_constant
        self.types = [self.arguments[i] for i in passed]
        self.constants = [n for n, i in enumerate(passed) if needs_constant(i, len(self.arguments))]

    def bind(self, arrays: Sequence[pa.Array]) -> tuple[Call, list[Column]]:
        """A fresh call, and the arrays that it takes as columns."""
        if self.refusal:
            raise EngineError(self.refusal)
        passed, columns = [], []
        for index, array in enumerate(arrays):
            if index in self.constants and len(array) and array[1:].equals(array[:-1]):
                passed.append(Column(array[:1], constant=True))
            else:
                columns.append(Column(array))
                passed.append(columns[-1])
        remaining = iter(passed)
        arguments = [
            next(remaining) if isinstance(argument, pa.DataType) else constant(argument)
            for argument in self.arguments
        ]
        return self.function._bind(arguments), columns

    def evaluate(self, result: pa.DataType, *arrays: pa.Array) -> pa.Array:
        """A scalar's values, or a table function's lists."""
        if arrays and len(arrays[0]) == 0:
            return pa.nulls(0, result)
        call, columns = self.bind(arrays)
        return pa.array(call.evaluate(columns, len(arrays[0]), 1))


class Accumulator(datafusion.Accumulator):
    """One group, as saved states: there may be too many groups to give each an instance."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._saved: list[bytes] = []
        # The merging step is not given the arguments, so constants travel with the state.
        self._constants_only = [pa.nulls(0, data_type) for data_type in site.types]

    def update(self, *values: pa.Array) -> None:
        if len(values) != len(self._site.types):
            raise EngineError("DataFusion's Python aggregates do not take ORDER BY")
        if rows := len(values[0]):
            call, columns = self._site.bind(values)
            self._keep_constants([values[index][:1] for index in self._site.constants])
            self._add(call.fold(_states([]), columns, rows).to_list())

    def merge(self, states: list[pa.Array]) -> None:
        for row, saved in enumerate(states[0].to_pylist()):
            if saved is not None:
                self._keep_constants([column[row : row + 1] for column in states[1:]])
                self._add([saved])

    def state(self) -> list[pa.Scalar]:
        self._compact()
        if not self._saved:
            types = (self._site.types[index] for index in self._site.constants)
            return [pa.scalar(None, data_type) for data_type in (pa.large_binary(), *types)]
        constants = (self._constants_only[index][0] for index in self._site.constants)
        return [pa.scalar(self._saved[0], pa.large_binary()), *constants]

    def evaluate(self) -> pa.Scalar:
        if self._site.constants and not self._saved and not self._site.refusal:
            name = self._site.function.name
            raise EngineError(
                f"{name} got no rows, so DataFusion passed it no constants; "
                f"give them to {name}.datafusion_udf(TYPE, CONSTANT, ...) and register that"
            )
        self._compact()
        return pa.array(self._fold(finish=True))[0]

    def _keep_constants(self, constants: Sequence[pa.Array]) -> None:
        for index, value in zip(self._site.constants, constants, strict=True):
            if len(self._constants_only[index]) and not self._constants_only[index].equals(value):
                name = self._site.function.name
                raise ArgumentError(f"argument {index + 1} of {name} must be a constant")
            self._constants_only[index] = value

    def _add(self, saved: list[bytes]) -> None:
        self._saved += saved
        # Merging only once the rest outweigh the first keeps a growing state's cost linear.
        if len(self._saved) % 16 == 0 and sum(map(len, self._saved[1:])) >= len(self._saved[0]):
            self._compact()

    def _compact(self) -> None:
        if len(self._saved) > 1:
            self._saved = self._fold(finish=False).to_list()

    def _fold(self, *, finish: bool) -> Column:
        call, columns = self._site.bind(self._constants_only)
        return call.fold(_states(self._saved), columns, 0, finish=finish)


def _states(saved: Sequence[bytes]) -> Column:
    return Column(pa.array(saved, pa.large_binary()))
