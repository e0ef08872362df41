//! Profiles, and Spring's expressions over them: `prod`, `!test`, `prod & (eu | us)`.

use crate::config::{check_name, name_key, quoted};

const OPERATORS: [char; 6] = ['!', '&', '|', ',', '(', ')'];
const MAX_DEPTH: usize = 32;

/// The profile that is active while no other is, as in Spring.
const DEFAULT_PROFILE: &str = "default";

/// Whether `expression` holds. A malformed one never does.
pub(crate) fn profile_matches(expression: &str, active: &[String]) -> bool {
    evaluate(expression, active) == Ok(true)
}

/// The names in a list of active profiles, such as `prod, cron`.
pub(super) fn names(list: &str) -> Result<Vec<String>, String> {
    let names = list
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let checked = names.map(|name| {
        if name.contains(ends_a_name) || name.contains([';', '[', '"', '\'']) {
            return Err(format!(
                "expected names with commas between them, found {}",
                quoted(list)
            ));
        }
        check_name("profile", name).map(|()| name.to_owned())
    });
    checked.collect()
}

pub(super) fn evaluate(expression: &str, active: &[String]) -> Result<bool, String> {
    let mut parser = Parser {
        rest: expression,
        active,
    };
    let holds = parser.group(0).and_then(|holds| match parser.rest.trim() {
        "" => Ok(holds),
        _ => Err("expected `&` or `|` between profiles"),
    });
    holds.map_err(|cause| format!("{cause} in {}", quoted(expression)))
}

fn ends_a_name(character: char) -> bool {
    character.is_whitespace() || OPERATORS.contains(&character)
}

struct Parser<'a> {
    rest: &'a str,
    active: &'a [String],
}

impl Parser<'_> {
    fn take(&mut self, any_of: &[char]) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(any_of)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn group(&mut self, depth: usize) -> Result<bool, &'static str> {
        let mut holds = self.operand(depth)?;
        let (mut has_and, mut has_or) = (false, false);
        loop {
            if self.take(&['&']) {
                has_and = true;
                holds &= self.operand(depth)?;
            } else if self.take(&['|', ',']) {
                has_or = true;
                holds |= self.operand(depth)?;
            } else if has_and && has_or {
                return Err("`&` and `|` are mixed without parentheses");
            } else {
                return Ok(holds);
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Result<bool, &'static str> {
        if depth > MAX_DEPTH {
            return Err("the nesting is too deep");
        }
        if self.take(&['!']) {
            return self.operand(depth + 1).map(|holds| !holds);
        }
        if self.take(&['(']) {
            let holds = self.group(depth + 1)?;
            return if self.take(&[')']) {
                Ok(holds)
            } else {
                Err("a `(` has no closing `)`")
            };
        }
        let text = self.rest.trim_start();
        let (name, rest) = text.split_at(text.find(ends_a_name).unwrap_or(text.len()));
        self.rest = rest;
        match name_key(name) {
            key if key.is_empty() => Err("a profile's name is missing"),
            key if self.active.is_empty() => Ok(key == DEFAULT_PROFILE),
            key => Ok(self.active.iter().any(|profile| name_key(profile) == key)),
        }
    }
}
