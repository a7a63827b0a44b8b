//! Chooses an overload. Only types decide, so a literal and a column always choose alike.

mod cost;
mod variables;

use std::sync::Arc;

use arrow_schema::{DataType, Field, Fields};

use self::cost::Cost;
use self::variables::Variables;
use crate::contract::data_type::MAX_DEPTH;
use crate::types::{UTC, zone_in};
use crate::{Error, Function, Parameter, Result, Signature, TextLayout, Type};

pub(crate) use cost::can_convert;

/// The overload that suits some argument types.
///
/// ```
/// use wasm_udf_host::arrow_schema::DataType;
/// use wasm_udf_host::{Runtime, TextLayout, Type};
///
/// # let path = wasm_udf_testing::plugin("grace");
/// let chosen = Runtime::new().load_file(path)?.function("grace")?.resolve(&[DataType::Int8])?;
/// assert_eq!(chosen.parameter(0).data_type, Type::Int32);
/// assert_eq!(chosen.result_type(TextLayout::Offsets), Some(DataType::Int32));
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Resolution {
    function: Function,
    overload: usize,
    argument_types: Vec<Type>,
    /// With a variable wherever `initialize` decides.
    returns: Type,
    zone: Arc<str>,
}

impl Resolution {
    pub(crate) fn new(function: &Function, arguments: &[DataType]) -> Result<Self> {
        let given: Vec<Type> = arguments
            .iter()
            .map(Type::from_arrow)
            .collect::<Result<_>>()?;
        if given.iter().any(|argument| depth(argument) > MAX_DEPTH) {
            return Err(Error::arguments(format!(
                "an argument is nested more than {MAX_DEPTH} deep"
            )));
        }
        let candidates = function.overloads().iter().enumerate();
        let candidates = candidates
            .filter_map(|(overload, signature)| Some((overload, fit(signature, &given)?)));
        let (
            overload,
            Fit {
                argument_types,
                returns,
                ..
            },
        ) = candidates
            .min_by_key(|(_, fit)| fit.cost)
            .ok_or_else(|| no_match(function, &given))?;
        let zone = arguments
            .iter()
            .find_map(zone_in)
            .unwrap_or_else(|| UTC.clone());
        Ok(Self {
            function: function.clone(),
            overload,
            argument_types,
            returns,
            zone,
        })
    }

    /// The overload.
    pub fn signature(&self) -> &Signature {
        &self.function.overloads()[self.overload]
    }

    /// The parameter that an argument goes to.
    ///
    /// # Panics
    ///
    /// If there is no such argument.
    pub fn parameter(&self, argument: usize) -> &Parameter {
        self.parameters()[argument]
    }

    /// The types that the arguments are converted to.
    pub fn argument_types(&self) -> &[Type] {
        &self.argument_types
    }

    /// The result's type, or `None` if only `initialize` knows it: bind the function then.
    pub fn result_type(&self, layout: TextLayout) -> Option<DataType> {
        (!self.returns.is_generic()).then(|| self.to_arrow(&self.returns, layout))
    }

    /// A table function's columns, or `None` if only `initialize` knows them.
    pub fn columns(&self, layout: TextLayout) -> Option<Fields> {
        Some(self.columns_of(&self.result_type(layout)?))
    }

    pub(crate) fn parameters(&self) -> Vec<&Parameter> {
        self.signature()
            .parameters_for(self.argument_types.len())
            .expect("the overload fits")
    }

    pub(crate) fn returns(&self) -> &Type {
        &self.returns
    }

    pub(crate) fn to_arrow(&self, result: &Type, layout: TextLayout) -> DataType {
        result.to_arrow_in(layout, &self.zone)
    }

    pub(crate) fn columns_of(&self, row: &DataType) -> Fields {
        match row {
            DataType::Struct(members) => members.clone(),
            value => vec![Field::new(
                &self.signature().column_name,
                value.clone(),
                true,
            )]
            .into(),
        }
    }
}

struct Fit {
    cost: Cost,
    argument_types: Vec<Type>,
    returns: Type,
}

fn fit(signature: &Signature, given: &[Type]) -> Option<Fit> {
    let parameters = signature.parameters_for(given.len())?;
    let mut variables = Variables::default();
    for (parameter, argument) in parameters.iter().zip(given) {
        variables.observe(&parameter.data_type, argument)?;
    }
    let mut cost = Cost::from(signature.variadic || given.len() < signature.parameters.len());
    let mut argument_types = Vec::with_capacity(given.len());
    for (parameter, argument) in parameters.iter().zip(given) {
        let target = variables.fill(&parameter.data_type);
        cost += cost::of(argument, &target)?;
        cost += if parameter.data_type.is_generic() {
            cost::GENERIC
        } else {
            0
        };
        argument_types.push(target);
    }
    Some(Fit {
        cost,
        argument_types,
        returns: variables.fill(&signature.returns),
    })
}

fn depth(data_type: &Type) -> usize {
    1 + data_type.children().map(depth).max().unwrap_or(0)
}

fn no_match(function: &Function, given: &[Type]) -> Error {
    let name = |argument: &Type| match argument {
        Type::Variable(_) => "NULL".into(),
        known => known.to_string(),
    };
    let given: Vec<_> = given.iter().map(name).collect();
    let signatures: Vec<_> = function
        .overloads()
        .iter()
        .map(Signature::to_string)
        .collect();
    Error::arguments(format!(
        "no overload takes ({}); change or cast the arguments to suit one of:\n  {}",
        given.join(", "),
        signatures.join("\n  ")
    ))
}
