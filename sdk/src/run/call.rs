//! Starting a function for one use in a query.

use super::aggregate::Aggregate;
use super::batch::{Batch, Site};
use super::definition::{DECIDED, Overload, Parameter, Source};
use super::failure::Failure;
use super::table::Table;
use crate::array::Array;
use crate::convert::read_single;
use crate::node::Node;
use crate::{FromSql, Result, SideFile, Type};

pub(super) type Scalar = dyn FnMut(&mut Batch) -> Result<Vec<Node>, Failure>;

/// A function that is ready for batches.
pub enum Instance {
    Scalar(Box<Scalar>),
    Table(Box<dyn Table>),
    Aggregate(Box<dyn Aggregate>),
}

pub(crate) struct Argument {
    pub data_type: Type,
    pub value: ArgumentValue,
}

pub enum ArgumentValue {
    Column,
    Constant(Vec<Node>),
    File(SideFile),
}

/// What `initialize` can take its parameters from.
pub struct Call {
    types: &'static [Type],
    constants: Vec<Option<ConstantArgument>>,
    files: Vec<(&'static str, SideFile)>,
    decided: Option<Type>,
}

pub struct ConstantArgument {
    name: &'static str,
    data_type: &'static Type,
    value: ArgumentValue,
}

impl Call {
    /// The constant at `index` among the constants, unless the query left it out.
    pub fn constant<T: Constant>(&mut self, index: usize) -> Result<Option<T>> {
        self.constants
            .get_mut(index)
            .and_then(Option::take)
            .map(T::from_argument)
            .transpose()
    }

    pub fn required_constant<T: Constant>(&mut self, index: usize) -> Result<T> {
        self.constant(index)?
            .ok_or_else(|| "the host left out a constant argument".into())
    }

    /// The side file with this fixed name.
    pub fn file(&mut self, name: &str) -> Result<SideFile> {
        match self.files.iter().position(|file| file.0 == name) {
            Some(index) => Ok(self.files.swap_remove(index).1),
            None => Err(format!("the host left out the side file {name}").into()),
        }
    }

    pub fn decide_result(&mut self, data_type: Type) {
        self.decided = Some(data_type);
    }
}

#[diagnostic::on_unimplemented(message = "this parameter must be `{T}`, not `{Self}`")]
pub trait Exactly<T>: From<T> {}

#[diagnostic::do_not_recommend]
impl<T> Exactly<T> for T {}

pub fn fixed_file<T: Exactly<SideFile>>(call: &mut Call, name: &str) -> Result<T> {
    call.file(name).map(T::from)
}

pub fn argument_types<T: Exactly<&'static [Type]>>(call: &Call) -> T {
    call.types.into()
}

#[diagnostic::on_unimplemented(
    message = "`initialize` cannot take `{Self}`",
    label = "not a SQL argument",
    note = "take a `SideFile`, or any type that a function can take for a row, such as `i64`, `f64` or `&str`"
)]
pub trait Constant: Sized {
    fn parameter(name: &'static str) -> Parameter;

    fn from_argument(argument: ConstantArgument) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: FromSql<'static>> Constant for T {
    fn parameter(name: &'static str) -> Parameter {
        Parameter::new(name, T::sql_type(), Source::Constant, T::TAKES_NULL)
    }

    fn from_argument(
        ConstantArgument {
            name,
            data_type,
            value,
        }: ConstantArgument,
    ) -> Result<Self> {
        let ArgumentValue::Constant(nodes) = value else {
            return Err("the host sent no value for a constant argument".into());
        };
        // An instance ends with its query, so what is leaked can be borrowed to the end.
        let array = Array {
            data_type,
            nodes: nodes.leak(),
        };
        read_single(array).map_err(|misfit| super::batch::misfit(name, misfit))
    }
}

#[diagnostic::do_not_recommend]
impl Constant for Option<SideFile> {
    fn parameter(name: &'static str) -> Parameter {
        Parameter::new(name, Type::Text, Source::File, true)
    }

    fn from_argument(argument: ConstantArgument) -> Result<Self> {
        Ok(match argument.value {
            ArgumentValue::File(file) => Some(file),
            _ => None,
        })
    }
}

#[diagnostic::do_not_recommend]
impl Constant for SideFile {
    fn parameter(name: &'static str) -> Parameter {
        Parameter::new(name, Type::Text, Source::File, false)
    }

    fn from_argument(argument: ConstantArgument) -> Result<Self> {
        let name = argument.name;
        Option::from_argument(argument)?
            .ok_or_else(|| super::batch::misfit(name, "must name a file"))
    }
}

/// Runs the author's `initialize` and settles the result's type.
pub(crate) fn start(
    overload: &Overload<'_>,
    arguments: Vec<Argument>,
    files: Vec<SideFile>,
    null_on_error: bool,
) -> Result<(Instance, &'static Site)> {
    let (types, values): (Vec<_>, Vec<_>) = arguments
        .into_iter()
        .map(|argument| (argument.data_type, argument.value))
        .unzip();
    let types: &'static [Type] = types.leak();
    let files = overload.files.iter().copied().zip(files).collect();
    let mut call = Call {
        types,
        constants: Vec::new(),
        files,
        decided: None,
    };
    let mut site = Site::new(null_on_error);
    let mut known = Vec::new();

    let declared = &overload.parameters;
    let column_count = declared
        .iter()
        .filter(|declared| declared.source == Source::Column)
        .count();
    for (index, (data_type, value)) in types.iter().zip(values).enumerate() {
        let is_column = matches!(value, ArgumentValue::Column);
        // The last column parameter may repeat.
        let position = match is_column {
            true => index.min(column_count.saturating_sub(1)),
            false => column_count + call.constants.len(),
        };
        let parameter = declared
            .get(position)
            .ok_or("the host sent too many arguments")?;
        known.push((&parameter.data_type, data_type));
        if is_column {
            site.add_column(parameter, data_type);
        } else {
            call.constants.push(Some(ConstantArgument {
                name: parameter.name,
                data_type,
                value,
            }));
        }
    }

    let instance = (overload.definition.start)(&mut call)?;
    if let Some(decided) = &call.decided {
        known.push((&Type::Variable(DECIDED), decided));
    }
    site.result_type = fill_variables(overload.returns.clone(), &known).ok_or(
        "no argument settles the type of the `Value` in its result; \
         the plugin's author must add a `result_type` method",
    )?;
    Ok((instance, Box::leak(Box::new(site))))
}

/// Replaces each variable by what it stands for in the `known` pairs of declared and actual types.
pub(crate) fn fill_variables(mut data_type: Type, known: &[(&Type, &Type)]) -> Option<Type> {
    fn find<'a>(variable: u8, declared: &Type, actual: &'a Type) -> Option<&'a Type> {
        match *declared {
            Type::Variable(number) => (number == variable).then_some(actual),
            _ => (declared.children().zip(actual.children()))
                .find_map(|(declared, actual)| find(variable, declared, actual)),
        }
    }
    let mut complete = true;
    data_type.change_leaves(&mut |leaf| {
        if let Type::Variable(variable) = *leaf {
            match known
                .iter()
                .find_map(|(declared, actual)| find(variable, declared, actual))
            {
                Some(actual) => *leaf = actual.clone(),
                None => complete = false,
            }
        }
    });
    complete.then_some(data_type)
}
