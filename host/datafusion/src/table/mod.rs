//! Table functions. DataFusion's own never see rows, so a call takes four steps:
//!
//! 1. [`PlanTableCalls`] turns `FROM f(...)` into a [`TableCall`] on a single empty row.
//! 2. [`PlanLateralCalls`] turns a lateral join with it into a `TableCall` on the join's left side.
//! 3. Binding turns that into a projection of placeholders, which any query planner can plan.
//! 4. [`RunTableCalls`] replaces that projection with the operator that streams the rows.

mod exec;
mod lateral;
mod node;
mod placeholder;
mod sql;
mod stream;

pub(crate) use lateral::PlanLateralCalls;
pub(crate) use node::TableCall;
pub(crate) use placeholder::RunTableCalls;
pub(crate) use sql::PlanTableCalls;
