//! The `Definition` of a function.

use proc_macro2::TokenStream;
use quote::quote;

use super::initialize::initialize;
use super::run::instance;
use super::tokens::{Blame, call, local};
use crate::function::Function;
use crate::options::{Kind, Options};
use crate::parameter::{Parameter, Role, show_default};

pub fn definition(function: &Function) -> TokenStream {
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
    let parameters = function.arguments().map(|it| parameter(it, options.kind));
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

fn parameter(parameter: &Parameter, kind: Kind) -> TokenStream {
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

/// The result's type is inferred from a call that never runs, since `impl Iterator` has no name.
fn returns(function: &Function) -> TokenStream {
    let method = function.result();
    let call = call(
        function,
        method,
        method
            .signature
            .inputs
            .iter()
            .map(|_| quote!(__sdk::never())),
    );
    let returned = Blame::on_result(method).inferred();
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
