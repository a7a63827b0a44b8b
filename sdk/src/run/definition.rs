//! What the `udf` macro records about a function, and the overloads that this makes.

use super::call::{Call, Constant, Instance};
use crate::writer::Writer;
use crate::{FromSql, Result, TimeUnit, ToSql, Type};

/// The variable that stands for what a `result_type` method gives.
pub(super) const DECIDED: u8 = u8::MAX;

/// Implemented by `export!`.
pub trait Plugin {
    const NAME: &'static str;
    const VERSION: &'static str;

    fn definitions() -> Vec<Definition>;
}

/// Implemented by `#[udf]`: for the type of an `impl`, or for a marker beside a function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a SQL function",
    label = "has no `#[udf]`",
    note = "put `#[udf]` on the `impl` block that holds `evaluate`, or `#[udf(aggregate)]` on the one that holds `update`"
)]
pub trait Udf {
    fn definition() -> Definition;
}

/// Leads from a function's bare name, by its hash, to its marker wherever that is. A marker that
/// simply shared the function's name would hide a crate or module of that name.
pub struct Name<const HASH: u64>;

#[diagnostic::on_unimplemented(
    message = "this is not a SQL function",
    label = "has no `#[udf]`",
    note = "put `#[udf]` on the function, and export it by the name that it is defined with"
)]
pub trait Named<Marker> {
    fn definition() -> Definition;
}

pub fn definition_named<N: Named<Marker>, Marker>() -> Definition {
    N::definition()
}

#[derive(Clone, Copy)]
pub enum Kind {
    Scalar,
    Table { column: &'static str },
    Aggregate,
}

pub struct Definition {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub docs: &'static str,
    pub kind: Kind,
    pub volatile: bool,
    pub variadic: bool,
    pub nanoseconds: bool,
    pub decides_result: bool,
    /// The columns, then the constants.
    pub parameters: Vec<Parameter>,
    /// Side files with fixed names.
    pub files: &'static [&'static str],
    pub returns: Type,
    pub start: fn(&mut Call) -> Result<Instance>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Column,
    Constant,
    File,
}

#[derive(Clone)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) data_type: Type,
    pub(crate) source: Source,
    pub(crate) takes_null: bool,
    pub(crate) default: Option<&'static str>,
    pub(super) default_file: Option<&'static str>,
    pub(super) repeated: bool,
}

impl Parameter {
    pub(super) fn new(
        name: &'static str,
        data_type: Type,
        source: Source,
        takes_null: bool,
    ) -> Self {
        Self {
            name,
            data_type,
            source,
            takes_null,
            default: None,
            default_file: None,
            repeated: false,
        }
    }

    pub fn column<'a, T: FromSql<'a>>(name: &'static str) -> Self {
        Self {
            repeated: T::REPEATED,
            ..Self::new(name, T::sql_type(), Source::Column, T::TAKES_NULL)
        }
    }

    pub fn constant<T: Constant>(name: &'static str) -> Self {
        T::parameter(name)
    }

    pub fn with_default(self, shown: &'static str) -> Self {
        Self {
            default: Some(shown),
            ..self
        }
    }

    pub fn with_default_file(self, name: &'static str) -> Self {
        Self {
            default_file: Some(name),
            ..self
        }
    }
}

/// Stands for an argument in a call that is only there to have its type inferred.
pub fn never<T>() -> T {
    unreachable!()
}

pub fn result_type<R: ToSql>(_call: impl FnOnce() -> R) -> Type {
    R::sql_type()
}

pub fn writer_type<W: Writer>() -> Type {
    W::TYPE
}

/// One entry of the manifest.
#[derive(Clone)]
pub(crate) struct Overload<'a> {
    pub definition: &'a Definition,
    pub parameters: Vec<Parameter>,
    pub files: Vec<&'static str>,
    pub returns: Type,
}

/// The manifest's entries, in order.
pub(crate) fn overloads(definitions: &[Definition]) -> Vec<Overload<'_>> {
    let mut overloads = Vec::new();
    for definition in definitions {
        // The host must know a function's fixed files before it calls, so leaving out a file
        // argument takes an overload of its own.
        let parameters = &definition.parameters;
        let mut required = 0;
        for count in 0..=parameters.len() {
            if parameters
                .get(count)
                .is_none_or(|next| next.default_file.is_some())
            {
                let overload = Overload::new(definition, required, count);
                push_in_each_unit(overload, &mut overloads);
                required = count + 1;
            }
        }
    }
    overloads
}

/// Microseconds cannot hold every nanosecond column, nor nanoseconds the year 9999.
fn push_in_each_unit<'a>(micro: Overload<'a>, overloads: &mut Vec<Overload<'a>>) {
    let mut nano = micro.clone();
    let mut takes_time = false;
    for parameter in &mut nano.parameters {
        takes_time |= use_nanoseconds(&mut parameter.data_type);
    }
    use_nanoseconds(&mut nano.returns);
    overloads.push(micro);
    if takes_time {
        overloads.push(nano);
    }
}

/// Says whether the type holds any time.
fn use_nanoseconds(data_type: &mut Type) -> bool {
    let mut found = false;
    data_type.change_leaves(&mut |leaf| {
        if let Type::Time(unit) | Type::Timestamp { unit, .. } = leaf {
            (*unit, found) = (TimeUnit::Nano, true);
        }
    });
    found
}

impl<'a> Overload<'a> {
    /// The overload that takes at least `required` arguments and at most `count`.
    fn new(definition: &'a Definition, required: usize, count: usize) -> Self {
        let (given, left_out) = definition.parameters.split_at(count);
        let mut parameters = given.to_vec();
        for parameter in &mut parameters[..required] {
            parameter.default = None;
        }
        let mut files = definition.files.to_vec();
        files.extend(
            left_out
                .iter()
                .filter_map(|parameter| parameter.default_file),
        );
        let mut returns = definition.returns.clone();
        if definition.decides_result {
            returns = returns.rename_variables(DECIDED);
        }
        if definition.nanoseconds {
            use_nanoseconds(&mut returns);
        }
        Self {
            definition,
            parameters,
            files,
            returns,
        }
    }
}
