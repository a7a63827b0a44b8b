//! Generated SQL may chain thousands of operators, and DataFusion recurses once for each.

use std::{iter, mem};

use datafusion::sql::sqlparser::ast::{BinaryOperator, Expr, Value};

use crate::{Error, Result};

const MAX_CHAIN: usize = 256;
/// A chain of `AND` or `OR` that is longer than this is regrouped.
const LONG_CONDITION: usize = 32;

/// Makes a long condition a balanced tree. Other operators cannot be regrouped, so have a limit.
pub fn shorten(expr: &mut Expr) -> Result<()> {
    let operators = iter::successors(split(expr), |(left, _)| split(left)).map(|(_, op)| op);
    match operators.clone().next().cloned() {
        Some(joiner @ (BinaryOperator::And | BinaryOperator::Or)) => {
            let length = operators.take_while(|op| **op == joiner).count();
            if length > LONG_CONDITION {
                balance(expr, &joiner, length);
            }
        }
        _ if operators.count() > MAX_CHAIN => {
            let feature = format_args!("a chain of more than {MAX_CHAIN} operators");
            return Err(Error::unsupported(
                feature,
                "group its terms in parentheses",
            ));
        }
        _ => {}
    }
    Ok(())
}

fn split(expr: &Expr) -> Option<(&Expr, &BinaryOperator)> {
    match expr {
        Expr::BinaryOp { left, op, .. } => Some((left, op)),
        _ => None,
    }
}

fn balance(chain: &mut Expr, op: &BinaryOperator, length: usize) {
    let mut rest = mem::replace(chain, Expr::value(Value::Null));
    let mut terms = Vec::new();
    for _ in 0..length {
        let Expr::BinaryOp { left, right, .. } = rest else {
            unreachable!("it was counted")
        };
        terms.push(*right);
        rest = *left;
    }
    terms.push(rest);
    *chain = joined(&mut terms, op, length + 1);
}

/// Joins `count` terms, which it takes from the end of `terms`.
fn joined(terms: &mut Vec<Expr>, op: &BinaryOperator, count: usize) -> Expr {
    if count == 1 {
        return terms.pop().expect("it was counted");
    }
    let (left, right) = (
        joined(terms, op, count / 2),
        joined(terms, op, count - count / 2),
    );
    Expr::Nested(Box::new(Expr::BinaryOp {
        left: left.into(),
        op: op.clone(),
        right: right.into(),
    }))
}
