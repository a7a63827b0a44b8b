"""What a case is made of."""

from dataclasses import dataclass, field
from enum import Enum, auto

import pyarrow as pa


class Shape(Enum):
    """The query around the call."""

    SELECT = auto()
    CASE = auto()  # only where `keep`, else NULL
    WHERE = auto()  # only where `keep`
    WHOLE = auto()  # an aggregate over all rows
    GROUPED = auto()  # by `key`, in its order
    FILTER = auto()  # over the rows where `keep`
    DISTINCT = auto()
    RUNNING = auto()  # a window over all rows so far
    SLIDING = auto()  # a window over each row and the one before
    LATERAL = auto()  # a table function; gives (input row, column, ...) in that order


@dataclass(frozen=True)
class Folded:
    """A constant that the engine must work out: `1 + 1`, `-1` or `CAST(NULL AS INT)`."""

    sql: str
    value: int | None


@dataclass(frozen=True)
class Setup:
    """How the plugin is loaded. Each setup has a prefix of its own, so they share a session."""

    prefix: str
    files: tuple[str, ...] = ()
    null_on_error: bool = False
    limits: tuple[tuple[str, str], ...] = ()


class Fails:
    """The query must fail with a message that holds each of `parts`."""

    def __init__(self, *parts: str, before_rows: bool = False):
        self.parts = parts
        self.before_rows = before_rows


@dataclass(frozen=True)
class Case:
    name: str
    function: str
    arguments: list
    """A pyarrow array is a column. Anything else is a constant."""
    expect: object
    """A pyarrow array, a list of plain values, a `Fails`, or a test of that list."""
    shape: Shape = Shape.SELECT
    setup: Setup = Setup("c")
    keep: list[bool] | None = None
    key: list[int] | None = None
    rows: int = 1
    """Used only if no argument is a column."""
    width: int = 1
    """A table function's columns."""
    after: "Case | None" = field(default=None, repr=False)
    """Runs first, in the same session."""

    def table(self) -> pa.Table:
        """The input: `id` from 0, `a0` for a column as first argument, and so on; `keep`; `k`."""
        columns = {f"a{i}": each for i, each in enumerate(self.arguments) if is_column(each)}
        rows = len(next(iter(columns.values()))) if columns else self.rows
        if self.keep:
            columns["keep"] = self.keep
        if self.key:
            columns["k"] = self.key
        return pa.table({"id": pa.array(range(rows), pa.int64()), **columns})


def is_column(argument) -> bool:
    return isinstance(argument, pa.Array | pa.ChunkedArray)


class Inexpressible(Exception):
    """The interface has no way to ask this, as a direct call has no `CASE`."""
