"""Both ways to install, each into a fresh virtual environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

WITHOUT_ENGINES = """
import datetime, decimal, importlib.util, pathlib, sys, wasm_udf
assert not any(map(importlib.util.find_spec, ["pyarrow", "polars", "pandas", "duckdb", "numpy"]))
package = pathlib.Path(wasm_udf.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
assert wasm_udf.bundled("text").strip(" a ") == "a"
values = [{"day": datetime.date(2020, 1, 2), "price": decimal.Decimal("1.50")}]
assert wasm_udf.bundled("collections").collect(values) == values
"""


def run(*command, cwd, **variables):
    return subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True, check=False
    )


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def python(tmp_path):
    venv.create(tmp_path / "venv", with_pip=True, symlinks=True)
    yield tmp_path / "venv/bin/python"
    shutil.rmtree(tmp_path)


def check_installed(python, folder):
    succeed(python, "-c", WITHOUT_ENGINES, cwd=folder)
    # The engines are borrowed from the tests' own environment, not downloaded again.
    (packages,) = python.parents[1].glob("lib/*/site-packages")
    (packages / "engines.pth").write_text(sysconfig.get_path("purelib"))
    succeed(python, Path(__file__).with_name("manual.py"), cwd=folder)


def test_the_wheel_runs_the_manual(python, tmp_path):
    (wheel,) = ROOT.glob("target/debug/wheels/*.whl")
    assert "-cp310-abi3-" in wheel.name
    succeed(python, "-m", "pip", "install", "--no-index", wheel, cwd=tmp_path)
    check_installed(python, tmp_path)


def commit_working_tree(repository):
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    succeed("git", "init", "--bare", repository, cwd=ROOT)
    succeed(*git, "add", "--all", cwd=ROOT)
    succeed(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test", cwd=ROOT)


def reusing_the_checkouts_build(folder):
    """Variables under which a clone compiles only the Python module, not Wasmtime or the plugins.

    Cargo goes by files' times, so a hook dates the clone's other files before the build.
    """
    hook = folder / "hooks/post-checkout"
    hook.parent.mkdir()
    hook.write_text(
        "#!/bin/sh\ngit ls-files -z . :!host/python | xargs -0 touch -ht 200001010000\n"
    )
    hook.chmod(0o755)
    return {
        "CARGO_TARGET_DIR": str(ROOT / "target"),
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "core.hooksPath",
        "GIT_CONFIG_VALUE_0": str(hook.parent),
    }


def test_a_git_url_runs_the_manual(python, tmp_path):
    repository = tmp_path / "wasm-udf.git"
    commit_working_tree(repository)
    packages = os.environ.get("WHEEL_PACKAGES", "--workspace --examples")
    settings = ["--config-settings=profile=dev", f"--config-settings=packages={packages}"]
    install = [python, "-m", "pip", "install", *settings, f"git+{repository.as_uri()}"]
    succeed(*install, cwd=tmp_path, **reusing_the_checkouts_build(tmp_path))
    shutil.rmtree(repository)
    check_installed(python, tmp_path)


def test_a_missing_wasm_target_names_the_command_that_adds_it(tmp_path):
    rustc = tmp_path / "rustc"
    rustc.write_text(
        f'#!/bin/sh\n[ "$2" = target-libdir ] && exec echo {tmp_path}/absent\nexec rustc "$@"\n'
    )
    rustc.chmod(0o755)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", ROOT]
    done = run(*pip, cwd=tmp_path, RUSTC=str(rustc))
    assert done.returncode != 0
    assert "rustup target add wasm32-unknown-unknown" in done.stderr
