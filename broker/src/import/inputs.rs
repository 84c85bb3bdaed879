//! What there is to import at a path, and which reader each part is for.

use std::path::{Path, PathBuf};

use super::{
    collector::Collector,
    detect::{self, CONTEXT_FILE},
    discovery::{self, Depth, Discovered},
    history::Repository,
};

/// Where the old servers keep their files, from a folder that a person might name.
const SERVER_FILES: [&str; 4] =
    [CONTEXT_FILE, "data/context.json", "thoughts.json", ".thoughts/thoughts.json"];

pub enum Input {
    /// One of the JSON formats.
    Json(PathBuf),
    /// A repository whose `context.json` is in its commits alone.
    History(PathBuf),
    Note(PathBuf),
    /// They are read together, because their records name one another.
    Documents(Vec<PathBuf>),
}

/// With the files and folders that they are all there is of.
pub fn at(path: &Path, collector: &mut Collector) -> (Vec<Input>, Vec<PathBuf>) {
    let named = path.to_owned();
    if !path.is_dir() {
        let input = if discovery::is_note(path) {
            Input::Note(named)
        } else if detect::is_document(path) {
            Input::Documents(vec![named])
        } else {
            Input::Json(named)
        };
        return (vec![input], vec![path.to_owned()]);
    }
    let mut json: Vec<_> = SERVER_FILES.iter().map(|name| path.join(name)).collect();
    json.retain(|file| file.is_file());
    if json.is_empty() {
        json = journal_files(path);
    }
    // A server may have been started anywhere, in the home directory too.
    let is_servers = !json.is_empty() || path.join("memory.jsonl").is_file();
    let depth = if is_servers { Depth::UsualPlaces } else { Depth::Everywhere };
    let Discovered { documents, graphs, notes, folders } =
        discovery::search(path, depth, collector);
    let mut inputs: Vec<_> = json.into_iter().chain(graphs).map(Input::Json).collect();
    inputs.extend(notes.into_iter().map(Input::Note));
    if !documents.is_empty() {
        inputs.push(Input::Documents(documents));
    }
    // Any repository may once have held a file of that name.
    if inputs.is_empty()
        && Repository::at(path).is_some_and(|repository| repository.holds(CONTEXT_FILE))
    {
        inputs.push(Input::History(named));
    }
    (inputs, folders)
}

/// A journal is known by its manifest, or by its name when that is lost.
fn journal_files(folder: &Path) -> Vec<PathBuf> {
    if !folder.join("manifest.json").is_file() && !folder.ends_with("journal") {
        return Vec::new();
    }
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension() == Some("jsonl".as_ref())).collect();
    files.sort();
    files
}
