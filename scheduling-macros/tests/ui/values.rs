use scheduling::scheduled;

#[scheduled(cron = "0 0 25 * * MON-FRI")]
fn hour() {}

#[scheduled(cron = "9 12 * * *")]
fn unix() {}

#[scheduled(cron = "0 0 0 31 2 *")]
fn never() {}

#[scheduled(cron = "@daily", zone = "Europe/Warsow")]
fn zone() {}

#[scheduled(fixed_rate = "30")]
fn no_unit() {}

#[scheduled(fixed_rate = 5000)]
fn integer() {}

#[scheduled(fixed_rate = 5s)]
fn unquoted() {}

#[scheduled(fixed_rate = RATE)]
fn constant() {}

#[scheduled(pool = true)]
fn not_a_string() {}

#[scheduled(fixed_delay = "0s")]
fn zero_period() {}

#[scheduled(timeout = "0ms")]
fn zero_timeout() {}

#[scheduled(retries = -1)]
fn negative() {}

#[scheduled(retries = 1.5)]
fn fraction() {}

#[scheduled(misfire = "runOnce")]
fn near_word() {}

#[scheduled(overlap = "queue")]
fn other_word() {}

#[scheduled(name = "")]
fn empty_name() {}

#[scheduled(name = "a\nb")]
fn control() {}

#[scheduled(pool = "żżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżżż")]
fn long_name() {}

#[scheduled(profile = "prod & (eu")]
fn profile() {}

#[scheduled(cron = "0 ${MINUTE:61} ${HOUR:9} * * *")]
fn bad_default() {}

#[scheduled(cron = "${CRON} ${ZONE")]
fn unclosed() {}

#[scheduled(fixed_rate = "soon", scope = "global")]
fn two_mistakes() {}

fn main() {}
