//! Carries the runtime's errors through DataFusion whole.

use std::{error::Error as StdError, iter};

use datafusion::error::DataFusionError;
use wasm_udf_host::Error;

/// The runtime's error behind `error`, if a plugin, its arguments or a limit caused it.
pub fn runtime_error(error: &DataFusionError) -> Option<&Error> {
    iter::successors(Some(error as &dyn StdError), |&error| error.source())
        .find_map(|error| error.downcast_ref())
}

pub(crate) fn external(error: Error) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}
