//! Scalar functions.

use std::{fmt, sync::Arc};

use datafusion::{
    arrow::{
        array::new_empty_array,
        datatypes::{DataType, FieldRef},
    },
    common::{DataFusionError, Result, ScalarValue, plan_err},
    logical_expr::{
        ColumnarValue, Documentation, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF,
        ScalarUDFImpl, Signature, Volatility, ptr_eq::PtrEq,
    },
};
use wasm_udf_host::{ErrorKind, Function, FunctionKind, Scalar};

use crate::{
    call::{Callee, Constants, Known},
    error::{external, runtime_error},
    settings::Execution,
};

/// A scalar function as logical plans hold it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScalarFunction(Callee);

impl ScalarFunction {
    pub fn udf(callee: &Callee) -> Arc<ScalarUDF> {
        Arc::new(Self(callee.clone()).into())
    }

    pub fn callee(udf: &ScalarUDF) -> Option<&Callee> {
        udf.inner().downcast_ref::<Self>().map(|udf| &udf.0)
    }

    fn result(&self, known: &[Known]) -> Result<FieldRef> {
        if self.0.function.kind() == FunctionKind::Table {
            let name = &self.0.name;
            return plan_err!(
                "{name} is a table function; write FROM {name}(...), or \
                 FROM t CROSS JOIN LATERAL {name}(t.x) to call it for each row of t"
            );
        }
        Ok(self.0.result(known)?[0].clone())
    }
}

impl ScalarUDFImpl for ScalarFunction {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn signature(&self) -> &Signature {
        &self.0.signature
    }

    fn documentation(&self) -> Option<&Documentation> {
        Some(&self.0.documentation)
    }

    /// The runtime converts arguments. DataFusion's casts would round and truncate.
    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        let known: Vec<_> = types.iter().cloned().map(Known::Column).collect();
        Ok(self.result(&known)?.data_type().clone())
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs) -> Result<FieldRef> {
        let known: Vec<_> = (call.arg_fields.iter().zip(call.scalar_arguments))
            .map(|(field, literal)| Known::new(field.data_type(), literal.cloned()))
            .collect();
        self.result(&known)
    }

    /// Binding folds instead: once, and never into a plan that outlives the query.
    fn should_evaluate_const(&self, _: &[&ScalarValue]) -> bool {
        false
    }

    /// Only reached outside a query, as from `SessionContext::create_physical_expr`.
    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let known = call.args.iter().map(|value| match value {
            ColumnarValue::Scalar(value) => Known::Constant(value.clone()),
            ColumnarValue::Array(array) => Known::Column(array.data_type().clone()),
        });
        let execution = self.0.aside();
        BoundScalar::bind(&self.0, &known.collect::<Vec<_>>(), &execution)?.invoke_with_args(call)
    }
}

/// One call of a scalar function in one execution.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BoundScalar {
    binding: PtrEq<Arc<Binding>>,
    signature: Signature,
}

struct Binding {
    callee: Callee,
    result: FieldRef,
    work: Work,
}

enum Work {
    Evaluate(Scalar, Constants),
    Constant(ScalarValue),
    /// A call on constants that failed, which matters only if a row reaches it.
    Failed(Arc<DataFusionError>),
}

impl BoundScalar {
    pub fn bind(callee: &Callee, known: &[Known], execution: &Execution) -> Result<Self> {
        let (scalar, constants) = callee.bind(Function::bind_scalar, known, execution)?;
        let result = callee.field(scalar.result_type());
        callee.check_result(known, &[result.clone()].into())?;

        let work = if callee.function.is_volatile() || constants.columns().next().is_some() {
            Work::Evaluate(scalar, constants)
        } else {
            match scalar
                .evaluate(&constants.complete(&[]), 1)
                .map_err(external)
            {
                Ok(value) => Work::Constant(ScalarValue::try_from_array(&value, 0)?),
                Err(error) if is_cancellation(&error) => return Err(error),
                Err(error) => Work::Failed(Arc::new(error)),
            }
        };
        let callee = callee.clone();
        Ok(Self {
            // Posing as volatile, the call stays where it is in the plan, and on the right of `AND`
            // or `OR` it gets only the rows that are still undecided.
            signature: Signature::user_defined(Volatility::Volatile),
            binding: Arc::new(Binding {
                callee,
                result,
                work,
            })
            .into(),
        })
    }

    pub fn constant(&self) -> Option<&ScalarValue> {
        match &self.binding.work {
            Work::Constant(value) => Some(value),
            _ => None,
        }
    }
}

fn is_cancellation(error: &DataFusionError) -> bool {
    runtime_error(error).is_some_and(|error| matches!(error.kind(), ErrorKind::Cancelled))
}

impl ScalarUDFImpl for BoundScalar {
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
        Ok(self.binding.result.data_type().clone())
    }

    fn should_evaluate_const(&self, _: &[&ScalarValue]) -> bool {
        false
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        if call.number_rows == 0 {
            return Ok(new_empty_array(self.binding.result.data_type()).into());
        }
        match &self.binding.work {
            Work::Constant(value) => Ok(value.clone().into()),
            Work::Failed(error) => Err(error.into()),
            Work::Evaluate(scalar, constants) => {
                let columns = (constants.columns())
                    .map(|index| match &call.args[index] {
                        ColumnarValue::Array(array) => Ok(array.clone()),
                        ColumnarValue::Scalar(value) => value.to_array(),
                    })
                    .collect::<Result<Vec<_>>>()?;
                let result = scalar.evaluate(&constants.complete(&columns), call.number_rows);
                Ok(result.map_err(external)?.into())
            }
        }
    }
}

impl fmt::Debug for Binding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.callee.fmt(f)
    }
}
