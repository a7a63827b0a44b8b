//! The names of a query's columns.

use std::collections::{BTreeSet, HashSet};

use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};
use datafusion::sql::sqlparser::ast::{
    Distinct, Expr, Ident, JoinConstraint, JoinOperator, OrderBy, OrderByKind, Query, Select,
    SelectItem, SetExpr, Value,
};

use super::walk::last_part;
use crate::Result;
use crate::syntax::normalized;

/// Begins the name of a column that follows a `*`, whose number only the plan knows.
const UNNUMBERED: &str = "_c?";

/// Names each unnamed expression `_cN` by its place, or with `hive` false by its text.
pub fn assign(select: &mut Select, relations: &BTreeSet<String>, hive: bool) {
    let own_name = |item: &SelectItem| match item {
        SelectItem::ExprWithAlias { alias, .. } => Some(normalized(alias)),
        SelectItem::UnnamedExpr(expr) => column_name(expr),
        _ => None,
    };
    let mut taken: HashSet<_> = select.projection.iter().filter_map(own_name).collect();
    let (mut columns, mut after_star) = (HashSet::new(), false);
    for (place, item) in select.projection.iter_mut().enumerate() {
        let SelectItem::UnnamedExpr(expr) = item else {
            after_star |= is_star(item);
            continue;
        };
        let mut name = match (&*expr, column_name(expr)) {
            (Expr::Function(call), _) if last_part(&call.name) == "unnest" => continue,
            (Expr::CompoundIdentifier(parts), Some(_))
                if !relations.contains(&parts[parts.len() - 2].value.to_lowercase()) =>
            {
                // A struct's member, which DataFusion would name s[a].
                normalized(&parts[parts.len() - 1])
            }
            // DataFusion refuses the same column twice.
            (_, Some(_)) if columns.insert(expr.to_string().to_lowercase()) => continue,
            (_, Some(name)) => name + "_1",
            _ if !hive => expr.to_string(),
            _ if after_star => format!("{UNNUMBERED}{place}"),
            _ => format!("_c{place}"),
        };
        let is_member =
            column_name(expr).is_some_and(|own| own == name) && columns.insert(name.clone());
        while !is_member && !taken.insert(name.clone()) {
            name += "_1";
        }
        *item = SelectItem::ExprWithAlias {
            expr: expr.clone(),
            alias: Ident::with_quote('`', name),
        };
    }
}

/// `SELECT DISTINCT x + 1 ... ORDER BY x + 1` sorts by place, since DataFusion no longer finds
/// the expression once [`assign`] has named it.
pub fn sort_by_place(query: &mut Query) -> Result<()> {
    if let SetExpr::Select(select) = &*query.body
        && select.distinct == Some(Distinct::Distinct)
        && let Some(OrderBy {
            kind: OrderByKind::Expressions(keys),
            ..
        }) = &mut query.order_by
    {
        let before_star = select.projection.iter().take_while(|item| !is_star(item));
        for (place, item) in before_star.enumerate() {
            let SelectItem::UnnamedExpr(expr) = item else {
                continue;
            };
            for key in keys
                .iter_mut()
                .filter(|key| key.expr == *expr && !matches!(expr, Expr::Value(_)))
            {
                key.expr = Expr::value(Value::Number((place + 1).to_string(), false));
            }
        }
    }
    Ok(())
}

fn is_star(item: &SelectItem) -> bool {
    matches!(
        item,
        SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..)
    )
}

fn column_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Identifier(name) => Some(normalized(name)),
        Expr::CompoundIdentifier(parts) => parts.last().map(normalized),
        _ => None,
    }
}

/// Numbers the columns that [`assign`] could not.
pub fn finish(plan: LogicalPlan) -> Result<LogicalPlan> {
    let columns = plan.schema().columns();
    if !columns
        .iter()
        .any(|column| column.name.starts_with(UNNUMBERED))
    {
        return Ok(plan);
    }
    let named = columns.into_iter().enumerate().map(|(place, column)| {
        let unnumbered = column.name.starts_with(UNNUMBERED);
        let column = datafusion::logical_expr::Expr::Column(column);
        if unnumbered {
            column.alias(format!("_c{place}"))
        } else {
            column
        }
    });
    Ok(LogicalPlanBuilder::new(plan).project(named)?.build()?)
}

/// If `expr` names the column `typed`, makes it `actual`.
pub fn respell(expr: &mut Expr, typed: &str, actual: &str) -> Result<()> {
    let names = match expr {
        Expr::Identifier(name) => std::slice::from_mut(name),
        Expr::CompoundIdentifier(parts) => parts,
        _ => &mut [],
    };
    if let Some(name) = names.iter_mut().rfind(|name| normalized(name) == typed) {
        *name = Ident::with_quote('`', actual);
    }
    Ok(())
}

/// As [`respell`], for the names in `JOIN ... USING`, which are no expressions.
pub fn respell_using(select: &mut Select, typed: &str, actual: &str) {
    use JoinOperator as J;
    for join in select.from.iter_mut().flat_map(|from| &mut from.joins) {
        if let J::Join(on)
        | J::Inner(on)
        | J::Left(on)
        | J::LeftOuter(on)
        | J::Right(on)
        | J::RightOuter(on)
        | J::FullOuter(on)
        | J::LeftSemi(on)
        | J::LeftAnti(on) = &mut join.join_operator
            && let JoinConstraint::Using(names) = on
        {
            for name in names {
                if name
                    .0
                    .last()
                    .and_then(|part| part.as_ident())
                    .map(normalized)
                    .as_deref()
                    == Some(typed)
                {
                    *name = Ident::with_quote('`', actual).into();
                }
            }
        }
    }
}
