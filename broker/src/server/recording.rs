//! When to ask a conversation to record what it has settled. Moments are arrival numbers.

use protocol::wire::Nudge;
use serde::{Deserialize, Serialize};

/// It outlasts a compaction.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    began: u64,
    /// When a prompt of this turn sounded like a decision.
    settled: Option<u64>,
    /// When it was last asked at a turn's end.
    asked: Option<u64>,
    was_asked_after_a_commit: bool,
    /// Once it has let such a request pass, it gets no other.
    ignores_requests: bool,
}

impl Recording {
    pub fn new(now: u64) -> Self {
        Self { began: now, ..Self::default() }
    }

    pub fn never_hold_up(&mut self) {
        self.ignores_requests = true;
    }

    /// `last_recorded` is when the conversation last recorded anything.
    pub fn at_prompt(&mut self, settles: bool, now: u64, last_recorded: u64) -> Option<Nudge> {
        if self.asked.take().is_some_and(|asked| last_recorded <= asked) {
            self.ignores_requests = true;
        }
        self.settled = settles.then_some(now);
        settles.then_some(Nudge::Settled)
    }

    pub fn at_commit(&mut self, last_recorded: u64) -> Option<Nudge> {
        let is_due = last_recorded <= self.began && !self.was_asked_after_a_commit;
        self.was_asked_after_a_commit = true;
        is_due.then_some(Nudge::Committed)
    }

    pub fn at_turn_end(&mut self, now: u64, last_recorded: u64) -> Option<Nudge> {
        if last_recorded > self.settled.take()? || self.ignores_requests {
            return None;
        }
        self.asked = Some(now);
        Some(Nudge::Unrecorded)
    }
}
