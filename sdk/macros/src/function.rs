//! A SQL function as its author wrote it, checked for every misuse that syntax can show.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Expr, ExprLit, FnArg, GenericParam, Ident, ImplItem, ImplItemFn, ItemFn, ItemImpl,
    Lit, PatType, ReceiverKind, Result, ReturnType, Safety, Signature, Type,
};

use crate::options::{Kind, NAME_RULE, Options, is_sql_name};
use crate::parameter::{Parameter, Role};
use crate::syntax::{fail, inside, last_name, same_type};

pub struct Function {
    pub options: Options,
    pub name: String,
    /// Expressions for `concat!`, one a line.
    pub docs: Vec<TokenStream>,
    /// The type of the `impl`, if it is one.
    pub owner: Option<Type>,
    pub initialize: Option<Method>,
    pub result_type: Option<Method>,
    /// The plain function, `evaluate` or `update`.
    pub per_row: Method,
    pub aggregate: Option<Aggregate>,
}

pub struct Aggregate {
    pub settings: Option<Type>,
    pub merge: Method,
    pub finish: Method,
}

pub struct Method {
    pub signature: Signature,
    pub parameters: Vec<Parameter>,
}

impl Function {
    pub fn from_fn(options: Options, item: &ItemFn) -> Result<Self> {
        if let Some(receiver) = item.sig.receiver() {
            return fail(
                receiver,
                "put `#[udf]` on the `impl` block, and name this method `evaluate`",
            );
        }
        if options.kind == Kind::Aggregate {
            return fail(
                &item.sig.ident,
                "put `#[udf(aggregate)]` on an `impl` block with `update`, `merge` and `finish`",
            );
        }
        Self {
            name: sql_name(&options, &item.sig.ident)?,
            options,
            docs: docs(&item.attrs),
            owner: None,
            initialize: None,
            result_type: None,
            per_row: Method::per_row(&item.sig, None)?,
            aggregate: None,
        }
        .checked()
    }

    pub fn from_impl(options: Options, item: &ItemImpl) -> Result<Self> {
        if let Some((name, _)) = &item.trait_ {
            return fail(
                name,
                "put `#[udf]` on the type's own `impl` block, not on a trait's",
            );
        }
        if !item.generics.params.is_empty() {
            return fail(
                &item.generics,
                "a SQL function's type cannot be generic; for any SQL type, use `Value`",
            );
        }
        let Some(type_name) = last_name(&item.self_ty) else {
            return fail(&item.self_ty, "`#[udf]` needs a named type");
        };
        let find = |name: &str| {
            item.items.iter().find_map(|member| match member {
                ImplItem::Fn(method) if method.sig.ident == name => Some(method),
                _ => None,
            })
        };
        let require = |name: &str, shape: &str| match find(name) {
            Some(method) => check_receiver(method, shape).map(|()| method),
            None => fail(&item.self_ty, format!("add the method `{shape}`")),
        };

        let initialize = find("initialize")
            .map(|method| Method::initialize(&method.sig))
            .transpose()?;
        let is_aggregate = options.kind == Kind::Aggregate;
        let settings = match &initialize {
            Some(initialize) if is_aggregate => {
                Some(settings_type(&initialize.signature, &item.self_ty)?)
            }
            _ => None,
        };
        let method = |found: &ImplItemFn| Method::per_row(&found.sig, settings.as_ref());
        let per_row = match find("update") {
            _ if is_aggregate => require("update", "fn update(&mut self, ...)")?,
            Some(update) if find("evaluate").is_none() => {
                return fail(
                    &update.sig.ident,
                    "write `#[udf(aggregate)]` for a type with `update`",
                );
            }
            _ => require("evaluate", "fn evaluate(&self, ...)")?,
        };
        let aggregate = match is_aggregate {
            true => Some(Aggregate {
                merge: method(require("merge", "fn merge(&mut self, other: Self)")?)?,
                finish: method(require("finish", "fn finish(&self) -> ...")?)?,
                settings: settings.clone(),
            }),
            false => None,
        };
        let docs = [&item.attrs, &per_row.attrs]
            .into_iter()
            .map(|attributes| docs(attributes));
        Self {
            name: sql_name(&options, type_name)?,
            options,
            docs: docs
                .into_iter()
                .find(|lines| !lines.is_empty())
                .unwrap_or_default(),
            owner: Some((*item.self_ty).clone()),
            initialize,
            result_type: find("result_type").map(method).transpose()?,
            per_row: method(per_row)?,
            aggregate,
        }
        .checked()
    }

