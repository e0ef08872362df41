//! A 10:00 reminder in each user's own zone, for 100,000 users who are added at run time.
//!
//! ```sh
//! cargo run --example reminders
//! ```

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use scheduling::time::{Cron, Timestamp, Zone};
use scheduling::{BoxError, Error, Job, JobHandle, Runtime, Trigger, runtime};

const USERS: usize = 100_000;
const ZONES: [&str; 5] = [
    "Pacific/Auckland",
    "Asia/Kolkata",
    "Europe/Warsaw",
    "America/Sao_Paulo",
    "America/Denver",
];

/// How many reminders were sent, by time and zone.
type Outbox = Arc<Mutex<BTreeMap<(Timestamp, String), u32>>>;

/// What a service calls when a user signs up, and for each stored user when it starts.
fn add_reminder(
    app: &Runtime,
    user: usize,
    (at_ten, zone): (Cron, Zone),
    outbox: Outbox,
) -> Result<JobHandle, Error> {
    let trigger = Trigger::cron(at_ten, zone.clone());
    app.schedule(Job::new(
        format!("reminder-{user}"),
        trigger,
        |run| async move {
            let mut sent = outbox.lock().map_err(|error| error.to_string())?;
            *sent.entry((run.due(), zone.to_string())).or_default() += 1;
            Ok(())
        },
    ))
}

fn main() -> Result<(), BoxError> {
    // A service calls `start()`. The test clock lets this program show a whole day at once.
    let app = runtime::builder()
        .only([]) // No annotated job is expected.
        .start_test("2027-06-01T00:00:00Z".parse()?)?;

    let at_ten: Cron = "0 0 10 * * *".parse()?;
    let outbox = Outbox::default();
    for (user, zone) in (0..USERS).zip(ZONES.iter().cycle()) {
        add_reminder(
            &app,
            user,
            (at_ten.clone(), zone.parse()?),
            Arc::clone(&outbox),
        )?;
    }

    // One user in Auckland leaves.
    app.job("reminder-0").ok_or("the job is missing")?.cancel();

    app.advance(Duration::from_hours(24)).wait();
    for ((due, zone), count) in outbox.lock().map_err(|error| error.to_string())?.iter() {
        println!("{due}: {count} reminders in {zone}");
    }
    Ok(())
}
