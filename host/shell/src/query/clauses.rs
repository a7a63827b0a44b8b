//! Hive's clauses that DataFusion parses, but then passes over or cannot run.

use std::mem;

use datafusion::sql::sqlparser::ast::{Expr, GroupByExpr, GroupByWithModifier, Select};

use crate::{Error, Result};

pub fn rewrite(select: &mut Select) -> Result<()> {
    if !select.distribute_by.is_empty() {
        return Err(Error::unsupported(
            "DISTRIBUTE BY",
            "leave it out, or use ORDER BY",
        ));
    }
    let (keys, modifiers) = match &mut select.group_by {
        GroupByExpr::Expressions(keys, modifiers) => (keys, modifiers),
        GroupByExpr::All(modifiers) if modifiers.is_empty() => return Ok(()),
        GroupByExpr::All(modifiers) => return Err(unsupported(&modifiers[0])),
    };
    // `GROUP BY a, b WITH ROLLUP` is `GROUP BY ROLLUP (a, b)`.
    for modifier in mem::take(modifiers) {
        let each_alone = keys.drain(..).map(|key| vec![key]).collect();
        keys.push(match modifier {
            GroupByWithModifier::Rollup => Expr::Rollup(each_alone),
            GroupByWithModifier::Cube => Expr::Cube(each_alone),
            GroupByWithModifier::GroupingSets(sets) => sets,
            other => return Err(unsupported(&other)),
        });
    }
    Ok(())
}

fn unsupported(modifier: &GroupByWithModifier) -> Error {
    Error::unsupported(format_args!("{modifier} here"), "use GROUP BY ROLLUP (...)")
}
