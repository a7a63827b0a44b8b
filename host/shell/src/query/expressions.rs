//! Operators and functions whose Hive meaning depends on their arguments' types.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::{DFSchema, Result, ScalarValue};
use datafusion::functions::core::{cast_to_type, greatest, least};
use datafusion::functions::expr_fn::{character_length, coalesce, date_part, nullif, to_char};
use datafusion::functions::string::{concat, concat_ws};
use datafusion::functions::unicode::substr;
use datafusion::functions_nested::expr_fn::{
    array_concat, array_element, array_to_string, make_array, map_extract,
};
use datafusion::logical_expr::expr::ScalarFunction;
use datafusion::logical_expr::planner::{
    ExprPlanner, PlannerResult, RawBinaryExpr, RawFieldAccessExpr, RawScalarExpr,
};
use datafusion::logical_expr::{
    Expr, ExprSchemable, GetFieldAccess, Operator, binary_expr, cast, lit, when,
};
use datafusion::sql::sqlparser::ast::BinaryOperator;

use crate::types::TIMESTAMP_FORMAT;

#[derive(Debug)]
pub struct HiveExpressions;

impl ExprPlanner for HiveExpressions {
    /// `7 / 2` is 3.5, `7 DIV 2` is 3, and a zero divisor gives NULL.
    fn plan_binary_op(
        &self,
        raw: RawBinaryExpr,
        schema: &DFSchema,
    ) -> Result<PlannerResult<RawBinaryExpr>> {
        use BinaryOperator::{Divide, Modulo, MyIntegerDivide};
        if !matches!(raw.op, Divide | Modulo | MyIntegerDivide) {
            return Ok(PlannerResult::Original(raw));
        }
        let (Ok(left_type), Ok(right_type)) =
            (raw.left.get_type(schema), raw.right.get_type(schema))
        else {
            return Ok(PlannerResult::Original(raw));
        };
        let RawBinaryExpr {
            op,
            mut left,
            mut right,
        } = raw;
        let may_be_zero = !matches!(right, Expr::Literal(ScalarValue::Int64(Some(1..)), _));
        let is_whole_or_text =
            |data_type: &DataType| data_type.is_integer() || data_type.is_string();
        if op == Divide && is_whole_or_text(&left_type) && is_whole_or_text(&right_type) {
            (left, right) = (
                cast(left, DataType::Float64),
                cast(right, DataType::Float64),
            );
        }
        let divisor_type = right.get_type(schema)?;
        if may_be_zero && divisor_type.is_numeric() {
            right = nullif(right, lit(ScalarValue::new_zero(&divisor_type)?));
        }
        Ok(PlannerResult::Planned(match op {
            Divide => left / right,
            Modulo => left % right,
            _ => cast(left / right, DataType::Int64),
        }))
    }

    /// An array's first item is `a[0]`, and a map's key may be any expression.
    fn plan_field_access(
        &self,
        raw: RawFieldAccessExpr,
        schema: &DFSchema,
    ) -> Result<PlannerResult<RawFieldAccessExpr>> {
        let RawFieldAccessExpr { expr, field_access } = raw;
        Ok(match field_access {
            GetFieldAccess::ListIndex { key }
                if matches!(expr.get_type(schema)?, DataType::Map(..)) =>
            {
                PlannerResult::Planned(array_element(map_extract(expr, *key), lit(1_i64)))
            }
            GetFieldAccess::ListIndex { key } => {
                // DataFusion counts from the end below zero, and has nothing at zero.
                let place = greatest().call(vec![*key + lit(1_i64), lit(0_i64)]);
                PlannerResult::Planned(array_element(expr, place))
            }
            GetFieldAccess::ListRange { .. } => {
                let way_out = "array_slice(a, first, last) counts from 1";
                return Err(crate::Error::unsupported("a[first:last]", way_out).into());
            }
            field_access => PlannerResult::Original(RawFieldAccessExpr { expr, field_access }),
        })
    }

    /// A start of 0 means 1, and one below 0 counts from the end.
    fn plan_substring(&self, mut arguments: Vec<Expr>) -> Result<PlannerResult<Vec<Expr>>> {
        let start = arguments[1].clone();
        if !matches!(start, Expr::Literal(ScalarValue::Int64(Some(1..)), _)) {
            let start = cast(start, DataType::Int64);
            let end = cast(character_length(arguments[0].clone()), DataType::Int64) + lit(1_i64);
            let from_end = end.clone() + start.clone();
            arguments[1] = when(start.clone().gt(lit(0_i64)), start.clone())
                .when(start.eq(lit(0_i64)), lit(1_i64))
                .when(from_end.clone().lt(lit(1_i64)), end)
                .otherwise(from_end)?;
        }
        Ok(PlannerResult::Planned(substr().call(arguments)))
    }

    fn plan_scalar(
        &self,
        raw: RawScalarExpr,
        schema: &DFSchema,
    ) -> Result<PlannerResult<RawScalarExpr>> {
        let is_list = |value: &Expr| {
            value
                .get_type(schema)
                .is_ok_and(|data_type| data_type.is_nested())
        };
        let RawScalarExpr { func, args } = &raw;
        let planned = if args.len() < 2 {
            None
        } else if *func == cast_to_type() {
            let target = args[1].get_type(schema)?;
            Some(cast(castable(&args[0], &target, schema), target))
        } else if *func == concat() && !args.iter().any(is_list) {
            // Unlike DataFusion's concat, || is NULL if either side is.
            Some(args.iter().fold(lit(""), |all, next| {
                binary_expr(
                    all,
                    Operator::StringConcat,
                    castable(next, &DataType::Utf8, schema),
                )
            }))
        } else if *func == concat_ws() && args.iter().any(is_list) {
            let as_texts = |value: &Expr| {
                let list = if is_list(value) {
                    value.clone()
                } else {
                    make_array(vec![value.clone()])
                };
                cast(list, DataType::new_list(DataType::Utf8, true))
            };
            let texts = array_concat(args[1..].iter().map(as_texts).collect());
            let joined = coalesce(vec![array_to_string(texts, args[0].clone()), lit("")]);
            Some(when(args[0].clone().is_not_null(), joined).end()?)
        } else if *func == greatest() || *func == least() {
            let none_is_null = args
                .iter()
                .cloned()
                .map(Expr::is_not_null)
                .fold(lit(true), Expr::and);
            Some(
                when(
                    none_is_null,
                    Expr::ScalarFunction(ScalarFunction::new_udf(func.clone(), args.clone())),
                )
                .end()?,
            )
        } else {
            None
        };
        Ok(planned.map_or(PlannerResult::Original(raw), PlannerResult::Planned))
    }
}

/// As text a timestamp has a space in place of `T`, and as a number it counts seconds.
fn castable(value: &Expr, target: &DataType, schema: &DFSchema) -> Expr {
    match value.get_type(schema) {
        Ok(DataType::Timestamp(..)) if target.is_string() => {
            to_char(value.clone(), lit(TIMESTAMP_FORMAT))
        }
        Ok(DataType::Timestamp(..)) if target.is_numeric() => {
            date_part(lit("epoch"), value.clone())
        }
        _ => value.clone(),
    }
}
