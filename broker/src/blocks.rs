//! The layout of the caches that one broker leaves for the next: blocks of bytes, each after its
//! length and its checksum. Only the program that wrote them reads them, so it is free to change.

use std::io::{Read, Write};

use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};

/// A damaged length must not claim more memory than this before the file runs out.
const MOST_RESERVED: u32 = 256 << 20;

pub fn write(file: &mut impl Write, bytes: &[u8]) -> Result<()> {
    let header = [u32::try_from(bytes.len())?, crc32fast::hash(bytes)].map(u32::to_le_bytes);
    file.write_all(header.as_flattened())?;
    Ok(file.write_all(bytes)?)
}

pub fn write_value(file: &mut impl Write, value: &impl Serialize) -> Result<()> {
    write(file, &bincode::serde::encode_to_vec(value, bincode::config::standard())?)
}

/// `None` when the block is cut short or damaged.
pub fn read(file: &mut impl Read) -> Option<Vec<u8>> {
    let mut number = || {
        let mut bytes = [0; 4];
        file.read_exact(&mut bytes).ok().map(|()| u32::from_le_bytes(bytes))
    };
    let (length, checksum) = (number()?, number()?);
    let mut bytes = Vec::with_capacity(length.min(MOST_RESERVED) as usize);
    file.take(length.into()).read_to_end(&mut bytes).ok()?;
    (crc32fast::hash(&bytes) == checksum).then_some(bytes)
}

pub fn read_value<T: DeserializeOwned>(file: &mut impl Read) -> Option<T> {
    decode(&read(file)?)
}

/// The value in a block that [`write_value`] wrote.
pub fn decode<T: DeserializeOwned>(block: &[u8]) -> Option<T> {
    Some(bincode::serde::decode_from_slice(block, bincode::config::standard()).ok()?.0)
}
