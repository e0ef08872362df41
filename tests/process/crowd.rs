//! Five hundred annotated jobs, each with a pool of its own, under the usual descriptor limit.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use scheduling::{JobContext, State, jobs, scheduled};

use crate::child::alone;
use crate::support::{MILLISECOND, builder, start_watched, until};
use crate::system::Limit;

type Done = Mutex<HashSet<String>>;

async fn work(done: State<Done>, run: JobContext) {
    tokio::time::sleep(MILLISECOND).await;
    done.lock().unwrap().insert(run.name().to_owned());
}

macro_rules! crowd {
    ([$($owner:ident)*] $methods:tt) => {
        fn names() -> Vec<String> {
            [$(crowd!($owner $methods)),*].concat()
        }
    };
    ($owner:ident [$($method:ident)*]) => {{
        struct $owner;

        #[jobs]
        impl $owner {
            $(
                #[scheduled(fixed_rate = "1h")]
                async fn $method(done: State<Done>, run: JobContext) {
                    work(done, run).await;
                }
            )*
        }

        [$(format!("{}_{}", stringify!($owner), stringify!($method)).to_lowercase()),*]
    }};
}

crowd!([A B C D E F G H I J K L M N O P Q R S T] [a b c d e f g h i j k l m n o p q r s t u v w x y]);

#[test]
fn they_all_run_within_1024_descriptors() {
    alone(|| {
        let _limit = Limit::descriptors(1024);
        let (names, done) = (names(), Arc::new(Done::default()));
        let crowd = builder()
            .only(names.iter().map(String::as_str))
            .state(Arc::clone(&done));
        let (app, failures) = start_watched(crowd);
        until(|| {
            assert_eq!(failures.try_recv().ok(), None);
            done.lock().unwrap().len() == 500
        });
        let for_the_application: Result<Vec<_>, _> =
            (0..512).map(|_| std::fs::File::open("/dev/null")).collect();
        for_the_application.unwrap();
        assert!(app.shutdown().wait().is_clean());
    });
}
