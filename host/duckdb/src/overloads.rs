//! Which signatures to register for a function.
//!
//! DuckDB's implicit casts may round, and its choice of overload is not the runtime's. So every
//! parameter is `ANY`, and the runtime gets the arguments as they are. But the C API fixes a
//! result's type at registration. Where that type depends on some arguments, the function is
//! registered again for each combination of common types there, with the result that the runtime
//! gives for it. `ANY` is part of every combination and costs DuckDB less than any cast, so a typed
//! signature is chosen only on an exact match.

use arrow_schema::DataType;
use wasm_udf_host::{Function, FunctionKind, Parameter, Signature, TimeUnit, Type};

use crate::api::{Overload, check_type};
use crate::results::result_type;

const ANY: Type = Type::Variable(0);

/// DuckDB's overloads cannot tell one decimal from another, so a result that follows a decimal
/// argument is widened to this.
const WIDE_DECIMAL: Type = Type::Decimal {
    precision: 38,
    scale: 10,
};

/// Commonest first, since three deciding arguments get only the first few.
const COMMON_TYPES: [Type; 21] = [
    Type::Int32,
    Type::Int64,
    Type::Float64,
    Type::Text,
    Type::Boolean,
    Type::Date,
    Type::Timestamp {
        unit: TimeUnit::Micro,
        zoned: false,
    },
    Type::Timestamp {
        unit: TimeUnit::Micro,
        zoned: true,
    },
    Type::Timestamp {
        unit: TimeUnit::Nano,
        zoned: false,
    },
    Type::Timestamp {
        unit: TimeUnit::Nano,
        zoned: true,
    },
    Type::Time(TimeUnit::Micro),
    Type::Time(TimeUnit::Nano),
    Type::Interval,
    Type::Binary,
    Type::Float32,
    Type::Int8,
    Type::Int16,
    Type::UInt8,
    Type::UInt16,
    Type::UInt32,
    Type::UInt64,
];
const MAX_DECIDING_ARGUMENTS: usize = 3;
const TYPES_FOR_THREE_ARGUMENTS: usize = 7;

/// Where DuckDB has no repeated parameter, each count of arguments up to this many more is
/// registered by itself.
const MAX_REPEATS: usize = 15;

/// One signature to register.
#[derive(Clone)]
pub struct Planned {
    pub overload: Overload,
    /// Argument types for which the runtime gives this result type.
    pub example: Vec<DataType>,
}

/// Bounds the work of planning for one plugin, whatever its manifest holds. Functions beyond it
/// get untyped signatures only.
pub struct Planner {
    matches_left: usize,
}

impl Planner {
    pub fn new() -> Self {
        Self {
            matches_left: 200_000,
        }
    }

    /// For a table function, these are the signatures of its list form.
    pub fn plan(&mut self, function: &Function) -> Vec<Planned> {
        if function.kind() == FunctionKind::Aggregate {
            let counts = argument_counts(function).into_iter();
            return counts
                .flat_map(|count| self.plan_for(function, count, false))
                .collect();
        }
        // Wrong counts are registered too, so that the error is the runtime's. Only the last is
        // open-ended, because DuckDB would pass named arguments to it as if they had no names.
        let longest = function
            .overloads()
            .iter()
            .map(|overload| overload.parameters.len());
        let last = longest.max().unwrap_or(0) + 1;
        (0..=last)
            .flat_map(|count| self.plan_for(function, count, count == last))
            .collect()
    }

    fn plan_for(&mut self, function: &Function, count: usize, open_ended: bool) -> Vec<Planned> {
        let candidates: Vec<_> = (function.overloads().iter())
            .filter_map(|signature| Some((signature, signature.parameters_for(count)?)))
            .collect();
        let mut choices = choices(&candidates, count);
        let matches = choices.iter().map(Vec::len).product::<usize>() * function.overloads().len();
        match self.matches_left.checked_sub(matches) {
            Some(left) => self.matches_left = left,
            None => choices.fill(vec![ANY]),
        }

        let mut planned: Vec<_> = combinations(&choices)
            .into_iter()
            .map(|parameters| {
                let (example, returns) = example(function, &candidates, &parameters);
                (parameters, example, returns)
            })
            .collect();
        // A type that never changes the result need not be told apart from `ANY`.
        let mut stride = 1;
        let mut needless = Vec::new();
        for (position, types) in choices.iter().enumerate().rev() {
            for (index, choice) in types.iter().enumerate().skip(1) {
                let mut with_choice = planned
                    .iter()
                    .enumerate()
                    .filter(|(_, p)| p.0[position] == *choice);
                if with_choice
                    .all(|(row, p)| p.2.is_none() || p.2 == planned[row - index * stride].2)
                {
                    needless.push((position, choice));
                }
            }
            stride *= types.len();
        }
        planned.retain(|p| {
            !needless
                .iter()
                .any(|(position, choice)| p.0[*position] == **choice)
        });

        let planned = planned.into_iter().map(|(parameters, example, returns)| {
            // Where there is no result, binding says why.
            let returns = returns.unwrap_or(Type::Text);
            Planned {
                overload: Overload {
                    parameters,
                    open_ended,
                    returns,
                },
                example,
            }
        });
        planned.collect()
    }
}

