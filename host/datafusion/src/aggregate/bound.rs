//! One call of an aggregate in one execution, and its choice of accumulator.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use datafusion::{
    arrow::{
        array::ArrayRef,
        datatypes::{DataType, Field, FieldRef},
    },
    common::{Result, ScalarValue},
    logical_expr::{
        Accumulator, AggregateUDF, AggregateUDFImpl, GroupsAccumulator, Signature,
        function::{AccumulatorArgs, StateFieldsArgs},
        ptr_eq::PtrEq,
        utils::{AggregateOrderSensitivity, format_state_name},
    },
};
use wasm_udf_host::{Aggregate, Function, State};

use super::{
    buffered::Buffered,
    groups::Grouped,
    single::Single,
    sliding::{Sliding, SlidingDistinct},
};
use crate::{
    call::{Callee, Constants, Known},
    error::external,
    settings::Execution,
};

/// What the accumulators of one call share.
pub(super) struct Binding {
    callee: Callee,
    pub aggregate: Aggregate,
    pub constants: Constants,
    /// The arguments that accumulators keep: those that vary, or else the first, to count rows by.
    kept: Vec<usize>,
    empty_result: OnceLock<ScalarValue>,
}

impl Binding {
    /// Picks the kept arguments out of all that DataFusion passes.
    pub fn kept<T: Clone>(&self, all: &[T]) -> Vec<T> {
        self.kept.iter().map(|&index| all[index].clone()).collect()
    }

    pub fn update(&self, state: &mut State, kept: &[ArrayRef]) -> Result<()> {
        (state.update(&self.constants.complete(kept), kept[0].len())).map_err(external)
    }
}

pub(super) fn finish(state: &mut State) -> Result<ScalarValue> {
    ScalarValue::try_from_array(&state.finish().map_err(external)?, 0)
}

impl fmt::Debug for Binding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.callee.fmt(f)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct BoundAggregate {
    binding: PtrEq<Arc<Binding>>,
    in_window: bool,
}

impl BoundAggregate {
    pub fn bind(
        callee: &Callee,
        known: &[Known],
        in_window: bool,
        execution: &Execution,
    ) -> Result<Arc<AggregateUDF>> {
        let (aggregate, constants) = callee.bind(Function::bind_aggregate, known, execution)?;
        callee.check_result(known, &[callee.field(aggregate.result_type())].into())?;
        let mut kept: Vec<_> = constants.columns().collect();
        if kept.is_empty() {
            kept.push(0);
        }
        let binding = Arc::new(Binding {
            callee: callee.clone(),
            aggregate,
            constants,
            kept,
            empty_result: OnceLock::new(),
        });
        Ok(Arc::new(
            Self {
                binding: binding.into(),
                in_window,
            }
            .into(),
        ))
    }

    fn binding(&self) -> Arc<Binding> {
        self.binding.clone().into()
    }
}

fn needs_buffer(call: &AccumulatorArgs) -> bool {
    call.is_distinct || !call.order_bys.is_empty()
}

impl AggregateUDFImpl for BoundAggregate {
    fn name(&self) -> &str {
        &self.binding.callee.name
    }

    fn signature(&self) -> &Signature {
        &self.binding.callee.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.binding.aggregate.result_type().clone())
    }

    /// Asked for each empty window frame.
    fn default_value(&self, _: &DataType) -> Result<ScalarValue> {
        if let Some(value) = self.binding.empty_result.get() {
            return Ok(value.clone());
        }
        let result = self.binding.aggregate.empty_result().map_err(external)?;
        let value = ScalarValue::try_from_array(&result, 0)?;
        Ok(self.binding.empty_result.get_or_init(|| value).clone())
    }

    /// Asks for the `ORDER BY` keys but not for sorted input, whose order merging would lose.
    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Beneficial
    }

    fn with_beneficial_ordering(
        self: Arc<Self>,
        _: bool,
    ) -> Result<Option<Arc<dyn AggregateUDFImpl>>> {
        Ok(Some(self))
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let types = match call.is_distinct || !call.ordering_fields.is_empty() {
            true => vec![Buffered::STATE_TYPE],
            false => Grouped::state_types(&self.binding.kept(call.input_fields)),
        };
        let field = |(index, data_type): (usize, DataType)| {
            let name = format_state_name(call.name, &index.to_string());
            Arc::new(Field::new(name, data_type, true))
        };
        Ok(types.into_iter().enumerate().map(field).collect())
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn groups_accumulator_supported_for_types(&self, _: &[DataType], _: bool) -> Option<bool> {
        Some(true)
    }

    fn create_groups_accumulator(
        &self,
        call: AccumulatorArgs,
    ) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(match needs_buffer(&call) {
            true => Box::new(Buffered::new(self.binding(), &call)?),
            false => Box::new(Grouped::new(self.binding(), &call)),
        })
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(match needs_buffer(&call) && !self.in_window {
            true => Box::new(Buffered::new(self.binding(), &call)?),
            false => Box::new(Single::new(self.binding(), &call)?),
        })
    }

    fn create_sliding_accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(match call.is_distinct {
            true => Box::new(SlidingDistinct::new(self.binding(), &call)?),
            false => Box::new(Sliding::new(self.binding())),
        })
    }
}
