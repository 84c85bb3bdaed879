//! Entries as readers get them: with status, project and links resolved, and hidden ones left out.

use protocol::{
    text,
    wire::{
        self, EntryView, Mention, ReflectionView, Relation, ReviewReason, ThoughtView, Wording,
    },
};

use super::{KINDS, STATUSES, to_wire};
use crate::memory::{
    Memory, Node, Slot, Status,
    code::{BranchState, Code, Removal, Review},
    corrections::History,
    entry::{Entry, Field, Kind, Pin, Rel},
    projects::Scope,
    status,
};
use crate::search::without_reason;

/// Enough to tell commits apart in the largest repositories.
const COMMIT_DIGITS: usize = 12;
const CLIENT_BYTES: usize = 40;
const PERSON_BYTES: usize = 60;
const MOST_OPTIONS_IN_A_LINE: usize = 6;

/// How much of an entry a view holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    text_bytes: usize,
    list_items: usize,
    links: usize,
}

impl Extent {
    pub const WHOLE: Self =
        Self { text_bytes: usize::MAX, list_items: usize::MAX, links: usize::MAX };
    /// As much as a result could show of it.
    pub const RESULT: Self = Self { text_bytes: 9000, list_items: 100, links: 20 };
    /// Enough for a list of headlines.
    pub const GLANCE: Self = Self { text_bytes: 300, list_items: 0, links: 0 };
    /// Whole, for a reader that takes [`Viewer::links`] by itself.
    pub const WITHOUT_LINKS: Self = Self::of_texts(usize::MAX, usize::MAX);

    pub const fn of_texts(text_bytes: usize, list_items: usize) -> Self {
        Self { text_bytes, list_items, links: 0 }
    }

    fn is_uncut(self) -> bool {
        self.text_bytes == usize::MAX
    }
}

pub fn mention(node: &Node) -> Mention {
    Mention {
        id: node.id,
        kind: to_wire(&KINDS, node.kind),
        status: to_wire(&STATUSES, node.status),
        client: text::one_line(&node.entry().author.client, CLIENT_BYTES),
        person: person(node.entry()),
        headline: text::headline(&node.entry().text),
    }
}

fn person(entry: &Entry) -> Option<String> {
    let person = &entry.author.person;
    (!person.is_empty()).then(|| text::one_line(person, PERSON_BYTES))
}

/// Shows entries as one reader's checkouts leave them.
#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub memory: &'a Memory,
    code: &'a Code,
}

impl<'a> Viewer<'a> {
    pub fn new(memory: &'a Memory, scope: &'a Scope) -> Self {
        Self { memory, code: &scope.code }
    }

    /// Each with as much as a result could show.
    pub fn entries(self, slots: Vec<Slot>) -> Vec<EntryView> {
        slots.into_iter().map(|slot| self.entry(slot, Extent::RESULT)).collect()
    }

    pub fn index_line(self, slot: Slot) -> wire::IndexLine {
        let Self { memory, code } = self;
        let entry = memory[slot].entry();
        let options = entry.alternatives.iter().take(MOST_OPTIONS_IN_A_LINE);
        wire::IndexLine {
            id: entry.id,
            headline: text::headline(&entry.text),
            rejected: options.map(|option| text::headline(without_reason(option))).collect(),
            topic: entry.topic.as_deref().map(text::headline),
            project: memory.project_name(slot),
            person: person(entry),
            is_under_review: code.review(memory, slot).is_some(),
            branch: code.is_elsewhere(memory, slot).then(|| entry.author.branch.clone()),
        }
    }

