//! What goes into a jar. `host/jvm/tests` runs the jars in Hive and Spark.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;

use tempfile::TempDir;
use wasm_udf_host::{Plugin, Runtime};
use wasm_udf_jar::Options;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const ALIAS: &str = "com.sushil.Give1OR2GraceMarks";
const OWN_LIBRARY: &str = "wasmudf/native/linux-x86_64.bin";

struct Scene {
    folder: TempDir,
    options: Options,
}

impl Scene {
    /// With a stand-in for the runtime jar, since these tests run without Java.
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("runtime.jar");
        let mut runtime = ZipWriter::new(File::create(&path).unwrap());
        runtime
            .start_file(OWN_LIBRARY, SimpleFileOptions::default())
            .unwrap();
        runtime.write_all(b"own").unwrap();
        runtime.finish().unwrap();
        Self {
            folder,
            options: Options {
                runtime_jar: Some(path),
                ..Options::default()
            },
        }
    }

    fn output(&self) -> PathBuf {
        self.folder.path().join("out.jar")
    }

    fn write(&self, plugin: &Plugin) -> Result<String, String> {
        wasm_udf_jar::write(plugin, &self.output(), &self.options)
            .map_err(|error| error.to_string())
    }

    fn entry(&self, name: &str) -> Vec<u8> {
        let mut jar = ZipArchive::new(File::open(self.output()).unwrap()).unwrap();
        let mut content = vec![];
        jar.by_name(name)
            .unwrap()
            .read_to_end(&mut content)
            .unwrap();
        content
    }

    fn add_native(&mut self, platform: &str) {
        let path = self.folder.path().join(platform.replace('/', "_"));
        fs::write(&path, platform).unwrap();
        self.options.natives.push((platform.into(), path));
    }
}

/// The `grace` plugin with its alias replaced by another, padded to the same length.
fn grace(alias: &str) -> Plugin {
    let mut bytes = fs::read(wasm_udf_testing::plugin("grace")).unwrap();
    let at = bytes
        .windows(ALIAS.len())
        .position(|window| window == ALIAS.as_bytes())
        .unwrap();
    bytes[at..at + ALIAS.len()].copy_from_slice(format!("{alias:x<0$}", ALIAS.len()).as_bytes());
    Runtime::new().load(&bytes).unwrap()
}

#[test]
fn a_jar_holds_the_runtime_the_plugin_and_a_class_for_the_alias() {
    let (mut scene, plugin) = (Scene::new(), grace(ALIAS));
    scene.options.prefix = Some("my".into());
    let sql = scene.write(&plugin).unwrap();
    assert!(
        sql.ends_with(&format!(
            "out.jar;\nCREATE TEMPORARY FUNCTION my_grace AS '{ALIAS}';\n"
        )),
        "{sql}"
    );
    assert_eq!(scene.entry(OWN_LIBRARY), b"own");
    assert_eq!(
        scene.entry(&format!("wasmudf/plugins/{}.wasm", plugin.sha256())),
        plugin.bytes()
    );
    assert!(
        scene
            .entry("com/sushil/Give1OR2GraceMarks.class")
            .starts_with(b"\xca\xfe\xba\xbe")
    );
    assert!(
        scene
            .entry("META-INF/wasm-udf/plugin.properties")
            .ends_with(b"prefix=my\n")
    );
}

#[test]
fn libraries_for_other_platforms_are_added_and_may_replace_our_own() {
    let mut scene = Scene::new();
    scene.add_native("macos-aarch64");
    scene.add_native("linux-x86_64");
    scene.write(&grace(ALIAS)).unwrap();
    assert_eq!(
        scene.entry("wasmudf/native/macos-aarch64.bin"),
        b"macos-aarch64"
    );
    assert_eq!(scene.entry(OWN_LIBRARY), b"linux-x86_64");
}

#[test]
fn a_misspelt_platform_is_refused() {
    let plugin = grace(ALIAS);
    for platform in [
        "aarch64",
        "darwin-aarch64",
        "linux-arm64",
        "linux-amd64",
        "linux-../x",
    ] {
        let mut scene = Scene::new();
        scene.add_native(platform);
        assert!(
            scene
                .write(&plugin)
                .unwrap_err()
                .contains("is not a platform"),
            "{platform}"
        );
    }
}

#[test]
fn an_alias_cannot_take_the_place_of_the_runtimes_classes() {
    let error = Scene::new().write(&grace("wasmudf.Native")).unwrap_err();
    assert!(error.contains("reserved Java package"), "{error}");
}

#[test]
fn a_missing_runtime_jar_is_named_and_the_old_output_stays() {
    let mut scene = Scene::new();
    scene.options.runtime_jar = Some(scene.folder.path().join("absent.jar"));
    fs::write(scene.output(), "old").unwrap();
    let error = scene.write(&grace(ALIAS)).unwrap_err();
    assert!(
        error.contains("absent.jar") && error.contains("make jvm-jar"),
        "{error}"
    );
    assert_eq!(fs::read(scene.output()).unwrap(), b"old");
}
