//! Long-term knowledge: what keeps happening. Each pattern is computed from the record, and cites
//! its entries.

use std::{cmp::Reverse, time::Duration};

use foldhash::HashSet;
use protocol::{
    DAY, Time,
    text::{count, headline},
    wire::{Kind, Pattern, PatternKind},
};

use super::{Memory, Slot, entry::Rel, projects::Scope, shelf::List};

const STALE_AFTER: Duration = DAY.saturating_mul(30);
const FINDINGS_THAT_MEAN_TROUBLE: usize = 3;

/// How far to look, and how much to say.
#[derive(Clone, Copy)]
pub struct Depth {
    /// How many of a list's newest entries are examined.
    pub examined: usize,
    pub of_each_kind: usize,
    pub cited: usize,
}

impl Depth {
    pub const BRIEFING: Self = Self { examined: 200, of_each_kind: 1, cited: 4 };
    pub const REPORT: Self = Self { examined: 100_000, of_each_kind: 20, cited: 20 };
}

/// `alike` holds groups of findings that say the same thing, from any project, newest first.
pub fn find(
    memory: &Memory,
    scope: &Scope,
    alike: &[Vec<Slot>],
    now: Time,
    depth: Depth,
) -> Vec<Pattern> {
    let finder = Finder { memory, scope, depth };
    [
        finder.recurring(alike),
        finder.reversals(),
        finder.troubled_files(),
        finder.stale_questions(now),
    ]
    .concat()
}

struct Finder<'a> {
    memory: &'a Memory,
    scope: &'a Scope,
    depth: Depth,
}

impl Finder<'_> {
    fn recurring(&self, alike: &[Vec<Slot>]) -> Vec<Pattern> {
        let memory = self.memory;
        let describe = |group: &Vec<Slot>| {
            let own = group.iter().find(|&&slot| self.scope.sees(&memory[slot]))?;
            let nodes = || group.iter().map(|&slot| &memory[slot]);
            let topics = nodes().map(|node| node.topic).collect::<HashSet<_>>().len();
            let projects = nodes().map(|node| node.shelf).collect::<HashSet<_>>().len();
            let spread = match (projects, topics) {
                (1, 1) => return None,
                (1, _) => format!("{topics} topics"),
                _ => format!("{projects} projects"),
            };
            let finding = headline(&memory[*own].entry.text);
            let summary = format!("Found {} times, across {spread}: {finding}", group.len());
            Some(self.pattern(PatternKind::RecurringFinding, summary, group))
        };
        alike.iter().filter_map(describe).take(self.depth.of_each_kind).collect()
    }

    fn reversals(&self) -> Vec<Pattern> {
        let memory = self.memory;
        let lineage = |latest: Slot| {
            let mut chain = vec![latest];
            while let Some(older) = memory
                .visible(memory.targets(chain[chain.len() - 1], Rel::Supersedes))
                .find(|older| !chain.contains(older))
                .filter(|_| chain.len() < self.depth.examined)
            {
                chain.push(older);
            }
            chain
        };
        let latest = self.scope.newest(memory, List::Replacements).take(self.depth.examined);
        let mut chains: Vec<_> = latest.map(lineage).filter(|chain| chain.len() > 2).collect();
        chains.sort_by_key(|chain| Reverse(chain.len()));
        let describe = |chain: &Vec<Slot>| {
            let now = headline(&memory[chain[0]].entry.text);
            let summary = format!("Reversed {} times, and now: {now}", chain.len() - 1);
            self.pattern(PatternKind::ReversedDecision, summary, chain)
        };
        chains.iter().take(self.depth.of_each_kind).map(describe).collect()
    }

    fn troubled_files(&self) -> Vec<Pattern> {
        let memory = self.memory;
        let files = self.scope.each_shelf(memory).flat_map(|shelf| shelf.files());
        let mut busy: Vec<_> =
            files.filter(|it| it.1.len() >= FINDINGS_THAT_MEAN_TROUBLE).collect();
        busy.sort_unstable_by_key(|&(path, tied)| {
            (Reverse(tied.len()), path, memory[tied[0]].order())
        });
        busy.truncate(self.depth.examined / 10);

        let findings_in = |(path, tied): (_, &[Slot])| {
            let findings =
                tied.iter().rev().copied().filter(|&slot| memory[slot].is(Kind::Finding));
            (path, findings.filter(|&slot| memory[slot].in_force()).collect::<Vec<_>>())
        };
        let mut troubled: Vec<_> = busy.into_iter().map(findings_in).collect();
        troubled.retain(|(_, findings)| findings.len() >= FINDINGS_THAT_MEAN_TROUBLE);
        troubled.sort_by_key(|(_, findings)| Reverse(findings.len()));
        let describe = |(path, findings): &(&str, Vec<Slot>)| {
            let summary = format!("{} has drawn {} findings", headline(path), findings.len());
            self.pattern(PatternKind::TroubledFile, summary, findings)
        };
        troubled.iter().take(self.depth.of_each_kind).map(describe).collect()
    }

    fn stale_questions(&self, now: Time) -> Vec<Pattern> {
        let memory = self.memory;
        let open = self.scope.newest(memory, List::InForce(Kind::Question));
        let age = |slot: Slot| now.since(memory[slot].entry.time);
        let oldest = open.without_strays(self.scope, now).rev();
        let stale: Vec<Slot> = oldest.take_while(|&slot| age(slot) > STALE_AFTER).collect();
        let describe = |&oldest: &Slot| {
            let summary = format!(
                "{} been open for over 30 days, the oldest for {}: {}",
                count(stale.len(), "question has", "questions have"),
                age(oldest).as_secs() / DAY.as_secs(),
                headline(&memory[oldest].entry.text)
            );
            self.pattern(PatternKind::StaleQuestion, summary, &stale)
        };
        stale.first().map(describe).into_iter().collect()
    }

    fn pattern(&self, kind: PatternKind, summary: String, evidence: &[Slot]) -> Pattern {
        let cited = evidence.iter().take(self.depth.cited).map(|&slot| self.memory.mention(slot));
        Pattern { kind, summary, entries: cited.collect(), total: evidence.len() as u32 }
    }
}