    pub fn entry(self, slot: Slot, extent: Extent) -> EntryView {
        let Self { memory, code } = self;
        let (node, entry) = (&memory[slot], memory[slot].entry());
        let files = code.files(node);
        let history = node.history();
        let mut cutter = Cutter { extent, clipped: false };
        let questions: Vec<Slot> = memory.visible(memory.targets(slot, Rel::Raises)).collect();
        let has_ended = node.is(Kind::Focus) && node.status == Status::Resolved;
        EntryView {
            id: entry.id,
            kind: to_wire(&KINDS, node.kind),
            status: to_wire(&STATUSES, node.status),
            time: entry.time,
            project: memory.project_name(slot),
            topic: entry.topic.as_deref().map(|topic| cutter.text(topic)),
            client: cutter.text(&entry.author.client),
            person: person(entry),
            device: cutter.text(&entry.author.device),
            branch: cutter.text(&entry.author.branch),
            text: cutter.text(&entry.text),
            detail: cutter.text(&entry.detail),
            alternatives: cutter.list(&entry.alternatives, |cutter, item| cutter.text(item)),
            files: cutter.list(code.paths(node), |cutter, item| cutter.text(item)),
            files_gone: cutter
                .list(files.map_or(&[], |files| &files.gone), |cutter, item| cutter.text(item)),
            gone_in: match files.and_then(|files| files.removal.as_ref()) {
                Some(Removal::Committed { commit, .. }) => {
                    Some(commit.chars().take(COMMIT_DIGITS).collect())
                }
                _ => None,
            },
            branch_state: code.branch_state(memory, slot).map(|state| match state {
                BranchState::Unmerged => wire::BranchState::Unmerged,
                BranchState::Abandoned => wire::BranchState::Abandoned,
            }),
            still_governs: code.is_replaced_only_elsewhere(memory, slot),
            review: code.review(memory, slot).map(|review| match review {
                Review::Challenged => ReviewReason::Challenged,
                Review::Rivals => ReviewReason::Rivals,
                Review::Conflict => ReviewReason::Conflict,
                Review::FilesGone => ReviewReason::FilesGone,
                Review::Abandoned => ReviewReason::Abandoned,
            }),
            to: entry.to.as_deref().map(|to| cutter.text(to)),
            ended: has_ended
                .then(|| memory.sources(slot, Rel::Ends).map(|by| memory[by].time).min())
                .flatten(),
            questions: cutter.list(&questions, |cutter, &question| Mention {
                headline: cutter.text(&memory[question].entry().text),
                ..mention(&memory[question])
            }),
            links: if extent.links == 0 { Vec::new() } else { self.mentions(slot, extent.links) },
            thought: entry.thought.as_ref().map(|thought| ThoughtView {
                origin: thought.origin.clone(),
                rebellion: thought.rebellion,
                challenges_assumption: thought.challenges_assumption,
                branch: thought.branch.clone(),
                direction: thought.direction.clone(),
                technique: thought.technique.clone(),
                assumption: thought.assumption.as_deref().map(|text| cutter.text(text)),
                provocation: node.provocation().map(|text| cutter.text(text)),
                unanswered: node.is_unanswered(),
            }),
            reflection: entry.reflection.as_ref().map(|reflection| ReflectionView {
                source: reflection.source.clone(),
                model: reflection.model.clone(),
                truncated: reflection.truncated,
                context: cutter.text(&reflection.context),
            }),
            cues: if extent.is_uncut() { entry.cues.clone() } else { Vec::new() },
            pin: entry.pin.map(|pin| match pin {
                Pin::Project => wire::Pin::Project,
                Pin::Everywhere => wire::Pin::Everywhere,
            }),
            source_file: entry.source.as_ref().map(|source| cutter.text(&source.path)),
            private: entry.private || resolves_private(memory, entry),
            amended: entry.amended || history.is_some_and(History::is_reworded),
            earlier: match history {
                Some(history) if extent.is_uncut() => earlier_wordings(history),
                _ => Vec::new(),
            },
            clipped: cutter.clipped,
        }
    }

    fn mentions(self, slot: Slot, most: usize) -> Vec<(Relation, Mention)> {
        let links = self.links(slot).into_iter().take(most);
        links.map(|(how, other)| (how, mention(&self.memory[other]))).collect()
    }

