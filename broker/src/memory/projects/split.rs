//! Undoing a join. The split names the entries that it undoes, so a later merge is untouched by it.

use protocol::{EntryId, ProjectId, ProjectRef};

use super::{
    Project, Projects,
    joins::{Groups, ends, is_automatic},
};
use crate::memory::{
    Caller, Draft, Refusal,
    entry::{Entry, Kind, Rel},
    fold,
};

/// A join in force, as it was when it was made.
struct Step<'a> {
    entry: &'a Entry,
    /// The identities that it was meant for: that of `project`, then that of `other`.
    ends: [ProjectId; 2],
    /// What each side was called, folded.
    names: [String; 2],
    /// Whether earlier joins had already made the two one.
    is_redundant: bool,
}

/// One side of a step, as an index into its `ends` and `names`.
type Side = usize;
const OWN: Side = 0;
const OTHER: Side = 1;

/// Adds a split with this `id`, whose `other` is the project that leaves.
pub(super) fn plan(
    projects: &Projects,
    caller: &Caller,
    id: EntryId,
    wanted: &ProjectRef,
    draft: &mut Draft,
) -> Result<(), Refusal> {
    let here = caller.directory.as_ref();
    let found = projects.locate(wanted, here)?.ok_or(Refusal::SplitOfAllProjects)?;
    if found.is_new {
        return Err(Refusal::UnknownProject(found.name));
    }
    // A join that reads already show, and that the next write would store, can be undone too.
    let own = projects.of_caller(caller)?.filter(|own| {
        own.identities().any(|identity| projects.root(identity) == projects.root(found.id))
    });
    own.as_ref().unwrap_or(&found).introduce(draft);
    let mut projects = projects.clone();
    projects.learn(draft.entries.clone());

    let steps = projects.steps(found.id);
    let name = match wanted {
        ProjectRef::Name(name) => Some(fold(name)),
        ProjectRef::Place(_) | ProjectRef::All => None,
    };
    let (undone, side) = choose(&steps, name, found.id)
        .ok_or_else(|| Refusal::NothingToSplit(found.name.clone()))?;
    let mut after = Groups::default();
    for step in steps.iter().filter(|step| !step.is_redundant && step.entry.id != undone.entry.id) {
        after.join(step.ends[OWN], step.ends[OTHER]);
    }

    let mut split = draft.entry(id, Kind::Split);
    (split.project, split.other) = (Some(undone.ends[1 - side]), Some(undone.ends[side]));
    for step in &steps {
        let stays = after.are_joined(step.ends);
        if stays && ends(step.entry).is_some_and(|stored| after.are_joined(stored)) {
            continue;
        }
        split.links.push(Rel::Undoes.to(step.entry.id));
        if stays {
            // It was stored with an identity that is now on the far side, so it is made anew.
            let anew = EntryId::derive(&["rejoin", &id.to_string(), &step.entry.id.to_string()]);
            let [project, other] = step.ends.map(Some);
            let merge = draft.entry(anew, Kind::Merge);
            draft.entries.push(Entry { project, other, ..merge });
        }
    }
    // Release 1 knows no splits, so it is not told of a join that never took effect.
    draft.entries.retain(|entry| split.linked(Rel::Undoes).all(|undone| undone != entry.id));
    draft.entries.push(split);
    Ok(())
}

/// The latest merge that brought `name` in, or else the latest automatic join of a project of that
/// name, or else the latest join of the identity itself.
fn choose<'a>(
    steps: &'a [Step<'a>],
    name: Option<String>,
    identity: ProjectId,
) -> Option<(&'a Step<'a>, Side)> {
    let latest = |side: Side, fits: &dyn Fn(&Step, Side) -> bool| {
        steps.iter().rfind(|step| !step.is_redundant && fits(step, side)).map(|step| (step, side))
    };
    let is_called = |step: &Step, side: Side| name.as_ref() == Some(&step.names[side]);
    let is_identity = |step: &Step, side: Side| step.ends[side] == identity;
    let brought_in = |fits: &dyn Fn(&Step, Side) -> bool| {
        latest(OTHER, &|step, side| !is_automatic(step.entry) && fits(step, side))
            .or_else(|| latest(OWN, &|step, side| is_automatic(step.entry) && fits(step, side)))
            .or_else(|| latest(OTHER, fits))
    };
    brought_in(&is_called)
        .or_else(|| brought_in(&is_identity))
        .or_else(|| latest(OWN, &is_identity))
}

impl Projects {
    /// The joins that made this project, oldest first.
    fn steps(&self, project: ProjectId) -> Vec<Step<'_>> {
        let is_ours =
            |entry: &&Entry| entry.project.map(|id| self.root(id)) == Some(self.root(project));
        let ours: Vec<&Entry> = self.entries.iter().filter(is_ours).collect();
        let mut groups = Groups::default();
        let mut steps = Vec::new();
        for (position, &entry) in ours.iter().enumerate() {
            let Some([own, mut other]) = ends(entry) else { continue };
            if !self.joins.in_force.contains(&entry.id) {
                continue;
            }
            let earlier = &ours[..position];
            // Release 1 stored the least id of the other side, whichever identity was meant.
            if is_automatic(entry)
                && let Some(meant) = previous_identity(earlier, own)
                && groups.are_joined([meant, other])
            {
                other = meant;
            }
            let ends = [own, other];
            let names = ends.map(|end| name_of(earlier, &groups, end));
            steps.push(Step { entry, ends, names, is_redundant: groups.are_joined(ends) });
            groups.join(own, other);
        }
        steps
    }
}

/// What the checkout that was last seen as `identity` had been before.
fn previous_identity(entries: &[&Entry], identity: ProjectId) -> Option<ProjectId> {
    let mut seen = entries
        .iter()
        .rev()
        .filter_map(|entry| Some((entry.project?, entry.place.as_ref()?.stamp.as_ref()?)));
    let (_, stamp) = seen.find(|(id, _)| *id == identity)?;
    seen.find(|(id, earlier)| *id != identity && protocol::is_same_stamp(earlier, stamp))
        .map(|(id, _)| id)
}

fn name_of(entries: &[&Entry], groups: &Groups, identity: ProjectId) -> String {
    let mut project = Project::default();
    for entry in entries.iter().filter(|entry| !entry.text.is_empty()) {
        if entry.project.is_some_and(|id| groups.are_joined([id, identity])) {
            project.learn(entry);
        }
    }
    fold(&project.name)
}
