//! The code that `#[udf]` adds.
//!
//! All of it stands in one function body, and all that depends on one of the author's types has
//! that type's span. The compiler then reports a bad type once, however often it is used.

use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{FnArg, Ident, ImplItem, Item, Result, ReturnType, Signature, parse_quote};

use crate::function::{Aggregate, Function, Method};
use crate::options::{Kind, Options};
use crate::parameter::{Parameter, Prepared, Role, show_default};
use crate::syntax::{ends, fail, hash_of, is_ours, marker_of};

pub fn udf(options: TokenStream, tokens: TokenStream) -> TokenStream {
    // The compiler reports a syntax error better than we can.
    let Ok(mut item) = syn::parse2::<Item>(tokens.clone()) else {
        return tokens;
    };
    let (body, error) = match read(options, &item) {
        Ok(function) => (definition(&function), None),
        Err(error) => (
            quote!(::core::unreachable!()),
            Some(error.into_compile_error()),
        ),
    };
    // Even after a misuse `export!` must find something, or it would add an error of its own.
    let definition = quote!(fn definition() -> ::wasm_udf::__private::Definition { #body });
    let addition = match &mut item {
        Item::Fn(function) => {
            tidy(&mut function.sig, &mut function.attrs);
            let name = &function.sig.ident;
            let (marker, hash) = (marker_of(name), hash_of(name));
            function.sig.receiver().is_none().then(|| quote! {
                #[doc(hidden)]
                #[allow(non_camel_case_types)]
                pub struct #marker;

                #[diagnostic::do_not_recommend]
                impl ::wasm_udf::__private::Udf for #marker { #definition }

                #[diagnostic::do_not_recommend]
                impl ::wasm_udf::__private::Named<#marker> for ::wasm_udf::__private::Name<#hash> {
                    fn definition() -> ::wasm_udf::__private::Definition {
                        <#marker as ::wasm_udf::__private::Udf>::definition()
                    }
                }
            })
        }
        Item::Impl(block) => {
            for member in &mut block.items {
                if let ImplItem::Fn(method) = member {
                    tidy(&mut method.sig, &mut method.attrs);
                }
            }
            let (owner, (generics, _, bounds)) = (&block.self_ty, block.generics.split_for_impl());
            Some(quote! {
                #[diagnostic::do_not_recommend]
                impl #generics ::wasm_udf::__private::Udf for #owner #bounds { #definition }
            })
        }
        _ => None,
    };
    quote!(#item #addition #error)
}

fn read(options: TokenStream, item: &Item) -> Result<Function> {
    let options = Options::parse(options)?;
    match item {
        Item::Fn(function) => Function::from_fn(options, function),
        Item::Impl(block) => Function::from_impl(options, block),
        _ => fail(
            quote!(#[udf]),
            "put `#[udf]` on a function or on an `impl` block",
        ),
    }
}

/// Removes our marks from the parameters, and invites the optimiser to inline into the loop.
fn tidy(signature: &mut Signature, attributes: &mut Vec<syn::Attribute>) {
    for input in &mut signature.inputs {
        if let FnArg::Typed(typed) = input {
            typed.attrs.retain(|attribute| !is_ours(attribute));
        }
    }
    if !attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("inline"))
    {
        attributes.push(parse_quote!(#[inline]));
    }
}

/// A name that the author's code, such as a default, can neither see nor hide.
fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

fn numbered(name: &str, index: usize) -> Ident {
    format_ident!("__{name}{index}", span = Span::mixed_site())
}

fn definition(function: &Function) -> TokenStream {
    let Function {
        options,
        name,
        docs,
        ..
    } = function;
    let Options {
        aliases,
        volatile,
        nanoseconds,
        ..
    } = options;
    let kind = match options.kind {
        Kind::Scalar | Kind::Columns => quote!(Scalar),
        Kind::Aggregate => quote!(Aggregate),
        Kind::Table => {
            let column = options
                .column
                .as_ref()
                .map_or(name.clone(), |column| column.value());
            quote!(Table { column: #column })
        }
    };
    let parameters = function
        .arguments()
        .map(|parameter| describe(parameter, options.kind));
    let constants = function
        .initialize
        .iter()
        .flat_map(|method| &method.parameters);
    let files = constants.filter_map(|parameter| match &parameter.role {
        Role::FixedFile(name) => Some(name),
        _ => None,
    });
    let (variadic, decides_result) = (function.is_variadic(), function.result_type.is_some());
    let (returns, call) = (returns(function), local("call"));
    let (initialize, instance) = (initialize(function), instance(function));
    quote! {
        use ::wasm_udf::__private as __sdk;
        __sdk::Definition {
            name: #name,
            aliases: &[#(#aliases),*],
            docs: ::core::concat!(#(#docs, "\n"),*),
            kind: __sdk::Kind::#kind,
            volatile: #volatile,
            variadic: #variadic,
            nanoseconds: #nanoseconds,
            decides_result: #decides_result,
            parameters: ::std::vec::Vec::from([#(#parameters),*]),
            files: &[#(#files),*],
            returns: #returns,
            start: |#call| {
                #initialize
                ::core::result::Result::Ok(#instance)
            },
        }
    }
}

fn describe(parameter: &Parameter, kind: Kind) -> TokenStream {
    let Parameter { name, ty, .. } = parameter;
    let described = match parameter.role {
        Role::Constant => quote!(__sdk::Parameter::constant::<#ty>(#name)),
        _ if kind == Kind::Columns => quote!(<#ty as __sdk::Column>::parameter(#name)),
        _ => quote!(__sdk::Parameter::column::<#ty>(#name)),
    };
    match (
        parameter.default_file(),
        parameter.default.as_ref().map(show_default),
    ) {
        (Some(file), _) => quote!(#described.with_default_file(#file)),
        (None, Some(shown)) => quote!(#described.with_default(#shown)),
        (None, None) => described,
    }
}

/// `_`, for a type argument that is inferred to be the method's return type, spanned so that an
/// unmet bound on it is reported there.
fn returned(method: &Method) -> TokenStream {
    let (first, last) = match &method.signature.output {
        ReturnType::Type(_, ty) => ends(ty),
        ReturnType::Default => ends(&method.signature.ident),
    };
    inferred_at(first, last)
}

fn inferred_at(first: Span, last: Span) -> TokenStream {
    let mut tokens = quote_spanned!(first=> __sdk::Same<_);
    tokens.extend(quote_spanned!(last=> >));
    tokens
}

fn call(function: &Function, method: &Method, arguments: &[TokenStream]) -> TokenStream {
    let name = &method.signature.ident;
    let owner = function.owner.is_some().then(|| quote!(Self::));
    let mut arguments = Group::new(Delimiter::Parenthesis, quote!(#(#arguments),*));
    arguments.set_span(name.span());
    quote!(#owner #name #arguments)
}

fn returns(function: &Function) -> TokenStream {
    let method = function.result();
    let arguments = vec![quote!(__sdk::never()); method.signature.inputs.len()];
    let (call, returned) = (call(function, method, &arguments), returned(method));
    match (
        function.options.kind,
        method.writer().map(|writer| &writer.ty),
    ) {
        (Kind::Columns, Some(writer)) => quote!(__sdk::column_writer_type::<#writer>()),
        (_, Some(writer)) => quote!(__sdk::writer_type::<#writer>()),
        (Kind::Columns, None) => quote!(__sdk::whole_result_type::<#returned, _>(|| #call)),
        (Kind::Table, None) => quote!(__sdk::row_type::<#returned, _>(|| #call)),
        (_, None) => quote!(__sdk::result_type::<#returned>(|| #call)),
    }
}

fn default_value(parameter: &Parameter) -> Option<TokenStream> {
    let default = parameter.default.as_ref()?;
    Some(match parameter.default_text() {
        Some(text) => quote_spanned!(text.span()=> ::core::convert::Into::into(#text)),
        None => default.to_token_stream(),
    })
}

/// Statements that define `this`, and `settings` if there are any.
fn initialize(function: &Function) -> TokenStream {
    let [call_site, this, settings, value] = ["call", "this", "settings", "value"].map(local);
    let made = function.initialize.as_ref().map(|method| {
        let mut indices = 0_usize..;
        let argument = |parameter: &Parameter| {
            let ty = &parameter.ty;
            match &parameter.role {
                Role::FixedFile(name) => {
                    return quote!(__sdk::fixed_file::<#ty>(#call_site, #name)?);
                }
                Role::Types => return quote!(__sdk::argument_types::<#ty>(#call_site)),
                _ => {}
            }
            let index = indices.next();
            let default = match parameter.default_file() {
                Some(name) => Some(quote!(::core::convert::Into::into(#call_site.file(#name)?))),
                None => default_value(parameter),
            };
            match default {
                Some(default) => quote!(match #call_site.constant::<#ty>(#index)? {
                    ::core::option::Option::Some(#value) => #value,
                    ::core::option::Option::None => #default,
                }),
                None => quote!(#call_site.required_constant::<#ty>(#index)?),
            }
        };
        let arguments: Vec<_> = method.parameters.iter().map(argument).collect();
        (returned(method), call(function, method, &arguments))
    });
    let settings_type = function
        .aggregate
        .as_ref()
        .and_then(|aggregate| aggregate.settings.as_ref());
    let mut statements = match (made, &function.owner, settings_type) {
        (Some((returned, made)), _, Some(ty)) => quote! {
            let #this = ();
            let #settings: &'static #ty =
                ::std::boxed::Box::leak(__sdk::fallible::<#ty, #returned>(#made)?.into());
        },
        (Some((returned, made)), ..) => {
            quote!(let #this = __sdk::fallible::<Self, #returned>(#made)?;)
        }
        (None, Some(owner), _) if function.aggregate.is_none() => {
            quote!(let #this = __sdk::fresh::<#owner>();)
        }
        (None, ..) => quote!(let #this = ();),
    };
    if let Some(method) = &function.result_type {
        let receiver = method.signature.receiver().map(|_| quote!(&#this));
        let arguments = Vec::from_iter(
            receiver
                .into_iter()
                .chain(method.parameters.iter().map(|_| quote!(#settings))),
        );
        let (decided, returned) = (call(function, method, &arguments), returned(method));
        statements.extend(quote! {
            #call_site.decide_result(__sdk::fallible::<::wasm_udf::Type, #returned>(#decided)?);
        });
    }
    statements
}

/// The pieces of a call of the per-row method.
#[derive(Default)]
struct Inputs {
    /// Kept from batch to batch: names, and their first values.
    kept: Vec<Ident>,
    first_values: Vec<TokenStream>,
    /// Made for each batch: names, and their values.
    locals: Vec<Ident>,
    local_values: Vec<TokenStream>,
    arguments: Vec<TokenStream>,
}

impl Inputs {
    fn of(function: &Function) -> Self {
        let this = local("this");
        let mut inputs = Self::default();
        inputs.keep(this.clone(), quote!(#this), quote!(#this));
        if function.aggregate.is_some() {
            inputs.arguments.push(local("state").into_token_stream());
        } else if function.owner.is_some() {
            inputs.arguments.push(quote!(#this));
        }
        let mut indices = 0_usize..;
        for parameter in &function.per_row.parameters {
            let argument = match parameter.role {
                Role::Writer => local("writer").into_token_stream(),
                Role::Settings => local("settings").into_token_stream(),
                _ => inputs.column(
                    parameter,
                    indices.next().unwrap_or_default(),
                    function.options.kind,
                ),
            };
            inputs.arguments.push(argument);
        }
        inputs
    }

    fn keep(&mut self, name: Ident, first_value: TokenStream, for_batch: TokenStream) {
        self.kept.push(name.clone());
        self.first_values.push(first_value);
        self.locals.push(name);
        self.local_values.push(for_batch);
    }

    /// Adds what the column needs, and gives the expression for one row's argument.
    fn column(&mut self, parameter: &Parameter, index: usize, kind: Kind) -> TokenStream {
        let [batch, row, value] = ["batch", "row", "value"].map(local);
        let (ty, input) = (&parameter.ty, numbered("input", index));
        if kind == Kind::Columns {
            return quote!(__sdk::whole::<#ty>(#batch, #index)?);
        }
        let (open, read) = match default_value(parameter) {
            Some(default) => (
                quote!(optional_input),
                quote!(match &*#input {
                    ::core::option::Option::Some(#input) => __sdk::Input::<#ty>::get(#input, #row)?,
                    ::core::option::Option::None => #default,
                }),
            ),
            None if matches!(parameter.role, Role::Variadic) => (
                quote!(variadic),
                quote!(__sdk::Variadic::<#ty>::get(#input, #row)?),
            ),
            None => (
                quote!(input),
                quote!(__sdk::Input::<#ty>::get(#input, #row)?),
            ),
        };
        self.locals.push(input);
        self.local_values.push(quote!(#batch.#open::<#ty>(#index)));

        let Role::Prepared(prepared) = &parameter.role else {
            return read;
        };
        let Prepared {
            function,
            output,
            optional,
        } = &**prepared;
        let cache = numbered("cache", index);
        self.keep(
            cache.clone(),
            quote!(__sdk::Prepared::<#output>::default()),
            quote!(#cache.for_batch()),
        );
        let (first, last) = ends(function);
        let returned = inferred_at(first, last);
        let prepare = quote!(|#value| __sdk::fallible::<#output, #returned>((#function)(#value)));
        if *optional {
            quote!(match #read {
                ::core::option::Option::Some(#value) => {
                    ::core::option::Option::Some(#cache.get(#value, #prepare)?)
                }
                ::core::option::Option::None => ::core::option::Option::None,
            })
        } else {
            quote!(#cache.get(#read, #prepare)?)
        }
    }
}

/// An expression that adds the result of `call` to `out`.
fn write(method: &Method, call: &TokenStream) -> TokenStream {
    let ([out, writer], returned) = (["out", "writer"].map(local), returned(method));
    match method.writer().map(|writer| &writer.ty) {
        Some(ty) => quote! {
            __sdk::write_into::<#ty, #returned>(#out, |#writer| ::core::result::Result::Ok(#call))
        },
        None => quote!(__sdk::write::<#returned>(#call, #out)),
    }
}

fn instance(function: &Function) -> TokenStream {
    let [batch, row, out, writer, state, slots, tuple] =
        ["batch", "row", "out", "writer", "state", "slots", "locals"].map(local);
    let Inputs {
        kept,
        first_values,
        locals,
        local_values,
        arguments,
    } = Inputs::of(function);
    let method = &function.per_row;
    let (per_row, returned) = (call(function, method, &arguments), returned(method));
    let (first_values, kept) = (quote!((#(#first_values,)*)), quote!((#(#kept,)*)));
    let (local_values, locals) = (quote!((#(#local_values,)*)), quote!((#(#locals,)*)));
    let open = quote! {
        let mut #tuple = #local_values;
        let #locals = &mut #tuple;
    };

    if let Some(aggregate) = &function.aggregate {
        let (owner, (merge, finish)) = (&function.owner, merge_and_finish(function, aggregate));
        return quote!(__sdk::aggregate::<#owner, _, _>(
            #first_values,
            move |#kept, #batch, #slots| {
                #open
                #slots.update(#batch, |#state, #row| __sdk::done::<#returned>(#per_row))
            },
            #merge,
            #finish,
        ));
    }
    match (
        function.options.kind,
        method.writer().map(|writer| &writer.ty),
    ) {
        (Kind::Table, _) => quote!(__sdk::table(#first_values, |#kept, #batch| {
            __sdk::expand::<_, #returned, _>(#batch, #local_values, |#locals, #row| {
                ::core::result::Result::Ok(#per_row)
            })
        })),
        (Kind::Columns, Some(ty)) => quote!(__sdk::columns(#first_values, |#kept, #batch, #out| {
            __sdk::write_rows::<#ty>(#batch, #out, |#writer| {
                ::core::result::Result::Ok(__sdk::nothing::<#returned>(#per_row))
            })
        })),
        (Kind::Columns, None) => quote!(__sdk::columns(#first_values, |#kept, #batch, #out| {
            __sdk::write_column::<#returned, _>(#per_row, #batch, #out)
        })),
        _ => {
            let write = write(method, &per_row);
            quote!(__sdk::scalar(#first_values, |#kept, #batch| {
                #open
                __sdk::rows(#batch, |#row, #out| #write)
            }))
        }
    }
}

fn merge_and_finish(function: &Function, aggregate: &Aggregate) -> (TokenStream, TokenStream) {
    let [state, other, out] = ["state", "other", "out"].map(local);
    let call_on_state = |method: &Method| {
        let others = method
            .parameters
            .iter()
            .map(|parameter| match parameter.role {
                Role::Settings => local("settings").into_token_stream(),
                Role::Writer => local("writer").into_token_stream(),
                _ if crate::syntax::referent(&parameter.ty, false).is_some() => quote!(&#other),
                _ => quote!(#other),
            });
        call(
            function,
            method,
            &Vec::from_iter([quote!(#state)].into_iter().chain(others)),
        )
    };
    let (merge, merged) = (call_on_state(&aggregate.merge), returned(&aggregate.merge));
    let finish = write(&aggregate.finish, &call_on_state(&aggregate.finish));
    (
        quote!(move |#state, #other| __sdk::done::<#merged>(#merge)),
        quote!(move |#state, #out| #finish),
    )
}
