//! Puts functions into a session's name spaces and takes them out again.

use std::sync::Arc;

use datafusion::{
    error::Result,
    execution::{FunctionRegistry, SessionState},
    logical_expr::{AggregateUDF, HigherOrderUDF, ScalarUDF},
};
use wasm_udf_host::FunctionKind;

use crate::{aggregate::AggregateFunction, call::Callee, scalar::ScalarFunction};

/// The optimiser rewrites calls of these aggregates by name alone.
pub(crate) const REWRITTEN: [&str; 4] = ["count", "max", "min", "sum"];

pub(crate) fn is_taken(state: &SessionState, name: &str) -> bool {
    state.scalar_functions().contains_key(name)
        || state.higher_order_functions().contains_key(name)
        || state.aggregate_functions().contains_key(name)
        || state.window_functions().contains_key(name)
        || state.table_functions().contains_key(name)
        // Built into the SQL planner.
        || name == "unnest"
}

pub(crate) fn find(state: &SessionState, name: &str) -> Option<Callee> {
    match state.scalar_functions().get(name) {
        Some(udf) => ScalarFunction::callee(udf).cloned(),
        None => AggregateFunction::callee(state.aggregate_functions().get(name)?).cloned(),
    }
}

/// What a name stood for before a plugin function took it.
pub(crate) struct Shadowed {
    scalar: Option<Arc<ScalarUDF>>,
    higher_order: Option<Arc<HigherOrderUDF>>,
    aggregate: Option<Arc<AggregateUDF>>,
}

impl Shadowed {
    pub fn under(state: &SessionState, name: &str) -> Self {
        Self {
            scalar: state.scalar_functions().get(name).cloned(),
            higher_order: state.higher_order_functions().get(name).cloned(),
            aggregate: state.aggregate_functions().get(name).cloned(),
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let scalar = self.scalar.iter().map(|f| (f.name(), f.aliases()));
        let higher_order = self.higher_order.iter().map(|f| (f.name(), f.aliases()));
        let aggregate = self.aggregate.iter().map(|f| (f.name(), f.aliases()));
        (scalar.chain(higher_order).chain(aggregate))
            .flat_map(|(name, aliases)| aliases.iter().map(String::as_str).chain([name]))
    }
}

/// A table function goes among the scalars, where the relation planner finds it and where a call
/// outside `FROM` gets a useful error.
pub(crate) fn place(state: &mut SessionState, callee: &Callee) -> Result<()> {
    vacate(state, callee)?;
    if callee.function.kind() == FunctionKind::Aggregate {
        state.deregister_higher_order_function(&callee.name)?;
        state.register_udaf(AggregateFunction::udf(callee))?;
    } else {
        state.register_udf(ScalarFunction::udf(callee))?;
    }
    Ok(())
}

pub(crate) fn remove(state: &mut SessionState, name: &str) -> Result<bool> {
    let Some(callee) = find(state, name) else {
        return Ok(false);
    };
    vacate(state, &callee)?;
    // A function comes back under all its names, and other plugin functions may hold some.
    let shadowed = &callee.shadowed;
    let others: Vec<_> = shadowed
        .names()
        .filter_map(|name| find(state, name))
        .collect();
    if let Some(udf) = &shadowed.scalar {
        state.register_udf(udf.clone())?;
    }
    if let Some(udf) = &shadowed.higher_order {
        state.register_higher_order_function(udf.clone())?;
    }
    if let Some(udf) = &shadowed.aggregate {
        state.register_udaf(udf.clone())?;
    }
    others.iter().try_for_each(|other| place(state, other))?;
    Ok(true)
}

/// Frees one name. Deregistering a function would free its aliases too, so overwrite it first.
fn vacate(state: &mut SessionState, callee: &Callee) -> Result<()> {
    state.register_udf(ScalarFunction::udf(callee))?;
    state.deregister_udf(&callee.name)?;
    state.register_udaf(AggregateFunction::udf(callee))?;
    state.deregister_udaf(&callee.name)?;
    Ok(())
}
