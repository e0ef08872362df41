//! Each pool's load over the last minutes, so that the dashboard opens on a past.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use scheduling_runtime::{PoolStatus, Runtime};
use scheduling_time::Timestamp;

const SAMPLE_EVERY: Duration = Duration::from_secs(2);

/// How far back samples go.
pub(crate) const KEPT: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) at: Timestamp,
    /// The share of `max_size` that was in use since the sample before.
    pub(crate) busy_share: f32,
    pub(crate) queued: u32,
}

#[derive(Default)]
struct Series {
    busy_time: Duration,
    samples: VecDeque<Sample>,
}

#[derive(Default)]
pub(crate) struct LoadHistory(Mutex<HashMap<Arc<str>, Series>>);

impl LoadHistory {
    /// Samples `app` until the history is dropped.
    pub(crate) fn watch(app: Runtime) -> Arc<Self> {
        let history = Arc::new(Self::default());
        history.record(&app);
        let watched = Arc::downgrade(&history);
        let sampler = thread::Builder::new()
            .name("scheduling-admin".to_owned())
            .spawn(move || {
                loop {
                    thread::sleep(SAMPLE_EVERY);
                    let Some(history) = watched.upgrade() else {
                        return;
                    };
                    history.record(&app);
                }
            });
        if let Err(error) = sampler {
            tracing::error!(target: "scheduling", %error, "no thread to sample pools: the dashboard shows no past load");
        }
        history
    }

    fn record(&self, app: &Runtime) {
        let (now, pools) = (app.now(), app.pools());
        let mut all = self.lock();
        for pool in &pools {
            all.entry(pool.name.clone()).or_default().push(now, pool);
        }
    }

    /// The samples of `pool` from `since` on, oldest first.
    pub(crate) fn samples(&self, pool: &str, since: Timestamp) -> Vec<Sample> {
        let all = self.lock();
        let samples = all.get(pool).into_iter().flat_map(|series| &series.samples);
        samples
            .filter(|sample| sample.at >= since)
            .copied()
            .collect()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Arc<str>, Series>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Series {
    fn push(&mut self, now: Timestamp, pool: &PoolStatus) {
        // After the clock steps back, samples from its future would fold the chart over itself.
        while self
            .samples
            .pop_back_if(|sample| sample.at >= now)
            .is_some()
        {}
        let in_use = match self.samples.back() {
            Some(last) => {
                let busy = pool.busy_time.saturating_sub(self.busy_time);
                busy.as_secs_f64() / now.duration_since(last.at).as_secs_f64()
            }
            None => pool.running as f64,
        };
        if self.samples.len() as u64 > KEPT.as_secs() / SAMPLE_EVERY.as_secs() {
            self.samples.pop_front();
        }
        self.busy_time = pool.busy_time;
        self.samples.push_back(Sample {
            at: now,
            busy_share: (in_use / pool.max_size as f64).min(1.0) as f32,
            queued: pool.queued.try_into().unwrap_or(u32::MAX),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples a pool of eight at each of these seconds, with two slots busy since second 0.
    fn shares_after(seconds: impl IntoIterator<Item = u32>) -> Vec<(i64, f32)> {
        let app = scheduling_runtime::runtime::builder().start_test(Timestamp::UNIX_EPOCH);
        let mut pool = app.unwrap().pools().remove(0);
        let mut series = Series::default();
        for second in seconds {
            pool.busy_time = Duration::from_secs(2) * second;
            series.push(Timestamp::constant(second.into(), 0), &pool);
        }
        let samples = series.samples.iter();
        samples
            .map(|sample| (sample.at.as_second(), sample.busy_share))
            .collect()
    }

    #[test]
    fn keeps_the_busy_share_of_the_last_quarter_hour() {
        let shares = shares_after((0..=3600).step_by(2));
        assert_eq!((shares[0], shares.len()), ((2700, 0.25), 451));
    }

    #[test]
    fn stays_in_order_when_the_clock_stands_or_steps_back() {
        assert_eq!(
            shares_after([0, 2, 4, 4, 6, 3]),
            [(0, 0.0), (2, 0.25), (3, 0.0)]
        );
    }
}
