//! Writes `docs/functions.md`.

use wasm_udf_plugin_tests::reference;

fn main() -> std::io::Result<()> {
    std::fs::write(reference::path(), reference::page())
}
