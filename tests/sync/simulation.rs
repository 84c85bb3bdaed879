//! Three machines, one a copy of another, go through seeded mishaps with real git. Afterwards they
//! must agree, with nothing lost and nothing purged to be found.
//!
//! `SIMULATION=FIRST_SEED,SEEDS,STEPS cargo test simulation` makes a longer run. A seed fixes the
//! steps, and not how the processes interleave.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    thread,
    time::Duration,
};

use fastrand::Rng;
use protocol::Time;
use serde_json::json;

use crate::{
    support::{Sandbox, each, text},
    sync::hub::{Hub, copy_tree, decision, lines, short_id, sync, traces},
};

/// How far each machine's clock is off, in hours.
const SKEW: [i64; 3] = [0, -30, 5];

#[test]
fn machines_converge_with_nothing_lost() {
    let plan = std::env::var("SIMULATION").unwrap_or("1,1,60".into());
    let plan: Vec<u64> = plan.split(',').map(|number| number.parse().unwrap()).collect();
    let [first_seed, seeds, steps] = plan[..] else { panic!("give FIRST_SEED,SEEDS,STEPS") };
    for seed in first_seed..first_seed + seeds {
        println!("seed {seed}");
        let mut world = World::new(seed);
        (0..steps).for_each(|_| world.step());
        world.settle_and_check();
        println!(
            "  {} written, {} purged: {:?}",
            world.written.len(),
            world.purged.len(),
            world.done
        );
    }
}

struct World {
    rng: Rng,
    machines: [Sandbox; 3],
    is_online: [bool; 3],
    hub: Hub,
    /// The words of every acknowledged decision, by id.
    written: BTreeMap<String, String>,
    /// The words of every acknowledged correction, with the id of what it corrects.
    amended: Vec<(String, String)>,
    forgotten: BTreeSet<String>,
    /// Whether these show depends on what their restorer had seen, but all machines must agree.
    restored: BTreeSet<String>,
    purged: BTreeSet<String>,
    done: BTreeMap<&'static str, u32>,
}

