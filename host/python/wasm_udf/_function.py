"""A plugin's function as a Python callable."""

from __future__ import annotations

import operator
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _direct, _native
from ._values import is_a

if TYPE_CHECKING:
    from ._plugin import Plugin


class Stats(NamedTuple):
    """What a function has used in this process, outside DuckDB and Spark."""

    calls: int
    """Calls into the plugin, each for a batch of rows."""
    rows: int
    """Rows that the plugin was given."""
    seconds: float
    """Time in those calls, summed over threads."""
    peak_memory: int
    """The most bytes that one instance held."""
    instances: int
    """Instances started."""


class Function:
    """One function of a plugin, with all its overloads. `help` on it shows the plugin's docs."""

    def __init__(self, plugin: Plugin, native: _native.Function) -> None:
        self._plugin = plugin
        self._native = native
        self.__name__ = self.name = native.name
        self.kind: Literal["scalar", "table", "aggregate"] = native.kind
        self.__doc__ = self._overview(details=True)

    @property
    def signatures(self) -> list[str]:
        """Each overload, as in `strip(text text) -> text`."""
        return [overload["text"] for overload in self._native.overloads()]

    def __call__(self, *arguments: Any) -> Any:
        """Run it on plain values, pyarrow arrays or Series; the result is of the same kind.

        Given a Polars expression, it returns one. Plain values beside columns are constants.
        """
        if _direct.is_plain(arguments) and self.kind == "scalar":
            return self._bind(arguments).evaluate((), 1, 1).to_list()[0]
        if any(is_a(argument, "polars", "Expr") for argument in arguments):
            return self.expr(*arguments)
        return _direct.call(self, arguments)

    def expr(self, *arguments: Any) -> Any:
        """The call as a Polars expression, even if no argument is one."""
        from . import _polars

        return _polars.expression(self, arguments)

    def datafusion_udf(self, *arguments: Any, name: str | None = None) -> Any:
        """A DataFusion `ScalarUDF` or `AggregateUDF` for one choice of argument types.

        Each argument is a pyarrow type, for a value that the query passes, or a constant, which
        the query leaves out. This reaches the overloads that `Plugin.register` cannot.
        """
        from . import _datafusion

        return _datafusion.udf(self, arguments, name or self.name)

    def stats(self) -> Stats:
        """What it has used since the plugin was loaded."""
        return Stats(*self._native.stats())

    def _bind(self, arguments: Sequence[object], *, views: bool = False) -> _native.Call:
        return _native.Call(self._native, self._plugin._options, arguments, views=views)

    def _overview(self, *, details: bool = False) -> str:
        parts = []
        for overload in self._native.overloads():
            text = overload["summary"] + (f"\n\n{overload['details']}" if details else "")
            text = textwrap.indent(text.strip().replace("_FUNC_", self.name), "    ")
            kind = "" if self.kind == "scalar" else f"  [{self.kind}]"
            parts.append(f"{overload['text']}{kind}\n{text}".rstrip())
        if details and self._native.aliases:
            parts.append(f"Aliases: {', '.join(self._native.aliases)}")
        return ("\n\n" if details else "\n").join(parts)

    def __repr__(self) -> str:
        return f"<wasm_udf.Function {self._plugin.name}.{self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self._plugin, self.name)
