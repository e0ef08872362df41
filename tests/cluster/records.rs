//! What is in the store: names, and records that can't be used.

use scheduling::store::{Answer, MemoryStore, Record, Store, StoreFuture, Swap};
use scheduling::{ErrorKind, Origin, Scope};

use crate::rig::*;

fn stored(rig: &Rig) -> Record {
    at_once(rig.store.read("shop", &["job".to_owned()]))
        .remove(0)
        .unwrap()
}

fn overwrite(rig: &Rig, data: &[u8]) {
    let swap = Swap {
        key: "job".to_owned(),
        expected: stored(rig).version,
        data: data.to_vec(),
    };
    assert_eq!(at_once(rig.store.swap("shop", &[swap])), [true]);
}

#[test]
fn a_newer_or_corrupt_record_is_reported_and_left_untouched() {
    for (data, cause) in [
        (&b"scheduling 2\n\xff"[..], "has format 2"),
        (b"{}", "is corrupt"),
    ] {
        let rig = Rig::default();
        let ([app], [job]) = rig.replicas(|| rig.job(minutely(), 0));
        add(&app, rig.named("other", cron("30 1 * * * *"), 0));
        let sound = stored(&rig);
        overwrite(&rig, data);
        pass(&app, 200);
        assert_eq!(job.pause().wait().unwrap_err().kind(), ErrorKind::Store);
        assert_eq!((rig.dues(), stored(&rig).data), (vec![90], data.to_vec()));
        let [(Origin::Store, _, report)] = &rig.log().failures[..] else {
            panic!("{:?}", rig.failures())
        };
        assert!(
            report.contains("job `job`") && report.contains(cause),
            "{report}"
        );
        assert_eq!(app.health().overdue, [std::sync::Arc::<str>::from("job")]);

        overwrite(&rig, &sound.data);
        pass(&app, 2);
        assert_eq!(rig.dues(), [90, 180]);
    }
}

#[test]
fn odd_names_are_distinct_and_intact() {
    let names = ["it's \"quoted\"; --", "faktury żółte", "請求書", "100%"];
    let rig = Rig::default();
    let app = rig.start(0);
    for name in names {
        add(&app, rig.named(name, minutely(), 0));
    }
    // One runtime takes these two for the same name, so each has its own.
    let other = rig.beside(&app);
    add(&app, rig.named("mail", minutely(), 0));
    add(&other, rig.named("Mail", minutely(), 0));
    pass(&app, 60);
    assert_eq!(rig.dues(), [60; 6]);
    assert!(
        at_once(rig.store.read("shop", &names.map(String::from)))
            .iter()
            .all(Option::is_some)
    );
}

#[test]
fn a_name_that_is_too_long_is_refused() {
    let (rig, long) = (Rig::default(), "x".repeat(201));
    let job = rig.named(&long, minutely(), 0).scope(Scope::Cluster);
    assert_eq!(
        rig.start(0).schedule(job).unwrap_err().kind(),
        ErrorKind::Invalid
    );
    let started = scheduling::runtime::builder()
        .only([])
        .store(long, rig.store)
        .start_test(at(0));
    assert_eq!(started.unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_record_that_the_store_has_lost_is_reported_and_restored() {
    let rig = Rig::default();
    let tap = Tap::on(&rig.store);
    let app = rig.builder(tap.clone()).start_test(at(0)).unwrap();
    add(&app, rig.job(minutely(), 0));
    pass(&app, 130);
    tap.state.lock().unwrap().failover = Some(MemoryStore::new());
    pass(&app, 60);
    assert_eq!(
        (rig.dues(), rig.log().fences),
        (vec![60, 120, 180], vec![1, 2, 3])
    );
    assert!(matches!(&rig.log().failures[..], [(_, _, report)] if report.contains("lost writes")));
}

#[test]
fn deleting_an_unreadable_record_repeats_no_firing() {
    let rig = Rig::default();
    let tap = Tap::on(&rig.store);
    let app = rig.builder(tap.clone()).start_test(at(0)).unwrap();
    add(&app, rig.job(minutely(), 0));
    pass(&app, 70);
    overwrite(&rig, b"?");
    pass(&app, 10);
    tap.state.lock().unwrap().failover = Some(MemoryStore::new());
    pass(&app, 10);
    pass(&app, 40);
    assert_eq!(rig.dues(), [60, 120]);
}

#[test]
fn a_record_from_the_future_is_reported_and_repeats_no_firing() {
    let rig = Rig::default();
    let ([ahead], _) = rig.replicas(|| rig.job(minutely(), 0));
    pass(&ahead, 180);
    drop(ahead);
    let corrected = rig.start(0);
    add(&corrected, rig.job(minutely(), 0));
    pass(&corrected, 240);
    assert_eq!(rig.dues(), [60, 120, 180, 240]);
    assert!(matches!(&rig.log().failures[..], [(_, _, report)] if report.contains("not reached")));
}

/// Gives this record for every key, and takes every swap.
struct LastVersion(Record);

impl Store for LastVersion {
    fn read<'a>(&'a self, _: &'a str, keys: &'a [String]) -> StoreFuture<'a, Vec<Option<Record>>> {
        let items = vec![Some(self.0.clone()); keys.len()];
        Box::pin(async { Ok(Answer { now: at(60), items }) })
    }

    fn swap<'a>(&'a self, _: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        let items = vec![true; swaps.len()];
        Box::pin(async { Ok(Answer { now: at(60), items }) })
    }
}

#[test]
fn the_highest_version_does_not_end_the_protocol() {
    let rig = Rig::default();
    drop(rig.replicas::<1>(|| rig.job(minutely(), 0)));
    let record = Record {
        version: u64::MAX,
        ..stored(&rig)
    };
    let app = rig.builder(LastVersion(record)).start_test(at(60)).unwrap();
    add(&app, rig.job(minutely(), 0));
    assert_eq!((rig.dues(), rig.failures()), (vec![60], vec![]));
}
