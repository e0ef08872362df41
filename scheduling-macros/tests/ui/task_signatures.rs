use std::borrow::Cow;

use scheduling::async_task;

struct User;

#[async_task]
async fn text(name: &str) -> usize {
    name.len()
}

#[async_task]
fn others(_ids: &[u64], _user: &User, _total: &mut u64, _note: Cow<'_, str>) {}

#[async_task]
const fn constant() {}

impl User {
    #[async_task]
    fn greet(&self) {}
}

fn main() {
    let _: Result<usize, _> = text("callers get no error of their own").wait();
    User.greet();
}
