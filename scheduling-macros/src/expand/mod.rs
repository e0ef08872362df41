//! Turns a function and its marks into code: some data, and one call into the runtime.

mod describe;
mod job;
mod task;

use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Attribute, Ident};

use crate::library;
use crate::marks::Mark;
use crate::mistakes::Mistakes;
use crate::parse::function::Function;
use crate::parse::item::Item;
use crate::parse::owner::Owner;
use crate::tokens::{delimit, generated_at};
use crate::validate::job::Job;
use crate::validate::settings::Settings;
use crate::validate::signature;

/// A function with a body, and where it stands.
struct Target {
    attributes: Vec<Attribute>,
    function: Function,
    body: Group,
    owner: Option<Owner>,
}

/// Expands the first mark on a function, and with it all the others.
pub(crate) fn declaration(first: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut item: Item = syn::parse2(item)?;
    let mut marks = vec![syn::parse2::<Mark>(first)?];
    marks.extend(item.take_marks()?);
    let named = |name: &str| {
        marks
            .iter()
            .filter(|mark| mark.attribute == name)
            .collect::<Vec<_>>()
    };
    let (scheduled, tasks) = (named("scheduled"), named("async_task"));
    let Some(Mark { attribute, .. }) = scheduled.first().or(tasks.first()) else {
        return Ok(item.into_token_stream());
    };

    let mut mistakes = Mistakes::default();
    let Ok(function) = syn::parse2::<Function>(item.rest.clone()) else {
        mistakes.at(
            attribute,
            format!("#[{attribute}] goes on a function or a method"),
        );
        return Ok(quote!(#mistakes #item));
    };
    let Some(body) = function.body.clone() else {
        mistakes.at(
            attribute,
            format!("#[{attribute}] needs a body; put it on the method in the trait's `impl`"),
        );
        return Ok(quote!(#mistakes #item));
    };
    let owner = named("jobs")
        .first()
        .map(|mark| syn::parse2(mark.content.clone()))
        .transpose()?;
    let task = Settings::of_task(&tasks, &mut mistakes);
    let job = Job::read(&scheduled, task.as_ref(), &mut mistakes);

    let before = mistakes.count();
    if job.is_some() {
        signature::check_job(&function, owner.as_ref(), task.is_some(), &mut mistakes);
    }
    if task.is_some() && mistakes.count() == before {
        signature::check_task(&function, &mut mistakes);
    }
    let can_be_called = mistakes.count() == before;

    let target = Target {
        attributes: item.attributes,
        function,
        body,
        owner,
    };
    let task = task.zip(tasks.first()).map(|(keys, mark)| task::Task {
        keys,
        span: mark.attribute.span(),
    });
    // Whatever is wrong, the function is still there with the right signature for its callers.
    let code = match (job, task) {
        (Some(job), None) if can_be_called => target.job(&job),
        (Some(job), Some(task)) if can_be_called => target.job_and_task(&job, &task),
        (_, Some(task)) if can_be_called => task.function(&target, None, None),
        (_, Some(_)) => task::refused(&target),
        (_, None) => {
            let Target { attributes, .. } = &target;
            let rest = item.rest;
            quote!(#(#attributes)* #[allow(dead_code)] #rest)
        }
    };
    Ok(quote!(#mistakes #code))
}

impl Target {
    fn job(&self, job: &Job) -> TokenStream {
        let Self {
            attributes,
            function,
            ..
        } = self;
        let (docs, visibility) = (describe::docs(job), &function.visibility);
        // The scheduler passes `State` and `JobContext` by value, so the user has no choice.
        let by_value = (!function.parameters.is_empty())
            .then(|| quote!(#[allow(clippy::needless_pass_by_value)]));
        let definition = self.define(job, &function.name);
        let Definition {
            signature,
            body,
            beside,
        } = definition;
        quote!(#(#attributes)* #docs #by_value #visibility #signature #body #beside)
    }

    /// The body becomes a hidden function that both the job and the task call.
    fn job_and_task(&self, job: &Job, task: &task::Task) -> TokenStream {
        let name = &self.function.name;
        let hidden = format_ident!("__{}_body", name, span = generated_at(name.span()));
        let lints = self.attributes.iter().filter_map(lint_level);
        let Definition {
            signature,
            body,
            beside,
        } = self.define(job, &hidden);
        let task = task.function(self, Some(describe::docs(job)), Some(&hidden));
        quote!(#task #(#lints)* #[allow(clippy::needless_pass_by_value)] #signature #body #beside)
    }

    /// Defines the function under `name`, and registers it as the job's body.
    fn define(&self, job: &Job, name: &Ident) -> Definition {
        let (signature, body) = (self.function.signature(name), &self.body);
        let registration = job::registration(self, job, name);
        if self.owner.is_none() {
            let beside = job::outside_impl(&self.function.name, job.span, &registration);
            return Definition {
                signature,
                body: body.to_token_stream(),
                beside,
            };
        }
        // A trait's `impl` has room for no other item, and here the type's name settles which
        // function is meant.
        let inner = nested(body.span(), body.stream());
        let body = delimit(Delimiter::Brace, body.span(), quote!(#registration #inner)).into();
        Definition {
            signature,
            body,
            beside: TokenStream::new(),
        }
    }
}

struct Definition {
    signature: TokenStream,
    body: TokenStream,
    beside: TokenStream,
}

/// The user's body as an inner block, so that its items can't shadow a name that we use.
fn nested(place: Span, body: TokenStream) -> TokenStream {
    delimit(Delimiter::Brace, generated_at(place), body).into()
}

/// A copy of a lint attribute. An `expect` becomes an `allow`, as only one copy could be fulfilled.
fn lint_level(attribute: &Attribute) -> Option<TokenStream> {
    let list = attribute.meta.require_list().ok()?;
    let lints = &list.tokens;
    match list.path.get_ident()?.to_string().as_str() {
        "allow" | "expect" => Some(quote!(#[allow(#lints)])),
        "warn" | "deny" | "forbid" => Some(attribute.to_token_stream()),
        _ => None,
    }
}

/// The runtime's `Source` for the attribute at `span`.
fn source(span: Span) -> TokenStream {
    let private = library::private(span);
    quote_spanned!(span=> #private::Source { file: ::core::file!(), line: ::core::line!() })
}
