//! Five people on seven machines go through seeded mishaps with real git. Afterwards they must
//! agree on what is shared, with nothing lost and nothing withdrawn to be found.
//!
//! `TEAM_SIMULATION=FIRST_SEED,SEEDS,STEPS cargo test team::simulation` makes a longer run. A seed
//! fixes the steps, and not how the processes interleave.

mod outcome;

use std::{collections::BTreeMap, fs, path::PathBuf, thread, time::Duration};

use fastrand::Rng;
use serde_json::{Value, json};

use super::crew::{Member, Team, plan};
use crate::{
    support::{Ran, each, text},
    sync::hub::{BRANCH, Hub},
};

/// Whose each machine is. The first two people have two machines, and a remote of their own.
const OWNERS: [usize; 7] = [0, 0, 1, 1, 2, 3, 4];
/// This machine never joins, so it reaches the team only through its owner's other one.
const NOT_JOINED: usize = 3;
/// This machine also syncs by itself.
const IN_BACKGROUND: usize = 6;

#[test]
fn a_team_converges_with_nothing_lost() {
    let (seeds, steps) = plan("TEAM_SIMULATION", 120);
    for seed in seeds {
        println!("seed {seed}");
        let mut world = World::new(seed);
        (0..steps).for_each(|_| world.step());
        let checked = outcome::settle_and_check(&mut world);
        println!("  {} written, {checked}: {:?}", world.notes.len(), world.done);
    }
}

#[test]
fn a_purge_holds_when_ones_own_entry_had_come_only_through_the_team() {
    for original_arrives_first in [true, false] {
        let (team, own) = (Team::new(), Hub::new());
        let [first, second] = [(); 2].map(|()| team.member_on("author", &own));
        first.cut_off(&[&own.url()]);
        let id = first.code().decide("<secret>");
        first.join();
        second.join();
        second.broker(&["purge", "--yes", &id]).ok();
        if original_arrives_first {
            // The purge has not left the second machine when the original reaches it.
            own.git(&["update-ref", "-d", &format!("refs/heads/{BRANCH}")]);
        }
        first.cut_off(&[]);
        for member in [&first, &second, &first, &second] {
            member.sync();
        }
        assert!(!team.remote.history().contains("<secret>") && !own.history().contains("<secret>"));
        for member in [first, second] {
            assert_eq!(member.traces("<secret>"), [] as [PathBuf; 0]);
        }
    }
}

struct World {
    rng: Rng,
    team: Team,
    own_remotes: [Hub; 2],
    machines: Vec<Member>,
    /// Whether each machine reaches all the remotes that it uses.
    is_online: [bool; OWNERS.len()],
    /// Every acknowledged entry, by short id.
    notes: BTreeMap<String, Note>,
    /// The words of each correction that somebody made to a teammate's entry.
    local_wordings: Vec<String>,
    last_number: u32,
    /// How often each step took effect.
    done: BTreeMap<&'static str, u32>,
}

/// An entry, and what has been done to it.
#[derive(Debug, Default)]
struct Note {
    owner: usize,
    is_resolution: bool,
    /// The entry that it supersedes, challenges or resolves.
    target: Option<String>,
    supersedes: bool,
    /// Its author's, oldest first.
    wordings: Vec<String>,
    is_private: bool,
    is_purged: bool,
    forgets: u32,
    is_restored: bool,
    /// The teammates who changed their own copy.
    changed_by: Vec<usize>,
}

/// Gives nothing when the machine has no entry that the step applies to.
type Action = fn(&mut World, usize) -> Option<()>;

/// Each with its weight.
const STEPS: &[(&str, usize, Action)] = &[
    ("decide", 6, World::decide),
    ("ask", 2, World::ask),
    ("challenge", 2, World::challenge),
    ("answer", 2, World::answer),
    ("supersede", 3, World::supersede),
    ("retire", 1, World::retire),
    ("amend", 4, World::amend),
    ("forget", 2, World::forget),
    ("restore", 2, World::restore),
    ("make private", 2, World::make_private),
    ("make shared", 2, World::make_shared),
    ("purge", 1, World::purge),
    ("kill in a purge", 1, World::kill_in_a_purge),
    ("change to a teammate's entry", 1, World::change_own_copy),
    ("sync", 10, World::sync),
    ("race", 1, World::race),
    ("network change", 2, World::change_network),
    ("kill", 1, World::kill),
    ("kill in a sync", 3, World::kill_in_a_sync),
    ("lost store", 1, World::lose_store),
];

impl World {
    fn new(seed: u64) -> Self {
        let (team, own_remotes) = (Team::new(), [Hub::new(), Hub::new()]);
        let machine = |(at, &owner): (usize, &usize)| {
            let person = person(owner);
            match own_remotes.get(owner) {
                Some(own) => team.member_on(&person, own),
                None if at == IN_BACKGROUND => {
                    team.member_with(&person, "[sync]\nfetch_seconds = 1\n")
                }
                None => team.member(&person),
            }
        };
        let machines = OWNERS.iter().enumerate().map(machine).collect();
        let mut world = Self {
            rng: Rng::with_seed(seed),
            team,
            own_remotes,
            machines,
            is_online: [true; OWNERS.len()],
            notes: BTreeMap::new(),
            local_wordings: Vec::new(),
            last_number: 0,
            done: BTreeMap::new(),
        };
        for at in 0..OWNERS.len() {
            world.decide(at);
            if at != NOT_JOINED {
                world.machines[at].join();
            }
        }
        world
    }

