//! The parameters that a task can have.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Mutex;

use scheduling::async_task;

use crate::support::{Log, Rig, pool};

mod shapes {
    pub(super) struct Point {
        pub(super) x: u32,
        pub(super) y: u32,
    }
}

#[test]
fn patterns_and_mut_bind_inside_the_task() {
    #[async_task]
    fn sum(
        (a, mut b): (u32, u32),
        shapes::Point { x, y: down }: shapes::Point,
        whole @ [first, ..]: [u32; 1 + 1],
        mut r#type: HashMap<u32, Vec<u32>>,
        _: u32,
        #[cfg(not(test))] removed: NoSuchType,
    ) -> u32 {
        b += r#type.remove(&0).unwrap()[0];
        a + b + x + down + first + whole[1]
    }

    let _rig = Rig::tasks();
    let map = HashMap::from([(0, vec![64])]);
    assert_eq!(
        sum((1, 2), shapes::Point { x: 4, y: 8 }, [16, 32], map, 0).wait(),
        Ok(127)
    );
}

#[test]
fn a_task_can_be_generic() {
    #[async_task]
    fn r#match<T, const TIMES: usize>(item: T, suffix: impl Display + Send + 'static) -> String
    where
        T: Display + Send + 'static,
    {
        format!("{item}{suffix}").repeat(TIMES)
    }

    #[async_task(retries = 1)]
    async fn identity<T: Clone + Send + 'static>(item: T) -> T {
        item
    }

    let _rig = Rig::tasks();
    assert_eq!(r#match::<_, 2>(1, 'a').wait().unwrap(), "1a1a");
    assert_eq!(identity(7).wait(), Ok(7));
    assert_eq!(identity("seven").wait(), Ok("seven"));
}

#[test]
fn a_reference_that_borrows_nothing_is_accepted() {
    type Callback = Box<dyn for<'a> Fn(&'a str) -> &'a str + Send>;

    #[async_task]
    fn apply(text: Option<&'static str>, first: Callback, then: fn(&str) -> usize) -> usize {
        then(first(text.unwrap()))
    }

    let _rig = Rig::tasks();
    assert_eq!(
        apply(Some(" ab "), Box::new(str::trim), str::len).wait(),
        Ok(2)
    );
}

#[test]
fn the_last_expression_can_borrow_an_argument() {
    #[async_task]
    async fn length(items: Mutex<Vec<u8>>) -> usize {
        items.lock().unwrap().len()
    }

    let _rig = Rig::tasks();
    assert_eq!(length(Mutex::new(vec![1, 2])).wait(), Ok(2));
}

struct Permit(Log, &'static str);

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.push(format!("{} dropped in {}", self.1, pool()));
    }
}

impl Permit {
    #[async_task]
    fn unused(self, log: Log) {
        log.push("body");
    }
}

#[test]
fn an_unused_self_lives_until_the_body_ends() {
    let rig = Rig::tasks();
    Permit(rig.log.clone(), "self")
        .unused(rig.log.clone())
        .wait()
        .unwrap();
    assert_eq!(rig.log.lines(), ["body", "self dropped in default"]);
}

#[test]
fn an_unused_argument_lives_until_the_body_ends() {
    #[async_task]
    fn blocking(_named: Permit, _: Permit, (log, _): (Log, Permit)) {
        log.push("body");
    }

    #[async_task]
    async fn asynchronous(_named: Permit, _: Permit, (log, _): (Log, Permit)) {
        log.push("body");
    }

    for task in [blocking, asynchronous] {
        let rig = Rig::tasks();
        let permit = |name| Permit(rig.log.clone(), name);
        task(permit("a"), permit("b"), (rig.log.clone(), permit("c")))
            .wait()
            .unwrap();
        let dropped = [
            "body",
            "c dropped in default",
            "b dropped in default",
            "a dropped in default",
        ];
        assert_eq!(rig.log.lines(), dropped);
    }
}
