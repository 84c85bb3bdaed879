//! What a model's files do not say: how to address it, and how far to trust its scores.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    pub query_prefix: &'static str,
    pub passage_prefix: &'static str,
    /// The most tokens to encode at once.
    pub passage_tokens: usize,
    /// The share of meaning in a fused score. Words have the rest.
    pub weight: f32,
    /// The least similarity at which an entry is worth showing on meaning alone.
    pub floor: f32,
}

/// The models that were measured, with the SHA-256 of their weights.
const PUBLISHED: [(&str, &str); 3] = [
    ("intfloat/e5-small-v2", "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1"),
    (
        "sentence-transformers/all-MiniLM-L6-v2",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
];

const E5: Recipe = Recipe {
    query_prefix: "query: ",
    passage_prefix: "passage: ",
    passage_tokens: 256,
    weight: 0.8,
    floor: 0.22,
};

const SENTENCE_TRANSFORMER: Recipe =
    Recipe { query_prefix: "", passage_prefix: "", passage_tokens: 128, weight: 0.5, floor: 0.15 };

impl Recipe {
    pub fn of(name: &str) -> Self {
        let is_e5 = name.split(['/', '-', '_']).any(|part| part.eq_ignore_ascii_case("e5"));
        if is_e5 { E5 } else { SENTENCE_TRANSFORMER }
    }
}

pub fn published_digest(name: &str) -> Option<&'static str> {
    PUBLISHED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, digest)| digest)
}

pub fn published_name(digest: &str) -> Option<&'static str> {
    PUBLISHED.iter().find(|(_, known)| *known == digest).map(|&(name, _)| name)
}
