use scheduling::{async_task, scheduled};

#[scheduled(fixedRate = "5s")]
fn camel_case() {}

#[scheduled(fixedDelayString = "5s")]
fn spring_string() {}

#[scheduled(scheduler = "mail")]
fn spring_scheduler() {}

#[scheduled(fixed_rate = "5s", timeUnit = SECONDS)]
fn spring_unit() {}

#[scheduled(corn = "0 0 12 * * *", zone = "UTC")]
fn typo() {}

#[scheduled(colour = "red")]
fn unknown() {}

#[scheduled(cron = "@daily", cron = "@hourly")]
fn twice() {}

#[scheduled(cron)]
fn no_value() {}

#[scheduled("0 0 12 * * *")]
fn no_key() {}

#[scheduled(cron = "@daily" zone = "UTC")]
fn no_comma() {}

#[scheduled(cron: "@daily")]
fn colon() {}

#[async_task("reports")]
fn spring_qualifier() {}

#[async_task(cron = "@daily")]
fn key_of_a_job() {}

#[async_task(retry = 3, backoff = "1s")]
fn task_typo() {}

fn main() {}
