//! A checksum of each row. redb verifies its own only when it checks a whole file, so these are what
//! keeps a damaged row from being served between two such checks.

use redb::Error;
use serde::{Deserialize, Serialize};

/// By rising arrival number.
#[derive(Default, Serialize, Deserialize)]
pub struct Checksums(Vec<(u64, u32)>);

impl Checksums {
    pub fn add(&mut self, arrival: u64, row: &[u8]) {
        self.0.push((arrival, crc32fast::hash(row)));
    }

    pub fn remove(&mut self, is_removed: impl Fn(u64) -> bool) {
        self.0.retain(|&(arrival, _)| !is_removed(arrival));
    }

    pub fn after(&self, arrival: u64) -> &[(u64, u32)] {
        &self.0[self.0.partition_point(|&(other, _)| other <= arrival)..]
    }

    pub fn get(&self, arrival: u64) -> Option<u32> {
        let position = self.0.binary_search_by_key(&arrival, |&(arrival, _)| arrival);
        position.ok().map(|position| self.0[position].1)
    }
}

/// `row` is what the file holds under `arrival`.
pub fn verify(arrival: u64, checksum: u32, row: Option<&[u8]>) -> Result<(), Error> {
    match row {
        Some(row) if crc32fast::hash(row) == checksum => Ok(()),
        Some(_) => Err(Error::Corrupted(format!("row {arrival} does not match its checksum"))),
        None => Err(Error::Corrupted(format!("row {arrival} is missing"))),
    }
}
