"""Guests and hosts made without our SDK, builder or runtime."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CLI = ROOT / "target/debug/wasm-udf"
WASM = "wasm32-unknown-unknown"


def run(*command, **options):
    options.setdefault("cwd", ROOT)
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def componentize(source, output):
    tool = Path(sys.executable).with_name("componentize-py")
    run(tool, "-d", "wit", "-w", "scalar-plugin", "componentize", "-p", source, "app", "-o", output)
    return output


# The example, with a function that also tries the outside world when given a command.
PRYING = """
import os, socket, time

honest = similarity

def similarity(first, second):
    attempts = {
        "read": lambda: open(second).read(),
        "connect": lambda: socket.socket().connect(("127.0.0.1", int(second))),
        "environment": lambda: os.environ[second],
        "sleep": lambda: time.sleep(float(second)),
    }
    if first not in attempts:
        return honest(first, second)
    try:
        attempts[first]()
        print(first, "worked", flush=True)
    except Exception as error:
        print(first, type(error).__name__, flush=True)
    return 0.0
"""


@pytest.fixture(scope="module")
def python_guest(tmp_path_factory):
    """One build serves every test, since an interpreter is slow to compile."""
    folder = tmp_path_factory.mktemp("guest")
    (folder / "app.py").write_text((ROOT / "examples/python-guest/app.py").read_text() + PRYING)
    return componentize(folder, folder / "fuzzy.wasm")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


def test_a_python_guest_runs(python_guest, tmp_path):
    words = tmp_path / "words.csv"
    words.write_text("id,word\n1,kitten\n2,\n3,sitting\n")
    expression = "similarity(word, 'sitting') AS alike"
    done = run(CLI, "run", python_guest, expression, "--input", words, "--format", "jsonl")
    assert done.stdout.replace(" ", "").split() == [
        '{"alike":0.615}',
        '{"alike":null}',
        '{"alike":1.0}',
    ]


def test_a_python_guest_finds_no_files_network_or_environment(python_guest, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        tries = {"read": secret, "connect": listener.getsockname()[1], "environment": "SECRET"}
        calls = ", ".join(f"similarity('{what}', '{where}')" for what, where in tries.items())
        log = run(CLI, "run", python_guest, calls, env={**os.environ, "SECRET": "1"}).stderr
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "read FileNotFoundError" in log
    assert "connect PermissionError" in log
    assert "environment KeyError" in log


def test_a_python_guest_cannot_sleep_past_the_time_limit(python_guest):
    assert "sleep worked" in run(CLI, "run", python_guest, "similarity('sleep', '0.01')").stderr
    command = [CLI, "run", python_guest, "similarity('sleep', '3600')", "--timeout", "3"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode != 0
    assert "time limit of 3s" in done.stderr


@pytest.mark.parametrize(
    ("function", "expected"),
    [("strip", "time limit\nthé vert\n"), ("camel_case", "TimeLimit\nthéVert\n")],
)
def test_another_host_calls_a_shipped_plugin(function, expected):
    host, plugin = "examples/python-host/call.py", "target/plugins/text.wasm"
    assert (
        run(sys.executable, host, plugin, function, " time limit", "thé vert ").stdout == expected
    )


def test_cargo_component_builds_a_plugin(tmp_path):
    crate = tmp_path / "grace"
    shutil.copytree(ROOT / "examples/grace/src", crate / "src")
    shutil.copy(ROOT / "Cargo.lock", crate)
    (crate / "Cargo.toml").write_text(
        '[package]\nname = "grace"\nversion = "1.0.0"\nedition = "2024"\n'
        '[lib]\ncrate-type = ["cdylib"]\n'
        f'[dependencies]\nwasm-udf = {{ path = "{ROOT / "sdk"}" }}\n'
        '[package.metadata.component]\npackage = "example:grace"\n'
    )
    # cargo-component insists that the wasm32-wasip1 target's folder exists, even when it builds for
    # another, so it is shown a toolchain that has an empty one.
    shim = tmp_path / "shim"
    (shim / "lib/rustlib/wasm32-wasip1").mkdir(parents=True)
    rustc = shutil.which("rustc")
    (shim / "rustc").write_text(
        f'#!/bin/sh\n[ "$*" = "--print sysroot" ] && echo "{shim}" || exec "{rustc}" "$@"\n'
    )
    (shim / "rustc").chmod(0o755)
    target = ROOT / "target/cargo-component"
    path = f"{shim}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "RUSTC": rustc, "CARGO_TARGET_DIR": str(target)}
    run("cargo-component", "component", "build", "--target", WASM, cwd=crate, env=environment)

    plugin = target / WASM / "debug/grace.wasm"
    assert run(CLI, "run", plugin, "grace(31) AS marks", "--format", "csv").stdout == "marks\n33\n"