    fn step(&mut self) {
        let bag: Vec<_> = STEPS.iter().flat_map(|step| std::iter::repeat_n(step, step.1)).collect();
        let &(name, _, action) = bag[self.rng.usize(..bag.len())];
        let at = self.rng.usize(..OWNERS.len());
        if action(self, at).is_some() {
            *self.done.entry(name).or_default() += 1;
        }
    }

    fn new_words(&mut self) -> String {
        self.last_number += 1;
        format!("<note {}>", self.last_number)
    }

    /// One of the entries that this machine shows.
    fn pick(&mut self, at: usize, is_wanted: impl Fn(&Value, &Note) -> bool) -> Option<String> {
        let mut shown = self.machines[at].log();
        shown.retain(|entry| is_wanted(entry, &self.notes[text(&entry["id"])]));
        let draw = self.rng.u32(..) as usize;
        Some(text(&shown[draw.checked_rem(shown.len())?]["id"]).to_owned())
    }

    fn pick_own(&mut self, at: usize) -> Option<String> {
        self.pick(at, |_, note| note.owner == OWNERS[at])
    }

    fn pick_decision(&mut self, at: usize) -> Option<String> {
        let in_force = |entry: &Value| matches!(text(&entry["status"]), "standing" | "challenged");
        self.pick(at, |entry, _| entry["kind"] == "decision" && in_force(entry))
    }

    /// A call is refused only when sync in the background has just changed the entry that it names.
    fn call(&self, at: usize, tool: &str, arguments: Value) -> Option<Value> {
        let result = self.machines[at].code().try_call(tool, arguments.clone());
        assert!(result.is_ok() || at == IN_BACKGROUND, "{tool} {arguments}: {result:?}");
        result.ok()
    }

    fn note(&mut self, id: &str) -> &mut Note {
        self.notes.get_mut(id).unwrap()
    }

    /// Writes an entry of this kind with new words.
    fn write(&mut self, at: usize, kind: &str, mut arguments: Value, note: Note) -> Option<()> {
        let (tool, result_field) = match kind {
            "decision" => ("log_design_decision", kind),
            "finding" => ("log_implementation_finding", "discovery"),
            "question" => ("log_question", kind),
            _ => ("resolve", kind),
        };
        let words = self.new_words();
        arguments[kind] = json!(words);
        let result = self.call(at, tool, arguments)?;
        let is_resolution = kind == "resolution";
        let note = Note { owner: OWNERS[at], is_resolution, wordings: vec![words], ..note };
        self.notes.insert(text(&result[result_field]["id"]).to_owned(), note);
        Some(())
    }

    fn decide(&mut self, at: usize) -> Option<()> {
        self.write(at, "decision", json!({"reasoning": "Why not"}), Note::default())
    }

    fn ask(&mut self, at: usize) -> Option<()> {
        self.write(at, "question", json!({}), Note::default())
    }

    fn challenge(&mut self, at: usize) -> Option<()> {
        let id = self.pick_decision(at)?;
        self.write(at, "finding", json!({"challenges": [id]}), Note::about(id))
    }

    fn answer(&mut self, at: usize) -> Option<()> {
        let id = self.pick(at, |entry, _| entry["status"] == "open")?;
        self.write(at, "resolution", json!({"id": id}), Note::about(id))
    }

    fn supersede(&mut self, at: usize) -> Option<()> {
        let id = self.pick_decision(at)?;
        let arguments = json!({"reasoning": "It is better", "supersedes": [id]});
        self.write(at, "decision", arguments, Note { supersedes: true, ..Note::about(id) })
    }

    fn retire(&mut self, at: usize) -> Option<()> {
        let id = self.pick_decision(at)?;
        self.write(at, "resolution", json!({"id": id, "retire": true}), Note::about(id))
    }

    fn amend(&mut self, at: usize) -> Option<()> {
        let (id, words) = (self.pick_own(at)?, self.new_words());
        self.call(at, "amend", json!({"id": id, "text": words}))?;
        self.note(&id).wordings.push(words);
        Some(())
    }

    fn forget(&mut self, at: usize) -> Option<()> {
        let id = self.pick_own(at)?;
        self.call(at, "forget", json!({"id": id}))?;
        self.note(&id).forgets += 1;
        Some(())
    }

    fn restore(&mut self, at: usize) -> Option<()> {
        let forgotten = self.machines[at].broker(&["log", "--forgotten", "--json"]).json();
        let mut ids = each(&forgotten["entries"], "id").into_iter();
        let id = ids.find(|id| self.notes[*id].owner == OWNERS[at])?;
        self.call(at, "amend", json!({"id": id, "restore": true}))?;
        self.note(id).is_restored = true;
        Some(())
    }

