"""Rule 7: loading a plugin never replaces a function."""

import duckdb
import pyarrow as pa
import pytest
import wasm_udf
from datafusion import SessionContext
from drivers import datafusion_rust
from model import Inexpressible
from session import TARGET
from support import SUPPORT
from test_cases import CLASHES

SHIPPED = sorted((TARGET / "plugins").glob("*.wasm"))
GRACE = TARGET / "plugins/grace.wasm"


def test_a_clash_is_refused_and_names_the_way_out(session):
    driver = session.driver
    # The same plugin with its function renamed, and with an empty custom section.
    built_in, twin = session.folder / "built_in.wasm", session.folder / "twin.wasm"
    built_in.write_bytes(GRACE.read_bytes().replace(b"grace", b"lower"))
    twin.write_bytes(GRACE.read_bytes() + b"\0\2\1x")
    driver.load(GRACE)
    if SUPPORT[CLASHES][driver.name] == "n/a":
        with pytest.raises(Inexpressible):
            driver.load(twin)
        return
    assert SUPPORT[CLASHES][driver.name] == "yes"
    for plugin, name in [(built_in, "lower"), (twin, "grace")]:
        with pytest.raises(Exception, match=f"(?s)`{name}`.*prefix"):
            driver.load(plugin)
    table = pa.table({"id": [0]})
    kept = driver.query("SELECT lower('A') AS a, grace(31) AS b FROM t", table)
    assert kept.to_pylist() == [{"a": "a", "b": 33}]
    driver.load(built_in, prefix="own")
    assert driver.query("SELECT own_lower(31) AS a FROM t", table).to_pylist() == [{"a": 33}]


def test_shipped_functions_clash_with_no_built_in_and_not_with_each_other():
    assert len(SHIPPED) > 1
    connection = duckdb.connect(config={"allow_unsigned_extensions": True})
    context, command = SessionContext(), datafusion_rust.Driver()
    for path in SHIPPED:
        plugin = wasm_udf.load(path)
        names = {function.name for function in plugin}
        assert names == set(plugin.register(connection))
        assert names <= set(plugin.register(context))
        command.load(path)
