//! The error of every parser in this crate.

use std::fmt;

/// Why a cron expression, a zone or a duration was refused.
///
/// `Display` gives the whole message: the cause, the likely fix and, where it helps, the input
/// with the faulty part underlined.
///
/// ```
/// let error = "0 0 25 * * *".parse::<scheduling_time::Cron>().unwrap_err();
/// assert_eq!(error.to_string(), "hour `25` is outside 0-23\n  0 0 25 * * *\n      ^^");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    message: Box<str>,
}

impl ParseError {
    pub(crate) fn new(message: impl Into<Box<str>>) -> Self {
        let message = message.into();
        Self { message }
    }

    /// Underlines `part`, which is a slice of `input`.
    pub(crate) fn underlining(message: &str, input: &str, part: &str) -> Self {
        let start = part.as_ptr().addr().wrapping_sub(input.as_ptr().addr());
        let before = input.get(..start).unwrap_or_default();
        let indent = " ".repeat(before.chars().count());
        let carets = "^".repeat(part.chars().count().max(1));
        Self::new(format!("{message}\n  {input}\n  {indent}{carets}"))
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The same as `Display`, as this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}
