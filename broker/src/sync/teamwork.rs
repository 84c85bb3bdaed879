//! Rounds with teams on request: joining, leaving, and serving every remote at once.

use std::{sync::Arc, thread};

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

impl Syncer {
    /// Runs a round with the user's own remote and with each team's, side by side. Only the
    /// outcome of the first is returned: the teams' are in their reports.
    pub fn sync(&self, remote: Option<&str>, options: &SyncOptions) -> Result<Synced> {
        let teams = self.teams.all();
        if teams.is_empty() || options.disabled {
            return self.sync_own(remote, options);
        }
        self.apply_client_options(options);
        let has_own = remote.is_some() || !matches!(self.git(), Ok(None));
        let own = || if has_own { self.sync_own(remote, options) } else { Ok(Synced::default()) };
        let mut synced = alongside(&teams, RoundPlan::REQUESTED, own);

        // What came from one remote goes on to the others.
        let mut behind = self.teams.all();
        behind.retain(|team| team.last_error().is_none() && team.has_backlog());
        alongside(&behind, RoundPlan::FOLLOW_UP, || ());
        if let (Ok(synced), true) = (&mut synced, has_own && self.has_backlog()) {
            let again = self.sync_own(None, options)?;
            synced.received += again.received;
            synced.sent += again.sent;
        }
        self.teams.leave_ended();
        self.journal.flush()?;
        synced
    }

    pub fn look_for_team(
        &self,
        url: &str,
        applicant: &Applicant,
        options: &SyncOptions,
    ) -> Result<Offer> {
        if options.disabled {
            bail!(SWITCHED_OFF);
        }
        self.apply_client_options(options);
        self.teams.look(url, applicant)
    }

    /// Joining a team again is how a person insists on their own versions of their entries.
    pub fn join_team(
        &self,
        offer: Offer,
        sharing: Sharing,
        person: String,
        options: &SyncOptions,
    ) -> Result<TeamReport> {
        let is_member = offer.replaces.is_none() && !self.teams.of(sharing.project).is_empty();
        let team = self.teams.join(offer, sharing, person)?;
        team.sync(if is_member { RoundPlan::OVERRULING } else { RoundPlan::REQUESTED });
        let report = team.report();
        self.count_clients(0, !options.no_push);
        Ok(report)
    }

    /// Sends what waits for the team of `project`.
    pub fn flush_teams_of(&self, project: ProjectId, options: &SyncOptions) -> Vec<TeamReport> {
        let mut teams = self.teams.of(project);
        teams.retain(|team| team.has_backlog());
        if !options.disabled {
            alongside(&teams, RoundPlan::REQUESTED, || ());
        }
        teams.iter().map(|team| team.report()).collect()
    }

    pub fn leave_ended_teams(&self) {
        self.teams.leave_ended();
    }

    pub fn team_reports(&self) -> Vec<TeamReport> {
        self.teams.leave_ended();
        self.teams.all().iter().map(|team| team.report()).collect()
    }

    pub fn team_faults(&self) -> &[String] {
        &self.teams.faults
    }
}

/// Runs a round with each team while `other` runs, so that no slow remote holds up the rest.
pub(super) fn alongside<T>(teams: &[Arc<Team>], plan: RoundPlan, other: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        for team in teams {
            scope.spawn(move || team.sync(plan));
        }
        other()
    })
}
