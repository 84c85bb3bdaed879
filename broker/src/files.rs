//! Reading text as people save it, and replacing a file so that a crash leaves the old or the new.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// Replaces `path` durably. Links that lead to it and its mode survive; a new file is private.
/// A device or a pipe is written to, and stays what it is.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        return fs::write(path, contents);
    }
    let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let directory = target.parent().filter(|parent| *parent != Path::new(""));
    let directory = directory.unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".partial-").tempfile_in(directory)?;
    file.write_all(contents)?;
    if let Ok(old) = fs::metadata(&target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&target)?;
    protocol::os::sync_dir(directory)
}

/// Decodes UTF-8 or UTF-16, and drops a byte order mark.
pub fn decode(mut bytes: Vec<u8>) -> io::Result<String> {
    let invalid = |cause: String| {
        io::Error::new(io::ErrorKind::InvalidData, format!("{cause}; save the file as UTF-8"))
    };
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        // Without a mark, the zero half of an ASCII character gives UTF-16 away.
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => u16::from_be_bytes,
        _ => {
            if bytes.starts_with("\u{feff}".as_bytes()) {
                bytes.drain(..3);
            }
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
                invalid(format!("line {line} is not UTF-8"))
            });
        }
    };
    let (pairs, rest) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    let text = String::from_utf16(units.strip_prefix(&[0xfeff]).unwrap_or(&units));
    text.ok().filter(|_| rest.is_empty()).ok_or_else(|| invalid("it is not valid UTF-16".into()))
}
