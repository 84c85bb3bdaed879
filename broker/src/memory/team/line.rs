//! One line of a team's branch, and the wrapper in which it is stored.

use std::{hash::BuildHasher, sync::Arc};

use protocol::{DAY, EntryId, ProjectId, Time, is_object_name, text};
use serde::{Deserialize, Serialize};

use super::{KINDS, targets};
use crate::memory::{
    entry::{Author, Entry, Kind, Link, Pin, Rel, Source, TeamCopy},
    paths,
    record::{Record, read_entry},
    redaction,
};

/// Four times what a tool takes, since an imported record may be longer.
const MOST_TEXT_BYTES: usize = 256 << 10;
const MOST_LABEL_BYTES: usize = 200;
/// The revision of [`withdrawn_here`]. Only the user's own purge can have it.
pub const PURGED_HERE: u64 = u64::MAX;
/// Revisions follow the clock, in milliseconds. A fixed limit would let a forger take the last one.
const MOST_REVISIONS_AHEAD: u64 = 100 * 365 * DAY.as_millis() as u64;
const NO_NAME: &str = "unnamed";

#[derive(Clone, Serialize)]
pub struct Line {
    /// A tombstone when the entry is withdrawn.
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(flatten)]
    pub version: Version,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    /// The highest counts.
    #[serde(skip_serializing_if = "is_first")]
    pub revision: u64,
    /// The ids of the author's bookkeeping that this version reflects. A machine of theirs that
    /// lacks one of them is behind, and leaves the line alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seen: Vec<EntryId>,
}

/// Why a line has no effect, or less than it asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Objection {
    #[error("unreadable")]
    Unreadable,
    #[error("not a decision, finding, question or resolution")]
    WrongKind,
    #[error("naming a project")]
    NamesProject,
    #[error("pinned everywhere")]
    PinnedEverywhere,
    #[error("marked private")]
    Private,
    #[error("with over {} KiB of text", MOST_TEXT_BYTES >> 10)]
    TooLong,
    #[error("changing an entry that was sent")]
    SecondVersion,
    #[error("with a link that no team may make")]
    WrongLink,
    #[error("with the id of something outside the project")]
    ForeignId,
}

impl Line {
    pub fn parse(bytes: &[u8]) -> Result<Self, Objection> {
        let entry = read_entry(bytes).map_err(|_| Objection::Unreadable)?;
        let version: Version = serde_json::from_slice(bytes).map_err(|_| Objection::Unreadable)?;
        let line = Self { entry, version };
        match line.objection() {
            Some(objection) => Err(objection),
            None => Ok(Self { entry: projection(line.entry), ..line }),
        }
    }

