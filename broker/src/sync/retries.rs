//! What to do when a push is rejected, or git fails for no reason that we know.

use std::{thread, time::Duration};

use anyhow::{Result, bail};

use super::git::{Failure, Git, Oid};

const MOST_PUSHES: u32 = 12;
/// A push can be rejected while the branch has not moved, because another push holds its lock.
/// Only this many such rejections in a row count as a refusal.
const PUSHES_BEFORE_REFUSAL: u32 = 3;

#[derive(Default)]
pub struct Rejections {
    all: u32,
    at_same_tip: u32,
}

impl Rejections {
    /// Keeps two machines from colliding again and again.
    pub fn pause(&mut self) {
        self.all += 1;
        thread::sleep(Duration::from_millis(fastrand::u64(5..25)) * self.all);
    }

    /// Whether the remote's rules forbid the push, given the tips before it and after a new fetch.
    pub fn is_refusal(&mut self, before: Option<&Oid>, after: Option<&Oid>) -> Result<bool> {
        self.at_same_tip = if before == after { self.at_same_tip + 1 } else { 0 };
        if self.at_same_tip == PUSHES_BEFORE_REFUSAL {
            self.at_same_tip = 0;
            return Ok(true);
        }
        if self.all >= MOST_PUSHES {
            bail!("other machines kept pushing first; the next sync tries again");
        }
        Ok(false)
    }
}

/// Whether a round that ended so should be tried again with a new repository.
pub fn needs_new_repository(git: &Git, outcome: &Result<()>, had_repository: bool) -> bool {
    let Some(failure) = outcome.as_ref().err().and_then(|error| error.downcast_ref::<Failure>())
    else {
        return false;
    };
    if failure.is_of_other_hash() {
        return git.switch_hash().is_ok();
    }
    // Git reports a stale lock or a damaged object in too many ways to list, so any failure that
    // we do not recognise may be one.
    had_repository && !failure.is_explained()
}
