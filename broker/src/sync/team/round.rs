//! One round with a team: fetch, store what teammates have added, and push what the branch lacks.
//!
//! Every step may be repeated, so a round that is killed anywhere is finished by the next.

use std::path::Path;

use anyhow::{Result, bail};
use foldhash::HashSet;
use indicatif::HumanBytes;
use protocol::{EntryId, text::count, user_home, with_slashes};

use super::{
    member::Membership,
    progress::{Compared, Progress},
    sent::Sent,
};
use crate::{
    memory::{
        catalog,
        team::{Line, Outgoing, Own, Published, Resending, Sender, topics, travels},
    },
    store::{Source, Store},
    sync::{
        branch,
        git::{self, Draft, Failure, Git, History, Oid, Pushed},
        lines,
        plan::{Depth, Direction, RoundPlan},
        retries::{Rejections, needs_new_repository},
    },
};

/// How many entries are looked up under one hold of the catalog's lock, which commits wait for.
const LOOKUPS_AT_ONCE: usize = 2000;
const STORED_AT_ONCE: usize = 10_000;
/// About five times the usual entry, so that the limit on entries is the one that teams meet.
const BYTES_FOR_EACH_ENTRY: u64 = 2 << 10;

/// The branch as it was last read.
#[derive(Default)]
pub struct Branch {
    tip: Option<Oid>,
    bytes: u64,
    published: Published,
}

pub struct Round<'a> {
    pub git: &'a Git,
    pub store: &'a Store,
    pub membership: &'a Membership,
    pub folder: &'a Path,
    pub branch: &'a mut Option<Branch>,
    pub progress: &'a mut Progress,
    pub save: &'a dyn Fn(&Progress) -> Result<()>,
}

