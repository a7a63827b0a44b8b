"""The build backend: one Cargo build for all native parts, then maturin to pack the wheel.

Left to itself maturin builds only the Python module, and with that crate's own features, so
Wasmtime would be compiled again for the DuckDB extension and for the plugin builder.

Settings, as in `pip install --config-settings profile=dev`:

    profile    `release` (the default) or `dev`.
    packages   Cargo's arguments that choose packages, and so features. To reuse an earlier
               build, give the same ones.
"""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from unittest import mock

import maturin  # type: ignore[import-untyped]
from maturin import build_sdist, prepare_metadata_for_build_wheel

__all__ = ["build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

PACKAGE = Path("host/python/wasm_udf")
PACKAGES = "-p wasm-udf-python -p wasm-udf-duckdb -p wasm-udf-testing"
SPARK_JAR = "wasm-udf-jvm.jar"
WASM_TARGET = "wasm32-unknown-unknown"


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """Build the wheel, and return its file name."""
    settings = config_settings or {}
    profile = settings.get("profile", "release")
    cargo = os.environ.get("CARGO", "cargo")
    _check_toolchain()

    targets = ["--lib", "--bin", "build-plugins", "--message-format=json-render-diagnostics"]
    packages = shlex.split(settings.get("packages", PACKAGES))
    messages = _output(cargo, "build", "--profile", profile, *packages, *targets)
    artifacts = map(json.loads, messages.splitlines())
    programs = (Path(found) for each in artifacts if (found := each.get("executable")))
    _stage(next(program for program in programs if program.name == "build-plugins"))

    options = ["--profile", profile, "--compatibility", "pypi"]
    if profile == "dev":
        options += ["--compression-method", "stored"]
    with tempfile.TemporaryDirectory() as folder:
        replay = _replaying_cargo(Path(folder), cargo, messages)
        with mock.patch.dict(os.environ, CARGO=str(replay)):
            return str(maturin.build_wheel(wheel_directory, {"maturin.build-args": options}))


def _check_toolchain() -> None:
    """Fail now rather than after the native build."""
    rustc = os.environ.get("RUSTC", "rustc")
    if not shutil.which(rustc):
        sys.exit("error: building wasm-udf needs Rust on PATH; see https://rustup.rs")
    libraries = _output(rustc, "--print", "target-libdir", "--target", WASM_TARGET)
    if not Path(libraries.strip()).is_dir():
        sys.exit(
            f"error: the bundled plugins need Rust's target {WASM_TARGET}. Install it with\n"
            f"    rustup target add {WASM_TARGET}\n"
            "or, where Rust came from conda-forge, with\n"
            f"    conda install -c conda-forge rust-std-{WASM_TARGET}"
        )


def _stage(plugin_builder: Path) -> None:
    """Put the plugins, the DuckDB extension and the Spark jar in the package's folder."""
    built = plugin_builder.parent
    plugins = PACKAGE / "plugins"
    shutil.rmtree(plugins, ignore_errors=True)
    plugins.mkdir()
    for plugin in _output(str(plugin_builder), "--shipped").splitlines():
        shutil.copy(plugin, plugins)
    runpy.run_path("host/duckdb/package.py")["package"](built, PACKAGE)
    # The jar needs a JDK and Spark's own jars, so only `make` builds it.
    (PACKAGE / SPARK_JAR).unlink(missing_ok=True)
    if (built / SPARK_JAR).exists():
        shutil.copy(built / SPARK_JAR, PACKAGE)


def _replaying_cargo(folder: Path, cargo: str, messages: str) -> Path:
    """A Cargo that answers maturin's build command with the report of the build above."""
    report, script = folder / "messages.json", folder / "cargo"
    report.write_text(messages, encoding="utf-8")
    script.write_text(
        "#!/bin/sh\n"
        f'[ "$1" = rustc ] && exec cat {shlex.quote(str(report))}\n'
        f'exec {shlex.quote(cargo)} "$@"\n'
    )
    script.chmod(0o755)
    return script


def _output(*command: str) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode != 0:
        sys.exit(f"error: `{shlex.join(command)}` failed")
    return done.stdout
