import shutil

import pytest

DISABLED = "disabled by configuration"


@pytest.fixture
def folders(tmp_path, empty):
    """An allowed folder and a forbidden one, each with a plugin and a side file."""
    for name in ["allowed", "forbidden"]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "lookup.txt").write_text(f"key={name}\n")
        shutil.copy(empty.plugin("grace"), tmp_path / name)
    return tmp_path / "allowed", tmp_path / "forbidden"


def lock_down(database, allowed):
    database.rows(f"SET allowed_directories = ['{allowed}']; SET enable_external_access = false")


def test_plugins_and_added_files_obey_allowed_directories(empty, folders):
    allowed, forbidden = folders
    lock_down(empty, allowed)
    for path in [forbidden / "grace.wasm", allowed / "../forbidden/grace.wasm"]:
        assert DISABLED in empty.error("CALL wasm_udf_load(?)", str(path))
    load = "CALL wasm_udf_load(?, files := [?])"
    assert DISABLED in empty.error(load, str(allowed / "grace.wasm"), str(forbidden / "lookup.txt"))
    empty.rows(load, str(allowed / "grace.wasm"), str(allowed / "lookup.txt"))
    assert empty.value("SELECT grace(31)") == 33


def test_side_files_obey_allowed_directories(empty, folders):
    allowed, forbidden = folders
    empty.load("conformance")
    empty.rows(
        f"""PREPARE earlier AS SELECT cf_lookup(k, '{forbidden}/lookup.txt')
            FROM (VALUES ('key'), ('x')) t(k)"""
    )
    assert empty.rows("EXECUTE earlier") == [("forbidden",), (None,)]
    lock_down(empty, allowed)
    assert empty.value("SELECT cf_lookup('key', ?)", str(allowed / "lookup.txt")) == "allowed"
    assert DISABLED in empty.error("SELECT cf_lookup('key', ?)", str(forbidden / "lookup.txt"))
    assert DISABLED in empty.error("EXECUTE earlier")


def test_without_external_access_only_bytes_load(empty):
    empty.rows("SET enable_external_access = false")
    assert DISABLED in empty.error("CALL wasm_udf_load(?)", str(empty.plugin("grace")))
    empty.rows("CALL wasm_udf_load(?)", empty.plugin("grace").read_bytes())
    assert empty.value("SELECT grace(31)") == 33


def test_a_plugin_gets_a_file_of_its_own_choosing_only_if_added(empty, folders, monkeypatch):
    allowed, _ = folders
    monkeypatch.chdir(allowed)
    empty.load("conformance")
    assert "has not been added" in empty.error("SELECT cf_fixed_lookup('key')")
    empty.load("conformance", f"files := ['{allowed}/lookup.txt']")
    assert empty.value("SELECT cf_fixed_lookup('key')") == "allowed"
    empty.load("conformance", "file_contents := {'lookup.txt': encode('key=thé')}")
    assert empty.value("SELECT cf_fixed_lookup('key')") == "thé"


def test_an_aggregate_gets_added_files_only(empty, folders):
    path = folders[0] / "lookup.txt"
    empty.load("conformance", f"files := ['{path}']")
    query = "SELECT cf_count_listed(line, ?) FROM (VALUES ('key=allowed'), ('x')) t(line)"
    assert empty.value(query, "lookup.txt") == 1
    assert "`files` option" in empty.error(query, str(path))


def test_a_side_file_over_the_limit_is_refused(empty, folders):
    path = folders[0] / "lookup.txt"
    empty.load("conformance", "side_file_size := 5")
    assert "`side_file_size`" in empty.error("SELECT cf_lookup('key', ?)", str(path))
    load = "CALL wasm_udf_load(?, side_file_size := 5, files := [?])"
    assert "`side_file_size`" in empty.error(load, str(empty.plugin("grace")), str(path))


def test_a_locked_configuration_locks_limits_and_options(empty):
    empty.load("conformance", "memory := '32MiB'")
    empty.rows("SET lock_configuration = true")
    path = str(empty.plugin("conformance"))
    for options in ["prefix := 'other', memory := '2GiB'", "null_on_error := true"]:
        assert "lock_configuration" in empty.error(f"CALL wasm_udf_load(?, {options})", path)
    empty.load("conformance")
    assert "`memory`" in empty.error("SELECT cf_allocate(64)")
    empty.load("grace")
    assert empty.value("SELECT grace(31)") == 33
