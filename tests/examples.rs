//! Builds the examples as a user would, runs them, and checks what they print.

use std::collections::HashMap;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

/// Each example's executable. Asking cargo means that none is missing or stale.
static EXECUTABLES: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let built = Command::new(env!("CARGO"))
        .args([
            "build",
            "--examples",
            "--message-format=json-render-diagnostics",
        ])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let executables = messages.map(Result::unwrap).filter_map(|message| {
        let name = message["target"]["name"].as_str()?;
        Some((name.to_owned(), message["executable"].as_str()?.to_owned()))
    });
    executables.collect()
});

fn example(name: &str) -> Command {
    let mut command = Command::new(&EXECUTABLES[name]);
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

/// Runs an example that ends by itself, and gives its output with single spaces.
fn run(name: &str) -> String {
    let output = example(name).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let printed = String::from_utf8(output.stdout).unwrap();
    let lines = printed
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.map(|line| line + "\n").collect()
}

#[track_caller]
fn assert_says(printed: &str, parts: &[&str]) {
    for part in parts {
        assert!(printed.contains(part), "expected {part:?} in:\n{printed}");
    }
}

#[test]
fn quickstart() {
    let parts = [
        "report 7, built on reports-",
        "tick: ",
        "[Europe/Warsaw]",
        "stopped: ",
    ];
    assert_says(&run("quickstart"), &parts);
}

#[test]
fn isolation() {
    let printed = run("isolation");
    let neighbours = [
        "on blocking_report-",
        "on spinning_report-",
        "the template is missing",
    ];
    assert_says(&printed, &neighbours);
    // The neighbours hold their threads throughout, so these runs didn't wait for them.
    assert!(printed.matches("on billing-").count() >= 3, "{printed}");
}

#[test]
fn weekday_mail() {
    assert_says(
        &run("weekday_mail"),
        &["due at 2", "to sales@", "to support@"],
    );
}

#[test]
fn reports() {
    assert_says(
        &run("reports"),
        &[
            "error handler: task `build_report` failed: there is no month 13",
            "awaited: the report for month 1",
            "callback: the report for month 2",
        ],
    );
}

#[test]
fn burst() {
    let end = "130 30 100 0\n140 30 100 10\n130 done, 10 rejected\n";
    let eager = format!("3 3 0 0\n30 30 0 0\n103 30 73 0\n{end}growth = when_queue_full");
    let when_queue_full = format!("3 3 0 0\n30 3 27 0\n103 3 100 0\n{end}");
    assert_says(&run("burst"), &[&eager, &when_queue_full]);
}

#[test]
fn reminders() {
    let expected = "\
2027-06-01T04:30:00Z: 20000 reminders in Asia/Kolkata
2027-06-01T08:00:00Z: 20000 reminders in Europe/Warsaw
2027-06-01T13:00:00Z: 20000 reminders in America/Sao_Paulo
2027-06-01T16:00:00Z: 20000 reminders in America/Denver
2027-06-01T22:00:00Z: 19999 reminders in Pacific/Auckland
";
    assert_eq!(run("reminders"), expected);
}

#[cfg(unix)]
mod until_sigterm {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::net::TcpStream;
    use std::process::{Child, Command, Stdio};
    use std::sync::mpsc::{self, Receiver};
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    use super::{assert_says, example};

    const PATIENCE: Duration = Duration::from_secs(60);

    struct Service {
        process: Child,
        lines: Receiver<String>,
        printed: String,
    }

    impl Service {
        fn start(command: &mut Command) -> Self {
            let mut process = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let stdout = BufReader::new(process.stdout.take().unwrap());
            let (sender, lines) = mpsc::channel();
            thread::spawn(move || {
                stdout
                    .lines()
                    .map_while(Result::ok)
                    .try_for_each(|l| sender.send(l))
            });
            Self {
                process,
                lines,
                printed: String::new(),
            }
        }

        /// Waits for a line that begins with `start`, and gives the rest of it.
        fn wait_for(&mut self, start: &str) -> String {
            let deadline = Instant::now() + PATIENCE;
            while let Ok(line) = self.lines.recv_timeout(deadline - Instant::now()) {
                self.printed += &format!("{line}\n");
                if let Some(rest) = line.strip_prefix(start) {
                    return rest.to_owned();
                }
            }
            panic!("expected {start:?} after:\n{}", self.printed);
        }

        fn press_enter(&mut self) {
            writeln!(self.process.stdin.as_mut().unwrap()).unwrap();
        }

        /// Sends SIGTERM, and gives all that it printed.
        fn stop(mut self) -> String {
            let kill = format!("kill -TERM {}", self.process.id());
            assert!(
                Command::new("sh")
                    .args(["-c", &kill])
                    .status()
                    .unwrap()
                    .success()
            );
            assert!(self.process.wait().unwrap().success());
            self.lines
                .iter()
                .fold(self.printed.clone(), |all, line| all + &line + "\n")
        }
    }

    impl Drop for Service {
        fn drop(&mut self) {
            let _ = self.process.kill();
            let _ = self.process.wait();
        }
    }

    #[test]
    fn forum() {
        let no_delay = ("SCHEDULING__JOBS__PURGE__INITIAL_DELAY", "0s");
        let mut forum = Service::start(example("forum").arg("127.0.0.1:0").envs([no_delay]));
        let address = forum.wait_for("listening on ");
        forum.wait_for("purging");

        let mut socket = TcpStream::connect(address).unwrap();
        let head = "Host: forum\r\nConnection: close\r\nContent-Length: 6";
        write!(
            socket,
            "POST /threads/7/replies HTTP/1.1\r\n{head}\r\n\r\nMe too"
        )
        .unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        assert_says(&response, &["201 Created"]);

        let printed = forum.stop();
        assert_says(&printed, &["told editors@", "told moderators@", "purged;"]);
        assert!(printed.ends_with("stopped\n"), "{printed}");
    }

    #[test]
    fn subscriptions() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("subscriptions.toml");
        fs::write(&file, "").unwrap();
        let mut service = Service::start(example("subscriptions").env("SCHEDULING_CONFIG", &file));
        assert_says(&service.wait_for("renew_subscriptions runs "), &["03:00"]);

        fs::write(&file, "jobs.renew_subscription.retries = 1").unwrap();
        service.press_enter();
        assert_says(&service.wait_for("nothing was changed"), &["did you mean"]);

        fs::write(&file, include_str!("../examples/subscriptions.toml")).unwrap();
        service.press_enter();
        assert_says(
            &service.wait_for("renew_subscriptions runs "),
            &["every 5 seconds"],
        );
        assert_eq!(service.wait_for("renewed in attempt "), "3");
        service.stop();
    }
}
