//! Turns `SELECT f(x)` into a lateral join, as `LATERAL VIEW` was before parsing.

use std::mem;
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    Expr, FunctionArg, Ident, Select, SelectItem, SetExpr, TableAliasColumnDef, TableFactor,
    TableWithJoins, visit_expressions,
};
use wasm_udf_host::FunctionKind;

use super::explode;
use super::walk::{Scope, arguments, last_part};
use crate::{Error, Result, syntax};

/// The rest of the `SELECT` moves into `_rows`, so the function sees only the rows that it keeps.
const SHAPE: &str =
    "SELECT _function.* FROM (SELECT 1 AS _one) _rows CROSS JOIN LATERAL f() _function";

pub fn rewrite(select: &mut Select, scope: &Scope) -> Result<()> {
    move_into_from(select, scope)?;
    select
        .from
        .iter_mut()
        .for_each(|from| group_explodes(from, scope));
    Ok(())
}

fn is_explode(name: &str, scope: &Scope) -> bool {
    explode::NAMES.contains(&name) && scope.plugin_kind(name).is_none()
}

fn move_into_from(select: &mut Select, scope: &Scope) -> Result<()> {
    let table_call = |item: &SelectItem| {
        let (expr, columns) = match item {
            SelectItem::UnnamedExpr(expr) => (expr, &[][..]),
            SelectItem::ExprWithAlias { expr, alias } => (expr, std::slice::from_ref(alias)),
            SelectItem::ExprWithAliases { expr, aliases } => (expr, &aliases[..]),
            _ => return None,
        };
        let Expr::Function(call) = expr else {
            return None;
        };
        let name = last_part(&call.name);
        let is_table =
            is_explode(&name, scope) || scope.plugin_kind(&name) == Some(FunctionKind::Table);
        is_table.then(|| Some((call.name.clone(), arguments(&call.args)?, columns.to_vec())))?
    };
    let Some((function, values, columns)) = select.projection.iter().find_map(table_call) else {
        return Ok(());
    };
    if select.projection.len() > 1 {
        return Err(Error::statement(format_args!(
            "{function} is a table function, so it stands alone after SELECT; to put other columns \
             beside it, write FROM ... LATERAL VIEW {function}(...) name AS column"
        )));
    }

    let mut outer = syntax::parse_select(SHAPE)?;
    outer.distinct = select.distinct.take();
    let mut rows = mem::replace(select, outer);
    let TableWithJoins { relation, joins } = &mut select.from[0];
    let (
        TableFactor::Derived { subquery, .. },
        TableFactor::Function {
            name,
            args,
            alias: Some(alias),
            ..
        },
    ) = (relation, &mut joins[0].relation)
    else {
        unreachable!("SHAPE joins a subquery to a function")
    };
    let SetExpr::Select(inner) = &mut *subquery.body else {
        unreachable!("SHAPE's subquery is a SELECT")
    };
    rows.projection = mem::take(&mut inner.projection);
    for (place, mut value) in values.into_iter().enumerate() {
        if !is_constant(&value, scope) {
            let alias = Ident::new(format!("_argument{place}"));
            let expr = mem::replace(&mut value, Expr::Identifier(alias.clone()));
            rows.projection
                .push(SelectItem::ExprWithAlias { expr, alias });
        }
        args.push(FunctionArg::Unnamed(value.into()));
    }
    **inner = rows;
    *name = function;
    alias.columns = columns
        .into_iter()
        .map(|name| TableAliasColumnDef {
            name,
            data_type: None,
        })
        .collect();
    Ok(())
}

/// Constants stay in the call, where the function can see them before the first row.
fn is_constant(expr: &Expr, scope: &Scope) -> bool {
    let varies = |expr: &Expr| match expr {
        Expr::Identifier(_) | Expr::CompoundIdentifier(_) | Expr::Subquery(_) => true,
        Expr::Function(call) => {
            call.over.is_some()
                || scope
                    .state
                    .aggregate_functions()
                    .contains_key(&last_part(&call.name))
        }
        _ => false,
    };
    visit_expressions(expr, |expr| {
        if varies(expr) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
    .is_continue()
}

/// Puts each `LATERAL explode(...)` in parentheses with all before it, for [`explode::Explode`].
fn group_explodes(from: &mut TableWithJoins, scope: &Scope) {
    for join in mem::take(&mut from.joins) {
        let ends_group = matches!(&join.relation, TableFactor::Function { name, .. } if is_explode(&last_part(name), scope));
        from.joins.push(join);
        if ends_group {
            let group = TableWithJoins {
                relation: from.relation.clone(),
                joins: mem::take(&mut from.joins),
            };
            from.relation = TableFactor::NestedJoin {
                table_with_joins: group.into(),
                alias: None,
            };
        }
    }
}
