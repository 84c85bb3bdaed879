//! One entry in the catalog. It holds the head, and the rest may still be on disk.

use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::{Arc, OnceLock},
};

use protocol::{ProjectId, Time};

use super::{Archive, Head};
use crate::memory::{
    corrections::History,
    entry::{Entry, Link, Pin},
};

#[derive(Clone)]
pub struct Row {
    /// Of the entry as it reads now.
    pub head: Head,
    body: Body,
    /// Absent unless it was amended, answered or forgotten.
    pub history: Option<Arc<History>>,
    pub arrival: u64,
    /// Where it was written or last filed, before merges.
    pub project: Option<ProjectId>,
    /// When it was last filed.
    pub filed: Option<Time>,
    pub is_filed_automatically: bool,
    pub forgotten: bool,
    /// Whether it is a teammate's, and so is stored only inside a wrapper.
    pub is_copy: bool,
    /// Whether it is the resolution whose text a provocation now shows.
    pub is_answer: bool,
}

#[derive(Clone)]
enum Body {
    Loaded(Arc<Entry>),
    /// Under the row's arrival number.
    Archived(Arc<Archive>),
    /// A teammate's entry, which is taken out of its wrapper when it is first needed.
    Wrapped(Arc<Wrapped>),
}

struct Wrapped {
    wrapper: Body,
    arrival: u64,
    entry: OnceLock<Arc<Entry>>,
}

impl Row {
    pub fn new(entry: Arc<Entry>, arrival: u64) -> Self {
        Self::with_body(Head::of(&entry), Body::Loaded(entry), arrival)
    }

    pub fn archived(head: Head, arrival: u64, archive: &Arc<Archive>) -> Self {
        Self::with_body(head, Body::Archived(archive.clone()), arrival)
    }

    fn with_body(head: Head, body: Body, arrival: u64) -> Self {
        Self {
            project: head.project,
            head,
            body,
            history: None,
            arrival,
            filed: None,
            is_filed_automatically: false,
            forgotten: false,
            is_copy: false,
            is_answer: false,
        }
    }

    /// The row of the teammate's entry that this one wraps, with only these of its links.
    pub(super) fn unwrapped(&self, links: Box<[Link]>) -> Option<Self> {
        let head = Head { links, ..self.head.copy.as_ref()?.head.clone() };
        let (wrapper, arrival) = (self.body.clone(), self.arrival);
        let body = Body::Wrapped(Arc::new(Wrapped { wrapper, arrival, entry: OnceLock::new() }));
        Some(Self { is_copy: true, ..Self::with_body(head, body, arrival) })
    }

    /// As it arrived, before any bookkeeping.
    pub(super) fn untouched(self) -> Self {
        match &self.history {
            Some(history) => Self::new(history.original.clone(), self.arrival),
            None => Self::with_body(self.head, self.body, self.arrival),
        }
    }

    /// As it reads now. The first call may read the disk, so a walk over many rows goes by heads.
    pub fn entry(&self) -> &Arc<Entry> {
        self.body.entry(self.arrival, &self.head.links)
    }

    /// As [`Self::entry`], for a walk over every text, which must not fill the memory.
    pub fn glance(&self) -> Arc<Entry> {
        self.body.glance(self.arrival, &self.head.links)
    }

    /// As it is stored, without its corrections.
    pub fn stored(&self) -> &Arc<Entry> {
        self.history.as_ref().map_or_else(|| self.entry(), |history| &history.original)
    }

    /// As [`Self::stored`], for a walk over every text.
    pub fn glance_stored(&self) -> Arc<Entry> {
        self.history.as_ref().map_or_else(|| self.glance(), |history| history.original.clone())
    }

    /// Stands for the way that it reads now, in this store. It costs no read from the disk.
    pub fn wording(&self) -> u64 {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        self.head.id.hash(&mut hasher);
        match &self.body {
            _ if self.history.is_some() => {
                self.entry().texts().for_each(|text| text.hash(&mut hasher));
            }
            // A teammate's next version comes in another wrapper.
            Body::Wrapped(copy) => copy.arrival.hash(&mut hasher),
            _ => self.arrival.hash(&mut hasher),
        }
        hasher.finish()
    }

    /// Where it is stored, if it has not been read yet.
    pub(super) fn unread(&self) -> Option<(&Archive, u64)> {
        self.body.unread(self.arrival)
    }

    /// The entry, given what is stored where [`Self::unread`] says.
    pub(super) fn entry_in(&self, stored: Arc<Entry>) -> Arc<Entry> {
        if self.is_copy { unwrap(&stored, &self.head.links) } else { stored }
    }

    /// The resolution that holds a provocation's idea.
    pub fn answer(&self) -> Option<&Arc<Entry>> {
        self.history.as_ref()?.answer.as_ref()
    }

    pub fn set_answer(&mut self, answer: Option<Arc<Entry>>) {
        let untouched = || History::new(self.entry().clone(), Vec::new(), Vec::new());
        let history = self.history.as_deref().map_or_else(untouched, History::clone);
        let history = History { answer, ..history };
        self.set_entry(history.current());
        self.history = Some(Arc::new(history));
    }

    pub(super) fn set_entry(&mut self, entry: Entry) {
        (self.head, self.body) = (Head::of(&entry), Body::Loaded(Arc::new(entry)));
    }

    pub(super) fn has_forgetting(&self) -> bool {
        self.history.as_ref().is_some_and(|history| !history.forgettings.is_empty())
    }

    pub fn is_pinned_everywhere(&self) -> bool {
        self.head.pin == Some(Pin::Everywhere)
    }

    pub fn is_visible(&self) -> bool {
        self.head.is_shown() && !self.forgotten
    }
}

impl Body {
    fn entry(&self, arrival: u64, links: &[Link]) -> &Arc<Entry> {
        match self {
            Self::Loaded(entry) => entry,
            Self::Archived(archive) => archive.get(arrival),
            Self::Wrapped(copy) => {
                copy.entry.get_or_init(|| unwrap(copy.wrapper.entry(copy.arrival, &[]), links))
            }
        }
    }

    fn glance(&self, arrival: u64, links: &[Link]) -> Arc<Entry> {
        match self {
            Self::Loaded(entry) => entry.clone(),
            Self::Archived(archive) => archive.glance(arrival),
            Self::Wrapped(copy) => unwrap(&copy.wrapper.glance(copy.arrival, &[]), links),
        }
    }

    fn unread(&self, arrival: u64) -> Option<(&Archive, u64)> {
        match self {
            Self::Loaded(_) => None,
            Self::Archived(archive) => {
                archive.loaded(arrival).is_none().then_some((archive, arrival))
            }
            Self::Wrapped(copy) => copy.wrapper.unread(copy.arrival),
        }
    }
}

fn unwrap(wrapper: &Entry, links: &[Link]) -> Arc<Entry> {
    let entry = &wrapper.copy.as_ref().expect("its head says that it holds a copy").entry;
    if entry.links == links {
        return entry.clone();
    }
    Arc::new(Entry { links: links.to_vec(), ..Entry::clone(entry) })
}
