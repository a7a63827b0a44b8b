//! The closures that call the author's code for each row.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;
use syn::spanned::Spanned;

use super::tokens::{Blame, call, default_value, local, match_option};
use crate::function::{Aggregate, Function, Method};
use crate::options::Kind;
use crate::parameter::{Parameter, Prepared, Role};
use crate::syntax::referent;

/// An expression for the function's `Instance`.
pub fn instance(function: &Function) -> TokenStream {
    let [batch, row, out, writer, state, slots, tuple] =
        ["batch", "row", "out", "writer", "state", "slots", "locals"].map(local);
    let Inputs {
        kept,
        for_batch,
        arguments,
    } = Inputs::of(function);
    let ((kept, first_values), (locals, local_values)) =
        (kept.into_tuples(), for_batch.into_tuples());
    let open = quote! {
        let mut #tuple = #local_values;
        let #locals = &mut #tuple;
    };
    let method = &function.per_row;
    let (per_row, blame) = (call(function, method, arguments), Blame::on_result(method));
    let returned = blame.inferred();

    if let Some(aggregate) = &function.aggregate {
        let (owner, (merge, finish)) = (&function.owner, merge_and_finish(function, aggregate));
        let update = blame.fallible(quote!(()), per_row);
        return quote!(__sdk::aggregate::<#owner, _, _>(
            #first_values,
            move |#kept, #batch, #slots| {
                #open
                #slots.update(#batch, |#state, #row| #update)
            },
            #merge,
            #finish,
        ));
    }
    match (
        function.options.kind,
        method.writer().map(|writer| &writer.ty),
    ) {
        (Kind::Table, _) => {
            let each = quote!(|#locals, #row| ::core::result::Result::Ok(#per_row));
            let expand = blame.call(
                quote!(expand),
                quote!(_, #returned, _),
                quote!(#batch, #local_values, #each),
            );
            quote!(__sdk::table(#first_values, |#kept, #batch| #expand))
        }
        (Kind::Columns, Some(ty)) => quote!(__sdk::columns(#first_values, |#kept, #batch, #out| {
            __sdk::write_rows::<#ty>(#batch, #out, |#writer| {
                ::core::result::Result::Ok(__sdk::nothing::<#returned>(#per_row))
            })
        })),
        (Kind::Columns, None) => {
            let write = blame.call(
                quote!(write_column),
                quote!(#returned, _),
                quote!(#per_row, #batch, #out),
            );
            quote!(__sdk::columns(#first_values, |#kept, #batch, #out| #write))
        }
        _ => {
            let write = write(method, per_row);
            quote!(__sdk::scalar(#first_values, |#kept, #batch| {
                #open
                __sdk::rows(#batch, |#row, #out| #write)
            }))
        }
    }
}

/// An expression that adds the result of `call` to `out`.
fn write(method: &Method, call: TokenStream) -> TokenStream {
    let ([out, writer], blame) = (["out", "writer"].map(local), Blame::on_result(method));
    let returned = blame.inferred();
    match method.writer().map(|writer| &writer.ty) {
        Some(ty) => quote! {
            __sdk::write_into::<#ty, #returned>(#out, |#writer| ::core::result::Result::Ok(#call))
        },
        None => {
            let [result, out] = [call, quote!(#out)].map(|argument| blame.expression(argument));
            blame.call(quote!(write), returned, quote!(#result, #out))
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
                _ => {
                    let mut other = other.clone();
                    other.set_span(other.span().located_at(parameter.syntax.ty.span()));
                    let borrow = referent(&parameter.ty, false).map(|_| quote!(&));
                    quote!(#borrow #other)
                }
            });
        call(function, method, [quote!(#state)].into_iter().chain(others))
    };
    let merge =
        Blame::on_result(&aggregate.merge).fallible(quote!(()), call_on_state(&aggregate.merge));
    let finish = write(&aggregate.finish, call_on_state(&aggregate.finish));
    (
        quote!(move |#state, #other| #merge),
        quote!(move |#state, #out| #finish),
    )
}

/// Variables, and their values.
#[derive(Default)]
struct Bindings(Vec<(Ident, TokenStream)>);

impl Bindings {
    /// A pattern, and the expression that it takes apart.
    fn into_tuples(self) -> (TokenStream, TokenStream) {
        let (names, values): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
        (quote!((#(#names,)*)), quote!((#(#values,)*)))
    }
}

/// What a call of the per-row method needs.
#[derive(Default)]
struct Inputs {
    /// Kept from batch to batch.
    kept: Bindings,
    for_batch: Bindings,
    arguments: Vec<TokenStream>,
}

impl Inputs {
    fn of(function: &Function) -> Self {
        let this = local("this");
        let mut inputs = Self::default();
        inputs.keep(&this, quote!(#this), quote!(#this));
        if function.aggregate.is_some() {
            inputs.arguments.push(local("state").into_token_stream());
        } else if function.owner.is_some() {
            inputs.arguments.push(quote!(#this));
        }
        let mut columns = 0;
        for parameter in &function.per_row.parameters {
            let (ty, batch) = (&parameter.ty, local("batch"));
            let argument = match &parameter.role {
                Role::Writer => local("writer").into_token_stream(),
                Role::Settings => local("settings").into_token_stream(),
                _ if function.options.kind == Kind::Columns => {
                    quote!(__sdk::whole::<#ty>(#batch, #columns)?)
                }
                Role::Prepared(prepared) => {
                    let key = inputs.column(parameter, columns);
                    inputs.prepared(prepared, key, columns)
                }
                _ => inputs.column(parameter, columns),
            };
            columns += usize::from(parameter.is_argument());
            inputs.arguments.push(argument);
        }
        inputs
    }

    fn keep(&mut self, name: &Ident, first_value: TokenStream, for_batch: TokenStream) {
        self.kept.0.push((name.clone(), first_value));
        self.for_batch.0.push((name.clone(), for_batch));
    }

    /// Opens a column for each batch, and gives the expression for one row's value.
    fn column(&mut self, parameter: &Parameter, index: usize) -> TokenStream {
        let [batch, row, input] = ["batch", "row", &format!("input{index}")].map(local);
        let (ty, default) = (&parameter.ty, default_value(parameter));
        let (open, read) = match parameter.role {
            Role::Variadic => (quote!(Batch::variadic), quote!(values)),
            _ if default.is_some() => (quote!(Batch::optional_input), quote!(value)),
            _ => (quote!(Batch::input), quote!(value)),
        };
        let read = Blame::on(ty).call(read, ty, quote!(#input, #row));
        self.for_batch.0.push((
            input.clone(),
            Blame::on(ty).call(open, ty, quote!(#batch, #index)),
        ));
        match default {
            Some(default) => match_option(quote!(&*#input), &input, quote!(#read?), default),
            None => quote!(#read?),
        }
    }

    /// Keeps a cache, and gives the expression for what is prepared from `key`.
    fn prepared(&mut self, prepared: &Prepared, key: TokenStream, index: usize) -> TokenStream {
        let Prepared {
            function,
            output,
            optional,
        } = prepared;
        let [value, cache] = ["value", &format!("cache{index}")].map(local);
        self.keep(
            &cache,
            quote!(__sdk::Prepared::<#output>::default()),
            quote!(#cache.for_batch()),
        );
        let prepare = Blame::on(function).fallible(output, quote!((#function)(#value)));
        if *optional {
            let some = quote!(::core::option::Option::Some(#cache.get(#value, |#value| #prepare)?));
            match_option(key, &value, some, quote!(::core::option::Option::None))
        } else {
            quote!(#cache.get(#key, |#value| #prepare)?)
        }
    }
}
