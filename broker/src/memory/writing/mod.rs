//! From a client's write to the entries that record it: where it goes, under which topic, and
//! what it files on the way. A refusal leaves nothing behind.

mod body;
mod second_thoughts;
mod ties;

pub use body::worktree;
pub use second_thoughts::{restated, revived};

use protocol::{
    EntryId, Time, Word,
    text::count,
    wire::{self, Caller, MAX_ENTRY_TEXT, ProjectRef, Write},
};

use super::{
    Draft, Memory, Refusal, Slot,
    entry::{Entry, Kind, Rel},
    focus,
    projects::{Located, Scope},
    redaction,
    shelf::{List, TopicKey},
};

/// What the writer is told about a write, beside the entry itself.
#[derive(Default)]
pub struct Outcome {
    pub redacted: Vec<String>,
    pub filed: u32,
    pub suggested_projects: Vec<String>,
    /// What is seen from where the entry goes.
    pub destination: Option<Scope>,
}

/// Adds the entries for `write` to `draft`. `reach` is what the caller reads.
pub fn plan(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    write: Write,
    draft: &mut Draft,
) -> Result<Outcome, Refusal> {
    if caller.named == Some(ProjectRef::All) {
        return Err("`project` cannot be `*` in a write. Name one project, or leave it out.".into());
    }
    let now = draft.time;
    let (mut entry, questions) = body::compose(memory, scope, caller, write.id, write.body, draft)?;
    entry.topic = write.topic.filter(|topic| !topic.trim().is_empty());
    check_size(&mut entry, &questions)?;

    let linked = linked_entries(memory, &entry);
    // An answer that is filed away from its question would be seen by neither project.
    let is_answer = entry.kind == Kind::Resolution && caller.named.is_none();
    let asked_in = linked.first().filter(|&&it| is_answer && !scope.sees(&memory[it]));
    let asked_in = asked_in.and_then(|&it| memory[it].shelf).map(|id| memory.projects().known(id));
    let project = asked_in.or_else(|| destination(memory, scope, caller, &linked, now));
    let destined = Scope::new(memory, project.clone());
    entry.project = project.as_ref().map(|project| project.id);
    if entry.kind == Kind::Forgetting {
        entry.project = linked.first().and_then(|&slot| memory[slot].shelf);
        draft.entries.push(entry);
        return Ok(Outcome::default());
    }
    settle_topic(memory, &destined, caller, &mut entry, &linked, now)?;

    let mut outcome = Outcome::default();
    let claimed = claimed(memory, &destined, &entry, &linked, now);
    if entry.kind == Kind::Focus {
        end_earlier_foci(memory, &destined, &mut entry, &claimed);
    }
    match &project {
        Some(project) => {
            if project.is_new && matches!(caller.named, Some(ProjectRef::Name(_))) {
                outcome.suggested_projects = likely_projects(memory, &entry);
                draft
                    .notes
                    .push(format!("No project was called {:?}, so this starts one.", project.name));
            }
            project.introduce(draft);
            draft.file(memory, entry.id, project.id, &claimed);
            outcome.filed = claimed.len() as u32;
            if !claimed.is_empty() {
                let entries = count(claimed.len(), "unfiled entry", "unfiled entries");
                draft.notes.push(format!("Filed {entries} on this topic under {}.", project.name));
            }
        }
        None => outcome.suggested_projects = likely_projects(memory, &entry),
    }

    for &slot in linked.iter().filter(|&&slot| !destined.sees(&memory[slot])) {
        let (id, project) =
            (memory[slot].entry.id.short(), memory.project_name(slot).unwrap_or_default());
        draft
            .notes
            .push(format!("{id} is in another project, {project}, which will not see this entry."));
    }
    second_thoughts::replace_copy(memory, &destined, &mut entry, draft);

    let first = draft.entries.len();
    raise_questions(memory, &destined, &mut entry, questions, draft);
    draft.entries.push(entry);
    let secrets = draft.entries[first..].iter_mut().flat_map(redaction::redact_entry);
    outcome.redacted = secrets.map(str::to_owned).collect();
    outcome.redacted.sort();
    outcome.redacted.dedup();
    Ok(Outcome { destination: Some(destined), ..outcome })
}

fn check_size(entry: &mut Entry, questions: &[String]) -> Result<(), Refusal> {
    // Paths that were found in a finding's text are not the caller's to count twice.
    let files = std::mem::take(&mut entry.files);
    let given = files.iter().filter(|path| !entry.detail.contains(path.as_str()));
    let in_lists: usize = given.chain(questions).map(String::len).sum();
    let bytes = in_lists + entry.texts_mut().map(|text| text.len()).sum::<usize>();
    entry.files = files;
    // What a model answered is kept whatever the question's length; its output has its own cap.
    if bytes > MAX_ENTRY_TEXT && entry.kind != Kind::Reflection {
        return Err(format!(
            "An entry holds at most 64 KiB ({MAX_ENTRY_TEXT} bytes) of text, and this has {bytes} \
             bytes. Shorten it, or split it into several entries."
        ));
    }
    Ok(())
}

