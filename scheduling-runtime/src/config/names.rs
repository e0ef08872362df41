//! Which names are allowed, and which spellings mean the same.

use super::mistakes::quoted;
use crate::policy::MAX_NAME_BYTES;

/// The form under which the names of jobs, pools and profiles match.
///
/// Separators are kept, so that `user_1_23` and `user_12_3` stay two names.
pub(crate) fn name_key(name: &str) -> String {
    if name.is_ascii() {
        let fold = |byte: u8| {
            if byte == b'-' {
                '_'
            } else {
                byte.to_ascii_lowercase().into()
            }
        };
        return name.bytes().map(fold).collect();
    }
    name.to_lowercase().replace('-', "_")
}

/// The form under which a placeholder finds its value: `mail.cron` is also `MAIL_CRON`.
pub(crate) fn var_key(name: &str) -> String {
    name_key(name).replace('.', "_")
}

/// The form under which our own words match: `max_size`, `max-size`, `maxSize` or `MAX SIZE`.
pub(crate) fn word_key(word: &str) -> String {
    let letters = word
        .chars()
        .filter(|&c| !(c == '_' || c == '-' || c.is_whitespace()));
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// Checks the name of a `what`, such as a job or a pool.
pub(crate) fn check_name(what: &str, name: &str) -> Result<(), String> {
    if name.is_empty() {
        Err(format!("the {what} name is empty"))
    } else if name.len() > MAX_NAME_BYTES {
        let (shown, bytes) = (quoted(name), name.len());
        Err(format!(
            "the {what} name {shown} has {bytes} bytes; the most is {MAX_NAME_BYTES}"
        ))
    } else if name.contains(char::is_control) {
        Err(format!(
            "the {what} name {} holds a control character",
            quoted(name)
        ))
    } else {
        Ok(())
    }
}
