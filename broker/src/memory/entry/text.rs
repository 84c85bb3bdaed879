//! The one list of an entry's text. Redaction, the size limit, the indexes and purge all read it.
//!
//! The list takes an entry apart without `..`, so a new field does not compile until it is here.

use super::{Entry, Reflection, Thought};

/// What a text is for. Every text is redacted and counts towards the size limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What the entry says. It is searched by words and by meaning.
    Statement,
    /// What the writer was thinking about. It is searched by words.
    Background,
    Path,
    Topic,
    /// A name, such as a client's. It is not searched.
    Label,
}

/// Written once for both `&Entry` and `&mut Entry`. `$unbox` is `as_deref` or `as_deref_mut`.
macro_rules! texts {
    ($entry:expr, $unbox:ident) => {{
        let Entry {
            text,
            detail,
            alternatives,
            files,
            topic,
            to,
            thought,
            reflection,
            // These hold no words of a person's or a model's.
            v: _,
            id: _,
            kind: _,
            time: _,
            project: _,
            author: _,
            links: _,
            alias: _,
            place: _,
            other: _,
            purged: _,
        } = $entry;
        let assumption = thought.$unbox().into_iter().flat_map(|thought| {
            let Thought {
                assumption,
                origin: _,
                rebellion: _,
                challenges_assumption: _,
                branch: _,
                direction: _,
                technique: _,
            } = thought;
            assumption
        });
        let context = reflection.$unbox().map(|reflection| {
            let Reflection { context, source: _, model: _, truncated: _ } = reflection;
            context
        });
        each(Role::Statement, [text, detail])
            .chain(each(Role::Statement, alternatives))
            .chain(each(Role::Path, files))
            .chain(each(Role::Background, assumption))
            .chain(each(Role::Background, context))
            .chain(each(Role::Topic, topic))
            .chain(each(Role::Label, to))
    }};
}

impl Entry {
    /// Every text with its role, the main one first.
    pub fn texts(&self) -> impl Iterator<Item = (Role, &String)> {
        texts!(self, as_deref)
    }

    pub fn texts_mut(&mut self) -> impl Iterator<Item = (Role, &mut String)> {
        texts!(self, as_deref_mut)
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
            Role::Statement | Role::Background | Role::Label => false,
        }
    }
}

fn each<T>(role: Role, texts: impl IntoIterator<Item = T>) -> impl Iterator<Item = (Role, T)> {
    texts.into_iter().map(move |text| (role, text))
}
