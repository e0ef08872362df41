//! `cargo run --release --example soak -- [count] [seed] [seconds]`
//!
//! Puts `count` tasks and firings (ten million) through one runtime, with random panics, cancels,
//! timeouts, retries, nested waits, resizes, reloads and pauses, and shuts down under load. It fails
//! unless each is accounted for exactly once, and memory, threads and descriptors level off.
//!
//! The seed fixes the choices, though not how threads interleave. After `seconds` (600) it adds no
//! more work.

mod chaos;
mod jobs;
mod ledger;
mod tasks;
mod usage;

use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use scheduling::{BoxError, Runtime, runtime};

use chaos::Chaos;
use ledger::LEDGER;
use usage::Usage;

const CALLERS: u64 = 3;
const SAMPLES: u64 = 20;
/// With no headway for this long, something hangs.
const PATIENCE: Duration = Duration::from_secs(60);

fn main() -> Result<(), BoxError> {
    let argument = |index, default| {
        std::env::args().nth(index).map_or(Ok(default), |text| {
            text.parse().map_err(|_| {
                format!("`{text}` is no whole number; the arguments are count, seed and seconds")
            })
        })
    };
    let seed = argument(2, fastrand::u64(..1_000_000))?;
    soak(
        argument(1, 10_000_000)?,
        seed,
        Duration::from_secs(argument(3, 600)?),
    )
}

fn soak(count: u64, seed: u64, time: Duration) -> Result<(), BoxError> {
    println!("{count} tasks and firings, seed {seed}");
    keep_quiet();
    let (began, mut rng) = (Instant::now(), Rng::with_seed(seed));
    let mut chaos = Chaos::new(rng.fork())?;
    let app = runtime::builder()
        .on_error(|failure| LEDGER.note_failure(failure))
        .on_event(jobs::note_event)
        .start()?;
    watch_for_a_hang(app.clone());
    let metronome = jobs::Metronome::start(&app)?;

    let goes_on = || LEDGER.opened() < count && began.elapsed() < time && LEDGER.is_sound();
    let mut samples = Vec::new();
    thread::scope(|scope| {
        for _ in 0..CALLERS {
            let (app, mut rng) = (&app, rng.fork());
            scope.spawn(move || {
                while goes_on() {
                    call(app, &mut rng);
                }
            });
        }
        while goes_on() {
            thread::sleep(Duration::from_millis(5));
            chaos
                .strike(&app)
                .unwrap_or_else(|error| LEDGER.fault(error));
            if LEDGER.opened() > count / SAMPLES * samples.len() as u64 {
                samples.extend(
                    Usage::now().inspect(|usage| println!("{:>10} {usage}", LEDGER.opened())),
                );
            }
        }
    });

    let beats = metronome.stop()?;
    let report = app.shutdown().wait();
    LEDGER.expect(report.is_clean(), || format!("shutdown: {report}"));
    jobs::audit(&app, beats);
    LEDGER.audit(PATIENCE);
    usage::audit(&samples);
    println!("{}\n{chaos}, in {:.1?}", *LEDGER, began.elapsed());
    LEDGER.verdict()
}

fn call(app: &Runtime, rng: &mut Rng) {
    if LEDGER.is_backed_up() {
        thread::sleep(Duration::from_micros(200));
    } else if rng.u8(..10) == 0 {
        jobs::add_one_shot(app, rng);
    } else {
        tasks::call(app, rng);
    }
}

/// The failures are meant, so neither the panic hook nor the log shows them.
fn keep_quiet() {
    let show = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.payload_as_str() != Some(tasks::MEANT) {
            show(panic);
            LEDGER.fault(panic);
        }
    }));
    let log = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN);
    log.with_writer(std::io::sink).init();
}

fn watch_for_a_hang(app: Runtime) {
    thread::spawn(move || {
        let mut before = None;
        while before.replace(LEDGER.opened()) != Some(LEDGER.opened()) {
            thread::sleep(PATIENCE);
        }
        if !app.health().stopping {
            eprintln!("it hangs\n{}\n{:#?}", *LEDGER, app.pools());
            std::process::abort();
        }
    });
}

#[test]
fn a_short_soak_accounts_for_everything() -> Result<(), BoxError> {
    soak(100_000, 1, PATIENCE)
}
