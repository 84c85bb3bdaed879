//! The files that a shell command names. This runs before every command of the model's, so it
//! does a bounded amount of work. It only guesses at the shell's grammar, and runs nothing.

use std::{
    mem,
    path::{Path, PathBuf},
};

use protocol::{expand_tilde, text};

/// A longer command is mostly a script, or the content of a file.
const COMMAND_BYTES: usize = 16 * 1024;
/// Each costs a system call.
const MOST_LOOKUPS: usize = 256;
const CHANGES_DIRECTORY: [&str; 3] = ["cd", "pushd", "Set-Location"];
/// What stands around a path inside a word, as in `--config=a.toml`, `HEAD:a.rs` or `open('a.py')`.
const AROUND_A_PATH: &str = "=:,;|&<>(){}[]@'\"`";

/// The existing files among the arguments of `script`, which starts in `directory`.
pub fn named_files(script: &str, directory: &Path) -> Vec<PathBuf> {
    let mut search = Search { directory: directory.to_owned(), lookups: 0, found: Vec::new() };
    for command in commands(&text::clip(script, COMMAND_BYTES)) {
        // The program itself is run and not read.
        let mut words = command.iter().skip_while(|word| is_assignment(word));
        let Some(program) = words.next() else { continue };
        if CHANGES_DIRECTORY.contains(&program.as_str()) {
            words.for_each(|word| search.enter(word));
        } else {
            words.for_each(|word| search.examine(word));
        }
    }
    search.found
}

/// Whether one of the script's commands is `git commit`.
pub fn commits(script: &str) -> bool {
    commands(&text::clip(script, COMMAND_BYTES)).iter().any(|command| {
        let mut words = command.iter().map(String::as_str).skip_while(|word| is_assignment(word));
        if words.next() != Some("git") {
            return false;
        }
        while let Some(word) = words.next() {
            match word {
                "-C" | "-c" => drop(words.next()),
                option if option.starts_with('-') => {}
                subcommand => return subcommand == "commit",
            }
        }
        false
    })
}

struct Search {
    directory: PathBuf,
    lookups: usize,
    found: Vec<PathBuf>,
}

impl Search {
    fn enter(&mut self, word: &str) {
        if let Some(directory) = self.candidate(word).filter(|path| path.is_dir()) {
            self.directory = directory;
        }
    }

    fn examine(&mut self, word: &str) {
        let divides = |letter: char| letter.is_whitespace() || AROUND_A_PATH.contains(letter);
        if !self.add_if_file(word) && word.contains(divides) {
            for part in word.split(divides) {
                self.add_if_file(part);
            }
        }
    }

    fn add_if_file(&mut self, word: &str) -> bool {
        let Some(file) = self.candidate(word).filter(|path| path.is_file()) else { return false };
        if !self.found.contains(&file) {
            self.found.push(file);
        }
        true
    }

    /// The path that `word` would be, if it is worth a lookup.
    fn candidate(&mut self, word: &str) -> Option<PathBuf> {
        // On Windows, looking such a path up would contact the host that it names.
        let is_remote = matches!(word.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
        if word.is_empty() || word.starts_with('-') || is_remote || self.lookups == MOST_LOOKUPS {
            return None;
        }
        self.lookups += 1;
        Some(self.directory.join(expand_tilde(Path::new(word))))
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    })
}

/// The words of each simple command, without their quotes.
fn commands(script: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    let mut letters = script.chars();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            // On Windows it divides a path instead.
            (None | Some('"'), '\\') if !cfg!(windows) => {
                word.extend(letters.next().filter(|&escaped| escaped != '\n'));
            }
            (None, '\'' | '"') => quote = Some(letter),
            (None, ' ' | '\t' | '\r' | '<' | '>') => end(&mut word, &mut words),
            (None, '\n' | ';' | '|' | '&' | '(' | ')' | '`') => {
                end(&mut word, &mut words);
                commands.push(mem::take(&mut words));
            }
            _ => word.push(letter),
        }
    }
    end(&mut word, &mut words);
    commands.push(words);
    commands
}

fn end(word: &mut String, words: &mut Vec<String>) {
    if !word.is_empty() {
        words.push(mem::take(word));
    }
}
