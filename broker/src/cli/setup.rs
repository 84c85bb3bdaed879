//! `broker setup`: connects clients to the memory, or disconnects them.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use protocol::{
    HOME_VARIABLE, Home, launch,
    text::printable,
    wire::{Call, Report},
};

use super::{client::BrokerClient, terminal};
use crate::{
    memory::redaction,
    settings::Settings,
    setup::{
        clients::{self, Client, Installation},
        config::Config,
        old_servers::OldServer,
        server::Server,
        shell::Dialect,
    },
};

/// Prints a line. A closed pipe must not stop the work halfway.
macro_rules! say {
    ($($format:tt)*) => {
        drop(terminal::print(&printable(&format!($($format)*))))
    };
}

#[derive(clap::Args)]
pub struct Args {
    /// The clients to connect [default: those that are found]
    #[arg(value_name = "CLIENT", ignore_case = true)]
    clients: Vec<Client>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take our entry and hooks out again. The memory stays
    #[arg(long)]
    remove: bool,
    /// Take over the old servers' data and sync remote without asking
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut chosen = clients::survey()?;
    chosen.retain(|installation| match args.clients.as_slice() {
        [] => installation.is_found && !is_left_to_other_side(installation),
        named => named.contains(&installation.client),
    });
    let mut setup = Setup { args, home: Home::locate()?, failed: false };
    if setup.args.remove {
        setup.disconnect(&chosen)?
    } else {
        setup.connect(&chosen)?
    }
    Ok(if setup.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// An entry that leads across to Windows or WSL changes only when its client is named, because
/// the client would lose sight of the memory that it has.
fn is_left_to_other_side(installation: &Installation) -> bool {
    let Some(side) = memory_elsewhere(installation) else { return false };
    let client = installation.client;
    say!("{client:<15} left as it is: it uses the memory {side}");
    say!("{:<15} to change that, name it: `{}`", "", client.word());
    true
}

/// Where the client has a memory across that line, by our entry, our bundle or an old server.
fn memory_elsewhere(installation: &Installation) -> Option<String> {
    let is_served_on_windows = installation.distribution.is_some()
        && installation.server().is_none()
        && (installation.has_package() || !installation.old_servers().is_empty());
    installation.other_side().or(is_served_on_windows.then(|| "on Windows".into()))
}

struct Setup {
    args: Args,
    home: Home,
    /// One failure stops no other step.
    failed: bool,
}

impl Setup {
    fn connect(&mut self, chosen: &[Installation]) -> Result<()> {
        let ours = Server::ours(&self.home)?;
        // Looked for first, because one of them has the name that our entry takes.
        let (here, on_windows): (Vec<_>, Vec<_>) =
            chosen.iter().partition(|installation| installation.distribution.is_none());
        let old: Vec<_> = here.into_iter().flat_map(Installation::old_servers).collect();
        let old_on_windows: Vec<_> =
            on_windows.into_iter().flat_map(Installation::old_servers).collect();
        if !self.args.dry_run {
            self.home.prepare()?;
        }
        let mut connected = Vec::new();
        for installation in chosen {
            let (server, other_side) =
                (installation.entry_for(&ours), memory_elsewhere(installation));
            // An old server gets advice of its own below.
            let has_ours = installation.server().is_some() || installation.has_package();
            let earlier = installation.server().map(Server::innermost);
            let done = installation
                .configs
                .iter()
                .filter(|config| self.edit(installation, config, Some(&server)));
            if done.count() == installation.configs.len() {
                connected.push(installation);
                if let Some(side) = other_side.filter(|_| has_ours) {
                    say!("{:<15} its memory so far stays {side}. To bring it along,", "");
                    say!("{:<15} run `broker export` there, and `broker import` here", "");
                    if let Some(home) = earlier.as_ref().and_then(Server::home) {
                        say!("{:<15} with {HOME_VARIABLE} set to {home} for the export", "");
                    }
                }
            }
        }
        if chosen.is_empty() {
            say!("No client was found. Name one, as in `broker setup claude-code`, or add this to");
            say!("the MCP settings of any other:\n\n{}", clients::plain_snippet(&ours)?);
        }
        self.take_over(&old)?;
        for server in old_on_windows {
            say!("\nthinking-partner replaces {}.", server.place());
            say!("Any data of it is on Windows: give `broker import` its path under /mnt.");
        }
        if self.args.dry_run {
            say!("Nothing was changed.");
            return Ok(());
        }

        let mut servers: BTreeSet<_> =
            connected.iter().flat_map(|installation| installation.server()).collect();
        servers.extend(chosen.is_empty().then_some(ours));
        for server in servers {
            match server.round_trip() {
                Ok(()) => {
                    say!("\nLaunched {}, and the memory answered.", server.launchable().command)
                }
                Err(cause) => self.fail(format!("the configured command does not work: {cause:#}")),
            }
        }
        self.offer_model()?;
        if !connected.is_empty() {
            say!("\nWhat is left for you:");
        }
        for installation in connected {
            installation.client.mark_connected(&self.home)?;
            for (path, rejected) in installation.rejected_files() {
                say!("- Take {rejected} out of {}: its client rejects them.", path.display());
            }
            say!("- {}", installation.client.next_step());
        }
        Ok(())
    }

    fn disconnect(&mut self, chosen: &[Installation]) -> Result<()> {
        for installation in chosen {
            let done =
                installation.configs.iter().filter(|config| self.edit(installation, config, None));
            if done.count() == installation.configs.len() && !self.args.dry_run {
                installation.client.mark_disconnected(&self.home)?;
            }
        }
        if self.args.dry_run {
            say!("Nothing was changed.");
        } else {
            say!("Restart open clients. The memory stays in {}.", self.home.path().display());
        }
        Ok(())
    }

    /// Puts `server` into one file, or without it takes ours out. False when that failed.
    fn edit(
        &mut self,
        installation: &Installation,
        config: &Config,
        server: Option<&Server>,
    ) -> bool {
        let (client, path) = (installation.client, config.path.display());
        let change = server.map_or_else(|| config.disconnect(), |server| config.connect(server));
        let done = change.and_then(|change| {
            if !self.args.dry_run {
                change.apply()?;
            }
            let what = match (change.is_needed(), server.is_some(), self.args.dry_run) {
                (false, true, _) => "already in",
                (false, false, _) => "nothing of ours in",
                (true, true, true) => "would add to",
                (true, true, false) => "added to",
                (true, false, true) => "would remove from",
                (true, false, false) => "removed from",
            };
            say!("{client:<15} {what} {path}");
            if let Some(backup) = &change.backup
                && !self.args.dry_run
            {
                say!("{:<15} backup in {}", "", backup.display());
            }
            Ok(())
        });
        let Err(cause) = done else { return true };
        self.fail(format!("{client}: {path} was left as it is: {cause:#}."));
        match server.and_then(|server| config.snippet(server).ok()) {
            Some(snippet) => {
                say!("Put that right and repeat setup, or add this by hand:\n\n{snippet}")
            }
            None => say!("Put that right and repeat, or take out what mentions thinking-partner."),
        }
        false
    }

    fn take_over(&mut self, old: &[OldServer]) -> Result<()> {
        if !old.is_empty() {
            say!("\nthinking-partner replaces these servers. Their files are left as they are.");
        }
        let mut imported = BTreeMap::new();
        for file in old.iter().flat_map(|server| &server.data) {
            if !imported.contains_key(file) {
                let question = format!("Import {}?", file.display());
                imported.insert(file, self.offer(&question, &["import", &file.to_string_lossy()])?);
            }
        }
        for remote in old.iter().flat_map(|server| &server.remote).collect::<BTreeSet<_>>() {
            match Settings::load(&self.home).map(|settings| settings.sync.remote) {
                Ok(Some(ours)) if ours == *remote => {}
                Ok(Some(_)) => {
                    say!(
                        "{} is not taken over: another remote is set.",
                        redaction::redacted(remote)
                    )
                }
                _ => {
                    self.offer(&format!("Sync with {remote}?"), &["sync", "--remote", remote])?;
                }
            }
        }
        for server in old {
            let advice = if server.is_displaced() {
                "gives way to ours, and is kept in the backup"
            } else if server.data.iter().any(|file| !imported[file]) {
                "can go once its data is imported"
            } else {
                "can go"
            };
            let urgency = if server.hides_ours() { ". Until then it hides ours there" } else { "" };
            say!("- {} {advice}{urgency}.", server.place());
        }
        Ok(())
    }

    /// Runs one of our own commands if the person agrees, and otherwise prints it for later.
    fn offer(&mut self, question: &str, args: &[&str]) -> Result<bool> {
        if !self.args.dry_run
            && (self.args.yes || terminal::confirm(&redaction::redacted(question)).is_ok())
        {
            return self.broker(args);
        }
        let words: Vec<_> =
            args.iter().map(|arg| Dialect::NATIVE.quote(&redaction::redacted(arg))).collect();
        say!("To take it over, run: broker {}", words.join(" "));
        Ok(false)
    }

    /// A download needs a person's yes, which `--yes` does not give.
    fn offer_model(&mut self) -> Result<()> {
        let question = "\nDownload a small local model, so that search goes by meaning too?";
        if !self.args.yes && lacks_model()? && terminal::confirm(question).is_ok() {
            self.broker(&["model", "install"])?;
        }
        Ok(())
    }

    fn broker(&mut self, args: &[&str]) -> Result<bool> {
        let status = Command::new(launch::sibling("broker")).args(args).status();
        let succeeded = status.context("cannot run broker")?.success();
        self.failed |= !succeeded;
        Ok(succeeded)
    }

    fn fail(&mut self, message: String) {
        self.failed = true;
        terminal::print_error(&message);
    }
}

fn lacks_model() -> Result<bool> {
    let report = BrokerClient::passive()?.call::<Report>(Call::Status);
    Ok(cfg!(feature = "meaning") && report.is_ok_and(|report| report.model.name.is_none()))
}
