//! Ids of entries and projects. Their text form is stored on disk and must not change.

use std::{fmt, num::NonZeroU128, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

/// Crockford's base 32. It ascends, so ids sort the same as text and as numbers.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// By byte, the reverse of the alphabet.
const DIGITS: [Option<u8>; 256] = {
    let (mut digits, mut digit) = ([None; 256], 0);
    while digit < ALPHABET.len() {
        digits[ALPHABET[digit] as usize] = Some(digit as u8);
        digit += 1;
    }
    digits
};
const FULL_LENGTH: usize = 25;
const BITS: usize = 5 * FULL_LENGTH;
/// Set in every id in memory, so that an optional id takes no more room than an id.
const MARK: NonZeroU128 = NonZeroU128::new(1 << BITS).unwrap();
/// Fifty bits: among 100,000 entries, two share a short form once in 200,000 stores.
const SHORT_LENGTH: usize = 10;
const SHORTEST_PREFIX: usize = 4;

#[derive(Debug, thiserror::Error)]
#[error("an id is {FULL_LENGTH} characters of base 32")]
pub struct MalformedId;

macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        // Aligned to 16 bytes, an id would pad each link and each row of the catalog.
        #[repr(Rust, packed(8))]
        pub struct $name(NonZeroU128);

        impl $name {
            fn from_bits(bits: u128) -> Self {
                Self(MARK | bits)
            }

            pub fn bits(self) -> u128 {
                self.0.get() & !MARK.get()
            }

            /// The id that follows from `parts` alone, the same on every machine.
            pub fn derive(parts: &[&str]) -> Self {
                Self::from_bits(digest(parts))
            }

            /// The form that people and models see.
            pub fn short(self) -> String {
                encode(self.bits(), SHORT_LENGTH)
            }

            /// Every id that starts with `prefix`, if that could be the start of an id.
            pub fn starting_with(prefix: &str) -> Option<RangeInclusive<Self>> {
                let (first, last) = prefix_bounds(prefix)?;
                Some(Self::from_bits(first)..=Self::from_bits(last))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&encode(self.bits(), FULL_LENGTH))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.short())
            }
        }

        impl FromStr for $name {
            type Err = MalformedId;

            fn from_str(text: &str) -> Result<Self, MalformedId> {
                if text.len() != FULL_LENGTH {
                    return Err(MalformedId);
                }
                prefix_bounds(text).map(|(id, _)| Self::from_bits(id)).ok_or(MalformedId)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    serializer.serialize_u128(self.bits())
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    return parse_str(deserializer);
                }
                let id = Some(u128::deserialize(deserializer)?).filter(|id| id >> BITS == 0);
                id.map(Self::from_bits).ok_or_else(|| de::Error::custom(MalformedId))
            }
        }
    };
}

id_type! {
    /// Names one entry on every machine, for ever.
    EntryId
}

id_type! {
    /// Follows from a project's identity: its remote, its path or its name.
    ProjectId
}

impl EntryId {
    pub fn random() -> Self {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
        Self::from_bits(from_bytes(bytes))
    }
}

/// Deserialises a string through `FromStr`, without allocating.
pub(crate) fn parse_str<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: fmt::Display>,
{
    struct Parse<T>(std::marker::PhantomData<T>);

    impl<T: FromStr<Err: fmt::Display>> de::Visitor<'_> for Parse<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }

    deserializer.deserialize_str(Parse(std::marker::PhantomData))
}

fn digest(parts: &[&str]) -> u128 {
    let mut hash = Sha256::new();
    for part in parts {
        // The length keeps ["ab", "c"] apart from ["a", "bc"].
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    let digest = hash.finalize();
    from_bytes(std::array::from_fn(|i| digest[i]))
}

fn from_bytes(bytes: [u8; 16]) -> u128 {
    u128::from_be_bytes(bytes) >> (128 - BITS)
}

fn encode(id: u128, length: usize) -> String {
    let digit = |place: usize| (id >> (5 * (FULL_LENGTH - 1 - place))) as usize & 31;
    (0..length).map(|place| char::from(ALPHABET[digit(place)])).collect()
}

fn prefix_bounds(prefix: &str) -> Option<(u128, u128)> {
    if !(SHORTEST_PREFIX..=FULL_LENGTH).contains(&prefix.len()) {
        return None;
    }
    let head = prefix.bytes().try_fold(0u128, |head, byte| {
        let digit = DIGITS[usize::from(byte.to_ascii_lowercase())]?;
        Some(head << 5 | u128::from(digit))
    })?;
    let free_bits = 5 * (FULL_LENGTH - prefix.len());
    Some((head << free_bits, (head << free_bits) | ((1 << free_bits) - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_full_form_round_trips_and_the_short_form_finds_it() {
        let id = EntryId::random();
        assert_eq!(id.to_string().parse::<EntryId>().unwrap(), id);
        assert!(EntryId::starting_with(&id.short().to_uppercase()).unwrap().contains(&id));
        assert!(id.short().parse::<EntryId>().is_err());
    }

    #[test]
    fn derived_ids_never_change() {
        assert_eq!(EntryId::derive(&["a", "b"]).to_string(), "7jenj425qj47dyeg76dvzc2wd");
        assert_ne!(EntryId::derive(&["ab", ""]), EntryId::derive(&["a", "b"]));
    }
}
