//! Errors and panics as text.

use std::any::Any;
use std::fmt::Write;

const MAX_ERROR_BYTES: usize = 4096;

/// An error and its sources on one line, cut at 4 KiB.
pub(crate) fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut text = error.to_string();
    let causes = std::iter::successors(error.source(), |cause| cause.source());
    for cause in causes.take(32).map(ToString::to_string) {
        // Many errors print their source themselves.
        if !text.ends_with(&cause) {
            let _ = write!(text, ": {cause}");
        }
    }
    text.truncate(text.floor_char_boundary(MAX_ERROR_BYTES));
    text
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("a value that is not text").to_owned()
}

/// Escapes control characters, so that a user's text can't forge a line of a log.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}
