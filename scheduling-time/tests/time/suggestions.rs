use scheduling_time::did_you_mean;

#[test]
fn finds_near_misses_and_nothing_else() {
    let keys = [
        "cron",
        "zone",
        "pool",
        "fixed_rate",
        "fixed_delay",
        "initial_delay",
        "żółw",
    ];
    for (word, meant) in [
        ("fixedRate", Some("fixed_rate")),
        ("FIXED-DELAY", Some("fixed_delay")),
        ("intial_dealy", Some("initial_delay")),
        ("pools", Some("pool")),
        ("znoe", Some("zone")),
        ("ŻÓŁW", Some("żółw")),
        ("name", None),
        ("x", None),
        ("", None),
    ] {
        assert_eq!(did_you_mean(word, keys), meant, "{word}");
    }
    assert_eq!(did_you_mean("cron", []), None);
}
