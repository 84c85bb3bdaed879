//! What hooks have told each conversation, so that nothing is said twice. It holds ids and no text.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    time::Duration,
};

use protocol::{EntryId, Home, ProjectId, Time};
use serde::{Deserialize, Serialize};

use super::recording::Recording;

/// How often a project that stays empty is offered a first filling.
const MOST_INVITATIONS: usize = 3;
const MOST_CONVERSATIONS: usize = 200;
/// A client runs the hooks of one event together.
const SAME_EVENT: Duration = Duration::from_secs(10);
/// Every client's word for a start after `/clear`.
const CLEARED: &str = "clear";

#[derive(Default, Serialize, Deserialize)]
pub struct Conversations {
    /// The store that the arrival numbers belong to.
    store: String,
    by_id: BTreeMap<String, Conversation>,
    /// The conversations in which each project was offered a first filling.
    #[serde(default)]
    invited: BTreeMap<ProjectId, BTreeSet<String>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    /// The arrival number through which it has had the news.
    pub heard: u64,
    pub seen: BTreeSet<EntryId>,
    /// What it was told on reading or editing a file.
    #[serde(alias = "told_before_edit")]
    pub told_for_files: BTreeSet<EntryId>,
    pub foci: Foci,
    pub recording: Recording,
    /// Whether it last started by being cleared. Some clients discard that briefing.
    pub was_cleared: bool,
    #[serde(skip)]
    last_start: Option<Start>,
    used: Time,
}

/// What a conversation works on. It outlasts a compaction.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Foci {
    /// The last focus that it set itself.
    pub set: Option<EntryId>,
    /// The focus in its last briefing.
    pub briefed: Option<EntryId>,
}

/// A run of the hook at a conversation's start.
pub struct Start {
    pub time: Time,
    /// Why it starts, in the client's word.
    pub source: String,
    /// A plugin and `setup` may each have installed the hook.
    pub via_plugin: bool,
    /// Whether the client may run another client's copy of the hook beside its own.
    pub borrows_hooks: bool,
}

impl Conversation {
    /// Forgets what it was told. False when the other copy of the hook has just done so.
    pub fn restart(&mut self, start: Start, last_arrival: u64) -> bool {
        let is_repeat = self.last_start.take().is_some_and(|last| {
            start.time.since(last.time) < SAME_EVENT
                && last.source == start.source
                && (last.via_plugin != start.via_plugin || start.borrows_hooks)
        });
        if !is_repeat {
            self.forget(last_arrival);
            self.was_cleared = start.source == CLEARED;
            if self.was_cleared {
                (self.foci, self.recording) = (Foci::default(), Recording::new(last_arrival));
            }
            if start.borrows_hooks {
                self.recording.never_hold_up();
            }
            self.last_start = Some(start);
        }
        !is_repeat
    }

    /// Makes way for a briefing, which covers everything through `last_arrival`.
    pub fn forget(&mut self, last_arrival: u64) {
        let Self { foci, recording, used, .. } = *self;
        *self = Self { heard: last_arrival, foci, recording, used, ..Self::default() };
    }

    /// For when those reminders may have gone to a subagent. Twice is better than never.
    pub fn forget_files(&mut self) {
        self.seen.retain(|id| !self.told_for_files.contains(id));
        self.told_for_files.clear();
    }
}

impl Conversations {
    /// Without the file, conversations merely start from the present.
    pub fn load(home: &Home, store: &str) -> Self {
        let saved = fs::read(path(home)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let fresh = || Self { store: store.to_owned(), ..Self::default() };
        saved.filter(|saved: &Self| saved.store == store).unwrap_or_else(fresh)
    }

    /// Hooks hold no connection, so the broker often leaves in the middle of a conversation.
    pub fn save(&self, home: &Home) {
        if let Ok(json) = serde_json::to_vec(self)
            && !(self.by_id.is_empty() && self.invited.is_empty())
        {
            let _ = fs::write(path(home), json);
        }
    }

    pub fn knows(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    /// Counts an invitation, unless the conversation has had one or the project has had enough.
    pub fn may_invite(&mut self, project: ProjectId, conversation: &str) -> bool {
        let invited = self.invited.entry(project).or_default();
        invited.len() < MOST_INVITATIONS && invited.insert(conversation.to_owned())
    }

    /// One that is new has heard everything through `last_arrival`.
    pub fn get(&mut self, id: &str, last_arrival: u64) -> &mut Conversation {
        if self.by_id.len() > MOST_CONVERSATIONS {
            let oldest = self.by_id.values().map(|conversation| conversation.used).min();
            self.by_id.retain(|_, conversation| Some(conversation.used) != oldest);
        }
        let new = || Conversation {
            heard: last_arrival,
            recording: Recording::new(last_arrival),
            ..Conversation::default()
        };
        let conversation = self.by_id.entry(id.to_owned()).or_insert_with(new);
        conversation.used = Time::now();
        conversation
    }
}

fn path(home: &Home) -> PathBuf {
    home.path().join("conversations.json")
}
