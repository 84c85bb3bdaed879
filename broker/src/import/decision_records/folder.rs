//! Loads the files that records are read from.

use std::path::{Path, PathBuf};

use super::reimport;
use crate::import::{collector::Collector, file::load_text};

pub struct File {
    pub path: PathBuf,
    /// Its name without the extension, in lower case.
    pub stem: String,
    /// With line feeds only.
    pub text: String,
}

impl File {
    /// Its path with every folder named, so that it reads alike from any directory.
    pub fn full_path(&self) -> PathBuf {
        let folder = dunce::canonicalize(Path::new(".").join(self.folder()));
        let full = folder.ok().zip(self.path.file_name()).map(|(folder, name)| folder.join(name));
        full.unwrap_or_else(|| self.path.clone())
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

/// One that cannot be loaded is reported and left out.
pub fn read(paths: &[PathBuf], collector: &mut Collector) -> Vec<File> {
    let mut files = Vec::new();
    for path in paths {
        match load_text(path) {
            Ok(text) => {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
                let file = File { path: path.clone(), stem, text };
                let earlier = reimport::release_1_reading(&file);
                collector.release_1.extend(earlier.map(|reading| (path.clone(), reading)));
                files.push(file);
            }
            Err(cause) => collector.at(path).leave_out("", cause),
        }
    }
    files
}
