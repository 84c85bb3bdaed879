//! How clients' calls schedule background rounds, and wait for them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use protocol::{Time, text, wire::SyncOptions};

use super::{
    git,
    syncer::{Syncer, fetch_interval},
};

/// Counted from the start of the fetch, so that one which hangs delays only the first briefings.
const BRIEFING_WAIT: Duration = Duration::from_millis(1500);
/// A briefing has little room.
const MOST_NOTE_BYTES: usize = 150;

/// A connected client that allows sync. While there is one, the remote is fetched periodically.
pub struct SyncClient {
    syncer: Arc<Syncer>,
    may_push: bool,
}

impl Syncer {
    /// Registers a connected client, unless it switches sync off. This may write the settings.
    pub fn register_client(self: &Arc<Self>, options: &SyncOptions) -> Option<SyncClient> {
        if options.disabled {
            return None;
        }
        self.apply_client_options(options);
        let may_push = !options.no_push;
        let has_backlog = may_push && self.has_backlog();
        let mut schedule = self.schedule.lock();
        schedule.clients += 1;
        schedule.may_push |= may_push;
        schedule.is_dormant = false;
        if has_backlog {
            schedule.plan_push(Instant::now());
        }
        self.changed.notify_all();
        Some(SyncClient { syncer: self.clone(), may_push })
    }

    /// Pushes what is waiting, even during a back-off, and returns by `limit` in any case.
    pub fn push_before_exit(&self, limit: Duration) {
        if !self.has_backlog() {
            return;
        }
        let mut schedule = self.schedule.lock();
        schedule.hurry_push(Instant::now());
        self.changed.notify_all();
        self.changed.wait_while_for(&mut schedule, |schedule| schedule.has_work(), limit);
    }
}

impl SyncClient {
    /// Schedules a push. It never waits for git.
    pub fn after_write(&self) {
        if self.may_push && self.syncer.schedule.lock().plan_push(Instant::now()) {
            self.syncer.changed.notify_all();
        }
    }

    /// Waits briefly for a fetch that is due. Returns what the briefing should say about sync.
    pub fn before_briefing(&self) -> Option<String> {
        let syncer = &self.syncer;
        let git = match syncer.git() {
            Ok(git) => git?,
            Err(_) if !syncer.progress_file.saved().has_remote() => return None,
            Err(error) => return Some(failure_note(&format!("{error:#}"))),
        };
        let interval = fetch_interval(&git);
        let asked = Instant::now();
        let mut schedule = syncer.schedule.lock();
        let mut must_wake_worker = true;
        while git.settings.auto && schedule.wants_fetch(asked, Time::now(), interval) {
            if std::mem::take(&mut must_wake_worker) {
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
        let saved = syncer.progress_file.saved();
        if !saved.is_with(&git.remote) {
            return None;
        }
        saved.last_error.as_deref().map(failure_note)
    }
}

impl Drop for SyncClient {
    fn drop(&mut self) {
        self.syncer.schedule.lock().clients -= 1;
    }
}

fn failure_note(error: &str) -> String {
    format!(
        "Sync is failing, so other machines' entries may be missing: {}. `broker status` \
         says more.",
        text::one_line(git::unquoted(error), MOST_NOTE_BYTES)
    )
}