impl Round<'_> {
    /// Calls `received` as soon as the store has the teammates' new entries.
    pub fn run(mut self, plan: RoundPlan, received: impl Fn()) -> Result<()> {
        (self.progress.received, self.progress.sent) = (0, 0);
        let had_cache = self.git.repository.exists();
        let mut outcome = self.exchange(plan, &received);
        if needs_new_repository(self.git, &outcome, had_cache) {
            self.progress.must_discard = true;
            outcome = self.exchange(plan, &received);
        }
        outcome.and(self.discard_if_due())
    }

    fn exchange(&mut self, plan: RoundPlan, received: &impl Fn()) -> Result<()> {
        self.discard_if_due()?;
        let tip = self.git.fetch_latest()?;
        let is_requested = plan.depth != Depth::Incremental;
        let project = self.membership.sharing.project;
        let may_push = plan.pushes()
            && (is_requested
                || self.progress.read_only.is_none()
                || self.progress.count_changes(self.store, project) > 0);
        let may_rewrite = is_requested || self.progress.rewrite_refused.is_none();
        let is_owed = self.progress.unsent > 0 || (may_rewrite && self.has_text_in_history());
        let is_unchanged = self.progress.compared == Some(Compared::now(tip.clone(), self.store));
        if is_unchanged && plan.depth != Depth::Overruling && !(may_push && is_owed) {
            received();
            return Ok(());
        }
        self.receive(tip, plan)?;
        received();
        let mut history = if may_rewrite { History::Replace } else { History::Keep };
        let mut rejections = Rejections::default();
        loop {
            let tip = self.tip();
            let compared = Compared::now(tip.clone(), self.store);
            let outgoing = self.compare(plan)?;
            (self.progress.compared, self.progress.unsent) = (Some(compared), outgoing.lines.len());
            if !may_push {
                return Ok(());
            }
            let failure = match self.send(outgoing, history) {
                Ok(Pushed::Accepted) => return Ok(()),
                Ok(Pushed::Rejected(failure)) => failure,
                Err(error) => return self.note_if_read_only(error),
            };
            rejections.pause();
            self.receive(self.git.fetch_latest()?, plan)?;
            if !rejections.is_refusal(tip.as_ref(), self.tip().as_ref())? {
                continue;
            }
            if history == History::Keep || !self.has_text_in_history() {
                self.progress.read_only = Some(failure.to_string());
                return Ok(());
            }
            // The remote forbids force pushes. The text can still leave the branch's files.
            self.progress.rewrite_refused = Some(failure.to_string());
            history = History::Keep;
        }
    }

    /// The fetch has just worked, so a push that is denied means that we may only read.
    fn note_if_read_only(&mut self, error: anyhow::Error) -> Result<()> {
        match error.downcast_ref::<Failure>() {
            Some(failure) if failure.is_denial() => {
                self.progress.read_only = Some(failure.to_string());
                Ok(())
            }
            _ => Err(error),
        }
    }

    fn receive(&mut self, tip: Option<Oid>, plan: RoundPlan) -> Result<()> {
        let last_seen = self.progress.compared.as_ref().and_then(|then| then.tip.clone());
        let added = match (self.tip().or(last_seen), &tip) {
            (old, new) if old == *new => Some(Vec::new()),
            (Some(old), Some(new)) => self.git.added(&old, new)?,
            (None, _) => Some(branch::journal_files(self.git, tip.as_ref())?),
            (Some(_), None) => None,
        };
        // Whatever has left the branch may have been withdrawn.
        self.progress.must_discard |= added.is_none();
        let (mut branch, mut files) = match self.branch.take().zip(added) {
            Some((branch, added)) if branch.tip.is_some() => (branch, added),
            _ => (Branch::default(), branch::journal_files(self.git, tip.as_ref())?),
        };
        files.retain(branch::is_journal_file);
        branch.bytes += self.git.total_size(&files)?;
        self.check_limit(&branch, 0)?;
        self.git.read(&files, |file, contents| {
            let contents = contents?;
            let is_verified = branch::is_verified(file, contents);
            lines::split(contents).for_each(|(_, line)| branch.published.read(line, is_verified));
            self.check_limit(&branch, 0)
        })?;
        if plan.direction != Direction::WithdrawOnly {
            self.store_new(&mut branch)?;
            self.progress.note_objections(branch.published.objections());
        }
        *self.branch = Some(Branch { tip, ..branch });
        Ok(())
    }

    fn store_new(&mut self, branch: &mut Branch) -> Result<()> {
        let project = self.membership.sharing.project;
        let root = self.store.catalog().projects().root(project);
        let (mut new, mut unknown) = (Vec::new(), 0);
        for ids in branch.published.unsettled().chunks(LOOKUPS_AT_ONCE) {
            let catalog = self.store.catalog();
            for line in ids.iter().filter_map(|&id| branch.published.settle(id, &catalog, root)) {
                unknown += usize::from(catalog.row(line.entry.id).is_none());
                new.push(line);
            }
        }
        if unknown > 0 {
            // A branch that is emptied and filled again must not get round the limit.
            let catalog = self.store.catalog();
            let held = catalog.copies().iter().filter(|row| row.project == Some(root)).count();
            self.check_limit(branch, held + unknown)?;
        }
        let mut new = new.into_iter().map(|line| line.wrap(&self.membership.branch, project));
        loop {
            let records = Vec::from_iter(new.by_ref().take(STORED_AT_ONCE));
            if records.is_empty() {
                return Ok(());
            }
            self.progress.received += self.store.absorb(records, Source::Verified)?.added;
        }
    }

    fn check_limit(&self, branch: &Branch, stored: usize) -> Result<()> {
        let most = self.git.settings.team_entries;
        let most_bytes = most.saturating_mul(BYTES_FOR_EACH_ENTRY);
        if branch.published.count().max(stored) as u64 > most || branch.bytes > most_bytes {
            bail!(
                "the team's branch is over the limit of {most} entries or {}, so nothing was \
                 taken from it or sent. If that is a flood, remove its files from the branch; if \
                 not, raise `team_entries` under [sync] in config.toml",
                HumanBytes(most_bytes)
            );
        }
        Ok(())
    }

    /// Finds the lines that the branch lacks.
    fn compare(&mut self, plan: RoundPlan) -> Result<Outgoing> {
        let (project, person) = (self.membership.sharing.project, &self.membership.person);
        let published = &mut self.branch.get_or_insert_default().published;
        let (home, sent) = (user_home().map(|home| with_slashes(&home)), Sent::load(self.folder));
        let catalog = self.store.catalog();
        let sender = Sender::new(&catalog, project, person, &sent.ever, home.as_deref());
        let candidates = sender.candidates(&catalog, published);
        drop(catalog);
        let mut own = Vec::new();
        for ids in candidates.chunks(LOOKUPS_AT_ONCE) {
            let catalog = self.store.catalog();
            let rows = ids.iter().filter_map(|&id| catalog.stored_row(id));
            let rows = Vec::from_iter(rows.filter(|row| travels(&catalog, row)).cloned());
            drop(catalog);
            catalog::load(&rows);
            let catalog = self.store.catalog();
            own.extend(ids.iter().filter_map(|&id| sender.own(&catalog, published, id)));
        }
        let lately = &self.progress.lately_resent();
        let resending = match plan.depth {
            Depth::Overruling => Resending::Always,
            Depth::Incremental | Depth::Full => Resending::Cautiously { lately },
        };
        let mut outgoing = sender.plan(&own, published, &resending);
        if plan.direction == Direction::WithdrawOnly {
            outgoing.lines.retain(|line| line.entry.purged);
        }
        topics::withhold(&self.store.catalog(), project, &mut outgoing.lines);

        // Another of the user's machines may have sent or withdrawn some.
        let on_branch =
            own.iter().map(Own::id).filter_map(|id| Some((id, published.has_text(id)?)));
        sent.record(on_branch, self.folder)?;
        // What is to be sent again is as good as contested until it has been.
        self.progress.contested = [&outgoing.contested[..], &outgoing.resent].concat();
        self.progress.unsendable = std::mem::take(&mut outgoing.unsendable);
        Ok(outgoing)
    }

    /// `allowed` says whether the history may be replaced if it holds withdrawn text.
    fn send(&mut self, outgoing: Outgoing, allowed: History) -> Result<Pushed> {
        let Outgoing { lines: new, resent, contested, .. } = outgoing;
        let withdrawn = new.iter().filter(|line| line.entry.purged).map(|line| line.entry.id);
        let withdrawn: HashSet<EntryId> = withdrawn.collect();
        if !withdrawn.is_empty() {
            // Saved before the push, so that a crash after it cannot lose the need to rewrite.
            self.progress.in_history.extend(&withdrawn);
            self.progress.must_discard = true;
            (self.save)(self.progress)?;
        }
        let history = if self.has_text_in_history() { allowed } else { History::Keep };
        // A branch is started even with nothing on it, so that teammates find its name.
        let tip = self.tip();
        if new.is_empty() && history == History::Keep && tip.is_some() {
            return Ok(Pushed::Accepted);
        }

        let mut draft = Draft::new(self.git, tip.as_ref(), message(&new, self.membership))?;
        if !withdrawn.is_empty() {
            branch::remove_text(self.git, tip.as_ref(), &mut draft, |id| withdrawn.contains(&id))?;
        }
        let bytes: Vec<Vec<u8>> = new.iter().map(Line::bytes).collect();
        branch::add_lines(&mut draft, bytes.iter().map(Vec::as_slice), lines::name)?;
        let commit = draft.commit(history)?;
        let pushed = self.git.push(&commit, tip.as_ref())?;
        if let Pushed::Rejected(_) = pushed {
            return Ok(pushed);
        }

        let on_branch = new.iter().map(|line| (line.entry.id, !line.entry.purged));
        Sent::load(self.folder).record(on_branch, self.folder)?;
        let progress = &mut *self.progress;
        progress.sent += new.len() as u32;
        (progress.unsent, progress.read_only, progress.contested) = (0, None, contested);
        progress.note_resent(&resent);
        progress.compared.iter_mut().for_each(|compared| compared.tip = Some(commit.clone()));
        if history == History::Replace {
            progress.in_history.clear();
            (progress.rewrite_refused, progress.must_discard) = (None, true);
        } else if !progress.must_discard {
            self.git.tidy();
        }
        Ok(pushed)
    }

    fn tip(&self) -> Option<Oid> {
        self.branch.as_ref()?.tip.clone()
    }

    fn has_text_in_history(&self) -> bool {
        !self.progress.in_history.is_empty()
    }

    fn discard_if_due(&mut self) -> Result<()> {
        if self.progress.must_discard {
            git::discard(&self.git.repository)?;
            (*self.branch, self.progress.must_discard) = (None, false);
        }
        Ok(())
    }
}

fn message(lines: &[Line], membership: &Membership) -> String {
    format!("{} from {}", count(lines.len(), "change", "changes"), membership.person)
}
