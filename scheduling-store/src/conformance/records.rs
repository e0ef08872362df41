//! The rules that one caller can test alone.

use scheduling_runtime::BoxError;

use super::probe::{Probe, keys, swap};

const MAX_NAME_BYTES: usize = 255;
const MAX_DATA_BYTES: usize = 64 * 1024;
const MAX_BATCH: usize = 1000;

/// Names that collations, padding, quoting, patterns or number parsing would confuse.
const TRICKY_NAMES: &[&str] = &[
    "job",
    "JOB",
    "job ",
    " job",
    "j_b",
    "j%",
    "j*",
    "jöb",
    "jo\u{308}b",
    "ss",
    "ß",
    "請求書",
    "счёт",
    "🙂",
    "🙃",
    "it's",
    "\"",
    "\\",
    "\\\\",
    "`",
    "'); --",
    "?",
    "$1",
    "{a,b}",
    "a:b",
    "a\r\nb",
    "NULL",
    "1",
    "01",
    "1.0",
];

pub(super) async fn versions(probe: &Probe) -> Result<(), BoxError> {
    probe.swap_and_verify(&[], &[]).await?;
    for (expected, data, wins) in [
        (1, "there is no record yet", false),
        (0, "made", true),
        (0, "made twice", false),
        (2, "too new", false),
        (1, "same", true),
        (1, "same", false),
        (2, "same", true),
        (3 + (1 << 32), "equal only in 32 bits", false),
    ] {
        probe
            .swap_and_verify(&[swap("versions", expected, data)], &[wins])
            .await?;
    }
    Ok(())
}

pub(super) async fn full_batch(probe: &Probe) -> Result<(), BoxError> {
    let mut keys = keys("batch", MAX_BATCH);
    keys.reverse();
    let mut versions = vec![0; MAX_BATCH];
    // Each round mixes new records, changed ones and lost races in another pattern.
    for stride in [2, 3, 5] {
        let wins: Vec<bool> = (0..MAX_BATCH).map(|place| place % stride != 0).collect();
        let mut swaps = Vec::new();
        for ((key, version), &wins) in keys.iter().zip(&mut versions).zip(&wins) {
            let expected = if wins { *version } else { *version ^ 1 };
            swaps.push(swap(key, expected, format!("{stride} {key}")));
            *version += u64::from(wins);
        }
        probe.swap_and_verify(&swaps, &wins).await?;
    }
    Ok(())
}

pub(super) async fn names(probe: &Probe) -> Result<(), BoxError> {
    // Each name is made by a call of its own, which loses if the store takes it for an earlier one.
    let make = async |probe: &Probe, key: &str| {
        let made = probe.swap_and_verify(&[swap(key, 0, key)], &[true]).await;
        made.map_err(|cause| format!("in application {:?}, {cause}", probe.app))
    };
    for name in TRICKY_NAMES {
        make(probe, name).await?;
        make(&probe.neighbour(name), "job").await?;
    }
    let together: Vec<_> = TRICKY_NAMES
        .iter()
        .map(|name| swap(name, 1, *name))
        .collect();
    probe
        .swap_and_verify(&together, &vec![true; together.len()])
        .await?;

    for separator in ["", ":", "/", ".", "|", "-", "_", " "] {
        make(&probe.neighbour(&format!("a{separator}b")), "c").await?;
        make(&probe.neighbour("a"), &format!("b{separator}c")).await?;
    }
    for last_of_app in ["y", "z"] {
        let padding = "x".repeat(MAX_NAME_BYTES - probe.app.len() - 1);
        for last_of_key in ["y", "z"] {
            let key = "é".repeat(MAX_NAME_BYTES / 2) + last_of_key;
            make(&probe.neighbour(&format!("{padding}{last_of_app}")), &key).await?;
        }
    }
    Ok(())
}

pub(super) async fn data(probe: &Probe) -> Result<(), BoxError> {
    let every_byte = || (0..=u8::MAX).cycle();
    let mut samples = vec![
        vec![],
        vec![0],
        b"7:7 ".to_vec(),
        every_byte().take(256).collect(),
    ];
    // Enough of the largest to outgrow a request that a server takes by default.
    samples.extend((0..160).map(|skip| every_byte().skip(skip).take(MAX_DATA_BYTES).collect()));
    let keys = keys("data", samples.len());
    let swaps: Vec<_> = keys
        .iter()
        .zip(samples)
        .map(|(key, data)| swap(key, 0, data))
        .collect();
    probe
        .swap_and_verify(&swaps, &vec![true; swaps.len()])
        .await?;
    probe
        .swap_and_verify(&[swap(&keys[keys.len() - 1], 1, "")], &[true])
        .await
}
