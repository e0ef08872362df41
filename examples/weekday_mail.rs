//! Weekday mail at 12:00 in Warsaw, sent by a method, with a test that takes no real time.
//!
//! ```sh
//! cargo run --example weekday_mail
//! cargo test --example weekday_mail
//! ```

use std::sync::mpsc::{self, Sender};

use scheduling::{BoxError, JobContext, jobs, runtime, scheduled};

/// Stands for an SMTP client.
struct Mailer {
    outbox: Sender<String>,
}

impl Mailer {
    async fn send(&self, to: &str, subject: &str) -> Result<(), BoxError> {
        Ok(self.outbox.send(format!("to {to}: {subject}"))?)
    }
}

struct Newsletter {
    mailer: Mailer,
    readers: Vec<&'static str>,
}

#[jobs]
impl Newsletter {
    fn new(mailer: Mailer) -> Self {
        let readers = vec!["sales@example.com", "support@example.com"];
        Self { mailer, readers }
    }

    /// Without a `name`, this job is called `newsletter_send`.
    #[scheduled(cron = "0 0 12 * * MON-FRI", zone = "Europe/Warsaw")]
    async fn send(&self, run: JobContext) -> Result<(), BoxError> {
        let subject = format!("news as of {:.0}", run.due());
        for reader in &self.readers {
            self.mailer.send(reader, &subject).await?;
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let (outbox, sent) = mpsc::channel();
    let app = runtime::builder()
        .state(Newsletter::new(Mailer { outbox }))
        .start()?;

    let job = app.job("newsletter_send").ok_or("the job is missing")?;
    for due in job.status().ok_or("the job is gone")?.next_runs {
        println!("due at {due}");
    }

    // A service would call `app.run_until_signal()` here. This one doesn't wait for noon.
    job.run_now().await?.ended().await?;
    for mail in sent.try_iter() {
        println!("{mail}");
    }
    app.shutdown().await;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn mail_goes_out_at_noon_on_weekdays() -> Result<(), BoxError> {
        let (outbox, sent) = mpsc::channel();
        let app = runtime::builder()
            .state(Newsletter::new(Mailer { outbox }))
            .start_test("2023-04-12T11:59:57+02:00".parse()?)?;

        app.advance(Duration::from_secs(2)).await;
        assert_eq!(sent.try_iter().count(), 0);

        app.advance(Duration::from_secs(1)).await;
        assert_eq!(
            sent.try_iter().collect::<Vec<_>>(),
            [
                "to sales@example.com: news as of 2023-04-12T10:00:00Z",
                "to support@example.com: news as of 2023-04-12T10:00:00Z",
            ]
        );

        app.advance(Duration::from_hours(7 * 24)).await;
        assert_eq!(sent.try_iter().count(), 5 * 2, "five weekdays, two readers");
        Ok(())
    }
}
