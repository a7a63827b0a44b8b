"""Calls a text function of a plugin with PyPI's wasmtime, and none of this project's host code.

Usage: python call.py target/plugins/text.wasm strip '  one ' 'two  '

It shows the call order and buffer layouts of docs/contract.md. A host for plugins that it does not
trust must also set limits and check what they return.
"""

import os
import sys
import time
from itertools import accumulate, pairwise
from types import SimpleNamespace as Record
from typing import Any

from wasmtime import Engine, Store
from wasmtime.component import Component, Linker, Variant


def main(path: str, name: str, *texts: str) -> None:
    engine = Engine()
    store, linker, component = Store(engine), Linker(engine), Component.from_file(engine, path)
    linker.define_unknown_imports_as_traps(component)

    def call(instance: Any, interface: str, function: str, *arguments: Any) -> Any:
        exports = instance.get_export_index(store, f"wasm-udf:plugin/{interface}@1.0.0")
        export = instance.get_func(store, instance.get_export_index(store, function, exports))
        result = export(store, *arguments)
        export.post_return(store)
        if hasattr(result, "message"):
            sys.exit(result.message)
        return result

    manifest = call(linker.instantiate(store, component), "plugin", "describe")
    index, function = next(
        (index, function)
        for index, function in enumerate(manifest.functions)
        if function.name == name and len(function.parameters) == 1
    )

    instance = linker.instantiate(store, component)
    text_type = getattr(function.parameters[0], "data-type")
    argument = Record(**{"data-type": text_type}, value=None)  # `column`, the case with no payload
    settings = {"null-on-error": False, "seed": os.urandom(32), "now": time.time_ns() // 1000}
    use = Record(function=index, arguments=[argument], files=[], properties=[], **settings)
    call(instance, "plugin", "initialize", use)

    rows = [text.encode() for text in texts]
    while rows:
        data = Record(offsets=[0, *accumulate(map(len, rows))], data=b"".join(rows))
        node = Record(length=len(rows), validity=None, values=Variant("bytes", data))
        [result] = call(instance, "scalars", "evaluate", Record(rows=len(rows), nodes=[node]))
        for value in read(result.values, rows):
            print(value.decode())
        rows = rows[result.length :]  # A guest may stop early.


def read(values: Any, rows: list[bytes]) -> list[bytes]:
    if values.tag == "slices":
        bounds = values.payload.bounds
        parts = zip(rows, bounds[::2], bounds[1::2], strict=False)
        return [row[start : start + length] for row, start, length in parts]
    return [values.payload.data[start:end] for start, end in pairwise(values.payload.offsets)]


if __name__ == "__main__":
    main(*sys.argv[1:])