    /// The parameters that a query gives arguments for, in its order.
    pub fn arguments(&self) -> impl Iterator<Item = &Parameter> {
        self.per_row
            .arguments()
            .chain(self.initialize.iter().flat_map(Method::arguments))
    }

    pub fn is_variadic(&self) -> bool {
        self.arguments()
            .any(|parameter| matches!(parameter.role, Role::Variadic))
    }

    /// The method whose result is the SQL function's.
    pub fn result(&self) -> &Method {
        self.aggregate
            .as_ref()
            .map_or(&self.per_row, |aggregate| &aggregate.finish)
    }

    fn checked(self) -> Result<Self> {
        self.check_order()?;
        self.check_kind()?;
        if let Some(method) = &self.result_type {
            let is_aggregate = self.aggregate.is_some();
            if method.signature.receiver().is_some() == is_aggregate
                || method.arguments().count() > 0
            {
                let given = if is_aggregate {
                    "settings: &Settings"
                } else {
                    "&self"
                };
                return fail(
                    &method.signature,
                    format!("write `fn result_type({given}) -> Type`"),
                );
            }
        }
        let result = self.result();
        if matches!(result.signature.output, ReturnType::Default) && result.writer().is_none() {
            return fail(
                &result.signature.ident,
                "a SQL function needs a result; return one, or write it to `out: &mut TextWriter`",
            );
        }
        Ok(self)
    }

    fn check_order(&self) -> Result<()> {
        let mut after_default = self
            .arguments()
            .skip_while(|parameter| parameter.default.is_none());
        if let Some(default) = self
            .arguments()
            .find_map(|parameter| parameter.default.as_ref())
            && self.is_variadic()
        {
            return fail(
                default,
                "a variadic function cannot have defaults; write an overload",
            );
        }
        if let Some(required) = after_default.find(|parameter| parameter.default.is_none()) {
            return fail(
                &required.syntax.pat,
                "this argument follows one with a default, so it needs `#[udf(default = ...)]` too",
            );
        }
        let mut from_variadic = self
            .per_row
            .arguments()
            .skip_while(|parameter| !matches!(parameter.role, Role::Variadic));
        match from_variadic.nth(1) {
            Some(late) => fail(&late.syntax.pat, "move this before the variadic parameter"),
            None => Ok(()),
        }
    }

    fn check_kind(&self) -> Result<()> {
        let no_writer = |method: &Method, advice| match method.writer() {
            Some(writer) => fail(&writer.syntax.ty, advice),
            None => Ok(()),
        };
        if let Some(Aggregate { merge, finish, .. }) = &self.aggregate {
            no_writer(
                &self.per_row,
                "only `finish` writes a result; remove this parameter",
            )?;
            if merge.arguments().count() != 1 || merge.writer().is_some() {
                return fail(&merge.signature, "write `fn merge(&mut self, other: Self)`");
            }
            if let Some(extra) = finish.arguments().next() {
                return fail(
                    &extra.syntax,
                    "`finish` takes no arguments; take constants in `initialize`, and here a \
                     reference to what that returns",
                );
            }
        }
        match self.options.kind {
            Kind::Table => no_writer(
                &self.per_row,
                "a table function returns an iterator; remove this writer",
            ),
            Kind::Columns => {
                let is_plain =
                    |it: &&Parameter| matches!(it.role, Role::Column) && it.default.is_none();
                match self
                    .per_row
                    .arguments()
                    .find(|parameter| !is_plain(parameter))
                {
                    Some(odd) => fail(
                        &odd.syntax,
                        "a whole column takes no option; move this to `initialize`",
                    ),
                    None if self.per_row.arguments().count() == 0 => fail(
                        &self.per_row.signature.ident,
                        "`columns` needs a column to take",
                    ),
                    None => Ok(()),
                }
            }
            Kind::Scalar | Kind::Aggregate => Ok(()),
        }
    }
}

impl Method {
    fn initialize(signature: &Signature) -> Result<Self> {
        match signature.receiver() {
            Some(receiver) => fail(
                receiver,
                "`initialize` takes no `self`; it returns what it makes",
            ),
            None => Self::new(signature, Parameter::constant),
        }
    }

