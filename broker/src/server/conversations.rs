//! What hooks have told each conversation, so that nothing is said twice. It holds ids and no text.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    time::Duration,
};

use protocol::{EntryId, Home, Time};
use serde::{Deserialize, Serialize};

const MOST_CONVERSATIONS: usize = 200;
/// A client runs the hooks of one event together.
const SAME_EVENT: Duration = Duration::from_secs(10);

#[derive(Default, Serialize, Deserialize)]
pub struct Conversations {
    /// The store that the arrival numbers belong to.
    store: String,
    by_id: BTreeMap<String, Conversation>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Conversation {
    /// The arrival number through which it has had the news.
    pub heard: u64,
    pub seen: BTreeSet<EntryId>,
    pub told_before_edit: BTreeSet<EntryId>,
    #[serde(skip)]
    last_start: Option<Start>,
    used: Time,
}

/// A run of the hook at a conversation's start.
pub struct Start {
    pub time: Time,
    /// Why it starts, in the client's word.
    pub source: String,
    /// A plugin and `setup` may each have installed the hook.
    pub via_plugin: bool,
}

impl Conversation {
    /// Forgets what it was told. False when the other copy of the hook has just done so.
    pub fn restart(&mut self, start: Start, last_arrival: u64) -> bool {
        let is_repeat = self.last_start.take().is_some_and(|last| {
            start.time.since(last.time) < SAME_EVENT
                && last.source == start.source
                && last.via_plugin != start.via_plugin
        });
        if !is_repeat {
            let (heard, last_start) = (last_arrival, Some(start));
            *self = Self { heard, last_start, used: self.used, ..Self::default() };
        }
        !is_repeat
    }
}

impl Conversations {
    /// Without the file, conversations merely start from the present.
    pub fn load(home: &Home, store: &str) -> Self {
        let saved = fs::read(path(home)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let fresh = || Self { store: store.to_owned(), by_id: BTreeMap::new() };
        saved.filter(|saved: &Self| saved.store == store).unwrap_or_else(fresh)
    }

    /// Hooks hold no connection, so the broker often leaves in the middle of a conversation.
    pub fn save(&self, home: &Home) {
        if let Ok(json) = serde_json::to_vec(self)
            && !self.by_id.is_empty()
        {
            let _ = fs::write(path(home), json);
        }
    }

    /// One that is new has heard everything through `last_arrival`.
    pub fn get(&mut self, id: &str, last_arrival: u64) -> &mut Conversation {
        if self.by_id.len() > MOST_CONVERSATIONS {
            let oldest = self.by_id.values().map(|conversation| conversation.used).min();
            self.by_id.retain(|_, conversation| Some(conversation.used) != oldest);
        }
        let new = || Conversation { heard: last_arrival, ..Conversation::default() };
        let conversation = self.by_id.entry(id.to_owned()).or_insert_with(new);
        conversation.used = Time::now();
        conversation
    }
}

fn path(home: &Home) -> PathBuf {
    home.path().join("conversations.json")
}
