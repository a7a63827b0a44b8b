"""Registering a plugin in DataFusion's Python package, which fixes argument types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import datafusion
import pyarrow as pa

from ._datafusion_calls import Accumulator, Site
from ._errors import ArgumentError
from ._native import Column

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
    site = Site(function, arguments)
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
            return _wrap(Site(function, declared), pa.array(result).type, name)
    refusal = (
        f"{function._plugin.name}.{function.name}: DataFusion's Python package needs one fixed "
        f"list of argument types; choose it with {function.name}.datafusion_udf(TYPE, ...) and "
        f"register that. The signatures are {'; '.join(function.signatures)}"
    )
    # DataFusion casts nearly anything to text, so that the call reaches the refusal.
    site = Site(function, [pa.string()] * count, refusal)
    return _wrap(site, pa.list_(pa.string()) if function.kind == "table" else pa.string(), name)


def _wrap(site: Site, result: pa.DataType, name: str) -> Udf:
    function = site.function
    volatility = "volatile" if function._native.is_volatile else "stable"
    if function.kind != "aggregate":
        return datafusion.udf(partial(site.evaluate, result), site.types, result, volatility, name)
    state = [pa.large_binary(), *(site.types[index] for index in site.constants)]
    return datafusion.udaf(partial(Accumulator, site), site.types, result, state, volatility, name)
