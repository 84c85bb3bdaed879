//! Long-term knowledge: what keeps happening. Each pattern is computed from the record, and cites
//! its entries.

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

use foldhash::{HashMap, HashSet};
use protocol::{
    DAY, Precision, Time,
    text::{count, headline},
};

use super::{
    Memory, Node, Slot,
    entry::{Kind, Rel},
    lists::List,
    projects::{ProjectKey, Scope},
};

const STALE_AFTER: Duration = DAY.saturating_mul(30);
const FINDINGS_THAT_MEAN_TROUBLE: usize = 3;
/// One change of mind is ordinary.
const REVERSALS_WORTH_TELLING: usize = 2;

pub struct Pattern {
    pub kind: PatternKind,
    pub summary: String,
    /// The evidence, or its first part when `total` is larger. It may be another project's.
    pub cited: Vec<Node>,
    pub total: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum PatternKind {
    RecurringFinding,
    ReversedDecision,
    TroubledFile,
    StaleQuestion,
}

/// How far to look, and how much to say.
#[derive(Clone, Copy)]
pub struct Depth {
    /// How many findings are compared with one another.
    pub findings: usize,
    decisions: usize,
    files: usize,
    of_each_kind: usize,
    cited: usize,
}

impl Depth {
    pub const BRIEFING: Self =
        Self { findings: 200, decisions: 200, files: 20, of_each_kind: 1, cited: 4 };
    pub const REPORT: Self =
        Self { findings: 20_000, decisions: 100_000, files: 10_000, of_each_kind: 20, cited: 20 };
}

/// The groups of alike findings that span several topics or projects, ready for many readers.
#[derive(Default)]
pub struct Recurring {
    /// Each group with the words for how far it spreads.
    groups: Vec<(Vec<Node>, String)>,
    /// Where each project's newest finding is in each group: the group's position, and its own.
    by_project: BTreeMap<ProjectKey, Vec<(usize, usize)>>,
}

impl Recurring {
    /// `alike` holds groups of findings that say the same thing, from any project, newest first.
    pub fn new(alike: Vec<Vec<Node>>) -> Self {
        let mut recurring = Self::default();
        for group in alike {
            let topics = group.iter().map(|node| node.topic).collect::<HashSet<_>>().len();
            let mut newest = HashMap::default();
            for (position, node) in group.iter().enumerate() {
                newest.entry(node.project).or_insert(position);
            }
            let spread = match (newest.len(), topics) {
                (1, 1) => continue,
                (1, _) => format!("{topics} topics"),
                (projects, _) => format!("{projects} projects"),
            };
            for (project, position) in newest {
                let places = recurring.by_project.entry(project).or_default();
                places.push((recurring.groups.len(), position));
            }
            recurring.groups.push((group, spread));
        }
        recurring
    }

    fn seen_in(&self, scope: &Scope, depth: Depth) -> Vec<Pattern> {
        let places =
            scope.pick(&self.by_project).flat_map(|(_, own)| own.iter().take(depth.of_each_kind));
        let mut places: Vec<(usize, usize)> = places.copied().collect();
        places.sort_unstable();
        places.dedup_by_key(|(group, _)| *group);
        let describe = |(group, own): (usize, usize)| {
            let (group, spread) = &self.groups[group];
            let (total, finding) = (group.len(), headline(&group[own].entry().text));
            Pattern {
                kind: PatternKind::RecurringFinding,
                summary: format!("Found {total} times, across {spread}: {finding}"),
                cited: group.iter().take(depth.cited).cloned().collect(),
                total,
            }
        };
        places.into_iter().take(depth.of_each_kind).map(describe).collect()
    }
}

pub fn find(
    memory: &Memory,
    scope: &Scope,
    recurring: &Recurring,
    now: Time,
    depth: Depth,
) -> Vec<Pattern> {
    let finder = Finder { memory, scope, depth };
    let mut patterns = recurring.seen_in(scope, depth);
    patterns.extend(finder.reversals());
    patterns.extend(finder.troubled_files());
    patterns.extend(finder.stale_questions(now));
    patterns
}

struct Finder<'a> {
    memory: &'a Memory,
    scope: &'a Scope,
    depth: Depth,
}

