//! What each Rust parameter is to SQL.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Expr, ExprLit, Lit, LitStr, Pat, PatType, Result, Type, parse_quote};

use crate::options::{flag, key, text};
use crate::syntax::{
    elide_lifetimes, fail, inside, is_ours, last_name, mentions, referent, same_type,
};

pub struct Parameter {
    pub name: String,
    pub syntax: PatType,
    /// The type of the SQL argument, or of what the role names. Its lifetimes are elided.
    pub ty: Type,
    pub role: Role,
    pub default: Option<Expr>,
}

pub enum Role {
    Column,
    Variadic,
    Prepared(Box<Prepared>),
    Writer,
    /// What an aggregate's `initialize` returned.
    Settings,
    Constant,
    FixedFile(LitStr),
    Types,
}

pub struct Prepared {
    pub function: Expr,
    pub output: Type,
    pub optional: bool,
}

#[derive(Default)]
struct Marks {
    default: Option<Expr>,
    file: Option<LitStr>,
    /// The function, and the type that it takes.
    prepare: Option<(Expr, Type)>,
    variadic: bool,
    types: bool,
}

impl Marks {
    fn of(parameter: &PatType, is_constant: bool) -> Result<Self> {
        let mut marks = Self::default();
        for attribute in parameter
            .attrs
            .iter()
            .filter(|attribute| is_ours(attribute))
        {
            attribute.parse_nested_meta(|meta| marks.add(&meta, is_constant))?;
        }
        Ok(marks)
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>, is_constant: bool) -> Result<()> {
        let expression = |example| {
            (meta.value().and_then(|value| value.parse()))
                .or_else(|_| fail(&meta.path, format!("this takes a value, as in `{example}`")))
        };
        match (key(meta).as_str(), is_constant) {
            ("default", _) => self.default = Some(expression("default = 4")?),
            ("file", true) => self.file = Some(file_name(text(meta, "file = \"terms.txt\"")?)?),
            ("types", true) => self.types = flag(meta)?,
            ("variadic", false) => self.variadic = flag(meta)?,
            ("prepare", false) => {
                self.prepare = Some((expression("prepare = Regex::new")?, parse_quote!(&str)));
            }
            ("prepare_binary", false) => {
                self.prepare = Some((expression("prepare_binary = read")?, parse_quote!(&[u8])));
            }
            (_, true) => {
                return Err(
                    meta.error("a parameter of `initialize` takes `default`, `file` or `types`")
                );
            }
            (_, false) => {
                return Err(meta.error(
                    "this parameter takes `default`, `variadic`, `prepare` or `prepare_binary`",
                ));
            }
        }
        Ok(())
    }
}

fn file_name(name: LitStr) -> Result<LitStr> {
    let text = name.value();
    if matches!(text.as_str(), "" | "." | "..") || text.contains(['/', '\\']) {
        return fail(
            name,
            "write a plain file name; a plugin cannot choose a path",
        );
    }
    Ok(name)
}

fn is_side_file(ty: &Type) -> bool {
    let ty = inside("Option", ty).or(referent(ty, false)).unwrap_or(ty);
    last_name(ty).is_some_and(|name| name == "SideFile")
}

impl Parameter {
    /// A parameter of `initialize`.
    pub fn constant(syntax: &PatType, position: usize) -> Result<Self> {
        let marks = Marks::of(syntax, true)?;
        let role = match (marks.file, marks.types) {
            (None, false) => Role::Constant,
            (Some(name), false) if marks.default.is_none() => Role::FixedFile(name),
            (None, true) if marks.default.is_none() => Role::Types,
            _ => return fail(syntax, "write only one of `default`, `file` and `types`"),
        };
        if is_side_file(&syntax.ty) && referent(&syntax.ty, false).is_some() {
            return fail(&syntax.ty, "take the file by value, as `SideFile`");
        }
        let parameter = Self::new(syntax, position, &syntax.ty, role, marks.default)?;
        parameter
            .default_file()
            .cloned()
            .map(file_name)
            .transpose()?;
        Ok(parameter)
    }

