//! One call while it is handled: who made it, what they see, and what the reply will add.

use std::{path::Path, sync::Arc};

use parking_lot::RwLockReadGuard;
use protocol::{Bound, GitDirs, Place, ProjectRef, Time, text, wire::SyncOptions};

use super::{partitions::Partition, service::Service, sessions::Session};
use crate::{
    memory::{
        Caller, Draft, Memory, Refusal, Selection,
        entry::Author,
        projects::{Scope, clone_label},
        record::Record,
        redaction, team,
    },
    search::Searcher,
    store::Pending,
};

const LONGEST_LABEL: usize = 200;

pub struct RequestContext<'a> {
    pub service: &'a Service,
    pub session: &'a Session,
    pub caller: Caller,
    pub sync: SyncOptions,
    /// What the caller reads.
    pub scope: Scope,
    /// It holds at least the scope.
    pub partition: Arc<Partition>,
    /// The project that the reply names.
    pub project: Option<String>,
    pub notes: Vec<String>,
}

impl<'a> RequestContext<'a> {
    pub fn new(
        service: &'a Service,
        session: &'a Session,
        mut caller: Caller,
        sync: SyncOptions,
    ) -> Result<Self, Refusal> {
        let (scope, partition) = locate(service, &mut caller)?;
        let project = scope.project.as_ref().map(|project| project.name.clone());
        Ok(Self { service, session, caller, sync, scope, partition, project, notes: Vec::new() })
    }

    /// Goes on as if the caller stood in `place`.
    pub fn move_to(&mut self, place: Place) -> Result<(), Refusal> {
        match &mut self.caller.named {
            Some(ProjectRef::Place(named)) if named.path == place.path => *named = place,
            Some(ProjectRef::Place(_) | ProjectRef::All) => return Ok(()),
            Some(ProjectRef::Name(_)) | None => self.caller.directory = Some(place),
        }
        (self.scope, self.partition) = locate(self.service, &mut self.caller)?;
        self.project = self.scope.project.as_ref().map(|project| project.name.clone());
        Ok(())
    }

    pub fn memory(&self) -> RwLockReadGuard<'_, Memory> {
        self.partition.memory()
    }

    pub fn searcher(&self) -> &Searcher {
        &self.partition.searcher
    }

    /// An id may name an entry of any project. This makes the memory hold those projects too.
    pub fn include_projects_of<'id>(&mut self, typed_ids: impl IntoIterator<Item = &'id String>) {
        let catalog = self.service.store.catalog();
        let named = typed_ids.into_iter().flat_map(|typed| catalog.named_by(typed));
        let projects = named.filter_map(|row| row.project);
        let selection = self.partition.selection.with(catalog.projects(), projects);
        drop(catalog);
        if selection != self.partition.selection {
            self.partition = self.service.partitions.get(selection);
        }
    }

    pub fn include_everything(&mut self) {
        self.partition = self.service.partitions.get(Selection::Everything);
    }

    /// Runs `read` on the memory as it was at `as_of`, or as it is when that is absent.
    pub fn read_as_of<T>(&mut self, as_of: Option<Bound>, read: impl FnOnce(&mut Self) -> T) -> T {
        let Some(end) = as_of.filter(|end| end.time < Time::now()) else { return read(self) };
        let past = self.service.partitions.build(self.partition.selection.clone(), as_of);
        let present = std::mem::replace(&mut self.partition, past);
        self.notes.push(format!(
            "This is what stood at {}, with the status that each entry had then. Do not take it \
             for what stands now.",
            end.time.iso()
        ));
        let answer = read(self);
        self.partition = present;
        answer
    }

    /// Plans entries and queues them for the disk, under the clock's lock so that times rise.
    pub fn queue<T>(
        &mut self,
        plan: impl FnOnce(&Memory, &Scope, &Caller, &mut Draft) -> Result<T, Refusal>,
    ) -> Result<(T, Pending), Refusal> {
        let author = self.author();
        // Taken first, so that building one project's memory holds up no other's write.
        let memory = self.partition.memory();
        let mut time = self.service.clock.lock();
        let mut draft = Draft::new(author, *time);
        let planned = plan(&memory, &self.scope, &self.caller, &mut draft)?;
        *time = draft.time;
        self.notes.append(&mut draft.notes);
        let worktree = self.caller.worktree().map(|place| place.root.as_str());
        for entry in &mut draft.entries {
            team::label_local_paths(entry, worktree, self.service.user_home.as_deref());
        }
        let records = draft.entries.into_iter().map(Record::new).collect();
        Ok((planned, self.service.store.insert(records)))
    }

    fn author(&self) -> Author {
        let label = |text: &str| redaction::redacted(&text::clip(text, LONGEST_LABEL));
        let place = self.caller.worktree();
        let checkout = place.and_then(|place| place.checkout.as_ref());
        let dirs = place.and_then(|place| GitDirs::of(Path::new(&place.root)));
        let branch = checkout.and_then(|checkout| checkout.branch.as_deref());
        Author {
            client: label(&self.caller.client),
            conversation: label(&self.caller.conversation),
            device: self.service.device.clone(),
            branch: branch.map(label).unwrap_or_default(),
            commit: dirs.and_then(|dirs| dirs.head_commit()).unwrap_or_default(),
            checkout: checkout.and_then(clone_label).unwrap_or_default(),
            ..Author::default()
        }
    }
}

fn locate(service: &Service, caller: &mut Caller) -> Result<(Scope, Arc<Partition>), Refusal> {
    let projects = service.store.catalog().projects().clone();
    let scope = Scope::new(&projects, projects.of_caller(caller)?);
    if let (true, Some(here)) = (caller.gives_project_by_name(), &caller.directory) {
        let own = projects.at(here);
        caller.is_away = !own.identities().any(|id| scope.includes(Some(projects.root(id))));
    }
    let partition = service.partitions.get(scope.selection(&projects));
    Ok((scope, partition))
}
