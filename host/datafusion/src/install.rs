//! Hooks this crate into a session's planning.

use std::{any::Any, sync::Arc};

use datafusion::execution::{SessionState, SessionStateBuilder};

use crate::{
    aggregate::NoteArguments,
    filters::FilterBeforeCalling,
    planner::BindingPlanner,
    settings::Settings,
    table::{PlanLateralCalls, PlanTableCalls, RunTableCalls},
};

/// Changes nothing in a session that has the hooks.
pub(crate) fn install(state: &mut SessionState) -> Arc<Settings> {
    let installed = state.config().get_extension::<Settings>();
    let planner: &dyn Any = state.query_planner().as_ref();
    if let Some(settings) = &installed
        && planner.is::<BindingPlanner>()
    {
        return settings.clone();
    }

    let settings = installed.clone().unwrap_or_default();
    let planner = BindingPlanner::new(state.query_planner().clone(), settings.clone());
    let mut builder = SessionStateBuilder::new_from_existing(state.clone())
        .with_session_id(state.session_id().to_owned())
        .with_query_planner(Arc::new(planner));
    if installed.is_none() {
        (builder.config().get_or_insert_default()).set_extension(settings.clone());
        add_rules(&mut builder);
    }
    *state = builder.build();
    settings
}

/// Ours go first: DataFusion's own rules must not see the forms that they replace.
fn add_rules(builder: &mut SessionStateBuilder) {
    (builder.expr_planners().get_or_insert_default()).insert(0, Arc::new(NoteArguments));
    (builder.relation_planners().get_or_insert_default()).insert(0, Arc::new(PlanTableCalls));

    let rules = &mut builder.optimizer().get_or_insert_default().rules;
    for rule in rules
        .iter_mut()
        .filter(|rule| rule.name() == "push_down_filter")
    {
        *rule = Arc::new(FilterBeforeCalling::new(rule.clone()));
    }
    rules.insert(0, Arc::new(PlanLateralCalls));
    rules.insert(1, Arc::new(NoteArguments));

    let rules = &mut builder.physical_optimizers().get_or_insert_default().rules;
    rules.insert(0, Arc::new(RunTableCalls));
}
