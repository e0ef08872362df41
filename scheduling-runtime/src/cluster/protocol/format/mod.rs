//! Format 1 of a job's record: lines of words, described in `docs/cluster.md`.
//!
//! Replicas of different versions read each other's records. Any change needs a new number.

use std::fmt::{self, Display, Write};
use std::str::{FromStr, Split};
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use super::record::{Claim, Cursor, JobRecord, NEVER, Owed, PastRun, Span};
use crate::status::Outcome;

const FORMAT: u64 = 1;
const MAX_RECORD_BYTES: usize = 64 << 10;

const OUTCOMES: [Outcome; 7] = [
    Outcome::Succeeded,
    Outcome::Failed,
    Outcome::Panicked,
    Outcome::TimedOut,
    Outcome::Cancelled,
    Outcome::Rejected,
    Outcome::Abandoned,
];

/// Why a record can't be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unreadable {
    Newer { format: u64 },
    Corrupt { line: usize },
}

impl Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newer { format } => write!(
                f,
                "has format {format}, and this version reads format {FORMAT}; upgrade this replica"
            ),
            Self::Corrupt { line } => {
                write!(
                    f,
                    "is corrupt at line {line}; repair it, or delete it to start the job afresh"
                )
            }
        }
    }
}

pub(super) fn encode(record: &JobRecord) -> Vec<u8> {
    let mut text = String::with_capacity(512);
    // Writing to a `String` can't fail.
    let _ = write_record(&mut text, record);
    text.into_bytes()
}

fn write_record(out: &mut String, record: &JobRecord) -> fmt::Result {
    writeln!(out, "scheduling {FORMAT}")?;
    writeln!(out, "last {} {}", record.fence, Time(record.latest))?;
    let challenged = Time(record.challenged.unwrap_or(NEVER));
    writeln!(out, "schedule {} {challenged}", Time(record.served))?;
    writeln!(out, "paused {} {}", record.paused, Time(record.resumed))?;
    writeln!(
        out,
        "busy {} {}",
        Time(record.busy_from),
        Time(record.ended)
    )?;
    for Cursor {
        trigger,
        passed,
        next,
    } in &record.cursors
    {
        writeln!(
            out,
            "trigger {trigger:x} {} {}",
            Time(*passed),
            Time(next.unwrap_or(NEVER))
        )?;
    }
    if let Some(withdrawn) = record.withdrawn {
        writeln!(out, "off {}", Time(withdrawn))?;
    }
    if let Some(span) = &record.unrun {
        writeln!(out, "unrun {span}")?;
    }
    for span in &record.early {
        writeln!(out, "early {span}")?;
    }
    for run in &record.owed {
        writeln!(out, "owed {run}")?;
    }
    if let Some(Claim {
        holder,
        replica,
        run,
        started,
        lease_end,
        abandoned,
    }) = &record.claim
    {
        let (started, lease_end, replica) = (Time(*started), Time(*lease_end), Text(replica));
        writeln!(
            out,
            "claim {run} {started} {lease_end} {holder:x} {abandoned} {replica}"
        )?;
    }
    for past in &record.runs {
        write!(
            out,
            "run {} {} {} ",
            past.run,
            Time(past.started),
            past.duration.as_micros()
        )?;
        write!(
            out,
            "{} {} {} ",
            past.fence,
            past.attempts,
            past.outcome.as_str()
        )?;
        write!(out, "{}", Text(&past.replica))?;
        if let Some(error) = &past.error {
            write!(out, " {}", Text(error))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "end")
}

pub(super) fn decode(data: &[u8]) -> Result<JobRecord, Unreadable> {
    // Only the first line is common to all formats: the rest need not even be text.
    let header = data.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let format = str::from_utf8(header)
        .ok()
        .and_then(|line| line.strip_prefix("scheduling "));
    match format.and_then(|number| number.parse().ok()) {
        Some(FORMAT) if data.len() <= MAX_RECORD_BYTES => {}
        Some(format) if format > FORMAT => return Err(Unreadable::Newer { format }),
        _ => return Err(Unreadable::Corrupt { line: 1 }),
    }
    let mut record = JobRecord::BLANK;
    let mut lines = data
        .trim_ascii_end()
        .split(|byte| *byte == b'\n')
        .zip(1..)
        .skip(1);
    let mut last_line = 1;
    while let Some((bytes, line)) = lines.next() {
        if bytes == b"end" && line > 5 && lines.next().is_none() {
            return Ok(record);
        }
        let read = str::from_utf8(bytes)
            .ok()
            .and_then(|text| read_line(&mut record, line, text));
        read.ok_or(Unreadable::Corrupt { line })?;
        last_line = line;
    }
    Err(Unreadable::Corrupt {
        line: last_line + 1,
    })
}

fn read_line(record: &mut JobRecord, line: usize, text: &str) -> Option<()> {
    let mut words = Words(text.split(' '));
    match (line, words.0.next()?) {
        (2, "last") => {
            // A number that can't rise would hand out one fence twice.
            record.fence = words.parsed().filter(|fence| *fence < u64::MAX / 2)?;
            record.latest = words.time()?;
        }
        (3, "schedule") => {
            (record.served, record.challenged) = (words.time()?, words.maybe_time()?)
        }
        (4, "paused") => (record.paused, record.resumed) = (words.parsed()?, words.time()?),
        (5, "busy") => (record.busy_from, record.ended) = (words.time()?, words.time()?),
        (6.., "trigger") => record.cursors.push(Cursor {
            trigger: words.hex()?,
            passed: words.time()?,
            next: words.maybe_time()?,
        }),
        (6.., "off") => record.withdrawn = Some(words.time()?),
        (6.., "unrun") => record.unrun = Some(words.span()?),
        (6.., "early") => record.early.push(words.span()?),
        (6.., "owed") => record.owed.push(words.owed()?),
        (6.., "claim") if record.claim.is_none() => {
            record.claim = Some(Claim {
                run: words.owed()?,
                started: words.time()?,
                lease_end: words.time()?,
                holder: words.hex()?,
                abandoned: words.parsed()?,
                replica: unescape(words.0.next()?)?,
            });
        }
        (6.., "run") => record.runs.push(PastRun {
            run: words.owed()?,
            started: words.time()?,
            duration: Duration::from_micros(words.parsed()?),
            fence: words.parsed()?,
            attempts: words.parsed()?,
            outcome: words.outcome()?,
            replica: unescape(words.0.next()?)?,
            error: match words.0.next() {
                Some(word) => Some(unescape(word)?),
                None => None,
            },
        }),
        _ => return None,
    }
    words.0.next().is_none().then_some(())
}

struct Words<'a>(Split<'a, char>);

