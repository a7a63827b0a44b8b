from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict, final, type_check_only

from typing_extensions import Self

__all__ = ["Call", "Column", "Function", "Options", "Plugin", "Rows"]

@type_check_only
class Parameter(TypedDict):
    empty: Column
    is_generic: bool
    is_optional: bool

@type_check_only
class Overload(TypedDict):
    text: str
    summary: str
    details: str
    variadic: bool
    parameters: list[Parameter]

@final
class Column:
    def __new__(cls, source: object, *, constant: bool = False) -> Self: ...
    def __len__(self) -> int: ...
    def chunks(self) -> list[Column]: ...
    def to_list(self) -> list[Any]: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

@final
class Plugin:
    name: str
    version: str
    sha256: str
    side_file_size: int
    def __new__(
        cls, source: bytes | str | PathLike[str], sha256: str | None, settings: Mapping[str, str]
    ) -> Self: ...
    def content(self) -> bytes: ...
    def functions(self) -> list[Function]: ...
    def function(self, name: str) -> Function: ...
    def names(self, prefix: str | None, taken: set[str]) -> list[tuple[str, Function]]: ...

@final
class Options:
    def __new__(cls, contents: Mapping[str, bytes], null_on_error: bool) -> Self: ...

@final
class Function:
    name: str
    aliases: list[str]
    kind: Literal["scalar", "table", "aggregate"]
    is_volatile: bool
    def overloads(self) -> list[Overload]: ...
    def needs_constant(self, index: int, count: int) -> bool: ...
    def column_of(self, values: Sequence[object], index: int, count: int) -> Column: ...
    def result_of(self, arguments: Sequence[Column]) -> Column | None: ...
    def stats(self) -> tuple[int, int, float, int, int]: ...

@final
class Call:
    def __new__(
        cls,
        function: Function,
        options: Options,
        arguments: Sequence[object],
        *,
        views: bool = False,
    ) -> Self: ...
    def empty(self) -> Column: ...
    def evaluate(self, columns: Sequence[Column], rows: int, threads: int) -> Column: ...
    def rows(self) -> Rows: ...
    def reduce(self, columns: Sequence[Column], rows: int, threads: int) -> Column: ...
    def fold(
        self, states: Column, columns: Sequence[Column], rows: int, *, finish: bool = False
    ) -> Column: ...

@final
class Rows:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Column: ...
