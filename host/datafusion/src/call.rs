//! A registered function, and what planning knows about a call of it.

use std::{collections::HashMap, fmt, sync::Arc, time::SystemTime};

use datafusion::{
    arrow::{
        array::ArrayRef,
        datatypes::{DataType, Field, FieldRef, Fields},
    },
    common::{DFSchema, Result, ScalarValue, exec_err},
    logical_expr::{
        Documentation, Expr, ExprSchemable, Signature, Volatility, ptr_eq::PtrEq,
        scalar_doc_sections::DOC_SECTION_OTHER,
    },
    optimizer::simplify_expressions::ExprSimplifier,
};
use parking_lot::Mutex;
use wasm_udf_host::{Argument, Function, FunctionKind, Query, Source, TextLayout};

use crate::{
    Options,
    error::external,
    names::Shadowed,
    settings::{Execution, Settings},
};

/// Equal only to itself, so that a plan never takes a function for another of the same name.
pub(crate) type Callee = PtrEq<Arc<Registered>>;

/// A function under one name in one session. It holds no instance: views and prepared statements
/// keep it from one query to the next.
pub(crate) struct Registered {
    pub name: String,
    pub function: Function,
    pub signature: Signature,
    pub documentation: Documentation,
    pub shadowed: Shadowed,
    options: Options,
    settings: Arc<Settings>,
    learnt: Mutex<Learnt>,
}

/// Results that took an instance to find. Planning asks for each many times.
#[derive(Default)]
struct Learnt {
    epoch: u64,
    results: HashMap<Vec<Known>, Fields>,
}

impl Registered {
    pub fn new(
        name: String,
        function: Function,
        options: Options,
        settings: Arc<Settings>,
        shadowed: Shadowed,
    ) -> Self {
        // Not `Immutable`: a result may depend on the query's time and on side files.
        let volatility = match function.is_volatile() {
            true => Volatility::Volatile,
            false => Volatility::Stable,
        };
        let lines = |line: fn(&wasm_udf_host::Signature) -> String| {
            let lines: Vec<_> = function.overloads().iter().map(line).collect();
            lines.join("\n").replace("_FUNC_", &name)
        };
        let summary = lines(|overload| overload.summary.clone());
        let syntax = lines(ToString::to_string);
        Self {
            documentation: Documentation::builder(DOC_SECTION_OTHER, summary, syntax).build(),
            signature: Signature::user_defined(volatility),
            name,
            function,
            shadowed,
            options,
            settings,
            learnt: Mutex::default(),
        }
    }

    /// Binds a call for `execution`, with one of `Function`'s `bind_` methods.
    pub fn bind<T>(
        &self,
        bind: impl FnOnce(&Function, &[Argument], &Query) -> wasm_udf_host::Result<T>,
        known: &[Known],
        execution: &Execution,
    ) -> Result<(T, Constants)> {
        let constants = Constants::new(known)?;
        let arguments: Vec<_> = (known.iter().zip(&constants.0))
            .map(|(known, constant)| match constant {
                Some(value) => Argument::Constant(value.clone()),
                None => Argument::Column(known.data_type()),
            })
            .collect();
        let query = self.settings.query(&self.options, execution);
        let bound = bind(&self.function, &arguments, &query).map_err(external)?;
        Ok((bound, constants))
    }

    /// An execution for a single answer that DataFusion wants outside a physical plan.
    pub fn aside(&self) -> Arc<Execution> {
        self.settings.begin(SystemTime::now())
    }

    pub fn field(&self, data_type: &DataType) -> FieldRef {
        Arc::new(Field::new(&self.name, data_type.clone(), true))
    }

    /// The columns of a table function, or the one result of any other.
    pub fn result(&self, known: &[Known]) -> Result<Fields> {
        let types: Vec<_> = known.iter().map(Known::data_type).collect();
        let resolution = self.function.resolve(&types).map_err(external)?;
        let declared = match self.function.kind() {
            FunctionKind::Table => resolution.columns(TextLayout::Views),
            _ => (resolution.result_type(TextLayout::Views)).map(|t| [self.field(&t)].into()),
        };
        if let Some(result) = declared {
            return Ok(result);
        }
        // The optimiser turns columns into literals as it goes; that needs no new answer.
        let deciding = known.iter().enumerate().map(|(index, known)| {
            match resolution.parameter(index).source {
                Source::Column => Known::Column(known.data_type()),
                _ => known.clone(),
            }
        });
        self.learn_result(deciding.collect())
    }