    /// Those that decide its status come first, so that a cut spares them.
    pub fn links(self, slot: Slot) -> Vec<(Relation, Slot)> {
        let Self { memory, code } = self;
        let entry = memory[slot].entry();
        let under_review = memory[slot].status == Status::Challenged;
        let (mut live, mut rivals) = (Vec::new(), Vec::new());
        if under_review {
            live.extend(status::challenges(memory, slot));
            rivals.extend(status::rivals(memory, slot).map(|rival| (Relation::Rival, rival)));
        }
        let outward = entry
            .links
            .iter()
            .filter_map(|link| Some((relations(link.rel)?.0, memory.slot(link.to)?)));
        let inward = memory.links_to(entry.id).filter_map(|(rel, source)| match rel {
            Rel::Challenges if live.contains(&source) => Some((Relation::ChallengedBy, source)),
            _ => Some((relations(rel)?.1, source)),
        });
        let conflicts =
            code.in_conflict_with(memory, slot).map(|other| (Relation::ConflictsWith, other));
        let all = outward.chain(inward).chain(rivals).chain(conflicts);
        let mut links: Vec<_> = all.filter(|&(_, other)| memory[other].is_visible()).collect();
        links.sort_by_key(|&(relation, other)| (relation, memory[other].order()));
        links.dedup();
        links
    }
}

/// A resolution stays behind with what it closes.
fn resolves_private(memory: &Memory, entry: &Entry) -> bool {
    let closed = entry.linked(Rel::Resolves).chain(entry.linked(Rel::Retires));
    entry.kind == Kind::Resolution
        && closed.filter_map(|id| memory.slot(id)).any(|slot| memory[slot].is_private())
}

fn earlier_wordings(history: &History) -> Vec<Wording> {
    let replaced = |(amendment, before): (&Entry, Entry)| {
        let changes = |field| amendment.changes.contains(&field);
        Wording {
            until: amendment.time,
            client: amendment.author.client.clone(),
            person: person(amendment),
            text: changes(Field::Text).then_some(before.text),
            detail: changes(Field::Detail).then_some(before.detail),
            alternatives: changes(Field::Alternatives).then_some(before.alternatives),
            files: changes(Field::Files).then_some(before.files),
            topic: changes(Field::Topic).then(|| before.topic.unwrap_or_default()),
        }
    };
    history.earlier_wordings().into_iter().rev().map(replaced).collect()
}

/// How a link reads from its source, and from its target.
fn relations(rel: Rel) -> Option<(Relation, Relation)> {
    Some(match rel {
        Rel::Supersedes => (Relation::Supersedes, Relation::SupersededBy),
        Rel::Challenges => (Relation::Challenges, Relation::OnceChallengedBy),
        Rel::Answers => (Relation::Answers, Relation::AnsweredBy),
        Rel::Ends => (Relation::Ends, Relation::EndedBy),
        Rel::Raises => (Relation::Raises, Relation::RaisedBy),
        Rel::Resolves => (Relation::Resolves, Relation::ResolvedBy),
        Rel::Retires => (Relation::Retires, Relation::RetiredBy),
        Rel::Weighs => (Relation::Weighs, Relation::WeighedBy),
        Rel::Follows => (Relation::Follows, Relation::FollowedBy),
        Rel::Cites => (Relation::Cites, Relation::CitedBy),
        Rel::KeepsAbandoned
        | Rel::KeepsWithoutFiles
        | Rel::Amends
        | Rel::AddsSupersedes
        | Rel::DropsSupersedes
        | Rel::Reads
        | Rel::Copies
        | Rel::Forgets
        | Rel::Files
        | Rel::Undoes
        | Rel::Unknown => return None,
    })
}

struct Cutter {
    extent: Extent,
    clipped: bool,
}

impl Cutter {
    fn text(&mut self, text: &str) -> String {
        self.clipped |= text.len() > self.extent.text_bytes;
        text::clip(text, self.extent.text_bytes).into_owned()
    }

    fn list<T, U>(&mut self, items: &[T], convert: impl Fn(&mut Self, &T) -> U) -> Vec<U> {
        self.clipped |= items.len() > self.extent.list_items;
        items.iter().take(self.extent.list_items).map(|item| convert(self, item)).collect()
    }
}
