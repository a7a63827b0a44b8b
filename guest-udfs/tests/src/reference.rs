//! Makes the function reference from the shipped plugins' manifests.

use std::path::PathBuf;

use wasm_udf_host::{Function, Plugin, printable};

/// The command that writes the page.
pub const COMMAND: &str = "cargo run -p wasm-udf-plugin-tests --example reference";

const INTRODUCTION: &str = "\
# Functions

The functions of the shipped plugins, which `make build` leaves in `target/plugins/`.

```sh
wasm-udf sql --plugin target/plugins/text.wasm -e \"SELECT camel_case('time limit')\"
```

A NULL argument gives NULL, or no rows, or is passed over by an aggregate, unless the function says
otherwise. `T` and `U` stand for any type. A `const` argument must be a constant, and a `file`
argument is constant text that names a side file, in UTF-8 or UTF-16. An alias is another name for
`CREATE FUNCTION ... AS`. The bytes of stored sketches are in
[their own page](../guest-udfs/sketches/FORMAT.md).
";

/// Where the page is kept.
pub fn path() -> PathBuf {
    wasm_udf_testing::repository().join("docs/functions.md")
}

/// The page. Outside code blocks it has only names, which the runtime holds to letters, digits, `_`
/// and `-`.
pub fn page() -> String {
    let index: String = crate::shipped().map(index_row).collect();
    let sections: String = crate::shipped().map(plugin_section).collect();
    format!(
        "<!-- Generated from the plugins' doc comments by: {COMMAND} -->\n\n{INTRODUCTION}\n\
         | Plugin | Functions |\n|---|---|\n{index}{sections}"
    )
}

fn index_row(plugin: &Plugin) -> String {
    let link = |function: &Function| format!("[`{0}`](#{0})", function.name());
    let links: Vec<_> = plugin.functions().iter().map(link).collect();
    format!("| `{}` | {} |\n", plugin.name(), links.join(", "))
}

fn plugin_section(plugin: &Plugin) -> String {
    let functions: String = plugin.functions().iter().map(function_section).collect();
    format!("\n## Plugin `{}`\n{functions}", plugin.name())
}

fn function_section(function: &Function) -> String {
    let mut paragraphs = Vec::new();
    for overload in function.overloads() {
        paragraphs.push(overload.to_string());
        let docs = [&overload.summary, &overload.details]
            .into_iter()
            .filter(|text| !text.is_empty());
        paragraphs.extend(docs.map(|text| indent(&text.replace("_FUNC_", function.name()))));
    }
    paragraphs.extend(
        function
            .aliases()
            .iter()
            .map(|alias| format!("Alias: {alias}")),
    );
    let (name, kind) = (function.name(), function.kind());
    format!(
        "\n### `{name}`\n\nKind: {kind}.\n\n{}",
        code_block(&paragraphs.join("\n\n"))
    )
}

fn indent(text: &str) -> String {
    let lines: Vec<_> = text
        .lines()
        .map(|line| format!("  {line}").trim_end().to_owned())
        .collect();
    lines.join("\n")
}

/// A block that nothing in `text` can close, so the text is never read as Markdown or HTML.
fn code_block(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    format!("{fence}text\n{}\n{fence}\n", printable(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_block() {
        let block = code_block("```\n<script>\n````\n\u{1b}[2J");
        assert!(
            block.starts_with("`````text\n```\n<script>\n````\n"),
            "{block}"
        );
        assert!(
            block.ends_with("\n`````\n") && !block.contains('\u{1b}'),
            "{block}"
        );
    }
}
