"""Registering a plugin in a running Spark session, through the bundled jar."""

from __future__ import annotations

import atexit
import functools
import hashlib
import io
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from ._errors import EngineError, NameClashError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

RUNTIME_JAR = Path(__file__).with_name("wasm-udf-jvm.jar")


def register(
    spark: SparkSession,
    *,
    plugin: bytes,
    prefix: str | None,
    files: Mapping[str, bytes],
    limits: Mapping[str, str],
    null_on_error: bool,
) -> list[str]:
    """Send the runtime, the plugin and its files by Spark's own means, and return the names."""
    from py4j.protocol import Py4JJavaError

    if type(spark).__module__.startswith("pyspark.sql.connect"):
        raise EngineError(
            "a Spark Connect client cannot register a plugin; start the server with the jar from "
            "`wasm-udf jar` and spark.sql.extensions=wasmudf.spark.Extension"
        )
    if not RUNTIME_JAR.exists():
        raise EngineError(
            "this wasm_udf package was built without its Java half; install the wheel that "
            "`make build` leaves in target/wheels"
        )
    sha256 = hashlib.sha256(plugin).hexdigest()
    spark.sql(f"ADD JAR {RUNTIME_JAR.as_uri()}")
    spark.sql(f"ADD JAR {_staged(f'{sha256}.jar', _plugin_jar(sha256, plugin)).as_uri()}")
    # Spark has one file of each name, and two plugins may both want a `terms.txt`.
    added = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    for name, content in files.items():
        spark.sql(f"ADD FILE {_staged(added[name], content).as_uri()}")
    settings = {**limits, "null_on_error": "true"} if null_on_error else dict(limits)
    try:
        return list(_registrar(spark).register(sha256, prefix or "", settings, added))
    except Py4JJavaError as error:
        message = error.java_exception.getMessage() or str(error.java_exception)
        kind = NameClashError if "`prefix` option" in message else EngineError
        raise kind(message) from error


def _plugin_jar(sha256: str, plugin: bytes) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w") as jar:
        jar.writestr(f"wasmudf/plugins/{sha256}.wasm", plugin)
    return content.getvalue()


@functools.cache
def _staging_folder() -> Path:
    """Executors that start later fetch from here, so it lasts as long as this process."""
    folder = tempfile.mkdtemp(prefix="wasm-udf-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _staged(name: str, content: bytes) -> Path:
    path = _staging_folder() / name
    if not path.exists():
        path.write_bytes(content)
    return path


def _registrar(spark: Any) -> Any:
    """A `wasmudf.spark.WasmUdf`. Py4J finds by name only classes that the JVM started with."""
    session = spark._jsparkSession
    loaded = session.sharedState().jarClassLoader().loadClass("wasmudf.spark.WasmUdf")
    arguments = spark.sparkContext._gateway.new_array(spark._jvm.java.lang.Object, 1)
    arguments[0] = session
    return loaded.getConstructors()[0].newInstance(arguments)
