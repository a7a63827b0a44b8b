from pathlib import Path

import pytest
import wasm_udf

TARGET = Path(__file__).parents[3] / "target"


@pytest.fixture(scope="session")
def plugin_path():
    return TARGET / "test-plugins/conformance.wasm"


@pytest.fixture(scope="session")
def cf(plugin_path):
    """The conformance plugin, with default settings but for threads that one core would lack."""
    return wasm_udf.load(plugin_path, threads=4)
