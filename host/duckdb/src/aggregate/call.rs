//! What an aggregate's rows tell of the call that they are for.

use std::sync::{Arc, Weak};

use anyhow::Result;
use arrow_array::{Array, ArrayRef, UInt32Array};
use wasm_udf_host::{Aggregate, Argument, Source};

use crate::overloads::Planned;
use crate::registered::{Loaded, Registered};

pub struct Call {
    registered: Weak<Registered>,
    loaded: Arc<Loaded>,
    arguments: Vec<Argument>,
}

impl Call {
    /// Constants arrive as columns, which this checks and cuts to one value.
    pub fn of_rows(
        registered: &Arc<Registered>,
        planned: &Planned,
        columns: &mut [ArrayRef],
    ) -> Result<Self> {
        let loaded = registered.current();
        let types: Vec<_> = columns
            .iter()
            .map(|column| column.data_type().clone())
            .collect();
        let resolution = loaded.function.resolve(&types)?;
        planned
            .check(&loaded.function, &resolution, &types)
            .map_err(|error| loaded.error(error))?;

        let mut arguments = Vec::new();
        for (index, (column, data_type)) in columns.iter_mut().zip(types).enumerate() {
            let parameter = resolution.parameter(index);
            if parameter.source == Source::Column {
                arguments.push(Argument::Column(data_type));
                continue;
            }
            let pairs = column.len() - 1;
            if *column.slice(0, pairs) != *column.slice(1, pairs) {
                return Err(loaded.error(format_args!(
                    "the argument `{}` must be a constant",
                    parameter.name
                )));
            }
            *column = arrow_select::take::take(column, &UInt32Array::from(vec![0]), None)?;
            arguments.push(Argument::Constant(Arc::clone(column)));
        }
        Ok(Self {
            registered: Arc::downgrade(registered),
            loaded,
            arguments,
        })
    }

    /// For groups that no row has reached.
    pub fn without_rows(registered: &Arc<Registered>, planned: &Planned) -> Result<Self> {
        let loaded = registered.current();
        let types = &planned.example;
        if types.is_empty() {
            return Err(loaded.error(
                "DuckDB shows no rows to an aggregate without arguments; run it in another engine",
            ));
        }
        let resolution = loaded.function.resolve(types)?;
        planned
            .check(&loaded.function, &resolution, &[])
            .map_err(|error| loaded.error(error))?;
        if (0..types.len()).any(|index| resolution.parameter(index).source != Source::Column) {
            return Err(loaded.error(
                "DuckDB gives an aggregate its constants only along with rows, so its result for no \
                 rows is unknown; use GROUP BY, or a CASE in the argument in place of WHERE or FILTER",
            ));
        }
        Ok(Self {
            registered: Arc::downgrade(registered),
            loaded,
            arguments: types.iter().cloned().map(Argument::Column).collect(),
        })
    }

    pub fn bind(&self) -> Result<Aggregate> {
        Ok(self
            .loaded
            .function
            .bind_aggregate(&self.arguments, &self.loaded.query(None))?)
    }

    /// How many bytes of parked states the process may hold before this call's go. None once its
    /// database has closed.
    pub fn room_to_park(&self) -> u64 {
        match self.registered.strong_count() {
            0 => 0,
            _ => self.loaded.total_memory / 2,
        }
    }

    pub fn out_of_room(&self) -> anyhow::Error {
        self.loaded.error(
            "its groups' states were dropped, since states that are not in use took half of the \
             memory limit; raise the `total_memory` setting to allow it",
        )
    }

    /// Fails if states made for the two calls cannot be mixed.
    pub fn check_same(&self, other: &Self) -> Result<()> {
        let differ = |pair: (&Argument, &Argument)| match pair {
            (Argument::Constant(one), Argument::Constant(other)) => one != other,
            _ => false,
        };
        if self.arguments.iter().zip(&other.arguments).any(differ) {
            return Err(self
                .loaded
                .error("an argument that must be a constant differs between rows"));
        }
        Ok(())
    }
}
