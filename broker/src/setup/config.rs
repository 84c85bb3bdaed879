//! One of a client's files on disk: reading it, backing it up, changing it and putting it back.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{NAME, document::Document, registration::Layout, server::Server};
use crate::files;

pub struct Config {
    pub path: PathBuf,
    pub(super) layout: Layout,
}

/// What is to become of a file. Working it out writes nothing.
pub struct Change<'a> {
    config: &'a Config,
    /// Absent where there is no file.
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    /// Where `before` is to be kept.
    pub backup: Option<PathBuf>,
}

impl Config {
    /// A file that is missing reads as empty.
    pub(super) fn read(&self) -> Result<Box<dyn Document>> {
        self.layout.syntax.parse(&decode(&self.bytes()?)?)
    }

    /// The server under our name, which may be another program.
    pub fn server(&self) -> Option<Server> {
        self.layout.server(&*self.read().ok()?)
    }

    /// Our part alone, for the person to add by hand.
    pub fn snippet(&self, server: &Server) -> Result<String> {
        self.layout.connect("", server)
    }

    pub fn connect(&self, server: &Server) -> Result<Change<'_>> {
        let before = self.bytes()?;
        let text = decode(&before)?;
        let after = Some(self.layout.connect(&text, server)?.into_bytes());
        let document = self.layout.syntax.parse(&text)?;

        // Repeating setup keeps the backup that it made. Only a fresh start makes another.
        let displaces = self.layout.server(&*document).is_some_and(|server| !server.is_ours());
        let is_fresh = displaces || !self.layout.holds_ours(&*document);
        let is_kept = self.last_backup().is_some_and(|last| !is_fresh || Some(last) == before);
        let needs_backup = before.is_some() && before != after && !is_kept;
        let backup = if needs_backup { self.backups().find(|path| !path.exists()) } else { None };
        self.change(before, after, backup)
    }

    pub fn disconnect(&self) -> Result<Change<'_>> {
        let before = self.bytes()?;
        let text = decode(&before)?;
        // A broken file that never names us is no obstacle to leaving.
        let document = self.layout.syntax.parse(if text.contains(NAME) { &text } else { "" })?;
        if !self.layout.holds_ours(&*document) {
            return self.change(before.clone(), before, None);
        }
        let backup = self.last_backup().filter(|backup| self.is_without_ours(backup));
        let original = decode(&backup)?;
        let remainder = self.layout.disconnect(&text, &original)?;

        // Adding to a file can spread a line or drop a byte order mark. When replaying setup on
        // the backup shows that nothing else has changed since, its very bytes go back.
        let server = self.layout.server(&*document);
        let server = server.unwrap_or(Server { command: NAME.into(), ..Server::default() });
        let replayed = (self.layout.connect(&original, &server))
            .and_then(|connected| self.layout.disconnect(&connected, &original));
        let is_restorable = backup.is_some() || !self.path.is_symlink();
        let is_unchanged = is_restorable && replayed.is_ok_and(|replayed| replayed == remainder);
        let after = if is_unchanged { backup } else { Some(remainder.into_bytes()) };
        self.change(before, after, None)
    }

    fn change(
        &self,
        before: Option<Vec<u8>>,
        after: Option<Vec<u8>>,
        backup: Option<PathBuf>,
    ) -> Result<Change<'_>> {
        // A rename would replace even a read-only file, so its mode is checked here.
        let is_read_only = fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly());
        ensure!(before == after || !is_read_only, "it is read-only");
        Ok(Change { config: self, before, after, backup })
    }

    fn bytes(&self) -> Result<Option<Vec<u8>>> {
        match fs::metadata(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                ensure!(!self.path.is_symlink(), "it is a link to a file that does not exist");
                Ok(None)
            }
            found => {
                ensure!(found?.is_file(), "it is not a file");
                Ok(Some(fs::read(&self.path)?))
            }
        }
    }

    fn is_without_ours(&self, bytes: &[u8]) -> bool {
        let text = files::decode(bytes.to_vec()).ok();
        let document = text.and_then(|text| self.layout.syntax.parse(&text).ok());
        document.is_some_and(|document| !self.layout.holds_ours(&*document))
    }

    /// Beside the path that the client reads, and so outside any dotfiles repository behind it.
    fn backups(&self) -> impl Iterator<Item = PathBuf> {
        (1..).map(|number| {
            let mut name = self.path.clone().into_os_string();
            name.push(format!(".before-{NAME}"));
            if number > 1 {
                name.push(format!("-{number}"));
            }
            name.into()
        })
    }

    fn last_backup(&self) -> Option<Vec<u8>> {
        fs::read(self.backups().take_while(|path| path.exists()).last()?).ok()
    }
}

impl Change<'_> {
    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    pub fn apply(&self) -> Result<()> {
        if !self.is_needed() {
            return Ok(());
        }
        if let (Some(backup), Some(before)) = (&self.backup, &self.before) {
            files::replace(backup, before)
                .with_context(|| format!("cannot back it up to {}", backup.display()))?;
        }
        let path = &self.config.path;
        ensure!(self.config.bytes()? == self.before, "its client is writing to it just now");
        match &self.after {
            Some(after) => fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))
                .and_then(|()| files::replace(path, after))
                .context("cannot write it"),
            None => fs::remove_file(path).context("cannot remove it"),
        }
    }
}

fn decode(bytes: &Option<Vec<u8>>) -> Result<String> {
    Ok(files::decode(bytes.clone().unwrap_or_default())?)
}
