use wasm_udf_host::{Function, printable};

/// What `DESCRIBE FUNCTION` shows in Hive and Spark, which both fill in `_FUNC_`.
pub struct Help {
    /// The first overload's one line.
    pub summary: String,
    /// Every overload's signature and documentation.
    pub details: String,
}

impl Help {
    /// The text is safe for a terminal.
    pub fn of(function: &Function) -> Self {
        let overloads = function.overloads();
        let documented = overloads
            .iter()
            .find(|overload| !overload.summary.is_empty());
        let summary = documented.map_or_else(
            || overloads[0].to_string(),
            |overload| overload.summary.clone(),
        );
        let mut lines: Vec<String> = overloads.iter().map(ToString::to_string).collect();
        for text in overloads
            .iter()
            .flat_map(|overload| [&overload.summary, &overload.details])
        {
            if !text.is_empty() && *text != summary && !lines.contains(text) {
                lines.push(text.clone());
            }
        }
        Self {
            summary: printable(&summary).into_owned(),
            details: printable(&lines.join("\n")).into_owned(),
        }
    }
}
