//! Walking nested types.

use wasm_udf_host::Type;

pub trait TypeTree {
    fn children(&self) -> impl Iterator<Item = &Type>;
    /// This type with each variable replaced.
    fn fill(&self, variable: &impl Fn(u8) -> Type) -> Type;
}

impl TypeTree for Type {
    fn children(&self) -> impl Iterator<Item = &Type> {
        let children: Vec<&Type> = match self {
            Type::List(item) => vec![item],
            Type::Map(key, value) => vec![key, value],
            Type::Struct(members) => members.iter().map(|member| &member.1).collect(),
            _ => Vec::new(),
        };
        children.into_iter()
    }

    fn fill(&self, variable: &impl Fn(u8) -> Type) -> Type {
        match self {
            Type::Variable(number) => variable(*number),
            Type::List(item) => Type::List(item.fill(variable).into()),
            Type::Map(key, value) => {
                Type::Map(key.fill(variable).into(), value.fill(variable).into())
            }
            Type::Struct(members) => Type::Struct(
                members
                    .iter()
                    .map(|(name, member)| (name.clone(), member.fill(variable)))
                    .collect(),
            ),
            leaf => leaf.clone(),
        }
    }
}
