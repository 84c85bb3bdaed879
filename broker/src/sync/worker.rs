//! Runs one remote's rounds when they are due. Each remote has its own, so none waits for another.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex, MutexGuard};
use protocol::Time;

use super::{git::Git, plan::RoundPlan, schedule::Schedule};

/// Counted from the start of the fetch, so that one which hangs delays only the first briefings.
const BRIEFING_WAIT: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Worker {
    schedule: Mutex<Schedule>,
    changed: Condvar,
}

impl Worker {
    /// The loop of a background thread. `round` says whether there was a remote to sync with.
    pub fn run(&self, stopping: &AtomicBool, round: impl Fn(RoundPlan) -> bool) {
        let mut schedule = self.schedule.lock();
        while !stopping.load(Ordering::Relaxed) {
            let now = Instant::now();
            match schedule.due(now) {
                None => self.changed.wait(&mut schedule),
                Some(due) if due > now => drop(self.changed.wait_until(&mut schedule, due)),
                Some(_) => {
                    let plan = schedule.begin(now);
                    if !MutexGuard::unlocked(&mut schedule, || round(plan)) {
                        schedule.rest();
                    }
                    schedule.end();
                    self.changed.notify_all();
                }
            }
        }
    }

    /// Changes the schedule, and wakes all who wait on it.
    pub fn update(&self, change: impl FnOnce(&mut Schedule)) {
        change(&mut self.schedule.lock());
        self.changed.notify_all();
    }

    /// Wakes nobody when a push is planned already, which keeps a burst of writes quick.
    pub fn plan_push(&self) {
        if self.schedule.lock().plan_push(Instant::now()) {
            self.changed.notify_all();
        }
    }

    /// A failed round is repeated at once if git `can_try_another` environment.
    pub fn note_outcome(&self, has_worked: bool, must_push: bool, can_try_another: bool) {
        let now = Instant::now();
        self.update(|schedule| {
            if has_worked {
                return schedule.succeed();
            }
            schedule.fail(now, must_push);
            if can_try_another {
                schedule.retry_now(now);
            }
        });
    }

    pub fn note_received(&self, git: &Git) {
        self.update(|schedule| schedule.received(Instant::now(), Time::now(), fetch_interval(git)));
    }

    /// Waits briefly for a fetch that is due. Returns whether a saved error is out of date.
    pub fn wait_for_fetch(&self, git: &Git, asked: Instant) -> bool {
        let mut schedule = self.schedule.lock();
        let mut must_wake_worker = true;
        while git.settings.auto && schedule.wants_fetch(asked, Time::now(), fetch_interval(git)) {
            if std::mem::take(&mut must_wake_worker) {
                self.changed.notify_all();
            }
            let deadline = schedule.receiving_since.unwrap_or(asked).min(asked) + BRIEFING_WAIT;
            if self.changed.wait_until(&mut schedule, deadline).timed_out() {
                break;
            }
        }
        schedule.is_going_well()
    }

    pub fn wait_until_idle(&self, deadline: Instant) {
        let has_work = |schedule: &mut Schedule| schedule.has_work();
        self.changed.wait_while_until(&mut self.schedule.lock(), has_work, deadline);
    }

    pub fn wait_for_running_round(&self, deadline: Instant) {
        let is_running = |schedule: &mut Schedule| schedule.is_running;
        self.changed.wait_while_until(&mut self.schedule.lock(), is_running, deadline);
    }
}

fn fetch_interval(git: &Git) -> Duration {
    Duration::from_secs(git.settings.fetch_seconds.max(1))
}
