//! One round of sync: fetch, import what is new, commit what the remote lacks on top of its tip,
//! push, and repeat when another machine was first. Git never merges.
//!
//! Every step may be repeated, so a round that is killed anywhere is finished by the next.

mod receive;
mod send;
mod state;

use std::sync::atomic::Ordering;

use anyhow::Result;
use protocol::{Time, wire::Synced};

pub use self::state::Round;
use super::{
    git::{self, History, Pushed},
    plan::{Depth, RoundPlan},
    retries::{Rejections, needs_new_repository},
};

impl Round<'_> {
    /// Calls `received` as soon as the store has the remote's new entries.
    pub fn run(mut self, plan: RoundPlan, received: impl Fn()) -> Result<Synced> {
        let had_repository = self.git.repository.exists();
        let mut outcome = self.exchange(plan, &received);
        if needs_new_repository(self.git, &outcome, had_repository) {
            self.progress.must_discard = true;
            outcome = self.exchange(plan, &received);
        }
        let outcome = outcome.and(self.discard_if_due());
        let progress = &mut self.progress;
        if progress.tip.is_some() {
            progress.known_remotes.insert(self.git.remote.to_string());
        }
        match &outcome {
            Ok(()) => (progress.last_success, progress.last_error) = (Some(Time::now()), None),
            // Being stopped says nothing about the remote.
            Err(_) if self.git.stopping.load(Ordering::Relaxed) => {}
            Err(error) => progress.last_error = Some(format!("{error:#}")),
        }
        outcome.and(self.progress_file.save(&self.progress)).map(|()| self.synced)
    }

    fn exchange(&mut self, plan: RoundPlan, received: &impl Fn()) -> Result<()> {
        self.discard_if_due()?;
        let before = self.progress.tip.clone();
        self.receive(plan.depth)?;
        // A briefing waits for the old server's file only the first time that it is imported.
        let is_first_import = self.progress.old_server.is_none();
        if is_first_import {
            self.receive_old_server()?;
        }
        received();
        if plan.depth == Depth::Full && !is_first_import {
            self.receive_old_server()?;
        }
        if plan.pushes() {
            self.push_with_retries(plan.depth)?;
        }
        if self.progress.tip != before && !self.progress.must_discard {
            self.git.tidy();
        }
        Ok(())
    }

    fn push_with_retries(&mut self, depth: Depth) -> Result<()> {
        let may_rewrite = depth == Depth::Full || self.progress.rewrite_refused.is_none();
        let mut history = if may_rewrite { History::Replace } else { History::Keep };
        let mut rejections = Rejections::default();
        loop {
            let tip = self.progress.tip.clone();
            let Pushed::Rejected(failure) = self.send(history)? else { return Ok(()) };
            rejections.pause();
            self.receive(Depth::Incremental)?;
            if !rejections.is_refusal(tip.as_ref(), self.progress.tip.as_ref())? {
                continue;
            }
            if history == History::Keep || !self.progress.must_rewrite {
                return Err(failure.into());
            }
            // The remote forbids force pushes. Send the tombstones and new entries anyway.
            self.progress.rewrite_refused = Some(failure.to_string());
            history = History::Keep;
        }
    }

    fn discard_if_due(&mut self) -> Result<()> {
        if self.progress.must_discard {
            git::discard(&self.git.repository)?;
            self.progress.must_discard = false;
        }
        Ok(())
    }
}
