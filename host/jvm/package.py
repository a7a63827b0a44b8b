"""Pack the Java classes and a Cargo profile's native library as wasm-udf-jvm.jar, beside it."""

import argparse
import platform
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

# The system's name as wasmudf.Native spells it, and the library's as Cargo does.
SYSTEM, LIBRARY = {
    "linux": ("linux", "libwasm_udf_jvm.so"),
    "darwin": ("macos", "libwasm_udf_jvm.dylib"),
}[sys.platform]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", type=Path)
    parser.add_argument("profile", type=Path, help="such as target/release")
    options = parser.parse_args()
    machine = platform.machine().replace("arm64", "aarch64")
    # An unoptimised library is several times the size, and is never shipped.
    level = 1 if options.profile.name == "debug" else 6
    with ZipFile(
        options.profile / "wasm-udf-jvm.jar", "w", ZIP_DEFLATED, compresslevel=level
    ) as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\r\n\r\n")
        for path in sorted(options.classes.rglob("*.class")):
            jar.write(path, path.relative_to(options.classes))
        jar.write(options.profile / LIBRARY, f"wasmudf/native/{SYSTEM}-{machine}.bin")


if __name__ == "__main__":
    main()
