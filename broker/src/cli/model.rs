//! `broker model`: install the embedding model, wait for it to catch up, or remove it.

use std::{path::PathBuf, process::ExitCode, thread, time::Duration};

use anyhow::{Result, bail};
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};
use protocol::{
    Home, text,
    wire::{Call, ModelReport, Report},
};

use super::{args::ProjectArg, client::BrokerClient, terminal};
use crate::{
    model::{self, Installed},
    settings::Settings,
};

const POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Download the model that the settings name [default: intfloat/e5-small-v2, 134 MB]
    Install {
        /// Copy it from a folder with config.json, tokenizer.json and model.safetensors
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Return when every entry is embedded
    Wait,
    /// Delete the model and its vectors. Search then goes by words alone
    Remove,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Install { from } => install(from),
        Command::Wait => wait(),
        Command::Remove => remove(),
    }
}

fn install(from: Option<PathBuf>) -> Result<ExitCode> {
    let home = Home::locate()?;
    let name = Settings::load(&home)?.model.name;
    let is_intact =
        |model: &Installed| model.name.eq_ignore_ascii_case(&name) && model.verify().is_ok();
    if from.is_none() && Installed::find(&home).ok().flatten().as_ref().is_some_and(is_intact) {
        return terminal::print(&format!("{} is installed already.", text::headline(&name)));
    }
    let progress = bar("{msg:18} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left")?;
    let installed = model::install(&home, &name, from.as_deref(), &progress)?;
    drop(progress);
    tell_broker();
    terminal::print(&format!(
        "Installed {} ({}). Entries are embedded in the background; `broker model wait` shows \
         the progress.",
        text::headline(&installed.name),
        DecimalBytes(installed.bytes())
    ))
}

fn wait() -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&ProjectArg::default())?;
    broker.call::<()>(Call::ReloadModel)?;
    let progress = bar("Embedding {wide_bar} {pos}/{len}, {eta} left")?;
    loop {
        match broker.call::<Report>(Call::Status)?.model {
            ModelReport { problem: Some(problem), .. } => bail!(problem),
            ModelReport { name: None, .. } => {
                bail!("no model is installed; run `broker model install`")
            }
            ModelReport { embedded, waiting: 0, .. } => {
                drop(progress);
                let entries = text::count(embedded as usize, "entry is", "entries are");
                return terminal::print(&format!("{entries} embedded, and none is waiting."));
            }
            ModelReport { embedded, waiting, .. } => {
                progress.set_length(embedded + waiting);
                progress.set_position(embedded);
            }
        }
        thread::sleep(POLL);
    }
}

fn remove() -> Result<ExitCode> {
    let was_installed = model::remove(&Home::locate()?)?;
    tell_broker();
    terminal::print(if was_installed {
        "Removed the model and its vectors. Search now goes by words alone."
    } else {
        "No model is installed."
    })
}

/// A broker that does not hear this notices at its next search or write.
fn tell_broker() {
    let _ = BrokerClient::passive().map(|mut broker| broker.call::<()>(Call::ReloadModel));
}

/// Drawn on stderr, and only on a terminal.
fn bar(template: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(template)?;
    Ok(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
}
