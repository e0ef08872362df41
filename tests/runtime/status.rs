//! What an operator can read.

use std::time::Duration;

use scheduling::{Job, JobFilter, JobQuery, PoolConfig, Trigger};

use crate::support::{App, at, cron, hours, secs, yearly};

#[test]
fn a_status_has_the_next_runs_and_a_bounded_history() {
    let app = App::new();
    let (job, _) = app.add(cron("0 0 * * * *", "Asia/Tokyo"), secs(90), |job| job);
    app.pass(hours(10) + secs(90));
    let status = job.status().unwrap();
    assert_eq!(
        status.next_runs,
        [
            "2024-06-03T23:00Z",
            "2024-06-04T00:00Z",
            "2024-06-04T01:00Z"
        ]
        .map(at)
    );
    assert_eq!(
        (
            status.runs,
            status.history.len(),
            status.history[0].duration
        ),
        (10, 4, secs(90))
    );
    assert_eq!(status.last_success, Some(app.now()));
    assert_eq!(status.triggers[0].zone().unwrap().to_string(), "Asia/Tokyo");
}

#[test]
fn jobs_are_filtered_and_paged_by_name() {
    let app = App::new();
    for number in (0..1200).rev() {
        let body = move |_| {
            if number % 100 == 0 {
                Err("no".into())
            } else {
                Ok(())
            }
        };
        app.schedule(Job::blocking(
            format!("User-{number:04}"),
            Trigger::fixed_rate(hours(1)),
            body,
        ))
        .unwrap();
    }
    app.pass(Duration::ZERO);
    let list = |adjust: fn(&mut JobQuery)| {
        let mut query = JobQuery::default();
        query.limit = 2;
        adjust(&mut query);
        let page = app.jobs(&query);
        (
            page.total,
            page.jobs
                .iter()
                .map(|job| &job.name[5..])
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    assert_eq!(
        list(|query| query.offset = 700),
        (1200, "0700 0701".to_owned())
    );
    assert_eq!(
        list(|query| query.search = Some("uSER-11".to_owned())),
        (100, "1100 1101".to_owned())
    );
    assert_eq!(
        list(|query| query.state = Some(JobFilter::Failing)),
        (12, "0000 0100".to_owned())
    );
    assert_eq!(
        list(|query| query.offset = usize::MAX),
        (1200, String::new())
    );
}

#[test]
fn a_job_that_is_starved_for_a_minute_is_overdue() {
    let (app, _) = App::with_pool(PoolConfig::new().max_size(1));
    app.add(Trigger::at(app.now()), secs(100), |job| job.pool("work"));
    app.pass(secs(1));
    let starved = app
        .schedule(Job::blocking("starved", yearly(), |_| Ok(())).pool("work"))
        .unwrap();
    starved.run_now().wait().unwrap();
    app.pass(secs(60));
    assert!(app.health().is_ok());
    app.pass(secs(1));
    assert_eq!(
        (app.health().overdue, starved.status().unwrap().overdue),
        (vec!["starved".into()], Some(secs(61)))
    );
    app.pass(secs(60));
    assert!(app.health().is_ok());
}