    fn make_private(&mut self, at: usize) -> Option<()> {
        self.set_private(at, true)
    }

    fn make_shared(&mut self, at: usize) -> Option<()> {
        self.set_private(at, false)
    }

    fn set_private(&mut self, at: usize, private: bool) -> Option<()> {
        let id = self.pick(at, |entry, note| {
            // Until its original arrives, an entry that came through the team counts as a teammate's.
            entry["person"].is_null()
                && !note.is_resolution
                && (entry["private"] == true) != private
        })?;
        self.call(at, "amend", json!({"id": id, "private": private}))?;
        self.note(&id).is_private = private;
        Some(())
    }

    fn purge(&mut self, at: usize) -> Option<()> {
        let id = self.pick_own(at)?;
        self.expect_purge(at, &id);
        self.note(&id).is_purged = true;
        Some(())
    }

    fn kill_in_a_purge(&mut self, at: usize) -> Option<()> {
        let id = self.pick_own(at)?;
        self.kill_during(at, |world| world.expect_purge(at, &id));
        self.note(&id).is_purged = true;
        Some(())
    }

    /// Offline it fails, unless the remote that is out of reach never had the entry.
    fn expect_purge(&self, at: usize, id: &str) {
        let ran = self.machines[at].broker(&["purge", "--yes", id]);
        let is_only_local = |ran: &Ran| !self.is_online[at] && ran.stdout.contains("Purged");
        assert!(ran.code == Some(0) || is_only_local(&ran), "machine {at}: {ran:?}");
    }

    fn change_own_copy(&mut self, at: usize) -> Option<()> {
        let way = self.rng.u8(..3);
        let id = self.pick(at, |_, note| note.owner != OWNERS[at])?;
        match way {
            0 => self.expect_purge(at, &id),
            1 => drop(self.call(at, "forget", json!({"id": id}))?),
            _ => {
                let words = self.new_words();
                self.call(at, "amend", json!({"id": id, "text": words}))?;
                self.local_wordings.push(words);
            }
        }
        self.note(&id).changed_by.push(OWNERS[at]);
        Some(())
    }

    fn sync(&mut self, at: usize) -> Option<()> {
        self.expect_round(at);
        Some(())
    }

    fn expect_round(&self, at: usize) {
        let ran = self.machines[at].broker(&["sync"]);
        assert_eq!(ran.code == Some(0), self.is_online[at], "machine {at}: {ran:?}");
    }

    /// Three machines push at once, and one of them may be replacing the history.
    fn race(&mut self, first: usize) -> Option<()> {
        let racers = [0, 1, 3].map(|offset| (first + offset) % OWNERS.len());
        self.forget(first);
        for at in racers {
            self.decide(at);
        }
        let world = &*self;
        thread::scope(|scope| {
            for at in racers {
                scope.spawn(move || world.expect_round(at));
            }
        });
        Some(())
    }

    /// A machine loses the team's remote, its own or both, or gets them back.
    fn change_network(&mut self, at: usize) -> Option<()> {
        let team = (at != NOT_JOINED).then(|| self.team.remote.url());
        let own = self.own_remotes.get(OWNERS[at]).map(Hub::url);
        let draws = [self.rng.bool(), self.rng.bool()];
        let remotes = [team.as_deref(), own.as_deref()].into_iter().zip(draws);
        let lost = remotes.filter(|&(_, is_lost)| is_lost && self.is_online[at]);
        let lost: Vec<_> = lost.filter_map(|(url, _)| url).collect();
        self.machines[at].cut_off(&lost);
        let was_online = std::mem::replace(&mut self.is_online[at], lost.is_empty());
        (was_online != self.is_online[at]).then_some(())
    }

    fn kill(&mut self, at: usize) -> Option<()> {
        self.decide(at);
        self.machines[at].machine.kill_broker();
        Some(())
    }

    fn kill_in_a_sync(&mut self, at: usize) -> Option<()> {
        self.decide(at);
        self.kill_during(at, |world| world.expect_round(at));
        Some(())
    }

    /// The command repeats its call to the next broker, so it still has to succeed.
    fn kill_during(&mut self, at: usize, command: impl FnOnce(&Self) + Send) {
        let delay = Duration::from_millis(self.rng.u64(5..150));
        let world = &*self;
        thread::scope(|scope| {
            scope.spawn(|| command(world));
            thread::sleep(delay);
            world.machines[at].machine.kill_broker();
        });
    }

    fn lose_store(&mut self, at: usize) -> Option<()> {
        let member = &self.machines[at];
        // A broker that was killed may owe the journal some entries, which the next one writes.
        member.log();
        member.broker(&["stop"]).ok();
        fs::remove_file(member.machine.data.join("store.redb")).ok()
    }
}

impl Note {
    fn about(target: String) -> Self {
        Self { target: Some(target), ..Self::default() }
    }
}

fn person(owner: usize) -> String {
    format!("Member {}", owner + 1)
}