    fn per_row(signature: &Signature, settings: Option<&Type>) -> Result<Self> {
        let method = Self::new(signature, |syntax, position| {
            Parameter::per_row(syntax, position, settings)
        })?;
        let mut writers = method
            .parameters
            .iter()
            .filter(|it| matches!(it.role, Role::Writer));
        match writers.nth(1) {
            Some(second) => fail(
                &second.syntax.ty,
                "a function has one result; remove this writer",
            ),
            None => Ok(method),
        }
    }

    fn new(
        signature: &Signature,
        read: impl Fn(&PatType, usize) -> Result<Parameter>,
    ) -> Result<Self> {
        if let Some(token) = &signature.asyncness {
            return fail(
                token,
                "a SQL function has nothing to wait for; remove `async`",
            );
        }
        if let Safety::Unsafe(token) = &signature.safety {
            return fail(
                token,
                "a query cannot uphold a safety condition; use an `unsafe` block inside",
            );
        }
        let mut generics = signature.generics.params.iter();
        if let Some(generic) =
            generics.find(|generic| !matches!(generic, GenericParam::Lifetime(_)))
        {
            return fail(
                generic,
                "a SQL function cannot be generic in Rust; for any SQL type, take `ValueRef`",
            );
        }
        let typed = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let parameters = typed
            .enumerate()
            .map(|(position, syntax)| read(syntax, position));
        Ok(Self {
            signature: signature.clone(),
            parameters: parameters.collect::<Result<_>>()?,
        })
    }

    pub fn arguments(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters
            .iter()
            .filter(|parameter| parameter.is_argument())
    }

    pub fn writer(&self) -> Option<&Parameter> {
        self.parameters
            .iter()
            .find(|parameter| matches!(parameter.role, Role::Writer))
    }
}

/// Checks that `method` takes `self` as `shape` does. `evaluate` may also take it mutably.
fn check_receiver(method: &ImplItemFn, shape: &str) -> Result<()> {
    let signature = &method.sig;
    let Some(receiver) = signature.receiver() else {
        return fail(&signature.ident, format!("write `{shape}`"));
    };
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutable)
            if signature.ident == "evaluate"
                || mutable.is_some() == shape.contains("&mut self") =>
        {
            Ok(())
        }
        _ if signature.ident == "finish" => fail(
            receiver,
            "take `&self`, since a window reads a state again after more rows",
        ),
        _ => fail(receiver, format!("write `{shape}`")),
    }
}

fn settings_type(initialize: &Signature, state: &Type) -> Result<Type> {
    const ADVICE: &str = "an aggregate's constants are held once, not in each state: return another \
                          type, and take a reference to it in `update`, `merge` or `finish`";
    let ReturnType::Type(_, returned) = &initialize.output else {
        return fail(&initialize.ident, ADVICE);
    };
    let settings = inside("Result", returned).unwrap_or(returned);
    if same_type(settings, state) || last_name(settings).is_some_and(|name| name == "Self") {
        return fail(settings, ADVICE);
    }
    Ok(settings.clone())
}

fn sql_name(options: &Options, rust: &Ident) -> Result<String> {
    let name = options.name.as_ref().map_or_else(
        || snake_case(&rust.unraw().to_string()),
        |name| name.value(),
    );
    if !is_sql_name(&name) {
        return fail(
            rust,
            format!("{NAME_RULE}; give one with `#[udf(name = \"...\")]`"),
        );
    }
    Ok(name)
}

/// `HTTPStatus2Text` gives `http_status2_text`.
fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if letter.is_uppercase() && index > 0 && letters[index - 1] != '_' {
            let before_lowercase = letters
                .get(index + 1)
                .is_some_and(|next| next.is_lowercase());
            if !letters[index - 1].is_uppercase() || before_lowercase {
                snake.push('_');
            }
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

fn docs(attributes: &[Attribute]) -> Vec<TokenStream> {
    let docs = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("doc"));
    docs.filter_map(|attribute| attribute.meta.require_name_value().ok())
        .map(|doc| match &doc.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(line),
                ..
            }) => {
                let line = line.value();
                let line = line.strip_prefix(' ').unwrap_or(&line);
                quote!(#line)
            }
            computed => computed.to_token_stream(),
        })
        .collect()
}