impl Finder<'_> {
    fn reversals(&self) -> Vec<Pattern> {
        let latest = self.scope.newest(self.memory, List::Replacements).take(self.depth.decisions);
        let latest = latest.filter(|&slot| !self.scope.code.is_elsewhere(self.memory, slot));
        let mut chains: Vec<_> = latest.map(|slot| self.lineage(slot)).collect();
        chains.retain(|chain| chain.len() > REVERSALS_WORTH_TELLING);
        chains.sort_by_key(|chain| Reverse(chain.len()));
        let describe = |chain: &Vec<Slot>| {
            let now = headline(&self.memory[chain[0]].entry().text);
            let summary = format!("Reversed {} times, and now: {now}", chain.len() - 1);
            self.pattern(PatternKind::ReversedDecision, summary, chain)
        };
        chains.iter().take(self.depth.of_each_kind).map(describe).collect()
    }

    /// A decision and its predecessors, newest first.
    fn lineage(&self, latest: Slot) -> Vec<Slot> {
        let (mut chain, mut seen) = (vec![latest], HashSet::from_iter([latest]));
        while chain.len() < self.depth.decisions {
            let replaced = self.memory.targets(chain[chain.len() - 1], Rel::Supersedes);
            let older = self.memory.visible(replaced).find(|&older| seen.insert(older));
            let Some(older) = older else { break };
            chain.push(older);
        }
        chain
    }

    fn troubled_files(&self) -> Vec<Pattern> {
        let memory = self.memory;
        let by_path = || self.scope.lists(memory).flat_map(|lists| lists.files());
        let mut busy: Vec<_> =
            by_path().filter(|(_, tied)| tied.len() >= FINDINGS_THAT_MEAN_TROUBLE).collect();
        busy.sort_unstable_by_key(|&(path, tied)| (Reverse(tied.len()), path));
        busy.truncate(self.depth.files);

        // A renamed file's findings count together, under the name that it has now.
        let code = &self.scope.code;
        let moved: Vec<Slot> = code.with_changed_files(memory).collect();
        let new_names = moved.iter().flat_map(|&slot| code.paths(&memory[slot]));
        let under_new_names = new_names
            .flat_map(|path| self.scope.lists(memory).flat_map(|lists| lists.tied_to(path)));
        let tied = busy.iter().flat_map(|(_, tied)| *tied).chain(&moved).chain(under_new_names);
        let mut findings: Vec<Slot> = tied.copied().collect();
        findings.retain(|&slot| memory[slot].is(Kind::Finding) && memory[slot].in_force());
        findings.sort_unstable_by(|&one, &other| memory[other].compare(&memory[one]));
        findings.dedup();
        let mut by_name = BTreeMap::<&str, Vec<Slot>>::new();
        for slot in findings {
            let node = &memory[slot];
            let is_gone =
                |path: &&String| code.files(node).is_some_and(|files| files.gone.contains(path));
            for path in code.paths(node).iter().filter(|path| !is_gone(path)) {
                by_name.entry(path).or_default().push(slot);
            }
        }
        let mut troubled = Vec::from_iter(by_name);
        troubled.retain(|(_, findings)| findings.len() >= FINDINGS_THAT_MEAN_TROUBLE);
        troubled.sort_by_key(|(_, findings)| Reverse(findings.len()));
        let describe = |(path, findings): &(&str, Vec<Slot>)| {
            let summary = format!("{} has drawn {} findings", headline(path), findings.len());
            self.pattern(PatternKind::TroubledFile, summary, findings)
        };
        troubled.iter().take(self.depth.of_each_kind).map(describe).collect()
    }

    fn stale_questions(&self, now: Time) -> Option<Pattern> {
        let memory = self.memory;
        let open = self.scope.newest(memory, List::InForce(Kind::Question));
        let age = |slot: Slot| now.since(memory[slot].time);
        let oldest_first = open.without_old_unfiled(self.scope, now).rev();
        let oldest_first =
            oldest_first.filter(|&slot| memory[slot].time.precision() != Precision::Undated);
        let stale: Vec<Slot> = oldest_first.take_while(|&slot| age(slot) > STALE_AFTER).collect();
        let oldest = *stale.first()?;
        let days = |span: Duration| span.as_secs() / DAY.as_secs();
        let summary = format!(
            "{} been open for over {} days, the oldest for {}: {}",
            count(stale.len(), "question has", "questions have"),
            days(STALE_AFTER),
            days(age(oldest)),
            headline(&memory[oldest].entry().text)
        );
        Some(self.pattern(PatternKind::StaleQuestion, summary, &stale))
    }

    fn pattern(&self, kind: PatternKind, summary: String, evidence: &[Slot]) -> Pattern {
        let cited = evidence.iter().take(self.depth.cited).map(|&slot| self.memory[slot].clone());
        Pattern { kind, summary, cited: cited.collect(), total: evidence.len() }
    }
}
