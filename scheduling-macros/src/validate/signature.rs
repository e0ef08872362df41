//! Checks that a function can be called as a job, or as a task.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

use crate::mistakes::Mistakes;
use crate::parse::function::{Function, ReceiverKind};
use crate::parse::owner::Owner;
use crate::tokens::{is_group, is_punct, is_word, leaves, mentions, stream, visible};

pub(crate) const NEEDS_JOBS: &str = "a scheduled method needs #[jobs] on its `impl` block";

pub(crate) fn check_job(
    function: &Function,
    owner: Option<&Owner>,
    is_task: bool,
    mistakes: &mut Mistakes,
) {
    match owner {
        None if function.receiver.is_some() => return mistakes.at(&function.name, NEEDS_JOBS),
        Some(owner) if !owner.generics.params.is_empty() => mistakes.at(
            &function.name,
            "a job can't be in a generic `impl`, since nothing would choose its types; \
             put it in an `impl` for one type, as in `impl Mailer<Smtp>`",
        ),
        Some(Owner { implemented_trait: Some(_), .. }) if is_task => mistakes.at(
            &function.name,
            "a trait's method can't be both a job and a task; schedule a method in the type's own `impl`",
        ),
        _ => {}
    }
    if let Some(unsafety) = &function.qualifiers.unsafety {
        mistakes.at(
            unsafety,
            "a job can't be `unsafe`, since the scheduler can't uphold its contract",
        );
    }
    let generics = &function.generics;
    let mut types = function.parameters.iter().map(|parameter| &parameter.ty);
    let generic =
        (generics.params.len() > generics.lifetimes().count()).then(|| generics.to_token_stream());
    if let Some(generic) = generic.or_else(|| types.find(|ty| mentions(ty, &["impl"])).cloned()) {
        let message = "a job can't be generic, since nothing would choose its types; \
                       call this function from a job that isn't";
        mistakes.at(generic, message);
    }
    if let Some(receiver) = &function.receiver
        && matches!(
            receiver.kind,
            ReceiverKind::Value | ReceiverKind::Exclusive | ReceiverKind::Static
        )
    {
        let fix = if is_task {
            "`self: Arc<Self>`"
        } else {
            "`&self`"
        };
        let message = format!(
            "a job shares the value given to `builder.state`; take {fix}, and keep what changes in a `Mutex` or an atomic"
        );
        mistakes.at(&receiver.tokens, message);
    }
}

pub(crate) fn check_task(function: &Function, mistakes: &mut Mistakes) {
    if let Some(constness) = &function.qualifiers.constness {
        mistakes.at(
            constness,
            "a task can't be `const`, since calling it submits work to a pool",
        );
    }
    if let Some(receiver) = &function.receiver
        && matches!(
            receiver.kind,
            ReceiverKind::Shared | ReceiverKind::Exclusive
        )
    {
        let message = "a task can outlive its caller, so it can't borrow `self`; take `self: &Arc<Self>` or `self`";
        mistakes.at(&receiver.tokens, message);
    }
    for parameter in &function.parameters {
        if let Some(owned) = instead_of_borrow(&parameter.ty) {
            let message = format!(
                "a task can outlive its caller, so it can't borrow an argument; pass {owned}"
            );
            mistakes.at(&parameter.ty, message);
        }
    }
}

/// What to pass instead, if `ty` visibly borrows. The compiler catches a hidden lifetime.
fn instead_of_borrow(ty: &TokenStream) -> Option<String> {
    let tokens = visible(ty);
    if tokens.first().is_some_and(|first| is_punct(first, '&')) && starts_with_borrow(&tokens) {
        let after_lifetime = if is_punct(tokens.get(1)?, '\'') { 3 } else { 1 };
        return Some(match tokens.get(after_lifetime..)? {
            [first, ..] if is_word(first, "mut") => {
                "the value and return it, or an `Arc<Mutex<_>>`".to_owned()
            }
            [.., last] if is_word(last, "str") => "a `String`".to_owned(),
            [.., last] if is_word(last, "Path") => "a `PathBuf`".to_owned(),
            [slice] if is_group(slice, Delimiter::Bracket) => "a `Vec`".to_owned(),
            [name @ TokenTree::Ident(_)] => format!("`{name}` or `Arc<{name}>`"),
            other if mentions(&stream(other), &["dyn"]) => "a `Box` or an `Arc`".to_owned(),
            _ => "the value itself, or an `Arc` of it".to_owned(),
        });
    }
    // A reference in `Fn(&str)` belongs to a later call, not to this one.
    let tokens = leaves(ty);
    let takes_calls = mentions(
        ty,
        &[
            "fn",
            "for",
            "Fn",
            "FnMut",
            "FnOnce",
            "AsyncFn",
            "AsyncFnMut",
            "AsyncFnOnce",
        ],
    );
    let borrows =
        !takes_calls && (0..tokens.len()).any(|start| starts_with_borrow(&tokens[start..]));
    borrows.then(|| "a type that owns its data".to_owned())
}

fn starts_with_borrow(tokens: &[TokenTree]) -> bool {
    match tokens {
        [tick, lifetime, ..] if is_punct(tick, '\'') => !is_word(lifetime, "static"),
        [and, rest @ ..] if is_punct(and, '&') => {
            !rest.first().is_some_and(|next| is_punct(next, '\'')) || starts_with_borrow(rest)
        }
        _ => false,
    }
}
