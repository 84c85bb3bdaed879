//! A memory: the selected entries with their links and derived state. It follows the catalog.

use std::{
    collections::BTreeMap,
    ops::{Deref, Index},
    sync::Arc,
};

use protocol::{Bound, EntryId};

use super::{
    Catalog, Node, Selection, Slot,
    catalog::{self, Row, RowId, Version},
    entry::{Entry, Kind, Rel},
    id_index::IdIndex,
    incoming::IncomingLinks,
    lists::Lists,
    projects::{ProjectKey, Projects},
    selection::Walk,
    status,
};

/// How many rows are copied under one lock. Tests take small steps, so that commits fall between.
const COPY_STEP: usize = if cfg!(test) { 2 } else { 2048 };
/// The entries of this many rows are read as they join. More stay on disk until they are needed.
const READ_AT_ONCE: usize = 4096;

pub struct Memory {
    selection: Selection,
    /// Entries written after this are left out, so that the memory is as it was then.
    as_of: Option<Bound>,
    /// Absent until it has first caught up.
    version: Option<Version>,
    epoch: u64,
    nodes: Vec<Node>,
    /// By slot.
    kinds: Vec<Kind>,
    by_arrival: Vec<Slot>,
    ids: IdIndex<Slot>,
    incoming: IncomingLinks<Slot>,
    /// Each entry that changed its wording while it was held, with the wording that it lost.
    reworded: Vec<(Slot, Arc<Entry>)>,
    projects: Arc<Projects>,
    lists: BTreeMap<ProjectKey, Lists>,
}

/// What a memory lacks, copied out so that the catalog's lock is free while it is applied.
pub struct Update {
    version: Version,
    projects: Arc<Projects>,
    walk: Walk,
    starts_over: bool,
}

impl Update {
    pub fn is_whole(&self) -> bool {
        self.walk.is_done()
    }
}

impl Memory {
    pub fn new(selection: Selection, as_of: Option<Bound>) -> Self {
        Self {
            selection,
            as_of,
            version: None,
            epoch: 0,
            nodes: Vec::new(),
            kinds: Vec::new(),
            by_arrival: Vec::new(),
            ids: IdIndex::default(),
            incoming: IncomingLinks::default(),
            reworded: Vec::new(),
            projects: Arc::default(),
            lists: BTreeMap::new(),
        }
    }

    pub fn is_current(&self, catalog: &Catalog) -> bool {
        self.version == Some(catalog.version())
    }

    /// A large one is not whole until [`Self::complete`].
    pub fn update_from(&self, catalog: &Catalog) -> Update {
        let projects = catalog.projects().clone();
        let is_selected = |project| self.selection.includes(&projects, project);
        let changes = self.changes_in(catalog);
        let walk = match changes {
            Some(changes) => Walk::from(changes.iter().copied().filter(|&row| {
                let row = &catalog[row];
                is_selected(row.project)
                    || row.is_pinned_everywhere()
                    || self.holds(row)
                    || self.touches(row)
            })),
            None => Walk::from(catalog.in_projects(is_selected).chain(catalog.pinned_everywhere())),
        };
        let starts_over = changes.is_none();
        let mut update = Update { version: catalog.version(), projects, walk, starts_over };
        self.advance(&mut update, catalog);
        update
    }

    /// Copies the rest in steps, taking the catalog anew for each so that no commit waits long.
    /// `None` when the catalog has started over meanwhile.
    ///
    /// A row may have changed since the update began. The next update then has it again.
    pub fn complete<C: Deref<Target = Catalog>>(
        &self,
        mut update: Update,
        take: impl Fn() -> C,
    ) -> Option<Update> {
        while !update.is_whole() {
            let catalog = take();
            catalog.changes_since(update.version)?;
            self.advance(&mut update, &catalog);
        }
        Some(update)
    }

    fn advance(&self, update: &mut Update, catalog: &Catalog) {
        update.walk.step(catalog, COPY_STEP, |row| !update.starts_over && self.holds(row));
    }

    fn holds(&self, row: &Row) -> bool {
        self.slot(row.head.id).is_some()
    }

