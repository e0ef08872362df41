//! Generated code relies on no name in the user's scope.

use crate::support::Rig;

#[allow(dead_code, unused_macros, non_camel_case_types, non_upper_case_globals)]
mod hostile {
    #![no_implicit_prelude]

    use ::scheduling::{async_task, jobs, scheduled};

    use crate::support::Log;

    struct Result;
    struct Option;
    struct Box;
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Clone;
    struct TaskHandle;
    struct bool;
    mod core {}
    mod std {}
    mod scheduling {}
    const run: () = ();
    const output: () = ();

    macro_rules! line {
        () => {};
    }

    #[scheduled(fixed_rate = "1h")]
    async fn shadowed(log: ::scheduling::State<Log>) {
        log.push(::std::future::ready("job").await);
    }

    pub(super) struct Shadowed;

    #[jobs]
    impl Shadowed {
        #[scheduled(fixed_rate = "1h")]
        #[async_task(retries = 1)]
        pub(super) async fn method(self: &::std::sync::Arc<Self>, log: ::scheduling::State<Log>) {
            log.push(::std::future::ready("method").await);
        }
    }

    #[async_task]
    pub(super) async fn task(work: u8) -> u8 {
        work + 1
    }
}

#[test]
fn everything_runs_with_no_prelude_and_the_usual_names_taken() {
    let rig = Rig::with(&["shadowed", "shadowed_method"], |builder, _| {
        builder.state(hostile::Shadowed)
    });
    assert_eq!(rig.sorted_after(1), ["job", "method"]);
    assert_eq!(hostile::task(1).wait(), Ok(2));
}
