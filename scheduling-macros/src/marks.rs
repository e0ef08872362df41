//! How attributes find each other on one function, in any order and under any imported name.
//!
//! A macro can't tell that `#[every(..)]` is a renamed `#[scheduled]`. So each attribute appends a
//! mark, `#[::scheduling::__private::declare(scheduled(..))]`, after all others. The compiler expands
//! attributes in order, so when it reaches the first mark, every attribute has left its own.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Meta, Visibility, parenthesized};

use crate::library;
use crate::mistakes::Mistakes;
use crate::parse::function::Qualifiers;
use crate::parse::item::Item;
use crate::parse::owner::Owner;
use crate::tokens::{delimit, keep_precedence, stream, visible};

/// What one attribute left behind.
pub(crate) struct Mark {
    /// The attribute's true name. Its span is the whole attribute, as the user wrote it.
    pub(crate) attribute: Ident,
    pub(crate) content: TokenStream,
}

impl Parse for Mark {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attribute = input.parse()?;
        let content;
        parenthesized!(content in input);
        Ok(Self {
            attribute,
            content: content.parse()?,
        })
    }
}

impl Item {
    /// Removes the marks, so that the compiler doesn't expand them as well.
    pub(crate) fn take_marks(&mut self) -> syn::Result<Vec<Mark>> {
        let marks = self
            .attributes
            .extract_if(.., |attribute| is_mark(attribute));
        marks.map(|mark| mark.parse_args()).collect()
    }
}

fn mark(attribute: &str, content: TokenStream) -> TokenStream {
    let private = library::private(Span::call_site());
    let attribute = Ident::new(attribute, Span::call_site());
    quote!(#[#private::declare(#attribute(#content))])
}

fn is_mark(attribute: &Attribute) -> bool {
    let path = attribute
        .path()
        .segments
        .iter()
        .map(|segment| &segment.ident);
    path.skip(1).eq(["__private", "declare"].iter())
}

/// Expands `#[scheduled]` or `#[async_task]`.
pub(crate) fn mark_function(attribute: &str, keys: TokenStream, item: TokenStream) -> TokenStream {
    match syn::parse2(item) {
        Ok(Item { attributes, rest }) => {
            let mark = mark(attribute, keys);
            quote!(#(#attributes)* #mark #rest)
        }
        Err(error) => error.into_compile_error(),
    }
}

/// Expands `#[jobs]`: tells each method that may be scheduled which type it belongs to.
pub(crate) fn mark_methods(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    if !keys.is_empty() {
        mistakes.at(
            keys,
            "#[jobs] takes no keys; put them in each method's #[scheduled]",
        );
    }
    let tokens = visible(&item);
    if let [header @ .., TokenTree::Group(block)] = &tokens[..]
        && let Ok(Item { rest, .. }) = syn::parse2(stream(header))
        && syn::parse2::<Owner>(rest.clone()).is_ok()
    {
        let mark = mark("jobs", rest);
        let marked = (|input: ParseStream<'_>| mark_each(input, &mark)).parse2(block.stream());
        let marked = marked.unwrap_or_else(syn::Error::into_compile_error);
        let block = delimit(Delimiter::Brace, block.span(), marked);
        return quote!(#mistakes #(#header)* #block);
    }
    let message = "#[jobs] goes on an `impl` block; a free function needs only #[scheduled]";
    mistakes.at(Ident::new("jobs", Span::call_site()), message);
    quote!(#mistakes #item)
}

fn mark_each(items: ParseStream<'_>, mark: &TokenStream) -> syn::Result<TokenStream> {
    let inner = Attribute::parse_inner(items)?;
    let mut marked = quote!(#(#inner)*);
    while !items.is_empty() {
        let attributes = Attribute::parse_outer(items)?;
        marked.extend(quote!(#(#attributes)*));
        let may_be_scheduled = attributes
            .iter()
            .any(|attribute| !matches!(attribute.meta, Meta::NameValue(_)));
        if may_be_scheduled && is_function(&items.fork()) {
            mark.to_tokens(&mut marked);
        }
        keep_precedence(items.parse()?).to_tokens(&mut marked);
    }
    Ok(marked)
}

fn is_function(ahead: ParseStream<'_>) -> bool {
    ahead.parse::<Visibility>().is_ok() && ahead.parse::<Qualifiers>().is_ok()
}
