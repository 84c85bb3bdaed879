//! Tells whether a text holds any of many others, whatever their ASCII case.
//!
//! A purged document gives megabytes of needles, for which an automaton would take gigabytes. Here
//! each costs a few hashes. At each place where one may start, a binary search finds the length of
//! the only needle that can fit, so no input makes the work quadratic.

use foldhash::HashSet;

/// Anything shorter turns up by chance.
const SHORTEST: usize = size_of::<u64>();
/// Hashes are polynomials modulo this prime.
const PRIME: u64 = (1 << 61) - 1;

pub struct Needles {
    /// In lower case and sorted. None starts with another, since the shorter says enough.
    needles: Vec<Vec<u8>>,
    /// The first bytes of each, which rule most places out at a glance.
    heads: HashSet<u64>,
    /// Length and hash of the starts through which the search reaches each needle. For one of 13
    /// bytes those have 8, 12 and 13.
    starts: HashSet<(usize, u64)>,
    /// Length and hash of each whole needle.
    wholes: HashSet<(usize, u64)>,
    /// The hashes' base to the powers 1, 2, 4 and so on, up to the longest needle's length.
    powers: Vec<u64>,
}

impl Needles {
    /// Those shorter than eight bytes are left out.
    pub fn new<'a>(needles: impl Iterator<Item = &'a str>) -> Self {
        let needles = needles.filter(|needle| needle.len() >= SHORTEST);
        let mut needles =
            Vec::from_iter(needles.map(|needle| needle.as_bytes().to_ascii_lowercase()));
        needles.sort_unstable();
        needles.dedup_by(|later, kept| later.starts_with(kept));

        let longest = needles.iter().map(Vec::len).max().unwrap_or(SHORTEST);
        let base = fastrand::u64(256..PRIME);
        let powers = std::iter::successors(Some(base), |&power| Some(multiply(power, power)));
        let (mut starts, mut wholes) = (HashSet::default(), HashSet::default());
        for needle in &needles {
            let (mut length, mut hash) = (0, 0);
            while length < needle.len() {
                let step = 1 << (needle.len() - length).ilog2();
                hash = needle[length..][..step]
                    .iter()
                    .fold(hash, |hash, &byte| extend(hash, base, byte));
                length += step;
                starts.insert((length, hash));
            }
            wholes.insert((length, hash));
        }
        Self {
            heads: needles.iter().filter_map(|needle| head(needle)).collect(),
            powers: powers.take(longest.ilog2() as usize + 1).collect(),
            needles,
            starts,
            wholes,
        }
    }

    pub fn are_in(&self, text: &str) -> bool {
        let text = text.as_bytes().to_ascii_lowercase();
        let may_start =
            |&at: &usize| head(&text[at..]).is_some_and(|head| self.heads.contains(&head));
        let mut hashes = None;
        (0..text.len()).filter(may_start).any(|at| {
            let hashes = hashes.get_or_insert_with(|| self.running_hashes(&text));
            let start = self.longest_start(&hashes[at..]);
            let fits = |needle: &Vec<u8>| needle[..].cmp(&text[at..at + start.0]);
            self.wholes.contains(&start) && self.needles.binary_search_by(fits).is_ok()
        })
    }

    /// The hash of what comes before each position.
    fn running_hashes(&self, text: &[u8]) -> Vec<u64> {
        let mut hashes = vec![0; text.len() + 1];
        for (at, &byte) in text.iter().enumerate() {
            hashes[at + 1] = extend(hashes[at], self.powers[0], byte);
        }
        hashes
    }

    /// Tries to go on by ever smaller powers of two. If a needle starts here, this ends at its
    /// length: a step beyond that would belong to a needle which starts with it.
    fn longest_start(&self, hashes: &[u64]) -> (usize, u64) {
        let (mut found, mut shifted) = ((0, 0), hashes[0]);
        for (bit, &power) in self.powers.iter().enumerate().rev() {
            let length = found.0 + (1 << bit);
            let Some(&through) = hashes.get(length) else { continue };
            let before = multiply(shifted, power);
            let start = (length, (through + PRIME - before) % PRIME);
            if self.starts.contains(&start) {
                (found, shifted) = (start, before);
            }
        }
        found
    }
}

fn head(text: &[u8]) -> Option<u64> {
    text.first_chunk().copied().map(u64::from_ne_bytes)
}

fn extend(hash: u64, base: u64, byte: u8) -> u64 {
    (multiply(hash, base) + u64::from(byte)) % PRIME
}

fn multiply(one: u64, other: u64) -> u64 {
    let product = u128::from(one) * u128::from(other);
    ((product >> 61) as u64 + (product as u64 & PRIME)) % PRIME
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_search() {
        let mut rng = fastrand::Rng::with_seed(1);
        // Few letters make needles that overlap, and that start with one another.
        let mut word = |most| -> String {
            (0..rng.usize(SHORTEST..most))
                .filter_map(|_| rng.choice(['a', 'a', 'a', 'a', 'A', 'A', 'b', 'é']))
                .collect()
        };
        let mut found = 0;
        for _ in 0..3000 {
            let (needles, text) = (Vec::from_iter((0..20).map(|_| word(40))), word(120));
            let expected =
                needles.iter().any(|it| text.to_lowercase().contains(&it.to_lowercase()));
            let actual = Needles::new(needles.iter().map(String::as_str)).are_in(&text);
            assert_eq!(actual, expected, "{needles:?} in {text}");
            found += usize::from(expected);
        }
        assert!((300..2700).contains(&found), "{found} tests only one answer");
    }

    /// Nothing is timed: were the work quadratic, this would run for many minutes.
    #[test]
    fn a_long_needle_is_told_from_a_text_that_almost_holds_it_everywhere() {
        let run = "a".repeat(200_000);
        let needles = Needles::new([format!("{run}b").as_str()].into_iter());
        assert!(!needles.are_in(&format!("{run}{run}c")));
        assert!(needles.are_in(&format!("{run}{run}B")));
    }
}
