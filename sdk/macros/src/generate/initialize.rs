//! The code that runs once, before the first row.

use proc_macro2::TokenStream;
use quote::quote;

use super::tokens::{Blame, call, default_value, local, match_option};
use crate::function::{Function, Method};
use crate::parameter::{Parameter, Role};

/// Statements that define `this`, and `settings` if there are any.
pub fn initialize(function: &Function) -> TokenStream {
    let [site, this, settings] = ["call", "this", "settings"].map(local);
    let settings_type = function
        .aggregate
        .as_ref()
        .and_then(|it| it.settings.as_ref());
    let mut statements = match (&function.initialize, settings_type, &function.owner) {
        (Some(method), Some(ty), _) => {
            let made = Blame::on_result(method).fallible(ty, call_with_constants(function, method));
            quote! {
                let #this = ();
                let #settings: &'static #ty = ::std::boxed::Box::leak(::std::boxed::Box::new(#made?));
            }
        }
        (Some(method), ..) => {
            let made = Blame::on_result(method)
                .fallible(quote!(Self), call_with_constants(function, method));
            quote!(let #this = #made?;)
        }
        (None, _, Some(owner)) if function.aggregate.is_none() => {
            quote!(let #this = __sdk::fresh::<#owner>();)
        }
        (None, ..) => quote!(let #this = ();),
    };
    if let Some(method) = &function.result_type {
        let receiver = method.signature.receiver().map(|_| quote!(&#this));
        let arguments = receiver
            .into_iter()
            .chain(method.parameters.iter().map(|_| quote!(#settings)));
        let decided = Blame::on_result(method)
            .fallible(quote!(::wasm_udf::Type), call(function, method, arguments));
        statements.extend(quote!(#site.decide_result(#decided?);));
    }
    statements
}

fn call_with_constants(function: &Function, method: &Method) -> TokenStream {
    let [site, value] = ["call", "value"].map(local);
    let mut indices = 0_usize..;
    let argument = |parameter: &Parameter| {
        let ty = &parameter.ty;
        match &parameter.role {
            Role::FixedFile(name) => return quote!(__sdk::fixed_file::<#ty>(#site, #name)?),
            Role::Types => return quote!(__sdk::argument_types::<#ty>(#site)),
            _ => {}
        }
        let index = indices.next();
        let default = match parameter.default_file() {
            Some(name) => Some(quote!(::core::convert::Into::into(#site.file(#name)?))),
            None => default_value(parameter),
        };
        match default {
            Some(default) => match_option(
                quote!(#site.constant::<#ty>(#index)?),
                &value,
                quote!(#value),
                default,
            ),
            None => quote!(#site.required_constant::<#ty>(#index)?),
        }
    };
    call(function, method, method.parameters.iter().map(argument))
}
