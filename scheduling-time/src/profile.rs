//! Spring's expressions over profiles: `prod`, `!test`, `prod & (eu | us)`.

const OPERATORS: [char; 6] = ['!', '&', '|', ',', '(', ')'];
const MAX_DEPTH: usize = 32;

/// Whether `expression` holds, where `is_active` tells that of each name. A comma is an `|`.
///
/// ```
/// use scheduling_time::profile::evaluate;
///
/// assert_eq!(evaluate("prod & !(eu | us)", |name| name == "prod"), Ok(true));
/// assert!(evaluate("prod & eu | us", |_| true).is_err());
/// ```
///
/// # Errors
///
/// With the cause, if the expression is malformed. That does not depend on `is_active`.
pub fn evaluate(expression: &str, is_active: impl Fn(&str) -> bool) -> Result<bool, &'static str> {
    let mut parser = Parser {
        rest: expression,
        is_active: &is_active,
    };
    let holds = parser.group(0)?;
    match parser.rest.trim() {
        "" => Ok(holds),
        _ => Err("expected `&` or `|` between profiles"),
    }
}

fn ends_a_name(character: char) -> bool {
    character.is_whitespace() || OPERATORS.contains(&character)
}

struct Parser<'a> {
    rest: &'a str,
    is_active: &'a dyn Fn(&str) -> bool,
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
        if name.is_empty() {
            return Err("a profile's name is missing");
        }
        Ok((self.is_active)(name))
    }
}
