//! Small questions about Rust syntax.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Error, GenericArgument, Ident, Lifetime, PathArguments, Result, Type};

pub fn fail<T>(culprit: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(culprit, message))
}

pub fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().is_ident("udf")
}

/// The type that stands beside a function to implement `Udf`.
pub fn marker_of(function: &Ident) -> Ident {
    format_ident!("__udf_{}", function.unraw(), span = function.span())
}

/// FNV-1a.
pub fn hash_of(name: &Ident) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    name.unraw()
        .to_string()
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, mix)
}

/// Looks through the invisible brackets around a type that a `macro_rules!` passed on.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

pub fn last_name(ty: &Type) -> Option<&Ident> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    path.path.segments.last().map(|segment| &segment.ident)
}

/// The `T` of `wrapper<T, ..>`.
pub fn inside<'a>(wrapper: &str, ty: &'a Type) -> Option<&'a Type> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    let segment = path
        .path
        .segments
        .last()
        .filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

/// The `T` of `&T`, or of `&mut T` if `mutable`.
pub fn referent(ty: &Type, mutable: bool) -> Option<&Type> {
    match bare(ty) {
        Type::Reference(reference) if reference.mutability.is_some() == mutable => {
            Some(bare(&reference.elem))
        }
        _ => None,
    }
}

pub fn same_type(left: &Type, right: &Type) -> bool {
    bare(left).to_token_stream().to_string() == bare(right).to_token_stream().to_string()
}

/// The type with every lifetime left to inference, and the lifetimes that it had.
pub fn elide_lifetimes(ty: &Type) -> (Type, Vec<Lifetime>) {
    struct Elide(Vec<Lifetime>);

    impl VisitMut for Elide {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            self.0.push(std::mem::replace(
                lifetime,
                Lifetime::new("'_", lifetime.span()),
            ));
        }
    }

    let (mut ty, mut found) = (ty.clone(), Elide(Vec::new()));
    found.visit_type_mut(&mut ty);
    (ty, found.0)
}

pub fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == word,
        TokenTree::Group(group) => mentions(group.stream(), word),
        _ => false,
    })
}