/// The counts of arguments that some overload takes, in order.
pub fn argument_counts(function: &Function) -> Vec<usize> {
    let counts = function.overloads().iter().flat_map(|signature| {
        let most = signature.parameters.len() + if signature.variadic { MAX_REPEATS } else { 0 };
        (0..=most).filter(|&count| signature.parameters_for(count).is_some())
    });
    counts
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// An overload, and its parameter for each argument.
type Candidate<'a> = (&'a Signature, Vec<&'a Parameter>);

/// For each argument, `ANY` and then the types to tell apart there.
fn choices(candidates: &[Candidate<'_>], count: usize) -> Vec<Vec<Type>> {
    let results_differ = candidates
        .iter()
        .any(|(signature, _)| signature.returns != candidates[0].0.returns);
    let decides = |&position: &usize| {
        candidates.iter().any(|(signature, parameters)| {
            let parameter = parameters[position];
            let repeats = parameters[..position]
                .iter()
                .filter(|p| std::ptr::eq(**p, parameter))
                .count();
            let differs = parameter.data_type != candidates[0].1[position].data_type;
            repeats < 2
                && (results_differ && differs
                    || share_variable(&parameter.data_type, &signature.returns))
        })
    };
    let deciding: Vec<_> = (0..count)
        .filter(decides)
        .take(MAX_DECIDING_ARGUMENTS)
        .collect();
    let mut common = COMMON_TYPES.to_vec();
    match deciding.len() {
        1 => common.extend(COMMON_TYPES.map(|item| Type::List(Box::new(item)))),
        2 => {}
        _ => common.truncate(TYPES_FOR_THREE_ARGUMENTS),
    }

    let mut choices = vec![vec![ANY]; count];
    for position in deciding {
        for (_, parameters) in candidates {
            let declared = &parameters[position].data_type;
            // An argument of another type may be converted to the declared one.
            let shape = if declared.is_generic() {
                declared
            } else {
                &ANY
            };
            let filled = common.iter().map(|choice| shape.fill(&|_| choice.clone()));
            for choice in filled.chain([declared.clone()]) {
                if can_match_exactly(&choice) && !choices[position].contains(&choice) {
                    choices[position].push(choice);
                }
            }
        }
    }
    choices
}

/// The last argument varies fastest.
fn combinations(choices: &[Vec<Type>]) -> Vec<Vec<Type>> {
    choices.iter().fold(vec![Vec::new()], |starts, types| {
        let extend = |start: Vec<Type>| {
            types
                .iter()
                .map(move |last| [&start[..], std::slice::from_ref(last)].concat())
        };
        starts.into_iter().flat_map(extend).collect()
    })
}

/// Likely arguments for a signature, and the result that they give.
fn example(
    function: &Function,
    candidates: &[Candidate<'_>],
    parameters: &[Type],
) -> (Vec<DataType>, Option<Type>) {
    // What reaches `ANY` in spite of the typed signatures is mostly a decimal or a NULL.
    let with = |untyped: &dyn Fn(usize) -> Type| -> Vec<DataType> {
        let types = parameters.iter().enumerate();
        types
            .map(|(i, typed)| {
                if *typed == ANY {
                    untyped(i)
                } else {
                    typed.clone()
                }
                .to_arrow()
            })
            .collect()
    };
    let declared = candidates.iter().flat_map(|(_, declared)| {
        let as_declared = |position: usize| match &declared[position].data_type {
            map @ Type::Map(..) => map.fill(&|_| Type::Text),
            other => other.fill(&|_| WIDE_DECIMAL),
        };
        [with(&as_declared), with(&|_| ANY)]
    });
    let decimals = with(&|position| {
        let shared = candidates
            .iter()
            .all(|(_, declared)| declared[position] == candidates[0].1[position]);
        if shared { ANY } else { WIDE_DECIMAL }
    });
    let overloaded = (candidates.len() > 1).then_some(decimals);
    let resolved = overloaded
        .into_iter()
        .chain(declared)
        .find_map(|arguments| {
            let returns = result_type(function, &function.resolve(&arguments).ok()?).ok()?;
            Some((arguments, Some(returns)))
        });
    resolved.unwrap_or_else(|| (with(&|_| ANY), None))
}

/// DuckDB casts any decimal to any other, and any map to any other, as if it were an exact match.
fn can_match_exactly(data_type: &Type) -> bool {
    let inexact = |part: &Type| {
        matches!(
            part,
            Type::Decimal { .. } | Type::Map(..) | Type::Variable(_)
        )
    };
    !contains(data_type, &inexact) && check_type(data_type).is_ok()
}

fn share_variable(one: &Type, other: &Type) -> bool {
    contains(one, &|part| {
        matches!(part, Type::Variable(_)) && contains(other, &|same| same == part)
    })
}

fn contains(data_type: &Type, test: &dyn Fn(&Type) -> bool) -> bool {
    test(data_type) || data_type.children().any(|child| contains(child, test))
}
