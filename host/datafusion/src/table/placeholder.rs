//! Carries a bound call through a query planner that knows nothing of it.

use std::sync::Arc;

use datafusion::{
    arrow::datatypes::DataType,
    common::{
        Result, internal_err,
        tree_node::{Transformed, TransformedResult, TreeNode},
    },
    config::ConfigOptions,
    logical_expr::{
        ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
        ptr_eq::PtrEq,
    },
    physical_expr::{PhysicalExpr, ScalarFunctionExpr},
    physical_optimizer::PhysicalOptimizerRule,
    physical_plan::{ExecutionPlan, projection::ProjectionExec},
};

use super::exec::{Binding, WasmTableFunctionExec};

/// Stands for one of a table function's columns.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Placeholder {
    binding: PtrEq<Arc<Binding>>,
    column: usize,
    signature: Signature,
}

impl Placeholder {
    pub fn call(binding: &Arc<Binding>, column: usize, arguments: Vec<Expr>) -> Expr {
        let signature = Signature::user_defined(Volatility::Volatile);
        ScalarUDF::from(Self {
            binding: binding.clone().into(),
            column,
            signature,
        })
        .call(arguments)
    }

    fn of(expr: &Arc<dyn PhysicalExpr>) -> Option<(&Self, &ScalarFunctionExpr)> {
        let call = expr.downcast_ref::<ScalarFunctionExpr>()?;
        Some((call.fun().inner().downcast_ref()?, call))
    }
}

impl ScalarUDFImpl for Placeholder {
    fn name(&self) -> &str {
        &self.binding.callee.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.binding.table.columns()[self.column]
            .data_type()
            .clone())
    }

    fn invoke_with_args(&self, _: ScalarFunctionArgs) -> Result<ColumnarValue> {
        internal_err!(
            "{} needs the physical optimizer rule {}",
            self.name(),
            RunTableCalls.name()
        )
    }
}

#[derive(Debug)]
pub(crate) struct RunTableCalls;

impl PhysicalOptimizerRule for RunTableCalls {
    fn name(&self) -> &str {
        "wasm_udf_table_calls"
    }

    fn schema_check(&self) -> bool {
        true
    }

    fn optimize(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        _: &ConfigOptions,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let replace = |plan: Arc<dyn ExecutionPlan>| {
            Ok(operator(plan.as_ref()).map_or(Transformed::no(plan), Transformed::yes))
        };
        plan.transform_up(replace).data()
    }
}

fn operator(plan: &dyn ExecutionPlan) -> Option<Arc<dyn ExecutionPlan>> {
    let projection = plan.downcast_ref::<ProjectionExec>()?;
    let (last, call) = Placeholder::of(&projection.expr().last()?.expr)?;
    let carried = &projection.expr()[..projection.expr().len() - last.column - 1];
    Some(Arc::new(WasmTableFunctionExec::new(
        last.binding.clone().into(),
        carried.iter().map(|column| column.expr.clone()).collect(),
        call.args().to_vec(),
        projection.input().clone(),
        plan.schema(),
    )))
}
