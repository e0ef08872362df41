//! A loopback proxy in front of a test's server, which can hang or lose an answer.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

pub(crate) struct Proxy {
    /// The server's URL by way of the proxy, without TLS so that requests can be told apart.
    pub(crate) url: String,
    faults: Arc<Mutex<Faults>>,
}

#[derive(Default)]
struct Faults {
    hanging: bool,
    /// Raised by each hang. A connection of an earlier one stays silent for good.
    era: usize,
    losing_swap_answers: usize,
    round_trips: usize,
}

#[derive(Default)]
struct Link {
    era: Option<usize>,
    awaiting_answer: bool,
    losing_answer: bool,
}

impl Proxy {
    pub(crate) fn new(url: &str) -> Self {
        let (credentials, rest) = url.rsplit_once('@').unwrap();
        let (server, path) = rest.split_once('/').unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let plain = if url.starts_with("redis") {
            ""
        } else {
            "?sslmode=disable"
        };
        let plain = if url.starts_with("mysql") {
            "?ssl-mode=disabled"
        } else {
            plain
        };
        let url = format!(
            "{credentials}@{}/{path}{plain}",
            listener.local_addr().unwrap()
        );
        let proxy = Self {
            url,
            faults: Arc::default(),
        };
        let (server, faults) = (server.to_owned(), Arc::clone(&proxy.faults));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if let Ok(server) = TcpStream::connect(&server) {
                    relay(client, server, &faults);
                }
            }
        });
        proxy
    }

    fn faults(&self) -> MutexGuard<'_, Faults> {
        self.faults.lock().unwrap()
    }

    /// Swallows everything, and closes nothing, as a cut cable does.
    pub(crate) fn hang(&self) {
        let mut faults = self.faults();
        faults.hanging = true;
        faults.era += 1;
    }

    /// New connections work again. The old ones don't.
    pub(crate) fn heal(&self) {
        self.faults().hanging = false;
    }

    /// The next swaps reach the server, and their connections are cut in place of the answer.
    pub(crate) fn lose_swap_answers(&self, count: usize) {
        self.faults().losing_swap_answers = count;
    }

    pub(crate) fn round_trips(&self) -> usize {
        self.faults().round_trips
    }
}

fn relay(client: TcpStream, server: TcpStream, faults: &Arc<Mutex<Faults>>) {
    let era = Some(faults.lock().unwrap())
        .filter(|faults| !faults.hanging)
        .map(|faults| faults.era);
    let link = Arc::new(Mutex::new(Link {
        era,
        ..Link::default()
    }));
    for (from, to, is_request) in [(&client, &server, true), (&server, &client, false)] {
        let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
        let (link, faults) = (Arc::clone(&link), Arc::clone(faults));
        to.set_nodelay(true).unwrap();
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = from.read(&mut buffer) {
                let bytes = &buffer[..length];
                let verdict =
                    link.lock()
                        .unwrap()
                        .judge(bytes, is_request, &mut faults.lock().unwrap());
                match verdict {
                    Verdict::Pass if to.write_all(bytes).is_ok() => {}
                    Verdict::Swallow => {}
                    // Only the client's side, so that the server finishes the request.
                    Verdict::Cut => drop(to.shutdown(Shutdown::Both)),
                    Verdict::Pass => break,
                }
            }
            if !link.lock().unwrap().losing_answer {
                let _ = to.shutdown(Shutdown::Both);
            }
        });
    }
}

enum Verdict {
    Pass,
    Swallow,
    Cut,
}

impl Link {
    fn judge(&mut self, bytes: &[u8], is_request: bool, faults: &mut Faults) -> Verdict {
        if self.era != Some(faults.era) {
            return Verdict::Swallow;
        }
        faults.round_trips += usize::from(is_request && !self.awaiting_answer);
        self.awaiting_answer = is_request;
        let has = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
        if is_request && faults.losing_swap_answers > 0 && (has(b"INSERT") || has(b"HSET")) {
            faults.losing_swap_answers -= 1;
            self.losing_answer = true;
        }
        if self.losing_answer && !is_request {
            Verdict::Cut
        } else {
            Verdict::Pass
        }
    }
}
