//! The Markdown files in and below a folder, in order of their paths.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{
    files,
    import::{collector::Collector, detect, file::load},
};

/// Folders of other people's files.
const FOREIGN: [&str; 3] = ["node_modules", "target", "vendor"];

pub struct File {
    pub path: PathBuf,
    /// Its name without the extension, in lower case.
    pub stem: String,
    /// With line feeds only.
    pub text: String,
}

impl File {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

pub fn read(path: &Path, collector: &mut Collector) -> anyhow::Result<Vec<File>> {
    if !path.is_dir() {
        return Ok(vec![read_file(path)?]);
    }
    let mut found = Vec::new();
    walk(path, &mut found, collector)?;
    Ok(found)
}

fn walk(folder: &Path, found: &mut Vec<File>, collector: &mut Collector) -> io::Result<()> {
    let mut children = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    children.sort_by_key(fs::DirEntry::file_name);
    for child in children {
        let (path, name) = (child.path(), child.file_name().to_string_lossy().into_owned());
        let outcome = if name.starts_with('.') || FOREIGN.contains(&name.as_str()) {
            continue;
        } else if child.file_type()?.is_dir() {
            walk(&path, found, collector).map_err(anyhow::Error::from)
        } else if !detect::is_document(&path) || is_index_or_template(&stem(&path)) {
            continue;
        } else if !path.is_file() {
            Err(anyhow::anyhow!("it is not a file"))
        } else {
            read_file(&path).map(|file| found.push(file))
        };
        if let Err(cause) = outcome {
            collector.at(&path).leave_out("", cause);
        }
    }
    Ok(())
}

/// An index or a template, unlike `0012-email-template`.
fn is_index_or_template(stem: &str) -> bool {
    let words = stem.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let words: Vec<_> =
        words.filter(|word| !["adr", "madr", "nnnn", "xxxx"].contains(word)).collect();
    matches!(
        words[..],
        ["readme" | "index" | "toc"] | ["template"] | ["template", "bare" | "minimal", ..]
    )
}

fn read_file(path: &Path) -> anyhow::Result<File> {
    let text = files::decode(load(path)?)?.replace("\r\n", "\n").replace('\r', "\n");
    // After a `#`, a space pasted from a web page would hide the heading.
    let text = text.replace('\u{a0}', " ");
    Ok(File { path: path.to_owned(), stem: stem(path), text })
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
