//! One pool's trouble is its own.

use scheduling::{Job, JobContext, PoolConfig, State, runtime, scheduled};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::{App, Gate, NOON, at, cron, secs};

#[scheduled(cron = "0 0 11 * * *", zone = "UTC")]
fn blocks(gate: State<Gate>) {
    gate.pass();
}

#[scheduled(cron = "0 0 11 * * *", zone = "UTC")]
async fn blocks_in_async(gate: State<Gate>) {
    gate.pass();
}

#[scheduled(cron = "0 0 11 * * *", zone = "UTC")]
async fn punctual(gate: State<Gate>, run: JobContext) {
    gate.await_arrivals(2);
    assert_eq!(run.now(), run.due());
    gate.open();
}

#[test]
fn jobs_that_block_their_threads_hold_up_no_other() {
    let builder =
        runtime::builder()
            .state(Gate::default())
            .only(["blocks", "blocks_in_async", "punctual"]);
    let app = builder.start_test(at("2024-06-03T10:59:59Z")).unwrap();
    app.advance(secs(1)).wait();
    for job in app.snapshot().jobs {
        assert_eq!(
            (job.runs, job.failures, job.history[0].lateness(), &job.pool),
            (1, 0, secs(0), &job.name)
        );
    }
}

#[test]
fn jobs_that_share_a_pool_start_together_though_they_block() {
    let (app, together) = (App::new(), std::sync::Arc::new(std::sync::Barrier::new(8)));
    for number in 0..8 {
        let together = together.clone();
        let body = move |_| async move {
            together.wait();
            Ok(())
        };
        app.schedule(Job::new(
            format!("job-{number}"),
            cron("1 0 12 * * *", "UTC"),
            body,
        ))
        .unwrap();
    }
    app.pass(secs(1));
    assert_eq!(app.recent_runs().len(), 8);
}

async fn connect() -> std::io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let client = TcpStream::connect(listener.local_addr()?).await?;
    Ok((client, listener.accept().await?.0))
}

async fn echo((mut client, mut server): (TcpStream, TcpStream)) -> (TcpStream, TcpStream) {
    let (read, written) = tokio::join!(server.read_u8(), client.write_u8(7));
    assert_eq!((read.unwrap(), written.unwrap()), (7, ()));
    (client, server)
}

#[test]
fn a_connection_from_one_pool_works_in_another_whatever_the_first_does() {
    let passing = PoolConfig::new()
        .max_size(1)
        .core_size(0)
        .keep_alive(secs(0));
    let app = App::starting(
        NOON,
        runtime::builder()
            .pool("a", passing)
            .pool("b", PoolConfig::new()),
    );
    let (a, b, gate) = (
        app.pool("a").unwrap(),
        app.pool("b").unwrap(),
        Gate::default(),
    );
    let ends = a.spawn(connect()).wait().unwrap().unwrap();

    while a.status().threads > 0 {
        std::thread::yield_now();
    }
    let ends = b.spawn(echo(ends)).wait().unwrap();

    let pass = gate.passer();
    let _blocker = a.spawn(async move { pass() });
    gate.await_arrivals(1);
    let ends = b.spawn(echo(ends)).wait().unwrap();

    a.resize(4).unwrap();
    b.spawn(echo(ends)).wait().unwrap();
    gate.open();
}

#[test]
fn a_blocking_tokio_child_of_one_pool_stalls_no_timer_of_another() {
    let app = App::starting(
        NOON,
        runtime::builder()
            .pool("a", PoolConfig::new())
            .pool("b", PoolConfig::new()),
    );
    let gate = Gate::default();
    let pass = gate.passer();
    drop(
        app.pool("a")
            .unwrap()
            .spawn(async { drop(tokio::spawn(async move { pass() })) }),
    );
    gate.await_arrivals(1);
    let sleeper = app
        .pool("b")
        .unwrap()
        .spawn(async { tokio::time::sleep(std::time::Duration::from_millis(1)).await });
    assert_eq!(sleeper.wait(), Ok(()));
    gate.open();
}