    pub(super) fn objection(&self) -> Option<Objection> {
        let Self { entry, version } = self;
        let now = Time::now().millis().max(0) as u64;
        let is_forbidden = |link: &Link| link.rel != Rel::Unknown && !may_have(entry, link);
        if version.revision > now + MOST_REVISIONS_AHEAD {
            Some(Objection::Unreadable)
        } else if !KINDS.contains(&entry.kind) {
            Some(Objection::WrongKind)
        } else if entry.project.is_some() {
            Some(Objection::NamesProject)
        } else if entry.pin == Some(Pin::Everywhere) {
            Some(Objection::PinnedEverywhere)
        } else if entry.private {
            Some(Objection::Private)
        } else if entry.links.iter().any(is_forbidden) {
            Some(Objection::WrongLink)
        } else if entry.texts().map(|(_, text)| text.len()).sum::<usize>() > MOST_TEXT_BYTES {
            Some(Objection::TooLong)
        } else {
            None
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a line has only string keys")
    }

    /// The record that keeps it in the store, as coming from the branch `team`.
    pub fn wrap(mut self, team: &str, project: ProjectId) -> Record {
        redaction::redact_entry(&mut self.entry);
        let (revision, entry) = (self.version.revision, Arc::new(self.entry));
        wrapper(TeamCopy { team: team.into(), revision, entry }, project)
    }
}

/// The fields that a team shares, and no others. It is applied on the way out and on the way in.
pub(super) fn projection(entry: Entry) -> Entry {
    let links = entry.links.iter().copied().filter(|link| may_have(&entry, link)).collect();
    let bare = Entry { links, ..Entry::new(entry.id, entry.kind, entry.time) };
    if entry.purged {
        return Entry { purged: true, ..bare };
    }
    let label = |label: &str| text::one_line(label, MOST_LABEL_BYTES);
    let Author { client, branch, commit, person, .. } = &*entry.author;
    let author = Author {
        client: Some(label(client)).filter(|name| !name.is_empty()).unwrap_or(NO_NAME.into()),
        branch: label(branch),
        commit: if is_object_name(commit) { commit.clone() } else { String::new() },
        person: self::person(person),
        ..Author::default()
    };
    let is_in_repository = |path: &String| paths::is_inside(path) && !path.starts_with('~');
    let source = entry.source.map(|source| source.path).filter(is_in_repository);
    Entry {
        topic: entry.topic,
        author: Arc::new(author),
        text: entry.text,
        detail: entry.detail,
        alternatives: entry.alternatives,
        files: entry.files.into_iter().filter(is_in_repository).collect(),
        cues: entry.cues,
        pin: entry.pin.filter(|&pin| pin == Pin::Project),
        source: source.map(|path| Box::new(Source { path, ..Source::default() })),
        amended: entry.amended,
        ..bare
    }
}

pub(super) fn may_have(entry: &Entry, link: &Link) -> bool {
    link.to != entry.id && !targets(entry.kind, link.rel).is_empty()
}

/// A name as the team gets it. It is never empty, since it marks an entry as a teammate's.
pub fn person(name: &str) -> String {
    let mut name = text::one_line(name, MOST_LABEL_BYTES);
    redaction::redact(&mut name);
    if name.is_empty() { NO_NAME.into() } else { name }
}

/// Tells wordings apart. Labels and the topic are left out, because two machines of one person
/// may honestly differ in them.
pub(super) fn digest(entry: &Entry) -> u64 {
    let Entry { kind, time, text, detail, alternatives, files, cues, pin, purged, .. } = entry;
    let wording = (kind, time, text, detail, alternatives, files, cues, pin, purged);
    foldhash::quality::FixedState::default().hash_one(wording)
}

/// What a wrapper holds. Whatever its route, it never holds bookkeeping or a rule for everywhere.
pub fn unwrap(wrapper: &Entry) -> Option<&TeamCopy> {
    wrapper.copy.as_deref().filter(|TeamCopy { entry, .. }| {
        wrapper.kind == Kind::TeamCopy
            && wrapper.links == [Rel::Copies.to(entry.id)]
            && KINDS.contains(&entry.kind)
            && entry.pin != Some(Pin::Everywhere)
    })
}

/// Withdraws a teammate's entry from this memory alone, above any revision that may follow.
pub fn withdrawn_here(copy: &TeamCopy, project: ProjectId) -> Record {
    let entry = Arc::new(projection(Entry { purged: true, ..Entry::clone(&copy.entry) }));
    wrapper(TeamCopy { team: copy.team.clone(), revision: PURGED_HERE, entry }, project)
}

/// The id follows from the contents, so a person's machines store one copy between them.
fn wrapper(copy: TeamCopy, project: ProjectId) -> Record {
    let contents = serde_json::to_string(&copy).expect("a copy has only string keys");
    let id = EntryId::derive(&["copy", &project.to_string(), &contents]);
    let blank = Entry::new(id, Kind::TeamCopy, copy.entry.time);
    let links = vec![Rel::Copies.to(copy.entry.id)];
    Record::new(Entry { project: Some(project), links, copy: Some(Box::new(copy)), ..blank })
}

fn is_first(revision: &u64) -> bool {
    *revision == 0
}
