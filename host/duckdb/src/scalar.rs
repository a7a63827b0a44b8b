//! Scalar functions, and table functions in their list form: each row's output as one list.

use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use anyhow::Result;
use arrow_array::ArrayRef;
use wasm_udf_host::{Argument, ErrorKind, FunctionKind, Scalar, Source, Table, TextLayout};

use crate::api::{Chunk, Context, Expression, Overload, ScalarFunction};
use crate::lock;
use crate::overloads::Planned;
use crate::registered::{Loaded, Registered};

pub struct PluginScalar {
    pub registered: Arc<Registered>,
    pub planned: Planned,
}

/// A prepared statement keeps its site, and DuckDB does not say where one execution ends and the
/// next begins. So instances belong to workers, and a site holds none that has seen a row.
pub struct Site {
    registered: Arc<Registered>,
    arguments: Vec<Argument>,
    /// Made to find errors before the first row. The first worker takes it, unless the plugin has
    /// been loaded again since.
    unused: Mutex<Option<(Arc<Loaded>, Started)>>,
    /// When the workers that are alive began, so that they agree on the time.
    start: Mutex<Weak<SystemTime>>,
}

pub struct Worker {
    context: Context,
    bound: Option<Started>,
}

type Started = (Bound, Arc<SystemTime>);

enum Bound {
    Scalar(Scalar),
    Lists(Table),
}

impl Site {
    fn bind(&self, loaded: &Loaded, context: &Context) -> Result<Started> {
        let start = {
            let mut shared = lock(&self.start);
            let start = shared
                .upgrade()
                .unwrap_or_else(|| Arc::new(SystemTime::now()));
            *shared = Arc::downgrade(&start);
            start
        };
        let query = loaded.query(Some(context)).with_start(*start);
        let function = &loaded.function;
        let bound = match function.kind() {
            FunctionKind::Table => Bound::Lists(function.bind_table(&self.arguments, &query)?),
            _ => Bound::Scalar(
                function
                    .bind_scalar(&self.arguments, &query.with_text_layout(TextLayout::Views))?,
            ),
        };
        Ok((bound, start))
    }

    fn take_or_bind(&self, context: &Context) -> Result<Started> {
        let (loaded, unused) = (self.registered.current(), lock(&self.unused).take());
        match unused {
            Some((earlier, started)) if Arc::ptr_eq(&earlier, &loaded) => Ok(started),
            _ => self.bind(&loaded, context),
        }
    }
}

impl PluginScalar {
    /// The list form has limits that a table function given constants has not.
    fn suggest_streaming(&self, error: impl std::fmt::Display) -> anyhow::Error {
        let name = &self.registered.name;
        anyhow::anyhow!(
            "{error}\nWith constant arguments, FROM system.{name}(...) streams rows of any type and number."
        )
    }
}

impl ScalarFunction for PluginScalar {
    type Site = Site;
    type Worker = Worker;

    fn overload(&self) -> &Overload {
        &self.planned.overload
    }

    fn is_volatile(&self) -> bool {
        self.registered.current().function.is_volatile()
    }

    fn bind(&self, context: &Context, expressions: &[Expression<'_>]) -> Result<Site> {
        let loaded = self.registered.current();
        let types = expressions
            .iter()
            .map(Expression::data_type)
            .collect::<Result<Vec<_>>>();
        let types = types.map_err(|error| loaded.error(error))?;
        let resolution = loaded.function.resolve(&types)?;
        self.planned
            .check(&loaded.function, &resolution, &types)
            .map_err(|error| match loaded.function.kind() {
                FunctionKind::Table => self.suggest_streaming(loaded.error(error)),
                _ => loaded.error(error),
            })?;

        let mut arguments = Vec::new();
        for (index, (expression, data_type)) in expressions.iter().zip(types).enumerate() {
            arguments.push(match expression.constant() {
                Some(Ok(value)) => Argument::Constant(value),
                Some(Err(error)) if resolution.parameter(index).source != Source::Column => {
                    return Err(loaded.error(error));
                }
                // A constant that fails must fail only if a row needs it.
                _ => Argument::Column(data_type),
            });
        }
        let site = Site {
            registered: Arc::clone(&self.registered),
            arguments,
            unused: Mutex::default(),
            start: Mutex::default(),
        };
        let started = site.bind(&loaded, context)?;
        // A prepared statement may run much later, when a file or the time is another.
        let signature = resolution.signature();
        let names_file =
            (0..expressions.len()).any(|at| resolution.parameter(at).source == Source::File);
        if !(signature.volatile || names_file) {
            *lock(&site.unused) = Some((loaded, started));
        }
        Ok(site)
    }

    fn start(&self, context: Context) -> Worker {
        Worker {
            context,
            bound: None,
        }
    }

    fn evaluate(&self, site: &Site, worker: &mut Worker, input: &Chunk<'_>) -> Result<ArrayRef> {
        let (bound, _) = match &mut worker.bound {
            Some(bound) => bound,
            none => none.insert(site.take_or_bind(&worker.context)?),
        };
        let arguments = site
            .arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| match argument {
                Argument::Constant(value) => Ok(Arc::clone(value)),
                Argument::Column(_) => input.column(index),
            });
        let arguments = arguments
            .collect::<Result<Vec<_>>>()
            .map_err(|error| self.explain(error))?;
        let result = match bound {
            Bound::Scalar(scalar) => scalar.evaluate(&arguments, input.rows())?,
            Bound::Lists(table) => Arc::new(
                table
                    .evaluate_lists(&arguments, input.rows())
                    .map_err(|error| match error.kind() {
                        ErrorKind::TooLarge { .. } | ErrorKind::Memory { .. } => {
                            self.suggest_streaming(error)
                        }
                        _ => error.into(),
                    })?,
            ),
        };
        self.planned
            .conform(result)
            .map_err(|error| self.explain(error))
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        self.registered.current().error(error)
    }
}
