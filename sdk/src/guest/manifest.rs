//! Definitions and types in the contract's terms.

use super::wit;
use crate::run::{self, Definition, Kind, Overload, Parameter, Source};
use crate::{Result, TimeUnit, Type};

pub(super) fn describe(name: &str, version: &str, definitions: &[Definition]) -> wit::Manifest {
    wit::Manifest {
        name: name.into(),
        version: version.into(),
        functions: run::overloads(definitions).iter().map(function).collect(),
        requires: Vec::new(),
        properties: Vec::new(),
    }
}

fn function(overload: &Overload<'_>) -> wit::Function {
    let definition = overload.definition;
    let mut lines = definition.docs.trim_ascii().split('\n');
    let first_paragraph = lines
        .by_ref()
        .map(str::trim_ascii)
        .take_while(|line| !line.is_empty());
    let summary = joined(first_paragraph, ' ');
    wit::Function {
        name: definition.name.into(),
        aliases: strings(definition.aliases),
        kind: match definition.kind {
            Kind::Scalar => wit::FunctionKind::Scalar,
            Kind::Table { .. } => wit::FunctionKind::Table,
            Kind::Aggregate => wit::FunctionKind::Aggregate,
        },
        parameters: overload.parameters.iter().map(parameter).collect(),
        variadic: definition.variadic,
        returns: result_fields(definition, &overload.returns),
        volatile: definition.volatile,
        files: strings(&overload.files),
        summary,
        details: joined(lines, '\n'),
        properties: Vec::new(),
    }
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>, separator: char) -> String {
    let mut text = String::new();
    for line in lines {
        if !text.is_empty() {
            text.push(separator);
        }
        text.push_str(line);
    }
    text
}

#[inline(never)]
fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}

fn parameter(parameter: &Parameter) -> wit::Parameter {
    wit::Parameter {
        name: parameter.name.into(),
        data_type: fields("", &parameter.data_type),
        source: match parameter.source {
            Source::Column => wit::Source::Column,
            Source::Constant => wit::Source::Constant,
            Source::File => wit::Source::File,
        },
        takes_null: parameter.takes_null,
        default: parameter.default.map(String::from),
        properties: Vec::new(),
    }
}

pub(super) fn result_fields(definition: &Definition, data_type: &Type) -> Vec<wit::Field> {
    match definition.kind {
        Kind::Table { column } => fields(column, data_type),
        _ => fields("", data_type),
    }
}

fn fields(name: &str, data_type: &Type) -> Vec<wit::Field> {
    let root = wit::Field {
        name: name.into(),
        kind: kind(data_type),
        properties: Vec::new(),
    };
    let mut all = vec![root];
    for (index, child) in data_type.children().enumerate() {
        let name = if let Type::Struct(members) = data_type {
            &members[index].0
        } else {
            ""
        };
        all.append(&mut fields(name, child));
    }
    all
}

macro_rules! kinds {
    ($($ours:ident = $theirs:ident),*) => {
        fn kind(data_type: &Type) -> wit::Kind {
            let unit = |unit| match unit {
                TimeUnit::Micro => wit::TimeUnit::Micro,
                TimeUnit::Nano => wit::TimeUnit::Nano,
            };
            match *data_type {
                $(Type::$ours => wit::Kind::$theirs,)*
                Type::Decimal { precision, scale } => {
                    wit::Kind::Decimal(wit::Decimal { precision, scale })
                }
                Type::Time(ours) => wit::Kind::Time(unit(ours)),
                Type::Timestamp { unit: ours, zoned } => {
                    wit::Kind::Timestamp(wit::Timestamp { unit: unit(ours), zoned })
                }
                Type::List(_) => wit::Kind::List,
                Type::Map(..) => wit::Kind::Map,
                Type::Struct(ref members) => wit::Kind::Struct(members.len() as u32),
                Type::Variable(number) => wit::Kind::Variable(number),
            }
        }

        /// Takes one type's fields from the front, and gives its name too.
        pub(super) fn read_type(fields: &mut std::vec::IntoIter<wit::Field>) -> Result<(String, Type)> {
            let unit = |unit| match unit {
                wit::TimeUnit::Micro => TimeUnit::Micro,
                wit::TimeUnit::Nano => TimeUnit::Nano,
            };
            let field = fields.next().ok_or("the host sent an incomplete type")?;
            let mut child = || read_type(fields).map(|(_, child)| Box::new(child));
            let data_type = match field.kind {
                $(wit::Kind::$theirs => Type::$ours,)*
                wit::Kind::Decimal(wit::Decimal { precision, scale }) => {
                    Type::Decimal { precision, scale }
                }
                wit::Kind::Time(theirs) => Type::Time(unit(theirs)),
                wit::Kind::Timestamp(wit::Timestamp { unit: theirs, zoned }) => {
                    Type::Timestamp { unit: unit(theirs), zoned }
                }
                wit::Kind::List => Type::List(child()?),
                wit::Kind::Map => Type::Map(child()?, child()?),
                wit::Kind::Struct(count) => {
                    Type::Struct((0..count).map(|_| read_type(fields)).collect::<Result<_>>()?)
                }
                wit::Kind::Variable(number) => Type::Variable(number),
            };
            Ok((field.name, data_type))
        }
    };
}

kinds!(
    Boolean = Boolean,
    Int8 = Int8,
    Int16 = Int16,
    Int32 = Int32,
    Int64 = Int64,
    UInt8 = Uint8,
    UInt16 = Uint16,
    UInt32 = Uint32,
    UInt64 = Uint64,
    Float32 = Float32,
    Float64 = Float64,
    Text = Text,
    Binary = Binary,
    Date = Date,
    Interval = Interval
);
