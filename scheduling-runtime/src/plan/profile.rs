//! Which profiles are active.

use scheduling_time::profile;

use crate::config::{check_name, name_key, quoted};

/// The profile that is active while no other is, as in Spring.
const DEFAULT_PROFILE: &str = "default";

/// Whether `expression` holds.
pub(crate) fn evaluate(expression: &str, active: &[String]) -> Result<bool, String> {
    let is_active = |name: &str| match name_key(name) {
        key if active.is_empty() => key == DEFAULT_PROFILE,
        key => active.iter().any(|profile| name_key(profile) == key),
    };
    profile::evaluate(expression, is_active)
        .map_err(|cause| format!("{cause} in {}", quoted(expression)))
}

/// The names in a list of active profiles, such as `prod, cron`.
pub(super) fn names(list: &str) -> Result<Vec<String>, String> {
    let names = list
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let checked = names.map(|name| {
        if name.contains(|c: char| c.is_whitespace() || "!&|();[\"'".contains(c)) {
            return Err(format!(
                "expected names with commas between them, found {}",
                quoted(list)
            ));
        }
        check_name("profile", name).map(|()| name.to_owned())
    });
    checked.collect()
}
