use scheduling::{async_task, scheduled};

#[scheduled(cron = "@daily", fixed_rate = "5s")]
fn two_triggers() {}

#[scheduled(fixed_rate = "5s")]
#[scheduled(fixed_rate = "5s")]
fn same_trigger() {}

#[scheduled(fixed_rate = "5s", zone = "UTC")]
fn idle_zone() {}

#[scheduled(cron = "@daily")]
#[scheduled(zone = "UTC")]
fn stray_zone() {}

#[scheduled(cron = "@daily", name = "a")]
#[scheduled(cron = "@hourly", name = "b")]
fn two_names() {}

#[scheduled(pool = "a")]
#[async_task(pool = "b")]
fn two_pools() {}

#[async_task(pool = "a")]
#[async_task(retries = 1)]
fn two_tasks() {}

#[async_task(backoff = "1s")]
fn idle_backoff() {}

#[scheduled(scope = "cluster")]
fn nameless() {}

#[scheduled(name = "a", scope = "cluster", overlap = "allow")]
fn overlapping() {}

fn main() {}
