//! Checks of each client: its entry is launched and its hooks are run, for real.

use std::{fs, path::Path};

use protocol::{Home, expand_tilde, launch};
use serde_json::{Value, json};

use super::check::{Check, Level, Subject};
use crate::setup::{
    NAME,
    bridge::Bridge,
    clients::{Client, Installation},
    config::Config,
    document::Document,
    hooks::{self, Hooks},
    old_servers::OldServer,
    server::Server,
    shell::Shell,
};

/// How far a client's entry is tried.
#[derive(Clone, Copy)]
pub enum Trial {
    RoundTrip,
    /// For when the broker does not answer: a call would only repeat that fault, and slowly.
    LaunchOnly,
}

struct Examination<'a> {
    home: &'a Home,
    client: Client,
    subject: Subject<'a>,
    trial: Trial,
}

pub fn examine(home: &Home, clients: &[Installation], trial: Trial) -> Vec<Check> {
    let mut checks = Vec::new();
    for installation in clients {
        let (client, name) = (installation.client, installation.client.to_string());
        if installation.is_found || client.was_connected(home) {
            let examination = Examination { home, client, subject: Subject(&name), trial };
            checks.extend(examination.of(installation));
        }
    }
    let all = Subject("clients");
    if checks.is_empty() {
        checks.push(all.note("none was found", "`broker setup` prints the entry for any other"));
    } else if checks.iter().all(|check| check.level == Level::Note) {
        checks.push(all.fault("none is connected", "run `broker setup`"));
    }
    checks
}

