//! Plugins that were built with a release work in every later one. Never build these files again.

use crate::support::Folder;

#[test]
fn scalar_table_and_aggregate_plugins_of_0_1_0_pass_their_cases() {
    for (name, summary) in [("grace", "2 passed"), ("cookbook", "6 passed")] {
        let cases = format!("{}/tests/released/0.1.0/{name}", env!("CARGO_MANIFEST_DIR"));
        let printed = Folder::new().wasm_udf(&["test", &format!("{cases}.wasm"), &cases]);
        assert!(printed.ok().ends_with(&format!("{summary}, 0 failed\n")));
    }
}
