//! `FROM t, f(t.c)`. A table function from the C API takes no columns, so a macro of the same name
//! unnests the function's list form.

use arrow_schema::DataType;
use wasm_udf_host::{Function, TextLayout, Type};

use crate::overloads::argument_counts;

/// No parameter or ordinary column can have this name, so it captures no argument.
const ROW: &str = r#""wasm_udf row""#;

/// What follows `CREATE MACRO`, or none if the list form could never be called.
pub fn definition(name: &str, function: &Function) -> Option<String> {
    let name = quoted(name);
    let overloads = argument_counts(function).into_iter().map(|count| {
        let parameters = function.overloads().iter().find_map(|overload| overload.parameters_for(count))?;
        let types: Vec<_> = parameters.iter().map(|p| p.data_type.fill(&|_| Type::Text).to_arrow()).collect();
        let resolution = function.resolve(&types).ok()?;
        let columns = match resolution.result_type(TextLayout::Offsets)? {
            DataType::Struct(_) => format!("unnest({ROW})"),
            _ => format!("{ROW} AS {}", quoted(resolution.columns(TextLayout::Offsets)?[0].name())),
        };
        let names = parameters.iter().enumerate().map(|(index, parameter)| {
            match parameters[..index].iter().any(|other| other.name.eq_ignore_ascii_case(&parameter.name)) {
                true => quoted(&format!("{} {index}", parameter.name)),
                false => quoted(&parameter.name),
            }
        });
        let names = names.collect::<Vec<_>>().join(", ");
        Some(format!(
            "({names}) AS TABLE (SELECT {columns} FROM (SELECT unnest(system.main.{name}({names})) AS {ROW}))"
        ))
    });
    let overloads: Vec<_> = overloads.collect::<Option<_>>()?;
    Some(format!("{name}{}", overloads.join(", ")))
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
