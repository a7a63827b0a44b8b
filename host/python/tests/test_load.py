"""Loading, its keywords, and finding functions."""

import hashlib
import pickle
import pydoc
import subprocess
import sys

import pytest
import wasm_udf


def test_paths_and_bytes_load_and_can_be_pinned(plugin_path):
    content = plugin_path.read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    for source in (plugin_path, str(plugin_path), content):
        assert wasm_udf.load(source, sha256=digest).sha256 == digest
        with pytest.raises(wasm_udf.InvalidPluginError, match=digest):
            wasm_udf.load(source, sha256="0" * 64)


def test_what_is_no_plugin_is_refused(tmp_path):
    with pytest.raises(wasm_udf.InvalidPluginError, match=r"absent\.wasm"):
        wasm_udf.load(tmp_path / "absent.wasm")
    with pytest.raises(wasm_udf.InvalidPluginError, match="not a WebAssembly file"):
        wasm_udf.load(b"text")
    with pytest.raises(wasm_udf.InvalidPluginError, match=r"they are .*keywords"):
        wasm_udf.bundled("../text")


@pytest.mark.parametrize(
    "keywords", [{"timeout": 0}, {"memory": "lots"}, {"speed": 1}, {"threads": 0}]
)
def test_a_wrong_setting_is_named(keywords):
    with pytest.raises(wasm_udf.SettingError, match=next(iter(keywords))):
        wasm_udf.bundled("grace", **keywords)


def test_each_limit_has_its_exception(plugin_path):
    limited = wasm_udf.load(
        plugin_path, timeout=1, memory="32MiB", side_file_size=3, files={"lookup.txt": b"a=10"}
    )
    for call, kind, limit in [
        (lambda: limited.cf_loop(-1), wasm_udf.TimeLimitError, 1),
        (lambda: limited.cf_allocate(64), wasm_udf.MemoryLimitError, 32 << 20),
        (lambda: limited.cf_fixed_lookup("a"), wasm_udf.SizeLimitError, 3),
        (lambda: wasm_udf.load(plugin_path, plugin_size=100), wasm_udf.SizeLimitError, 100),
    ]:
        with pytest.raises(kind) as raised:
            call()
        assert raised.value.limit == limit


def test_files_are_read_at_load_and_pickled(plugin_path, tmp_path):
    file = tmp_path / "lookup.txt"
    file.write_text("a=1")
    forms = [file, str(file), [file], {"lookup.txt": file}, {"lookup.txt": b"a=1"}]
    plugins = [wasm_udf.load(plugin_path, files=files) for files in forms]
    file.unlink()
    assert [plugin.cf_fixed_lookup("a") for plugin in plugins] == ["1"] * len(forms)
    assert pickle.loads(pickle.dumps(plugins[0].cf_fixed_lookup))("a") == "1"


def test_missing_or_twin_files_are_refused(tmp_path):
    file = tmp_path / "terms.txt"
    with pytest.raises(wasm_udf.SideFileError, match=r"terms\.txt"):
        wasm_udf.bundled("grace", files=[file])
    file.touch()
    with pytest.raises(wasm_udf.SideFileError, match="two files"):
        wasm_udf.bundled("grace", files=[file, file])


def test_a_pickle_keeps_its_settings_in_another_process(plugin_path):
    plugin = wasm_udf.load(plugin_path, null_on_error=True, memory="32MiB")
    script = """
import pickle, sys
plugin = pickle.load(sys.stdin.buffer)
assert plugin.cf_fail(-1) is None
plugin.cf_allocate(64)
"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, input=pickle.dumps(plugin), capture_output=True, check=False)
    assert b"MemoryLimitError" in done.stderr


def test_functions_are_found_in_any_case_and_by_alias(cf):
    assert cf.cf_add is cf.CF_ADD is cf["com.example.conformance.Add"]
    assert "cf_add" in dir(cf)
    assert "CF_ADD" in cf
    assert not hasattr(cf, "absent")
    with pytest.raises(wasm_udf.UnknownFunctionError, match="absent"):
        cf["absent"]


def test_help_shows_the_plugins_own_docs(cf):
    page = pydoc.render_doc(cf.cf_add, renderer=pydoc.plaintext)
    assert "cf_add(a bigint, b bigint) -> bigint" in page
    assert "so cf_add never fails" in page
    assert "cf_mean(value) gives the mean" in pydoc.render_doc(cf, renderer=pydoc.plaintext)


def test_stats_count_rows_and_instances(plugin_path):
    plugin = wasm_udf.load(plugin_path)
    plugin.cf_mean([1, 2, 3])
    stats = plugin.stats()
    assert (stats["cf_mean"].rows, stats["cf_mean"].instances) == (3, 1)
    assert min(stats["cf_mean"]) > 0
    assert max(stats["cf_add"]) == 0


def test_the_type_stub_matches_the_native_module(tmp_path):
    command = [
        sys.executable,
        "-m",
        "mypy.stubtest",
        "--mypy-config-file=mypy.ini",
        "wasm_udf._native",
    ]
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = skip\nignore_errors = True\n")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_a_high_file_limit_allocates_nothing(tmp_path):
    (tmp_path / "terms.txt").write_text("darn")
    keywords = wasm_udf.bundled("keywords", files=[tmp_path / "terms.txt"], side_file_size="1TiB")
    assert keywords.cleaner("darn") == "****"
