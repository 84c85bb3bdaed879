//! From a directory or a name to a project. Reading stores nothing, so what a write would have to
//! record first is returned as a plan.

use protocol::{Checkout, EntryId, Place, ProjectId, ProjectRef, text};

use super::{Project, Projects, history::Past, joins::automatic_join_id};
use crate::memory::{
    Caller, Draft, Memory, Refusal,
    entry::{Entry, Kind, Location},
    fold, redaction,
};

const LONGEST_NAME: usize = 200;
/// How many projects a refusal lists.
const MOST_CANDIDATES: usize = 10;

/// A project as one call found it.
#[derive(Clone, Debug)]
pub struct Located {
    pub id: ProjectId,
    pub name: String,
    /// Whether nothing is on record for it, under this or any other identity.
    pub is_new: bool,
    /// The entry that would put this name or place on record.
    introduction: Option<(String, Option<Location>)>,
    /// Projects that are the same, and that a write will join to it by an entry of this kind.
    joins: Vec<(Kind, ProjectId)>,
    /// The starter that this checkout has left, until a write has brought its entries along.
    pub starter: Option<Starter>,
}

#[derive(Clone, Debug)]
pub struct Starter {
    pub id: ProjectId,
    /// The stamp of this checkout, from which its entries there have their label.
    stamp: String,
}

impl Projects {
    /// The project that the caller names or stands in. `None` for `*` and for no project.
    pub fn of_caller(&self, caller: &Caller) -> Result<Option<Located>, Refusal> {
        let here = caller.directory.as_ref();
        match &caller.named {
            Some(named) => self.locate(named, here),
            None => Ok(here.map(|place| self.at(place))),
        }
    }

    pub fn locate(
        &self,
        named: &ProjectRef,
        here: Option<&Place>,
    ) -> Result<Option<Located>, Refusal> {
        match named {
            ProjectRef::All => Ok(None),
            ProjectRef::Place(place) => Ok(Some(self.at(place))),
            ProjectRef::Name(name) => {
                // The same name elsewhere does not make the caller's own project ambiguous.
                let own =
                    here.map(|place| self.at(place)).filter(|own| fold(&own.name) == fold(name));
                let found = own.map_or_else(|| self.called(name), Ok)?;
                // A checkout's folder may be called otherwise than its remote.
                match here {
                    Some(place) if found.is_new && is_folder(&place.path, name) => {
                        Ok(Some(self.at(place)))
                    }
                    _ => Ok(Some(found)),
                }
            }
        }
    }

    pub fn known(&self, id: ProjectId) -> Located {
        let name = self.name(id);
        Located { id, name, is_new: false, introduction: None, joins: Vec::new(), starter: None }
    }

    pub fn at(&self, place: &Place) -> Located {
        let checkout = place.checkout.as_ref();
        let location = Location {
            path: place.path.clone(),
            remote: checkout.and_then(|checkout| checkout.remote.clone()),
            stamp: checkout.map(|checkout| checkout.stamp.clone()),
            first_commit: checkout.and_then(|checkout| checkout.first_commit.clone()),
            resolved_remote: checkout.and_then(|checkout| checkout.resolved_remote.clone()),
        };
        let id = ProjectId::derive(&match (&location.remote, &location.stamp) {
            (Some(remote), _) => ["remote", remote, ""],
            (None, Some(stamp)) => ["checkout", &location.path, stamp],
            (None, None) => ["directory", &location.path, ""],
        });
        let own = self.get(id);
        let is_on_record =
            own.is_some_and(|own| own.locations.iter().any(|(_, at)| *at == location));
        let past = if is_on_record { Past::default() } else { self.past_of(&location) };
        let same = past.continues.into_iter().chain(self.of_same_repository(&location));
        let earlier = self.joinable(&[id], same);

        let former = earlier.iter().filter_map(|&id| self.get(id));
        let mut identities = own.into_iter().chain(former);
        let keeps_its_name =
            |known: &&Project| is_on_record || known.named.is_some() || location.remote.is_none();
        let name =
            identities.find(keeps_its_name).map_or(place.name(), |known| &known.name).to_owned();
        let mut joins: Vec<_> = earlier.iter().map(|&id| (Kind::Merge, id)).collect();
        joins.extend(self.adoptable(&[&[id], &earlier[..]].concat(), &name));
        let starter = past.starter.filter(|&starter| self.root(starter) != self.root(id));
        let starter = starter
            .zip(checkout)
            .map(|(id, checkout)| Starter { id, stamp: checkout.stamp.clone() });
        Located {
            id,
            name,
            is_new: own.is_none() && joins.is_empty(),
            introduction: (!is_on_record).then(|| (place.name().to_owned(), Some(location))),
            joins,
            starter,
        }
    }

