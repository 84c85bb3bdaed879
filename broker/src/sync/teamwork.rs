//! Rounds with teams on request: joining, leaving, and serving every remote at once.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Result, bail};
use protocol::{
    ProjectId,
    wire::{SyncOptions, Synced, TeamReport},
};

use super::{
    plan::RoundPlan,
    syncer::{SWITCHED_OFF, Syncer},
    team::{Applicant, Offer, Team},
};
use crate::memory::projects::Sharing;

/// The user's own remote goes first, because it may know that an entry has become private. One
/// that hangs delays the teams by no more than this.
const HEAD_START: Duration = Duration::from_secs(3);

/// What is left of a team that the user has given up.
pub struct Parting {
    pub remote: String,
    /// How many withdrawals it has not had.
    pub owed: usize,
}

impl Syncer {
    /// Runs a round with the user's own remote and with each team's. Only the outcome of the first
    /// is returned: the teams' are in their reports.
    pub fn sync(&self, remote: Option<&str>, options: &SyncOptions) -> Result<Synced> {
        // Whoever asks gets a second copy even if no remote is in reach. A failure is logged.
        let _ = self.journal.flush();
        let teams = self.teams.all();
        if teams.is_empty() || options.disabled {
            return self.sync_own(remote, options);
        }
        self.apply_client_options(options);
        let has_own = remote.is_some() || self.has_own_remote();
        let own = || if has_own { self.sync_own(remote, options) } else { Ok(Synced::default()) };
        let mut synced = with_teams(&teams, own);

        // What came from one remote goes on to the others.
        let mut behind = self.teams.all();
        behind.retain(|team| team.last_error().is_none() && team.has_backlog());
        side_by_side(&behind, RoundPlan::FOLLOW_UP);
        if has_own
            && let Ok(synced) = &mut synced
            && self.has_backlog()
        {
            let again = self.sync_own(None, options)?;
            synced.received += again.received;
            synced.sent += again.sent;
        }
        self.teams.leave_ended();
        self.journal.flush()?;
        synced
    }

    fn has_own_remote(&self) -> bool {
        !matches!(self.git(), Ok(None))
    }

    /// Brings in what the user's other machines have done. False when that failed.
    pub fn catch_up(&self, options: &SyncOptions) -> Result<bool> {
        if options.disabled {
            bail!(SWITCHED_OFF);
        }
        self.apply_client_options(options);
        Ok(self.git()?.is_none_or(|git| self.round(&git, RoundPlan::FETCH).is_ok()))
    }

    pub fn look_for_team(&self, url: &str, applicant: &Applicant) -> Result<Offer> {
        self.teams.look(url, applicant)
    }

    /// Joining a team again is how a person insists on their own versions of their entries, which
    /// only a machine that `is_caught_up` may do.
    pub fn join_team(
        &self,
        offer: Offer,
        sharing: Sharing,
        person: String,
        is_caught_up: bool,
    ) -> Result<(TeamReport, Vec<Parting>)> {
        let mut earlier = self.teams.of(sharing.project);
        let insists = is_caught_up && offer.replaces.is_none() && !earlier.is_empty();
        earlier.retain(|team| !team.is_at(&offer.remote, &offer.branch));
        let partings = settle_withdrawals(&earlier);
        let team = self.teams.join(offer, sharing, person)?;
        team.sync(if insists { RoundPlan::OVERRULING } else { RoundPlan::REQUESTED });
        let report = team.report();
        self.count_clients(0, false);
        Ok((report, partings))
    }

    /// Follows the end of a sharing. A team that is owed a withdrawal stays until it has had it.
    pub fn part_from_teams(&self, project: ProjectId, options: &SyncOptions) -> Vec<Parting> {
        self.apply_client_options(options);
        let teams = self.teams.of(project);
        let partings = if options.disabled { owed_to(&teams) } else { settle_withdrawals(&teams) };
        self.teams.leave_ended();
        partings
    }

    /// Leaves the project's teams whatever they are owed. False when there was none.
    pub fn abandon_teams(&self, project: ProjectId) -> bool {
        let teams = self.teams.of(project);
        teams.iter().for_each(|team| team.leave());
        !teams.is_empty()
    }

    pub fn team_reports(&self) -> Vec<TeamReport> {
        self.teams.leave_ended();
        self.teams.all().iter().map(|team| team.report()).collect()
    }

    pub fn team_faults(&self) -> &[String] {
        &self.teams.faults
    }
}

fn settle_withdrawals(teams: &[Arc<Team>]) -> Vec<Parting> {
    let owed = teams.iter().filter(|team| !team.owed_withdrawals().is_empty());
    side_by_side(&Vec::from_iter(owed.cloned()), RoundPlan::WITHDRAW);
    owed_to(teams)
}

fn owed_to(teams: &[Arc<Team>]) -> Vec<Parting> {
    let parting = |team: &Arc<Team>| Parting {
        remote: team.remote().to_string(),
        owed: team.owed_withdrawals().len(),
    };
    teams.iter().map(parting).filter(|parting| parting.owed > 0).collect()
}

/// Runs `own_round`, and a round with each team as soon as that has ended or had its head start.
pub(super) fn with_teams<T>(teams: &[Arc<Team>], own_round: impl FnOnce() -> T) -> T {
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let _ = ended.recv_timeout(HEAD_START);
            side_by_side(teams, RoundPlan::REQUESTED);
        });
        let outcome = own_round();
        drop(running);
        outcome
    })
}

fn side_by_side(teams: &[Arc<Team>], plan: RoundPlan) {
    thread::scope(|scope| {
        for team in teams {
            scope.spawn(move || team.sync(plan));
        }
    });
}
