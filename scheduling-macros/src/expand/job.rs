//! Registers a function as a job.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::{Target, source};
use crate::library;
use crate::parse::function::{Parameter, ReceiverKind};
use crate::parse::owner::Owner;
use crate::tokens::{generated_at, shown_at};
use crate::validate::job::Job;
use crate::validate::signature::NEEDS_JOBS;

/// Hands the linker a `DeclaredJob` whose body calls `callee`.
pub(super) fn registration(target: &Target, job: &Job, callee: &Ident) -> TokenStream {
    let Target {
        function, owner, ..
    } = target;
    let private = library::private(Span::call_site());
    let run = Ident::new("__run", Span::mixed_site());
    let (mut needs, mut arguments) = (Vec::new(), Vec::new());
    if let (Some(owner), Some(receiver)) = (owner, &function.receiver) {
        let (ty, span) = (&owner.ty, generated_at(receiver.self_token.span()));
        let borrow = match receiver.kind {
            ReceiverKind::Shared => quote!(&*),
            ReceiverKind::BorrowedPointer => quote!(&),
            _ => TokenStream::new(),
        };
        let parameter = quote_spanned!(span=> #private::Receiver::<#ty>);
        needs.push(quote_spanned!(span=> #parameter::need));
        arguments.push(quote_spanned!(span=> #borrow #parameter::take(&#run)?));
    }
    for parameter @ Parameter { ty, .. } in &function.parameters {
        let conditions = parameter.conditions();
        let ty = owner
            .as_ref()
            .map_or_else(|| ty.clone(), |owner| owner.resolve_self(ty));
        needs.push(quote!(#conditions <#ty as #private::JobParameter>::need));
        arguments.push(quote!(#conditions <#ty as #private::JobParameter>::take(&#run)?));
    }

    let name = function.name.unraw();
    let prefix = owner.as_ref().map(|owner| owner.snake_name() + "_");
    let default_name = format!("{}{name}", prefix.unwrap_or_default());
    let path = |name: &Ident| {
        let qualified = owner.iter().map(Owner::qualified);
        quote!(#(#qualified::)* #name)
    };
    // A task that only its schedule runs is no dead code.
    let keep_task = (*callee != function.name)
        .then(|| path(&function.name))
        .into_iter();
    let callee = path(callee);
    let awaited = function.is_async().then(|| quote!(.await));
    let output = Ident::new("__output", Span::mixed_site());
    let shown = shown_at(
        output.clone(),
        function.output.as_ref().unwrap_or(&quote!(#name)),
    );
    let attempt = quote! {
        #(let _ = #keep_task;)*
        let #output = #callee(#(#arguments),*) #awaited;
        #private::JobOutput::into_result(#shown)
    };
    let body = match function.is_async() {
        true => {
            quote_spanned!(generated_at(name.span())=> Async(|#run| #private::job_future(async move { #attempt })))
        }
        false => quote!(Blocking(|#run| { #attempt })),
    };
    let (Job { triggers, keys, .. }, source) = (job, source(job.span));
    quote! {
        #private::inventory::submit! {
            #private::DeclaredJob {
                default_name: #default_name,
                source: #source,
                triggers: &[#(#triggers),*],
                keys: #keys,
                needs: &[#(#needs),*],
                body: #private::DeclaredBody::#body,
            }
        }
    }
}

/// Wraps the registration of a function that should be free, and fails to compile in an `impl`.
///
/// Tokens don't show where a function stands, and in an `impl` its bare name could resolve to a free
/// function, which would then run in its place. But a pattern does: the name of a free constant
/// matches only its value, while that of an associated one is a new binding, which matches anything.
pub(super) fn outside_impl(
    function: &Ident,
    attribute: Span,
    registration: &TokenStream,
) -> TokenStream {
    // The line keeps the constant apart from that of a scheduled free function of the same name.
    let line = attribute.unwrap().line();
    let constant = format_ident!(
        "__scheduled_{}_{}",
        function,
        line,
        span = Span::call_site()
    );
    let check = quote_spanned!(attribute=> if let #constant = true { ::core::panic!(#NEEDS_JOBS) });
    quote! {
        #[doc(hidden)]
        const #constant: ::core::primitive::bool = {
            const _: () = #check;
            #registration
            false
        };
    }
}