    /// A parameter of any other function.
    pub fn per_row(syntax: &PatType, position: usize, settings: Option<&Type>) -> Result<Self> {
        let Marks {
            default,
            prepare,
            variadic,
            ..
        } = Marks::of(syntax, false)?;
        let ty = &*syntax.ty;
        let is_settings = referent(ty, false)
            .zip(settings)
            .is_some_and(|(a, b)| same_type(a, b));
        if is_side_file(ty) && !is_settings {
            return fail(
                ty,
                "only `initialize` can take a side file; put `#[udf]` on an `impl` with \
                 `fn initialize(file: SideFile) -> Result<Self>` and `fn evaluate(&self, ...)`",
            );
        }
        if let Some(forever) = elide_lifetimes(ty)
            .1
            .iter()
            .find(|found| found.ident == "static")
        {
            return fail(
                forever,
                "an argument lasts only for its row; remove `'static`",
            );
        }

        let (role, ty) = if variadic {
            if prepare.is_some() || default.is_some() {
                return fail(syntax, "a variadic parameter takes no other option");
            }
            let Some(Type::Slice(slice)) = referent(ty, false) else {
                return fail(ty, "a variadic parameter is a slice, such as `&[f64]`");
            };
            (Role::Variadic, (*slice.elem).clone())
        } else if let Some((function, key)) = prepare {
            let optional = inside("Option", ty);
            let Some(output) = referent(optional.unwrap_or(ty), false).cloned() else {
                return fail(
                    ty,
                    "a prepared value is shared between rows; take `&T` or `Option<&T>`",
                );
            };
            let key = if optional.is_some() {
                parse_quote!(Option<#key>)
            } else {
                key
            };
            let prepared = Prepared {
                function,
                output,
                optional: optional.is_some(),
            };
            (Role::Prepared(Box::new(prepared)), key)
        } else if let Some(writer) = referent(ty, true) {
            (Role::Writer, writer.clone())
        } else {
            (
                if is_settings {
                    Role::Settings
                } else {
                    Role::Column
                },
                ty.clone(),
            )
        };
        let parameter = Self::new(syntax, position, &ty, role, default)?;
        match &parameter.default {
            Some(default) if !parameter.is_argument() => fail(
                default,
                "this parameter is not a SQL argument, so it takes no default",
            ),
            _ => Ok(parameter),
        }
    }

    fn new(
        syntax: &PatType,
        position: usize,
        ty: &Type,
        role: Role,
        default: Option<Expr>,
    ) -> Result<Self> {
        if mentions(syntax.ty.to_token_stream(), "impl") {
            return fail(
                &syntax.ty,
                "a SQL function needs a concrete type here, such as `&str`, `&mut TextWriter` or, \
                 for any SQL type, `ValueRef`",
            );
        }
        let name = match &*syntax.pat {
            Pat::Ident(pattern) => pattern
                .ident
                .unraw()
                .to_string()
                .trim_start_matches('_')
                .to_owned(),
            _ => String::new(),
        };
        let name = match name.is_ascii() && !name.is_empty() {
            true => name,
            false => format!("argument{}", position + 1),
        };
        Ok(Self {
            name,
            syntax: syntax.clone(),
            ty: elide_lifetimes(ty).0,
            role,
            default,
        })
    }

    pub fn is_argument(&self) -> bool {
        matches!(
            self.role,
            Role::Column | Role::Variadic | Role::Prepared(_) | Role::Constant
        )
    }

    /// The default, if it is text in quotes.
    pub fn default_text(&self) -> Option<&LitStr> {
        match &self.default {
            Some(Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            })) => Some(text),
            _ => None,
        }
    }

    pub fn default_file(&self) -> Option<&LitStr> {
        self.default_text().filter(|_| is_side_file(&self.ty))
    }
}

/// A default as SQL would write it.
pub fn show_default(default: &Expr) -> String {
    let quoted = |text: String| format!("'{}'", text.replace('\'', "''"));
    match default {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => quoted(text.value()),
        Expr::Lit(ExprLit {
            lit: Lit::Char(character),
            ..
        }) => quoted(character.value().into()),
        Expr::Lit(ExprLit {
            lit: Lit::Int(number),
            ..
        }) => number.base10_digits().into(),
        Expr::Path(path) if path.path.is_ident("None") => "NULL".into(),
        Expr::Call(call)
            if call.func.to_token_stream().to_string() == "Some" && call.args.len() == 1 =>
        {
            show_default(&call.args[0])
        }
        _ => default.to_token_stream().to_string().replace(' ', ""),
    }
}
