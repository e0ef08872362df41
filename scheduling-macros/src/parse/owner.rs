//! The header of the `impl` block that a method stands in.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Generics, Token};

use crate::tokens::{is_punct, is_word, rewrite, starts_with_path_separator, stream, visible};

pub(crate) struct Owner {
    pub(crate) generics: Generics,
    pub(crate) implemented_trait: Option<TokenStream>,
    pub(crate) ty: TokenStream,
}

impl Parse for Owner {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<Option<Token![unsafe]>>()?;
        input.parse::<Token![impl]>()?;
        let generics = input.parse()?;
        let rest = input.parse::<TokenStream>()?.into_iter();
        let rest: Vec<_> = rest.take_while(|token| !is_word(token, "where")).collect();
        let (implemented_trait, ty) = match rest.iter().position(|token| is_word(token, "for")) {
            Some(index) => (Some(stream(&rest[..index])), stream(&rest[index + 1..])),
            None => (None, stream(&rest)),
        };
        Ok(Self {
            generics,
            implemented_trait,
            ty,
        })
    }
}

impl Owner {
    /// What to write before `::method`.
    pub(crate) fn qualified(&self) -> TokenStream {
        let (ty, implemented_trait) = (&self.ty, self.implemented_trait.iter());
        quote!(<#ty #(as #implemented_trait)*>)
    }

    /// Spells out `Self`, which an item inside a method can't name.
    pub(crate) fn resolve_self(&self, ty: &TokenStream) -> TokenStream {
        rewrite(ty, &|rest| {
            is_word(&rest[0], "Self").then(|| {
                (
                    1,
                    if starts_with_path_separator(&rest[1..]) {
                        self.qualified()
                    } else {
                        self.ty.clone()
                    },
                )
            })
        })
    }

    /// The type's own name in snake case: `http_cache` for `net::HTTPCache<u8>`.
    pub(crate) fn snake_name(&self) -> String {
        let path = visible(&self.ty)
            .into_iter()
            .take_while(|token| !is_punct(token, '<'));
        let name: Vec<char> = match path.last() {
            Some(TokenTree::Ident(name)) => name.unraw().to_string().chars().collect(),
            _ => Vec::new(),
        };
        let mut snake = String::new();
        for (index, letter) in name.iter().enumerate() {
            let before = index
                .checked_sub(1)
                .map(|before| name[before])
                .filter(|before| *before != '_');
            let ends_acronym = name
                .get(index + 1)
                .is_some_and(|after| after.is_lowercase());
            if letter.is_uppercase()
                && before.is_some_and(|before| !before.is_uppercase() || ends_acronym)
            {
                snake.push('_');
            }
            snake.extend(letter.to_lowercase());
        }
        snake
    }
}
