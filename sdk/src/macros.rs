//! The macros' documentation, which is here so that its examples are tested.

/// Makes a SQL function of a function, or of an `impl` block. List it in [`export!`](crate::export).
///
/// | On | With | The function |
/// |---|---|---|
/// | `fn` | | is called for each row |
/// | `impl` | | is `evaluate`, on the value that `initialize` or `Default` makes |
/// | `fn`, `impl` | `table` | returns an iterator of rows |
/// | `fn`, `impl` | `columns` | takes whole columns, and returns a result for each row |
/// | `impl` | `aggregate` | is `update`, `merge` and `finish` on a state for each group |
///
/// The parameters of `initialize` are the SQL function's last, constant arguments. A method
/// `result_type` gives the type of a `Value` in the result. The first paragraph of the doc comment
/// is the function's summary; `_FUNC_` stands for its name.
///
/// | Option | Meaning |
/// |---|---|
/// | `name = "strip"` | The SQL name, if not the Rust one in snake case. The same name twice is an overload. |
/// | `alias = "com.example.Strip"` | Another name for `CREATE FUNCTION`. May be repeated. |
/// | `volatile` | Equal arguments may give different results. |
/// | `nanoseconds` | Times in the result always count nanoseconds. |
/// | `column = "word"` | The name of a table function's one column. |
///
/// | On a parameter | Meaning |
/// |---|---|
/// | `#[udf(default = 4)]` | A call may leave it out. For a `SideFile`, the name of an added file. |
/// | `#[udf(variadic)]` | This last `&[T]` takes one argument or more. |
/// | `#[udf(prepare = Regex::new)]` | This `&T` is made from a text argument, once for each distinct text. |
/// | `#[udf(prepare_binary = Filter::read)]` | The same, from a binary argument. |
/// | `#[udf(file = "terms.txt")]` | In `initialize`: this `SideFile` is the added file of that name. |
/// | `#[udf(types)]` | In `initialize`: this `&[Type]` holds the type of each argument. |
///
/// ```
/// use wasm_udf::{Result, SideFile, udf};
///
/// struct Stopwords(Vec<String>);
///
/// /// _FUNC_(word[, file]) says whether the file lists the word.
/// #[udf(name = "is_stopword")]
/// impl Stopwords {
///     fn initialize(#[udf(default = "stopwords.txt")] file: SideFile) -> Result<Self> {
///         Ok(Self(file.into_text()?.lines().map(String::from).collect()))
///     }
///
///     fn evaluate(&self, word: &str) -> bool {
///         self.0.iter().any(|listed| listed == word)
///     }
/// }
///
/// wasm_udf::export!(Stopwords);
/// # assert!(Stopwords::initialize(SideFile::new("a", "the")).unwrap().evaluate("the"));
/// ```
pub use wasm_udf_macros::udf;

/// Lets a struct be an argument, a result, or the row of a table function.
///
/// Its fields are the SQL struct's members; `#[udf(name = "type")]` on one renames it. It may
/// borrow from an argument.
///
/// ```
/// use wasm_udf::{Struct, udf};
///
/// #[derive(Struct)]
/// struct Address<'a> {
///     user: &'a str,
///     domain: &'a str,
/// }
///
/// #[udf]
/// fn split_address(email: &str) -> Option<Address<'_>> {
///     email.rsplit_once('@').map(|(user, domain)| Address { user, domain })
/// }
/// ```
pub use wasm_udf_macros::Struct;

/// Makes the crate a plugin of the listed functions and types, each of which has [`macro@udf`].
///
/// Use it once. The plugin takes the library's name and the package's version. Among overloads
/// that match equally well, the first listed wins.
pub use wasm_udf_macros::export;
