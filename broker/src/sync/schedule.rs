//! When the next round in the background is due. It does no I/O and reads no clock.

use std::time::{Duration, Instant};

use protocol::Time;

use super::plan::{Depth, Direction, RoundPlan};

/// Gathers a burst of writes into one commit.
const PUSH_DELAY: Duration = Duration::from_secs(1);
const FIRST_BACK_OFF: Duration = Duration::from_secs(2);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(5 * 60);
const LONGEST_INTERVAL: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Default)]
pub struct Schedule {
    /// Connected clients that allow sync.
    pub clients: usize,
    /// Whether any client so far has allowed pushes.
    pub may_push: bool,
    /// Set when there was no remote to sync with, until something suggests looking again.
    pub is_dormant: bool,
    pub is_running: bool,
    /// When the current round began, for as long as it is still fetching.
    pub receiving_since: Option<Instant>,
    push_at: Option<Instant>,
    /// Absent when a fetch is due at once.
    fetch_at: Option<Instant>,
    retry_at: Option<Instant>,
    failures: u32,
    last_round: Option<Time>,
    has_succeeded: bool,
}

impl Schedule {
    /// When the next round is due. `None` until a client connects or writes.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        let fetch_at = self.retry_at.or(self.fetch_at).unwrap_or(now);
        let fetch_at = (self.clients > 0 && !self.is_dormant).then_some(fetch_at);
        let due = self.push_at.into_iter().chain(fetch_at).min()?;
        Some(due.max(self.retry_at.unwrap_or(due)))
    }

    /// False when a push was planned already.
    pub fn plan_push(&mut self, now: Instant) -> bool {
        let is_new = self.push_at.is_none();
        self.push_at.get_or_insert(now + PUSH_DELAY);
        is_new
    }

    /// Makes a planned push due at once.
    pub fn hurry_push(&mut self, now: Instant) {
        self.push_at = self.push_at.map(|_| now);
        self.retry_at = None;
    }

    pub fn has_work(&self) -> bool {
        self.is_running || (self.push_at.is_some() && self.retry_at.is_none())
    }

    /// Whether the current round has fetched successfully, which makes a saved error out of date.
    pub fn is_going_well(&self) -> bool {
        self.is_running && self.receiving_since.is_none() && self.failures == 0
    }

    /// Something has changed that may cure the last failure.
    pub fn retry_now(&mut self, now: Instant) {
        self.retry_at = self.retry_at.map(|_| now);
    }

    /// Whether a briefing should wait for a fetch. It goes by the calendar too, because the
    /// monotonic clock stands still while a laptop sleeps.
    pub fn wants_fetch(&mut self, now: Instant, today: Time, interval: Duration) -> bool {
        self.is_dormant = false;
        if self.last_round.is_some_and(|last| today.since(last) >= interval) {
            self.fetch_at = None;
        }
        self.failures == 0 && self.fetch_at.is_none_or(|at| at <= now)
    }

    pub fn begin(&mut self, now: Instant) -> RoundPlan {
        (self.is_running, self.receiving_since, self.push_at) = (true, Some(now), None);
        RoundPlan {
            direction: if self.may_push { Direction::FetchAndPush } else { Direction::FetchOnly },
            depth: if self.has_succeeded { Depth::Incremental } else { Depth::Full },
        }
    }

    pub fn received(&mut self, now: Instant, today: Time, interval: Duration) {
        self.receiving_since = None;
        self.fetch_at = Some(now + interval.min(LONGEST_INTERVAL));
        self.last_round = Some(today);
    }

    pub fn succeed(&mut self) {
        (self.failures, self.retry_at, self.has_succeeded) = (0, None, true);
    }

    pub fn fail(&mut self, now: Instant, must_push: bool) {
        let back_off = FIRST_BACK_OFF.saturating_mul(2u32.saturating_pow(self.failures));
        self.failures += 1;
        self.retry_at = Some(now + back_off.min(LONGEST_BACK_OFF));
        if must_push {
            self.push_at = Some(now);
        }
    }

    pub fn end(&mut self) {
        (self.is_running, self.receiving_since) = (false, None);
    }

    /// Cancels all planned rounds, because there is no remote to sync with.
    pub fn rest(&mut self) {
        *self = Self {
            clients: self.clients,
            may_push: self.may_push,
            is_dormant: true,
            ..Self::default()
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[test]
    fn nothing_is_due_without_a_client_or_a_write() {
        let (now, mut schedule) = (Instant::now(), Schedule::default());
        assert_eq!(schedule.due(now), None);
        schedule.clients = 1;
        assert_eq!(schedule.due(now), Some(now));
        schedule.received(now, Time::now(), MINUTE);
        assert_eq!(schedule.due(now), Some(now + MINUTE));
        schedule.clients = 0;
        schedule.plan_push(now);
        schedule.plan_push(now + PUSH_DELAY / 2);
        assert_eq!(schedule.due(now), Some(now + PUSH_DELAY));
    }

    #[test]
    fn failures_back_off_up_to_a_limit_and_writes_do_not_cut_that_short() {
        let (now, mut schedule) = (Instant::now(), Schedule::default());
        let mut waits = Vec::new();
        for _ in 0..100 {
            schedule.fail(now, true);
            schedule.plan_push(now);
            waits.push((schedule.due(now).unwrap() - now).as_secs());
        }
        assert_eq!(waits[..9], [2, 4, 8, 16, 32, 64, 128, 256, 300]);
        assert_eq!(waits[99], 300);
        assert!(!schedule.wants_fetch(now, Time::now(), MINUTE));
    }

    #[test]
    fn a_briefing_after_a_night_asleep_fetches() {
        let (now, today, mut schedule) = (Instant::now(), Time::now(), Schedule::default());
        schedule.received(now, today.minus(protocol::DAY), MINUTE);
        assert!(!schedule.wants_fetch(now, today.minus(protocol::DAY), MINUTE));
        assert!(schedule.wants_fetch(now, today, MINUTE));
    }
}
