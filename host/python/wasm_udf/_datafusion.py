"""Registering a plugin in DataFusion's Python package.

Its Python functions have one fixed list of argument types, and are told nothing of the query. So
each batch gets a fresh instance, and constants arrive as columns.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import datafusion
import pyarrow as pa

from ._direct import constant
from ._errors import ArgumentError, EngineError
from ._native import Call, Column

if TYPE_CHECKING:
    from ._function import Function
    from ._plugin import Plugin

Udf = datafusion.ScalarUDF | datafusion.AggregateUDF

# DataFusion looks these up apart from the functions that a context lists.
_SYNTAX = {"unnest", "range", "generate_series"}

# The digest of the plugin behind each name, so that registering one again is harmless.
_OWNERS: WeakKeyDictionary[datafusion.SessionContext, dict[str, str]] = WeakKeyDictionary()


def register(context: datafusion.SessionContext, plugin: Plugin, prefix: str | None) -> list[str]:
    """Register each function, once for each number of arguments, and return the names."""
    taken = {*context.udfs(), *context.udafs(), *context.udwfs(), *_SYNTAX}
    owners = _OWNERS.setdefault(context, {})
    taken -= {name for name, owner in owners.items() if owner == plugin.sha256}
    udfs: dict[str, Udf] = {}
    named = plugin._native.names(prefix, taken)
    own = {name for name, _ in named}
    for name, native in named:
        function = plugin[native.name]
        for index, (count, types) in enumerate(sorted(_forms(function).items())):
            form_name = name if index == 0 else f"{name}_{count}"
            if index == 0 or form_name not in taken | own:
                udfs[form_name] = _automatic(function, types, count, form_name)
    for found in udfs.values():
        if isinstance(found, datafusion.AggregateUDF):
            context.register_udaf(found)
        else:
            context.register_udf(found)
    owners.update(dict.fromkeys(udfs, plugin.sha256))
    return sorted(udfs)


def udf(function: Function, arguments: Sequence[Any], name: str) -> Udf:
    """The function for these pyarrow types and constants."""
    site = _Site(function, arguments)
    if not site.types:
        raise ArgumentError("DataFusion needs one pyarrow type or more among the arguments")
    empty = [Column(pa.nulls(0, data_type)) for data_type in site.types]
    result = None
    if len(empty) == len(arguments):
        result = function._native.result_of(empty)
    if result is None:
        result = site.bind([pa.nulls(0, data_type) for data_type in site.types])[0].empty()
    return _wrap(site, pa.array(result).type, name)


def _forms(function: Function) -> dict[int, list[pa.DataType] | None]:
    """The parameter types for each number of arguments; None if they depend on the call."""
    forms: dict[int, list[pa.DataType] | None] = {}
    for overload in function._native.overloads():
        parameters = overload["parameters"]
        for count in _counts([parameter["is_optional"] for parameter in parameters]):
            types = [_in_nanoseconds(pa.array(p["empty"]).type) for p in parameters[:count]]
            is_fixed = count > 0 and not any(p["is_generic"] for p in parameters[:count])
            forms[count] = types if is_fixed and forms.get(count, types) == types else None
    return forms


def _counts(is_optional: Sequence[bool]) -> Iterator[int]:
    yield from (index for index, optional in enumerate(is_optional) if optional)
    yield len(is_optional)


def _in_nanoseconds(data_type: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(data_type):
        return pa.timestamp("ns", data_type.tz)
    return pa.time64("ns") if pa.types.is_time(data_type) else data_type


def _declared(parameter: pa.DataType) -> pa.DataType:
    """A type that DataFusion casts to without loss, leaving the checks to the runtime."""
    if pa.types.is_integer(parameter) and parameter != pa.uint64():
        return pa.int64()
    if pa.types.is_floating(parameter):
        return pa.float64()
    if pa.types.is_string(parameter) or pa.types.is_decimal(parameter):
        return pa.string_view()
    if pa.types.is_binary(parameter):
        return pa.binary_view()
    return _within_list(parameter) if pa.types.is_list(parameter) else parameter


def _within_list(part: pa.DataType) -> pa.DataType:
    """DataFusion casts any list to any other, and would drop a fraction at any depth."""
    if pa.types.is_list(part):
        return pa.list_(_within_list(part.value_type))
    if pa.types.is_struct(part):
        return pa.struct([member.with_type(_within_list(member.type)) for member in part])
    if pa.types.is_map(part):
        return pa.map_(_within_list(part.key_type), _within_list(part.item_type))
    return pa.string_view() if pa.types.is_integer(part) else _declared(part)


def _automatic(function: Function, types: list[pa.DataType] | None, count: int, name: str) -> Udf:
    if types is not None:
        declared = [_declared(data_type) for data_type in types]
        result = function._native.result_of([Column(pa.nulls(0, each)) for each in declared])
        if result is not None:
            return _wrap(_Site(function, declared), pa.array(result).type, name)
    refusal = (
        f"{function._plugin.name}.{function.name}: DataFusion's Python package needs one fixed "
        f"list of argument types; choose it with {function.name}.datafusion_udf(TYPE, ...) and "
        f"register that. The signatures are {'; '.join(function.signatures)}"
    )
    # DataFusion casts nearly anything to text, so that the call reaches the refusal.
    site = _Site(function, [pa.string()] * count, refusal)
    return _wrap(site, pa.list_(pa.string()) if function.kind == "table" else pa.string(), name)


def _wrap(site: _Site, result: pa.DataType, name: str) -> Udf:
    function = site.function
    volatility = "volatile" if function._native.is_volatile else "stable"
    if function.kind != "aggregate":
        return datafusion.udf(partial(site.evaluate, result), site.types, result, volatility, name)
    state = [pa.large_binary(), *(site.types[index] for index in site.constants)]
    return datafusion.udaf(partial(_Accumulator, site), site.types, result, state, volatility, name)


@dataclass
class _Site:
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


class _Accumulator(datafusion.Accumulator):
    """One group, as saved states: there may be too many groups to give each an instance."""

    def __init__(self, site: _Site) -> None:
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
