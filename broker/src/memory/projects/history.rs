//! What a checkout was before: under another path, another remote, or another spelling of it.

use protocol::{ProjectId, is_same_stamp, repository_key};

use super::Projects;
use crate::memory::entry::Location;

/// An identity, and a place where it was seen.
type Sighting<'a> = (ProjectId, &'a Location);

#[derive(Default)]
pub(super) struct Past {
    /// The identities whose memory the checkout carries on.
    pub continues: Vec<ProjectId>,
    /// The starter that it was cloned from, whose memory another repository has carried on.
    pub starter: Option<ProjectId>,
}

impl Projects {
    /// What a checkout was before it moved, gained a remote, changed it, or became a repository.
    pub(super) fn past_of(&self, now: &Location) -> Past {
        let mut past = Past::default();
        // Only its last identity counts. Earlier ones are joined to that, or are apart on purpose.
        match self.sightings().rfind(|(_, then)| is_same_checkout(then, now)) {
            Some((id, then)) if self.is_starter(then, now) => past.starter = Some(id),
            Some((id, _)) => past.continues.push(id),
            None => {}
        }
        let last_here = self.sightings().rfind(|(_, then)| then.path == now.path);
        let as_plain_directory = last_here.filter(|(_, then)| then.stamp.is_none());
        past.continues.extend(as_plain_directory.map(|(id, _)| id));
        past
    }

    /// The identities that any spelling of this remote has given.
    pub(super) fn of_same_repository(&self, now: &Location) -> impl Iterator<Item = ProjectId> {
        repository_keys(now).filter_map(|key| self.by_repository.get(&key)).flatten().copied()
    }

    /// A repository that moves takes all its clones to one new remote. When two clones leave a
    /// remote for different ones, it was only where they started.
    fn is_starter(&self, then: &Location, now: &Location) -> bool {
        if then.remote.is_none() || is_same_repository(then, now) {
            return false;
        }
        let has_gone_elsewhere = |clone: &Location| {
            let last = self.sightings().rfind(|(_, last)| have_same_stamp(last, clone));
            last.is_some_and(|(_, last)| {
                !is_same_repository(last, then) && !is_same_repository(last, now)
            })
        };
        self.sightings().any(|(_, clone)| {
            !have_same_stamp(clone, then)
                && is_same_repository(clone, then)
                && has_gone_elsewhere(clone)
        })
    }

    /// Oldest first.
    pub(super) fn sightings(&self) -> impl DoubleEndedIterator<Item = Sighting<'_>> {
        self.entries.iter().filter_map(|entry| Some((entry.project?, entry.place.as_deref()?)))
    }
}

pub(super) fn repository_keys(location: &Location) -> impl Iterator<Item = String> {
    location.remote.iter().chain(&location.resolved_remote).map(|remote| repository_key(remote))
}

fn is_same_repository(one: &Location, other: &Location) -> bool {
    repository_keys(one).any(|key| repository_keys(other).any(|other_key| other_key == key))
}

fn is_same_checkout(then: &Location, now: &Location) -> bool {
    let is_restored = then.path == now.path
        && then.remote.is_none()
        && then.first_commit.is_some()
        && then.first_commit == now.first_commit;
    now.stamp.is_some() && (have_same_stamp(then, now) || is_restored)
}

fn have_same_stamp(one: &Location, other: &Location) -> bool {
    match (&one.stamp, &other.stamp) {
        (Some(one), Some(other)) => is_same_stamp(one, other),
        (one, other) => one == other,
    }
}