    /// `None` when it must start over: an entry was replaced, or one of its projects was merged.
    fn changes_in<'a>(&self, catalog: &'a Catalog) -> Option<&'a [RowId]> {
        let is_ours = |root| {
            self.lists.contains_key(&Some(root))
                || self.selection.includes(&self.projects, Some(root))
        };
        let projects = catalog.projects();
        if !Arc::ptr_eq(projects, &self.projects)
            && projects.regrouped_since(&self.projects).any(is_ours)
        {
            return None;
        }
        catalog.changes_since(self.version?)
    }

    /// Whether `row` is a neighbour of an entry that is held.
    fn touches(&self, row: &Row) -> bool {
        let is_linked = |id| self.incoming.to(id).next().is_some();
        is_linked(row.head.id)
            || row.head.links.iter().any(|link| self.slot(link.to).is_some() || is_linked(link.to))
    }

    pub fn apply(&mut self, update: Update) {
        if update.starts_over {
            *self = Self { epoch: self.epoch + 1, ..Self::new(self.selection.clone(), self.as_of) };
        }
        (self.version, self.projects) = (Some(update.version), update.projects);
        let mut new = update.walk.into_rows();
        if let Some(end) = self.as_of {
            new.retain(|row| !end.is_passed_by(row.head.time));
            for row in &mut new {
                if row.answer().is_some_and(|answer| end.is_passed_by(answer.time)) {
                    Arc::make_mut(row).set_answer(None);
                }
            }
        }
        if new.len() <= READ_AT_ONCE {
            catalog::load(new.iter().map(Arc::as_ref));
        }
        let held: Vec<_> = new.extract_if(.., |row| self.holds(row)).collect();
        let mut changed: Vec<Slot> = held.iter().filter_map(|row| self.slot(row.head.id)).collect();
        // An amendment may take a link away, which unsettles what it pointed to.
        let mut unsettled = status::dependents(self, &changed);
        self.unlist(&changed);
        changed.iter().zip(held).for_each(|(&slot, row)| self.refresh(slot, row));
        changed.extend(self.take_in(new));
        // With all links in place first, few entries are listed twice.
        changed.iter().for_each(|&slot| self.derive_status(slot));
        self.list(&changed);
        unsettled.extend(status::dependents(self, &changed));
        self.settle(unsettled);
    }

    fn refresh(&mut self, slot: Slot, row: Arc<Row>) {
        let node = Node::new(row, &self.projects);
        let old = std::mem::replace(&mut self.nodes[slot.0 as usize], node);
        let new = &self.nodes[slot.0 as usize];
        self.incoming.replace(slot, old.links(), new.links());
        if old.row.wording() != new.row.wording() && !old.entry().texts().eq(new.entry().texts()) {
            self.reworded.push((slot, old.entry().clone()));
        }
    }

    /// Adds nodes, and leaves them out of the lists.
    fn take_in(&mut self, rows: Vec<Arc<Row>>) -> impl Iterator<Item = Slot> + use<> {
        let first = self.nodes.len();
        let slots = (first as u32..(first + rows.len()) as u32).map(Slot);
        let mut ids = Vec::with_capacity(rows.len());
        self.nodes.reserve(rows.len());
        for (row, slot) in rows.into_iter().zip(slots.clone()) {
            ids.push((row.head.id, slot));
            self.ids.add_alias(row.head.alias.as_deref(), slot);
            self.incoming.replace(slot, &[], &row.head.links);
            self.kinds.push(row.head.kind);
            self.nodes.push(Node::new(row, &self.projects));
        }
        self.ids.extend(ids);
        self.by_arrival.extend(slots.clone());
        // A link can bring in an entry that arrived long ago.
        let arrival = |slot: &Slot| self.nodes[slot.0 as usize].arrival;
        if !self.by_arrival[first.saturating_sub(1)..].is_sorted_by_key(arrival) {
            self.by_arrival.sort_by_key(arrival);
        }
        slots
    }

    /// Derives these entries' status again, and then that of whatever depends on one that changed.
    fn settle(&mut self, mut unsettled: Vec<Slot>) {
        while !unsettled.is_empty() {
            unsettled.sort_unstable();
            unsettled.dedup();
            unsettled.retain(|&slot| status::derive(self, slot) != self[slot].status);
            self.unlist(&unsettled);
            unsettled.iter().for_each(|&slot| self.derive_status(slot));
            self.list(&unsettled);
            unsettled = status::dependents(self, &unsettled);
        }
    }

    fn derive_status(&mut self, slot: Slot) {
        self.nodes[slot.0 as usize].status = status::derive(self, slot);
    }

    fn list(&mut self, slots: &[Slot]) {
        for (project, slots) in self.by_project(slots) {
            self.lists.entry(project).or_default().insert(&self.nodes, &slots);
        }
    }

    fn unlist(&mut self, slots: &[Slot]) {
        for (project, slots) in self.by_project(slots) {
            self.lists.entry(project).or_default().remove(&self.nodes, &slots);
        }
    }

    fn by_project(&self, slots: &[Slot]) -> BTreeMap<ProjectKey, Vec<Slot>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        slots.iter().for_each(|&slot| groups.entry(self[slot].project).or_default().push(slot));
        groups
    }

    pub fn slot(&self, id: EntryId) -> Option<Slot> {
        self.ids.get(id)
    }

    /// Reads these entries together, ahead of their use.
    pub fn load(&self, slots: impl IntoIterator<Item = Slot>) {
        catalog::load(slots.into_iter().map(|slot| &*self[slot].row));
    }

    /// For sifting many entries, whose nodes would each be a trip to main memory.
    pub fn kind(&self, slot: Slot) -> Kind {
        self.kinds[slot.0 as usize]
    }

    /// The entries that `typed` could name: by id, the start of an id, or an imported id.
    pub fn named_by(&self, typed: &str) -> Vec<Slot> {
        self.ids.named_by(typed)
    }

    /// Every entry that is held, hidden ones too, in order of arrival.
    pub fn slots(&self) -> impl DoubleEndedIterator<Item = Slot> + ExactSizeIterator {
        self.by_arrival.iter().copied()
    }

    /// How far it has followed the catalog.
    pub fn version(&self) -> Option<Version> {
        self.version
    }

    /// The store's last arrival number when this memory last caught up.
    pub fn last_arrival(&self) -> u64 {
        self.version.map_or(0, |version| version.last_arrival)
    }

    /// Changes when slots are numbered anew.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// It only grows, so an index can follow it.
    pub fn reworded(&self) -> &[(Slot, Arc<Entry>)] {
        &self.reworded
    }

    pub fn as_of(&self) -> Option<Bound> {
        self.as_of
    }

    pub fn projects(&self) -> &Projects {
        &self.projects
    }

    /// Only the lists of selected projects are whole.
    pub fn lists(&self) -> &BTreeMap<ProjectKey, Lists> {
        &self.lists
    }

    /// The name of the project that an entry is in.
    pub fn project_name(&self, slot: Slot) -> Option<String> {
        self[slot].project.map(|project| self.projects.name(project))
    }

    /// The links to `id` that count: forgetting an entry voids its own.
    pub fn links_to(&self, id: EntryId) -> impl Iterator<Item = (Rel, Slot)> {
        self.incoming.to(id).filter(|&(_, source)| !self[source].forgotten)
    }

    /// The entries that point to `slot` with `wanted`.
    pub fn sources(&self, slot: Slot, wanted: Rel) -> impl Iterator<Item = Slot> {
        let links = self.links_to(self[slot].id);
        links.filter(move |&(rel, _)| rel == wanted).map(|(_, source)| source)
    }

    /// The entries that `slot` points to with `rel`, as far as they have arrived.
    pub fn targets(&self, slot: Slot, rel: Rel) -> impl Iterator<Item = Slot> {
        self[slot].linked(rel).filter_map(|id| self.slot(id))
    }

    pub fn visible(&self, slots: impl Iterator<Item = Slot>) -> impl Iterator<Item = Slot> {
        slots.filter(|&slot| self[slot].is_visible())
    }

    pub fn ids(&self, slots: impl IntoIterator<Item = Slot>) -> Vec<EntryId> {
        slots.into_iter().map(|slot| self[slot].id).collect()
    }
}

impl Index<Slot> for Memory {
    type Output = Node;

    #[inline]
    fn index(&self, slot: Slot) -> &Node {
        &self.nodes[slot.0 as usize]
    }
}
