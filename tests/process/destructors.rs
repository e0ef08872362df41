//! What a job's closure holds is a user's code too, when it is dropped.

use std::sync::{Arc, mpsc};

use scheduling::{Job, PoolConfig, Runtime, Trigger};

use crate::child::alone;
use crate::support::{MILLISECOND, builder, next, run_once, start, thread_name};

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

fn run_and_drop(app: &Runtime, name: &str, on_drop: impl FnMut() + Send + Sync + 'static) {
    let held = Arc::new(OnDrop(on_drop));
    let later = app.now() + MILLISECOND;
    let job = Job::blocking(name, Trigger::at(later), move |_| {
        drop(held);
        Ok(())
    });
    app.schedule(job).unwrap();
}

#[test]
fn none_runs_on_a_thread_that_keeps_time() {
    alone(|| {
        let (app, (tell, told)) = (start(), mpsc::channel());
        for number in 0..500 {
            let tell = tell.clone();
            run_and_drop(&app, &format!("once-{number}"), move || {
                tell.send(thread_name()).unwrap()
            });
            let thread = next(&told);
            assert!(
                !["scheduling-timer", "scheduling-alarms"].contains(&&*thread),
                "dropped on {thread}"
            );
        }
    });
}

/// The pool and the timer still work after each of these destructors.
fn work_goes_on_after(destructor: fn(&Runtime)) {
    let app = builder()
        .pool("default", PoolConfig::new().max_size(2))
        .start()
        .unwrap();
    let (tell, told) = mpsc::channel();
    for number in 0..20 {
        let (inner, done) = (app.clone(), tell.clone());
        run_and_drop(&app, &format!("once-{number}"), move || {
            let _done = OnDrop(|| done.send(()).unwrap());
            destructor(&inner);
        });
        next(&told);
        let tell = tell.clone();
        run_once(
            &app,
            &format!("after-{number}"),
            move |_| Ok(tell.send(())?),
        );
        next(&told);
    }
    assert!(app.shutdown().wait().is_clean());
}

#[test]
fn one_that_panics_harms_nothing() {
    alone(|| work_goes_on_after(|_| panic!("the flush failed")));
}

#[test]
fn one_that_waits_for_a_task_on_its_pool_harms_nothing() {
    alone(|| {
        work_goes_on_after(|app| {
            app.pool("default")
                .unwrap()
                .spawn_blocking(|| ())
                .wait()
                .unwrap()
        })
    });
}