    /// One identity of each project among `candidates` that may join `own`: it is not part of it
    /// yet, and nobody has split the two.
    fn joinable(
        &self,
        own: &[ProjectId],
        candidates: impl Iterator<Item = ProjectId>,
    ) -> Vec<ProjectId> {
        let mut together = own.to_vec();
        for candidate in candidates {
            let rules_out = |&member: &ProjectId| {
                self.root(member) == self.root(candidate)
                    || self.joins.are_kept_apart(member, candidate)
            };
            if !together.iter().any(rules_out) {
                together.push(candidate);
            }
        }
        together.split_off(own.len())
    }

    /// Projects of this name that were created by name alone.
    fn adoptable(&self, own: &[ProjectId], name: &str) -> Vec<(Kind, ProjectId)> {
        let name = fold(name);
        let by_name_alone = self.all().filter(|(_, project)| project.locations.is_empty());
        let namesakes = by_name_alone.filter(|(_, project)| fold(&project.name) == name);
        let namesakes = namesakes.map(|(root, project)| project.name_bearer.unwrap_or(root));
        self.joinable(own, namesakes).into_iter().map(|id| (Kind::Adoption, id)).collect()
    }

    /// What is written under a name goes to the identity that had the name, and so follows it
    /// through a split.
    fn called(&self, name: &str) -> Result<Located, Refusal> {
        let wanted = fold(name);
        let bearers = self.all().filter(|(_, project)| fold(&project.name) == wanted);
        let mut candidates: Vec<_> =
            bearers.map(|(root, project)| (project.name_bearer.unwrap_or(root), project)).collect();
        if candidates.is_empty() {
            let once_known = |(root, project)| Some((once_known_as(root, project, name)?, project));
            candidates = self.all().filter_map(once_known).collect();
        }
        let has_place = |(_, project): &(ProjectId, &Project)| !project.locations.is_empty();
        if candidates.iter().any(has_place) {
            candidates.retain(has_place);
        }
        match candidates[..] {
            [] => by_name_alone(name),
            [one] if has_place(&one) => {
                Ok(Located { joins: self.adoptable(&[one.0], &one.1.name), ..self.known(one.0) })
            }
            [(id, _)] => Ok(self.known(id)),
            _ => Err(ambiguous(name, &candidates)),
        }
    }
}

/// The identity in `project` that has `name` as its id, an earlier name, a remote or a folder.
fn once_known_as(root: ProjectId, project: &Project, name: &str) -> Option<ProjectId> {
    let wanted = fold(name);
    let is_place = |place: &String| fold(place) == wanted || is_folder(place, name);
    let by_name = project.names.iter().rfind(|(had, id)| *had == wanted || id.short() == wanted);
    let by_place = || {
        let mut locations = project.locations.iter();
        locations.rfind(|(_, at)| is_place(&at.path) || at.remote.as_ref().is_some_and(is_place))
    };
    let found = by_name.map(|(_, id)| *id).or_else(|| by_place().map(|(id, _)| *id));
    found.or_else(|| (root.short() == wanted).then_some(root))
}

