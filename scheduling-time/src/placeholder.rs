//! Placeholders such as `${KEY}` and `${KEY:default}`.

use std::fmt;

/// Why a text could not be expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlaceholderError {
    /// This key has no value, and its placeholder no default.
    Missing(String),
    /// The text is wrong whatever the values are, for this reason.
    Malformed(&'static str),
}

const UNCLOSED: PlaceholderError = PlaceholderError::Malformed("a `${` has no closing `}`");

/// Replaces each placeholder with what `lookup` gives for its key, or else with its default.
///
/// A default may hold placeholders of its own. A value is taken as it is, and not expanded again.
///
/// ```
/// use scheduling_time::placeholder::expand;
///
/// let lookup = |key: &str| (key == "HOUR").then(|| "9".to_owned());
/// assert_eq!(expand("0 ${MINUTE:30} ${HOUR:12} * * *", lookup).unwrap(), "0 30 9 * * *");
/// ```
///
/// # Errors
///
/// If a placeholder is malformed, or else if one has neither a value nor a default.
pub fn expand(
    text: &str,
    mut lookup: impl FnMut(&str) -> Option<String>,
) -> Result<String, PlaceholderError> {
    let mut expanded = String::with_capacity(text.len());
    let mut missing = None;
    // The defaults that are open here, and how many of the innermost of them are not needed.
    let (mut open, mut unneeded) = (0_usize, 0_usize);
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        if let Some(inside) = rest.strip_prefix("${") {
            let (key, has_default, after) = split_key(inside)?;
            rest = after;
            let value = if unneeded == 0 {
                lookup(key)
            } else {
                Some(String::new())
            };
            if has_default {
                open += 1;
                unneeded += usize::from(value.is_some());
            } else if value.is_none() {
                missing.get_or_insert(key);
            }
            expanded.extend(value);
            continue;
        }
        rest = &rest[character.len_utf8()..];
        if character == '}' && open > 0 {
            open -= 1;
            unneeded = unneeded.saturating_sub(1);
        } else if unneeded == 0 {
            expanded.push(character);
        }
    }
    match missing {
        _ if open > 0 => Err(UNCLOSED),
        Some(key) => Err(PlaceholderError::Missing(key.to_owned())),
        None => Ok(expanded),
    }
}

/// Splits what follows a `${` into the key, whether a default follows, and the rest.
fn split_key(inside: &str) -> Result<(&str, bool, &str), PlaceholderError> {
    let end = inside.find([':', '}']).ok_or(UNCLOSED)?;
    let key = inside[..end].trim();
    if key.is_empty() {
        return Err(PlaceholderError::Malformed("a placeholder has no key"));
    }
    if key.contains(|c: char| c.is_control() || c.is_whitespace() || "${=".contains(c)) {
        return Err(PlaceholderError::Malformed(
            "a placeholder's key holds a space, `$`, `{`, `=` or a control character",
        ));
    }
    Ok((key, inside[end..].starts_with(':'), &inside[end + 1..]))
}

impl fmt::Display for PlaceholderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(key) => write!(
                f,
                "`{key}` has no value; set it in the environment or under [vars] in config, \
                 or give a default: `${{{key}:default}}`"
            ),
            Self::Malformed(cause) => write!(f, "{cause}; write `${{KEY}}` or `${{KEY:default}}`"),
        }
    }
}

impl std::error::Error for PlaceholderError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Result<String, PlaceholderError> {
        expand(text, |key| match key {
            "SET" => Some("value".to_owned()),
            "SELF" => Some("${SELF}".to_owned()),
            _ => None,
        })
    }

    #[test]
    fn takes_the_value_or_else_the_default() {
        for (text, expected) in [
            ("plain $ { } żółć", "plain $ { } żółć"),
            ("${SET}", "value"),
            ("${ SET :other}!", "value!"),
            ("${UNSET:+05:30}", "+05:30"),
            ("${UNSET:}", ""),
            ("${UNSET:-}", "-"),
            ("${UNSET:${SET:x}y}z", "valueyz"),
            ("${UNSET:${UNSET:x}}", "x"),
            ("${SET:a${UNSET}b${UNSET:c}d}e", "valuee"),
            ("${SELF}", "${SELF}"),
        ] {
            assert_eq!(expanded(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn names_the_first_missing_key() {
        assert_eq!(
            expanded("${A:${B}} ${C}"),
            Err(PlaceholderError::Missing("B".to_owned()))
        );
    }

    #[test]
    fn a_malformed_text_is_refused_whatever_the_values() {
        for text in [
            "${",
            "${SET",
            "${SET:x",
            "${}",
            "${:x}",
            "${A${B}}",
            "${A} ${",
            "${SET:${}}",
        ] {
            assert!(
                matches!(expanded(text), Err(PlaceholderError::Malformed(_))),
                "{text}"
            );
        }
    }

    #[test]
    fn deep_nesting_needs_no_stack() {
        let text = format!("{}x{}", "${A:".repeat(100_000), "}".repeat(100_000));
        assert_eq!(expanded(&text).as_deref(), Ok("x"));
    }
}
