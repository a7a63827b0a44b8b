//! The code that `#[udf]` adds.

mod describe;
mod initialize;
mod run;
mod tokens;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, ImplItem, Item, ItemStruct, Result, Signature, parse_quote};

use crate::function::Function;
use crate::options::Options;
use crate::syntax::{fail, hash_of, is_ours, marker_of};

pub fn udf(options: TokenStream, tokens: TokenStream) -> TokenStream {
    // The compiler reports a syntax error better than we can.
    let Ok(mut item) = syn::parse2::<Item>(tokens.clone()) else {
        return tokens;
    };
    let (body, error) = match read(options, &item) {
        Ok(function) => (describe::definition(&function), None),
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
        Item::Struct(ItemStruct {
            ident, generics, ..
        }) if generics.params.is_empty() => {
            Some(quote!(impl ::wasm_udf::__private::Udf for #ident { #definition }))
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
