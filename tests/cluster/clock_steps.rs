//! A store whose clock is wrong for a while.

use scheduling::{Job, OnCrash, Origin, Outcome, TestRuntime, Trigger};

use crate::rig::*;

/// Two replicas with one job, on a store whose clock can be set.
struct Pair {
    tap: Tap,
    apps: [TestRuntime; 2],
}

impl Pair {
    fn start(rig: &Rig, second: u64, ahead: u64, job: impl Fn() -> Job) -> Self {
        let tap = Tap::on(&rig.store);
        tap.state.lock().unwrap().ahead = ahead.cast_signed();
        let a = rig.builder(tap.clone()).start_test(at(second)).unwrap();
        let b = rig.builder(tap.clone()).start_test_beside(&a).unwrap();
        add(&a, job());
        add(&b, job());
        Self { tap, apps: [a, b] }
    }

    /// Sets how far the store's clock is ahead, and passes that many seconds.
    fn run(&self, ahead: i64, seconds: u64) {
        self.tap.state.lock().unwrap().ahead = ahead;
        pass(&self.apps[0], 1);
        pass(&self.apps[0], seconds - 1);
    }
}

const TWO_HOURS: i64 = 7200;

fn minutes(range: std::ops::RangeInclusive<u64>) -> Vec<u64> {
    range.map(|minute| minute * MINUTE).collect()
}

#[test]
fn cron_comes_back_with_a_corrected_clock_and_repeats_no_firing() {
    let rig = Rig::default();
    let pair = Pair::start(&rig, 0, 0, || rig.job(minutely(), 0));
    pair.run(0, 150);
    pair.run(TWO_HOURS, 120);
    pair.run(0, 2 * HOUR + 120);
    assert_eq!(
        rig.dues(),
        [1..=2, 122..=124, 5..=121, 125..=126].map(minutes).concat()
    );
    assert!(rig.failures().contains(&(Origin::Store, Outcome::Failed)));
}

#[test]
fn a_record_that_was_made_in_the_future_serves_the_present() {
    let rig = Rig::default();
    let job = || rig.job(minutely(), 0);
    Pair::start(&rig, 30, 3000 * DAY, job).run(3000 * 86_400, 60);
    Pair::start(&rig, 100, 0, job).run(0, 100);
    assert_eq!(rig.dues(), [3000 * DAY + 60, 120, 180]);
}

#[test]
fn a_period_comes_back_with_a_corrected_clock() {
    for period in [Trigger::fixed_rate, Trigger::fixed_delay] {
        let rig = Rig::default();
        let pair = Pair::start(&rig, 0, 0, || rig.job(period(secs(60)), 0));
        pair.run(TWO_HOURS, 100);
        let before = rig.dues().len();
        pair.run(0, 150);
        assert_eq!(rig.dues()[before..], [161, 221]);
    }
}

#[test]
fn a_clock_that_is_wrongly_behind_brings_no_run() {
    for has_run in [false, true] {
        let rig = Rig::default();
        let pair = Pair::start(&rig, 100 * DAY, 0, || rig.job(cron("0 0 6 15 * *"), 0));
        pair.run(0, if has_run { 10 * DAY } else { DAY });
        let before = rig.dues();
        assert_eq!(before.len(), usize::from(has_run));
        pair.run(-70 * 86_400, HOUR);
        pair.run(0, HOUR);
        assert_eq!(rig.dues(), before);
        pair.run(0, 30 * DAY);
        assert_eq!(rig.dues().len(), before.len() + 1);
    }
}

#[test]
fn a_lease_from_the_future_is_kept_by_the_living_and_lost_by_the_dead() {
    let rig = Rig::default();
    let job = || {
        rig.job(Trigger::at(at(2 * HOUR)), 200)
            .on_crash(OnCrash::Rerun)
    };
    let pair = Pair::start(&rig, 0, 2 * HOUR, job);
    pair.run(0, 100);
    assert_eq!((rig.dues().len(), rig.log().ends), (1, vec![]));

    let rig = Rig::default();
    let job = || {
        rig.job(Trigger::at(at(2 * HOUR)), 200)
            .on_crash(OnCrash::Rerun)
    };
    let pair = Pair::start(&rig, 0, 2 * HOUR, job);
    pair.apps.into_iter().for_each(TestRuntime::crash);
    Pair::start(&rig, 10, 0, job).run(0, 300);
    assert_eq!(
        rig.log().ends,
        [Outcome::Abandoned, Outcome::Succeeded].map(|outcome| (2 * HOUR, outcome))
    );
}

#[test]
fn no_series_of_steps_repeats_a_cron_firing() {
    for seed in 1..=8u64 {
        let mut state = seed;
        let mut below = |limit: u64| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) % limit
        };
        let rig = Rig::default();
        let length = below(2) * 70;
        let pair = Pair::start(&rig, DAY, 0, || rig.job(minutely(), length));
        for _ in 0..12 {
            pair.run(below(3000).cast_signed() - 1000, 1 + below(600));
        }
        pair.run(0, HOUR);
        let mut dues = rig.dues();
        assert!(
            dues.last().unwrap() + 130 > second_of(pair.apps[0].now()),
            "seed {seed}"
        );
        dues.sort_unstable();
        assert!(dues.is_sorted_by(|a, b| a < b), "seed {seed}: {dues:?}");
    }
}
