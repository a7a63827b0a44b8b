//! Visiting the parts of a parsed statement.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use datafusion::execution::SessionState;
use datafusion::sql::parser::{CopyToSource, CopyToStatement, Statement};
use datafusion::sql::sqlparser::ast::{
    Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, ObjectName, Select, TableFactor,
    VisitMut, VisitorMut,
};
use wasm_udf_datafusion::Udfs;
use wasm_udf_host::FunctionKind;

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

/// Collects names, and writes each function's in lower case and without `default.`.
pub fn mentioned(statement: &mut Statement) -> Result<Mentioned> {
    let mut mentioned = Mentioned::default();
    visit(statement, &mut mentioned)?;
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

/// Changes each `SELECT`, outer ones first.
pub fn selects(
    statement: &mut Statement,
    change: impl FnMut(&mut Select) -> Result<()>,
) -> Result<()> {
    struct Selects<F>(F);
    impl<F: FnMut(&mut Select) -> Result<()>> VisitorMut for Selects<F> {
        type Break = Error;

        fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<Error> {
            flow(self.0(select))
        }
    }
    visit(statement, &mut Selects(change))
}

/// Changes each expression, inner ones first.
pub fn expressions(
    statement: &mut Statement,
    change: impl FnMut(&mut Expr) -> Result<()>,
) -> Result<()> {
    struct Expressions<F>(F);
    impl<F: FnMut(&mut Expr) -> Result<()>> VisitorMut for Expressions<F> {
        type Break = Error;

        fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Error> {
            flow(self.0(expr))
        }
    }
    visit(statement, &mut Expressions(change))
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

fn flow(result: Result<()>) -> ControlFlow<Error> {
    result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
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
