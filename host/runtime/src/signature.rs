use std::fmt;

use crate::Type;

/// The three kinds of function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// One value for each row.
    Scalar,
    /// Any number of rows for each row.
    Table,
    /// One value for each group of rows.
    Aggregate,
}

/// Where a parameter's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Any expression.
    Column,
    /// A constant.
    Constant,
    /// Constant text that names a side file.
    File,
}

/// One parameter of a [`Signature`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Letters, digits and `_`.
    pub name: String,
    /// What an argument is converted to.
    pub data_type: Type,
    /// What an argument must be.
    pub source: Source,
    /// If false, a NULL here gives NULL without a call.
    pub takes_null: bool,
    /// Present, for showing to people, if a call may leave this argument out.
    pub default: Option<String>,
}

/// One overload of a function. It displays as `strip(text text, chars text) -> text`.
///
/// Its text holds nothing that steers a terminal, but is the plugin's own: quote it in SQL or markup.
///
/// ```
/// use wasm_udf_host::{Runtime, Source};
///
/// # let path = wasm_udf_testing::plugin("keywords");
/// let cleaner = Runtime::new().load_file(path)?.function("cleaner")?;
/// let mut overloads = cleaner.overloads().iter();
/// let with_two = overloads.find_map(|signature| signature.parameters_for(2)).expect("an overload");
/// assert_eq!(with_two[1].source, Source::File);
/// # Ok::<(), wasm_udf_host::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The function's name, in lower case.
    pub name: String,
    /// In the order of the arguments.
    pub parameters: Vec<Parameter>,
    /// Whether the last [`Source::Column`] parameter takes one argument or more.
    pub variadic: bool,
    /// For a table function, the type of one row.
    pub returns: Type,
    /// Whether equal arguments may give different results.
    pub volatile: bool,
    /// Added side files that it needs whatever the arguments.
    pub files: Vec<String>,
    /// One line of documentation. Here and in `details`, `_FUNC_` stands for the function's name.
    pub summary: String,
    /// The rest of the documentation.
    pub details: String,
    /// The column's name, for a table function whose row is no struct.
    pub(crate) column_name: String,
    /// Its place in the plugin's manifest.
    pub(crate) index: u32,
}

impl Signature {
    /// The parameter that each argument goes to in a call with `count` of them, or `None` if this
    /// overload does not take so many.
    pub fn parameters_for(&self, count: usize) -> Option<Vec<&Parameter>> {
        let Some(repeated) = self.repeated() else {
            let omitted = self.parameters.get(count..)?;
            let allowed = omitted.iter().all(|parameter| parameter.default.is_some());
            return allowed.then(|| self.parameters[..count].iter().collect());
        };
        let extra = count.checked_sub(self.parameters.len())?;
        let (before, rest) = self.parameters.split_at(repeated);
        Some(
            before
                .iter()
                .chain(std::iter::repeat_n(&rest[0], extra))
                .chain(rest)
                .collect(),
        )
    }

    pub(crate) fn repeated(&self) -> Option<usize> {
        let last_column = self
            .parameters
            .iter()
            .rposition(|parameter| parameter.source == Source::Column);
        last_column.filter(|_| self.variadic)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}(", self.name)?;
        for (index, parameter) in self.parameters.iter().enumerate() {
            write!(
                out,
                "{}{} ",
                if index == 0 { "" } else { ", " },
                parameter.name
            )?;
            match parameter.source {
                Source::Column => write!(out, "{}", parameter.data_type)?,
                Source::Constant => write!(out, "const {}", parameter.data_type)?,
                Source::File => out.write_str("file")?,
            }
            if self.repeated() == Some(index) {
                out.write_str("...")?;
            }
            if let Some(default) = &parameter.default {
                write!(out, " = {default}")?;
            }
        }
        write!(out, ") -> {}", self.returns)
    }
}

impl fmt::Display for FunctionKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Scalar => "scalar",
            Self::Table => "table",
            Self::Aggregate => "aggregate",
        })
    }
}
