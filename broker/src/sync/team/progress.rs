//! What the last round with a team found. Losing it costs one reading of the branch.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use foldhash::HashSet;
use protocol::{DAY, EntryId, ProjectId, Time, text::count, wire::Synced};
use serde::{Deserialize, Serialize};

use crate::{
    memory::{
        catalog::Row,
        entry::Kind,
        team::{self, Objection},
    },
    store::Store,
    sync::{git::Oid, lines},
};

/// An entry is sent again in the background, so its note must wait for someone to look.
const RESENT_NOTE_LIFETIME: Duration = DAY.saturating_mul(7);
const PAUSE_BETWEEN_RESENDINGS: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The tip, the store and its last arrival when the two were last compared.
    pub compared: Option<Compared>,
    /// How many lines that comparison found to send, and did not.
    pub unsent: usize,
    /// The withdrawn entries whose text the branch's history may hold.
    pub in_history: BTreeSet<EntryId>,
    /// The remote's answer when we last tried to replace the history.
    pub rewrite_refused: Option<String>,
    /// Its answer when it refused an ordinary push.
    pub read_only: Option<String>,
    /// Whether the cache may hold withdrawn text.
    pub must_discard: bool,
    /// The user's entries that somebody had changed on the branch, and when each was sent again.
    pub resent: BTreeMap<EntryId, Time>,
    pub contested: Vec<EntryId>,
    pub unsendable: Vec<EntryId>,
    objections: Vec<String>,
    pub received: u32,
    pub sent: u32,
    pub last_success: Option<Time>,
    pub last_error: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub tip: Option<Oid>,
    store: String,
    through: u64,
}

impl Compared {
    pub fn now(tip: Option<Oid>, store: &Store) -> Self {
        Self { tip, store: store.identity().into(), through: store.catalog().last_arrival() }
    }
}

impl Progress {
    /// About how many of the user's writes since the last comparison concern the team.
    pub fn count_changes(&self, store: &Store, project: ProjectId) -> usize {
        let compared = self.compared.as_ref().filter(|then| then.store == store.identity());
        let catalog = store.catalog();
        let new = catalog.count_arrived_after(compared.map_or(0, |then| then.through));
        let root = Some(catalog.projects().root(project));
        let concerns_team = |row: &&Row| match row.head.kind {
            Kind::Merge | Kind::Split | Kind::Filing => true,
            _ if catalog.root_of(row) != root => false,
            Kind::Amendment | Kind::Forgetting => true,
            kind => (kind.is_shown() && row.head.purged) || team::travels(&catalog, row),
        };
        catalog.rows().iter().rev().take(new).filter(concerns_team).count()
    }

    pub fn last_round(&self) -> Synced {
        Synced { received: self.received, sent: self.sent }
    }

    pub fn lately_resent(&self) -> HashSet<EntryId> {
        self.resent_within(PAUSE_BETWEEN_RESENDINGS).collect()
    }

    pub fn note_resent(&mut self, ids: &[EntryId]) {
        self.resent.retain(|_, &mut time| Time::now().since(time) < RESENT_NOTE_LIFETIME);
        self.resent.extend(ids.iter().map(|&id| (id, Time::now())));
    }

    pub fn note_objections(&mut self, objections: BTreeMap<Objection, usize>) {
        let describe =
            |(objection, lines)| format!("{} {objection}", count(lines, "line", "lines"));
        self.objections = objections.into_iter().map(describe).collect();
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.objections.is_empty() {
            notes.push(format!(
                "Refused from the team's branch: {}. Delete them there to end this note.",
                self.objections.join("; ")
            ));
        }
        let resent = lines::list_ids(self.resent_within(RESENT_NOTE_LIFETIME));
        if !resent.is_empty() {
            notes.push(format!(
                "An attempt to change or withdraw {resent} on the team's branch was refused, \
                 and your version was sent again."
            ));
        }
        if !self.contested.is_empty() {
            notes.push(format!(
                "The team's branch has another version of {}, which is refused here. If another \
                 machine of yours made it, sync the two. If not, `broker share --remote URL` \
                 sends yours again.",
                lines::list_ids(self.contested.iter().copied())
            ));
        }
        if !self.unsendable.is_empty() {
            let ids = lines::list_ids(self.unsendable.iter().copied());
            notes.push(format!("A team takes no entry as long as {ids}. Shorten it with `amend`."));
        }
        if let Some(refusal) = &self.read_only {
            notes.push(format!(
                "Access is read-only: teammates' entries arrive, and yours wait, withdrawals \
                 too. The push failed because {refusal}."
            ));
        } else if let Some(refusal) =
            self.rewrite_refused.as_ref().filter(|_| !self.in_history.is_empty())
        {
            notes.push(format!(
                "The branch's history still holds the text of {}, because {refusal}. Allow force \
                 pushes to it, then run `broker sync`.",
                count(self.in_history.len(), "withdrawn entry", "withdrawn entries")
            ));
        }
        notes
    }

    fn resent_within(&self, period: Duration) -> impl Iterator<Item = EntryId> {
        let recent = self.resent.iter().filter(move |&(_, &at)| Time::now().since(at) < period);
        recent.map(|(&id, _)| id)
    }
}
