//! A memory: the selected entries with their links and derived state. It follows the catalog.

use std::{collections::BTreeMap, ops::Index, sync::Arc};

use protocol::{Bound, EntryId};

use super::{
    Catalog, Node, Selection, Slot,
    catalog::{Row, RowId, Version},
    entry::{Entry, Rel},
    id_index::IdIndex,
    incoming::IncomingLinks,
    lists::Lists,
    projects::{ProjectKey, Projects},
    selection, status,
};

pub struct Memory {
    selection: Selection,
    /// Entries written after this are left out, so that the memory is as it was then.
    as_of: Option<Bound>,
    /// Absent until it has first caught up.
    version: Option<Version>,
    epoch: u64,
    nodes: Vec<Node>,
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
    rows: Vec<Row>,
    starts_over: bool,
}

impl Memory {
    pub fn new(selection: Selection, as_of: Option<Bound>) -> Self {
        Self {
            selection,
            as_of,
            version: None,
            epoch: 0,
            nodes: Vec::new(),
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

    pub fn update_from(&self, catalog: &Catalog) -> Update {
        let projects = catalog.projects().clone();
        let is_selected = |project| self.selection.includes(&projects, project);
        let is_held = |row: RowId| self.slot(catalog[row].entry.id).is_some();
        let changes = self.changes_in(catalog);
        let rows = match changes {
            Some(changes) => {
                let is_wanted = |&row: &RowId| {
                    is_selected(catalog[row].project)
                        || catalog[row].is_pinned_everywhere()
                        || is_held(row)
                        || self.touches(&catalog[row])
                };
                selection::connected(catalog, changes.iter().copied().filter(is_wanted), is_held)
            }
            None if self.selection == Selection::Everything => catalog.shown().collect(),
            None => {
                let selected = catalog.in_projects(is_selected).chain(catalog.pinned_everywhere());
                selection::connected(catalog, selected, |_| false)
            }
        };
        let is_too_late = |time| self.as_of.is_some_and(|end| end.is_passed_by(time));
        let rows = rows.into_iter().map(|row| &catalog[row]);
        let mut rows: Vec<Row> = rows.filter(|row| !is_too_late(row.entry.time)).cloned().collect();
        for row in &mut rows {
            if row.answer().is_some_and(|answer| is_too_late(answer.time)) {
                row.set_answer(None);
            }
        }
        Update { version: catalog.version(), projects, rows, starts_over: changes.is_none() }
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
        is_linked(row.entry.id)
            || row.entry.links.iter().any(|link| self.slot(link.to).is_some() || is_linked(link.to))
    }

    pub fn apply(&mut self, update: Update) {
        if update.starts_over {
            *self = Self { epoch: self.epoch + 1, ..Self::new(self.selection.clone(), self.as_of) };
        }
        (self.version, self.projects) = (Some(update.version), update.projects);
        let in_order = self.by_arrival.len();
        self.nodes.reserve(update.rows.len());
        // An amendment may take a link away, which unsettles what it pointed to.
        let held = update.rows.iter().filter_map(|row| self.slot(row.entry.id));
        let mut unsettled: Vec<Slot> =
            held.flat_map(|slot| status::dependents(self, slot)).collect();
        let changed: Vec<Slot> = update.rows.into_iter().map(|row| self.take_in(row)).collect();
        // A link can bring in an entry that arrived long ago.
        let arrival = |slot: &Slot| self.nodes[slot.0 as usize].arrival;
        if !self.by_arrival[in_order.saturating_sub(1)..].is_sorted_by_key(arrival) {
            self.by_arrival.sort_by_key(arrival);
        }
        // With all links in place first, few entries are listed twice.
        changed.iter().for_each(|&slot| self.list(slot));
        unsettled.extend(changed.iter().flat_map(|&slot| status::dependents(self, slot)));
        self.settle(unsettled);
    }

    /// Adds or refreshes a node, and leaves it out of the lists.
    fn take_in(&mut self, row: Row) -> Slot {
        let node = Node::new(row, &self.projects);
        if let Some(slot) = self.slot(node.entry.id) {
            self.unlist(slot);
            let old = std::mem::replace(&mut self.nodes[slot.0 as usize], node).entry;
            let new = &self.nodes[slot.0 as usize].entry;
            self.incoming.replace(slot, &old.links, &new.links);
            if !old.texts().eq(new.texts()) {
                self.reworded.push((slot, old));
            }
            return slot;
        }
        let slot = Slot(self.nodes.len() as u32);
        self.ids.insert(&node.entry, slot);
        self.incoming.replace(slot, &[], &node.entry.links);
        self.by_arrival.push(slot);
        self.nodes.push(node);
        slot
    }

    /// Derives these entries' status again, and then that of whatever depends on one that changed.
    fn settle(&mut self, mut unsettled: Vec<Slot>) {
        unsettled.sort_unstable();
        unsettled.dedup();
        while let Some(slot) = unsettled.pop() {
            if status::derive(self, slot) != self[slot].status {
                self.unlist(slot);
                self.list(slot);
                unsettled.extend(status::dependents(self, slot));
            }
        }
    }

    fn list(&mut self, slot: Slot) {
        self.nodes[slot.0 as usize].status = status::derive(self, slot);
        let project = self[slot].project;
        self.lists.entry(project).or_default().insert(&self.nodes, slot);
    }

    fn unlist(&mut self, slot: Slot) {
        let project = self[slot].project;
        self.lists.entry(project).or_default().remove(&self.nodes, slot);
    }

    pub fn slot(&self, id: EntryId) -> Option<Slot> {
        self.ids.get(id)
    }

    /// The entries that `typed` could name: by id, the start of an id, or an imported id.
    pub fn named_by(&self, typed: &str) -> Vec<Slot> {
        self.ids.named_by(typed)
    }

    /// Every entry that is held, hidden ones too, in order of arrival.
    pub fn slots(&self) -> impl DoubleEndedIterator<Item = Slot> + ExactSizeIterator {
        self.by_arrival.iter().copied()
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
        let links = self.links_to(self[slot].entry.id);
        links.filter(move |&(rel, _)| rel == wanted).map(|(_, source)| source)
    }

    /// The entries that `slot` points to with `rel`, as far as they have arrived.
    pub fn targets(&self, slot: Slot, rel: Rel) -> impl Iterator<Item = Slot> {
        self[slot].entry.linked(rel).filter_map(|id| self.slot(id))
    }

    pub fn visible(&self, slots: impl Iterator<Item = Slot>) -> impl Iterator<Item = Slot> {
        slots.filter(|&slot| self[slot].is_visible())
    }

    pub fn ids(&self, slots: impl IntoIterator<Item = Slot>) -> Vec<EntryId> {
        slots.into_iter().map(|slot| self[slot].entry.id).collect()
    }
}

impl Index<Slot> for Memory {
    type Output = Node;

    #[inline]
    fn index(&self, slot: Slot) -> &Node {
        &self.nodes[slot.0 as usize]
    }
}