impl Words<'_> {
    fn parsed<T: FromStr>(&mut self) -> Option<T> {
        self.0.next()?.parse().ok()
    }

    fn hex(&mut self) -> Option<u64> {
        u64::from_str_radix(self.0.next()?, 16).ok()
    }

    fn time(&mut self) -> Option<Timestamp> {
        match self.0.next()? {
            "-" => Some(NEVER),
            word => word.parse().ok(),
        }
    }

    fn maybe_time(&mut self) -> Option<Option<Timestamp>> {
        self.time().map(|time| (time != NEVER).then_some(time))
    }

    fn span(&mut self) -> Option<Span> {
        Some(Span {
            first: self.time()?,
            last: self.time()?,
        })
    }

    fn owed(&mut self) -> Option<Owed> {
        Some(Owed {
            due: self.time()?,
            request: self.hex()?,
        })
    }

    fn outcome(&mut self) -> Option<Outcome> {
        let word = self.0.next()?;
        OUTCOMES
            .into_iter()
            .find(|outcome| outcome.as_str() == word)
    }
}

struct Time(Timestamp);

impl Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == NEVER {
            f.write_str("-")
        } else {
            self.0.fmt(f)
        }
    }
}

impl Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", Time(self.first), Time(self.last))
    }
}

impl Display for Owed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:x}", Time(self.due), self.request)
    }
}

/// Any text as one word.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '\0'..=' ' | '%' | '\x7f' => write!(f, "%{:02x}", u32::from(character)),
            _ => f.write_char(character),
        })
    }
}

fn unescape(word: &str) -> Option<Arc<str>> {
    let mut parts = word.split('%');
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let (code, rest) = part.split_at_checked(2)?;
        text.push(
            u8::from_str_radix(code, 16)
                .ok()
                .filter(u8::is_ascii)?
                .into(),
        );
        text.push_str(rest);
    }
    Some(text.into())
}

/// Panics unless `data` is refused, or means the same after it is written again.
#[cfg(any(test, fuzzing))]
#[cfg_attr(not(fuzzing), expect(unreachable_pub))]
pub fn check_round_trip(data: &[u8]) {
    if let Ok(record) = decode(data) {
        let written = encode(&record);
        assert!(written.len() > MAX_RECORD_BYTES || decode(&written) == Ok(record));
    }
}

#[cfg(test)]
mod tests;
