//! All the data of the static page, in one pass over the projects.

use foldhash::{HashMap, HashSet};
use protocol::{ProjectRef, Time};

use super::{
    entries::{self, Leads},
    navigator::{Navigator, Shown},
};
use crate::{
    export::page::data::{self, Snapshot},
    memory::{
        Memory, Refusal, Slot,
        patterns::{self, Depth, Recurring},
        projects::{ProjectKey, Scope, manage},
        reading_order,
    },
    server::{
        context::RequestContext,
        convert::{
            self,
            view::{Extent, Viewer},
        },
        handlers::briefing,
        observing::Patience,
    },
};

/// A page of one project is the one that people pass on, so it leaves out even the unfiled entries.
pub fn take(context: &mut RequestContext) -> Result<Snapshot, Refusal> {
    let is_of_one = !matches!(context.caller.named, None | Some(ProjectRef::All));
    let own = context.scope.clone();
    let navigator = Navigator::new(context);
    if !is_of_one {
        context.include_everything();
    }
    let mut projects = context.service.store.catalog().projects_by_last_write();
    projects.retain(|&project| !is_of_one || (project.is_some() && own.includes(project)));
    let alike = {
        let memory = context.memory();
        projects.retain(|&project| manage::visible_in(&memory, project).next().is_some());
        briefing::alike_findings(context, &memory)
    };
    if is_of_one && projects.is_empty() {
        return Err(Refusal::EmptyProject(context.project.clone().unwrap_or_default()));
    }

    let (mut scopes, mut found) = (HashMap::default(), Vec::new());
    let views = projects.iter().map(|&project| Shown::Only(project));
    for shown in views.chain((!is_of_one).then_some(Shown::All)) {
        navigator.set_scope(context, shown);
        context.observe(Patience::Long);
        context.scope.leave_out_unfiled();
        found.extend(patterns(context, &context.memory(), &alike, shown));
        if let Shown::Only(project) = shown {
            scopes.insert(project, context.scope.clone());
        }
    }

    let memory = context.memory();
    let is_held =
        |slot: Slot| memory[slot].is_visible() && scopes.contains_key(&memory[slot].project);
    let holds = |id: &_| memory.slot(*id).is_some_and(is_held);
    // A summary quotes the entry that leads its evidence, so it goes where that entry goes.
    found.retain(|pattern| pattern.entries.first().is_some_and(holds));
    found.iter_mut().for_each(|pattern| pattern.entries.retain(holds));
    let selected = match navigator.own {
        Shown::Only(own) if projects.contains(&own) => Some(navigator.own),
        _ if is_of_one => Some(Shown::Only(projects[0])),
        _ => None,
    };
    Ok(Snapshot {
        written: Time::now().millis(),
        selected: selected.map(Shown::key),
        projects: navigator.menu(&projects),
        entries: all_entries(&memory, &scopes, is_held),
        patterns: found,
    })
}

/// Those in the request's scope. `alike` is as [`briefing::alike_findings`] gives it.
pub fn patterns(
    context: &RequestContext,
    memory: &Memory,
    alike: &Recurring,
    shown: Shown,
) -> Vec<data::Pattern> {
    let key = (shown != Shown::All).then(|| shown.key());
    let found = patterns::find(memory, &context.scope, alike, Time::now(), Depth::REPORT);
    let convert = |pattern| data::Pattern::new(key.clone(), convert::reply::pattern(pattern));
    found.into_iter().map(convert).collect()
}

/// Each as the checkout of its own project leaves it.
fn all_entries(
    memory: &Memory,
    scopes: &HashMap<ProjectKey, Scope>,
    is_held: impl Fn(Slot) -> bool,
) -> Vec<data::Entry> {
    let mut slots: Vec<Slot> = memory.slots().filter(|&slot| is_held(slot)).collect();
    memory.load(slots.iter().copied());
    reading_order::sort(memory, &mut slots);
    // Pages get passed around, so a machine is named only where that tells it from another.
    let devices = slots.iter().map(|&slot| &memory[slot].entry().author.device);
    let names_devices = HashSet::from_iter(devices.filter(|device| !device.is_empty())).len() > 1;
    let mut leads = Leads::default();
    let describe = |slot: Slot| {
        let viewer = Viewer::new(memory, &scopes[&memory[slot].project]);
        let (mut view, mut links) = (viewer.entry(slot, Extent::WITHOUT_LINKS), viewer.links(slot));
        if !names_devices {
            view.device.clear();
        }
        let total = links.len();
        links.retain(|&(_, other)| is_held(other));
        let lead = leads.of(memory, slot).filter(|&lead| is_held(lead));
        data::Entry::new(view, entries::placement(memory, slot, &links, total, lead))
    };
    slots.into_iter().map(describe).collect()
}
