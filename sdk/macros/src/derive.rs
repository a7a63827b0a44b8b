//! The code that `#[derive(Struct)]` adds.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Field, Fields, Generics, Lifetime, Result, Type, parse_quote};

use crate::options::{key, text};
use crate::syntax::{elide_lifetimes, fail, is_ours};

pub fn derive(tokens: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(tokens)?;
    let (members, error) = match members(&input) {
        Ok(members) => (members, None),
        Err(error) => (Vec::new(), Some(error.into_compile_error())),
    };
    // After a misuse the struct still gets its traits, so that its users add no errors.
    let (typed, write, read) = (
        sql_type(&input, &members),
        to_sql(&input, &members),
        from_sql(&input, &members),
    );
    Ok(quote! {
        const _: () = {
            use ::wasm_udf::__private as __sdk;
            #typed #write #read
        };
        #error
    })
}

struct Member<'a> {
    name: String,
    field: &'a Field,
}

fn members(input: &DeriveInput) -> Result<Vec<Member<'_>>> {
    let fields = match &input.data {
        Data::Struct(data)
            if matches!(data.fields, Fields::Named(_)) && !data.fields.is_empty() =>
        {
            &data.fields
        }
        _ => {
            return fail(
                &input.ident,
                "a SQL struct needs a Rust struct with at least one named field",
            );
        }
    };
    let mut members = Vec::<Member>::new();
    for field in fields {
        let mut name = field
            .ident
            .as_ref()
            .map(|name| name.unraw().to_string())
            .unwrap_or_default();
        for attribute in field.attrs.iter().filter(|attribute| is_ours(attribute)) {
            attribute.parse_nested_meta(|meta| match key(&meta).as_str() {
                "name" => text(&meta, "name = \"type\"").map(|text| name = text.value()),
                _ => Err(meta.error("a field takes only `name = \"...\"`")),
            })?;
        }
        if members
            .iter()
            .any(|member| member.name.eq_ignore_ascii_case(&name))
        {
            return fail(
                &field.ident,
                format!("another member is named `{name}`; rename one"),
            );
        }
        members.push(Member { name, field });
    }
    Ok(members)
}

/// `(a, (b, ()))`
fn chain(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

fn types<'a>(members: &'a [Member]) -> impl DoubleEndedIterator<Item = &'a Type> {
    members.iter().map(|member| &member.field.ty)
}

/// Requires the members to have `bound` where the struct is used, not here, so that a bad member
/// is reported once. `for<'__any>` puts the check off. Types with lifetimes get no clause, since
/// two that differed only in those would be ambiguous.
fn bounded(input: &DeriveInput, members: &[Member], bound: TokenStream) -> Generics {
    let mut generics = input.generics.clone();
    let clauses = &mut generics.make_where_clause().predicates;
    for ty in types(members).filter(|ty| elide_lifetimes(ty).1.is_empty()) {
        clauses.push(parse_quote!(for<'__any> #ty: #bound));
    }
    generics
}

fn sql_type(input: &DeriveInput, members: &[Member]) -> TokenStream {
    let generics = bounded(input, members, quote!(::wasm_udf::SqlType));
    let (parameters, arguments, clauses) = generics.split_for_impl();
    let (name, names, types) = (
        &input.ident,
        members.iter().map(|member| &member.name),
        types(members),
    );
    quote! {
        impl #parameters ::wasm_udf::SqlType for #name #arguments #clauses {
            fn sql_type() -> ::wasm_udf::Type {
                ::wasm_udf::Type::Struct(::std::vec::Vec::from([
                    #((#names.into(), <#types as ::wasm_udf::SqlType>::sql_type())),*
                ]))
            }
        }

        impl #parameters __sdk::Item for #name #arguments #clauses {}
    }
}

fn to_sql(input: &DeriveInput, members: &[Member]) -> TokenStream {
    let generics = bounded(input, members, quote!(::wasm_udf::ToSql));
    let (parameters, arguments, clauses) = generics.split_for_impl();
    let name = &input.ident;
    let builders = chain(types(members).map(|ty| quote!(<#ty as ::wasm_udf::ToSql>::Builder)));
    let outs = Vec::from_iter((0..members.len()).map(|index| format_ident!("__out{index}")));
    let pattern = chain(outs.iter().map(|out| quote!(#out)));
    let (fields, types) = (
        members.iter().map(|member| &member.field.ident),
        types(members),
    );
    quote! {
        impl #parameters ::wasm_udf::ToSql for #name #arguments #clauses {
            type Builder = __sdk::StructBuilder<#builders>;

            #[inline]
            fn write(&self, __out: &mut Self::Builder) -> ::wasm_udf::Result<()> {
                let #pattern = __out.push();
                #(<#types as ::wasm_udf::ToSql>::write(&self.#fields, #outs)?;)*
                ::core::result::Result::Ok(())
            }
        }
    }
}

fn from_sql(input: &DeriveInput, members: &[Member]) -> TokenStream {
    let mut generics = input.generics.clone();
    let row = Lifetime::new("'__row", Span::call_site());
    generics.params.insert(0, parse_quote!(#row));
    let (name, arguments) = (&input.ident, input.generics.split_for_impl().1);
    let types = chain(types(members).map(|ty| quote!(#ty)));
    let clauses = &mut generics.make_where_clause().predicates;
    clauses.push(parse_quote!(for<'__any> Self: ::wasm_udf::SqlType));
    clauses.push(parse_quote!(#types: __sdk::ReadMembers<#row>));
    let (parameters, _, clauses) = generics.split_for_impl();

    let all = quote!(<#types as __sdk::ReadMembers<#row>>);
    let values = Vec::from_iter((0..members.len()).map(|index| format_ident!("__value{index}")));
    let pattern = chain(values.iter().map(|value| quote!(#value)));
    let fields = members.iter().map(|member| &member.field.ident);
    let value = match members {
        [] => quote!(::core::unreachable!()),
        _ => quote!(Self { #(#fields: #values),* }),
    };
    quote! {
        impl #parameters ::wasm_udf::FromSql<#row> for #name #arguments #clauses {
            const PARTIAL: bool = true;
            type Reader = #all::Reader;

            #[inline]
            fn reader(__array: __sdk::Array<#row>) -> Self::Reader {
                #all::reader(__sdk::Members::of(__array))
            }

            #[inline]
            unsafe fn read(__reader: &Self::Reader, __row: usize) -> Self {
                let #pattern = unsafe { #all::read(__reader, __row) };
                #value
            }

            fn holds_all(__array: __sdk::Array<#row>) -> bool {
                #all::holds_all(__sdk::Members::of(__array))
            }

            fn check(__array: __sdk::Array<#row>, __row: usize) -> __sdk::Checked {
                #all::check(__sdk::Members::of(__array), __row)
            }
        }
    }
}
