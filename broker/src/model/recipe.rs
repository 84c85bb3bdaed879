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

/// A model that was measured.
struct Published {
    name: &'static str,
    /// The commit to download, since a model's main branch can get other weights.
    revision: &'static str,
    /// The SHA-256 of its weights.
    digest: &'static str,
}

const PUBLISHED: [Published; 3] = [
    Published {
        name: "intfloat/e5-small-v2",
        revision: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        digest: "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
    },
    Published {
        name: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        digest: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
    Published {
        name: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        digest: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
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

pub fn revision(name: &str) -> &'static str {
    published(name).map_or("main", |model| model.revision)
}

pub fn published_digest(name: &str) -> Option<&'static str> {
    published(name).map(|model| model.digest)
}

pub fn published_name(digest: &str) -> Option<&'static str> {
    PUBLISHED.iter().find(|model| model.digest == digest).map(|model| model.name)
}

fn published(name: &str) -> Option<&'static Published> {
    PUBLISHED.iter().find(|model| model.name.eq_ignore_ascii_case(name))
}
