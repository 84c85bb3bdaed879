//! Installs and removes the model. It is gathered and tried in a folder of its own, and takes the
//! old one's place only when it works.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use protocol::Home;

use super::{
    Model,
    bert::Config,
    download,
    folder::{self, FILES, Fingerprint, Installed, WEIGHTS},
    recipe::{published_digest, published_name},
};

/// Downloads the model called `name`, or copies the one in `from`.
pub fn install(
    home: &Home,
    name: &str,
    from: Option<&Path>,
    progress: &ProgressBar,
) -> Result<Installed> {
    let staging = Staging::open(home)?;
    let new = staging.directory.join("new");
    fs::create_dir(&new)?;
    let mut fingerprints = BTreeMap::new();
    for file in FILES {
        progress.reset();
        progress.set_message(file);
        let fingerprint = match from {
            Some(from) => copy(&from.join(file), &new.join(file), progress)?,
            None => download::fetch(name, file, &new, progress)?,
        };
        fingerprints.insert(file.to_owned(), fingerprint);
    }
    let name = identify(name, from, &fingerprints[WEIGHTS].sha256)?;
    let try_out = || {
        let width = Config::read(&new)?.hidden_size.try_into()?;
        Model::load(&Installed::record(&new, name.clone(), width, fingerprints)?)
    };
    try_out().with_context(|| format!("{name} cannot be used, and was not installed"))?;
    staging.take_out(home)?;
    protocol::os::rename(&new, &folder::directory(home))?;
    protocol::os::sync_dir(home.path())?;
    Installed::find(home)?.context("the model vanished as it was installed; try again")
}

/// Removes the model and the vectors made with it. Returns whether there was one.
pub fn remove(home: &Home) -> Result<bool> {
    let was_installed = Staging::open(home)?.take_out(home)?;
    match fs::remove_file(home.vectors()) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove {}", home.vectors().display()))
        }
        _ => Ok(was_installed),
    }
}

fn copy(from: &Path, to: &Path, progress: &ProgressBar) -> Result<Fingerprint> {
    let source = File::open(from).with_context(|| {
        format!("cannot read {}; the folder must hold {}", from.display(), FILES.join(", "))
    })?;
    progress.set_length(source.metadata()?.len());
    Fingerprint::write(to, progress.wrap_read(source))
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// The name decides the recipe, so a folder's weights must not pass for another model's.
fn identify(wanted: &str, from: Option<&Path>, digest: &str) -> Result<String> {
    let name = match from {
        None => wanted.to_owned(),
        Some(from) => match (published_name(digest), published_digest(wanted)) {
            (Some(published), _) => published.to_owned(),
            (None, None) => wanted.to_owned(),
            (None, Some(_)) => {
                let from = dunce::canonicalize(from)?;
                protocol::text::headline(&from.file_name().unwrap_or_default().to_string_lossy())
            }
        },
    };
    ensure!(
        published_digest(&name).is_none_or(|published| published == digest),
        "{WEIGHTS} does not have the checksum of {name}; try again, or check HF_ENDPOINT"
    );
    Ok(name)
}

/// A scratch folder that one process holds at a time. What an interrupted install left in it goes
/// at the next.
struct Staging {
    directory: PathBuf,
    _lock: File,
}

impl Staging {
    fn open(home: &Home) -> Result<Self> {
        home.prepare()?;
        let lock = File::create(home.path().join("model.lock"))?;
        let is_busy = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        ensure!(!is_busy, "another `broker model` command is at work; wait for it to end");
        let directory = home.path().join("model.partial");
        let _ = fs::remove_dir_all(&directory);
        fs::create_dir(&directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
        Ok(Self { directory, _lock: lock })
    }

    /// Moves the installed model in here, to be deleted with the rest.
    fn take_out(&self, home: &Home) -> Result<bool> {
        let installed = folder::directory(home);
        match fs::rename(&installed, self.directory.join("old")) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(error).with_context(|| {
                format!("cannot remove {}; run `broker stop` and try again", installed.display())
            }),
        }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.directory);
    }
}
