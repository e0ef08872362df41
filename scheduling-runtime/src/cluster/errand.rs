//! The runtime's own futures on its own pools, with no span, decorator or report around them.

use std::any::Any;
use std::sync::Arc;

use crate::error::{BoxError, TaskError};
use crate::pool::Pool;
use crate::pool::work::Head;
use crate::sync::Mutex;
use crate::task::cell::{Owner, Task};

struct Errand<E> {
    name: &'static str,
    end: Mutex<Option<E>>,
}

/// Runs `future`, and gives `end` its output, or the reason why there is none.
pub(super) fn spawn<F>(
    pool: &Arc<Pool>,
    name: &'static str,
    future: F,
    end: impl FnOnce(Result<F::Output, TaskError>) + Send + 'static,
) where
    F: Future + Send + 'static,
{
    pool.submit(Task::new(
        false,
        Errand {
            name,
            end: Mutex::new(Some(end)),
        },
        Some(future),
        None,
    ));
}

impl<F: Future, E: FnOnce(Result<F::Output, TaskError>) + Send + 'static> Owner<F> for Errand<E> {
    fn name(&self) -> Arc<str> {
        self.name.into()
    }

    fn make_body(_: &Arc<Task<F, Self>>, _: u32, _: Option<&mut dyn Any>) -> Option<F> {
        None
    }

    fn failed(_: &F::Output) -> bool {
        false
    }

    fn into_error(_: F::Output) -> Option<BoxError> {
        None
    }

    fn interrupt(&self, _: &Head, _: &Arc<Pool>, _: Option<TaskError>) {}

    fn end(task: &Arc<Task<F, Self>>, _: &Arc<Pool>, result: Result<F::Output, TaskError>, _: u32) {
        let end = task.owner.end.lock().take();
        if let Some(end) = end {
            end(result);
        }
    }
}
