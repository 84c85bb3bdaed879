//! The first line that each side sends. It is JSON and frozen, so that any two releases can tell
//! which is newer before they trust each other's bincode. Fields may be added, never changed.

use std::{cmp::Ordering, io};

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Rises with every change to the types in [`crate::wire`].
pub const WIRE: u32 = 17;
const PRODUCT: &str = "thinking-partner";
const MAX_LINE: u64 = 4096;

/// In one piece, so that `strings` can tell which release a binary is.
static RELEASE_MARK: &str = concat!("thinking-partner release ", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub product: String,
    pub version: String,
    pub wire: u32,
    pub pid: u32,
    /// From a client: asks the broker to finish its work and leave, whatever its release.
    #[serde(default)]
    pub stop: bool,
}

pub fn version() -> &'static str {
    std::hint::black_box(RELEASE_MARK).rsplit(' ').next().unwrap_or_default()
}

impl Hello {
    pub fn ours() -> Self {
        let (product, version) = (PRODUCT.to_owned(), version().to_owned());
        Self { product, version, wire: WIRE, pid: std::process::id(), stop: false }
    }

    /// Orders two releases by age.
    pub fn compare(&self, other: &Self) -> Ordering {
        let rank = |hello: &Self| {
            let numbers =
                hello.version.split(['.', '-', '+']).map_while(|part| part.parse::<u64>().ok());
            (hello.wire, numbers.collect::<Vec<_>>())
        };
        rank(self).cmp(&rank(other))
    }

    pub async fn send(&self, stream: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        stream.write_all(&line).await
    }

    pub async fn receive(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Self> {
        let mut line = Vec::new();
        if stream.take(MAX_LINE).read_until(b'\n', &mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Self::parse(&line).ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "not a hello"))
    }

    fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok().filter(|hello: &Self| hello.product == PRODUCT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hello_is_frozen_and_tolerates_new_fields() {
        let line =
            r#"{"product":"thinking-partner","version":"0.10.0","wire":1,"pid":7,"stop":false}"#;
        let hello = Hello::parse(line.replace('}', r#","later":[]}"#).as_bytes()).unwrap();
        assert_eq!(serde_json::to_string(&hello).unwrap(), line);
        let older = Hello { version: "0.9.3".into(), ..hello.clone() };
        assert_eq!(hello.compare(&older), Ordering::Greater);
        assert_eq!(Hello::parse(line.replace("thinking", "other").as_bytes()), None);
    }
}
