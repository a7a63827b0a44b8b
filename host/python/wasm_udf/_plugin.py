"""Loading plugins."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from . import _duckdb, _native
from ._errors import ArgumentError, InvalidPluginError, SettingError, SideFileError
from ._function import Function, Stats
from ._values import is_a

if TYPE_CHECKING:
    from typing_extensions import Unpack

_CHUNK_BYTES = 1 << 20
_BUNDLED = Path(__file__).with_name("plugins")

FilePath = str | os.PathLike[str]
Files = FilePath | Iterable[FilePath] | Mapping[str, FilePath | bytes]


class Limits(TypedDict, total=False):
    timeout: float
    memory: int | str
    total_memory: int | str
    plugin_size: int | str
    side_file_size: int | str


class Keywords(Limits, total=False):
    files: Files
    sha256: str | None
    null_on_error: bool
    threads: int | None


@dataclass(frozen=True)
class Settings:
    """The keywords of `load`, as other engines and other processes get them."""

    limits: dict[str, str]
    files: dict[str, bytes]
    null_on_error: bool
    threads: int | None


def load(
    source: FilePath | bytes,
    *,
    files: Files = (),
    sha256: str | None = None,
    null_on_error: bool = False,
    threads: int | None = None,
    **limits: Unpack[Limits],
) -> Plugin:
    """Load a plugin from the path or the bytes of its `.wasm` file.

    Args:
        files: The only side files that its functions can get: paths, which go by their base
            names, or a mapping from name to path or bytes. They are read now.
        sha256: Refuse a plugin with any other digest.
        null_on_error: A row on which a function returns an error gives NULL.
        threads: The most threads for one call. By default, one for each core.
        limits: `timeout` in seconds for one call into the plugin (30). `memory` for one instance
            (1 GiB), `total_memory` for all (half the machine's), `plugin_size` (64 MiB) and
            `side_file_size` (256 MiB), each in bytes or as text such as "512MiB".
    """
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise SettingError(f"the `threads` setting takes a whole number above 0, not {threads!r}")
    settings = {name: str(value) for name, value in limits.items()}
    source = source if isinstance(source, bytes | bytearray) else os.fspath(source)
    native = _native.Plugin(source, sha256, settings)
    contents = _read(files, native.side_file_size)
    return Plugin(native, Settings(settings, contents, null_on_error, threads))


def bundled(name: str, **keywords: Unpack[Keywords]) -> Plugin:
    """Load a plugin that comes with this package. The keywords are those of `load`."""
    if name not in bundled_names():
        known = ", ".join(bundled_names())
        raise InvalidPluginError(f"no bundled plugin is named {name!r}; they are {known}")
    return load(_BUNDLED / f"{name}.wasm", **keywords)


def bundled_names() -> list[str]:
    """The names that `bundled` takes."""
    return sorted(path.stem for path in _BUNDLED.glob("*.wasm"))


def _read(files: Files, limit: int) -> dict[str, bytes]:
    if isinstance(files, str | os.PathLike):
        files = [files]
    named = files.items() if isinstance(files, Mapping) else [(Path(f).name, f) for f in files]
    contents: dict[str, bytes] = {}
    for name, file in named:
        if name in contents:
            raise SideFileError(f"two files are named {name!r}; pass a dict to name them apart")
        if isinstance(file, bytes):
            contents[name] = file
            continue
        try:
            with open(file, "rb") as reader:
                # Any more than the limit is enough for the runtime to refuse it.
                chunks = iter(partial(reader.read, _CHUNK_BYTES), b"")
                contents[name] = b"".join(islice(chunks, limit // _CHUNK_BYTES + 1))
        except OSError as error:
            raise SideFileError(f"cannot read the side file {name!r}: {error}") from error
    return contents


class Plugin:
    """A loaded plugin; see `load`. Its functions are its attributes, whatever their case.

    `plugin["name"]` also finds a function by an alias, or one that a method here hides.
    """

    def __init__(self, native: _native.Plugin, settings: Settings) -> None:
        self._native = native
        self._settings = settings
        self._options = _native.Options(settings.files, settings.null_on_error)
        self._functions = {found.name: Function(self, found) for found in native.functions()}
        overviews = "\n".join(function._overview() for function in self)
        self.__doc__ = f"The plugin {self.name} {self.version}. Its functions:\n\n{overviews}"

    @property
    def name(self) -> str:
        """The name in its manifest."""
        return self._native.name

    @property
    def version(self) -> str:
        """The version in its manifest."""
        return self._native.version

    @property
    def sha256(self) -> str:
        """The digest of its file, in hexadecimal."""
        return self._native.sha256

    def register(self, engine: Any, *, prefix: str | None = None) -> list[str]:
        """Add every function to a DuckDB connection, a DataFusion context or a Spark session.

        The plugin's limits and files go with it. If a name is taken, nothing is added; with
        `prefix="t"`, `strip` becomes `t_strip`. Returns the names.
        """
        if is_a(engine, "duckdb", "DuckDBPyConnection"):
            return _duckdb.register(engine, self._native.content(), prefix, self._settings)
        if is_a(engine, "datafusion", "SessionContext"):
            from . import _datafusion

            return _datafusion.register(engine, self, prefix)
        if is_a(engine, "pyspark.sql", "SparkSession"):
            from . import _spark

            return _spark.register(
                engine,
                plugin=self._native.content(),
                prefix=prefix,
                files=self._settings.files,
                limits=self._settings.limits,
                null_on_error=self._settings.null_on_error,
            )
        raise ArgumentError(
            "register takes a DuckDB connection, a DataFusion SessionContext or a SparkSession, "
            f"not {type(engine).__qualname__}; pyarrow, Polars and pandas need no registering"
        )

    def stats(self) -> dict[str, Stats]:
        """What each function has used since the plugin was loaded."""
        return {function.name: function.stats() for function in self}

    def __getitem__(self, name: str) -> Function:
        return self._functions.get(name) or self._functions[self._native.function(name).name]

    def __getattr__(self, name: str) -> Function:
        if name.startswith("__") or name == "_functions":
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._functions

    def __iter__(self) -> Iterator[Function]:
        return iter(self._functions.values())

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._functions]

    def __repr__(self) -> str:
        return f"<wasm_udf.Plugin {self.name} {self.version}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._native.content(), self._settings)


def _unpickle(content: bytes, settings: Settings) -> Plugin:
    return Plugin(_native.Plugin(content, None, settings.limits), settings)
