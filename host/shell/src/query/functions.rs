//! The few common built-ins of Hive's that no function of DataFusion's can stand in for.

use std::sync::{Arc, LazyLock};

use datafusion::arrow::array::{Array, ArrayRef, AsArray, ListBuilder, StringBuilder};
use datafusion::arrow::compute::{cast, kernels::length::length};
use datafusion::arrow::datatypes::{DataType, Int64Type};
use datafusion::common::{Result, exec_datafusion_err, exec_err, plan_err};
use datafusion::logical_expr::{
    ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility, create_udf,
};
use regex::{Captures, Regex};

/// They are registered under this, so that their Hive names stay free for plugins.
const PREFIX: &str = "_hive_";

pub fn is_internal(name: &str) -> bool {
    name.starts_with(PREFIX)
}

pub fn all() -> [Arc<ScalarUDF>; 4] {
    use DataType::{Int64, Utf8};
    let udf =
        |name: &str, takes: Vec<DataType>, gives, body: fn(&[ArrayRef]) -> Result<ArrayRef>| {
            let body = move |values: &[ColumnarValue]| {
                body(&ColumnarValue::values_to_arrays(values)?).map(Into::into)
            };
            create_udf(
                &format!("{PREFIX}{name}"),
                takes,
                gives,
                Volatility::Immutable,
                Arc::new(body),
            )
        };
    [
        udf(
            "split",
            vec![Utf8, Utf8],
            DataType::new_list(Utf8, true),
            split,
        ),
        udf(
            "regexp_extract",
            vec![Utf8, Utf8, Int64],
            Utf8,
            regexp_extract,
        ),
        udf(
            "regexp_replace",
            vec![Utf8, Utf8, Utf8],
            Utf8,
            regexp_replace,
        ),
        Size(Signature::any(1, Volatility::Immutable)).into(),
    ]
    .map(Arc::new)
}

/// Calls `each` with every row's number, and its text and compiled pattern unless either is NULL.
fn with_patterns(
    values: &[ArrayRef],
    mut each: impl FnMut(usize, Option<(&str, &Regex)>) -> Result<()>,
) -> Result<()> {
    let mut last: Option<Regex> = None;
    let rows = values[0]
        .as_string::<i32>()
        .iter()
        .zip(values[1].as_string::<i32>());
    for (row, (text, pattern)) in rows.enumerate() {
        let Some((text, pattern)) = text.zip(pattern) else {
            each(row, None)?;
            continue;
        };
        if last.as_ref().is_none_or(|last| last.as_str() != pattern) {
            last = Some(Regex::new(pattern).map_err(|error| exec_datafusion_err!("{error}"))?);
        }
        each(row, last.as_ref().map(|regex| (text, regex)))?;
    }
    Ok(())
}

fn split(values: &[ArrayRef]) -> Result<ArrayRef> {
    let mut lists = ListBuilder::new(StringBuilder::new());
    with_patterns(values, |_, row| {
        lists.append_option(row.map(|(text, regex)| {
            // As in Java, a match of no width at the very start makes no empty first part.
            let starts_empty = regex.find(text).is_some_and(|first| first.end() == 0);
            regex
                .split(text)
                .skip(starts_empty.into())
                .map(Some)
                .collect::<Vec<_>>()
        }));
        Ok(())
    })?;
    Ok(Arc::new(lists.finish()))
}

fn regexp_extract(values: &[ArrayRef]) -> Result<ArrayRef> {
    let (groups, mut texts) = (values[2].as_primitive::<Int64Type>(), StringBuilder::new());
    with_patterns(values, |place, row| {
        let Some((text, regex)) = row.filter(|_| groups.is_valid(place)) else {
            texts.append_null();
            return Ok(());
        };
        let group = groups.value(place);
        let Some(group) = usize::try_from(group)
            .ok()
            .filter(|&group| group < regex.captures_len())
        else {
            return exec_err!("regexp_extract: the pattern {regex} has no group {group}");
        };
        texts.append_option(
            regex
                .captures(text)
                .map_or(Some(""), |found| found.get(group).map(|part| part.as_str())),
        );
        Ok(())
    })?;
    Ok(Arc::new(texts.finish()))
}

fn regexp_replace(values: &[ArrayRef]) -> Result<ArrayRef> {
    let (replacements, mut texts) = (values[2].as_string::<i32>(), StringBuilder::new());
    let (mut java, mut ours) = ("", String::new());
    with_patterns(values, |place, row| {
        if replacements.value(place) != java {
            java = replacements.value(place);
            ours = replacement(java);
        }
        let row = row.filter(|_| replacements.is_valid(place));
        texts.append_option(row.map(|(text, regex)| regex.replace_all(text, &ours)));
        Ok(())
    })?;
    Ok(Arc::new(texts.finish()))
}

/// Java's replacement text as the regex crate's, which has no escapes and would read `$1x` as one name.
fn replacement(java: &str) -> String {
    static SPECIAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)\\(.)|\$([0-9]+)").expect("it is valid"));
    let respell = |found: &Captures| match found.get(1) {
        Some(escaped) => escaped.as_str().replace('$', "$$"),
        None => format!("${{{}}}", &found[2]),
    };
    SPECIAL.replace_all(java, respell).into()
}

/// The number of an array's or a map's items.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Size(Signature);

impl ScalarUDFImpl for Size {
    fn name(&self) -> &str {
        "_hive_size"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        use DataType::{FixedSizeList, LargeList, List, Map, Null};
        match &types[0] {
            List(_) | LargeList(_) | FixedSizeList(..) | Map(..) | Null => Ok(DataType::Int32),
            other => plan_err!("size takes an array or a map, not {other}"),
        }
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let values = call.args[0].to_array(call.number_rows)?;
        let sizes = if values.data_type().is_null() {
            values
        } else {
            length(&values)?
        };
        Ok(cast(&sizes, &DataType::Int32)?.into())
    }
}
