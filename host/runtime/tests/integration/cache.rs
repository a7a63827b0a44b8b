//! The compile cache holds native code, so it trusts nothing that it cannot vouch for.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use wasm_udf_host::Plugin;

use crate::support::*;

fn load_with(cache: &Path) -> Plugin {
    let plugin = load(&runtime().with_cache(Some(cache.into())), "hostile");
    assert_next_query_works(&plugin);
    plugin
}

fn only_entry(cache: &Path) -> PathBuf {
    let entries: Vec<_> = fs::read_dir(cache)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let [entry] = entries.try_into().unwrap();
    entry
}

/// An entry is replaced by a new file whenever the plugin is compiled again.
fn is_recompiled(cache: &Path) -> bool {
    let before = fs::File::open(only_entry(cache)).unwrap();
    load_with(cache);
    fs::metadata(only_entry(cache)).unwrap().ino() != before.metadata().unwrap().ino()
}

#[test]
fn it_is_private_and_reused_and_damage_costs_a_recompile() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache");
    load_with(&cache);
    let entry = only_entry(&cache);
    assert_eq!(fs::metadata(&cache).unwrap().mode() & 0o777, 0o700);
    assert_eq!(fs::metadata(&entry).unwrap().mode() & 0o777, 0o600);
    assert!(!is_recompiled(&cache));

    let sound = fs::read(&entry).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [flipped, sound[..10].to_vec()] {
        fs::write(&entry, damaged).unwrap();
        assert!(is_recompiled(&cache));
    }
    fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap();
    assert!(is_recompiled(&cache));

    // Neither a whole entry nor the code in it passes for a plugin.
    for precompiled in [&sound[..], &sound[32..]] {
        assert_refused("not a WebAssembly file", || runtime().load(precompiled));
    }
}

#[test]
fn a_folder_that_others_can_write_is_not_used() {
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(folder.path(), Permissions::from_mode(0o777)).unwrap();
    load_with(folder.path());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_folder_that_cannot_be_made_costs_a_recompile() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(load_with(&file.path().join("cache")).name(), "hostile");
}
