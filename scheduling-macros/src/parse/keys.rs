//! The `key = "value"` pairs of one attribute.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

use crate::mistakes::Mistakes;
use crate::tokens::{is_punct, stream, visible};

/// One pair as it was written. Nothing is known yet about its key or its value.
pub(crate) struct Pair {
    pub(crate) key: Ident,
    /// Empty if there is no `=`, or nothing after it.
    pub(crate) value: TokenStream,
}

/// `bare_key` names the key that was likely meant by a value that has none.
pub(crate) fn pairs(
    content: &TokenStream,
    bare_key: impl Fn(&str) -> &'static str,
    mistakes: &mut Mistakes,
) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for written in visible(content).split(|token| is_punct(token, ',')) {
        match written {
            [] => {}
            [TokenTree::Ident(key)] => pairs.push(Pair {
                key: key.clone(),
                value: TokenStream::new(),
            }),
            [
                TokenTree::Ident(_),
                _,
                _,
                TokenTree::Ident(next),
                equals,
                ..,
            ] if is_punct(equals, '=') => {
                mistakes.at(next, format!("expected `,` before `{next}`"));
            }
            [TokenTree::Ident(key), equals, value @ ..] if is_punct(equals, '=') => {
                pairs.push(Pair {
                    key: key.clone(),
                    value: stream(value),
                });
            }
            [TokenTree::Literal(value)] => {
                let text =
                    syn::parse2::<syn::LitStr>(value.to_token_stream()).map(|text| text.value());
                let key = bare_key(&text.unwrap_or_default());
                mistakes.at(
                    value,
                    format!("this value needs its key; did you mean `{key} = {value}`?"),
                );
            }
            other => mistakes.at(stream(other), "expected `key = \"value\"`"),
        }
    }
    pairs
}
