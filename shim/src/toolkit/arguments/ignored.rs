//! Arguments that a tool does not know. The call goes ahead, and its result says what was meant.

/// Below this Jaro-Winkler similarity, a name is another word and no misspelling.
const MIN_SIMILARITY: f64 = 0.8;

/// Real arguments, each with words that a name meant for it may hold. Spelling cannot find these.
const SYNONYMS: [(&str, &[&str]); 9] = [
    ("supersedes", &["replace", "override", "obsolete"]),
    ("alternatives", &["option", "reject", "considered"]),
    ("reasoning", &["why", "because", "rationale", "justification"]),
    ("challenges", &["contradict", "doubt", "dispute"]),
    ("query", &["search", "keyword", "term", "text"]),
    ("files", &["path"]),
    ("file", &["path"]),
    ("limit", &["max", "count", "top"]),
    ("topic", &["tag", "category", "subject"]),
];

#[derive(Default)]
pub struct Ignored {
    pub names: Vec<String>,
    pub valid: &'static [&'static str],
}

impl Ignored {
    pub fn note(&self) -> Option<String> {
        if self.names.is_empty() {
            return None;
        }
        let guess = |name: &String| Some(format!("`{}` for `{name}`", self.nearest(name)?));
        let guesses: Vec<String> = self.names.iter().filter_map(guess).collect();
        let mut note = String::from("What `ignored` lists had no effect.");
        if !guesses.is_empty() {
            note += &format!(" Did you mean {}?", guesses.join(", "));
        }
        if guesses.len() < self.names.len() {
            note += &format!(" Valid arguments: {}.", self.valid.join(", "));
        }
        Some(note)
    }

    fn nearest(&self, name: &str) -> Option<&'static str> {
        let name = name.to_lowercase();
        let similarity = |valid: &str| {
            let valid = valid.to_lowercase();
            let is_abbreviation = !name.is_empty() && valid.starts_with(&name);
            if is_abbreviation { 1.0 } else { strsim::jaro_winkler(&name, &valid) }
        };
        let by_meaning = SYNONYMS.iter().find(|(real, words)| {
            self.valid.contains(real) && words.iter().any(|word| name.contains(word))
        });
        by_meaning.map(|&(real, _)| real).or_else(|| {
            let close = self.valid.iter().filter(|valid| similarity(valid) >= MIN_SIMILARITY);
            close.max_by(|a, b| similarity(a).total_cmp(&similarity(b))).copied()
        })
    }
}