    /// Refuses a bound call whose result is not the one that the query was planned with.
    pub fn check_result(&self, known: &[Known], bound: &Fields) -> Result<()> {
        if self.result(known)? == *bound {
            return Ok(());
        }
        exec_err!(
            "the result type of {} (plugin {}) changed while the query was planned; run the query \
             again if a side file changed, or else report it to the plugin's author",
            self.name,
            self.function.plugin_name()
        )
    }

    fn learn_result(&self, known: Vec<Known>) -> Result<Fields> {
        let epoch = self.settings.epoch();
        {
            let mut learnt = self.learnt.lock();
            if learnt.epoch != epoch {
                learnt.epoch = epoch;
                learnt.results.clear();
            }
            if let Some(result) = learnt.results.get(&known) {
                return Ok(result.clone());
            }
        }
        let initialize = |function: &Function, arguments: &[Argument], query: &Query| {
            let single = |data_type| Fields::from([self.field(data_type)]);
            Ok(match function.kind() {
                FunctionKind::Table => function.bind_table(arguments, query)?.columns().clone(),
                FunctionKind::Scalar => {
                    single(function.bind_scalar(arguments, query)?.result_type())
                }
                FunctionKind::Aggregate => {
                    single(function.bind_aggregate(arguments, query)?.result_type())
                }
            })
        };
        let (result, _) = self.bind(initialize, &known, &self.aside())?;
        self.learnt.lock().results.insert(known, result.clone());
        Ok(result)
    }
}

impl fmt::Debug for Registered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} from {}", self.name, self.function.plugin_name())
    }
}

/// What is known of an argument before the first row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Known {
    Column(DataType),
    Constant(ScalarValue),
}

impl Known {
    pub fn new(data_type: &DataType, constant: Option<ScalarValue>) -> Self {
        constant.map_or_else(|| Self::Column(data_type.clone()), Self::Constant)
    }

    pub fn of(
        arguments: &[Expr],
        schema: &DFSchema,
        simplifier: &ExprSimplifier,
    ) -> Result<Vec<Self>> {
        let known = |expr: &Expr| {
            Ok(Self::new(
                &expr.get_type(schema)?,
                constant(expr, simplifier),
            ))
        };
        arguments.iter().map(known).collect()
    }

    pub fn data_type(&self) -> DataType {
        match self {
            Self::Column(data_type) => data_type.clone(),
            Self::Constant(value) => value.data_type(),
        }
    }
}

/// The value of `expr`, if it has one without any row.
pub(crate) fn constant(expr: &Expr, simplifier: &ExprSimplifier) -> Option<ScalarValue> {
    if let Expr::Literal(value, _) = expr {
        return Some(value.clone());
    }
    if expr.any_column_refs() {
        return None;
    }
    let expr = simplifier.coerce(expr.clone(), &DFSchema::empty()).ok()?;
    match simplifier.simplify(expr).ok()?.unalias() {
        Expr::Literal(value, _) => Some(value),
        _ => None,
    }
}

/// For each argument of a bound call, its one value if it is constant.
#[derive(Clone, Debug)]
pub(crate) struct Constants(Vec<Option<ArrayRef>>);

impl Constants {
    fn new(known: &[Known]) -> Result<Self> {
        let value = |known: &Known| match known {
            Known::Constant(value) => value.to_array().map(Some),
            Known::Column(_) => Ok(None),
        };
        known.iter().map(value).collect::<Result<_>>().map(Self)
    }

    /// The positions of the arguments that are not constant.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&index| self.0[index].is_none())
    }

    /// All the arguments, given the others in order.
    pub fn complete(&self, columns: &[ArrayRef]) -> Vec<ArrayRef> {
        let mut columns = columns.iter();
        (self.0.iter())
            .filter_map(|constant| constant.as_ref().or_else(|| columns.next()).cloned())
            .collect()
    }
}