/// What marks the entries of one clone. A checkout with no remote shares its project with none.
pub fn clone_label(checkout: &Checkout) -> Option<String> {
    checkout.remote.is_some().then(|| label_of(&checkout.stamp))
}

fn label_of(stamp: &str) -> String {
    EntryId::derive(&["clone", stamp]).short()
}

fn is_folder(path: &str, name: &str) -> bool {
    path.rsplit('/').next().is_some_and(|folder| fold(folder) == fold(name))
}

fn by_name_alone(name: &str) -> Result<Located, Refusal> {
    let name = usable_name(name)?;
    Ok(Located {
        id: ProjectId::derive(&["name", &fold(&name)]),
        name: name.clone(),
        is_new: true,
        introduction: Some((name, None)),
        joins: Vec::new(),
        starter: None,
    })
}

/// A project's name as it may be stored.
pub fn usable_name(name: &str) -> Result<String, Refusal> {
    let mut name = name.trim().to_owned();
    if name.is_empty() || name.len() > LONGEST_NAME {
        return Err(Refusal::UnusableProjectName { most: LONGEST_NAME });
    }
    redaction::redact(&mut name);
    Ok(name)
}

fn ambiguous(name: &str, candidates: &[(ProjectId, &Project)]) -> Refusal {
    let describe = |(id, project): &(ProjectId, &Project)| {
        format!("{} ({})", id.short(), text::one_line(&project.places().join(", "), 300))
    };
    let listed: Vec<String> = candidates.iter().take(MOST_CANDIDATES).map(describe).collect();
    Refusal::AmbiguousProject {
        name: text::headline(name),
        count: candidates.len(),
        candidates: listed.join("; "),
    }
}

impl Located {
    /// This project and those that are the same.
    pub fn identities(&self) -> impl Iterator<Item = ProjectId> {
        std::iter::once(self.id).chain(self.joins.iter().map(|&(_, id)| id))
    }

    /// Whether the next write will adopt this project, which has only a name.
    pub fn will_adopt(&self, projects: &Projects, id: ProjectId) -> bool {
        let mut adoptions = self.joins.iter().filter(|(kind, _)| *kind == Kind::Adoption);
        adoptions.any(|&(_, other)| projects.root(other) == projects.root(id))
    }

    /// Introduces the project, and files in it what its checkout wrote as a clone of a starter.
    pub fn settle(&self, memory: &Memory, draft: &mut Draft) {
        self.introduce(draft);
        let Some(starter) = &self.starter else { return };
        let label = label_of(&starter.stamp);
        let earlier_label = label_of(&protocol::stamp_without_inode(&starter.stamp));
        let project = Some(memory.projects().root(starter.id));
        let mut own =
            Vec::from_iter(memory.slots().filter(|&slot| memory[slot].project == project));
        memory.load(own.iter().copied());
        own.retain(|&slot| {
            [&label, &earlier_label].contains(&&memory[slot].entry().author.checkout)
        });
        let cause = EntryId::derive(&["leaving", &self.id.to_string(), &label]);
        draft.claim(memory, cause, self.id, &own);
    }

    /// Adds what must be on record before an entry is written here. The ids are derived, so
    /// that writers who race store one copy.
    pub(super) fn introduce(&self, draft: &mut Draft) {
        let own = self.id.to_string();
        if let Some((name, location)) = &self.introduction {
            let seen = serde_json::to_string(location).unwrap_or_default();
            let blank = draft.entry(EntryId::derive(&["project", &own, &seen]), Kind::Project);
            let place = location.clone().map(Box::new);
            draft.entries.push(Entry {
                project: Some(self.id),
                text: name.clone(),
                place,
                ..blank
            });
        }
        for &(kind, other) in &self.joins {
            let blank = draft.entry(automatic_join_id(self.id, other), kind);
            draft.entries.push(Entry { project: Some(self.id), other: Some(other), ..blank });
        }
    }
}
