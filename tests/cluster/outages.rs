//! A store that fails, hangs, or loses its answers.

use std::sync::{Arc, Barrier};

use scheduling::store::{MemoryStore, Record, Store, StoreFuture, Swap};
use scheduling::{ErrorKind, OnCrash, Origin, Outcome, Scope, SkipReason, Trigger, runtime};

use crate::rig::*;

const OUTAGE: (Origin, Outcome) = (Origin::Store, Outcome::Failed);

#[test]
fn an_outage_is_reported_once_and_runs_resume_unaided() {
    for begin in [MemoryStore::fail, MemoryStore::hang] {
        let rig = Rig::default();
        let ([a, b], _) = rig.replicas(|| rig.job(minutely(), 0));
        begin(&rig.store);
        pass(&a, 200);
        assert_eq!((rig.dues(), rig.failures()), (vec![], vec![OUTAGE; 2]));
        assert!(b.health().store_error.is_some());
        assert_eq!(b.health().overdue, [Arc::<str>::from("job")]);
        rig.store.restore();
        pass(&a, 50);
        assert_eq!(
            (rig.dues(), rig.failures()),
            (vec![180, 240], vec![OUTAGE; 2])
        );
        assert_eq!(rig.log().skips, [(60, 2, SkipReason::Misfire)]);
        assert!(a.health().is_ok() && b.health().is_ok());
    }
}

#[test]
fn a_store_that_is_down_at_start_loses_no_firing_and_holds_up_no_node_job() {
    let rig = Rig::default();
    rig.store.hang();
    let ([app], _) = rig.replicas(|| rig.job(cron("0 1 * * * *"), 0));
    app.schedule(rig.named("local", Trigger::at(at(30)), 0))
        .unwrap();
    pass(&app, 100);
    rig.store.restore();
    pass(&app, 10);
    assert_eq!((rig.log().starts[0], rig.dues()), ((30, 30), vec![30, 60]));
}

#[test]
fn a_store_that_only_reads_is_one_outage() {
    let rig = Rig::default();
    let tap = Tap::on(&rig.store);
    let app = rig.builder(tap.clone()).start_test(at(0)).unwrap();
    add(&app, rig.job(minutely(), 0));
    tap.state.lock().unwrap().read_only = true;
    pass(&app, 100);
    assert!(app.health().store_error.is_some());
    tap.state.lock().unwrap().read_only = false;
    pass(&app, 2);
    assert_eq!((rig.dues(), rig.failures()), (vec![60], vec![OUTAGE]));
}

#[test]
fn a_claim_whose_answer_is_lost_runs_once() {
    let rig = Rig::default();
    let tap = Tap::on(&rig.store);
    let app = rig.builder(tap.clone()).start_test(at(0)).unwrap();
    let job = add(&app, rig.job(minutely(), 0));
    tap.state.lock().unwrap().answers_to_lose = 2;
    pass(&app, 130);
    assert_eq!(rig.log().starts, [(60, 60), (120, 120)]);

    tap.state.lock().unwrap().answers_to_lose = 1;
    job.run_now().wait().unwrap();
    pass(&app, 40);
    assert_eq!(
        rig.log().ends,
        [60, 120, 130].map(|due| (due, Outcome::Succeeded))
    );
}

#[test]
fn a_run_that_ends_during_an_outage_is_not_rerun() {
    let rig = Rig::default();
    let ([a, _b, _c], _) =
        rig.replicas(|| rig.job(cron("0 1 * * * *"), 10).on_crash(OnCrash::Rerun));
    pass(&a, 65);
    rig.store.fail();
    pass(&a, 300);
    rig.store.restore();
    pass(&a, 300);
    assert_eq!(rig.log().ends, [(60, Outcome::Succeeded)]);
}

#[test]
fn commands_fail_while_the_store_does() {
    let rig = Rig::default();
    let ([app], [job]) = rig.replicas(|| rig.job(minutely(), 0));
    rig.store.fail();
    assert_eq!(job.pause().wait().unwrap_err().kind(), ErrorKind::Store);
    assert_eq!(job.run_now().wait().unwrap_err().kind(), ErrorKind::Store);
    rig.store.restore();
    job.resume().wait().unwrap();
    pass(&app, 60);
    assert_eq!(rig.dues(), [60]);
}

#[test]
fn shutdown_does_not_wait_for_a_store_that_is_owed_nothing() {
    let rig = Rig::default();
    rig.store.hang();
    let ([app], _) = rig.replicas(|| rig.job(minutely(), 0));
    app.shutdown().wait();
    assert_eq!(app.now(), at(0));
}

/// Runs its closure in place of every call.
struct Rogue<F>(F);

impl<F: Fn() + Send + Sync + 'static> Store for Rogue<F> {
    fn read<'a>(&'a self, _: &'a str, _: &'a [String]) -> StoreFuture<'a, Vec<Option<Record>>> {
        (self.0)();
        Box::pin(async { Err("no records".into()) })
    }

    fn swap<'a>(&'a self, _: &'a str, _: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        unreachable!("nothing is written before a read has worked")
    }
}

#[test]
fn a_store_that_panics_is_an_outage() {
    let rig = Rig::default();
    let app = rig
        .builder(Rogue(|| std::panic::resume_unwind(Box::new("broken"))))
        .start_test(at(0))
        .unwrap();
    add(&app, rig.job(minutely(), 0));
    pass(&app, 20);
    assert_eq!(rig.failures(), [OUTAGE]);
    assert!(app.health().store_error.unwrap().contains("broken"));
}

#[test]
fn a_store_that_blocks_its_thread_holds_up_no_node_job() {
    let (rig, gate) = (Rig::default(), Arc::new(Barrier::new(2)));
    let (held, once) = (gate.clone(), std::sync::Once::new());
    let store = Rogue(move || once.call_once(|| (0..2).for_each(|_| _ = held.wait())));
    let app = runtime::builder()
        .only([])
        .store("shop", store)
        .start_test(at(0))
        .unwrap();
    app.schedule(rig.job(minutely(), 0).scope(Scope::Cluster))
        .unwrap();
    let moving = app.advance(secs(0));
    gate.wait();
    let local = app.schedule(rig.named("local", minutely(), 0)).unwrap();
    assert_eq!(
        local
            .run_now()
            .wait()
            .unwrap()
            .ended()
            .wait()
            .unwrap()
            .outcome,
        Outcome::Succeeded
    );
    assert_eq!(app.snapshot().jobs.len(), 2);
    gate.wait();
    moving.wait();
}

#[test]
fn firings_behind_a_claim_that_an_outage_held_up_are_missed_and_not_overlapped() {
    let rig = Rig::default();
    let tap = Tap::on(&rig.store);
    let app = rig.builder(tap.clone()).start_test(at(0)).unwrap();
    add(&app, rig.job(minutely(), 1));
    tap.state.lock().unwrap().fail_after_swap = true;
    pass(&app, 200);
    rig.store.restore();
    pass(&app, 10);
    assert_eq!(rig.dues(), [60, 180]);
    assert_eq!(rig.log().skips, [(120, 1, SkipReason::Misfire)]);
}
