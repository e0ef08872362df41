//! The simulated store. It also takes a guard out of the protocol, by undoing that guard's effect.

use std::collections::HashMap;

use scheduling_time::Timestamp;

use crate::cluster::protocol::format::{decode, encode};
use crate::cluster::protocol::record::{JobRecord, NEVER};
use crate::cluster::protocol::{Call, Reply};
use crate::store::{Answer, Record, Swap};

/// A condition that every claim must meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Guard {
    SwapIfUnchanged,
    LaterThanTheLast,
    LeaseHasEnded,
    DueByTheStore,
}

pub(super) struct Store {
    pub(super) records: HashMap<String, Record>,
    pub(super) without: Option<Guard>,
}

impl Store {
    /// Serves a call at `now`, for a replica whose own wall clock reads `wall`.
    pub(super) fn serve(&mut self, call: Call, now: Timestamp, wall: Timestamp) -> Reply {
        let now = if self.without == Some(Guard::DueByTheStore) {
            wall
        } else {
            now
        };
        let now = Timestamp::from_millisecond(now.as_millisecond()).unwrap();
        match call {
            Call::Read(keys) => Reply::Read(Answer {
                now,
                items: keys.iter().map(|key| self.read(key)).collect(),
            }),
            Call::Swap(swaps) => Reply::Swap(Answer {
                now,
                items: swaps.into_iter().map(|swap| self.swap(swap)).collect(),
            }),
        }
    }

    pub(super) fn decoded(&self, key: &str) -> Option<JobRecord> {
        self.records
            .get(key)
            .map(|record| decode(&record.data).unwrap())
    }

    fn read(&self, key: &str) -> Option<Record> {
        let mut found = self.records.get(key)?.clone();
        if self.without == Some(Guard::LeaseHasEnded) {
            let mut record = self.decoded(key)?;
            record
                .claim
                .iter_mut()
                .for_each(|claim| claim.lease_end = NEVER);
            found.data = encode(&record);
        }
        Some(found)
    }

    fn swap(
        &mut self,
        Swap {
            key,
            expected,
            mut data,
        }: Swap,
    ) -> bool {
        let version = self.records.get(&key).map_or(0, |record| record.version);
        if version != expected && self.without != Some(Guard::SwapIfUnchanged) {
            return false;
        }
        if self.without == Some(Guard::LaterThanTheLast) {
            // What is left is a plain lock.
            let mut record = decode(&data).unwrap();
            record.cursors = self.decoded(&key).map_or(record.cursors, |old| old.cursors);
            (record.busy_from, record.ended) = (NEVER, NEVER);
            data = encode(&record);
        }
        self.records.insert(
            key,
            Record {
                version: version + 1,
                data,
            },
        );
        true
    }
}
