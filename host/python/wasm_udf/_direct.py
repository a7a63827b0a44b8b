"""Calls that run at once, on plain values and on columns of any library."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._errors import ArgumentError
from ._native import Column
from ._values import is_a

if TYPE_CHECKING:
    from ._function import Function

_PLAIN = frozenset({type(None), bool, int, float, str, bytes, list, dict})


def is_plain(arguments: Sequence[object]) -> bool:
    """A quick test that holds for the commonest plain values."""
    return _PLAIN.issuperset(map(type, arguments))


def is_column(value: object) -> bool:
    """Whether it exports Arrow data."""
    return hasattr(type(value), "__arrow_c_stream__") or hasattr(type(value), "__arrow_c_array__")


def constant(value: Any) -> object:
    """A value that is no column, as `Call` takes it."""
    if is_a(value, "pyarrow", "Scalar"):
        import pyarrow as pa

        return Column(pa.repeat(value, 1), constant=True)
    return value


def call(function: Function, arguments: Sequence[Any]) -> Any:
    """Run the function, and give the result the kind of its first column."""
    sources = [argument for argument in arguments if is_column(argument)]
    bound, columns = [], []
    for index, argument in enumerate(arguments):
        if is_column(argument):
            columns.append(_import(argument))
        elif _holds_rows(function, arguments, index):
            columns.append(function._native.column_of(list(argument), index, len(arguments)))
        else:
            bound.append(constant(argument))
            continue
        bound.append(columns[-1])
    if len(lengths := {len(column) for column in columns} or {1}) > 1:
        raise ArgumentError(f"the columns differ in length: {sorted(lengths)} rows")
    _check_indexes([source for source in sources if is_a(source, "pandas", "Series")])

    scalars = (argument for argument in arguments if is_a(argument, "pyarrow", "Scalar"))
    model = next(itertools.chain(sources, scalars), None)
    call = function._bind(bound, views=_has_views(model))
    if function.kind == "table" and model is None:
        return itertools.chain.from_iterable(batch.to_list() for batch in call.rows())
    threads = function._plugin._settings.threads or _cores()
    if function.kind == "aggregate":
        return _value_like(model, call.reduce(columns, lengths.pop(), threads))
    result = call.evaluate(columns, lengths.pop(), threads)
    return _column_like(model, result) if sources else _value_like(model, result)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _holds_rows(function: Function, arguments: Sequence[object], index: int) -> bool:
    """For an aggregate a list is the rows, as for `sum`; otherwise it is one value."""
    return (
        function.kind == "aggregate"
        and type(arguments[index]) in (list, tuple, range)
        and not function._native.needs_constant(index, len(arguments))
    )


def _import(source: Any) -> Column:
    if is_a(source, "polars", "Series"):
        from . import _polars

        return _polars.to_column(source)
    return Column(source)


def _check_indexes(series: Sequence[Any]) -> None:
    if not all(other.index.equals(series[0].index) for other in series[1:]):
        raise ArgumentError(
            "the pandas Series have different indexes, so their rows may not belong together; "
            "align them first, with `a.align(b)` or `b.reindex(a.index)`"
        )


def _has_views(model: Any) -> bool:
    if is_a(model, "pyarrow", "Array") or is_a(model, "pyarrow", "ChunkedArray"):
        return str(model.type) in ("string_view", "binary_view")
    return is_a(model, "polars", "Series")


def _to_pyarrow(column: Column) -> Any:
    import pyarrow as pa

    return pa.chunked_array([pa.array(chunk) for chunk in column.chunks()])


def _column_like(model: Any, result: Column) -> Any:
    if is_a(model, "polars", "Series"):
        from . import _polars

        return _polars.to_series(result, model.name)
    if is_a(model, "pandas", "Series"):
        return _to_pandas(model, _to_pyarrow(result))
    if is_a(model, "pyarrow", "Array"):
        import pyarrow as pa

        try:
            return pa.array(result)
        except ValueError:
            # More text than one array holds. pyarrow's own functions then give chunks too.
            return _to_pyarrow(result)
    return _to_pyarrow(result) if type(model).__module__.startswith("pyarrow") else result


def _value_like(model: Any, result: Column) -> Any:
    is_pyarrow = type(model).__module__.startswith("pyarrow")
    return _to_pyarrow(result)[0] if is_pyarrow else result.to_list()[0]


def _to_pandas(model: Any, values: Any) -> Any:
    import pandas as pd

    # NumPy's types would turn integers with a NULL among them into floats.
    keeps_dtype = isinstance(model.dtype, pd.StringDtype) and values.type == "string"
    array = (
        model.dtype.__from_arrow__(values) if keeps_dtype else pd.arrays.ArrowExtensionArray(values)
    )
    return pd.Series(array, index=model.index, name=model.name, copy=False)
