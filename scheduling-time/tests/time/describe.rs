use crate::cron;

#[test]
fn says_what_will_happen() {
    for (expression, english) in [
        ("* * * * * *", "every second"),
        ("*/10 * * * * *", "every 10 seconds"),
        ("7 * * * * *", "at second 7 of every minute"),
        ("0 * * * * *", "every minute"),
        ("0 */45 * * * *", "at minutes 0 and 45 of every hour"),
        (
            "0 5/15 * * * *",
            "at minutes 5, 20, 35 and 50 of every hour",
        ),
        ("* 0-4 * * * *", "every second, during minutes 0 to 4"),
        ("@hourly", "every hour"),
        ("0 15 */2 * * *", "every 2 hours at minute 15"),
        (
            "0 0 */5 * * *",
            "at 00:00, 05:00, 10:00, 15:00 and 20:00 every day",
        ),
        ("0 0 9-17 * * *", "every hour from 09:00 to 17:00"),
        (
            "0 */10 9-17 * * 1-5",
            "every 10 minutes, from 09:00 to 17:50, on Monday to Friday",
        ),
        ("9 17 2 * * ?", "at 02:17:09 every day"),
        ("0 0 8 * * SAT,SUN", "at 08:00, on Saturday and Sunday"),
        ("0 0 8 * JUN-AUG *", "at 08:00, in June to August"),
        (
            "0 0 8 1,22 * *",
            "at 08:00, on the 1st and 22nd of the month",
        ),
        ("0 0 8 1 */6 *", "at 08:00, on the 1st of January and July"),
        ("0 0 8 L 2 *", "at 08:00, on the last day of February"),
        (
            "0 0 8 L-1 * *",
            "at 08:00, on the 2nd-to-last day of the month",
        ),
        (
            "0 0 8 15W * *",
            "at 08:00, on the weekday nearest the 15th of the month",
        ),
        (
            "0 0 8 ? 11 THU#4",
            "at 08:00, on the fourth Thursday of November",
        ),
        (
            "0 0 8 ? 3 MON,5L",
            "at 08:00, on Monday and the last Friday of the month, in March",
        ),
        (
            "0 0 8 13 * FRI",
            "at 08:00, on the 13th of the month, if it is Friday",
        ),
    ] {
        assert_eq!(cron(expression).describe(), english, "{expression}");
    }
}
