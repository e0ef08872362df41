//! Tasks that are methods: of a type, or of a trait.

use std::sync::Arc;

use scheduling::{TaskHandle, async_task};

use crate::support::{Rig, pool};

#[derive(Clone, Debug, PartialEq)]
struct Counter<T>(T);

const fn one() -> u32 {
    1
}

impl Counter<u32> {
    const STEP: u32 = 10;

    #[async_task]
    fn new() -> Self {
        Self(Self::STEP)
    }

    #[async_task(retries = 1)]
    fn bumped(mut self) -> Self {
        self.0 += Self::STEP;
        self
    }

    #[async_task]
    async fn shared(self: Arc<Self>) -> u32 {
        self.0
    }

    #[async_task]
    fn boxed(self: Box<Self>) -> u32 {
        self.0
    }

    #[async_task]
    fn leaked(&'static self) -> u32 {
        self.0
    }

    #[async_task(retries = 1)]
    async fn borrowed(self: &Arc<Self>) -> String {
        use std::fmt::{self, Display};

        struct Inner(u32);

        impl Display for Inner {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "<{}>", self.0)
            }
        }

        let through_clone = Arc::clone(self).shared().await.unwrap();
        format!(
            "{} {} {}",
            Inner(through_clone),
            self.0 + self::one(),
            self.elsewhere().await.unwrap()
        )
    }

    #[async_task(pool = "elsewhere")]
    fn elsewhere(self: &Arc<Self>) -> String {
        pool()
    }
}

impl<T: Clone + Send + Sync + 'static> Counter<T> {
    #[async_task]
    fn get(self: &Arc<Self>) -> T {
        self.0.clone()
    }
}

#[test]
fn a_method_can_own_self_in_any_way() {
    static LEAKED: Counter<u32> = Counter(4);

    let _rig = Rig::tasks();
    assert_eq!(
        Counter::new().wait().unwrap().bumped().wait(),
        Ok(Counter(20))
    );
    assert_eq!(Arc::new(Counter(2)).shared().wait(), Ok(2));
    assert_eq!(Box::new(Counter(3)).boxed().wait(), Ok(3));
    assert_eq!(LEAKED.leaked().wait(), Ok(4));
}

#[test]
fn a_borrowed_arc_is_cloned_and_a_call_on_self_is_a_task() {
    let _rig = Rig::tasks();
    let handle = Arc::new(Counter(5)).borrowed();
    assert_eq!(handle.wait().unwrap(), "<5> 6 elsewhere");
    assert_eq!(Arc::new(Counter("generic")).get().wait(), Ok("generic"));
}

trait Source: Send + Sync + 'static {
    fn base(&self) -> u32;

    fn fetch(self: Arc<Self>, extra: u32) -> TaskHandle<u32>;

    #[async_task]
    fn doubled(self: Arc<Self>) -> u32 {
        self.base() * 2
    }
}

trait Peek {
    fn peek(self: &Arc<Self>) -> TaskHandle<u32>;
}

impl Source for Counter<u32> {
    fn base(&self) -> u32 {
        self.0
    }

    #[async_task]
    async fn fetch(self: Arc<Self>, extra: u32) -> u32 {
        self.base() + extra
    }
}

impl Peek for Counter<u32> {
    #[async_task]
    fn peek(self: &Arc<Self>) -> u32 {
        self.0
    }
}

#[test]
fn a_trait_declares_the_handle_and_its_impl_the_body() {
    let _rig = Rig::tasks();
    let source: Arc<dyn Source> = Arc::new(Counter(3));
    assert_eq!(Arc::clone(&source).fetch(1).wait(), Ok(4));
    assert_eq!(source.doubled().wait(), Ok(6));
    assert_eq!(Arc::new(Counter(3)).peek().wait(), Ok(3));
}
