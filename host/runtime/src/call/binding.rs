//! All that is settled before the first row, and how to start an instance with it.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

use crate::columns::Encoded;
use crate::contract::manifest::is_label;
use crate::contract::{data_type, plugin, wire};
use crate::convert::{convert, show};
use crate::log::Log;
use crate::sandbox::{Grant, Instance, Interface};
use crate::{
    Error, ErrorKind, Function, Limits, Parameter, Query, Resolution, Result, Source, Type,
};

const SEED_BYTES: usize = 32;
const MAX_SHOWN_ARGUMENTS: usize = 8;

/// What is known of an argument before the first row.
#[derive(Clone, Debug)]
pub enum Argument {
    /// It may differ from row to row.
    Column(DataType),
    /// It is this one value. Use it wherever the engine knows the value.
    Constant(ArrayRef),
}

impl Argument {
    /// Its Arrow type.
    pub fn data_type(&self) -> &DataType {
        match self {
            Self::Column(data_type) => data_type,
            Self::Constant(value) => value.data_type(),
        }
    }
}

/// An argument that is sent with each batch.
pub(super) struct Column {
    pub position: usize,
    pub name: String,
    pub data_type: Type,
    pub takes_null: bool,
}

enum Value {
    Column,
    Constant(Encoded<'static>),
    File(File),
}

struct File {
    name: String,
    content: Arc<Vec<u8>>,
}

/// An initialised instance, and its interface for one kind of function.
pub(super) struct Worker<G> {
    pub instance: Instance,
    pub guest: G,
}

pub(super) struct Binding {
    pub function: Function,
    pub resolution: Resolution,
    pub columns: Vec<Column>,
    pub result_type: DataType,
    pub null_on_error: bool,
    /// A NULL constant decides every row, so the guest never runs.
    pub is_always_null: bool,
    pub grant: Grant,
    result: Type,
    values: Vec<Value>,
    files: Vec<File>,
}

impl Binding {
    /// Also gives the first worker, which had to be started to learn the result's type.
    pub fn new<G: Interface>(
        function: &Function,
        arguments: &[Argument],
        query: &Query,
    ) -> Result<(Self, Option<Worker<G>>)> {
        let types: Vec<_> = arguments
            .iter()
            .map(|argument| argument.data_type().clone())
            .collect();
        let resolution = Resolution::new(function, &types)?;
        let runtime = &function.plugin().runtime;
        let limits = runtime.limits;

        let (mut columns, mut values, mut is_always_null) = (Vec::new(), Vec::new(), false);
        for (position, (parameter, data_type)) in resolution
            .parameters()
            .into_iter()
            .zip(resolution.argument_types())
            .enumerate()
        {
            if parameter.source == Source::Column {
                let (name, takes_null) = (parameter.name.clone(), parameter.takes_null);
                columns.push(Column {
                    position,
                    name,
                    data_type: data_type.clone(),
                    takes_null,
                });
                values.push(Value::Column);
                continue;
            }
            let constant = constant(&arguments[position], parameter, data_type)?;
            is_always_null |= constant.is_null(0) && !parameter.takes_null;
            values.push(Value::new(&constant, parameter.source, query, &limits)?);
        }
        let fixed_file = |name: &String| {
            Ok(File {
                name: name.clone(),
                content: query.files.added(name, limits.side_file_size)?,
            })
        };
        let files = resolution
            .signature()
            .files
            .iter()
            .map(fixed_file)
            .collect::<Result<_>>()?;

        let mut binding = Self {
            function: function.clone(),
            grant: Grant {
                limits,
                cancel: query.cancel.clone(),
                now: query.start,
                log: Log::new(&runtime.log, function.to_string()),
                counters: function.counters().clone(),
            },
            result: resolution.returns().fill(&|_| Type::Text),
            result_type: DataType::Null,
            null_on_error: query.null_on_error,
            resolution,
            columns,
            is_always_null,
            values,
            files,
        };
        let mut first = None;
        if !is_always_null {
            let (worker, result) = binding.initialize()?;
            (first, binding.result) = (Some(worker), result);
        }
        binding.result_type = binding
            .resolution
            .to_arrow(&binding.result, query.text_layout);
        Ok((binding, first))
    }

    pub fn start<G: Interface>(&self) -> Result<Worker<G>> {
        let (worker, result) = self.initialize()?;
        if result != self.result {
            return Err(Error::invalid_output(format_args!(
                "one instance returns {} and another {result}",
                self.result
            )));
        }
        Ok(worker)
    }

    pub fn limits(&self) -> &Limits {
        &self.grant.limits
    }

    /// Names the function, and shows the arguments of the row at fault: an engine's batches mean
    /// little to its user.
    #[cold]
    pub fn blame(&self, error: Error, arguments: &[ArrayRef]) -> Error {
        let error = self.function.blame(error);
        let Some(row) = error.row().filter(|_| !arguments.is_empty()) else {
            return error;
        };
        let shown = arguments.iter().take(MAX_SHOWN_ARGUMENTS);
        let shown: Vec<_> = shown
            .map(|array| show(array, row.min(array.len() - 1)))
            .collect();
        error.with_row_values(&shown.join(", "))
    }

