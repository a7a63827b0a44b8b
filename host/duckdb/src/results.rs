//! Holding a call's result to the type that its signature was registered with.

use std::slice;

use anyhow::{Result, anyhow, bail, ensure};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, new_null_array};
use arrow_schema::DataType;
use wasm_udf_host::{Function, FunctionKind, Resolution, TextLayout, Type};

use crate::api::check_type;
use crate::overloads::Planned;

pub fn result_type(function: &Function, resolution: &Resolution) -> Result<Type> {
    let Some(result) = resolution.result_type(TextLayout::Offsets) else {
        bail!(
            "only `initialize` knows its result type, but DuckDB's C API needs that type when the \
             plugin is loaded; run this function in another engine, or directly from Python"
        );
    };
    let result = Type::from_arrow(&result)?;
    check_type(&result)?;
    Ok(if function.kind() == FunctionKind::Table {
        Type::List(Box::new(result))
    } else {
        result
    })
}

impl Planned {
    /// Fails unless the runtime's result for these arguments can be given as the registered type.
    pub fn check(
        &self,
        function: &Function,
        resolution: &Resolution,
        arguments: &[DataType],
    ) -> Result<()> {
        let result = result_type(function, resolution)?;
        // An untyped NULL may leave the result's type open, and then `conform` judges its values.
        let is_open = arguments
            .iter()
            .any(|given| Type::from_arrow(given).is_ok_and(|t| t.is_generic()));
        ensure!(
            is_open || same_but_for_decimals(&result, &self.overload.returns),
            not_registered(&result)
        );
        Ok(())
    }

    /// The result as the registered type, with no value changed.
    pub fn conform(&self, result: ArrayRef) -> Result<ArrayRef> {
        let registered = &self.overload.returns;
        let given = Type::from_arrow(result.data_type())?;
        if given == *registered {
            return Ok(result);
        }
        if result.null_count() == result.len() {
            return Ok(new_null_array(&registered.to_arrow(), result.len()));
        }
        ensure!(
            converts_exactly(&result, registered),
            not_registered(&given)
        );
        wasm_udf_host::convert(&result, registered).or_else(|error| {
            bail!(
                "its result must be {registered} in DuckDB, and {error}; cast the arguments to a \
                 common type, such as DOUBLE or VARCHAR"
            )
        })
    }
}

fn same_but_for_decimals(one: &Type, other: &Type) -> bool {
    let same_kind = match (one, other) {
        (Type::Decimal { .. }, Type::Decimal { .. })
        | (Type::List(_), Type::List(_))
        | (Type::Map(..), Type::Map(..)) => true,
        (Type::Struct(one), Type::Struct(other)) => {
            one.iter().map(|m| &m.0).eq(other.iter().map(|m| &m.0))
        }
        _ => one == other,
    };
    same_kind
        && one
            .children()
            .zip(other.children())
            .all(|(one, other)| same_but_for_decimals(one, other))
}

/// Whether converting `array` would neither parse nor round any value in it.
fn converts_exactly(array: &dyn Array, to: &Type) -> bool {
    let is_exact_number = |data_type: &DataType| data_type.is_integer() || data_type.is_decimal();
    let parts = match (array.data_type(), to) {
        _ if array.null_count() == array.len() => return true,
        (DataType::List(_), Type::List(_)) => slice::from_ref(array.as_list::<i32>().values()),
        (DataType::Map(..), Type::Map(..)) => array.as_map().entries().columns(),
        (DataType::Struct(_), Type::Struct(_)) => array.as_struct().columns(),
        (from, _) => {
            return Type::from_arrow(from).is_ok_and(|from| from == *to)
                || is_exact_number(from) && is_exact_number(&to.to_arrow());
        }
    };
    parts
        .iter()
        .zip(to.children())
        .all(|(part, to)| converts_exactly(part, to))
}

fn not_registered(result: &Type) -> anyhow::Error {
    anyhow!(
        "these arguments make its result {result}, but DuckDB's C API needs result types when \
         the plugin is loaded, and only common ones are registered; cast the arguments, all to \
         one type where they repeat, such as BIGINT, DOUBLE or VARCHAR"
    )
}
