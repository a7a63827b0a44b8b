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


def seed_target(target):
    """Lend the checkout's compiled dependencies to a build that must not change its files."""

    def link_or_copy(source, destination):
        is_library = source.endswith((".rlib", ".rmeta")) and "wasm_udf" not in Path(source).name
        (os.link if is_library else shutil.copy2)(source, destination)

    def own_programs(folder, names):
        # Every linked program and library here is the workspace's own, except macros.
        return [name for name in names if folder.endswith("deps") and "." not in name]

    for profile in ["debug", "wasm-udf", "wasm32-unknown-unknown/wasm-udf"]:
        for part in [".fingerprint", "build", "deps"]:
            if (source := ROOT / "target" / profile / part).exists():
                destination = target / profile / part
                shutil.copytree(
                    source, destination, ignore=own_programs, copy_function=link_or_copy
                )


@pytest.fixture
def target():
    # Beside the checkout's own, since hard links stay within one file system.
    folder = ROOT / "target/git-install"
    shutil.rmtree(folder, ignore_errors=True)
    seed_target(folder)
    yield folder
    shutil.rmtree(folder)


def test_a_git_url_runs_the_manual(python, target, tmp_path):
    repository = tmp_path / "wasm-udf.git"
    commit_working_tree(repository)
    packages = os.environ.get("WHEEL_PACKAGES", "--workspace --examples")
    settings = ["--config-settings=profile=dev", f"--config-settings=packages={packages}"]
    install = [python, "-m", "pip", "install", *settings, f"git+{repository.as_uri()}"]
    succeed(*install, cwd=tmp_path, CARGO_TARGET_DIR=str(target))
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
