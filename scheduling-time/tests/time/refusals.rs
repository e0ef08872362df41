use scheduling_time::Cron;

fn refusal(expression: &str) -> String {
    expression.parse::<Cron>().unwrap_err().to_string()
}

#[test]
fn the_faulty_part_is_underlined_in_the_tidied_text() {
    assert_eq!(
        refusal(" 0\u{a0}0   25 * * MON-FRI"),
        "hour `25` is outside 0-23\n  0 0 25 * * MON-FRI\n      ^^"
    );
    assert_eq!(
        refusal("0 0 é * * *"),
        "hour `é` is not a number from 0 to 23\n  0 0 é * * *\n      ^"
    );
}

#[test]
fn each_refusal_gives_the_likely_fix() {
    for (expression, fix) in [
        ("9 12 * * *", r#"put the second first: "0 9 12 * * *""#),
        ("9 12 1 * MON", "must both match; in a crontab, either does"),
        ("0 0 12 * * ? 2025", r#"no year field: "0 0 12 * * ?""#),
        ("0 0 12 ? * 2-6 *", "here weekday 1 is Monday"),
        ("0 0 12 * * MON, FRI", r#""0 0 12 * * MON,FRI""#),
        ("CRON_TZ=UTC 0 12 * * *", "give it separately"),
        ("\"0 0 12 * * *\"", "remove them"),
        ("daily", "did you mean `@daily`?"),
        ("@dialy", "did you mean `@daily`?"),
        ("@every 90s", r#"fixed_rate = "90s""#),
        ("0 */90 * * * *", r#"fixed_rate = "90m""#),
        ("0 0 22-2 * * *", "`22-23,0-2`"),
        ("0 0 0 * NOV-JAN *", "`NOV-DEC,JAN`"),
        ("0 0 0 * * FRI-TUE", "`FRI-SUN,MON-TUE`"),
        ("0 0 0 * * 6-0", "`SAT-SUN`"),
        ("0 0 24 * * *", "midnight is `0`"),
        ("0 /5 * * * *", "`*/5`"),
        ("0 0 0 * * THURS", "did you mean `THU`?"),
        (
            "0 0 0 * MON *",
            "is a weekday, but stands in the month field",
        ),
        ("0 0 0 * * L", "`FRIL`"),
        ("0 0 0 * * 1#6", "from 1 to 5"),
        ("0 0 0 31 2 *", "can never fire: month `2` has no day `31`"),
        (
            "0 0 0 LW * SAT",
            "can never fire: day `LW` never falls on weekday `SAT`",
        ),
    ] {
        let message = refusal(expression);
        assert!(message.contains(fix), "{expression}: {message}");
    }
}
