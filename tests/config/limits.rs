//! The stated limits: what is within them works, and what is past them is refused.

use crate::support::{assert_config_refused, pool, start};

#[test]
fn config_may_have_one_mebibyte() {
    let largest = "#".repeat(1 << 20);
    assert_eq!(pool(&start(&largest), "default").max_size, 8);
    assert_config_refused(&format!("{largest}#"), &["limit of 1 MiB"]);
}

#[test]
fn a_name_may_have_200_bytes() {
    let name = "ż".repeat(100);
    assert_eq!(
        pool(&start(&format!("[pools.'{name}']")), &name).max_size,
        8
    );
    assert_config_refused(
        &format!("[pools.'{name}z']"),
        &["has 201 bytes; the most is 200"],
    );
}

#[test]
fn a_value_is_limited_before_and_after_its_placeholders() {
    let long = "x".repeat(500_000);
    for toml in [
        format!("zone = '{long}'"),
        format!("zone = '{}'\nvars.A = '{long}'", "${A}".repeat(1000)),
    ] {
        assert_config_refused(&toml, &["limit of 4096 bytes"]);
    }
}

#[test]
fn a_list_may_have_256_items() {
    let toml = format!("jobs.charge.cron = [{}]", "'@daily',".repeat(257));
    assert_config_refused(&toml, &["has 257 items; the most is 256"]);
}

#[test]
fn deep_nesting_is_refused() {
    for toml in [
        format!("zone = {}", "[".repeat(100_000)),
        format!("{}a = 1", "a.".repeat(100_000)),
    ] {
        assert_config_refused(&toml, &["bad TOML"]);
    }
}

#[test]
fn the_wrong_file_gives_a_message_of_bounded_size() {
    let toml: String = (0..20_000)
        .map(|n| format!("[jobs.unknown_{n}]\n"))
        .collect();
    assert_config_refused(&toml, &["100 mistakes"]);
}
