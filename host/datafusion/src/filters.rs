//! Keeps plugin calls in a filter away from the rows that the rest of the query excludes.

use std::sync::Arc;

use datafusion::{
    common::{
        Result,
        tree_node::{Transformed, TreeNode},
    },
    logical_expr::{
        Expr, ExprSchemable, Filter, LogicalPlan,
        utils::{conjunction, split_conjunction},
    },
    optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule},
};

use crate::{binder::callee, table::TableCall};

/// DataFusion's filter push-down, except that a term with a plugin call comes after the other
/// terms and stays above joins and anything else that drops rows.
#[derive(Debug)]
pub(crate) struct FilterBeforeCalling {
    push_down: Arc<dyn OptimizerRule + Send + Sync>,
}

impl FilterBeforeCalling {
    pub fn new(push_down: Arc<dyn OptimizerRule + Send + Sync>) -> Self {
        Self { push_down }
    }
}

impl OptimizerRule for FilterBeforeCalling {
    fn name(&self) -> &str {
        self.push_down.name()
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        self.push_down.apply_order()
    }

    fn rewrite(
        &self,
        plan: LogicalPlan,
        config: &dyn OptimizerConfig,
    ) -> Result<Transformed<LogicalPlan>> {
        let (terms, input) = stacked_terms(&plan);
        let is_held = |term: &&Expr| calls_plugin(term) || samples_table_call(term, input);
        let Some(first_call) = terms.iter().position(is_held) else {
            return self.push_down.rewrite(plan, config);
        };
        // A term that can fail stays behind the call that may be its guard.
        let (mut early, mut late) = (Vec::new(), Vec::new());
        for (index, term) in terms.into_iter().enumerate() {
            match index < first_call || !can_fail(term) {
                true => early.push(term.clone()),
                false => late.push(term.clone()),
            }
        }

        let push = |predicate, input| -> Result<_> {
            Ok(self
                .push_down
                .rewrite(filter(predicate, input)?, config)?
                .data)
        };
        let mut plan = input.clone();
        if let Some(predicate) = conjunction(early) {
            plan = push(predicate, plan)?;
        }
        // One at a time, because push-down reorders the terms that it is given.
        let mut late = late.into_iter().peekable();
        while let Some(term) = late.next_if(|term| may_pass(term, &plan)) {
            plan = push(term, plan)?;
        }
        Ok(Transformed::yes(match conjunction(late) {
            Some(predicate) => filter(predicate, plan)?,
            None => plan,
        }))
    }
}

fn filter(predicate: Expr, input: LogicalPlan) -> Result<LogicalPlan> {
    Filter::try_new(predicate, Arc::new(input)).map(LogicalPlan::Filter)
}

/// The terms of the filters at the top of `plan`, innermost first, and what lies beneath them.
fn stacked_terms(mut plan: &LogicalPlan) -> (Vec<&Expr>, &LogicalPlan) {
    let mut terms = Vec::new();
    while let LogicalPlan::Filter(filter) = plan {
        terms.splice(..0, split_conjunction(&filter.predicate));
        plan = &filter.input;
    }
    (terms, plan)
}

/// A call on constants does not count: it becomes a literal, which a scan can prune by.
fn calls_plugin(term: &Expr) -> bool {
    let per_row = |expr: &Expr| expr.any_column_refs() || expr.is_volatile();
    (term.exists(|expr| Ok(callee(expr).is_some() && per_row(expr)))).unwrap_or(true)
}

fn can_fail(term: &Expr) -> bool {
    let is_safe = |expr: &Expr| match expr {
        Expr::BinaryExpr(binary) => binary.op.negate().is_some() || binary.op.is_logic_operator(),
        Expr::Column(_)
        | Expr::Literal(..)
        | Expr::Placeholder(_)
        | Expr::Alias(_)
        | Expr::Not(_)
        | Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::IsTrue(_)
        | Expr::IsNotTrue(_)
        | Expr::IsFalse(_)
        | Expr::IsNotFalse(_)
        | Expr::Between(_)
        | Expr::InList(_)
        | Expr::Like(_)
        | Expr::Case(_)
        | Expr::TryCast(_) => true,
        _ => false,
    };
    term.exists(|expr| Ok(!is_safe(expr))).unwrap_or(true)
}

/// Beneath a table function, `random() < 0.1` would keep all of an input row's output or none.
fn samples_table_call(term: &Expr, plan: &LogicalPlan) -> bool {
    TableCall::of(plan).is_some() && term.is_volatile()
}

/// Whether `term` may move beneath `plan`, and so spare any call in it the rows that it excludes.
fn may_pass(term: &Expr, plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Projection(_) | LogicalPlan::SubqueryAlias(_) | LogicalPlan::Union(_) => true,
        LogicalPlan::Sort(sort) => sort.fetch.is_none(),
        LogicalPlan::Join(_) => may_guard_key(term, plan),
        _ => TableCall::of(plan).is_some() && !samples_table_call(term, plan),
    }
}

/// Whether `plan` joins on a key that can fail and that reads one of `term`'s columns, as in
/// `WHERE is_number(a.x) AND CAST(a.x AS INT) = b.id`. The term must then come first after all.
fn may_guard_key(term: &Expr, plan: &LogicalPlan) -> bool {
    let LogicalPlan::Join(join) = plan else {
        return false;
    };
    let is_guarded = |key: &Expr, side: &LogicalPlan| {
        // DataFusion widens numbers to give both keys one type.
        let key = match key {
            Expr::Cast(cast)
                if cast
                    .expr
                    .get_type(side.schema())
                    .is_ok_and(|from| from.is_numeric()) =>
            {
                &cast.expr
            }
            _ => key,
        };
        can_fail(key) && !key.column_refs().is_disjoint(&term.column_refs())
    };
    (join.on.iter())
        .any(|(left, right)| is_guarded(left, &join.left) || is_guarded(right, &join.right))
        || may_guard_key(term, &join.left)
        || may_guard_key(term, &join.right)
}
