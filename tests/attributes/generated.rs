//! Functions that `macro_rules!` writes, from every kind of fragment.

use std::sync::Arc;

use scheduling::{JobContext, State, async_task, jobs, scheduled};

use crate::support::{Log, Rig};

macro_rules! job {
    ($visibility:vis $name:ident, $rate:literal, $retries:expr, |$pattern:pat_param| $ty:ty, $body:block) => {
        #[scheduled(fixed_rate = $rate, retries = $retries)]
        $visibility fn $name($pattern: $ty) $body
    };
}

job!(pub(crate) from_fragments, "1h", 1, |log| State<Log>, { log.push("fragments") });

macro_rules! hourly {
    ($($item:item)*) => { $(#[scheduled(fixed_rate = "1h")] $item)* };
}

hourly! {
    /// Has an attribute inside the fragment.
    fn from_item(log: State<Log>) {
        log.push("item");
    }
}

#[test]
fn a_job_can_be_put_together_from_fragments() {
    assert_eq!(
        Rig::jobs(&["from_fragments", "from_item"]).sorted_after(1),
        ["fragments", "item"]
    );
}

#[test]
fn two_arguments_with_one_name_keep_their_hygiene() {
    macro_rules! subtract {
        ($theirs:ident -> $output:ty) => {
            #[async_task]
            fn subtract(value: u32, $theirs: u32) -> $output {
                value - $theirs
            }
        };
    }
    subtract!(value -> u32);

    let _rig = Rig::tasks();
    assert_eq!(subtract(5, 3).wait(), Ok(2));
}

struct Meter(u32, Log);

macro_rules! methods {
    ($owner:ty, $this:ident, $sum:expr, $($method:item)*) => {
        #[jobs]
        impl $owner {
            #[async_task]
            fn doubled($this: &Arc<Self>) -> u32 {
                $sum * 2
            }

            $($method)*
        }
    };
}

methods! {
    Meter, self, self.0 + 1,
    #[scheduled(fixed_rate = "1h")]
    fn read(&self, run: JobContext) {
        self.1.ran(&run);
    }
}

#[test]
fn an_impl_block_can_be_generated() {
    let rig = Rig::with(&["meter_read"], |builder, log| builder.state(Meter(0, log)));
    assert_eq!(rig.after(1), ["meter_read@0"]);
}

struct Sums(u32);

macro_rules! sums {
    ($sum:expr, $list:ty, $path:path, $statement:stmt, $item:item) => {
        #[jobs]
        impl Sums {
            const DOUBLE: u32 = $sum * 2;

            #[async_task]
            async fn free() -> [u8; $sum * 2] {
                [$sum * 2; $sum * 2]
            }

            #[async_task]
            fn beside_self(self: &Arc<Self>) -> u32 {
                $item
                $statement;
                let list: $list = $path(self.0);
                list.unwrap() + $sum * 2
            }

            #[scheduled(fixed_rate = "1h")]
            fn job(log: State<Log>) {
                let double = $sum * 2;
                log.push(double.to_string());
            }
        }
    };
}

sums!(3 + 1, Option<u32>, Option::<u32>::Some, let _ = one() + 1, fn one() -> u32 { 1 });

#[test]
fn a_fragment_keeps_its_precedence() {
    let rig = Rig::jobs(&["sums_job"]);
    assert_eq!(rig.after(1), ["8"]);
    assert_eq!(Sums::DOUBLE, 8);
    assert_eq!(Sums::free().wait(), Ok([8; 8]));
    assert_eq!(Arc::new(Sums(100)).beside_self().wait(), Ok(108));
    assert_eq!(Arc::new(Meter(3, Log::default())).doubled().wait(), Ok(8));
}
