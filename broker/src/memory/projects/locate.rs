//! From a directory or a name to a project. Reading stores nothing, so what a write would have to
//! record first is returned as a plan.

use protocol::{EntryId, Place, ProjectId, ProjectRef, text};

use super::{Project, Projects};
use crate::memory::{
    Caller, Draft, Refusal,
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
        Located { id, name: self.name(id), is_new: false, introduction: None, joins: Vec::new() }
    }

    fn at(&self, place: &Place) -> Located {
        let checkout = place.checkout.as_ref();
        let location = Location {
            path: place.path.clone(),
            remote: checkout.and_then(|checkout| checkout.remote.clone()),
            stamp: checkout.map(|checkout| checkout.stamp.clone()),
            first_commit: checkout.and_then(|checkout| checkout.first_commit.clone()),
        };
        let id = ProjectId::derive(&match (&location.remote, &location.stamp) {
            (Some(remote), _) => ["remote", remote, ""],
            (None, Some(stamp)) => ["checkout", &location.path, stamp],
            (None, None) => ["directory", &location.path, ""],
        });
        let own = self.get(id);
        let is_on_record =
            own.is_some_and(|own| own.locations.iter().any(|(_, at)| *at == location));
        let earlier =
            if is_on_record { Vec::new() } else { self.earlier_identities(id, &location) };

        let former = earlier.iter().filter_map(|&id| self.get(id));
        let mut identities = own.into_iter().chain(former);
        let keeps_its_name =
            |known: &&Project| is_on_record || known.named.is_some() || location.remote.is_none();
        let name =
            identities.find(keeps_its_name).map_or(place.name(), |known| &known.name).to_owned();
        let mut joins: Vec<_> = earlier.into_iter().map(|id| (Kind::Merge, id)).collect();
        joins.extend(self.adoptable(&name));
        Located {
            id,
            name,
            is_new: own.is_none() && joins.is_empty(),
            introduction: (!is_on_record).then(|| (place.name().to_owned(), Some(location))),
            joins,
        }
    }

    /// What this checkout was before it moved, gained a remote, changed it, or became a repository.
    fn earlier_identities(&self, id: ProjectId, now: &Location) -> Vec<ProjectId> {
        let locations = || {
            self.all().flat_map(|(id, project)| project.locations.iter().map(move |at| (id, at)))
        };
        let is_same_checkout = |then: &Location| {
            let is_restored = then.path == now.path
                && then.remote.is_none()
                && then.first_commit.is_some()
                && then.first_commit == now.first_commit;
            now.stamp.is_some() && (then.stamp == now.stamp || is_restored)
        };
        let here = locations().filter(|(_, (_, then))| then.path == now.path);
        let last_here = here.max_by_key(|(_, (time, _))| *time);
        let as_plain_directory = last_here.filter(|(_, (_, then))| then.stamp.is_none());
        let same = locations().filter(|(_, (_, then))| is_same_checkout(then));
        let mut identities: Vec<_> = same.chain(as_plain_directory).map(|(id, _)| id).collect();
        identities.retain(|&earlier| earlier != self.root(id));
        identities.sort();
        identities.dedup();
        identities
    }

    /// Projects of this name that were created by name alone.
    fn adoptable(&self, name: &str) -> Vec<(Kind, ProjectId)> {
        let name = fold(name);
        let by_name_alone = self.all().filter(|(_, project)| project.locations.is_empty());
        let namesakes = by_name_alone.filter(|(_, project)| fold(&project.name) == name);
        namesakes.map(|(id, _)| (Kind::Adoption, id)).collect()
    }

    fn called(&self, name: &str) -> Result<Located, Refusal> {
        let wanted = fold(name);
        let fitting = |fits: &dyn Fn(ProjectId, &Project) -> bool| -> Vec<_> {
            self.all().filter(|(id, project)| fits(*id, project)).collect()
        };
        let mut candidates = fitting(&|_, project| fold(&project.name) == wanted);
        if candidates.is_empty() {
            candidates = fitting(&|id, project| {
                let is_place = |place: &String| fold(place) == wanted || is_folder(place, name);
                id.short() == wanted
                    || project.names.contains(&wanted)
                    || project.places().iter().any(is_place)
            });
        }
        let has_place = |(_, project): &(ProjectId, &Project)| !project.locations.is_empty();
        if candidates.iter().any(has_place) {
            candidates.retain(has_place);
        }
        match candidates[..] {
            [] => by_name_alone(name),
            [one] if has_place(&one) => {
                Ok(Located { joins: self.adoptable(&one.1.name), ..self.known(one.0) })
            }
            [(id, _)] => Ok(self.known(id)),
            _ => Err(ambiguous(name, &candidates)),
        }
    }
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

    /// Adds what must be on record before an entry is written here. The ids are derived, so
    /// that writers who race store one copy.
    pub fn introduce(&self, draft: &mut Draft) {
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
            let blank = draft.entry(EntryId::derive(&["join", &own, &other.to_string()]), kind);
            draft.entries.push(Entry { project: Some(self.id), other: Some(other), ..blank });
        }
    }
}
