//! `#[scheduled]` and `#[async_task]` on one function.

use std::sync::Arc;
use std::time::Duration;

use scheduling::{JobContext, State, async_task, jobs, scheduled};
use scheduling::{async_task as background, scheduled as every};

use crate::support::{Log, Rig, pool};

#[scheduled(fixed_rate = "1h")]
#[async_task(pool = "search")]
fn job_first(log: State<Log>) {
    log.push(pool());
}

#[async_task(pool = "search")]
#[inline]
#[scheduling::scheduled(fixed_rate = "1h", pool = "search")]
fn task_first(log: State<Log>) {
    log.push(pool());
}

#[every(initial_delay = "1h")]
#[background(pool = "search")]
#[every(fixed_rate = "2h")]
#[expect(unused_variables)]
async fn aliased(log: State<Log>) {
    let unused = std::future::ready(1).await;
    log.push(pool());
}

#[test]
fn the_job_runs_on_the_pool_of_the_task_in_any_order_and_under_any_name() {
    for (name, task) in [
        ("job_first", job_first as fn(_) -> _),
        ("task_first", task_first),
        ("aliased", aliased),
    ] {
        let rig = Rig::jobs(&[name]);
        assert_eq!(rig.after(1), ["search"], "{name}");
        task(State::new(rig.log.clone())).wait().unwrap();
        assert_eq!(rig.log.lines(), ["search"; 2], "{name}");
    }
}

#[test]
fn the_job_takes_the_default_pool_and_the_retries_of_the_task() {
    #[scheduled(fixed_rate = "1h")]
    #[async_task(retries = 1, backoff = "4s")]
    fn inherits(log: State<Log>, run: JobContext) -> Result<(), String> {
        log.ran(&run);
        Err(pool())
    }

    let rig = Rig::jobs(&["inherits"]);
    assert_eq!(rig.after(60), ["inherits@0", "inherits@4"]);
    assert_eq!(rig.next_failure(), "job `inherits` failed: default");
}

#[test]
fn its_runs_do_not_overlap() {
    #[scheduled(fixed_rate = "2s")]
    #[async_task]
    async fn guarded(log: State<Log>, run: JobContext) {
        log.ran(&run);
        run.sleep(Duration::from_secs(3)).await;
    }

    assert_eq!(Rig::jobs(&["guarded"]).after(5), ["guarded@0", "guarded@3"]);
}

struct Index(Log);

#[jobs]
impl Index {
    #[scheduled(fixed_rate = "1h")]
    #[async_task(pool = "search")]
    async fn refresh(self: &Arc<Self>) {
        std::future::ready(()).await;
        self.0.push(format!("refresh in {}", pool()));
    }

    #[async_task(pool = "search")]
    #[scheduled(fixed_rate = "1h")]
    fn compact(self: Arc<Self>) {
        self.0.push(format!("compact in {}", pool()));
    }

    #[async_task]
    fn size(self: &Arc<Self>) -> usize {
        self.0.lines().len()
    }
}

#[test]
fn a_method_can_be_both() {
    let rig = Rig::with(&["index_refresh", "index_compact"], |builder, log| {
        builder.state(Index(log))
    });
    assert_eq!(
        rig.sorted_after(1),
        ["compact in search", "refresh in search"]
    );

    let index = Arc::new(Index(rig.log.clone()));
    index.refresh().wait().unwrap();
    Arc::clone(&index).compact().wait().unwrap();
    assert_eq!(index.size().wait(), Ok(4));
}
