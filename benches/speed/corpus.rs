//! Made-up notes of about 350 bytes, whose words follow Zipf's law as real ones do.

const VOCABULARY: f64 = 20_000.0;
/// Each note has one marker, so a search for one matches 1% of them.
const MARKERS: usize = 100;
/// How many files the checkout has.
pub const FILES: usize = 200;
const SYLLABLES: [&str; 20] = [
    "ba", "ko", "di", "fu", "ga", "ho", "ju", "ka", "lo", "mi", "nu", "pa", "qui", "ro", "ta",
    "vu", "wo", "xa", "yo", "zu",
];

pub struct Corpus(fastrand::Rng);

pub struct Note {
    pub name: String,
    pub topic: String,
    pub text: String,
    pub reasoning: String,
    pub alternative: String,
    pub cues: [String; 3],
    pub file: String,
}

impl Corpus {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn note(&mut self) -> Note {
        Note {
            name: format!("note-{:x}", self.0.u64(..)),
            topic: format!("topic {}", word(self.0.usize(..40))),
            text: format!("Use {} for {}", self.words(4), self.words(5)),
            reasoning: format!(
                "The {} is {} and not {}",
                self.words(14),
                self.marker(),
                self.words(14)
            ),
            alternative: self.words(3),
            cues: [(); 3].map(|()| self.words(1)),
            file: file(self.0.usize(..FILES)),
        }
    }

    pub fn marker(&mut self) -> String {
        format!("mark{}x", word(self.0.usize(..MARKERS)))
    }

    /// The commonest ranks are left out: in real text they are stop words.
    fn words(&mut self, count: usize) -> String {
        let rank = |rng: &mut fastrand::Rng| (20.0 * (VOCABULARY / 20.0).powf(rng.f64())) as usize;
        (0..count).map(|_| word(rank(&mut self.0))).collect::<Vec<_>>().join(" ")
    }
}

pub fn file(number: usize) -> String {
    format!("src/{}/{}.rs", word(number % 10), word(number))
}

fn word(rank: usize) -> String {
    let digits = std::iter::successors(Some(rank), |rest| {
        Some(rest / SYLLABLES.len()).filter(|&rest| rest > 0)
    });
    digits.map(|rest| SYLLABLES[rest % SYLLABLES.len()]).chain(["n"]).collect()
}
