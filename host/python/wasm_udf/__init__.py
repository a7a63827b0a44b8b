"""Run sandboxed WebAssembly functions on plain values, pyarrow, Polars and pandas, and in
DuckDB, DataFusion and Spark.

>>> import wasm_udf
>>> text = wasm_udf.bundled("text")
>>> text.strip(" a ")
'a'
"""

from ._duckdb import duckdb_extension
from ._errors import (
    ArgumentError,
    ConversionError,
    EngineError,
    Error,
    FunctionError,
    InvalidOutputError,
    InvalidPluginError,
    LimitError,
    MemoryLimitError,
    NameClashError,
    PanicError,
    SettingError,
    SideFileError,
    SizeLimitError,
    TimeLimitError,
    TrapError,
    UnknownFunctionError,
)
from ._function import Function, Stats
from ._plugin import Plugin, bundled, bundled_names, load
from ._values import Interval

__all__ = [
    "ArgumentError",
    "ConversionError",
    "EngineError",
    "Error",
    "Function",
    "FunctionError",
    "Interval",
    "InvalidOutputError",
    "InvalidPluginError",
    "LimitError",
    "MemoryLimitError",
    "NameClashError",
    "PanicError",
    "Plugin",
    "SettingError",
    "SideFileError",
    "SizeLimitError",
    "Stats",
    "TimeLimitError",
    "TrapError",
    "UnknownFunctionError",
    "bundled",
    "bundled_names",
    "duckdb_extension",
    "load",
]
