//! Works out a generic signature's type variables from the arguments.

use std::collections::BTreeMap;

use super::cost::{Number, is_lossless};
use crate::Type;
use crate::types::member_position;

/// In an argument's type, a variable stands for an untyped NULL.
const UNTYPED: Type = Type::Variable(0);

#[derive(Default)]
pub(super) struct Variables(BTreeMap<u8, Type>);

impl Variables {
    /// Notes what `argument` says of the variables in `parameter`; `None` if it contradicts the others.
    pub fn observe(&mut self, parameter: &Type, argument: &Type) -> Option<()> {
        match (parameter, argument) {
            (Type::Variable(number), _) => {
                let known = self.0.entry(*number).or_insert(UNTYPED);
                *known = common_type(known, argument)?;
                Some(())
            }
            (Type::Struct(wanted), Type::Struct(given)) => {
                wanted.iter().try_for_each(|(name, member)| {
                    self.observe(
                        member,
                        &given[member_position(given.iter().map(|(name, _)| name), name)?].1,
                    )
                })
            }
            (_, Type::Variable(_)) => parameter
                .children()
                .try_for_each(|child| self.observe(child, argument)),
            _ => (parameter.children().zip(argument.children()))
                .try_for_each(|(wanted, given)| self.observe(wanted, given)),
        }
    }

    /// Fills in the variables that the arguments hold. Where those had only untyped NULLs, it is text.
    pub fn fill(&self, data_type: &Type) -> Type {
        data_type.fill(&|number| {
            self.0
                .get(&number)
                .map_or(Type::Variable(number), |known| known.fill(&|_| Type::Text))
        })
    }
}

fn common_type(one: &Type, other: &Type) -> Option<Type> {
    use Type::*;
    let child = |one, other| common_type(one, other).map(Box::new);
    Some(match (one, other) {
        (Variable(_), known) | (known, Variable(_)) => known.clone(),
        (List(one), List(other)) => List(child(one, other)?),
        (Map(key, value), Map(other_key, other_value)) => {
            Map(child(key, other_key)?, child(value, other_value)?)
        }
        (Struct(members), Struct(others)) if members.len() == others.len() => {
            let common = members.iter().map(|(name, member)| {
                let position = member_position(others.iter().map(|(name, _)| name), name)?;
                Some((name.clone(), common_type(member, &others[position].1)?))
            });
            Struct(common.collect::<Option<_>>()?)
        }
        (Struct(_), _) => return None,
        _ if is_lossless(other, one) => one.clone(),
        _ if is_lossless(one, other) => other.clone(),
        (
            Timestamp { unit, zoned },
            Timestamp {
                unit: other_unit,
                zoned: other_zoned,
            },
        ) if zoned == other_zoned => Timestamp {
            unit: *unit.max(other_unit),
            zoned: *zoned,
        },
        (Date, moment @ Timestamp { zoned: false, .. })
        | (moment @ Timestamp { zoned: false, .. }, Date) => moment.clone(),
        _ => match (Number::of(one)?.digits(), Number::of(other)?.digits()) {
            _ if is_lossless(one, &Int64) && is_lossless(other, &Int64) => Int64,
            (Some(one), Some(other)) => Type::decimal(one.0.max(other.0), one.1.max(other.1)),
            _ => Float64,
        },
    })
}
