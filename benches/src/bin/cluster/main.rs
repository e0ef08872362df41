//! Cluster jobs on each store, with three replicas as real processes.
//!
//! ```sh
//! cargo build --release --manifest-path benches/Cargo.toml --features cluster --bin cluster
//! scripts/test-servers benches/target/release/cluster
//! ```
//!
//! Arguments such as `postgres burst` pick stores and measures. It prints
//! `<store>.<measure>.<figure> <number>` lines, and fails if a firing is doubled or lost.

mod fleet;
mod measures;
mod replica;

use std::env;

use scheduling::BoxError;

use measures::MEASURES;

const STORES: [&str; 5] = ["postgres", "pgbouncer", "mysql", "redis", "sqlite"];

fn main() -> Result<(), BoxError> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["replica", url, app, schedule, jobs] = arguments[..] {
        return replica::run(url, app, schedule, jobs.parse()?);
    }
    let measures = MEASURES.map(|(name, _)| name);
    if !arguments
        .iter()
        .all(|word| STORES.contains(word) || measures.contains(word))
    {
        return Err(format!(
            "choose from {} and {}",
            STORES.join(", "),
            measures.join(", ")
        )
        .into());
    }
    let is_chosen = |name, among: &[&str]| {
        arguments.contains(&name) || !arguments.iter().any(|word| among.contains(word))
    };
    for store in STORES.into_iter().filter(|store| is_chosen(store, &STORES)) {
        for (name, measure) in MEASURES
            .into_iter()
            .filter(|(name, _)| is_chosen(name, &measures))
        {
            for (figure, value) in measure(&url(store)?)? {
                scheduling_benches::report(&format!("{store}.{name}.{figure}"), value);
            }
        }
    }
    Ok(())
}

fn url(store: &str) -> Result<String, BoxError> {
    let variable = |name: &str| {
        env::var(format!("SCHEDULING_TEST_{name}"))
            .map_err(|_| "run this through scripts/test-servers")
    };
    Ok(match store {
        "sqlite" => format!("sqlite:{}/bench.db", variable("SERVERS")?),
        server => variable(&server.to_uppercase())?,
    })
}
