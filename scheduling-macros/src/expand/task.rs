//! Rewrites a function so that calling it submits its body to a pool.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Visibility;
use syn::ext::IdentExt;

use super::{Target, lint_level, nested, source};
use crate::library;
use crate::parse::function::{Function, Parameter, Qualifiers, Receiver, ReceiverKind};
use crate::tokens::{
    delimit, generated_at, is_group, is_punct, is_word, rewrite, shown_at,
    starts_with_path_separator, stream, type_length, visible,
};
use crate::validate::settings::Settings;

pub(super) struct Task {
    pub(super) keys: Settings,
    pub(super) span: Span,
}

impl Task {
    /// With `forward_to`, the work is a call to that function, which holds the user's body.
    pub(super) fn function(
        &self,
        target: &Target,
        docs: Option<TokenStream>,
        forward_to: Option<&Ident>,
    ) -> TokenStream {
        let Target {
            attributes,
            function,
            ..
        } = target;
        let span = generated_at(function.name.span());
        let private = library::private(span);
        let names = argument_names(&function.parameters);
        let closure = Ident::new("__work", Span::mixed_site().located_at(span));
        let (work, attributes) = match forward_to {
            Some(callee) => {
                let copy = |attribute| {
                    lint_level(attribute).unwrap_or_else(|| attribute.to_token_stream())
                };
                (
                    forwarded(target, &names, callee),
                    attributes.iter().map(copy).collect(),
                )
            }
            None => (inlined(target, &names), quote!(#(#attributes)*)),
        };
        let shared_self = clone_self(function);

        let output = inferable(&function.output_type());
        let retries = self.keys.get("retries").is_some();
        let (call, value, probe) = match (function.is_async(), retries) {
            (false, false) => (
                "call_fn",
                quote_spanned!(span=> move || -> #output { #work }),
                "probe_fn",
            ),
            (false, true) => (
                "call_fn_again",
                quote_spanned!(span=> move || -> #output { #work }),
                "probe_fn",
            ),
            (true, false) => ("call_future", future(span, &output, &work), "probe_future"),
            (true, true) => {
                let future = future(span, &output, &work);
                (
                    "call_future_again",
                    quote_spanned!(span=> move || #future),
                    "probe_future_fn",
                )
            }
        };
        let (call, probe) = (Ident::new(call, span), Ident::new(probe, span));
        let (name, source, keys) = (
            function.name.unraw().to_string(),
            source(self.span),
            &self.keys,
        );
        let signature = signature(function, &names);
        let body = quote_spanned! {span=>
            static __TASK: #private::TaskSite = #private::TaskSite::new(#name, #source, #keys);
            #private::inventory::submit!(#private::DeclaredTask(&__TASK));
            #shared_self
            let #closure = #value;
            #private::#call(&__TASK, #private::#probe(&#closure).verdict(), #closure)
        };
        let body = delimit(Delimiter::Brace, target.body.span(), body);
        // Dropping the handle is a proper way to call a task.
        let droppable = matches!(function.visibility, Visibility::Public(_))
            .then(|| quote!(#[allow(clippy::must_use_candidate)]));
        quote!(#attributes #docs #droppable #signature #body)
    }
}

/// Stands in for a task whose signature is wrong, so that its callers get no errors of their own.
pub(super) fn refused(target: &Target) -> TokenStream {
    let Target {
        attributes,
        function,
        ..
    } = target;
    let names = argument_names(&function.parameters);
    let (signature, output) = (
        signature(function, &names),
        inferable(&function.output_type()),
    );
    let future = future(Span::call_site(), &output, &inlined(target, &names));
    let shared_self = clone_self(function);
    let private = library::private(Span::call_site());
    quote!(#(#attributes)* #[allow(dead_code)] #signature { #shared_self #private::refused(#future) })
}

/// The function as callers see it: never `async`, with plain names, returning a `TaskHandle`.
fn signature(function: &Function, names: &[Ident]) -> TokenStream {
    let Function {
        visibility,
        name,
        generics,
        where_clause,
        ..
    } = function;
    let Qualifiers {
        unsafety,
        abi,
        fn_token,
        ..
    } = &function.qualifiers;
    let receiver = function.receiver.iter().map(|receiver| &receiver.tokens);
    let parameters = function
        .parameters
        .iter()
        .zip(names)
        .map(|(parameter, name)| {
            let (conditions, ty) = (parameter.conditions(), &parameter.ty);
            quote!(#conditions #name: #ty)
        });
    let inputs = delimit(
        Delimiter::Parenthesis,
        function.parentheses.span(),
        quote!(#(#receiver,)* #(#parameters),*),
    );
    let (root, output) = (library::root(Span::call_site()), function.output_type());
    quote!(#visibility #unsafety #abi #fn_token #name #generics #inputs -> #root::TaskHandle<#output> #where_clause)
}

/// Names that rustdoc shows as the user's own, but that the user's code can't see.
fn argument_names(parameters: &[Parameter]) -> Vec<Ident> {
    let mut names: Vec<Ident> = Vec::new();
    for (index, Parameter { pattern, .. }) in parameters.iter().enumerate() {
        let tokens = visible(pattern);
        let mut name = match &tokens[..] {
            [TokenTree::Ident(name)] | [TokenTree::Ident(_), TokenTree::Ident(name)]
                if name.to_string().starts_with(char::is_lowercase) && !names.contains(name) =>
            {
                name.clone()
            }
            _ => format_ident!("__argument{index}"),
        };
        name.set_span(Span::mixed_site());
        names.push(shown_at(name, pattern));
    }
    names
}

/// The user's body, after each argument has moved into it. One that the body never uses, such as a
/// permit, must still live as long as the task does.
fn inlined(target: &Target, names: &[Ident]) -> TokenStream {
    let Target { function, body, .. } = target;
    let bindings = function
        .parameters
        .iter()
        .zip(names)
        .map(|(parameter, name)| {
            let (
                Parameter {
                    attributes,
                    pattern,
                    ..
                },
                conditions,
            ) = (parameter, parameter.conditions());
            quote!(#conditions let mut #name = #name; #(#attributes)* let #pattern = #name;)
        });
    let (receiver, statements) = match &function.receiver {
        Some(Receiver {
            kind: ReceiverKind::BorrowedPointer,
            self_token,
            ..
        }) => {
            let (stand_in, owned) = (stand_in(self_token.span()), owned_self());
            (
                quote!(let #stand_in = ::core::convert::identity(&#owned);),
                rewrite(&body.stream(), &replace_self),
            )
        }
        Some(Receiver { self_token, .. }) => (quote!(let _ = &#self_token;), body.stream()),
        None => (TokenStream::new(), body.stream()),
    };
    let body = nested(body.span(), statements);
    quote!(#receiver #(#bindings)* #body)
}

fn forwarded(target: &Target, names: &[Ident], callee: &Ident) -> TokenStream {
    let Target {
        function, owner, ..
    } = target;
    let receiver = function
        .receiver
        .iter()
        .map(|receiver| match receiver.kind {
            ReceiverKind::BorrowedPointer => {
                let owned = owned_self();
                quote!(&#owned)
            }
            _ => receiver.self_token.to_token_stream(),
        });
    let conditions = function.parameters.iter().map(Parameter::conditions);
    let scope = owner.is_some().then(|| quote!(Self::));
    let awaited = function.is_async().then(|| quote!(.await));
    quote!(#scope #callee(#(#receiver,)* #(#conditions #names),*) #awaited)
}

/// An `async` block can't state its type, but a first `return` fixes it for `?` and for coercions.
fn future(span: Span, output: &TokenStream, work: &TokenStream) -> TokenStream {
    let never = Ident::new("__never", Span::mixed_site());
    quote_spanned! {span=>
        async move {
            if let ::core::option::Option::Some(#never) = ::core::option::Option::None::<#output> {
                return #never;
            }
            #work
        }
    }
}

/// The type with `_` for each `impl Trait`, which only a signature may hold.
fn inferable(ty: &TokenStream) -> TokenStream {
    rewrite(ty, &|rest| {
        is_word(&rest[0], "impl").then(|| (type_length(rest), quote!(_)))
    })
}

fn clone_self(function: &Function) -> Option<TokenStream> {
    let Receiver {
        self_token, kind, ..
    } = function.receiver.as_ref()?;
    let owned = owned_self();
    (*kind == ReceiverKind::BorrowedPointer)
        .then(|| quote!(let #owned = ::core::clone::Clone::clone(#self_token);))
}

/// The task's own clone of a `self: &Arc<Self>`.
fn owned_self() -> Ident {
    Ident::new("__owned_self", Span::mixed_site())
}

/// What the body calls a reference to that clone, since nothing else can be bound to `self`.
fn stand_in(span: Span) -> Ident {
    Ident::new("__self", span)
}

fn replace_self(rest: &[TokenTree]) -> Option<(usize, TokenStream)> {
    let keep_through = |is_last: fn(&TokenTree) -> bool| {
        let length = rest
            .iter()
            .position(is_last)
            .map_or(rest.len(), |last| last + 1);
        Some((length, stream(&rest[..length])))
    };
    match rest {
        [word, after @ ..] if is_word(word, "self") && !starts_with_path_separator(after) => {
            Some((1, stand_in(word.span()).into_token_stream()))
        }
        // In an inner function or an import, `self` means something else.
        [word, TokenTree::Ident(_), ..] if is_word(word, "fn") => {
            keep_through(|token| is_group(token, Delimiter::Brace) || is_punct(token, ';'))
        }
        [word, ..] if is_word(word, "use") => keep_through(|token| is_punct(token, ';')),
        _ => None,
    }
}
