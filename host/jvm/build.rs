fn main() {
    // The JVM unloads a library with its class loader, but Wasmtime's signal handlers and the
    // runtime's threads would go on pointing into it.
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
