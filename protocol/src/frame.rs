//! Messages on the socket after the hello: a four-byte length, then bincode.

use std::io;

use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Room for the longest text in an imported file.
pub const MAX_FRAME: usize = 600 * 1024 * 1024;
const SMALL_FRAME: usize = 1024 * 1024;

pub async fn send(
    stream: &mut (impl AsyncWrite + Unpin),
    message: &impl Serialize,
) -> io::Result<()> {
    stream.write_all(&encode(message)?).await
}

pub async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let length = stream.read_u32_le().await? as usize;
    if length > MAX_FRAME {
        return Err(too_long());
    }
    // The buffer grows as bytes come, so a false length claims no memory.
    let mut body = Vec::with_capacity(length.min(SMALL_FRAME));
    if stream.take(length as u64).read_to_end(&mut body).await? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    decode(&body)
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = Vec::with_capacity(1024);
    frame.extend([0; 4]);
    bincode::serde::encode_into_std_write(message, &mut frame, bincode::config::standard())
        .map_err(invalid)?;
    let length = frame.len() - 4;
    if length > MAX_FRAME {
        return Err(too_long());
    }
    frame[..4].copy_from_slice(&(length as u32).to_le_bytes());
    Ok(frame)
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    // Bincode allocates a string's stated length before reading it, so the limit follows the frame.
    let config = bincode::config::standard();
    let decoded = if body.len() <= SMALL_FRAME {
        bincode::serde::decode_from_slice(body, config.with_limit::<{ 16 * SMALL_FRAME }>())
    } else {
        bincode::serde::decode_from_slice(body, config.with_limit::<{ 2 * MAX_FRAME }>())
    };
    match decoded.map_err(invalid)? {
        (message, used) if used == body.len() => Ok(message),
        _ => Err(invalid("bytes after the message")),
    }
}

fn too_long() -> io::Error {
    invalid(format!("a message is limited to {} MiB", MAX_FRAME >> 20))
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::wire::{Call, Caller, Request, Response};

    fn sample() -> Vec<u8> {
        let call = Call::Read { ids: vec!["abcd".into(), "語".into()] };
        encode(&Request { caller: Caller::default(), call }).unwrap().split_off(4)
    }

    #[test]
    fn a_false_length_or_a_tail_is_refused() {
        let huge_string = [253, 255, 255, 255, 255, 255, 255, 255, 127];
        assert!(decode::<String>(&huge_string).is_err());
        assert!(decode::<Request>(&sample()).is_ok());
        assert!(decode::<Request>(&[sample(), vec![0]].concat()).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_damaged_frame_is_refused_or_reads_as_a_message(
            damage in vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
            noise in vec(any::<u8>(), 0..64),
        ) {
            let mut body = sample();
            for (at, byte) in damage {
                *at.get_mut(&mut body) = byte;
            }
            if let Ok(request) = decode::<Request>(&body) {
                prop_assert!(decode::<Request>(&encode(&request).unwrap()[4..]).is_ok());
            }
            if let Ok(response) = decode::<Response>(&noise) {
                prop_assert!(encode(&response).unwrap().len() <= noise.len() + 4);
            }
        }
    }
}
