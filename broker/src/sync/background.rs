//! The thread that syncs by itself, and the ways in which clients' calls set it going.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use parking_lot::MutexGuard;
use protocol::{Time, text, wire::SyncOptions};

use super::{Syncer, git};

/// Counted from the start of the fetch, so that one which hangs delays only the first briefings.
const BRIEFING_WAIT: Duration = Duration::from_millis(1500);
/// A briefing has little room.
const MOST_NOTE_BYTES: usize = 150;

/// A connected client that allows sync. While there is one, the remote is fetched periodically.
pub struct Presence {
    syncer: Arc<Syncer>,
    may_push: bool,
}

impl Syncer {
    /// May write the settings, so it blocks.
    pub fn attend(self: &Arc<Self>, wishes: &SyncOptions) -> Option<Presence> {
        if wishes.disabled {
            return None;
        }
        self.heed(wishes);
        let may_push = !wishes.no_push;
        let has_backlog = may_push && self.has_backlog();
        let mut schedule = self.schedule.lock();
        schedule.clients += 1;
        schedule.may_push |= may_push;
        schedule.is_dormant = false;
        if has_backlog {
            schedule.plan_push(Instant::now());
        }
        self.changed.notify_all();
        Some(Presence { syncer: self.clone(), may_push })
    }

    /// Pushes what is waiting, even during a back-off, and returns by `limit` in any case.
    pub fn push_before_leaving(&self, limit: Duration) {
        if !self.has_backlog() {
            return;
        }
        let mut schedule = self.schedule.lock();
        schedule.hurry_push(Instant::now());
        self.changed.notify_all();
        self.changed.wait_while_for(&mut schedule, |schedule| schedule.has_work(), limit);
    }

    pub(super) fn work(&self) {
        let mut schedule = self.schedule.lock();
        while !self.halt.load(Ordering::Relaxed) {
            let now = Instant::now();
            match schedule.due(now) {
                None => self.changed.wait(&mut schedule),
                Some(due) if due > now => drop(self.changed.wait_until(&mut schedule, due)),
                Some(_) => {
                    let errand = schedule.begin(now);
                    let git = MutexGuard::unlocked(&mut schedule, || {
                        let git = self.git().ok().flatten().filter(|git| git.settings.auto);
                        // The round records its own failure.
                        git.inspect(|git| drop(self.round(git, errand)))
                    });
                    if git.is_none() {
                        schedule.rest();
                    }
                    schedule.end();
                    self.changed.notify_all();
                }
            }
        }
    }
}

impl Presence {
    /// Never waits for git.
    pub fn wrote(&self) {
        if self.may_push && self.syncer.schedule.lock().plan_push(Instant::now()) {
            self.syncer.changed.notify_all();
        }
    }

    /// Waits briefly for a fetch that is due. Returns what the briefing should say about sync.
    pub fn before_briefing(&self) -> Option<String> {
        let syncer = &self.syncer;
        let git = match syncer.git() {
            Ok(git) => git?,
            Err(_) if !syncer.ledger.saved().has_remote() => return None,
            Err(error) => return Some(failing(&format!("{error:#}"))),
        };
        let interval = super::fetch_interval(&git);
        let asked = Instant::now();
        let mut schedule = syncer.schedule.lock();
        let mut is_first_look = true;
        while git.settings.auto && schedule.wants_fetch(asked, Time::now(), interval) {
            if std::mem::take(&mut is_first_look) {
                syncer.changed.notify_all();
            }
            let deadline = schedule.receiving_since.unwrap_or(asked).min(asked) + BRIEFING_WAIT;
            if syncer.changed.wait_until(&mut schedule, deadline).timed_out() {
                break;
            }
        }
        if schedule.is_going_well() {
            return None;
        }
        drop(schedule);
        let saved = syncer.ledger.saved();
        saved.last_error.as_deref().filter(|_| saved.is_with(&git.remote)).map(failing)
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.syncer.schedule.lock().clients -= 1;
    }
}

fn failing(error: &str) -> String {
    format!(
        "Sync is failing, so other machines' entries may be missing: {}. `broker status` says more.",
        text::one_line(git::unquoted(error), MOST_NOTE_BYTES)
    )
}
