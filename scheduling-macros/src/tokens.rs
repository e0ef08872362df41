//! Looking through tokens that we never parse: types, patterns and bodies.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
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

/// Copies `tokens` at every depth, and shows `replace` what remains at each step.
/// It may answer with how many tokens to drop, and what to put in their place.
pub(crate) fn rewrite(
    tokens: &TokenStream,
    replace: &impl Fn(&[TokenTree]) -> Option<(usize, TokenStream)>,
) -> TokenStream {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    let mut rewritten = TokenStream::new();
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let (length, replacement) = replace(rest).unwrap_or_else(|| match first {
            TokenTree::Group(group) => (1, rewrite_group(group, replace).into()),
            token => (1, token.clone().into()),
        });
        rewritten.extend(replacement);
        rest = &rest[length..];
    }
    rewritten
}

fn rewrite_group(
    group: &Group,
    replace: &impl Fn(&[TokenTree]) -> Option<(usize, TokenStream)>,
) -> TokenTree {
    let rewritten = rewrite(&group.stream(), replace);
    // A rebuilt fragment of `macro_rules!` would lose its precedence, so keep what is unchanged.
    if group.delimiter() == Delimiter::None && rewritten.to_string() == group.stream().to_string() {
        return group.clone().into();
    }
    delimit(group.delimiter(), group.span(), rewritten)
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
