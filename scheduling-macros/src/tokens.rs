//! Looking through tokens that we never parse: types, patterns and bodies.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::Type;
use syn::spanned::Spanned;

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub(crate) fn is_punct(token: &TokenTree, punct: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == punct)
}

pub(crate) fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

pub(crate) fn starts_with_path_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [first, second, ..] if is_punct(first, ':') && is_punct(second, ':'))
}

pub(crate) fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// The top-level tokens, without the invisible groups that `macro_rules!` puts around fragments.
pub(crate) fn visible(tokens: &TokenStream) -> Vec<TokenTree> {
    unwrap_groups(tokens, |group| group.delimiter() == Delimiter::None)
}

/// The tokens at every depth, without any delimiter.
pub(crate) fn leaves(tokens: &TokenStream) -> Vec<TokenTree> {
    unwrap_groups(tokens, |_| true)
}

fn unwrap_groups(tokens: &TokenStream, unwrap: fn(&Group) -> bool) -> Vec<TokenTree> {
    let unwrapped = tokens.clone().into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if unwrap(&group) => unwrap_groups(&group.stream(), unwrap),
        token => vec![token],
    });
    unwrapped.collect()
}

pub(crate) fn mentions(tokens: &TokenStream, words: &[&str]) -> bool {
    leaves(tokens)
        .iter()
        .any(|token| words.iter().any(|word| is_word(token, word)))
}

/// How many tokens come before the `,`, `;` or `>` that ends the first type.
pub(crate) fn type_length(tokens: &[TokenTree]) -> usize {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Punct(punct) = token else {
            continue;
        };
        match punct.as_char() {
            '>' if index > 0 && is_punct(&tokens[index - 1], '-') => {}
            ',' | ';' | '>' if depth == 0 => return index,
            '<' => depth += 1,
            '>' => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

/// Given the tokens that remain in a group, how many to drop and what to put in their place.
type Replace<'a> = &'a dyn Fn(&[TokenTree]) -> Option<(usize, TokenStream)>;

/// Offers `replace` every position in `tokens`, at every depth.
pub(crate) fn rewrite(tokens: &TokenStream, replace: Replace<'_>) -> TokenStream {
    changed(tokens, replace).unwrap_or_else(|| tokens.clone())
}

/// `None` if nothing was replaced, so that the caller can keep the original.
fn changed(tokens: &TokenStream, replace: Replace<'_>) -> Option<TokenStream> {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    let (mut rewritten, mut is_changed) = (TokenStream::new(), false);
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let replacement = replace(rest).or_else(|| {
            let TokenTree::Group(group) = first else {
                return None;
            };
            let inside = changed(&group.stream(), replace)?;
            Some((1, delimit(group.delimiter(), group.span(), inside).into()))
        });
        is_changed |= replacement.is_some();
        let (length, next) = replacement.unwrap_or_else(|| (1, first.clone().into()));
        rewritten.extend(next.into_iter().map(keep_precedence));
        rest = &rest[length..];
    }
    is_changed.then_some(rewritten)
}

/// Puts parentheses around a fragment of `macro_rules!` that holds an operator.
///
/// The compiler ignores the invisible group of a fragment that a macro has handled, so that
/// `$sum * 2` would turn into `a + b * 2`.
pub(crate) fn keep_precedence(token: TokenTree) -> TokenTree {
    match &token {
        TokenTree::Group(group)
            if group.delimiter() == Delimiter::None && is_operation(&group.stream()) =>
        {
            delimit(
                Delimiter::Parenthesis,
                generated_at(group.span()),
                group.stream(),
            )
        }
        _ => token,
    }
}

fn is_operation(fragment: &TokenStream) -> bool {
    const DECLARATIONS: [&str; 11] = [
        "const",
        "enum",
        "fn",
        "impl",
        "let",
        "macro_rules",
        "static",
        "struct",
        "trait",
        "type",
        "use",
    ];

    let tokens: Vec<_> = fragment.clone().into_iter().collect();
    let has = |word: &str| tokens.iter().any(|token| is_word(token, word));
    let has_operator = has("as")
        || tokens.iter().any(|token| {
            "+-*/%^&|<>=!"
                .chars()
                .any(|operator| is_punct(token, operator))
        })
        || tokens
            .windows(2)
            .any(|pair| pair.iter().all(|token| is_punct(token, '.')));
    let is_path = matches!(
        syn::parse2(fragment.clone()),
        Ok(Type::Path(_) | Type::Macro(_))
    );
    has_operator && !is_path && !DECLARATIONS.into_iter().any(has)
}

pub(crate) fn delimit(delimiter: Delimiter, span: Span, tokens: TokenStream) -> TokenTree {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group.into()
}

/// A span that errors show at `place`, but that lints know as generated and leave alone.
pub(crate) fn generated_at(place: Span) -> Span {
    Span::call_site().located_at(place)
}

/// The variable `name`, which errors show at the start of `place`.
pub(crate) fn shown_at(mut name: Ident, place: &TokenStream) -> Ident {
    name.set_span(name.span().located_at(place.span()));
    name
}
