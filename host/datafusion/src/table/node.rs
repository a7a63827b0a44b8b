//! A call of a table function in a logical plan.

use std::{cmp::Ordering, collections::HashSet, fmt, sync::Arc};

use datafusion::{
    arrow::datatypes::FieldRef,
    common::{
        Column, DFSchema, DFSchemaRef, Result, TableReference, plan_err, tree_node::TreeNode,
    },
    logical_expr::{
        Expr, Extension, LogicalPlan, Projection, UserDefinedLogicalNodeCore, expr_vec_fmt,
    },
    optimizer::simplify_expressions::ExprSimplifier,
};
use wasm_udf_host::Function;

use super::{exec::Binding, placeholder::Placeholder};
use crate::{
    call::{Callee, Known},
    settings::Execution,
};

/// Starts the name of an input column that is only there as an argument.
const ARGUMENT: &str = "__wasm_udf_argument_";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Invocation {
    pub callee: Callee,
    pub output: Vec<(Option<TableReference>, FieldRef)>,
    /// Written with `LATERAL`, and not yet attached to the rows that it is to expand.
    pub lateral: bool,
    /// An input row that yields nothing still appears once, with NULLs.
    pub outer: bool,
}

/// Each input row beside each row that the function yields for it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct TableCall {
    pub(super) invocation: Invocation,
    pub(super) arguments: Vec<Expr>,
    pub(super) input: LogicalPlan,
    schema: DFSchemaRef,
}

impl TableCall {
    pub fn of(plan: &LogicalPlan) -> Option<&Self> {
        match plan {
            LogicalPlan::Extension(extension) => extension.node.as_any().downcast_ref(),
            _ => None,
        }
    }

    /// Arguments get input columns of their own, which the output leaves out. Otherwise a long
    /// text would be copied beside each of its words, whether or not the query reads it.
    pub(super) fn plan(
        invocation: Invocation,
        mut arguments: Vec<Expr>,
        mut input: LogicalPlan,
    ) -> Result<LogicalPlan> {
        let mut columns: Vec<_> = input
            .schema()
            .columns()
            .into_iter()
            .map(Expr::Column)
            .collect();
        let carried = columns.len();
        for (index, argument) in arguments.iter_mut().enumerate() {
            let reads_table = |expr: &Expr| {
                Ok(matches!(
                    expr,
                    Expr::Column(_)
                        | Expr::ScalarSubquery(_)
                        | Expr::InSubquery(_)
                        | Expr::Exists(_)
                ))
            };
            if argument.exists(reads_table)? && !argument.contains_outer() {
                let name = format!("{ARGUMENT}{index}");
                columns.push(argument.clone().alias(&name));
                *argument = Column::from_name(name).into();
            }
        }
        if columns.len() > carried {
            input = LogicalPlan::Projection(Projection::try_new(columns, Arc::new(input))?);
        }
        let node = Arc::new(Self::new(invocation, arguments, input)?);
        Ok(LogicalPlan::Extension(Extension { node }))
    }

    fn new(invocation: Invocation, arguments: Vec<Expr>, input: LogicalPlan) -> Result<Self> {
        let schema = input.schema();
        let carried = carried(schema).map(|index| schema.qualified_field(index));
        let fields = (carried.map(|(table, field)| (table.cloned(), field.clone())))
            .chain(invocation.output.iter().cloned());
        let schema = DFSchema::new_with_metadata(fields.collect(), schema.metadata().clone())?;
        Ok(Self {
            invocation,
            arguments,
            input,
            schema: Arc::new(schema),
        })
    }

    pub fn bind(&self, simplifier: &ExprSimplifier, execution: &Execution) -> Result<LogicalPlan> {
        let Invocation {
            callee,
            output,
            outer,
            ..
        } = &self.invocation;
        if self.arguments.iter().any(Expr::contains_outer) {
            let name = &callee.name;
            return plan_err!(
                "{name} can read only the tables before it in the same FROM clause; write \
                 FROM t CROSS JOIN LATERAL {name}(t.x)"
            );
        }
        let schema = self.input.schema();
        let known = Known::of(&self.arguments, schema, simplifier)?;
        let (table, constants) = callee.bind(Function::bind_table, &known, execution)?;
        callee.check_result(&known, table.columns())?;

        let arguments: Vec<_> = constants
            .columns()
            .map(|index| self.arguments[index].clone())
            .collect();
        let binding = Arc::new(Binding {
            callee: callee.clone(),
            table,
            constants,
            outer: *outer,
        });
        let carried =
            carried(schema).map(|index| Expr::Column(schema.qualified_field(index).into()));
        let placeholders = output.iter().enumerate().map(|(column, (table, field))| {
            Placeholder::call(&binding, column, arguments.clone())
                .alias_qualified(table.clone(), field.name())
        });
        let input = Arc::new(self.input.clone());
        Projection::try_new_with_schema(
            carried.chain(placeholders).collect(),
            input,
            self.schema.clone(),
        )
        .map(LogicalPlan::Projection)
    }
}

/// The positions of the input columns that the output repeats.
fn carried(input: &DFSchema) -> impl Iterator<Item = usize> {
    (0..input.fields().len()).filter(|&index| !input.field(index).name().starts_with(ARGUMENT))
}

impl PartialOrd for TableCall {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self == other).then_some(Ordering::Equal)
    }
}

impl UserDefinedLogicalNodeCore for TableCall {
    fn name(&self) -> &str {
        "WasmTableFunction"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        &self.schema
    }

    fn expressions(&self) -> Vec<Expr> {
        self.arguments.clone()
    }

    fn prevent_predicate_push_down_columns(&self) -> HashSet<String> {
        self.invocation
            .output
            .iter()
            .map(|(_, field)| field.name().clone())
            .collect()
    }

    fn necessary_children_exprs(&self, needed: &[usize]) -> Option<Vec<Vec<usize>>> {
        let carried: Vec<_> = carried(self.input.schema()).collect();
        Some(vec![
            needed
                .iter()
                .filter_map(|&index| carried.get(index).copied())
                .collect(),
        ])
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Invocation { callee, outer, .. } = &self.invocation;
        let outer = if *outer { "outer " } else { "" };
        write!(
            f,
            "{}: {outer}{}({})",
            self.name(),
            callee.name,
            expr_vec_fmt!(self.arguments)
        )
    }

    fn with_exprs_and_inputs(
        &self,
        arguments: Vec<Expr>,
        mut inputs: Vec<LogicalPlan>,
    ) -> Result<Self> {
        Self::new(self.invocation.clone(), arguments, inputs.swap_remove(0))
    }
}
