fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Python's symbols come from the interpreter that imports the module.
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("macos") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-undefined,dynamic_lookup");
    }
}
