//! The attributes of `scheduling-framework`, which re-exports them.
//!
//! Each public attribute only leaves a mark on its function. The first mark to be expanded takes
//! the others with it, and parses, validates and expands them as one declaration.

mod expand;
mod library;
mod marks;
mod mistakes;
mod parse;
mod tokens;
mod validate;

use proc_macro::TokenStream;

#[doc = include_str!("../docs/scheduled.md")]
#[proc_macro_attribute]
pub fn scheduled(keys: TokenStream, item: TokenStream) -> TokenStream {
    marks::mark_function("scheduled", keys.into(), item.into()).into()
}

#[doc = include_str!("../docs/async_task.md")]
#[proc_macro_attribute]
pub fn async_task(keys: TokenStream, item: TokenStream) -> TokenStream {
    marks::mark_function("async_task", keys.into(), item.into()).into()
}

#[doc = include_str!("../docs/jobs.md")]
#[proc_macro_attribute]
pub fn jobs(keys: TokenStream, item: TokenStream) -> TokenStream {
    marks::mark_methods(keys.into(), item.into()).into()
}

/// The mark that the other attributes leave. It is not a stable interface.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn declare(mark: TokenStream, item: TokenStream) -> TokenStream {
    expand::declaration(mark.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
