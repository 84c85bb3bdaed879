//! How clients' calls schedule background rounds, and wait for them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use protocol::{ProjectId, text, wire::SyncOptions};

use super::{git, syncer::Syncer, worker::Worker};

/// A briefing has little room.
const MOST_NOTE_BYTES: usize = 150;

/// A connected client that allows sync. While there is one, the remotes are fetched periodically.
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
        self.count_clients(1, may_push);
        if may_push {
            self.with_backlog(Worker::plan_push);
        }
        Some(SyncClient { syncer: self.clone(), may_push })
    }

    /// Tells every worker how many clients there are, now that this many have come.
    pub(super) fn count_clients(&self, added: isize, may_push: bool) {
        let mut clients = self.clients.lock();
        clients.count = clients.count.saturating_add_signed(added);
        clients.may_push |= may_push;
        self.each_worker(|worker| {
            worker.update(|schedule| {
                (schedule.clients, schedule.may_push) = (clients.count, clients.may_push);
                schedule.is_dormant &= added < 0;
            })
        });
    }

    /// Pushes what is waiting, even during a back-off, and returns by `limit` in any case.
    pub fn push_before_exit(&self, limit: Duration) {
        let now = Instant::now();
        self.with_backlog(|worker| worker.update(|schedule| schedule.hurry_push(now)));
        self.with_backlog(|worker| worker.wait_until_idle(now + limit));
    }

    /// As [`Self::push_before_exit`], and lets a fetch end too. Otherwise a slow one would never
    /// succeed where brokers are short-lived.
    pub fn finish_rounds(&self, limit: Duration) {
        let deadline = Instant::now() + limit;
        self.push_before_exit(limit);
        self.each_worker(|worker| worker.wait_for_running_round(deadline));
    }

    pub(super) fn each_worker(&self, act: impl Fn(&Worker)) {
        act(&self.worker);
        self.teams.all().iter().for_each(|team| act(&team.worker));
    }

    fn with_backlog(&self, act: impl Fn(&Worker)) {
        if self.has_backlog() {
            act(&self.worker);
        }
        let teams = self.teams.all();
        teams.iter().filter(|team| team.has_backlog()).for_each(|team| act(&team.worker));
    }
}

impl SyncClient {
    /// Schedules a push. It never waits for git.
    pub fn after_write(&self) {
        if self.may_push {
            self.syncer.each_worker(Worker::plan_push);
        }
    }

    /// Waits briefly for a fetch that is due. Returns what the briefing should say about sync.
    pub fn before_briefing(&self) -> Option<String> {
        let syncer = &self.syncer;
        let note = |error: &str| failure_note("Sync is", "other machines'", error);
        let git = match syncer.git() {
            Ok(git) => git?,
            Err(_) if !syncer.progress_file.saved().has_remote() => return None,
            Err(error) => return Some(note(&format!("{error:#}"))),
        };
        if syncer.worker.wait_for_fetch(&git, Instant::now()) {
            return None;
        }
        let saved = syncer.progress_file.saved();
        saved.last_error.as_deref().filter(|_| saved.is_with(&git.remote)).map(note)
    }

    /// As [`Self::before_briefing`], for the team of `project`, or for all teams.
    pub fn before_team_briefing(&self, project: Option<ProjectId>) -> Option<String> {
        let asked = Instant::now();
        let teams = project.map_or_else(|| self.syncer.teams.all(), |id| self.syncer.teams.of(id));
        let errors = teams.iter().filter_map(|team| {
            let is_going_well = team.worker.wait_for_fetch(&team.git().ok()?, asked);
            if is_going_well { None } else { team.last_error() }
        });
        let errors: Vec<String> = errors.collect();
        Some(failure_note("Sync with the team is", "teammates'", errors.first()?))
    }
}

impl Drop for SyncClient {
    fn drop(&mut self) {
        self.syncer.count_clients(-1, false);
    }
}

fn failure_note(subject: &str, whose: &str, error: &str) -> String {
    format!(
        "{subject} failing, so {whose} entries may be missing: {}. `broker status` says more.",
        text::one_line(git::unquoted(error), MOST_NOTE_BYTES)
    )
}
