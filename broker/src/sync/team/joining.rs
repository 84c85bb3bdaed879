//! Finds a project's branch on a remote, and joins it. Nothing is sent before the branch is certain.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use protocol::{Checkout, ProjectId, key_of_url, repository_key};

use super::{
    Team, Teams,
    member::Membership,
    naming::{BranchName, PREFIX},
    progress::Progress,
    sent::Sent,
};
use crate::{
    memory::projects::Sharing,
    settings::Settings,
    sync::{environment::Target, remote::Remote},
};

const MOST_PROJECTS_NAMED: usize = 10;

/// The repository that asks to be shared.
pub struct Applicant<'a> {
    pub project: ProjectId,
    pub name: &'a str,
    /// The name that a person chose for it on the remote.
    pub chosen_name: Option<&'a str>,
    pub checkout: &'a Checkout,
    pub root_commit: Option<&'a str>,
}

/// Where a project would be shared.
pub struct Offer {
    pub remote: Remote,
    pub branch: String,
    /// Whether the branch exists.
    pub is_join: bool,
    /// The remote that the project is shared through now, if that is another.
    pub replaces: Option<String>,
    /// The other projects that the remote holds.
    pub neighbours: Vec<String>,
}

impl Teams {
    pub fn look(&self, url: &str, applicant: &Applicant) -> Result<Offer> {
        let remote = Remote::parse(url)?;
        let Applicant { project, name, chosen_name, checkout, root_commit } = *applicant;
        let code = checkout.resolved_remote.as_deref().or(checkout.remote.as_deref());
        let own = BranchName::new(chosen_name.unwrap_or(name), code, root_commit);
        let listed = self.list(&remote).with_context(|| format!("cannot reach {remote}"))?;

        let current = self.of(project);
        let joined = current.iter().find(|team| team.remote().key() == remote.key());
        let joined = joined.and_then(|team| BranchName::parse(team.branch()));
        let found = match chosen_name {
            Some(_) => listed.iter().find(|branch| branch.name == own.name),
            None => joined.as_ref().or_else(|| own.find(&listed)),
        };
        if found.is_none() && chosen_name.is_none() {
            self.refuse_if_foreign(&remote, applicant, &listed)?;
        }
        let is_join = found.is_some_and(|branch| listed.contains(branch));
        let branch = found.unwrap_or(&own).to_string();
        let uses_it = |team: &Arc<Team>| team.is_at(&remote, &branch);
        if self.all().iter().any(uses_it) && !current.iter().any(uses_it) {
            bail!(
                "another project of yours is shared on the branch `{branch}`, and the two would \
                 mix. Give this one a name of its own with `--as NAME`"
            );
        }
        let replaced = current.iter().find(|team| !uses_it(team));
        let replaces = replaced.map(|team| team.remote().to_string());
        let others = listed.iter().filter(|other| other.to_string() != branch);
        let neighbours = others.take(MOST_PROJECTS_NAMED).map(|other| other.name.clone()).collect();
        Ok(Offer { remote, branch, is_join, replaces, neighbours })
    }

    /// Takes the place of the project's present team, if it has one.
    pub fn join(&self, offer: Offer, sharing: Sharing, person: String) -> Result<Arc<Team>> {
        let Offer { remote, branch, .. } = offer;
        let (mut progress, mut sent) = (Progress::default(), Sent::default());
        let earlier = self.of(sharing.project);
        for team in &earlier {
            if team.is_at(&remote, &branch) {
                progress = team.progress();
            }
            sent = team.sent();
            team.stop();
        }
        let membership = Membership { remote: remote.url().into(), branch, sharing, person };
        let team = Team::create(self, membership, progress, &sent)?;
        earlier.iter().for_each(|team| team.leave());
        let mut joined = self.joined.lock();
        joined.retain(|team| !team.has_left());
        joined.push(team.clone());
        Ok(team)
    }

    fn list(&self, remote: &Remote) -> Result<Vec<BranchName>> {
        let scratch = tempfile::tempdir_in(self.home.path())?;
        let repository = scratch.path().join("cache.git");
        let target = Target { remote: remote.clone(), branch: String::new(), repository };
        let git = self.environment.git(target, Settings::load(&self.home)?, &Arc::default());
        let branches = git.branches(&format!("{PREFIX}*"))?;
        Ok(branches.iter().filter_map(|(branch, _)| BranchName::parse(branch)).collect())
    }

    /// Starting a project on a remote that belongs to others may be meant, or may be a wrong
    /// address. Only the person can tell, unless they use that remote already.
    fn refuse_if_foreign(
        &self,
        remote: &Remote,
        applicant: &Applicant,
        listed: &[BranchName],
    ) -> Result<()> {
        let key = key_of_url(remote.url());
        let is_it = |code: &Option<String>| {
            code.as_deref().is_some_and(|code| Some(repository_key(code)) == key)
        };
        let own_remote = Settings::load(&self.home)?.sync.remote.unwrap_or_default();
        if is_it(&applicant.checkout.remote)
            || is_it(&applicant.checkout.resolved_remote)
            || Remote::parse(&own_remote).is_ok_and(|own| own.key() == remote.key())
        {
            return Ok(());
        }
        let projects = self.store.catalog().projects().clone();
        let mut others = projects.all().filter(|&(id, _)| id != projects.root(applicant.project));
        let owner = others.find(|(_, other)| other.locations.iter().any(|at| is_it(&at.1.remote)));
        let is_in_use = self.all().iter().any(|team| team.remote().key() == remote.key());
        let what = match owner {
            Some((_, owner)) => format!("is the repository of {}", owner.name),
            None if listed.is_empty() || is_in_use => return Ok(()),
            None => {
                let names = listed.iter().take(MOST_PROJECTS_NAMED).map(|at| at.name.as_str());
                format!("holds the memory of {}", Vec::from_iter(names).join(", "))
            }
        };
        bail!(
            "{remote} {what}, and this repository is another. Nothing was sent. If the address is \
             right, add `--as NAME`: a name that is there joins that project, and a new one adds \
             this project beside it"
        )
    }
}
