//! The installed model: three files in `model/`, and a manifest of what they were when installed.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, anyhow, ensure};
use protocol::Home;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
const MANIFEST: &str = "installed.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Installed {
    pub name: String,
    /// How many numbers a vector has.
    pub width: u16,
    files: BTreeMap<String, Fingerprint>,
    #[serde(skip)]
    pub(super) directory: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub sha256: String,
    stamp: Stamp,
}

/// What tells cheaply that a file has not been touched.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
}

/// Differs from an earlier one when any file of the model has come, gone or been touched.
#[derive(PartialEq)]
pub struct FolderStamp([Option<Stamp>; 4]);

#[derive(Clone, Copy, PartialEq)]
enum Checksums {
    OfTouchedFiles,
    OfAllFiles,
}

pub fn directory(home: &Home) -> PathBuf {
    home.path().join("model")
}

impl Installed {
    /// Reads only the manifest.
    pub fn find(home: &Home) -> Result<Option<Self>> {
        let directory = directory(home);
        if !directory.exists() {
            return Ok(None);
        }
        let path = directory.join(MANIFEST);
        let read = || anyhow::Ok(serde_json::from_slice::<Self>(&fs::read(&path)?)?);
        let found = read().map_err(|cause| damaged(&path, cause))?;
        Ok(Some(Self { directory, ..found }))
    }

    pub(super) fn record(
        directory: &Path,
        name: String,
        width: u16,
        files: BTreeMap<String, Fingerprint>,
    ) -> Result<Self> {
        let installed = Self { name, width, files, directory: directory.to_owned() };
        crate::files::replace(&directory.join(MANIFEST), &serde_json::to_vec_pretty(&installed)?)?;
        Ok(installed)
    }

    /// Checks the files' sizes, and the content of those that were touched since the install.
    pub fn check(&self) -> Result<()> {
        self.check_files(Checksums::OfTouchedFiles)
    }

    /// Checks every byte.
    pub fn verify(&self) -> Result<()> {
        self.check_files(Checksums::OfAllFiles)
    }

    fn check_files(&self, checksums: Checksums) -> Result<()> {
        FILES.into_iter().try_for_each(|name| {
            let check = || {
                let fingerprint = self.files.get(name).context("the manifest does not list it")?;
                let stamp = Stamp::of(&self.path(name))?;
                let (has, had) = (stamp.bytes, fingerprint.stamp.bytes);
                ensure!(has >= had, "it is cut off at {has} of {had} bytes");
                if checksums == Checksums::OfAllFiles || stamp != fingerprint.stamp {
                    let found = copy(File::open(self.path(name))?, io::sink())?;
                    ensure!(found == fingerprint.sha256, "its checksum is wrong");
                }
                Ok(())
            };
            check().map_err(|cause| damaged(&self.path(name), cause))
        })
    }

    /// Differs between any two models that give different vectors.
    pub fn identity(&self) -> String {
        let digests = self.files.values().map(|fingerprint| fingerprint.sha256.as_str());
        digests.chain([self.name.as_str()]).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|fingerprint| fingerprint.stamp.bytes).sum()
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }
}

impl Fingerprint {
    /// Writes `content` to `path`, durably.
    pub fn write(path: &Path, content: impl Read) -> io::Result<Self> {
        let file = File::create(path)?;
        let sha256 = copy(content, &file)?;
        file.sync_all()?;
        drop(file);
        // Windows settles a file's time only when it is closed.
        Ok(Self { sha256, stamp: Stamp::of(path)? })
    }
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        Ok(Self { bytes: metadata.len(), modified: metadata.modified().ok() })
    }
}

impl FolderStamp {
    pub fn take(home: &Home) -> Self {
        let stamp = |name| Stamp::of(&directory(home).join(name)).ok();
        Self([MANIFEST, CONFIG, TOKENIZER, WEIGHTS].map(stamp))
    }
}

pub fn damaged(path: &Path, cause: anyhow::Error) -> anyhow::Error {
    anyhow!("the model file {} is damaged: {cause:#}; run `broker model install`", path.display())
}

/// Returns the SHA-256 of what it copied.
fn copy(mut from: impl Read, mut to: impl Write) -> io::Result<String> {
    let mut digest = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => {
                return Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect());
            }
            Ok(count) => {
                digest.update(&buffer[..count]);
                to.write_all(&buffer[..count])?;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
