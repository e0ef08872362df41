//! Runs one test again in a process of its own, and watches it from outside.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{self, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::support::comes_true;
use crate::system;

const IS_CHILD: &str = "PROCESS_TEST_CHILD";

/// Runs `inside` in a child, whose `main` then returns, and `outside` here.
pub(crate) fn scenario(inside: impl FnOnce(), outside: impl FnOnce(Child)) {
    if std::env::var_os(IS_CHILD).is_some() {
        say("the scenario begins");
        inside();
    } else {
        let child = Child::start();
        child.hears("the scenario begins");
        outside(child);
    }
}

/// For a scenario that makes its own assertions.
pub(crate) fn alone(inside: impl FnOnce()) {
    scenario(inside, |child| drop(child.exits_with(0)));
}

/// Tells the parent something.
pub(crate) fn say(words: &str) {
    println!("\n> {words}");
}

/// Blocks until the parent calls [`Child::let_go`].
pub(crate) fn await_parent() {
    std::io::stdin().read_line(&mut String::new()).unwrap();
}

#[derive(Clone, Default)]
pub(crate) struct Output {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Output {
    pub(crate) fn said(&self, words: &str) -> bool {
        self.stdout.contains(&format!("> {words}\n"))
    }

    #[track_caller]
    pub(crate) fn check(&self, holds: impl FnOnce(&Self) -> bool) -> &Self {
        assert!(holds(self), "unexpected output{}", self.show());
        self
    }

    fn show(&self) -> String {
        format!("\n-- stdout\n{}\n-- stderr\n{}", self.stdout, self.stderr)
    }
}

pub(crate) struct Child {
    process: process::Child,
    output: Arc<Mutex<Output>>,
    readers: Vec<JoinHandle<()>>,
}

impl Child {
    fn start() -> Self {
        // The harness names each test's thread after the test.
        let test = thread::current().name().unwrap().to_owned();
        let mut process = Command::new(std::env::current_exe().unwrap())
            .args([&test, "--exact", "--nocapture", "--include-ignored"])
            .env(IS_CHILD, "1")
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let output = Arc::default();
        let readers = vec![
            copy(process.stdout.take().unwrap(), &output, |to| &mut to.stdout),
            copy(process.stderr.take().unwrap(), &output, |to| &mut to.stderr),
        ];
        Self {
            process,
            output,
            readers,
        }
    }

    fn output(&self) -> Output {
        self.output.lock().unwrap().clone()
    }

    #[track_caller]
    pub(crate) fn hears(&self, words: &str) {
        let has_hung_up = || self.readers.iter().all(JoinHandle::is_finished);
        comes_true(|| has_hung_up() || self.output().said(words));
        self.output().check(|output| output.said(words));
    }

    pub(crate) fn let_go(&self) {
        writeln!(self.process.stdin.as_ref().unwrap()).unwrap();
    }

    pub(crate) fn signal(&self, signal: i32) {
        system::kill(self.process.id(), signal);
    }

    #[track_caller]
    pub(crate) fn exits_with(mut self, code: i32) -> Output {
        // Twice, so that a child which waits in vain gives up first, and says for what.
        let has_ended = (0..2).any(|_| comes_true(|| self.process.try_wait().unwrap().is_some()));
        assert!(has_ended, "the child hangs{}", self.output().show());
        self.readers
            .drain(..)
            .for_each(|reader| reader.join().unwrap());
        let (status, output) = (self.process.wait().unwrap(), self.output());
        assert_eq!(status.code(), Some(code), "{status}{}", output.show());
        output
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn copy(
    pipe: impl Read + Send + 'static,
    output: &Arc<Mutex<Output>>,
    stream: fn(&mut Output) -> &mut String,
) -> JoinHandle<()> {
    let output = Arc::clone(output);
    thread::spawn(move || {
        for line in BufReader::new(pipe).lines().map_while(Result::ok) {
            stream(&mut output.lock().unwrap()).push_str(&(line + "\n"));
        }
    })
}
