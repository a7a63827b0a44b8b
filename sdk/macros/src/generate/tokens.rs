//! Pieces that all generated code shares.
//!
//! That code stands in one function body, and each call that has a bound on one of the author's
//! types is given that type's span. The compiler then reports a bad type once, at the type,
//! however often it is used.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, ReturnType};

use crate::function::{Function, Method};
use crate::parameter::Parameter;

/// A name that the author's code, such as a default, can neither see nor hide.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// Where an error is to be reported. Stable Rust cannot join spans, but a path or a call that
/// begins with one and ends with the other covers all between.
#[derive(Clone, Copy)]
pub struct Blame {
    first: Span,
    last: Span,
}

impl Blame {
    pub fn on(culprit: impl ToTokens) -> Self {
        let spans = Vec::from_iter(
            culprit
                .into_token_stream()
                .into_iter()
                .map(|token| token.span()),
        );
        let first = spans.first().copied().unwrap_or_else(Span::call_site);
        Self {
            first,
            last: spans.last().copied().unwrap_or(first),
        }
    }

    pub fn on_result(method: &Method) -> Self {
        match &method.signature.output {
            ReturnType::Type(_, ty) => Self::on(ty),
            ReturnType::Default => Self::on(&method.signature.ident),
        }
    }

    /// `_`, as a type argument.
    pub fn inferred(self) -> TokenStream {
        let mut tokens = quote_spanned!(self.first=> __sdk::Same<_);
        tokens.extend(quote_spanned!(self.last=> >));
        tokens
    }

    /// The same value, at this span.
    pub fn expression(self, value: TokenStream) -> TokenStream {
        let mut tokens = quote_spanned!(self.first=> ::core::convert::identity);
        tokens.extend(quote_spanned!(self.last=> (#value)));
        tokens
    }

    /// A call of a function of the SDK.
    pub fn call(
        self,
        path: TokenStream,
        types: impl ToTokens,
        arguments: TokenStream,
    ) -> TokenStream {
        let path = path.into_iter().map(|mut token| {
            token.set_span(self.first);
            token
        });
        let mut tokens = quote_spanned!(self.first=> __sdk::#(#path)*::<#types);
        tokens.extend(quote_spanned!(self.last=> >(#arguments)));
        tokens
    }

    /// An expression for what `outcome` holds, which must be a `ty` or a `Result` of one.
    pub fn fallible(self, ty: impl ToTokens, outcome: TokenStream) -> TokenStream {
        let inferred = self.inferred();
        self.call(quote!(fallible), quote!(#ty, #inferred), outcome)
    }
}

/// A call of one of the author's functions.
pub fn call(
    function: &Function,
    method: &Method,
    arguments: impl IntoIterator<Item = TokenStream>,
) -> TokenStream {
    let (name, arguments) = (&method.signature.ident, arguments.into_iter());
    let owner = function.owner.is_some().then(|| quote!(Self::));
    quote!(#owner #name(#(#arguments),*))
}

pub fn default_value(parameter: &Parameter) -> Option<TokenStream> {
    let (default, ty, value) = (parameter.default.as_ref()?, &parameter.ty, local("default"));
    let default = match parameter.default_text() {
        Some(text) => quote_spanned!(text.span()=> ::core::convert::Into::into(#text)),
        None => default.to_token_stream(),
    };
    Some(quote!({ let #value: #ty = #default; #value }))
}

/// `option`'s content as `name` in `some`, or else `none`.
pub fn match_option(
    option: TokenStream,
    name: &Ident,
    some: TokenStream,
    none: TokenStream,
) -> TokenStream {
    quote!(match #option {
        ::core::option::Option::Some(#name) => #some,
        ::core::option::Option::None => #none,
    })
}
