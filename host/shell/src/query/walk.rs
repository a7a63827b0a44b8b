//! Visiting the parts of a parsed statement.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use datafusion::execution::SessionState;
use datafusion::sql::parser::{CopyToSource, CopyToStatement, Statement};
use datafusion::sql::sqlparser::ast::{
    Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, ObjectName, Query, Select,
    TableFactor, VisitMut, VisitorMut,
};
use wasm_udf_datafusion::Udfs;
use wasm_udf_host::FunctionKind;

use crate::syntax::is_plain;
use crate::{Error, Result};

/// What the names of functions stand for in one statement.
pub struct Scope<'a> {
    pub udfs: &'a Udfs,
    pub state: &'a SessionState,
}

impl Scope<'_> {
    pub fn plugin_kind(&self, name: &str) -> Option<FunctionKind> {
        self.udfs.function(name).map(|function| function.kind())
    }
}

/// Names in lower case.
#[derive(Default)]
pub struct Mentioned {
    pub functions: BTreeSet<String>,
    /// Tables and their aliases.
    pub relations: BTreeSet<String>,
}

/// Collects names. It writes tables' and functions' in lower case, and the latter without `default.`.
pub fn mentioned(statement: &mut Statement) -> Result<Mentioned> {
    let mut mentioned = Mentioned::default();
    visit(statement, &mut mentioned)?;
    names(statement, |name| {
        let lower = name.value.to_ascii_lowercase();
        if name.quote_style == Some('`') && is_plain(&lower) && mentioned.relations.contains(&lower)
        {
            name.value = lower;
        }
        Ok(())
    })?;
    Ok(mentioned)
}

impl Mentioned {
    fn function(&mut self, name: &mut ObjectName) {
        if name.0.len() == 2
            && name.0[0]
                .as_ident()
                .is_some_and(|first| first.value.eq_ignore_ascii_case("default"))
        {
            name.0.remove(0);
        }
        if name.0.len() == 1 {
            self.functions.insert(last_part(name));
            *name = Ident::new(last_part(name)).into();
        }
    }
}

impl VisitorMut for Mentioned {
    type Break = Error;

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Error> {
        if let Expr::Function(function) = expr {
            self.function(&mut function.name);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<Error> {
        let alias = match factor {
            TableFactor::Table {
                name,
                args: Some(_),
                alias,
                ..
            }
            | TableFactor::Function { name, alias, .. } => {
                self.function(name);
                alias
            }
            TableFactor::Table { name, alias, .. } => {
                self.relations.insert(last_part(name));
                alias
            }
            TableFactor::Derived { alias, .. }
            | TableFactor::NestedJoin { alias, .. }
            | TableFactor::UNNEST { alias, .. } => alias,
            _ => &None,
        };
        self.relations
            .extend(alias.iter().map(|alias| alias.name.value.to_lowercase()));
        ControlFlow::Continue(())
    }
}

pub fn last_part(name: &ObjectName) -> String {
    name.0
        .last()
        .and_then(|part| part.as_ident())
        .map(|last| last.value.to_lowercase())
        .unwrap_or_default()
}

macro_rules! walker {
    ($(#[$doc:meta])* $name:ident, $hook:ident, $node:ty) => {
        $(#[$doc])*
        pub fn $name(
            statement: &mut Statement,
            change: impl FnMut(&mut $node) -> Result<()>,
        ) -> Result<()> {
            struct Walker<F>(F);
            impl<F: FnMut(&mut $node) -> Result<()>> VisitorMut for Walker<F> {
                type Break = Error;

                fn $hook(&mut self, node: &mut $node) -> ControlFlow<Error> {
                    self.0(node).map_or_else(ControlFlow::Break, ControlFlow::Continue)
                }
            }
            visit(statement, &mut Walker(change))
        }
    };
}

walker!(outer_expressions_first, pre_visit_expr, Expr);
walker!(names, pre_visit_ident, Ident);
walker!(queries, pre_visit_query, Query);
walker! {
    /// Outer ones come first.
    selects, pre_visit_select, Select
}
walker! {
    /// Inner ones come first.
    expressions, post_visit_expr, Expr
}

/// A call's arguments, if they are all plain expressions.
pub fn arguments(call: &FunctionArguments) -> Option<Vec<Expr>> {
    let FunctionArguments::List(list) = call else {
        return None;
    };
    plain_arguments(&list.args)
}

pub fn plain_arguments(arguments: &[FunctionArg]) -> Option<Vec<Expr>> {
    let plain = |argument: &FunctionArg| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr.clone()),
        _ => None,
    };
    arguments.iter().map(plain).collect()
}

fn visit(statement: &mut Statement, visitor: &mut impl VisitorMut<Break = Error>) -> Result<()> {
    let flow = match statement {
        Statement::Statement(statement) => statement.visit(visitor),
        Statement::Explain(explain) => return visit(&mut explain.statement, visitor),
        Statement::CopyTo(CopyToStatement {
            source: CopyToSource::Query(query),
            ..
        }) => query.visit(visitor),
        _ => return Ok(()),
    };
    flow.break_value().map_or(Ok(()), Err)
}
