//! Cases for `wasm-udf test`: one JSON object that gives arguments and what they should lead to.

mod arguments;
mod call;
mod case;
mod compare;
mod type_names;
mod values;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wasm_udf_host::{ErrorKind, Function, Query, SideFiles};

use case::{Case, Expected};
use compare::Comparison;

use crate::json::Json;
use crate::output::to_json;

/// What the cases in one file share.
pub struct Setting<'a> {
    pub function: &'a Function,
    /// Where the paths of side files start.
    pub folder: &'a Path,
    pub added_files: &'a [PathBuf],
}

/// Runs one case, and says how it failed if it did. A malformed case is an error.
pub fn check(line: &str, setting: &Setting) -> Result<Option<String>> {
    let case = Case::parse(line, setting.function.kind())?;
    let query = Query::new().with_files(side_files(&case, setting)?);
    let outcome = arguments::build(setting.function, &case)
        .and_then(|arguments| call::results(setting.function, &arguments, &query));

    let actual = match (outcome, &case.expected) {
        (Err(error), expected) => match (error.downcast::<wasm_udf_host::Error>()?, expected) {
            (error, Expected::Error(part)) if error.to_string().contains(&**part) => {
                return Ok(None);
            }
            (error, Expected::Value(_)) if error.kind() == ErrorKind::SideFile => {
                format!("the error: {error}; a case adds files with \"files\": [\"NAME\"]")
            }
            (error, _) => format!("the error: {error}"),
        },
        (Ok(results), expected) => {
            let mut differences = Vec::new();
            for (result, route) in results {
                let text = String::from_utf8(to_json(&result, b"")?)?;
                let actual = Json::parse(&text)?;
                let comparison = Comparison {
                    tolerance: case.tolerance,
                    unordered: case.unordered,
                };
                let same = |value| comparison.same(value, &actual, result.data_type());
                if !matches!(expected, Expected::Value(value) if same(value)) {
                    differences.push(format!("{actual}{route}"));
                }
            }
            match differences.into_iter().next() {
                Some(first) => first,
                None => return Ok(None),
            }
        }
    };
    let call = case.call(setting.function.name());
    Ok(Some(format!(
        "{call}\n  expected {}\n  got      {actual}",
        case.expected
    )))
}

fn side_files(case: &Case, setting: &Setting) -> Result<SideFiles> {
    let mut files = SideFiles::new();
    for path in setting.added_files {
        files.add_path(path)?;
    }
    for name in &case.files {
        files.add_path(setting.folder.join(&**name))?;
    }
    let folder = setting.folder.to_owned();
    files.read_with(move |path, limit| {
        let mut content = Vec::new();
        let file = File::open(folder.join(path))?;
        file.take(limit.saturating_add(1))
            .read_to_end(&mut content)?;
        Ok(content)
    });
    Ok(files)
}
