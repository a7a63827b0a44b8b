import hashlib
import subprocess
import sys
import threading

import pytest


def test_a_loaded_plugin_answers_and_is_listed(empty):
    assert empty.rows("FROM wasm_udf_functions()") == []
    loaded = empty.load("grace")
    assert empty.rows("SELECT grace(31), GRACE(20), grace(NULL)") == [(33, 20, None)]
    assert empty.rows("FROM wasm_udf_functions()") == loaded


def test_the_listing_uses_the_registered_name(empty):
    empty.load("conformance", "prefix := 'p'")
    listed = empty.rows(
        """SELECT kind, signature, summary, details, plugin, sha256
           FROM wasm_udf_functions() WHERE name = 'p_cf_add'"""
    )
    assert listed == [
        (
            "scalar",
            "p_cf_add(a bigint, b bigint) -> bigint",
            "p_cf_add(a, b) adds two integers.",
            "The sum wraps around, so p_cf_add never fails.",
            "conformance",
            hashlib.sha256(empty.plugin("conformance").read_bytes()).hexdigest(),
        )
    ]


def test_a_plugin_loads_from_bytes_and_can_be_pinned(empty):
    content = empty.plugin("grace").read_bytes()
    assert "not the pinned" in empty.error("CALL wasm_udf_load(?, sha256 := ?)", content, "0" * 64)
    empty.rows("CALL wasm_udf_load(?, sha256 := ?)", content, hashlib.sha256(content).hexdigest())
    assert empty.value("SELECT grace(32)") == 33


def test_loading_again_only_replaces_the_options(empty):
    first = empty.load("conformance")
    assert "-1 is negative" in empty.error("SELECT cf_fail(-1)")
    assert empty.load("conformance", "null_on_error := true") == first
    assert empty.rows("FROM wasm_udf_functions()") == first
    assert empty.value("SELECT cf_fail(-1)") is None


def test_threads_can_load_the_same_plugin_at_once(empty):
    answers = []

    def load():
        with empty.connection.cursor() as cursor:
            cursor.execute("CALL wasm_udf_load(?)", [str(empty.plugin("grace"))]).fetchall()
            answers.append(cursor.execute("SELECT grace(31)").fetchall())

    threads = [threading.Thread(target=load) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answers == [[(33,)]] * 4


def test_databases_do_not_share_plugins(connect):
    one, other = connect(), connect()
    one.load("grace")
    assert "grace does not exist" in other.error("SELECT grace(31)")


def test_explain_and_prepare_load_nothing(empty):
    call = f"FROM wasm_udf_load('{empty.plugin('grace')}')"
    empty.rows(f"EXPLAIN {call}")
    empty.rows(f"PREPARE later AS {call}")
    assert empty.rows("FROM wasm_udf_functions()") == []
    empty.rows("EXECUTE later")
    assert empty.value("SELECT grace(31)") == 33


def test_a_clash_with_a_built_in_refuses_the_whole_plugin(empty):
    message = empty.error("CALL wasm_udf_load(?)", str(empty.plugin("duckdb_edges")))
    for taken in ["`upper`", "`range`", "`median`", "`coalesce`", "`ifnull`", "`prefix`"]:
        assert taken in message
    assert empty.rows("FROM wasm_udf_functions()") == []
    assert empty.value("SELECT upper('a')") == "A"
    empty.load("duckdb_edges", "prefix := 'e'")
    assert empty.rows("SELECT upper('a'), e_upper('a')") == [("A", "not DuckDB's a")]


def test_a_clash_with_a_macro_or_another_build_is_refused(empty):
    empty.rows("CREATE MACRO mine_Grace(x) AS x")
    path = str(empty.plugin("grace"))
    assert "`mine_grace` exists" in empty.error("CALL wasm_udf_load(?, prefix := 'mine')", path)
    empty.load("grace")
    custom_section = b"\x00\x02\x01x"
    rebuilt = empty.plugin("grace").read_bytes() + custom_section
    assert "`grace` exists" in empty.error("CALL wasm_udf_load(?)", rebuilt)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'missing.wasm'", "cannot read the plugin `missing.wasm`"),
        ("'.'", "cannot read the plugin `.`"),
        ("'text'::BLOB", "not a WebAssembly file"),
        ("NULL", "path as VARCHAR, or its bytes as BLOB"),
        ("NULL::VARCHAR", "path as VARCHAR, or its bytes as BLOB"),
        ("7", "path as VARCHAR, or its bytes as BLOB"),
        ("'GRACE', prefix := 'a\"; DROP'", "must be ASCII letters"),
        ("'GRACE', timeout := 'soon'", "number of seconds"),
        ("'GRACE', limits := {speed: 1}", "no limit is named `speed`"),
        ("'GRACE', limits := {timeout: NULL}", "holds a NULL"),
        ("'GRACE', plugin_size := 100", "`plugin_size` setting"),
        ("'GRACE', files := ['missing.txt']", "cannot read the side file `missing.txt`"),
        ("'GRACE', files := [NULL]", "holds a NULL"),
        ("'GRACE', files := ['GRACE', 'GRACE']", "two added files are named `grace.wasm`"),
    ],
)
def test_a_bad_load_names_its_cause(db, arguments, message):
    arguments = arguments.replace("GRACE", str(db.plugin("grace")))
    assert message in db.error(f"CALL wasm_udf_load({arguments})")


@pytest.mark.parametrize(
    "options", ["timeout := 0.3, memory := '32MiB'", "limits := {timeout: 0.3, memory: '32MiB'}"]
)
def test_limits_reach_the_plugin(empty, options):
    empty.load("conformance", options)
    assert "`timeout`" in empty.error("SELECT cf_loop(i) FROM range(-1, 0) t(i)")
    assert "`memory`" in empty.error("SELECT cf_allocate(64)")


def test_the_file_is_free_and_unchanged_once_the_connection_closes(connect, tmp_path):
    path = tmp_path / "data.duckdb"
    database = connect(path)
    database.load("conformance")
    database.rows("CREATE TABLE t AS SELECT cf_mean(cf_add(i, 1)) AS mean FROM range(3) t(i)")
    database.rows("PREPARE kept AS SELECT cf_counter(i) FROM range(3) t(i); EXECUTE kept")
    database.connection.close()

    assert not path.with_suffix(".duckdb.wal").exists()
    script = """if True:
        import duckdb, sys
        sql = "SELECT mean, (SELECT count(*) FROM duckdb_functions() WHERE NOT internal) FROM t"
        print(duckdb.connect(sys.argv[1]).sql(sql).fetchall())"""
    assert (
        subprocess.check_output([sys.executable, "-c", script, path], text=True) == "[(2.0, 0)]\n"
    )

    again = connect(path, read_only=True)
    again.load("conformance")
    assert again.value("SELECT cf_add(mean, 1) FROM t") == 3


def test_a_plugin_loads_after_the_connection_that_loaded_the_extension_closes(connect, tmp_path):
    first, second = connect(tmp_path / "data.duckdb"), connect(tmp_path / "data.duckdb")
    first.connection.close()
    second.load("grace")
    assert second.value("SELECT grace(31)") == 33
