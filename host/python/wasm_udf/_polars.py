"""Functions as Polars expressions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from ._direct import constant, is_column
from ._errors import ArgumentError, EngineError
from ._native import Call, Column

if TYPE_CHECKING:
    from ._function import Function

# The streaming engine hands out smaller batches than this, and already has a thread for each.
_WHOLE_COLUMN_ROWS = 300_000


class _Input:
    """Stands for an expression among a call's arguments."""


def to_column(series: pl.Series, *, constant: bool = False) -> Column:
    """The Series' data, not copied."""
    if series.dtype == pl.Object:
        raise ArgumentError(f"the Series {series.name!r} holds Python objects; give it a dtype")
    return Column(series, constant=constant)


def to_series(column: Column, name: str = "") -> pl.Series:
    """The column's data, in as many chunks."""
    try:
        return pl.concat(map(pl.Series, column.chunks()), rechunk=False).alias(name)
    except pl.exceptions.ComputeError as error:
        raise EngineError(f"Polars has no type for this result; use pyarrow: {error}") from error


def expression(function: Function, arguments: Sequence[Any]) -> pl.Expr:
    """The call as an expression, which is bound anew whenever Polars plans a query with it."""
    inputs: list[pl.Expr] = []
    template: list[object] = []
    for argument in arguments:
        if is_column(argument):
            argument = pl.lit(pl.Series(argument))
        if not isinstance(argument, pl.Expr):
            template.append(argument)
        elif _is_constant(argument):
            template.append(pl.select(argument).to_series())
        else:
            template.append(_Input)
            inputs.append(argument)
    if not inputs:
        # With only constants, something else must say how many rows there are.
        counts_rows = function.kind == "aggregate" or function._native.is_volatile
        inputs = [(pl.int_range(pl.len()) if counts_rows else pl.lit(True)).alias(function.name)]
    return pl.pipe_with_dtype(inputs, partial(_plan, function, template))


def _is_constant(expr: pl.Expr) -> bool:
    try:
        return expr.meta.is_scalar() and expr.meta.is_row_separable() and not expr.meta.root_names()
    except pl.exceptions.PolarsError:
        # It needs a schema, as selectors do.
        return False


def _plan(
    function: Function, template: Sequence[object], inputs: list[tuple[pl.Expr, pl.DataType]]
) -> pl.Expr:
    dtypes = (dtype for _, dtype in inputs)

    def bound(argument: object) -> object:
        if argument is _Input:
            return to_column(pl.Series(dtype=next(dtypes)))
        if isinstance(argument, pl.Series):
            return to_column(argument, constant=True)
        return constant(argument)

    call = function._bind([bound(argument) for argument in template], views=True)
    exprs = [expr for expr, _ in inputs]
    if function.kind == "aggregate":
        # All groups then arrive in one batch, a list each, rather than in a Python call each.
        members = (expr.alias(str(index)) for index, expr in enumerate(exprs))
        name = exprs[0].meta.output_name(raise_if_undetermined=False) or ""
        exprs = [pl.struct(members).implode().alias(name)]
    # Polars keeps an expression that can fail away from rows that `when` or an earlier filter
    # excludes. It does not know that of a Python function, but does of `list.get`.
    can_fail = pl.lit([True]).list.get(0)
    return pl.map_batches(
        [*exprs, can_fail],
        partial(_evaluate, function, call),
        to_series(call.empty()).dtype,
        is_elementwise=True,
    )


def _evaluate(
    function: Function, call: Call, inputs: Sequence[pl.Series], **_: object
) -> pl.Series:
    columns = [Column(series) for series in inputs[:-1]]
    rows = next((len(column) for column in columns if len(column) != 1), 1)
    is_whole = rows >= _WHOLE_COLUMN_ROWS or function.kind == "aggregate"
    threads = (function._plugin._settings.threads or pl.thread_pool_size()) if is_whole else 1
    return to_series(call.evaluate(columns, rows, threads), inputs[0].name)
