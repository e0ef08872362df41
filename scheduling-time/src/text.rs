//! Turns text as people type and paste it into the text that they meant.

use std::borrow::Cow;

use crate::error::ParseError;

/// Checks the length of `input`, then trims it, makes every run of spacing one plain space and
/// every dash a hyphen, and drops invisible characters.
///
/// Control characters become U+FFFD, so the result is safe to quote in a message.
pub(crate) fn tidy<'a>(
    input: &'a str,
    what: &str,
    max_bytes: usize,
) -> Result<Cow<'a, str>, ParseError> {
    if input.len() > max_bytes {
        return Err(ParseError::new(format!(
            "the {what} is {} bytes long; the limit is {max_bytes}",
            input.len()
        )));
    }
    let tidied = if is_tidy(input) {
        Cow::Borrowed(input)
    } else {
        let plain: String = input.chars().filter_map(plain_form).collect();
        Cow::Owned(plain.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    if tidied.starts_with(['"', '\'', '“', '‘']) {
        return Err(ParseError::new(format!(
            "the {what} `{tidied}` has quotes as part of its value; remove them"
        )));
    }
    Ok(tidied)
}

fn is_tidy(input: &str) -> bool {
    let mut previous = b' ';
    for byte in input.bytes() {
        if !byte.is_ascii_graphic() && (byte != b' ' || previous == b' ') {
            return false;
        }
        previous = byte;
    }
    previous != b' '
}

fn plain_form(character: char) -> Option<char> {
    match character {
        // Zero-width characters, marks of writing direction and the byte order mark.
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => None,
        '\u{feff}' => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        _ if character.is_control() && !character.is_whitespace() => Some('\u{fffd}'),
        _ => Some(character),
    }
}

/// Reads ASCII digits and nothing else. A number too large for the type saturates.
pub(crate) fn number(digits: &str) -> Option<u32> {
    if digits.is_empty() {
        return None;
    }
    digits.bytes().try_fold(0_u32, |total, byte| {
        let digit = char::from(byte).to_digit(10)?;
        Some(total.saturating_mul(10).saturating_add(digit))
    })
}

pub(crate) fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}
