//! The Rust peers: `peers <peer> <measure> <size> [kind]`.

mod cron_crates;
mod cron_scheduler;
mod sleep_loops;

use scheduling_benches::tasks::{self, Caller};
use scheduling_benches::{Request, process};
use tokio::task::{spawn, spawn_blocking};

fn main() {
    let mut arguments = std::env::args().skip(1);
    let peer = arguments.next().expect("the first argument is the peer");
    let request = Request::parse(arguments);
    let caller = caller(&peer);
    match (&*peer, &*request.measure) {
        (_, "next") => cron_crates::find_next_firings(&peer, &request),
        ("tokio-cron-scheduler", _) => cron_scheduler::take(&caller, &request),
        (_, "ticker" | "crowd" | "add" | "wake-ups") => sleep_loops::take(&caller, &request),
        _ => submit(&caller, &request),
    }
    process::exit()
}

/// tokio has two settings that can make it faster, and each is a peer of its own.
fn caller(peer: &str) -> Caller {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    if peer == "few-blocking-threads" {
        let cores = std::thread::available_parallelism().expect("the cores can be counted");
        builder.max_blocking_threads(cores.get());
    }
    Caller {
        runtime: builder.enable_all().build().expect("tokio starts"),
        on_worker: matches!(peer, "from-worker" | "tokio-cron-scheduler"),
    }
}

fn submit(caller: &Caller, request: &Request) {
    match &*request.kind {
        "fn" => caller.measure(request, |id| spawn_blocking(move || tasks::mark(id))),
        "text" => caller.measure(request, |id| {
            let text = tasks::text(id);
            spawn_blocking(move || tasks::digest(id, text))
        }),
        "ready" => caller.measure(request, |id| spawn(async move { tasks::mark(id) })),
        "suspends" => caller.measure(request, |id| spawn(tasks::suspend(id))),
        "naps" => caller.measure(request, |id| spawn(tasks::nap(id))),
        _ => request.unknown(),
    }
}
