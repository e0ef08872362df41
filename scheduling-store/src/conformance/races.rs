//! The rules about calls that overlap or are dropped.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use scheduling_runtime::BoxError;
use scheduling_runtime::store::{Record, Swap};
use tokio::task::JoinSet;

use super::probe::{Probe, describe, keys, swap};

const RACERS: usize = 6;

/// Runs `racer` several times at once, each with its number.
async fn race<T, F>(racer: impl Fn(usize) -> F) -> Result<Vec<T>, BoxError>
where
    T: Send + 'static,
    F: Future<Output = Result<T, BoxError>> + Send + 'static,
{
    let mut racers: JoinSet<_> = (0..RACERS).map(racer).collect();
    let mut results = Vec::new();
    while let Some(result) = racers.join_next().await {
        results.push(result??);
    }
    Ok(results)
}

fn swaps_from(keys: &[String], versions: &[u64], data: &str) -> Vec<Swap> {
    keys.iter()
        .zip(versions)
        .map(|(key, &version)| swap(key, version, data))
        .collect()
}

/// Racers write the same bytes, so that a store can't tell the winner by reading them back.
pub(super) async fn one_winner(probe: &Probe) -> Result<(), BoxError> {
    for key in keys("race", 8) {
        for expected in 0..3 {
            let answers = race(|_| {
                let (probe, swaps) = (probe.clone(), [swap(&key, expected, "mine")]);
                async move { Ok(probe.swap(&swaps).await?[0]) }
            });
            let winners = answers.await?.into_iter().filter(|&won| won).count();
            if winners != 1 {
                return Err(
                    format!("{winners} of {RACERS} swaps from version {expected} won").into(),
                );
            }
        }
    }
    Ok(())
}

/// Racers take the same keys in different orders, which deadlocks a store that locks as it goes.
pub(super) async fn overlapping_batches(probe: &Probe) -> Result<(), BoxError> {
    let keys = keys("overlap", 200);
    let wins = race(|racer| {
        let (probe, mut keys) = (probe.clone(), keys.clone());
        keys.rotate_left(racer * 31);
        keys.truncate(170);
        if racer % 2 == 1 {
            keys.reverse();
        }
        async move {
            let mut wins = Vec::new();
            for _ in 0..8 {
                let swaps = swaps_from(&keys, &probe.versions(&keys).await?, "counted");
                let written = probe.swap(&swaps).await?;
                wins.extend(
                    swaps
                        .into_iter()
                        .zip(written)
                        .filter(|(_, won)| *won)
                        .map(|(swap, _)| swap.key),
                );
            }
            Ok(wins)
        }
    });
    let wins = wins.await?.concat();
    for (key, version) in keys.iter().zip(probe.versions(&keys).await?) {
        let won = wins.iter().filter(|won| *won == key).count();
        if won == 0 || u64::try_from(won)? != version {
            return Err(format!("{won} swaps of {key:?} won, and its version is {version}").into());
        }
    }
    Ok(())
}

/// Drops a swap at each of its first awaits. Later calls must not hang, fail or get its answer.
pub(super) async fn dropped_calls(probe: &Probe) -> Result<(), BoxError> {
    for awaits in 0..12 {
        let keys = keys(&format!("dropped-{awaits}"), 50);
        probe
            .swap_and_verify(&swaps_from(&keys, &[0; 50], "first"), &[true; 50])
            .await?;
        drop_after(awaits, probe.swap(&swaps_from(&keys, &[1; 50], "dropped"))).await;

        // The dropped swap may still land, before this one or not at all.
        let written = probe.swap(&swaps_from(&keys, &[1; 50], "next")).await?;
        for (record, won) in probe.read(&keys).await?.into_iter().zip(written) {
            let data = if won { "next" } else { "dropped" };
            if record
                != Some(Record {
                    version: 2,
                    data: data.into(),
                })
            {
                return Err(format!(
                    "the next swap answered {won}, and left {}",
                    describe(&record)
                )
                .into());
            }
        }
    }
    Ok(())
}

async fn drop_after(mut awaits: usize, call: impl Future) {
    let mut call = pin!(call);
    poll_fn(|context| {
        if call.as_mut().poll(context).is_ready() || awaits == 0 {
            return Poll::Ready(());
        }
        awaits -= 1;
        Poll::Pending
    })
    .await;
}
