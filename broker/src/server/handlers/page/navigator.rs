//! From the key by which the page names a project to a request that reads only that project.

use std::sync::Arc;

use foldhash::HashMap;
use protocol::{ProjectId, ProjectRef, text};

use crate::{
    export::page::data,
    memory::{
        Refusal, Selection,
        projects::{Located, ProjectKey, Projects, Scope},
    },
    server::{context::RequestContext, observing::Patience},
};

const ALL_KEY: &str = "*";
const UNFILED_NAME: &str = "Unfiled";
const NAME_BYTES: usize = 200;

/// What the page shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    All,
    /// One project without the unfiled entries, or those alone.
    Only(ProjectKey),
}

pub struct Navigator {
    /// The caller's own project, or all when it has none.
    pub own: Shown,
    /// The caller's own project, while nothing is on record for it.
    unrecorded: Option<(Located, ProjectRef)>,
    /// The projects that the caller's directory belongs to.
    here: Vec<ProjectId>,
    projects: Arc<Projects>,
}

pub fn key_of(project: ProjectKey) -> String {
    project.map(ProjectId::short).unwrap_or_default()
}

impl Shown {
    pub fn key(self) -> String {
        match self {
            Self::All => ALL_KEY.into(),
            Self::Only(project) => key_of(project),
        }
    }

    /// Where the entry is, if `typed` names exactly one.
    pub fn holding(context: &RequestContext, typed: &str) -> Option<Self> {
        let catalog = context.service.store.catalog();
        let mut named = catalog.named_by(typed).filter(|row| row.head.kind.is_shown());
        let (row, None) = (named.next()?, named.next()) else { return None };
        Some(Self::Only(catalog.root_of(row)))
    }
}

impl Navigator {
    /// From here on the caller names no project, and only stands in its directory.
    pub fn new(context: &mut RequestContext) -> Self {
        let projects = context.service.store.catalog().projects().clone();
        let named = context.caller.named.take();
        if let Some(ProjectRef::Place(place)) = &named {
            context.caller.directory = Some(place.clone());
        }
        let directory = context.caller.directory.clone();
        let roots = |project: &Located| -> Vec<ProjectId> {
            project.identities().map(|id| projects.root(id)).collect()
        };
        let here = directory.as_ref().map(|place| roots(&projects.at(place))).unwrap_or_default();
        let located = context.scope.project.clone();
        // A checkout that has moved has a new identity, and its entries are still under the old.
        let own = located.as_ref().map_or(Shown::All, |own| {
            let recorded = roots(own).into_iter().find(|&root| projects.get(root).is_some());
            Shown::Only(Some(recorded.unwrap_or(own.id)))
        });
        let reference = named.or(directory.map(ProjectRef::Place));
        let unrecorded = located.filter(|own| own.is_new).zip(reference);
        Self { own, unrecorded, here, projects }
    }

    pub fn find(&self, context: &RequestContext, key: &str) -> Result<Shown, Refusal> {
        let fixed = [Shown::All, Shown::Only(None), self.own];
        if let Some(shown) = fixed.into_iter().find(|shown| shown.key() == key) {
            return Ok(shown);
        }
        let written = context.service.store.catalog().projects_by_last_write();
        let mut roots = written.into_iter().flatten().chain(self.projects.all().map(|(id, _)| id));
        // A page that was open during a merge still has the key from before it.
        let merged = || {
            let found = self.projects.locate(&ProjectRef::Name(key.into()), None).ok()??;
            (!found.is_new).then(|| self.projects.root(found.id))
        };
        let root = roots.find(|root| root.short() == key).or_else(merged);
        let root = root.ok_or_else(|| Refusal::UnknownProjectKey(text::headline(key)))?;
        Ok(Shown::Only(Some(root)))
    }

    /// How to name `project` if it is the caller's own, and a write would have to introduce it.
    pub fn introduction(&self, project: ProjectKey) -> Option<&ProjectRef> {
        let (own, reference) = self.unrecorded.as_ref()?;
        (project == Some(own.id)).then_some(reference)
    }

    /// Makes the request read `shown` and nothing else, as its checkouts leave it.
    pub fn show(&self, context: &mut RequestContext, shown: Shown) {
        self.enter(context, shown);
        context.observe(Patience::Usual);
        // The page asks again only after a write, so a first look is worth waiting for.
        if context.scope.code.observations.is_empty() {
            context.observe(Patience::Long);
        }
        context.scope.leave_out_unfiled();
    }

    pub fn enter(&self, context: &mut RequestContext, shown: Shown) {
        self.set_scope(context, shown);
        let selection = match shown {
            Shown::All => Selection::Everything,
            Shown::Only(project) => Selection::of(&self.projects, project),
        };
        context.partition = context.service.partitions.get(selection);
    }

    /// The project is taken as it is on record, so that a write there joins and claims nothing.
    pub fn set_scope(&self, context: &mut RequestContext, shown: Shown) {
        let projects = &self.projects;
        context.scope = match shown {
            Shown::All => Scope::new(projects, None),
            Shown::Only(None) => Scope::unfiled(),
            Shown::Only(Some(id)) => Scope::new(projects, Some(projects.known(id))),
        };
        let is_here = matches!(shown, Shown::Only(Some(id)) if self.here.contains(&id));
        context.caller.is_away = !is_here;
    }

    pub fn name(&self, project: ProjectKey) -> String {
        let name = match (project, &self.unrecorded) {
            (None, _) => UNFILED_NAME.into(),
            (Some(id), Some((own, _))) if own.id == id => own.name.clone(),
            (Some(id), _) => self.projects.name(id),
        };
        text::one_line(&name, NAME_BYTES)
    }

    /// Unrelated repositories can share a name, which their keys then follow.
    pub fn menu(&self, projects: &[ProjectKey]) -> Vec<data::Project> {
        let mut bearers = HashMap::<String, usize>::default();
        for &project in projects {
            *bearers.entry(self.name(project)).or_default() += 1;
        }
        let item = |&project: &ProjectKey| {
            let (id, name) = (key_of(project), self.name(project));
            let is_shared = project.is_some() && bearers[&name] > 1;
            data::Project { name: if is_shared { format!("{name} ({id})") } else { name }, id }
        };
        projects.iter().map(item).collect()
    }
}
