//! An entry may have inherited its topic from a focus, or from anything else that stays behind. So
//! a topic goes to the team only if the first entry that had it does.

use foldhash::{HashMap, HashSet};
use protocol::ProjectId;

use super::{audience::travels_to, line::Line};
use crate::memory::{Catalog, TopicKey, catalog::Row, entry::Kind};

pub fn withhold(catalog: &Catalog, project: ProjectId, lines: &mut [Line]) {
    let topics = lines.iter().filter_map(|line| line.entry.topic.clone());
    let mut first: HashMap<String, Option<&Row>> = topics.map(|topic| (topic, None)).collect();
    if first.is_empty() {
        return;
    }
    let keys: HashSet<TopicKey> = first.keys().map(|topic| TopicKey::of(topic)).collect();
    let mut foci = Vec::new();
    for row in catalog.rows().iter().filter(|row| row.head.kind.is_shown()) {
        if row.head.kind == Kind::Focus {
            foci.push(row);
        }
        if row.history.is_none() && row.head.topic.is_none_or(|topic| !keys.contains(&topic)) {
            continue;
        }
        let topics = [row.entry(), row.stored()].map(|entry| entry.topic.as_ref());
        for topic in topics.into_iter().flatten() {
            if let Some(first) = first.get_mut(topic)
                && first.is_none_or(|first| row.head.order() < first.head.order())
            {
                *first = Some(row);
            }
        }
    }
    let may_go = |row: &Row| {
        travels_to(catalog, row, project) && !may_inherit_from_purged(catalog, row, &foci)
    };
    first.retain(|_, row| row.is_some_and(may_go));
    for line in lines {
        line.entry.topic.take_if(|topic| !first.contains_key(topic));
    }
}

/// A tombstone has no topic, so its heir would pass for the first.
fn may_inherit_from_purged(catalog: &Catalog, row: &Row, foci: &[&Row]) -> bool {
    let could_apply = |focus: &&&Row| {
        let project = catalog.root_of(focus);
        focus.head.order() < row.head.order()
            && (project.is_none() || project == catalog.root_of(row))
    };
    let focus = foci.iter().filter(could_apply).max_by_key(|focus| focus.head.order());
    let linked = row.head.links.iter().filter_map(|link| catalog.row(link.to));
    linked.chain(focus.copied()).any(|source| source.head.purged)
}
