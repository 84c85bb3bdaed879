//! Entries as readers get them: with status, project and links resolved, and hidden ones left out.

use protocol::{
    text,
    wire::{EntryView, Kind, Mention, ReflectionView, Relation, Status, ThoughtView},
};

use super::{Memory, Slot, entry::Rel, standing};

/// How much of an entry a view holds.
#[derive(Clone, Copy)]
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
}

impl Memory {
    pub fn mention(&self, slot: Slot) -> Mention {
        let node = &self[slot];
        Mention {
            id: node.entry.id,
            kind: node.kind.unwrap_or(Kind::Resolution),
            status: node.status,
            client: text::one_line(&node.entry.author.client, 40),
            headline: text::headline(&node.entry.text),
        }
    }

    pub fn view(&self, slot: Slot, extent: Extent) -> EntryView {
        let (node, entry) = (&self[slot], &self[slot].entry);
        let mut cutter = Cutter { extent, clipped: false };
        let questions: Vec<Slot> = self.visible(self.targets(slot, Rel::Raises)).collect();
        let has_ended = node.is(Kind::Focus) && node.status == Status::Resolved;
        EntryView {
            id: entry.id,
            kind: node.kind.unwrap_or(Kind::Resolution),
            status: node.status,
            time: entry.time,
            project: self.project_name(slot),
            topic: entry.topic.as_deref().map(|topic| cutter.text(topic)),
            client: cutter.text(&entry.author.client),
            device: cutter.text(&entry.author.device),
            branch: cutter.text(&entry.author.branch),
            text: cutter.text(&entry.text),
            detail: cutter.text(&entry.detail),
            alternatives: cutter.list(&entry.alternatives, |cutter, it| cutter.text(it)),
            files: cutter.list(&entry.files, |cutter, it| cutter.text(it)),
            to: entry.to.as_deref().map(|to| cutter.text(to)),
            ended: has_ended
                .then(|| self.sources(slot, Rel::Ends).map(|by| self[by].time).min())
                .flatten(),
            questions: cutter.list(&questions, |cutter, &question| Mention {
                headline: cutter.text(&self[question].entry.text),
                ..self.mention(question)
            }),
            links: if extent.links == 0 { Vec::new() } else { self.links(slot, extent.links) },
            thought: entry.thought.as_ref().map(|thought| ThoughtView {
                origin: thought.origin.clone(),
                rebellion: thought.rebellion,
                challenges_assumption: thought.challenges_assumption,
                branch: thought.branch.clone(),
                direction: thought.direction.clone(),
                technique: thought.technique.clone(),
                assumption: thought.assumption.as_deref().map(|it| cutter.text(it)),
            }),
            reflection: entry.reflection.as_ref().map(|reflection| ReflectionView {
                source: reflection.source.clone(),
                model: reflection.model.clone(),
                truncated: reflection.truncated,
                context: cutter.text(&reflection.context),
            }),
            clipped: cutter.clipped,
        }
    }

    /// Those that decide its status come first, so that a cut spares them.
    fn links(&self, slot: Slot, most: usize) -> Vec<(Relation, Mention)> {
        let entry = &self[slot].entry;
        let under_review = self[slot].status == Status::Challenged;
        let live: Vec<Slot> = standing::challenges(self, slot).filter(|_| under_review).collect();
        let outward = entry
            .links
            .iter()
            .filter_map(|link| Some((relations(link.rel)?.0, self.slot(link.to)?)));
        let inward = self.links_to(entry.id).filter_map(|(rel, source)| match rel {
            Rel::Challenges if live.contains(&source) => Some((Relation::ChallengedBy, source)),
            _ => Some((relations(rel)?.1, source)),
        });
        let rivals = standing::rivals(self, slot).filter(|_| under_review);
        let all = outward.chain(inward).chain(rivals.map(|rival| (Relation::Rival, rival)));
        let mut links: Vec<_> = all.filter(|&(_, other)| self[other].is_visible()).collect();
        links.sort_by_key(|&(relation, other)| (relation, self[other].order()));
        links.dedup();
        links.into_iter().take(most).map(|(how, other)| (how, self.mention(other))).collect()
    }

    pub fn visible(&self, slots: impl Iterator<Item = Slot>) -> impl Iterator<Item = Slot> {
        slots.filter(|&slot| self[slot].is_visible())
    }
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
        Rel::Forgets | Rel::Files | Rel::Unknown => return None,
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
