//! Putting our entry and hooks into a configuration's text, and taking them out. No I/O.

use std::slice;

use anyhow::Result;
use protocol::HOME_VARIABLE;
use serde_json::{Value, json};

use super::{
    NAME,
    bridge::Bridge,
    document::{Document, Syntax},
    hooks::{Hooks, Shape, hook_program},
    server::Server,
};

/// Variables in the old server's entry that this one reads too.
const OLD_SWITCHES: [&str; 2] = ["THINKING_PARTNER_GIT_SYNC", "THINKING_PARTNER_AUTO_SYNC"];
/// Of every variable that we read.
const PREFIX: &str = "THINKING_PARTNER_";

/// What one file holds for its client.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub syntax: Syntax,
    pub servers: Option<Servers>,
    pub hooks: Option<Hooks>,
}

#[derive(Clone, Copy, Debug)]
pub struct Servers {
    pub key: &'static str,
    /// Whether an entry names its transport.
    pub typed: bool,
}

/// One of our hooks, and where it stands.
pub struct OurHook {
    pub event: String,
    pub entry: Value,
    /// The pattern of the tools that its group is for.
    matcher: String,
    group: String,
    /// Absent where hooks stand in no groups.
    position: Option<String>,
    is_alone: bool,
}

impl OurHook {
    fn path(&self) -> Vec<&str> {
        let in_group = self.position.iter().flat_map(|position| ["hooks", position]);
        ["hooks", &self.event, &self.group].into_iter().chain(in_group).collect()
    }

    /// Whether it runs for the tools that `wanted` matches. Among the user's own hooks it may
    /// also stand in a group for every tool.
    fn serves(&self, wanted: Option<&str>) -> bool {
        let is_for_all = !self.is_alone && matches!(self.matcher.as_str(), "" | "*");
        wanted.is_none_or(|wanted| self.matcher == wanted || is_for_all)
    }
}

impl Layout {
    /// The server under our name, which may be another program.
    pub fn server(&self, document: &dyn Document) -> Option<Server> {
        Server::from_entry(&document.get(&[self.servers?.key, NAME]))
    }

    pub fn our_hooks(&self, document: &dyn Document) -> Vec<OurHook> {
        let mut found = Vec::new();
        let events = self.hooks.map(|_| document.get(&["hooks"])).unwrap_or_default();
        for (event, groups) in events.as_object().into_iter().flatten() {
            for (group, listed) in items(groups).iter().enumerate() {
                let is_group = listed["hooks"].is_array();
                let hooks =
                    if is_group { items(&listed["hooks"]) } else { slice::from_ref(listed) };
                for (position, hook) in hooks.iter().enumerate() {
                    let command = hook["command"].as_str().unwrap_or_default();
                    found.extend(hook_program(command).map(|_| OurHook {
                        event: event.clone(),
                        entry: hook.clone(),
                        matcher: groups[group]["matcher"].as_str().unwrap_or_default().to_owned(),
                        group: group.to_string(),
                        position: is_group.then(|| position.to_string()),
                        is_alone: hooks.len() == 1,
                    }));
                }
            }
        }
        found
    }

    /// The events for which our hook is missing, or runs for other tools than it should.
    pub fn outdated_events(
        &self,
        document: &dyn Document,
    ) -> Vec<(&'static str, Option<&'static str>)> {
        let present = self.our_hooks(document);
        let mut events = self.hooks.map_or(Vec::new(), |hooks| hooks.events.to_vec());
        events.retain(|&(event, matcher)| {
            !present.iter().any(|hook| hook.event == event && hook.serves(matcher))
        });
        events
    }

    pub fn holds_ours(&self, document: &dyn Document) -> bool {
        self.server(document).is_some_and(|server| server.is_ours())
            || !self.our_hooks(document).is_empty()
    }

    pub fn connect(&self, text: &str, server: &Server) -> Result<String> {
        let mut document = self.syntax.parse(text)?;
        let untouched = document.to_string();
        if let Some(servers) = self.servers {
            let entry = servers.entry(document.get(&[servers.key, NAME]), server);
            document.assign(&[servers.key, NAME], &entry)?;
        }
        if let Some(hooks) = self.hooks {
            self.add_hooks(&mut *document, hooks, server)?;
        }
        let edited = document.to_string();
        Ok(if edited == untouched { text.to_owned() } else { edited })
    }

