//! How to tell whether what a task returned is a failure.

use crate::error::BoxError;

/// Judges the values of type `T`. Generated code picks one by the declared return type.
pub trait Verdict<T>: 'static {
    /// Whether this is a failure.
    fn failed(output: &T) -> bool;

    /// The failure in it, if it is one.
    fn into_error(output: T) -> Option<BoxError>;
}

/// For a type that is no `Result`.
pub struct NeverFails;

impl<T> Verdict<T> for NeverFails {
    fn failed(_: &T) -> bool {
        false
    }

    fn into_error(_: T) -> Option<BoxError> {
        None
    }
}

/// For a `Result` whose error can be boxed.
pub struct ErrIntoBox;

impl<T, E: Into<BoxError>> Verdict<Result<T, E>> for ErrIntoBox {
    fn failed(output: &Result<T, E>) -> bool {
        output.is_err()
    }

    fn into_error(output: Result<T, E>) -> Option<BoxError> {
        output.err().map(Into::into)
    }
}