/// The entries that the write builds on. Citing one ties nothing to it.
fn linked_entries(memory: &Memory, entry: &Entry) -> Vec<Slot> {
    let ties = entry.links.iter().filter(|link| !matches!(link.rel, Rel::Cites | Rel::Weighs));
    ties.filter_map(|link| memory.slot(link.to)).collect()
}

/// The project that a write with these links goes to.
pub fn destination(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    linked: &[Slot],
    now: Time,
) -> Option<Located> {
    scope.project.clone().or_else(|| {
        let mut hints = linked.iter().copied().chain(focus::own(memory, scope, caller, now));
        hints.find_map(|slot| memory[slot].shelf).map(|id| memory.projects().known(id))
    })
}

fn settle_topic(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    entry: &mut Entry,
    linked: &[Slot],
    now: Time,
) -> Result<(), Refusal> {
    if entry.kind == Kind::Focus {
        entry.text = entry.topic.clone().ok_or("`topic` is blank. Say what the work is about.")?;
    }
    if entry.topic.is_none() {
        let (focus, linked) = (focus::working(memory, scope, caller, now), linked.first().copied());
        // A resolution belongs to what it resolves, and a thought to its parent.
        let is_sequel = matches!(entry.kind, Kind::Resolution | Kind::Thought);
        let sources = if is_sequel { [linked, focus] } else { [focus, linked] };
        entry.topic = sources.into_iter().flatten().find_map(|it| memory[it].entry.topic.clone());
    }
    Ok(())
}

/// The unfiled entries that a write in a project claims, by its focus or by its links.
fn claimed(memory: &Memory, scope: &Scope, entry: &Entry, linked: &[Slot], now: Time) -> Vec<Slot> {
    let mut claimed: Vec<Slot> =
        linked.iter().copied().filter(|&slot| memory[slot].shelf.is_none()).collect();
    let mut topics: Vec<TopicKey> = claimed.iter().filter_map(|&slot| memory[slot].topic).collect();
    topics.extend(entry.topic.as_deref().filter(|_| entry.kind == Kind::Focus).map(TopicKey::of));
    let Some(unfiled) = memory.shelf(None).filter(|_| scope.project.is_some()) else {
        return Vec::new();
    };
    for &kind in wire::Kind::ALL.iter().filter(|_| !topics.is_empty()) {
        let newest = unfiled.list(List::Visible(kind)).iter().rev().copied();
        let recent = newest.take_while(|&slot| !scope.is_stray(&memory[slot], now));
        claimed
            .extend(recent.filter(|&it| memory[it].topic.is_some_and(|it| topics.contains(&it))));
    }
    claimed.sort();
    claimed.dedup();
    claimed
}

/// A focus ends those of its own project only, so other projects' work goes on.
fn end_earlier_foci(memory: &Memory, scope: &Scope, focus: &mut Entry, claimed: &[Slot]) {
    let is_own = |slot: &Slot| {
        memory[*slot].shelf.is_some() == scope.project.is_some() || claimed.contains(slot)
    };
    let ended = scope.newest(memory, List::InForce(wire::Kind::Focus)).filter(is_own);
    focus.links.extend(ended.map(|slot| Rel::Ends.to(memory[slot].entry.id)));
}

/// Makes each of a handoff's questions an entry. One that is open already is not asked twice.
fn raise_questions(
    memory: &Memory,
    scope: &Scope,
    handoff: &mut Entry,
    questions: Vec<String>,
    draft: &mut Draft,
) {
    for text in questions {
        let is_same = |&slot: &Slot| {
            memory[slot].entry.text == text
                && memory[slot].shelf.is_some() == scope.project.is_some()
        };
        let open =
            scope.newest(memory, List::InForce(wire::Kind::Question)).take(1000).find(is_same);
        let new = EntryId::derive(&["question", &handoff.id.to_string(), &text]);
        let raises = Rel::Raises.to(open.map_or(new, |slot| memory[slot].entry.id));
        if handoff.links.contains(&raises) {
            continue;
        }
        handoff.links.push(raises);
        if open.is_none() {
            let (project, topic) = (handoff.project, handoff.topic.clone());
            let question = Entry { project, topic, text, ..draft.entry(new, Kind::Question) };
            draft.entries.push(question);
        }
    }
}

/// Projects that know the entry's topic or are named in it, and then those worked on last.
fn likely_projects(memory: &Memory, entry: &Entry) -> Vec<String> {
    let topic = entry.topic.as_deref().map(TopicKey::of);
    let words = super::fold(&format!("{} {}", entry.topic.as_deref().unwrap_or(""), entry.text));
    let rank = |(id, project): (_, &super::projects::Project)| {
        let shelf = memory.shelf(Some(id))?;
        let has = |kind, topic| !shelf.list(List::OnTopic(kind, topic)).is_empty();
        let knows_topic = topic.is_some_and(|it| wire::Kind::ALL.iter().any(|&kind| has(kind, it)));
        let is_named = words.contains(&super::fold(&project.name));
        Some(((knows_topic, is_named, *shelf.members().last()?), project.name.clone()))
    };
    let mut ranked: Vec<_> = memory.projects().all().filter_map(rank).collect();
    ranked.sort();
    ranked.into_iter().rev().take(3).map(|(_, name)| name).collect()
}
