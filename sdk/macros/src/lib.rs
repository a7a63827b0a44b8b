//! The macros of the `wasm-udf` crate. That crate documents and re-exports them.
//!
//! They read syntax and emit closures that call the author's code for one row. Types are left to
//! that crate's traits, and loops to its functions.

mod derive;
mod export;
mod function;
mod generate;
mod options;
mod parameter;
mod syntax;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn udf(options: TokenStream, item: TokenStream) -> TokenStream {
    generate::udf(options.into(), item.into()).into()
}

#[proc_macro_derive(Struct, attributes(udf))]
pub fn derive_struct(item: TokenStream) -> TokenStream {
    derive::derive(item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[proc_macro]
pub fn export(functions: TokenStream) -> TokenStream {
    export::export(functions.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
