//! A function, parsed no deeper than we need, so that a half-typed body still expands.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Abi, Attribute, Generics, Token, Visibility};

use crate::parse::item::Item;
use crate::tokens::{is_punct, is_word, starts_with_path_separator, stream, type_length, visible};

pub(crate) struct Function {
    pub(crate) visibility: Visibility,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    /// The parameters as they were written, in their parentheses.
    pub(crate) parentheses: Group,
    pub(crate) receiver: Option<Receiver>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) output: Option<TokenStream>,
    pub(crate) where_clause: TokenStream,
    /// `None` in a trait's declaration.
    pub(crate) body: Option<Group>,
}

/// All from `const` to `fn`.
pub(crate) struct Qualifiers {
    pub(crate) constness: Option<Token![const]>,
    pub(crate) asyncness: Option<Token![async]>,
    pub(crate) unsafety: Option<Token![unsafe]>,
    pub(crate) abi: Option<Abi>,
    pub(crate) fn_token: Token![fn],
}

pub(crate) struct Receiver {
    pub(crate) tokens: TokenStream,
    pub(crate) self_token: Ident,
    pub(crate) kind: ReceiverKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReceiverKind {
    /// `self`
    Value,
    /// `self: Arc<Self>`, or another pointer that owns
    Pointer,
    /// `&self`
    Shared,
    /// `&'static self`
    Static,
    /// `&mut self`
    Exclusive,
    /// `self: &Arc<Self>`
    BorrowedPointer,
}

pub(crate) struct Parameter {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) pattern: TokenStream,
    pub(crate) ty: TokenStream,
}

impl Function {
    pub(crate) fn is_async(&self) -> bool {
        self.qualifiers.asyncness.is_some()
    }

    /// The return type, even if it is left out.
    pub(crate) fn output_type(&self) -> TokenStream {
        self.output.clone().unwrap_or_else(|| quote!(()))
    }

    /// The signature as it was written, but for the name and without the visibility.
    pub(crate) fn signature(&self, name: &Ident) -> TokenStream {
        let Self {
            generics,
            parentheses,
            where_clause,
            ..
        } = self;
        let Qualifiers {
            constness,
            asyncness,
            unsafety,
            abi,
            fn_token,
        } = &self.qualifiers;
        let output = self.output.iter();
        quote! {
            #constness #asyncness #unsafety #abi #fn_token #name #generics #parentheses
            #(-> #output)* #where_clause
        }
    }
}

impl Parameter {
    /// Its `#[cfg]` attributes, which must also be on whatever is generated for it.
    pub(crate) fn conditions(&self) -> TokenStream {
        let conditions = self
            .attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("cfg"));
        quote!(#(#conditions)*)
    }
}

impl Parse for Qualifiers {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self {
            constness: input.parse()?,
            asyncness: input.parse()?,
            unsafety: input.parse()?,
            abi: input.parse()?,
            fn_token: input.parse()?,
        })
    }
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (visibility, qualifiers) = (input.parse()?, input.parse()?);
        let (name, generics) = (input.parse()?, input.parse()?);
        let parentheses: Group = input.parse()?;
        let (receiver, parameters) = inputs(&parentheses)?;

        let mut rest: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        let body = match visible(&rest.pop().into_token_stream()).pop() {
            Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace => Some(body),
            _ => None,
        };
        let clause = rest
            .iter()
            .position(|token| is_word(token, "where"))
            .unwrap_or(rest.len());
        let (arrow_and_type, where_clause) = rest.split_at(clause);
        let (output, where_clause) = (arrow_and_type.get(2..).map(stream), stream(where_clause));
        Ok(Self {
            visibility,
            qualifiers,
            name,
            generics,
            parentheses,
            receiver,
            parameters,
            output,
            where_clause,
            body,
        })
    }
}

fn inputs(parentheses: &Group) -> syn::Result<(Option<Receiver>, Vec<Parameter>)> {
    let (mut receiver, mut parameters) = (None, Vec::new());
    let tokens: Vec<_> = parentheses.stream().into_iter().collect();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let length = type_length(rest);
        let Item {
            attributes,
            rest: input,
        } = Item::parse.parse2(stream(&rest[..length]))?;
        rest = rest.get(length + 1..).unwrap_or_default();

        let (pattern, ty) = split_at_colon(&input);
        match visible(&pattern).pop() {
            Some(TokenTree::Ident(self_token)) if self_token == "self" => {
                let kind = receiver_kind(&visible(if ty.is_empty() { &pattern } else { &ty }));
                receiver = Some(Receiver {
                    tokens: input,
                    self_token,
                    kind,
                });
            }
            _ => parameters.push(Parameter {
                attributes,
                pattern,
                ty,
            }),
        }
    }
    Ok((receiver, parameters))
}

fn split_at_colon(input: &TokenStream) -> (TokenStream, TokenStream) {
    let tokens: Vec<_> = input.clone().into_iter().collect();
    let mut index = 0;
    while index < tokens.len() {
        let is_joint = matches!(&tokens[index], TokenTree::Punct(punct) if punct.spacing() == proc_macro2::Spacing::Joint);
        if is_joint && starts_with_path_separator(&tokens[index..]) {
            index += 1;
        } else if is_punct(&tokens[index], ':') {
            return (stream(&tokens[..index]), stream(&tokens[index + 1..]));
        }
        index += 1;
    }
    (input.clone(), TokenStream::new())
}

/// `written` is the receiver's type if it states one, or else the whole receiver.
fn receiver_kind(written: &[TokenTree]) -> ReceiverKind {
    let has = |word| written.iter().any(|token| is_word(token, word));
    let is_reference = written.first().is_some_and(|first| is_punct(first, '&'));
    let is_bare = written
        .last()
        .is_some_and(|last| is_word(last, "self") || is_word(last, "Self"));
    match (is_reference, is_bare) {
        (false, true) => ReceiverKind::Value,
        (false, false) => ReceiverKind::Pointer,
        (true, _) if has("static") => ReceiverKind::Static,
        (true, _) if has("mut") => ReceiverKind::Exclusive,
        (true, true) => ReceiverKind::Shared,
        (true, false) => ReceiverKind::BorrowedPointer,
    }
}
