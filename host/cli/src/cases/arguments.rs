//! A case's arguments as an engine would pass them.

use anyhow::{Result, bail};
use datafusion::arrow::array::ArrayRef;
use wasm_udf_host::{Argument, Function, Source, Type};

use super::case::Case;
use super::values::{UNKNOWN, array, type_of};
use crate::json::Json;

pub struct Arguments {
    pub bound: Vec<Argument>,
    pub columns: Vec<ArrayRef>,
    pub rows: usize,
}

pub fn build(function: &Function, case: &Case) -> Result<Arguments> {
    let arrow = |types: &[Type]| Vec::from_iter(types.iter().map(Type::to_arrow));
    let count = case.sample.len();
    let plain = types(case, &vec![UNKNOWN; count]);

    // The runtime's choice for the plain types comes first, then each overload's own reading.
    let chosen = function.resolve(&arrow(&plain));
    let chosen = chosen
        .as_ref()
        .ok()
        .map(|resolution| resolution.signature());
    let readings = chosen
        .into_iter()
        .chain(function.overloads())
        .filter_map(|signature| {
            let parameters = signature.parameters_for(count)?;
            Some(types(
                case,
                &Vec::from_iter(parameters.iter().map(|parameter| &parameter.data_type)),
            ))
        });
    let types = { readings }
        .find(|types| function.resolve(&arrow(types)).is_ok())
        .unwrap_or(plain);
    let resolution = function.resolve(&arrow(&types))?;

    let mut arguments = Arguments {
        bound: Vec::new(),
        columns: Vec::new(),
        rows: case.rows.len(),
    };
    for (position, data_type) in types.iter().enumerate() {
        let (values, sample) = (column(case, position), &case.sample[position]);
        arguments.columns.push(array(&values, data_type)?);
        arguments
            .bound
            .push(match resolution.parameter(position).source {
                Source::Column => Argument::Column(data_type.to_arrow()),
                _ if values.iter().all(|value| *value == sample) => {
                    Argument::Constant(array(&[sample], data_type)?)
                }
                _ => bail!(
                    "argument {} is a constant, so it must be the same in every row",
                    position + 1
                ),
            });
    }
    Ok(arguments)
}

fn types(case: &Case, hints: &[&Type]) -> Vec<Type> {
    let of = |(position, hint): (usize, &&Type)| {
        let named = case.types.get(position).cloned().flatten();
        named.unwrap_or_else(|| {
            let mut values = column(case, position);
            values.push(&case.sample[position]);
            type_of(&values, hint)
        })
    };
    hints.iter().enumerate().map(of).collect()
}

fn column<'j, 'a>(case: &'j Case<'a>, position: usize) -> Vec<&'j Json<'a>> {
    case.rows.iter().map(|row| &row[position]).collect()
}
