//! Schedules, zones and instants from the `cron` and `chrono` crates.

use scheduling::time::{from_chrono, to_chrono};
use scheduling::{BoxError, Trigger};

use crate::support::{App, hours};

#[test]
fn a_cron_crate_schedule_keeps_its_own_weekday_numbers() -> Result<(), BoxError> {
    let sundays: cron::Schedule = "0 0 9 * * 1 2024".parse()?;
    let app = App::new();
    let starts = app.starts_of(Trigger::cron(
        sundays.try_into()?,
        chrono_tz::Asia::Tokyo.try_into()?,
    ));
    app.pass(hours(24 * 7));
    let sunday: chrono::DateTime<chrono::Utc> = "2024-06-09T00:00:00Z".parse().unwrap();
    assert_eq!(starts.all(), [from_chrono(&sunday)?]);
    assert_eq!(to_chrono(starts.all()[0]), sunday);
    Ok(())
}
