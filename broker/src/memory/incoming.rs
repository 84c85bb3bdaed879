//! The links that point to each entry. They are kept by id, so that a link to an entry that has not
//! arrived waits here.

use foldhash::HashMap;
use protocol::EntryId;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::entry::{Link, Rel};

#[derive(Serialize, Deserialize)]
pub struct IncomingLinks<T>(HashMap<EntryId, SmallVec<[(Rel, T); 2]>>);

impl<T: Copy + PartialEq> IncomingLinks<T> {
    /// Notes that the links of `source` were `old` and are now `new`.
    pub fn replace(&mut self, source: T, old: &[Link], new: &[Link]) {
        if old == new {
            return;
        }
        for link in old {
            self.0.entry(link.to).or_default().retain(|known| *known != (link.rel, source));
        }
        for link in new {
            self.0.entry(link.to).or_default().push((link.rel, source));
        }
    }

    pub fn to(&self, id: EntryId) -> impl Iterator<Item = (Rel, T)> {
        self.0.get(&id).into_iter().flatten().copied()
    }
}

impl<T> Default for IncomingLinks<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}
