//! One round of sync: fetch, import what is new, commit what the remote lacks on top of its tip,
//! push, and repeat when another machine was first. Git never merges.
//!
//! Every step may be repeated, so a round that is killed anywhere is finished by the next.

mod receive;
mod send;

use std::{sync::atomic::Ordering, thread, time::Duration};

use anyhow::Result;
use protocol::{Time, wire::Synced};

use super::{
    git::{self, Blob, Failure, Git, Oid, Pushed},
    lines,
    progress::{Ledger, Progress},
};
use crate::store::Store;

/// A commit that says this and has a parent tells every machine that the history holds purged text.
const PURGE_MESSAGE: &str = "Purge entries";
const MOST_PUSHES: u32 = 12;
/// A push that fails while the branch stands still may only have met another's lock.
const PUSHES_BEFORE_REFUSAL: u32 = 3;

#[derive(Clone, Copy)]
pub struct Errand {
    pub push: bool,
    /// Also retries what failed for lasting reasons, and looks for the old server's file.
    pub thorough: bool,
}

pub struct Round<'a> {
    git: &'a Git,
    store: &'a Store,
    ledger: &'a Ledger,
    progress: Progress,
    synced: Synced,
}

impl<'a> Round<'a> {
    pub fn new(git: &'a Git, store: &'a Store, ledger: &'a Ledger) -> Self {
        let progress = ledger.saved().with(&git.remote);
        Self { git, store, ledger, progress, synced: Synced::default() }
    }

    /// Calls `received` as soon as the store has the remote's news.
    pub fn run(mut self, errand: Errand, received: impl Fn()) -> Result<Synced> {
        let had_repository = self.git.repository.exists();
        let mut outcome = self.exchange(errand, &received);
        if had_repository && outcome.as_ref().is_err_and(may_be_our_repository) {
            self.progress.must_discard = true;
            outcome = self.exchange(errand, &received);
        }
        let outcome = outcome.and(self.discard_if_due());
        let progress = &mut self.progress;
        if progress.tip.is_some() {
            progress.holders.insert(self.git.remote.to_string());
        }
        match &outcome {
            Ok(()) => (progress.last_success, progress.last_error) = (Some(Time::now()), None),
            // Being stopped says nothing about the remote.
            Err(_) if self.git.halt.load(Ordering::Relaxed) => {}
            Err(error) => progress.last_error = Some(format!("{error:#}")),
        }
        outcome.and(self.ledger.save(&self.progress)).map(|()| self.synced)
    }

    fn exchange(&mut self, errand: Errand, received: &impl Fn()) -> Result<()> {
        self.discard_if_due()?;
        let before = self.progress.tip.clone();
        self.receive(errand.thorough)?;
        // Only the first look at the old server's file is worth a briefing's wait.
        let is_first_look = self.progress.old_server.is_none();
        if is_first_look {
            self.receive_old_server()?;
        }
        received();
        if errand.thorough && !is_first_look {
            self.receive_old_server()?;
        }
        if errand.push {
            self.deliver(errand.thorough)?;
        }
        if self.progress.tip != before && !self.progress.must_discard {
            self.git.tidy();
        }
        Ok(())
    }

    fn deliver(&mut self, retry_rewrite: bool) -> Result<()> {
        let mut may_rewrite = retry_rewrite || self.progress.rewrite_refused.is_none();
        let (mut pushes, mut in_vain) = (0, 0);
        loop {
            let tip = self.progress.tip.clone();
            let Pushed::Rejected(failure) = self.send(may_rewrite)? else { return Ok(()) };
            pushes += 1;
            thread::sleep(jitter(pushes));
            self.receive(false)?;
            in_vain = if self.progress.tip == tip { in_vain + 1 } else { 0 };
            if in_vain == PUSHES_BEFORE_REFUSAL && may_rewrite && self.progress.must_rewrite {
                // A protected history must not hold up the tombstones, or anything else.
                self.progress.rewrite_refused = Some(failure.to_string());
                (may_rewrite, in_vain) = (false, 0);
            } else if in_vain == PUSHES_BEFORE_REFUSAL {
                return Err(failure.into());
            } else if pushes >= MOST_PUSHES {
                anyhow::bail!("other machines kept pushing first; the next sync tries again");
            }
        }
    }

    fn discard_if_due(&mut self) -> Result<()> {
        if self.progress.must_discard {
            git::discard(&self.git.repository)?;
            self.progress.must_discard = false;
        }
        Ok(())
    }

    fn journal_files(&self, tip: Option<&Oid>) -> Result<Vec<Blob>> {
        let mut files = tip.map_or(Ok(Vec::new()), |tip| self.git.files(tip, None))?;
        files.retain(is_journal_file);
        Ok(files)
    }
}

fn is_journal_file(file: &Blob) -> bool {
    file.path.ends_with(lines::EXTENSION.as_bytes())
}

/// A stale lock or a damaged object has too many spellings to list.
fn may_be_our_repository(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Failure>().is_some_and(|failure| !failure.is_explained)
}

/// Keeps two machines from colliding again and again.
fn jitter(pushes: u32) -> Duration {
    Duration::from_millis(fastrand::u64(5..25)) * pushes
}