    /// Takes out what is ours. `original` is the text before setup: an entry that we displaced
    /// comes back from it, and of the lists that we emptied only those in it stay.
    pub fn disconnect(&self, text: &str, original: &str) -> Result<String> {
        let mut document = self.syntax.parse(text)?;
        let original = self.syntax.parse(original)?;
        let prune = |document: &mut dyn Document, path: &[&str]| {
            let is_ours = document.is_blank(path) && original.get(path).is_null();
            if is_ours { document.remove(path) } else { Ok(()) }
        };
        for hook in self.our_hooks(&*document).iter().rev() {
            let path = hook.path();
            document.remove(if hook.is_alone { &path[..3] } else { &path })?;
            prune(&mut *document, &path[..2])?;
            prune(&mut *document, &path[..1])?;
        }
        let has_version = self.hooks.is_some_and(|hooks| hooks.shape != Shape::Groups);
        if has_version
            && document.get(&[]) == json!({"version": 1})
            && original.get(&["version"]).is_null()
        {
            document.remove(&["version"])?;
        }
        if let Some(Servers { key, .. }) = self.servers
            && self.server(&*document).is_some_and(|server| server.is_ours())
        {
            match original.get(&[key, NAME]) {
                Value::Null => document.remove(&[key, NAME])?,
                displaced => document.assign(&[key, NAME], &displaced)?,
            }
            prune(&mut *document, &[key])?;
        }
        Ok(document.to_string())
    }

    /// Ours go last, because Codex remembers which hooks it trusts by their position.
    fn add_hooks(&self, document: &mut dyn Document, hooks: Hooks, server: &Server) -> Result<()> {
        if hooks.shape != Shape::Groups && document.get(&["version"]).is_null() {
            document.set(&["version"], &json!(1))?;
        }
        let present = self.our_hooks(document);
        let entry = hooks.entry(server, present.first().map_or(&Value::Null, |hook| &hook.entry));
        for hook in &present {
            let entry = hooks.entry(server, &hook.entry);
            for (key, value) in entry.as_object().into_iter().flatten() {
                document.assign(&[hook.path(), vec![key]].concat(), value)?;
            }
        }
        for (event, matcher) in self.outdated_events(document) {
            if let Some(hook) = present.iter().find(|hook| hook.event == event) {
                if hook.is_alone {
                    document.assign(&["hooks", event, &hook.group, "matcher"], &json!(matcher))?;
                    continue;
                }
                // The user's hooks in that group must keep their pattern, so ours moves out.
                document.remove(&hook.path())?;
            }
            let listed = match (hooks.shape, matcher) {
                (Shape::Groups, Some(tools)) => json!({"matcher": tools, "hooks": [entry]}),
                (Shape::Groups, None) => json!({"hooks": [entry]}),
                (Shape::Cursor | Shape::Copilot, _) => entry.clone(),
            };
            let end = items(&document.get(&["hooks", event])).len().to_string();
            document.set(&["hooks", event, &end], &listed)?;
        }
        Ok(())
    }
}

impl Servers {
    /// What the user added to an entry of ours stays. Another program's entry is replaced.
    fn entry(self, found: Value, server: &Server) -> Value {
        let previous = Server::from_entry(&found).unwrap_or_default();
        let was_bridged = Bridge::parse(&previous);
        let mut variables = server.env.clone();
        let mut entry = if previous.is_ours() {
            found
        } else {
            let is_switch = |(name, _): &(String, String)| OLD_SWITCHES.contains(&name.as_str());
            variables.extend(previous.env.clone().into_iter().filter(is_switch));
            json!({})
        };
        if self.typed {
            entry["type"] = json!("stdio");
        }
        entry["command"] = json!(server.command);
        if let Some(mut bridge) = Bridge::parse(server) {
            if let Some(Bridge { inner, .. }) = was_bridged {
                bridge.inner.args = inner.args;
                variables.extend(inner.env);
            } else if previous.is_ours() {
                bridge.inner.args = previous.args;
                // Our variables move inside. The user's others may hold Windows paths, and stay.
                let ours = previous.env.into_iter().filter(|(name, _)| name.starts_with(PREFIX));
                variables.extend(ours);
                if let Some(env) = entry.get_mut("env").and_then(Value::as_object_mut) {
                    env.retain(|name, _| !name.starts_with(PREFIX));
                }
            }
            // The caller has chosen the memory.
            variables.remove(HOME_VARIABLE);
            variables.append(&mut bridge.inner.env);
            bridge.inner.env = variables;
            entry["args"] = json!(bridge.server().args);
            return entry;
        }
        if let Some(Bridge { inner, .. }) = was_bridged {
            entry["args"] = json!(inner.args);
            // Our variables move outside, but for the data directory and other Linux paths.
            variables.extend(inner.env.into_iter().filter(|(name, value)| {
                name.starts_with(PREFIX) && name != HOME_VARIABLE && !value.starts_with(['/', '~'])
            }));
        }
        for (name, value) in variables {
            if !entry["env"].is_object() {
                entry["env"] = json!({});
            }
            entry["env"][name] = json!(value);
        }
        entry
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
