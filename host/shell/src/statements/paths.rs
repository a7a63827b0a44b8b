//! Paths as statements write them, and `dfs -ls`.

use std::path::{Path, PathBuf};

use crate::error::FileContext;
use crate::syntax::WAREHOUSE_VARIABLE;
use crate::warehouse::{Warehouse, directory};
use crate::{Error, Output, Result, storage};

pub fn local_path(text: &str, warehouse: &Warehouse) -> Result<PathBuf> {
    storage::refuse_remote(text)?;
    let path = text
        .strip_prefix("file://")
        .or(text.strip_prefix("file:"))
        .unwrap_or(text);
    match path.strip_prefix(WAREHOUSE_VARIABLE) {
        Some(inside) if inside.is_empty() || inside.starts_with('/') => {
            Ok(warehouse.root.join(inside.trim_start_matches('/')))
        }
        _ if path.contains(WAREHOUSE_VARIABLE) => Err(Error::statement(format_args!(
            "{WAREHOUSE_VARIABLE} must be a path's whole first part"
        ))),
        _ if path.is_empty() => Err(Error::statement("the path is empty")),
        _ => Ok(path.into()),
    }
}

/// What a path with `*` in it matches, or any other path itself.
pub fn matching_paths(text: &str, warehouse: &Warehouse) -> Result<Vec<PathBuf>> {
    let path = local_path(text, warehouse)?;
    if path.exists() || !text.contains('*') {
        return Ok(vec![path]);
    }
    let pattern = glob::Pattern::escape(&path.to_string_lossy()).replace("[*]", "*");
    let matches = glob::glob(&pattern).cannot("read", &path)?;
    let mut matches = matches
        .collect::<Result<Vec<_>, _>>()
        .cannot("read", &path)?;
    matches.retain(|found| {
        !found
            .file_name()
            .is_some_and(|name| directory::is_hidden(&name.to_string_lossy()))
    });
    if matches.is_empty() {
        Err("nothing matches it").cannot("read", &path)
    } else {
        Ok(matches)
    }
}

pub fn list_directories(paths: &[String], warehouse: &Warehouse) -> Result<Output> {
    if let Some(flag) = paths.iter().find(|path| path.starts_with('-')) {
        return Err(Error::unsupported(
            format_args!("dfs -ls {flag}"),
            "give only paths",
        ));
    }
    let mut lines = Vec::new();
    for text in paths
        .iter()
        .map(String::as_str)
        .chain(paths.is_empty().then_some("."))
    {
        for path in matching_paths(text, warehouse)? {
            if path.is_dir() {
                let names = directory::list(&path)?;
                lines.push(format!("Found {} items", names.len()));
                for name in names {
                    lines.push(listed(&path.join(name))?);
                }
            } else {
                lines.push(listed(&path)?);
            }
        }
    }
    Ok(Output::lines(lines))
}

fn listed(path: &Path) -> Result<String> {
    let metadata = path
        .metadata()
        .or_else(|_| path.symlink_metadata())
        .cannot("list", path)?;
    let (kind, size) = if metadata.is_dir() {
        ('d', 0)
    } else {
        ('-', metadata.len())
    };
    Ok(format!("{kind} {size:>12} {}", path.display()))
}
