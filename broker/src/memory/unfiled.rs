//! Whether an entry without a project has anything to do with the reader's.

use super::{Memory, Slot, entry::Kind, fold, lists::List, projects::Scope};

/// A shorter name is too likely to be a word of some other matter.
const SHORTEST_TELLING_NAME: usize = 3;

/// Whether it is unfiled, on a topic that the reader's project does not have, and silent about
/// that project. A reader of all projects finds nothing peripheral.
pub fn is_peripheral(memory: &Memory, scope: &Scope, slot: Slot) -> bool {
    let node = &memory[slot];
    let (Some(project), None) = (&scope.project, node.project) else { return false };
    let own_lists = || scope.pick(memory.lists()).filter(|(key, _)| key.is_some());
    let is_on_own_topic = node.topic.is_some_and(|topic| {
        let mut on_topic = Kind::SHOWN.into_iter().map(|kind| List::OnTopic(kind, topic));
        on_topic.any(|list| own_lists().any(|(_, lists)| !lists.get(list).is_empty()))
    });
    let entry = node.entry();
    let mut texts = [&entry.text, &entry.detail].into_iter().chain(&entry.topic);
    !is_on_own_topic && !texts.any(|text| names(text, &project.name))
}

fn names(text: &str, project: &str) -> bool {
    let (text, project) = (fold(text), fold(project));
    let stands_alone = |(start, _): (usize, &str)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + project.len()..].starts_with(char::is_alphanumeric)
    };
    project.len() >= SHORTEST_TELLING_NAME && text.match_indices(&*project).any(stands_alone)
}