    fn initialize<G: Interface>(&self) -> Result<(Worker<G>, Type)> {
        let (mut instance, (plugin, guest)) = self
            .function
            .plugin()
            .program
            .start::<(plugin::Guest, G)>(&self.grant)?;
        let types: Vec<_> = self
            .resolution
            .argument_types()
            .iter()
            .map(data_type::write)
            .collect();
        let constants: Vec<_> = self.values.iter().map(Value::nodes).collect();
        let arguments =
            (self.values.iter().zip(&types).zip(&constants)).map(|((value, data_type), nodes)| {
                wire::Argument {
                    data_type,
                    value: match value {
                        Value::Column => wire::ArgumentValue::Column,
                        Value::Constant(_) => wire::ArgumentValue::Constant(nodes),
                        Value::File(file) => wire::ArgumentValue::File(file.as_param()),
                    },
                }
            });
        let mut seed = [0; SEED_BYTES];
        getrandom::fill(&mut seed)
            .map_err(|error| Error::new(ErrorKind::Trap, format!("cannot seed it: {error}")))?;
        let call = wire::Call {
            function: self.resolution.signature().index,
            arguments: &arguments.collect::<Vec<_>>(),
            files: &self.files.iter().map(File::as_param).collect::<Vec<_>>(),
            null_on_error: self.null_on_error,
            seed: &seed,
            now: (self.grant.now.duration_since(UNIX_EPOCH)).map_or_else(
                |before| -(before.duration().as_micros() as i64),
                |after| after.as_micros() as i64,
            ),
            properties: &[],
        };
        let settled = answer(instance.call(|store| plugin.call_initialize(store, call)))
            .map_err(|error| error.at_row(None))?;
        Ok((
            Worker { instance, guest },
            self.check_result_type(&settled)?,
        ))
    }

    fn check_result_type(&self, settled: &wire::Binding) -> Result<Type> {
        // A user's own member names may come back as they are.
        let allow_name = |name: &str| {
            is_label(name)
                || self
                    .resolution
                    .argument_types()
                    .iter()
                    .any(|given| has_member(given, name))
        };
        let result =
            data_type::read(&settled.result_type, &allow_name).map_err(Error::invalid_output)?;
        let declared = self.resolution.returns();
        if result.is_generic() || !is_instance(&result, declared) {
            return Err(Error::invalid_output(format_args!(
                "its result type, {result}, contradicts the manifest's {declared}"
            )));
        }
        Ok(result)
    }
}

/// A guest's own failure is an error like any other.
pub(super) fn answer<T>(outcome: Result<Result<T, wire::Failure>>) -> Result<T> {
    outcome?.map_err(|failure| failure.into_error(ErrorKind::Function))
}

fn constant(argument: &Argument, parameter: &Parameter, data_type: &Type) -> Result<ArrayRef> {
    let name = &parameter.name;
    match argument {
        Argument::Constant(value) if value.len() == 1 => {
            convert(value, data_type).map_err(|error| error.at_row(None).in_argument(name))
        }
        _ => Err(Error::arguments(format!(
            "the argument `{name}` must be a constant, such as a literal, not a column"
        ))),
    }
}

impl Value {
    fn new(constant: &ArrayRef, source: Source, query: &Query, limits: &Limits) -> Result<Self> {
        if source == Source::File && constant.is_valid(0) {
            let name = constant.as_string::<i32>().value(0);
            let content = query.files.named_by_query(name, limits.side_file_size)?;
            return Ok(Self::File(File {
                name: name.into(),
                content,
            }));
        }
        let mut encoded = Encoded::default();
        encoded.push(constant, 0..1);
        Ok(Self::Constant(encoded.into_owned()))
    }

    fn nodes(&self) -> Vec<wire::NodeParam<'_>> {
        match self {
            Self::Constant(encoded) => encoded.nodes().into_vec(),
            _ => Vec::new(),
        }
    }
}

impl File {
    fn as_param(&self) -> wire::SideFile<'_> {
        wire::SideFile {
            name: &self.name,
            content: &self.content,
        }
    }
}

fn has_member(data_type: &Type, name: &str) -> bool {
    matches!(data_type, Type::Struct(members) if members.iter().any(|(member, _)| member == name))
        || data_type.children().any(|child| has_member(child, name))
}

/// Whether `actual` is `declared` with its variables filled in.
fn is_instance(actual: &Type, declared: &Type) -> bool {
    let same_shape = match (actual, declared) {
        (_, Type::Variable(_)) => return true,
        (Type::List(_), Type::List(_)) | (Type::Map(..), Type::Map(..)) => true,
        (Type::Struct(actual), Type::Struct(declared)) => actual
            .iter()
            .map(|(name, _)| name)
            .eq(declared.iter().map(|(name, _)| name)),
        _ => actual == declared,
    };
    same_shape
        && actual
            .children()
            .zip(declared.children())
            .all(|(actual, declared)| is_instance(actual, declared))
}
