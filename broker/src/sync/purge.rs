//! Destroys entries' text in every copy that we keep, and names the copies that we do not.

use std::{borrow::Cow, collections::BTreeSet, sync::Arc};

use anyhow::{Context, Result};
use protocol::{
    EntryId, ProjectId,
    wire::{Purged, SyncOptions},
};

use super::{
    git, lines, old_server, quotes, recovery, syncer::Syncer, team::Team, teamwork::with_teams,
};
use crate::{
    memory::{
        entry::{Entry, Rel},
        team,
    },
    store::Source,
};

impl Syncer {
    /// Repeating it is harmless, and finishes a purge that was cut short.
    pub fn purge(&self, mut ids: Vec<EntryId>, options: &SyncOptions) -> Result<Purged> {
        // The text that an answered provocation shows is stored in its answer.
        let answer = |&id: &EntryId| Some(self.store.catalog().row(id)?.answer()?.id);
        let answers: Vec<_> =
            ids.iter().filter_map(answer).filter(|id| !ids.contains(id)).collect();
        ids.extend(answers);
        let projects = self.projects_that_have_had(&ids);
        let teams = Vec::from_iter(projects.iter().flat_map(|&project| self.teams.of(project)));
        let (mut targets, mut tombstones) = (Vec::new(), Vec::new());
        for &id in &ids {
            let amendments = Vec::from_iter(self.store.catalog().amendments_of(id).cloned());
            if let Some(record) = self.store.row(id)? {
                tombstones.push(record.tombstone()?);
                targets.push(record.entry);
            } else {
                // A teammate's entry has no tombstone, so its amendments need their own.
                for amendment in &amendments {
                    tombstones.extend(
                        self.store.row(amendment.id)?.map(|own| own.tombstone()).transpose()?,
                    );
                }
                let catalog = self.store.catalog();
                for held in catalog.copies_of(id) {
                    let Some(copy) = catalog.get(held.wrapper).and_then(team::unwrap) else {
                        continue;
                    };
                    tombstones.push(team::withdrawn_here(copy, held.project));
                    targets.push(Entry::clone(&copy.entry));
                }
            }
            targets.extend(amendments);
        }
        self.store.absorb(tombstones, Source::Verified)?;
        // The journal comes before the remote, which may be slow.
        let flushed = self.journal.flush();
        let reachable = if options.disabled { &[][..] } else { &teams };
        let own_round = || self.round_on_request(options).transpose();
        let remote = with_teams(reachable, own_round);
        let remote = remote.map(|round| match round {
            Ok((remote, _)) => Ok(remote.to_string()),
            Err(error) => Err(format!("{error:#}")),
        });
        let discarded = teams.iter().try_for_each(|team| team.discard_cache());
        flushed.and(self.discard_repository()).and(discarded).context(
            "the text has left the store but not yet every file; purge again once this is cured",
        )?;
        // Copied out, so that no commit waits while every text is read.
        let rows = Vec::from_iter(self.store.catalog().rows_and_copies().map(Cow::into_owned));
        let quoted_by = quotes::find(&targets, &rows);
        let mut remaining_files = self.remaining_files();
        remaining_files.extend(self.teams_out_of_reach(&ids, &projects));
        let had_it = |team: &&Arc<Team>| ids.iter().any(|&id| team.has_had(id));
        let teams = teams.iter().filter(had_it).map(|team| team.report_on(&ids)).collect();
        Ok(Purged { ids, quoted_by, remaining_files, remote, teams })
    }

    /// The projects that these entries are in, or have been in.
    fn projects_that_have_had(&self, ids: &[EntryId]) -> BTreeSet<ProjectId> {
        let catalog = self.store.catalog();
        let mut projects = Vec::new();
        for row in ids.iter().filter_map(|&id| catalog.row(id)) {
            let filings = catalog.linking_to(row.head.id).filter(|&(rel, _)| rel == Rel::Files);
            projects.extend(filings.filter_map(|(_, filing)| filing.project));
            projects.extend(row.project.into_iter().chain(row.head.project));
        }
        projects.into_iter().map(|project| catalog.projects().root(project)).collect()
    }

    fn teams_out_of_reach(&self, ids: &[EntryId], projects: &BTreeSet<ProjectId>) -> Vec<String> {
        let known = self.store.catalog().projects().clone();
        let mut places = Vec::new();
        for &project in projects.iter().filter(|&&project| known.was_ever_shared(project)) {
            let (name, teams) = (known.name(project), self.teams.of(project));
            let not_ours = ids.iter().filter(|&&id| !teams.iter().any(|team| team.has_had(id)));
            let not_ours = lines::list_ids(not_ours.copied());
            if teams.is_empty() {
                places.push(format!(
                    "the team's memory of {name}, until a machine of yours that shares it syncs"
                ));
            } else if !not_ours.is_empty() {
                places.push(format!(
                    "the team's memory of {name}, if a teammate sent {not_ours}: only its author \
                     can withdraw it"
                ));
            }
        }
        places
    }

    fn discard_repository(&self) -> Result<()> {
        let _repository = self.repository_lock.lock();
        git::discard(&self.repository())
    }

    fn remaining_files(&self) -> Vec<String> {
        let mut files = recovery::damaged_files(&self.home);
        let current = self.git().ok().flatten().map(|git| git.remote.to_string());
        let saved = self.progress_file.saved();
        let earlier = saved.known_remotes.iter().filter(|&remote| Some(remote) != current.as_ref());
        files.extend(earlier.map(|remote| {
            format!(
                "the earlier remote {remote} and on the machines that sync with it, until you \
                 sync with it again"
            )
        }));
        if saved.old_server.as_ref().is_some_and(|old| old.has_file) {
            files.push(format!(
                "{} on the remote's branch `{}`, and its history",
                old_server::FILE,
                old_server::BRANCH
            ));
        }
        files
    }
}
