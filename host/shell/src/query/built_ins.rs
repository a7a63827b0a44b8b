//! Hive's built-in functions that DataFusion spells otherwise, or that it gives another meaning.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    CastKind, CeilFloorKind, DataType, DateTimeField, DuplicateTreatment, ExactNumberInfo, Expr,
    Function, FunctionArguments, Ident, NullTreatment, Value, visit_expressions_mut,
};
use wasm_udf_host::Type;

use super::explode;
use super::walk::{Scope, arguments, last_part};
use crate::{Error, Result, syntax, types};

/// Hive's name, and DataFusion's for the same function.
const RENAMED: &[(&str, &str)] = &[
    ("array", "make_array"),
    ("lcase", "lower"),
    ("sort_array", "array_sort"),
    ("std", "stddev_pop"),
    ("stddev", "stddev_pop"),
    ("ucase", "upper"),
    ("variance", "var_pop"),
];

/// Hive's name, a number of arguments, and what the call means.
const SPELLED_OUT: &[(&str, usize, &str)] = &[
    ("ceiling", 1, CEILING),
    ("day", 1, "date_part('day', CAST($1 AS DATE))"),
    (
        "from_unixtime",
        1,
        "to_char(from_unixtime($1), '%Y-%m-%d %H:%M:%S')",
    ),
    ("hour", 1, "date_part('hour', CAST($1 AS TIMESTAMP(6)))"),
    ("if", 3, "CASE WHEN $1 THEN $2 ELSE $3 END"),
    ("log", 1, "ln($1)"),
    ("minute", 1, "date_part('minute', CAST($1 AS TIMESTAMP(6)))"),
    ("month", 1, "date_part('month', CAST($1 AS DATE))"),
    ("regexp_extract", 2, "_hive_regexp_extract($1, $2, 1)"),
    ("regexp_extract", 3, "_hive_regexp_extract($1, $2, $3)"),
    ("regexp_replace", 3, "_hive_regexp_replace($1, $2, $3)"),
    ("size", 1, "coalesce(_hive_size($1), -1)"),
    ("split", 2, "_hive_split($1, $2)"),
    ("year", 1, "date_part('year', CAST($1 AS DATE))"),
];

const CEILING: &str = "CAST(ceil($1) AS BIGINT)";
/// `floor` or `ceil` with one argument.
const WHOLE: CeilFloorKind = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
const COLLECTING: [&str; 2] = ["collect_list", "collect_set"];

pub fn names() -> impl Iterator<Item = &'static str> {
    (RENAMED.iter().map(|(name, _)| *name))
        .chain(SPELLED_OUT.iter().map(|(name, ..)| *name))
        .chain(COLLECTING)
}

pub fn translate(expr: &mut Expr, scope: &Scope) -> Result<()> {
    let translated = match expr {
        Expr::Function(call) if scope.plugin_kind(&last_part(&call.name)).is_none() => {
            function(call)?
        }
        Expr::RLike {
            negated,
            expr,
            pattern,
            ..
        } => {
            let template = if *negated {
                "NOT regexp_like($1, $2)"
            } else {
                "regexp_like($1, $2)"
            };
            Some(fill(template, &[*expr.clone(), *pattern.clone()])?)
        }
        Expr::Ceil { expr, field: WHOLE } => Some(fill(CEILING, &[*expr.clone()])?),
        Expr::Floor { expr, field: WHOLE } => {
            Some(fill("CAST(floor($1) AS BIGINT)", &[*expr.clone()])?)
        }
        Expr::Cast { .. } => cast(expr)?,
        // Hive numbers a struct's members from col1, and DataFusion from c0.
        Expr::Struct { values, fields }
            if fields.is_empty() && !values.iter().any(|v| matches!(v, Expr::Named { .. })) =>
        {
            let members: Vec<_> = (1..=values.len())
                .map(|place| format!("'col{place}', ${place}"))
                .collect();
            Some(fill(
                &format!("named_struct({})", members.join(", ")),
                values,
            )?)
        }
        _ => None,
    };
    if let Some(translated) = translated {
        *expr = translated;
    }
    Ok(())
}

/// A timestamp's cast to text or a number differs in Hive. DataFusion lets no planner see a cast,
/// so it becomes a call for [`HiveExpressions`](super::expressions::HiveExpressions).
fn cast(cast: &mut Expr) -> Result<Option<Expr>> {
    let Expr::Cast {
        kind: CastKind::Cast,
        expr,
        data_type,
        ..
    } = cast
    else {
        return Ok(None);
    };
    if *data_type == DataType::Decimal(ExactNumberInfo::None) {
        *data_type = DataType::Decimal(ExactNumberInfo::PrecisionAndScale(10, 0));
    }
    let differs = matches!(
        types::from_sql(data_type),
        Ok(Type::Text | Type::Int32 | Type::Int64 | Type::Float64 | Type::Decimal { .. })
    );
    if !differs || matches!(**expr, Expr::Value(_)) {
        return Ok(None);
    }
    let value = std::mem::replace(&mut **expr, Expr::value(Value::Null));
    fill("cast_to_type($1, $2)", &[value, cast.clone()]).map(Some)
}

fn function(call: &mut Function) -> Result<Option<Expr>> {
    let name = last_part(&call.name);
    if let Some((_, other)) = RENAMED.iter().find(|(known, _)| *known == name) {
        call.name = Ident::new(*other).into();
    } else if COLLECTING.contains(&&*name) {
        call.name = Ident::new("array_agg").into();
        call.null_treatment = Some(NullTreatment::IgnoreNulls);
        if let (FunctionArguments::List(list), "collect_set") = (&mut call.args, &*name) {
            list.duplicate_treatment = Some(DuplicateTreatment::Distinct);
        }
        return fill(
            "coalesce($1, make_array())",
            &[Expr::Function(call.clone())],
        )
        .map(Some);
    } else if explode::NAMES.contains(&&*name) {
        let places = "stands alone after SELECT, or in a LATERAL VIEW";
        return Err(Error::statement(format_args!(
            "{name} is a table function, so it {places}"
        )));
    } else if name == "date_format"
        && let Some([_, Expr::Value(pattern)]) = arguments(&call.args).as_deref()
        && matches!(&pattern.value, Value::SingleQuotedString(pattern) if !pattern.contains('%'))
    {
        return Err(Error::unsupported(
            "date_format with a Java pattern",
            "write one such as '%Y-%m-%d %H:%M:%S'",
        ));
    } else if SPELLED_OUT.iter().any(|(known, ..)| *known == name)
        && let Some(values) = arguments(&call.args)
        && let Some((.., template)) = SPELLED_OUT
            .iter()
            .find(|(known, count, _)| *known == name && *count == values.len())
    {
        return fill(template, &values).map(Some);
    }
    Ok(None)
}

/// `template` with `values` for `$1`, `$2` and so on.
fn fill(template: &str, values: &[Expr]) -> Result<Expr> {
    let mut filled = syntax::parse_expression(template)?;
    let _: ControlFlow<()> = visit_expressions_mut(&mut filled, |expr| {
        if let Expr::Value(literal) = expr
            && let Value::Placeholder(name) = &literal.value
            && let Ok(place) = name[1..].parse::<usize>()
        {
            *expr = values[place - 1].clone();
        }
        ControlFlow::Continue(())
    });
    Ok(filled)
}
