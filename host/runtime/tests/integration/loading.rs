//! Files that are no plugin, pins, names and settings.

use wasm_udf_host::{ErrorKind, Limits};

use crate::support::*;

fn exporting(name: &str) -> Vec<u8> {
    wat::parse_str(format!(
        r#"(component (instance $i) (export "{name}" (instance $i)))"#
    ))
    .unwrap()
}

#[test]
fn a_file_that_is_no_plugin_gets_its_cause_and_a_way_out() {
    let importing = r#"(component (import "acme:db/query" (instance (export "run" (func))))
        (instance $i) (export "wasm-udf:plugin/plugin@1.0.0" (instance $i)))"#;
    let whole = HOSTILE.bytes();
    let cases = [
        ("not a WebAssembly file; give the .wasm", b"".to_vec()),
        (
            "not a WebAssembly file; give the .wasm",
            b"(component)".to_vec(),
        ),
        (
            "a jar or zip file, not WebAssembly; port",
            b"PK\x03\x04....".to_vec(),
        ),
        (
            "a core WebAssembly module, not a component; build",
            wat::parse_str("(module)").unwrap(),
        ),
        (
            "another world, which exports [acme:app/run]",
            exporting("acme:app/run"),
        ),
        (
            "built for version 2.0.0 of the contract, and this host has 1.0.0; upgrade",
            exporting("wasm-udf:plugin/plugin@2.0.0"),
        ),
        (
            "does not match version 1.0.0 of the contract",
            exporting("wasm-udf:plugin/plugin@1.0.0"),
        ),
        (
            "imports `acme:db/query`, which the sandbox does not offer",
            wat::parse_str(importing).unwrap(),
        ),
        (
            "no valid WebAssembly component",
            whole[..whole.len() / 2].to_vec(),
        ),
    ];
    for (message, bytes) in cases {
        assert_eq!(
            assert_refused(message, || runtime().load(&bytes)).kind(),
            ErrorKind::InvalidPlugin
        );
    }
    assert_refused("absent.wasm: cannot read the plugin", || {
        runtime().load_file("absent.wasm")
    });
}

#[test]
fn a_later_minor_version_of_the_contract_loads() {
    let mut bytes = HOSTILE.bytes().to_vec();
    while let Some(at) = bytes.windows(6).position(|window| window == b"@1.0.0") {
        bytes[at + 3] = b'7';
    }
    assert_next_query_works(&runtime().load(&bytes).unwrap());
}

#[test]
fn an_oversized_file_is_refused_without_being_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 40).unwrap();
    let error = assert_refused(
        "larger than the limit of 64.0 MiB; raise the `plugin_size`",
        || runtime().load_file(file.path()),
    );
    assert_eq!(error.kind(), ErrorKind::TooLarge { limit: 64 << 20 });
}

#[test]
fn a_pin_admits_only_its_own_file() {
    let (bytes, pin) = (HOSTILE.bytes(), HOSTILE.sha256().to_uppercase());
    assert_next_query_works(&runtime().load_pinned(bytes, &pin).unwrap());
    assert_refused("not the pinned", || {
        runtime().load_pinned(&hostile_at_load("start loop"), &pin)
    });
    // The SHA-256 of no bytes.
    assert_refused(
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        || runtime().load_pinned(b"", &pin),
    );
}

#[test]
fn a_taken_name_refuses_the_load_unless_there_is_a_prefix() {
    let is_taken = |name: &str| name == "table";
    let error = assert_refused(
        "`table` exists already; load the plugin with the `prefix` option",
        || HOSTILE.names(None, is_taken),
    );
    assert_eq!(error.kind(), ErrorKind::NameClash);
    for prefix in ["My", "my_"] {
        assert_eq!(
            HOSTILE.names(Some(prefix), is_taken).unwrap()[1].0,
            "my_table"
        );
    }
    assert_refused("must be ASCII letters", || {
        HOSTILE.names(Some("a'b"), is_taken)
    });
}

#[test]
fn functions_are_found_in_any_case() {
    assert_eq!(HOSTILE.function("ScAlAr").unwrap().name(), "scalar");
    assert_refused("no function `nope`; the plugin has: scalar, table", || {
        HOSTILE.function("nope")
    });
}

#[test]
fn limits_are_set_by_name() {
    let mut limits = Limits::default();
    for name in Limits::NAMES {
        let before = limits;
        limits.set(name, "7").unwrap();
        assert_ne!(limits, before);
        for wrong in ["0", "-1", "soon", ""] {
            assert_refused("above zero", || limits.set(name, wrong));
        }
    }
    assert_refused("they are timeout, memory", || limits.set("fuel", "1"));
}