impl Examination<'_> {
    fn of(&self, installation: &Installation) -> Vec<Check> {
        let subject = self.subject;
        let has_entry = installation.server().is_some();
        let mut checks = Vec::new();
        if let Some(side) = installation.other_side() {
            // From inside WSL, that is the finding of another check.
            if installation.distribution.is_none() {
                checks
                    .extend(installation.server().map(|server| self.entry_in_wsl(&server, &side)));
            }
        } else if has_entry || self.client.was_connected(self.home) {
            checks.extend(installation.configs.iter().flat_map(|config| self.file(config)));
            checks.extend(installation.rejected_files().map(|(path, rejected)| {
                let finding = format!("it cannot read {}", path.display());
                subject.fault(finding, format!("take {rejected} out of that file"))
            }));
        } else if installation.has_package() {
            checks.push(self.package());
        } else {
            checks.push(subject.note("it is installed, and not connected", self.run_setup()));
            checks.extend(installation.configs.iter().filter_map(|config| {
                let fault = self.unreadable(config, &config.read().err()?);
                Some(Check { level: Level::Note, ..fault })
            }));
        }
        // What an old server on Windows has stored cannot be told from inside WSL.
        if installation.distribution.is_some() {
            return checks;
        }
        for old in installation.old_servers() {
            let finding = format!("the old server {} is still there", old.place());
            checks.push(if old.hides_ours() {
                subject.fault(finding + ", and is used there in our place", self.retire(&old))
            } else {
                subject.note(finding, self.retire(&old))
            });
        }
        checks
    }

    fn file(&self, config: &Config) -> Vec<Check> {
        let path = config.path.display();
        let document = match config.read() {
            Ok(document) => document,
            Err(cause) => return vec![self.unreadable(config, &cause)],
        };
        let mut checks = Vec::new();
        if let Some(servers) = config.layout.servers {
            let entry = document.get(&[servers.key, NAME]);
            checks.extend(match Server::from_entry(&entry).filter(Server::is_ours) {
                Some(_) if entry["enabled"] == false || entry["disabled"] == true => {
                    let finding = format!("our entry in {path} is switched off");
                    vec![self.subject.fault(finding, "switch it on there")]
                }
                Some(server) => self.entry(&server),
                None => {
                    let remedy = format!("quit {}, then {}", self.client, self.run_setup());
                    vec![self.subject.fault(format!("our entry is missing from {path}"), remedy)]
                }
            });
        }
        checks.extend(config.layout.hooks.map(|hooks| self.hooks(config, &*document, hooks)));
        checks
    }

    fn unreadable(&self, config: &Config, cause: &anyhow::Error) -> Check {
        let remedy = format!("correct the file, then {}", self.run_setup());
        self.subject.fault(format!("cannot read {}: {cause:#}", config.path.display()), remedy)
    }

    fn entry(&self, server: &Server) -> Vec<Check> {
        let tried = match self.trial {
            Trial::RoundTrip => server.round_trip(),
            Trial::LaunchOnly => server.launch().map(drop),
        };
        let server = Bridge::parse(server).map_or_else(|| server.clone(), |bridge| bridge.inner);
        let command = &server.command;
        if let Err(cause) = tried {
            // Setup mends the command, and keeps the arguments that the person added.
            let first = if server.args.is_empty() { "" } else { "check the entry's `args`, then " };
            let remedy = format!("{first}{}", self.run_setup());
            return vec![self.subject.fault(format!("{cause:#}"), remedy)];
        }
        let mut checks = vec![self.subject.ok(format!("{command} answers"))];
        if !Path::new(command).is_absolute() {
            let finding = "the command is found on this shell's PATH, which the client may lack";
            checks.push(self.subject.note(finding, self.run_setup()));
        } else if !is_same(Path::new(command), &launch::sibling(NAME)) {
            let finding = "the command belongs to another installation than this `broker`";
            checks.push(self.subject.note(finding, self.run_setup()));
        }
        let memory = expand_tilde(Path::new(server.home().unwrap_or("~/.thinking-partner")));
        if !is_same(&memory, self.home.path()) {
            checks.push(self.subject.note(
                format!("it uses another memory, in {}", memory.display()),
                "to check that one, set THINKING_PARTNER_HOME to it",
            ));
        }
        checks
    }

    fn entry_in_wsl(&self, server: &Server, side: &str) -> Check {
        match server.round_trip() {
            Ok(()) => self.subject.ok(format!("it uses the memory {side}, which answers")),
            Err(cause) => self.subject.fault(
                format!("it uses the memory {side}, but {cause:#}"),
                format!("{side}, {}", self.run_setup()),
            ),
        }
    }

    fn hooks(&self, config: &Config, document: &dyn Document, hooks: Hooks) -> Check {
        let path = config.path.display();
        let present = config.layout.our_hooks(document);
        let outdated = config.layout.outdated_events(document);
        let outdated: Vec<_> = outdated.into_iter().map(|(event, _)| event).collect();
        let mut missing = outdated.clone();
        missing.retain(|event| {
            hooks.release_1_had(event) && present.iter().all(|hook| hook.event != *event)
        });
        if !missing.is_empty() {
            let finding = format!("{path} lacks our hook for {}", missing.join(", "));
            return self.subject.fault(finding, self.run_setup());
        }
        if document.get(&["disableAllHooks"]) == true
            || document.get(&["hooksConfig", "enabled"]) == false
        {
            let finding = format!("{path} switches all hooks off, so nothing is recalled unasked");
            return self.subject.fault(finding, "switch them on there");
        }
        let mut entries: Vec<_> = present.iter().map(|hook| &hook.entry).collect();
        entries.dedup();
        let place = format!("in {path}");
        if let Some(fault) = entries.iter().find_map(|hook| self.hook_fault(hooks, hook, &place)) {
            return fault;
        }
        if entries.iter().any(|hook| hooks.assumes_git_bash(hook)) {
            let finding = format!("the hooks in {path} run, but would fail without Git Bash");
            return self.subject.note(finding, format!("{} to upgrade them", self.run_setup()));
        }
        if !outdated.is_empty() {
            let events = outdated.join(", ");
            let finding = format!("the hooks in {path} run, but are out of date for {events}");
            return self.subject.note(finding, format!("{} to upgrade them", self.run_setup()));
        }
        self.subject.ok(match self.client {
            Client::Codex => "the hooks run; see under /hooks that Codex trusts them",
            _ => "the hooks run",
        })
    }

    /// Runs one hook in the shell that its client would use.
    fn hook_fault(&self, hooks: Hooks, hook: &Value, place: &str) -> Option<Check> {
        let shells = hooks.shells(hook);
        let Some((shell, path)) = shells.iter().find_map(|shell| Some((shell, shell.find()?)))
        else {
            let names = shells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ");
            let mut remedy = format!("install {names}, and put it on PATH");
            if hooks.chosen_dialect(hook).is_some() {
                remedy += &format!("; or take `shell` out of our hooks, and {}", self.run_setup());
            }
            let finding = format!("the hooks {place} need {names}, which was not found");
            return Some(self.subject.fault(finding, remedy));
        };
        hooks.command_lines(hook).find_map(|line| {
            let cause = shell.try_hook(&path, line).err()?;
            let finding = format!("the hook `{line}` {place} fails in {shell}: {cause}");
            // Setup would write the same line again.
            let remedy = if *shell == Shell::Cmd && line.contains("& '") {
                "install PowerShell, and put it on PATH".into()
            } else {
                self.run_setup()
            };
            Some(self.subject.fault(finding, remedy))
        })
    }

    /// The bundle brings its programs. The plugin finds them on the path.
    fn package(&self) -> Check {
        if self.client == Client::ClaudeDesktop {
            return self.subject.ok("the bundle is installed");
        }
        match (Server { command: NAME.into(), ..Server::default() }).launch() {
            Ok(_) => {
                let hook = json!({"command": format!("{NAME} hook")});
                self.hook_fault(hooks::CLAUDE_CODE, &hook, "of the plugin")
                    .unwrap_or_else(|| self.subject.ok("the plugin is on, and its command answers"))
            }
            Err(cause) => self.subject.fault(
                format!("the plugin is on, but {cause:#}"),
                format!("put {NAME} on PATH, or {}", self.run_setup()),
            ),
        }
    }

    fn run_setup(&self) -> String {
        format!("run `broker setup {}`", self.client.word())
    }

    fn retire(&self, old: &OldServer) -> String {
        match (old.data.as_slice(), &old.remote) {
            ([], None) => "remove that entry".into(),
            _ => format!("{} to take over its data, then remove that entry", self.run_setup()),
        }
    }
}

fn is_same(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).ok() == fs::canonicalize(other).ok()
}
