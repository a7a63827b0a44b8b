//! The code that `export!` gives.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, Path, Result, Token};

use crate::syntax::{fail, hash_of, marker_of};

const USAGE: &str = "list the plugin's functions and types, as in `export!(grace, Cleaner)`";

pub fn export(tokens: TokenStream) -> Result<TokenStream> {
    let paths = Punctuated::<Path, Token![,]>::parse_terminated
        .parse2(tokens)
        .map_err(|error| Error::new(error.span(), USAGE))?;
    if paths.is_empty() {
        return Err(Error::new(Span::call_site(), USAGE));
    }
    let mut seen = std::collections::HashSet::new();
    if let Some(twice) = paths
        .iter()
        .find(|path| !seen.insert(path.to_token_stream().to_string()))
    {
        return fail(twice, "this is already listed; remove it");
    }
    let definitions = paths.iter().map(definition);
    Ok(quote! {
        const _: () = {
            struct __Plugin;

            impl ::wasm_udf::__private::Plugin for __Plugin {
                const NAME: &'static str = ::core::env!("CARGO_CRATE_NAME");
                const VERSION: &'static str = ::core::env!("CARGO_PKG_VERSION");

                fn definitions() -> ::std::vec::Vec<::wasm_udf::__private::Definition> {
                    ::std::vec::Vec::from([#(#definitions),*])
                }
            }

            ::wasm_udf::__export_plugin!(__Plugin);
        };
    })
}

fn definition(path: &Path) -> TokenStream {
    let mut target = path.clone();
    if let Some(last) = target.segments.last_mut()
        && !last.ident.to_string().starts_with(char::is_uppercase)
    {
        if let Some(name) = path.get_ident() {
            let hash = hash_of(name);
            let key = quote_spanned!(name.span()=> ::wasm_udf::__private::Name<#hash>);
            // The import keeps the author's own import of the function from being called unused.
            return quote!({
                #[allow(unused_imports)]
                use #name as _;
                ::wasm_udf::__private::definition_named::<#key, _>()
            });
        }
        last.ident = marker_of(&last.ident);
    }
    quote!(<#target as ::wasm_udf::__private::Udf>::definition())
}
