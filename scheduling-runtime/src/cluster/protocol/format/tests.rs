//! The format, byte for byte.

use super::*;

const GOLDEN: &str = "\
scheduling 1
last 42 2027-03-01T09:01:00Z
schedule 2027-03-01T09:01:00.002Z -
paused false -
busy 2027-03-01T09:00:00Z 2027-03-01T08:59:01.5Z
trigger 5f0c6d1e22b7a9c4 2027-03-01T09:01:00Z 2027-03-01T09:02:00Z
off 2027-03-01T09:01:00.002Z
unrun - 2027-03-01T08:00:00Z
early 2027-03-01T11:00:00Z 2027-03-01T11:05:00Z
owed 2027-03-01T09:01:00Z 0
claim 2027-03-01T09:00:00Z 0 2027-03-01T09:00:00.001Z 2027-03-01T09:01:30.003Z 9be1 false web-2:7
run 2027-03-01T08:59:00Z 7a 2027-03-01T08:59:00.004Z 1496000 41 2 failed web-1:7 100%25%20zły%0a
end
";

fn at(time: &str) -> Timestamp {
    format!("2027-03-01T{time}Z").parse().unwrap()
}

#[test]
fn format_1_never_changes() {
    let record = JobRecord {
        fence: 42,
        latest: at("09:01:00"),
        served: at("09:01:00.002"),
        busy_from: at("09:00:00"),
        ended: at("08:59:01.5"),
        cursors: vec![Cursor {
            trigger: 0x5f0c_6d1e_22b7_a9c4,
            passed: at("09:01:00"),
            next: Some(at("09:02:00")),
        }],
        withdrawn: Some(at("09:01:00.002")),
        unrun: Some(Span {
            first: NEVER,
            last: at("08:00:00"),
        }),
        early: vec![Span {
            first: at("11:00:00"),
            last: at("11:05:00"),
        }],
        owed: vec![Owed {
            due: at("09:01:00"),
            request: 0,
        }],
        claim: Some(Claim {
            holder: 0x9be1,
            replica: "web-2:7".into(),
            run: Owed {
                due: at("09:00:00"),
                request: 0,
            },
            started: at("09:00:00.001"),
            lease_end: at("09:01:30.003"),
            abandoned: false,
        }),
        runs: vec![PastRun {
            fence: 41,
            run: Owed {
                due: at("08:59:00"),
                request: 0x7a,
            },
            started: at("08:59:00.004"),
            duration: Duration::from_millis(1496),
            attempts: 2,
            outcome: Outcome::Failed,
            replica: "web-1:7".into(),
            error: Some("100% zły\n".into()),
        }],
        ..JobRecord::BLANK
    };
    assert_eq!(String::from_utf8(encode(&record)).unwrap(), GOLDEN);
    assert_eq!(decode(GOLDEN.as_bytes()), Ok(record));
}

#[test]
fn a_record_cut_anywhere_is_corrupt() {
    for length in 0..GOLDEN.len() - 1 {
        let cut = decode(&GOLDEN.as_bytes()[..length]);
        assert!(
            matches!(cut, Err(Unreadable::Corrupt { .. })),
            "{length}: {cut:?}"
        );
    }
}

#[test]
fn a_changed_byte_is_refused_or_read_steadily() {
    for place in 0..GOLDEN.len() {
        for byte in *b"\0\n %-9f\xff" {
            let mut data = GOLDEN.as_bytes().to_vec();
            data[place] = byte;
            check_round_trip(&data);
        }
    }
}

#[test]
fn a_newer_format_is_known_by_its_first_line_alone() {
    assert_eq!(
        decode(b"scheduling 2\n\xff\xfe"),
        Err(Unreadable::Newer { format: 2 })
    );
}
