//! The values that an application shares with its jobs.

use std::any::{Any, TypeId};
use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;

/// A job's parameter that derefs to the `T` given to `builder.state`, by itself or in an `Arc`.
///
/// ```
/// use scheduling::{State, scheduled};
///
/// struct Shop {
///     name: String,
/// }
///
/// #[scheduled(cron = "0 0 9 * * *", zone = "UTC")]
/// fn open(shop: State<Shop>) {
///     println!("{} is open", shop.name);
/// }
///
/// // It stays an ordinary function.
/// open(State::new(Shop { name: "The bakery".into() }));
/// ```
#[derive(Debug)]
pub struct State<T: ?Sized>(Arc<T>);

impl<T> State<T> {
    /// Makes one by hand, to call a job's function directly.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T: ?Sized> State<T> {
    /// The shared value itself.
    pub fn into_arc(this: Self) -> Arc<T> {
        this.0
    }
}

impl<T: ?Sized> From<Arc<T>> for State<T> {
    fn from(value: Arc<T>) -> Self {
        Self(value)
    }
}

impl<T: ?Sized> Clone for State<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> Deref for State<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(Default)]
pub(crate) struct States(HashMap<TypeId, Arc<dyn Any + Send + Sync>>);

impl States {
    pub(crate) fn insert<T: Send + Sync + 'static>(&mut self, value: T) {
        self.0.insert(TypeId::of::<T>(), Arc::new(value));
    }

    pub(crate) fn types(&self) -> HashSet<TypeId> {
        self.0.keys().copied().collect()
    }

    pub(crate) fn get<T: Send + Sync + 'static>(&self) -> Option<State<T>> {
        let plain = self
            .0
            .get(&TypeId::of::<T>())
            .and_then(|value| Arc::clone(value).downcast().ok());
        plain
            .or_else(|| self.0.get(&TypeId::of::<Arc<T>>())?.downcast_ref().cloned())
            .map(State)
    }
}
