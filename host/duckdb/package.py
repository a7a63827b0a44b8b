"""Turns the library that cargo built into a file that DuckDB loads.

Usage: package.py BUILD_DIR [OUT_DIR]
"""

import argparse
import platform
import re
import sys
import sysconfig
from pathlib import Path

# DuckDB derives the entry point's name from the file's.
FILE_NAME = "wasm_udf.duckdb_extension"
C_API_VERSION = "v1.5.6"

SYSTEMS = {
    "linux": ("linux", "libwasm_udf_duckdb.so"),
    "darwin": ("osx", "libwasm_udf_duckdb.dylib"),
    "win32": ("windows", "wasm_udf_duckdb.dll"),
}
PROCESSORS = {"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}


def _footer(system: str) -> bytes:
    manifest = (Path(__file__).resolve().parents[2] / "Cargo.toml").read_text()
    version = re.findall(r'^version = "(.+)"', manifest, re.MULTILINE)[0]
    target = f"{system}_{PROCESSORS[platform.machine().lower()]}"
    if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or ""):
        target += "_musl"
    fields = ["", "", "", "C_STRUCT", f"v{version}", C_API_VERSION, target, "4"]
    no_signature = bytes(256)
    return b"".join(field.encode().ljust(32, b"\0") for field in fields) + no_signature


def package(build_dir: Path, out_dir: Path) -> Path:
    """Writes the extension into `out_dir` from cargo's output in `build_dir`."""
    system, library = SYSTEMS[sys.platform]
    out_dir.mkdir(parents=True, exist_ok=True)
    # Writing over a file that a running DuckDB has mapped would crash it.
    partial = out_dir / f"{FILE_NAME}.partial"
    partial.write_bytes((build_dir / library).read_bytes() + _footer(system))
    return partial.replace(out_dir / FILE_NAME)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_dir", type=Path, help="such as target/release")
    parser.add_argument("out_dir", type=Path, nargs="?", help="default: BUILD_DIR")
    arguments = parser.parse_args()
    print(package(arguments.build_dir, arguments.out_dir or arguments.build_dir))
