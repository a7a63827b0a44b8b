//! An aggregate as logical plans hold it.

use std::sync::Arc;

use datafusion::{
    arrow::datatypes::DataType,
    common::{
        Result, ScalarValue, plan_err,
        tree_node::{Transformed, TreeNode},
    },
    logical_expr::{
        Accumulator, AggregateUDF, AggregateUDFImpl, Documentation, Expr, ExprSchemable,
        LogicalPlan, Signature, WindowFunctionDefinition,
        function::AccumulatorArgs,
        planner::{ExprPlanner, PlannerResult, RawAggregateExpr, RawWindowExpr},
        simplify::SimplifyContext,
    },
    optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule, simplify_expressions::ExprSimplifier},
};

use super::BoundAggregate;
use crate::call::{Callee, Known, constant};

/// DataFusion asks an aggregate for its result type without its constants, and for its result
/// over no rows without any arguments. So each call gets a copy that remembers them.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct AggregateFunction {
    callee: Callee,
    constants: Vec<Option<ScalarValue>>,
    types: Vec<DataType>,
}

impl AggregateFunction {
    pub fn udf(callee: &Callee) -> Arc<AggregateUDF> {
        Self::for_call(callee, &[], Vec::new(), SimplifyContext::default())
    }

    pub fn callee(udf: &AggregateUDF) -> Option<&Callee> {
        udf.inner().downcast_ref::<Self>().map(|udf| &udf.callee)
    }

    fn for_call(
        callee: &Callee,
        arguments: &[Expr],
        types: Vec<DataType>,
        context: SimplifyContext,
    ) -> Arc<AggregateUDF> {
        let simplifier = ExprSimplifier::new(context);
        let constants = arguments
            .iter()
            .map(|expr| constant(expr, &simplifier))
            .collect();
        let callee = callee.clone();
        Arc::new(
            Self {
                callee,
                constants,
                types,
            }
            .into(),
        )
    }

    fn known(&self, types: &[DataType]) -> Vec<Known> {
        let constant = |index: usize| self.constants.get(index).cloned().flatten();
        (types.iter().enumerate())
            .map(|(index, data_type)| Known::new(data_type, constant(index)))
            .collect()
    }
}

impl AggregateUDFImpl for AggregateFunction {
    fn name(&self) -> &str {
        &self.callee.name
    }

    fn signature(&self) -> &Signature {
        &self.callee.signature
    }

    fn documentation(&self) -> Option<&Documentation> {
        Some(&self.callee.documentation)
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        Ok(self.callee.result(&self.known(types))?[0]
            .data_type()
            .clone())
    }

    /// Asked when a correlated subquery becomes a join.
    fn default_value(&self, data_type: &DataType) -> Result<ScalarValue> {
        let execution = self.callee.aside();
        BoundAggregate::bind(&self.callee, &self.known(&self.types), false, &execution)?
            .default_value(data_type)
    }

    fn accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        plan_err!(
            "{} was planned without wasm-udf's query planner; call Udfs::of(&context) again after \
             replacing the session's planner",
            self.callee.name
        )
    }
}

/// Tells each aggregate call its arguments: the constants as SQL is planned, the types once the
/// optimiser starts.
#[derive(Debug)]
pub(crate) struct NoteArguments;

fn note_constants(udf: &mut Arc<AggregateUDF>, arguments: &[Expr]) {
    if let Some(callee) = AggregateFunction::callee(udf) {
        *udf =
            AggregateFunction::for_call(callee, arguments, Vec::new(), SimplifyContext::default());
    }
}

impl ExprPlanner for NoteArguments {
    fn plan_aggregate(
        &self,
        mut call: RawAggregateExpr,
    ) -> Result<PlannerResult<RawAggregateExpr>> {
        note_constants(&mut call.func, &call.args);
        Ok(PlannerResult::Original(call))
    }

    fn plan_window(&self, mut call: RawWindowExpr) -> Result<PlannerResult<RawWindowExpr>> {
        if let WindowFunctionDefinition::AggregateUDF(udf) = &mut call.func_def {
            note_constants(udf, &call.args);
        }
        Ok(PlannerResult::Original(call))
    }
}

impl OptimizerRule for NoteArguments {
    fn name(&self) -> &str {
        "wasm_udf_aggregate_arguments"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(
        &self,
        plan: LogicalPlan,
        config: &dyn OptimizerConfig,
    ) -> Result<Transformed<LogicalPlan>> {
        let LogicalPlan::Aggregate(aggregate) = &plan else {
            return Ok(Transformed::no(plan));
        };
        let schema = aggregate.input.schema().clone();
        let note = |mut expr: Expr| {
            let Expr::AggregateFunction(call) = &mut expr else {
                return Ok(Transformed::no(expr));
            };
            let Some(callee) = AggregateFunction::callee(&call.func) else {
                return Ok(Transformed::no(expr));
            };
            let arguments = &call.params.args;
            let types = arguments.iter().map(|expr| expr.get_type(&schema));
            let context = SimplifyContext::builder()
                .with_config_options(config.options())
                .with_query_execution_start_time(config.query_execution_start_time())
                .build();
            let noted = AggregateFunction::for_call(
                callee,
                arguments,
                types.collect::<Result<_>>()?,
                context,
            );
            let changed = noted != call.func;
            call.func = noted;
            Ok(Transformed::new_transformed(expr, changed))
        };
        plan.map_expressions(|expr| expr.transform_up(note))
    }
}
