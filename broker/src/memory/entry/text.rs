//! The one list of an entry's text. Redaction, the size limit, the indexes and purge all read it.
//!
//! The list takes an entry apart without `..`, so a new field does not compile until it is here.

use std::sync::Arc;

use super::{Author, Entry, Location, Reflection, Source, Thought};

/// What a text is for. Every text is redacted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// What the entry says. It is searched by words and by meaning.
    Statement,
    /// What the writer was thinking about. It is searched by words.
    Background,
    /// A word to find it by. It is searched, and shown only when the entry is read whole.
    Cue,
    Path,
    Topic,
    /// A name, such as a client's. It is not searched.
    Label,
    /// Where the entry came from. Programs fill it in, but an import can put anything there.
    /// It is not searched, and does not count towards the size limit.
    Provenance,
}

/// Written once for both `&Entry` and `&mut Entry`. `$unbox` and `$unshare` borrow accordingly.
macro_rules! texts {
    ($entry:expr, $unbox:ident, $unshare:path) => {{
        let Entry {
            text,
            detail,
            alternatives,
            cues,
            files,
            topic,
            to,
            thought,
            reflection,
            author,
            alias,
            place,
            source,
            // These hold no text.
            v: _,
            id: _,
            kind: _,
            time: _,
            project: _,
            links: _,
            other: _,
            pin: _,
            private: _,
            changes: _,
            automatic: _,
            amended: _,
            transcript: _,
            purged: _,
            // It is an entry itself, and is redacted before it is wrapped.
            copy: _,
        } = $entry;
        let Author {
            client,
            conversation,
            device,
            branch,
            commit,
            checkout,
            worktree,
            home,
            person,
        } = $unshare(author);
        let thought = thought.$unbox().into_iter().flat_map(|thought| {
            let Thought {
                assumption,
                origin,
                branch,
                direction,
                technique,
                rebellion: _,
                challenges_assumption: _,
            } = thought;
            let labels = [origin].into_iter().chain(branch).chain(direction).chain(technique);
            each(Role::Background, assumption).chain(each(Role::Provenance, labels))
        });
        let reflection = reflection.$unbox().into_iter().flat_map(|reflection| {
            let Reflection { context, source, model, truncated: _ } = reflection;
            let labels = [source].into_iter().chain(model);
            each(Role::Background, [context]).chain(each(Role::Provenance, labels))
        });
        let place = place.$unbox().into_iter().flat_map(|place| {
            let Location { path, remote, stamp, first_commit, resolved_remote } = place;
            [path].into_iter().chain(remote).chain(stamp).chain(first_commit).chain(resolved_remote)
        });
        let source = source.$unbox().into_iter().flat_map(|source| {
            let Source { path, anchor, repository, version: _, committed: _, date: _ } = source;
            [path].into_iter().chain(anchor).chain(repository)
        });
        each(Role::Statement, [text, detail])
            .chain(each(Role::Statement, alternatives))
            .chain(each(Role::Cue, cues))
            .chain(each(Role::Path, files))
            .chain(thought)
            .chain(reflection)
            .chain(each(Role::Topic, topic))
            .chain(each(Role::Label, to))
            .chain(each(Role::Provenance, [client, conversation, device, branch, commit, checkout]))
            .chain(each(Role::Provenance, [worktree, home, person]))
            .chain(each(Role::Provenance, alias))
            .chain(each(Role::Provenance, place))
            .chain(each(Role::Provenance, source))
    }};
}

impl Entry {
    /// Every text with its role, the main one first.
    pub fn texts(&self) -> impl Iterator<Item = (Role, &String)> {
        texts!(self, as_deref, Arc::as_ref)
    }

    pub fn texts_mut(&mut self) -> impl Iterator<Item = (Role, &mut String)> {
        texts!(self, as_deref_mut, Arc::make_mut)
    }

    pub fn texts_in(&self, roles: &[Role]) -> impl Iterator<Item = &str> {
        self.texts().filter(|(role, _)| roles.contains(role)).map(|(_, text)| text.as_str())
    }

    /// Whether the text says nothing that another of the entry's texts does not: a focus repeats
    /// its topic, and a finding's paths may have been taken from its code context.
    pub fn repeats(&self, role: Role, text: &str) -> bool {
        match role {
            Role::Topic => text == self.text,
            Role::Path => self.detail.contains(text),
            Role::Statement | Role::Cue | Role::Background | Role::Label | Role::Provenance => {
                false
            }
        }
    }
}

fn each<T>(role: Role, texts: impl IntoIterator<Item = T>) -> impl Iterator<Item = (Role, T)> {
    texts.into_iter().map(move |text| (role, text))
}
