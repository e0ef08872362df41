//! The error handler, listeners, callbacks and decorators.

use std::cell::Cell;

use scheduling::{Event, Job, PoolConfig, TaskError, Trigger, async_task, runtime};

use crate::support::{App, Gate, Log, NOON, at, secs, yearly};

fn failing_every_second() -> Job {
    Job::blocking("job", Trigger::fixed_rate(secs(1)), |_| {
        Err("no paper".into())
    })
}

#[test]
fn hooks_that_panic_harm_no_schedule_and_no_other_hook() {
    let builder = runtime::builder()
        .on_error(|_| panic!("in the handler"))
        .on_event(|_| panic!("in the listener"));
    let app = App::starting(NOON, builder);
    let job = app.schedule(failing_every_second()).unwrap();
    app.pass(secs(2));
    let count = |text: &str| {
        app.reported()
            .iter()
            .filter(|failure| failure.contains(text))
            .count()
    };
    assert_eq!(
        (
            job.status().unwrap().runs,
            count("no paper"),
            count("in the listener")
        ),
        (3, 3, 6)
    );
}

#[test]
fn hooks_and_callbacks_that_block_harm_no_schedule_and_no_pool() {
    let gate = Gate::default();
    let (handler, listener, callback) = (gate.clone(), gate.clone(), gate.clone());
    let builder = runtime::builder()
        .only([])
        .on_error(move |_| handler.pass())
        .on_event(move |_| listener.pass());
    let app = builder
        .pool("work", PoolConfig::new().max_size(1))
        .start_test(at(NOON))
        .unwrap();
    let pool = app.pool("work").unwrap();
    pool.spawn(async {}).on_complete(move |_| callback.pass());
    let job = app.schedule(failing_every_second().pool("work")).unwrap();
    app.advance(secs(5)).wait();
    gate.await_arrivals(3);
    assert_eq!(
        (job.status().unwrap().runs, pool.spawn(async { 7 }).wait()),
        (6, Ok(7))
    );
    gate.open();
}

#[test]
fn a_callback_gets_the_result_whenever_it_is_set_and_its_panic_is_reported() {
    let ((app, pool), results) = (App::with_pool(PoolConfig::new()), Log::new());
    let (early, late, gate) = (results.clone(), results.clone(), Gate::default());
    let pass = gate.passer();
    pool.spawn_blocking(move || (pass(), 1).1)
        .on_complete(move |result| early.push(result));
    gate.open();
    let finished = pool.spawn_blocking(|| -> u32 { panic!("boom") });
    app.pass(secs(0));
    finished.on_complete(move |result| late.push(result));
    pool.spawn(async {})
        .on_complete(|_| panic!("in the callback"));
    assert_eq!(
        app.reported(),
        ["hook `on_complete` failed: panicked: in the callback"]
    );
    assert_eq!(
        results.all(),
        [Ok(1), Err(TaskError::Panicked("boom".to_owned()))]
    );
}

#[test]
fn a_listener_hears_a_jobs_story_in_order() {
    let app = App::new();
    let (job, _) = app.add(Trigger::fixed_rate(secs(2)), secs(3), |job| job);
    app.pass(secs(3));
    job.pause().wait().unwrap();
    app.pass(secs(3));
    job.cancel();
    app.pass(secs(0));
    let kind = |event: &Event| {
        format!("{event:?}")
            .chars()
            .take_while(char::is_ascii_alphabetic)
            .collect::<String>()
    };
    let story: Vec<_> = app.events.all().iter().map(kind).collect();
    assert_eq!(
        story,
        ["Started", "Ended", "Started", "Paused", "Ended", "Removed"]
    );
}

#[test]
fn the_handler_can_downcast_the_bodys_error() {
    let kinds = Log::new();
    let log = kinds.clone();
    let builder = runtime::builder().on_error(move |failure| {
        log.push((
            failure.error.downcast_ref().map(std::io::Error::kind),
            failure.due,
        ))
    });
    let app = App::starting(NOON, builder);
    let job = Job::blocking("job", yearly(), |_| {
        Err(std::io::Error::from(std::io::ErrorKind::NotFound))?
    });
    app.schedule(job).unwrap().run_now().wait().unwrap();
    app.pass(secs(0));
    assert_eq!(
        kinds.all(),
        [(Some(std::io::ErrorKind::NotFound), Some(at(NOON)))]
    );
}

thread_local! {
    static USER: Cell<u32> = const { Cell::new(0) };
}

tokio::task_local! {
    static TENANT: u32;
}

#[async_task]
async fn who() -> [(u32, u32); 2] {
    let before = (USER.get(), TENANT.get());
    tokio::task::yield_now().await;
    [before, (USER.get(), TENANT.get())]
}

#[test]
fn decorators_carry_thread_locals_and_task_locals_across_awaits() {
    let builder = runtime::builder().decorator(
        || TENANT.get(),
        |tenant, body| TENANT.sync_scope(*tenant, body),
    );
    let builder = builder.decorator(
        || USER.get(),
        |user, body| {
            let outer = USER.replace(*user);
            body();
            USER.set(outer);
        },
    );
    let _app = App::starting(NOON, builder);
    USER.set(7);
    assert_eq!(TENANT.sync_scope(42, who).wait(), Ok([(7, 42); 2]));
}

#[test]
fn a_body_never_runs_without_its_context() {
    let panics = runtime::builder().decorator(|| panic!("no tenant"), |(), body| body());
    let forgets = runtime::builder().decorator(|| (), |(), _| {});
    for (builder, cause) in [
        (panics, "no tenant"),
        (forgets, "a decorator did not run the body"),
    ] {
        let app = App::starting(NOON, builder);
        assert_eq!(who().wait(), Err(TaskError::Panicked(cause.to_owned())));
        let job = app.schedule(failing_every_second()).unwrap();
        app.pass(secs(1));
        assert_eq!(
            (
                job.status().unwrap().failures,
                app.reported()[1].contains(cause)
            ),
            (2, true)
        );
    }
}
