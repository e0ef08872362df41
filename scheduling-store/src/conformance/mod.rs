//! Tests that a [`Store`] keeps the promises on which "once across replicas" rests.

mod probe;
mod races;
mod records;

use std::time::Duration;
use std::{fmt, io};

use scheduling_runtime::store::Store;
use scheduling_runtime::{BoxError, Pending};

use probe::Probe;

/// How long one rule may take before the store counts as stuck.
const PATIENCE: Duration = Duration::from_secs(120);

/// Checks every rule of [`Store`]: versions, order, names and data at their limits, full batches,
/// racing and dropped calls, and the clock.
///
/// It leaves some megabytes of records under application names that start with `conformance-`, so
/// give it a throwaway database.
///
/// ```no_run
/// # fn main() -> Result<(), scheduling::BoxError> {
/// # let my_store = scheduling::store::connect("sqlite:throwaway.db").wait()?;
/// scheduling::store::conformance::check(my_store).wait()?;
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// With every rule that the store broke.
pub fn check(store: impl Store) -> Pending<Result<(), Violations>> {
    Pending::spawn(async move {
        let probe = Probe::new(store);
        let results = [
            rule(
                "a swap writes only the expected version",
                records::versions(&probe),
            )
            .await,
            rule(
                "a full batch is answered in order",
                records::full_batch(&probe),
            )
            .await,
            rule("names are compared byte for byte", records::names(&probe)).await,
            rule("data comes back intact", records::data(&probe)).await,
            rule(
                "one of several racing swaps wins",
                races::one_winner(&probe),
            )
            .await,
            rule(
                "overlapping batches lose no write",
                races::overlapping_batches(&probe),
            )
            .await,
            rule("a dropped call does no harm", races::dropped_calls(&probe)).await,
            rule("the clock is fine and steady", probe.check_clock()).await,
        ];
        let broken: Vec<String> = results.into_iter().filter_map(Result::err).collect();
        if broken.is_empty() {
            Ok(())
        } else {
            Err(Violations(broken))
        }
    })
}

async fn rule(name: &str, test: impl Future<Output = Result<(), BoxError>>) -> Result<(), String> {
    match tokio::time::timeout(PATIENCE, test).await {
        Ok(result) => result.map_err(|cause| format!("{name}: {cause}")),
        Err(_) => Err(format!("{name}: no answer in {PATIENCE:?}")),
    }
}

/// The rules that a store broke, each with what was seen.
#[derive(Clone, PartialEq, Eq)]
pub struct Violations(Vec<String>);

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the store breaks these rules:\n- {}",
            self.0.join("\n- ")
        )
    }
}

/// The same as `Display`, since this is what a failed test prints.
impl fmt::Debug for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Violations {}

impl From<io::Error> for Violations {
    fn from(cause: io::Error) -> Self {
        Self(vec![format!("the check did not finish: {cause}")])
    }
}
