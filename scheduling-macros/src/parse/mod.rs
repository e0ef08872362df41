//! Reads what the user wrote, and keeps its tokens so that errors can underline them.

pub(crate) mod function;
pub(crate) mod item;
pub(crate) mod keys;
pub(crate) mod owner;
