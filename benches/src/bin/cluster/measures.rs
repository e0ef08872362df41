//! The measurements. Each takes a store's URL, and yields named figures.

use std::thread::sleep;
use std::time::{Duration, Instant};

use scheduling::BoxError;
use scheduling::store::{self, Store, Swap};
use scheduling::time::Timestamp;

use crate::fleet::{Fleet, REPLICAS, Start, block_on, new_app};
use crate::replica::job_name;

type Figures = Vec<(String, f64)>;
type Measure = fn(&str) -> Result<Figures, BoxError>;

pub(crate) const MEASURES: [(&str, Measure); 4] = [
    ("calls", calls),
    ("one_job", one_job),
    ("burst", burst),
    ("idle", idle),
];

/// In milliseconds, by nearest rank.
fn percentile(times: impl IntoIterator<Item = Duration>, percent: usize) -> f64 {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort_unstable();
    times[(times.len() * percent).div_ceil(100) - 1].as_micros() as f64 / 1e3
}

/// The store alone: the median call, with records of 200 bytes.
fn calls(url: &str) -> Result<Figures, BoxError> {
    block_on(async {
        let (store, mut figures) = (store::connect(url).await?, Figures::new());
        for (records, rounds) in [(1, 300), (1000, 30)] {
            let (app, keys) = (new_app(), (0..records).map(job_name).collect::<Vec<_>>());
            let (mut swapping, mut reading) = (Vec::new(), Vec::new());
            for expected in 0..rounds {
                let swap = |key: &String| Swap {
                    key: key.clone(),
                    expected,
                    data: vec![expected as u8; 200],
                };
                let swaps: Vec<Swap> = keys.iter().map(swap).collect();
                let began = Instant::now();
                if store.swap(&app, &swaps).await?.items.contains(&false) {
                    return Err("an uncontested swap was lost".into());
                }
                swapping.push(began.elapsed());
                let began = Instant::now();
                store.read(&app, &keys).await?;
                reading.push(began.elapsed());
            }
            figures.push((format!("swap_{records}_ms"), percentile(swapping, 50)));
            figures.push((format!("read_{records}_ms"), percentile(reading, 50)));
        }
        Ok(figures)
    })
}

/// From due to the start of the body, over about 100 runs.
fn one_job(url: &str) -> Result<Figures, BoxError> {
    let mut fleet = Fleet::start(url, "100", 1)?;
    let warm = (Timestamp::now() + Duration::from_secs(1)).as_microsecond();
    sleep(Duration::from_secs(11));
    let mut starts = fleet.starts()?;
    starts.retain(|start| start.due >= warm);
    if starts.is_empty() {
        return Err("the job never ran".into());
    }
    let late = |percent| percentile(starts.iter().map(|start| start.late), percent);
    Ok(vec![
        ("runs".into(), starts.len() as f64),
        ("p50_ms".into(), late(50)),
        ("p99_ms".into(), late(99)),
    ])
}

/// 10,000 jobs that are due in the same second, in three rounds: when half and all of them had
/// started, and the least that a replica ran.
fn burst(url: &str) -> Result<Figures, BoxError> {
    const JOBS: usize = 10_000;
    const PERIOD: i64 = 10;
    let mut fleet = Fleet::start(url, &format!("*/{PERIOD} * * * * *"), JOBS)?;
    let first = (Timestamp::now().as_second() + 3) / PERIOD + 1;
    let dues = [0, 1, 2].map(|round| (first + round) * PERIOD);
    sleep(Duration::from_secs(u64::try_from(
        dues[2] + PERIOD - 1 - Timestamp::now().as_second(),
    )?));
    let (starts, mut figures) = (fleet.starts()?, Figures::new());
    for (round, due) in (1..).zip(dues) {
        let starts: Vec<&Start> = starts
            .iter()
            .filter(|start| start.due == due * 1_000_000)
            .collect();
        if starts.len() != JOBS {
            return Err(format!("only {} of {JOBS} jobs ran", starts.len()).into());
        }
        let late = |percent| percentile(starts.iter().map(|start| start.late), percent);
        let shares = (0..REPLICAS).map(|replica| {
            starts
                .iter()
                .filter(|start| start.replica == replica)
                .count()
        });
        figures.push((format!("round_{round}_half_ms"), late(50)));
        figures.push((format!("round_{round}_all_ms"), late(100)));
        figures.push((
            format!("round_{round}_least_share"),
            shares.min().unwrap_or(0) as f64,
        ));
    }
    Ok(figures)
}

/// What all replicas together ask of the store while nothing is due.
fn idle(url: &str) -> Result<Figures, BoxError> {
    const WINDOW: Duration = Duration::from_secs(5);
    let yesterday = Timestamp::now() - Duration::from_secs(24 * 3600);
    let (yearly, mut figures) = (
        yesterday.strftime("0 0 0 %-d %-m *").to_string(),
        Figures::new(),
    );
    for jobs in [10, 1000, 10_000] {
        let mut fleet = Fleet::start(url, &yearly, jobs)?;
        // Replicas that lost the race to make a record still have it to read.
        sleep(Duration::from_secs(2));
        let before = fleet.load()?;
        sleep(WINDOW);
        let after = fleet.load()?;
        for (column, what) in ["calls", "records"].into_iter().enumerate() {
            let rate = (after[column] - before[column]) as f64 / WINDOW.as_secs_f64();
            figures.push((format!("jobs_{jobs}_{what}_per_s"), rate));
        }
    }
    Ok(figures)
}
