//! Scalar functions whose types each call settles.

use wasm_udf::{List, Result, Struct, Type, Value, ValueRef, Var, udf};

/// _FUNC_(value) returns its argument, of any type.
#[udf]
fn cf_identity(value: ValueRef<'_>) -> ValueRef<'_> {
    value
}

/// _FUNC_(list) gives the first item of a list of any type, or NULL.
#[udf]
fn cf_first<'a>(list: List<'a, ValueRef<'a>>) -> Option<ValueRef<'a>> {
    list.get(0)
}

/// _FUNC_(value, ...) gives the greatest argument that is not NULL.
#[udf]
fn cf_greatest<'a>(#[udf(variadic)] values: &[Option<ValueRef<'a>>]) -> Option<ValueRef<'a>> {
    values.iter().flatten().max().copied()
}

#[derive(Struct)]
pub struct Pair {
    first: Value,
    second: Var<1, Value>,
}

/// _FUNC_(first, second) makes a struct of two values of any two types.
#[udf]
fn cf_pair(first: Value, second: Var<1, Value>) -> Pair {
    Pair { first, second }
}

pub struct TypeOf(String);

/// _FUNC_(value) names the type that reached the plugin.
#[udf(name = "cf_type_of")]
impl TypeOf {
    fn initialize(#[udf(types)] types: &[Type]) -> Self {
        Self(types[0].to_string())
    }

    fn evaluate(&self, _value: Option<ValueRef>) -> &str {
        &self.0
    }
}

pub struct Parse(Type);

/// _FUNC_(text, type) reads text as a type that a constant names, such as 'int' or 'double'.
///
/// For 'array<int>' and the like, commas separate the items.
#[udf(name = "cf_parse")]
impl Parse {
    fn initialize(r#type: &str) -> Result<Self> {
        r#type.parse().map(Self)
    }

    fn result_type(&self) -> Type {
        self.0.clone()
    }

    fn evaluate(&self, text: &str) -> Result<Value> {
        parse(text, &self.0)
    }
}

fn parse(text: &str, data_type: &Type) -> Result<Value> {
    Ok(match data_type {
        Type::Text => text.into(),
        Type::Boolean => Value::Boolean(text.parse()?),
        Type::Float32 | Type::Float64 => Value::Float64(text.parse()?),
        Type::Decimal { .. } => Value::Decimal(text.parse()?),
        Type::List(item) => Value::List(
            text.split(',')
                .map(|part| parse(part, item))
                .collect::<Result<_>>()?,
        ),
        _ => Value::Int(text.parse()?),
    })
}