type Step = (&'static str, usize, fn(&mut World, usize));

/// Each with its weight.
const STEPS: &[Step] = &[
    ("write", 6, World::write),
    ("skewed write", 2, World::write_by_own_clock),
    ("sync", 4, World::sync),
    ("race", 2, World::race),
    ("kill in a sync", 3, World::kill_in_a_sync),
    ("network change", 2, World::change_network),
    ("amend", 3, World::amend),
    ("forget", 2, World::forget),
    ("restore", 1, World::restore),
    ("purge", 1, World::purge),
    ("kill in a purge", 1, World::kill_in_a_purge),
    ("lost store", 1, World::lose_store),
];

impl World {
    fn new(seed: u64) -> Self {
        let hub = Hub::new();
        let machines = [hub.machine(), hub.machine_with("fetch_seconds = 1"), Sandbox::new()];
        let mut world = Self {
            rng: Rng::with_seed(seed),
            machines,
            is_online: [true; 3],
            hub,
            written: BTreeMap::new(),
            amended: Vec::new(),
            forgotten: BTreeSet::new(),
            restored: BTreeSet::new(),
            purged: BTreeSet::new(),
            done: BTreeMap::new(),
        };
        world.write(0);
        world.sync(0);
        world.write(0);
        world.machines[0].kill_broker();
        copy_tree(&world.machines[0].data, &world.machines[2].data);
        world
    }

    fn step(&mut self) {
        let bag: Vec<_> = STEPS.iter().flat_map(|step| std::iter::repeat_n(step, step.1)).collect();
        let (&(name, _, step), at) = (bag[self.rng.usize(..bag.len())], self.rng.usize(..3));
        *self.done.entry(name).or_default() += 1;
        step(self, at);
    }

    fn new_words(&self) -> String {
        format!("<note {}>", self.written.len())
    }

    /// A decision that this machine can see.
    fn pick(&mut self, at: usize) -> Option<String> {
        let visible = visible(&self.machines[at]);
        let draw = self.rng.u32(..) as usize;
        visible.iter().nth(draw.checked_rem(visible.len())?).cloned()
    }

    fn write(&mut self, at: usize) {
        let (words, old) = (self.new_words(), self.pick(at));
        let replaces_old = old.is_some() && self.rng.u8(..4) == 0;
        let supersedes = if replaces_old { Vec::from_iter(old) } else { Vec::new() };
        let arguments =
            json!({"decision": words, "reasoning": "Why not", "supersedes": supersedes});
        match self.machines[at].desktop().try_call("log_design_decision", arguments) {
            Ok(result) => drop(self.written.insert(text(&result["decision"]["id"]).into(), words)),
            // Sync in the background may just have hidden the old one.
            Err(refusal) => assert!(refusal.contains("supersede"), "{refusal}"),
        }
    }

    fn write_by_own_clock(&mut self, at: usize) {
        let time = Time::from_millis(Time::now().millis() + SKEW[at] * 3_600_000).unwrap();
        let (words, machine) = (self.new_words(), &self.machines[at]);
        let (entry, file) = (decision(&words, &time.to_string()), machine.home.join("new.jsonl"));
        fs::write(&file, entry.to_string()).unwrap();
        machine.broker(&["import", file.to_str().unwrap()]).ok();
        self.written.insert(short_id(&entry).into(), words);
    }

    fn sync(&mut self, at: usize) {
        self.expect_round(at, &["sync"]);
    }

    fn expect_round(&self, at: usize, command: &[&str]) {
        let ran = self.machines[at].broker(command);
        assert_eq!(ran.code == Some(0), self.is_online[at], "{ran:?}");
    }

    fn race(&mut self, _: usize) {
        (0..3).for_each(|at| self.write(at));
        let world = &*self;
        thread::scope(|scope| {
            for at in 0..3 {
                scope.spawn(move || world.expect_round(at, &["sync"]));
            }
        });
    }

    /// The command repeats its call to the next broker, so it still has to succeed.
    fn kill_during(&mut self, at: usize, command: &[&str]) {
        let delay = Duration::from_millis(self.rng.u64(5..120));
        let world = &*self;
        thread::scope(|scope| {
            scope.spawn(|| world.expect_round(at, command));
            thread::sleep(delay);
            world.machines[at].kill_broker();
        });
    }

    fn kill_in_a_sync(&mut self, at: usize) {
        self.write(at);
        self.kill_during(at, &["sync"]);
    }

    fn change_network(&mut self, at: usize) {
        self.is_online[at] = !self.is_online[at] || self.rng.u8(..3) == 0;
        self.hub.set_reachable(&self.machines[at], self.is_online[at]);
    }

    fn amend(&mut self, at: usize) {
        let Some(id) = self.pick(at) else { return };
        let words = format!("<correction {}>", self.amended.len());
        let field = ["text", "reasoning"][self.rng.usize(..2)];
        match self.machines[at].desktop().try_call("amend", json!({"id": id, field: words})) {
            Ok(_) => self.amended.push((words, id)),
            Err(refusal) => assert!(refusal.contains("forgotten or purged"), "{refusal}"),
        }
    }

    fn restore(&mut self, at: usize) {
        let forgotten = self.machines[at].broker(&["log", "--forgotten", "--json"]).json();
        let Some(id) = each(&forgotten["entries"], "id").pop() else { return };
        match self.machines[at].desktop().try_call("amend", json!({"id": id, "restore": true})) {
            Ok(_) => drop(self.restored.insert(id.to_owned())),
            Err(refusal) => assert!(refusal.contains("purged"), "{refusal}"),
        }
    }

    fn forget(&mut self, at: usize) {
        let Some(id) = self.pick(at) else { return };
        match self.machines[at].desktop().try_call("forget", json!({"id": id})) {
            Ok(_) => drop(self.forgotten.insert(id)),
            Err(refusal) => assert!(refusal.contains("forgotten or purged"), "{refusal}"),
        }
    }

    fn purge(&mut self, at: usize) {
        let Some(id) = self.pick(at) else { return };
        self.expect_round(at, &["purge", "--yes", &id]);
        self.purged.insert(id);
    }

    fn kill_in_a_purge(&mut self, at: usize) {
        let Some(id) = self.pick(at) else { return };
        self.kill_during(at, &["purge", "--yes", &id]);
        self.purged.insert(id);
    }

    fn lose_store(&mut self, at: usize) {
        self.machines[at].broker(&["stop"]).ok();
        let _ = fs::remove_file(self.machines[at].data.join("store.redb"));
    }

    fn settle_and_check(&self) {
        for machine in self.machines.iter().chain(&self.machines) {
            self.hub.set_reachable(machine, true);
            sync(machine);
        }
        let newcomer = self.hub.machine();
        sync(&newcomer);
        let (stored, history) = (lines(&newcomer), self.hub.history());
        let restored = &self.restored & &visible(&newcomer);
        let is_hidden = |id: &&String| {
            self.purged.contains(*id) || (self.forgotten.contains(*id) && !restored.contains(*id))
        };
        let shown: BTreeSet<_> = self.written.keys().filter(|id| !is_hidden(id)).cloned().collect();

        let corrections = self.amended.iter().map(|(words, id)| (id, words));
        let all_words: Vec<_> = self.written.iter().chain(corrections).collect();
        for &(id, words) in &all_words {
            let copies = stored.iter().filter(|line| line.contains(words)).count();
            let is_kept = !self.purged.contains(id);
            assert_eq!((copies, history.contains(words)), (is_kept.into(), is_kept), "{words}");
        }
        for machine in &self.machines {
            assert_eq!(lines(machine), stored);
            assert_eq!(log(machine), log(&newcomer));
            assert_eq!(visible(machine), shown);
            assert_eq!(machine.status()["sync"]["waiting"], 0);
            machine.broker(&["stop"]).ok();
            for (_, words) in all_words.iter().filter(|(id, _)| self.purged.contains(*id)) {
                assert_eq!(traces(machine, words), [] as [PathBuf; 0]);
            }
        }
    }
}

fn log(machine: &Sandbox) -> serde_json::Value {
    machine.broker(&["log", "--json", "--limit", "5000"]).json()["entries"].take()
}

fn visible(machine: &Sandbox) -> BTreeSet<String> {
    each(&log(machine), "id").into_iter().map(str::to_owned).collect()
}
