//! Scheduled methods, under `#[jobs]`.

use std::marker::PhantomData;
use std::sync::Arc;

use scheduling::{JobContext, State, jobs, scheduled, scheduled as every};

use crate::support::{Log, Rig};

struct HTTPCache(Log);

#[jobs]
impl HTTPCache {
    #![allow(clippy::doc_markdown)]

    #[allow(clippy::unreadable_literal)]
    const SIZE: u32 = 1000000;

    /// Isn't a job.
    #[inline]
    fn note(&self, run: &JobContext) {
        self.0.ran(run);
    }

    #[scheduled(fixed_rate = "1h")]
    fn borrowed(&self, run: JobContext) {
        Self::note(self, &run);
    }

    #[every(fixed_rate = "1h")]
    async fn shared(self: Arc<Self>, run: JobContext) {
        std::future::ready(()).await;
        self.note(&run);
    }

    #[cfg_attr(test, scheduled(fixed_rate = "1h"))]
    pub(crate) async fn both(self: &Arc<Self>, same: State<Self>, run: JobContext) {
        assert!(Arc::ptr_eq(self, &State::into_arc(same)));
        std::future::ready(()).await;
        self.note(&run);
    }

    #[scheduled(fixed_rate = "1h")]
    fn associated(log: State<Log>) {
        log.push(format!("size {}", Self::SIZE));
    }

    #[scheduled(fixed_rate = "1h")]
    #[cfg(not(test))]
    fn removed(&self) {}

    #[cfg(not(test))]
    #[scheduled(fixed_rate = "1h")]
    fn removed(&self) {}
}

/// Must never run in place of the method.
fn associated(log: &Log) {
    log.push("the free function");
}

fn with_cache(names: &[&str]) -> Rig {
    Rig::with(names, |builder, log| builder.state(HTTPCache(log)))
}

#[test]
fn self_is_the_state_however_it_is_taken() {
    let rig = with_cache(&[
        "http_cache_borrowed",
        "http_cache_shared",
        "http_cache_both",
    ]);
    assert_eq!(
        rig.sorted_after(1),
        [
            "http_cache_borrowed@0",
            "http_cache_both@0",
            "http_cache_shared@0"
        ]
    );
}

#[test]
fn a_method_needs_its_value_at_start() {
    let error = Rig::try_with(&["http_cache_borrowed"], |builder, _| builder)
        .err()
        .unwrap();
    assert!(error.to_string().contains("HTTPCache"), "{error}");
}

#[test]
fn an_associated_function_needs_no_value_and_is_not_the_free_one() {
    let rig = Rig::jobs(&["http_cache_associated"]);
    associated(&Log::default());
    assert_eq!(rig.after(1), ["size 1000000"]);
}

#[test]
fn a_method_that_cfg_removes_is_no_job() {
    let error = Rig::try_with(&["http_cache_removed"], |builder, _| builder)
        .err()
        .unwrap();
    assert!(error.to_string().contains("http_cache_removed"), "{error}");
}

trait Sweep {
    type Output;

    fn sweep(&self, output: State<Self::Output>);
}

struct Broom2<T>(PhantomData<T>);

impl Broom2<u8> {
    fn sweep(log: &Log) {
        log.push("the inherent function");
    }
}

#[jobs]
impl Sweep for Broom2<u8> {
    type Output = Log;

    #[scheduled(fixed_rate = "1h")]
    fn sweep(&self, output: State<Self::Output>) {
        // The registration stands in this body too, and must not see this type.
        struct Broom2(&'static str);
        output.push(Broom2("the trait's method").0);
    }
}

#[test]
fn a_method_of_a_trait_can_be_scheduled() {
    Broom2::sweep(&Log::default());
    let rig = Rig::with(&["broom2_sweep"], |builder, _| {
        builder.state(Broom2::<u8>(PhantomData))
    });
    assert_eq!(rig.after(1), ["the trait's method"]);
}
