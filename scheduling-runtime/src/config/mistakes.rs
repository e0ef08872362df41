//! Gathers mistakes, so that one error tells of them all.

use std::fmt::Display;

use scheduling_time::did_you_mean;

use crate::error::Error;
use crate::report::text::one_line;

/// A file that has more than these is the wrong file.
const MAX_MISTAKES: usize = 100;
const MAX_QUOTED_BYTES: usize = 100;

#[derive(Default)]
pub(crate) struct Mistakes(Vec<String>);

impl Mistakes {
    /// `place` is a file and line, a variable, or a call of the builder.
    pub(crate) fn add(&mut self, place: impl Display, cause: impl Display) {
        if self.is_full() {
            return;
        }
        let mistake = format!("{place}: {cause}");
        // Two jobs of one name read the same config.
        if !self.0.contains(&mistake) {
            self.0.push(mistake);
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= MAX_MISTAKES
    }

    pub(crate) fn finish(self) -> Result<(), Error> {
        Error::check(self.0)
    }
}

/// A user's text in backticks, on one short line.
pub(crate) fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)];
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("`{}{cut}`", one_line(shown))
}

/// The question that ends a message about an unknown `word`, if one of `known` is close to it.
pub(crate) fn near_miss<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    did_you_mean(word, known).map(|close| format!("did you mean {}?", quoted(close)))
}
