"""Registering a plugin in DuckDB, through the bundled extension."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ._errors import EngineError, NameClashError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from ._plugin import Settings


def duckdb_extension() -> Path:
    """The path of the bundled DuckDB extension, for `LOAD`."""
    return Path(__file__).with_name("wasm_udf.duckdb_extension")


def register(
    connection: DuckDBPyConnection, plugin: bytes, prefix: str | None, settings: Settings
) -> list[str]:
    """Load the extension and the plugin, and return the names of its functions."""
    import duckdb

    # On a cursor of its own, a refusal does not abort the user's transaction.
    with connection.cursor() as cursor:
        _load_extension(cursor)
        try:
            rows = cursor.execute(
                """
                SELECT DISTINCT name, lateral_macro FROM wasm_udf_load(
                    $plugin, prefix := $prefix, null_on_error := $null_on_error,
                    limits := map($limit_names::VARCHAR[], $limit_values::VARCHAR[]),
                    file_contents := map($file_names::VARCHAR[], $file_contents::BLOB[])
                )
                """,
                {
                    "plugin": plugin,
                    "prefix": prefix,
                    "null_on_error": settings.null_on_error,
                    "limit_names": list(settings.limits),
                    "limit_values": list(settings.limits.values()),
                    "file_names": list(settings.files),
                    "file_contents": list(settings.files.values()),
                },
            ).fetchall()
        except duckdb.Error as error:
            # Only text crosses DuckDB's C API.
            kind = NameClashError if "`prefix` option" in str(error) else EngineError
            raise kind(str(error)) from error
    # In a database file, a lateral call needs a macro that lasts as long as the connection.
    for _, macro in rows:
        if macro:
            connection.execute(macro)
    return sorted({name for name, _ in rows})


def _load_extension(cursor: DuckDBPyConnection) -> None:
    import duckdb

    try:
        cursor.load_extension(str(duckdb_extension()))
    except duckdb.Error as error:
        setting = cursor.execute("SELECT current_setting('allow_unsigned_extensions')").fetchone()
        if setting == (False,):
            raise EngineError(
                "this DuckDB connection does not allow unsigned extensions, and wasm-udf's is one; "
                'connect with duckdb.connect(config={"allow_unsigned_extensions": True})'
            ) from error
        raise EngineError(f"DuckDB cannot load the wasm-udf extension: {error}") from error
