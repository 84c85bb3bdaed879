//! What must hold once every machine has synced.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Note, OWNERS, World, person};
use crate::sync::hub::BRANCH;

/// An entry crosses at most three remotes between two machines. Machines that need this many
/// passes are overwriting each other.
const MOST_PASSES: usize = 8;

type Entries = BTreeMap<String, Value>;
type Ids<'a> = BTreeSet<&'a str>;

/// Says how much was checked.
pub fn settle_and_check(world: &mut World) -> String {
    let passes = settle(world);
    let views: Vec<Entries> = world.machines.iter().map(|member| member.entries()).collect();
    let newcomer = world.team.joined("Newcomer").entries();
    let kept = check_authors(world, &views);
    let shared = check_shared(world, &kept, &newcomer);
    let statuses: usize =
        (0..OWNERS.len()).map(|at| check_view(world, at, &views[at], &newcomer, &shared)).sum();
    check_withdrawn(world, &shared);
    assert!(!shared.is_empty() && statuses > 0);
    format!("{} shared, {statuses} statuses compared, quiet in pass {passes}", shared.len())
}

/// Syncs every machine in turn until a whole pass changes nothing.
fn settle(world: &mut World) -> usize {
    world.machines.iter().for_each(|member| member.cut_off(&[]));
    let mut order: Vec<_> = (0..OWNERS.len()).collect();
    let mut tips = Vec::new();
    for pass in 1..=MOST_PASSES {
        world.rng.shuffle(&mut order);
        let moved: Vec<_> = order.iter().map(|&at| world.machines[at].sync()).collect();
        let own_tips = world.own_remotes.iter().map(|own| own.git(&["rev-parse", BRANCH]));
        let before = std::mem::replace(&mut tips, own_tips.chain([world.team.tip()]).collect());
        if before == tips && moved.iter().all(|&moved| moved == (0, 0)) {
            return pass;
        }
    }
    panic!("the remotes still change after {MOST_PASSES} passes");
}

/// Every entry is on each of its author's machines as the author left it. Gives those that show.
fn check_authors<'a>(world: &'a World, views: &[Entries]) -> Ids<'a> {
    let mut kept = Ids::new();
    for (id, note) in &world.notes {
        let machines = (0..OWNERS.len()).filter(|&at| OWNERS[at] == note.owner);
        let first = machines.clone().next().unwrap();
        let shows = match (note.forgets, note.is_restored) {
            _ if note.is_purged => false,
            (0, _) | (1, true) => true,
            (_, false) => false,
            // It depends on which forgets the restoring machine knew of.
            (_, true) => views[first].contains_key(id),
        };
        let wording = note.wordings.last().unwrap();
        for at in machines {
            let shown = views[at].get(id).map(|entry| entry["text"].as_str().unwrap());
            assert_eq!(shown, shows.then_some(wording.as_str()), "machine {at}: {id} {note:?}");
            if shows {
                assert_eq!(views[at][id]["person"], Value::Null, "machine {at}: {id} {note:?}");
            } else if !note.is_purged {
                assert!(world.machines[at].holds(wording), "machine {at}: {id} {note:?}");
            }
        }
        if shows {
            kept.insert(id);
        }
    }
    kept
}

/// Someone who joins now gets exactly what is shared, under its authors' names. Gives those ids.
fn check_shared<'a>(world: &'a World, kept: &Ids, newcomer: &Entries) -> Ids<'a> {
    let is_offered = |id: &str| kept.contains(id) && !world.notes[id].is_private;
    let mut shared = Ids::new();
    for (id, note) in &world.notes {
        // A teammate's withdrawal has no power over an entry of one's own, even over an answer to it.
        let is_held_back = |id: &String| world.notes[id].owner == note.owner && !is_offered(id);
        let travels =
            is_offered(id) && !(note.is_resolution && note.target.iter().any(is_held_back));
        let target = note.target.as_ref().map(|target| &world.notes[target]);
        assert_eq!(newcomer.contains_key(id), travels, "newcomer: {id} {note:?}, on {target:?}");
        if travels {
            assert_eq!(newcomer[id]["text"], *note.wordings.last().unwrap(), "{id} {note:?}");
            assert_eq!(newcomer[id]["person"], person(note.owner), "{id} {note:?}");
            shared.insert(id.as_str());
        }
    }
    assert_eq!(newcomer.len(), shared.len());
    for note in shared.iter().map(|&id| &world.notes[id]).filter(|note| note.supersedes) {
        if let Some(old) = newcomer.get(note.target.as_ref().unwrap()) {
            assert!(old["status"] == "superseded" || old["status"] == "retired", "{note:?} {old}");
        }
    }
    shared
}

/// A machine shows what the newcomer's does, apart from what only its owner knows. Gives the
/// number of statuses that could be compared.
fn check_view(world: &World, at: usize, view: &Entries, newcomer: &Entries, shared: &Ids) -> usize {
    let owner = OWNERS[at];
    let is_special = |id: &str, note: &Note| {
        note.changed_by.contains(&owner) || (note.owner == owner && !shared.contains(id))
    };
    let special = world.notes.iter().filter(|(id, note)| is_special(id, note));
    let affected: Ids = special.map(|(id, _)| root(world, id)).collect();
    assert!(view.keys().all(|id| world.notes.contains_key(id)), "machine {at}: {view:?}");
    let mut statuses = 0;
    for (id, note) in world.notes.iter().filter(|(id, note)| !is_special(id, note)) {
        let field = |entries: &Entries, name: &str| Some(entries.get(id)?[name].clone());
        let mut names = vec!["text", "kind", "time"];
        if note.owner != owner {
            names.push("person");
        }
        if shared.contains(id.as_str()) && !affected.contains(root(world, id)) {
            names.push("status");
            statuses += 1;
        }
        for name in names {
            assert_eq!(field(view, name), field(newcomer, name), "machine {at}: {id} {note:?}");
        }
    }
    statuses
}

/// The entry that a chain of links ends at. Only entries with one root bear on each other's status.
fn root<'a>(world: &'a World, id: &'a str) -> &'a str {
    world.notes[id].target.as_ref().map_or(id, |target| root(world, target))
}

/// What is not shared is nowhere but with its author, and what is purged is nowhere at all.
fn check_withdrawn(world: &World, shared: &Ids) {
    let mut places = vec![(None, "the team's remote".to_owned(), world.team.remote.history())];
    for words in &world.local_wordings {
        assert!(!places[0].2.contains(words), "a correction of a teammate's entry left: {words}");
    }
    for (owner, own) in world.own_remotes.iter().enumerate() {
        places.push((Some(owner), format!("the own remote of {}", person(owner)), own.history()));
    }
    for (at, member) in world.machines.iter().enumerate() {
        let status = member.machine.status();
        for team in status["teams"].as_array().unwrap() {
            assert!(team["waiting"] == 0 && team["lastError"].is_null(), "machine {at}: {team}");
        }
        member.broker(&["stop"]).ok();
        for (path, contents) in member.data() {
            places.push((Some(OWNERS[at]), format!("machine {at}: {}", path.display()), contents));
        }
    }
    for (id, note) in world.notes.iter().filter(|(id, _)| !shared.contains(id.as_str())) {
        let others = places.iter().filter(|place| note.is_purged || place.0 != Some(note.owner));
        for (_, place, contents) in others {
            let found = note.wordings.iter().find(|words| contents.contains(*words));
            assert_eq!(found, None, "{place} still holds {id} {note:?}");
        }
    }
}
