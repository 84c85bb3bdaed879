//! The file of vectors: a cache, with a row of fixed size for each passage of each entry.
//!
//! A search reads the file through, so the vectors take none of the broker's own memory. Each row
//! is sealed for its model, and whatever fails its seal is erased and embedded again.

use std::{
    fs::{File, OpenOptions},
    hash::BuildHasher,
    io::{self, BufReader, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

use bytemuck::{Pod, Zeroable};
use foldhash::{HashMap, quality::FixedState};
use protocol::EntryId;

/// Changes when the same model and text would give other vectors.
const VERSION: u32 = 1;
const HEAD: usize = size_of::<Head>();

pub struct Vectors {
    file: File,
    width: usize,
    sealer: FixedState,
    rows: usize,
    held: HashMap<EntryId, Held>,
}

struct Held {
    rows: Range<usize>,
    fingerprint: u64,
}

/// Starts a row. One signed byte for each of the vector's numbers follows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    seal: u64,
    /// Of the entry's text.
    fingerprint: u64,
    /// What the bytes are multiplied by. Zero marks an entry that has no vector.
    scale: f32,
    /// Which of how many passages this is.
    part: u8,
    parts: u8,
    /// Padded with spaces.
    id: [u8; 26],
}

impl Vectors {
    pub fn open(path: &Path, model: &str, width: usize) -> io::Result<Self> {
        let file =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
        let rows = (file.metadata()?.len() / (HEAD + width) as u64) as usize;
        let sealer = FixedState::with_seed(hash((VERSION, model)));
        let mut vectors = Self { file, width, sealer, rows, held: HashMap::default() };
        let (mut held, mut run) = (HashMap::default(), None);
        let mut unused = vec![false; rows];
        vectors.scan(|index, head, row| {
            unused[index] = row.iter().any(|&byte| byte != 0);
            let is_sealed = head.seal == vectors.seal(row);
            let start = index.checked_sub(head.part.into());
            let continues = head.part == 0 || run == start;
            run = if is_sealed && continues { start } else { None };
            if let (Some(start), Some(id)) = (run, head.id())
                && index + 1 == start + usize::from(head.parts)
            {
                held.insert(id, Held { rows: start..index + 1, fingerprint: head.fingerprint });
            }
        })?;
        held.values().for_each(|held: &Held| unused[held.rows.clone()].fill(false));
        vectors.rows = held.values().map(|held| held.rows.end).max().unwrap_or(0);
        vectors.held = held;
        vectors.file.set_len(vectors.offset(vectors.rows))?;
        vectors.erase((0..vectors.rows).filter(|&index| unused[index]).collect())?;
        Ok(vectors)
    }

    pub fn entries(&self) -> usize {
        self.held.len()
    }

    /// The fingerprint of the text that was embedded for `id`.
    pub fn fingerprint(&self, id: EntryId) -> Option<u64> {
        self.held.get(&id).map(|held| held.fingerprint)
    }

    pub fn ids(&self) -> impl Iterator<Item = EntryId> {
        self.held.keys().copied()
    }

    /// With no vectors, it records that the entry has none.
    pub fn add(&mut self, id: EntryId, fingerprint: u64, vectors: &[Vec<f32>]) -> io::Result<()> {
        let none = [vec![0.0; self.width]];
        let vectors = if vectors.is_empty() { &none } else { vectors };
        let parts = u8::try_from(vectors.len()).map_err(io::Error::other)?;
        let id_bytes = format!("{:<26}", id.to_string()).into_bytes();
        let id_bytes = id_bytes.as_slice().try_into().map_err(io::Error::other)?;
        let mut bytes = Vec::new();
        for (vector, part) in vectors.iter().zip(0..parts) {
            let (scale, numbers) = quantise(vector, i8::MAX.into());
            let head = Head { seal: 0, fingerprint, scale, part, parts, id: id_bytes };
            let mut row = bytemuck::bytes_of(&head).to_vec();
            row.extend(numbers.iter().map(|&number| number as u8));
            let seal = self.seal(&row);
            row[..size_of::<u64>()].copy_from_slice(&seal.to_ne_bytes());
            bytes.extend(row);
        }
        self.write(self.rows, &bytes)?;
        let rows = self.rows..self.rows + vectors.len();
        self.rows = rows.end;
        self.held.insert(id, Held { rows, fingerprint });
        Ok(())
    }

    /// Overwrites their vectors on disk.
    pub fn remove(&mut self, ids: &[EntryId]) -> io::Result<()> {
        let rows = ids.iter().filter_map(|id| self.held.remove(id)).flat_map(|held| held.rows);
        let rows = rows.collect();
        self.erase(rows)
    }

    /// The similarity of `query` to the nearest passage of each entry that has a vector.
    pub fn similarities(&self, query: &[f32]) -> io::Result<HashMap<EntryId, f32>> {
        // The largest numbers whose sum of products cannot overflow.
        let limit = (i32::MAX as usize / 128 / self.width.max(1)).min(i16::MAX as usize);
        let (scale, query) = quantise(query, limit as f32);
        let mut by_row = Vec::with_capacity(self.rows);
        self.scan(|_, head, row| {
            let products = row[HEAD..].iter().zip(&query);
            let sum: i32 = products.map(|(&a, &b)| i32::from(a as i8) * i32::from(b)).sum();
            by_row.push((head.scale > 0.0).then_some(sum as f32 * head.scale * scale));
        })?;
        let nearest =
            |held: &Held| by_row[held.rows.clone()].iter().flatten().copied().reduce(f32::max);
        let mut similarities = HashMap::with_capacity_and_hasher(self.held.len(), <_>::default());
        similarities.extend(self.held.iter().filter_map(|(&id, held)| Some((id, nearest(held)?))));
        Ok(similarities)
    }

    fn scan(&self, mut visit: impl FnMut(usize, Head, &[u8])) -> io::Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, &self.file);
        reader.rewind()?;
        let mut row = vec![0; HEAD + self.width];
        for index in 0..self.rows {
            reader.read_exact(&mut row)?;
            visit(index, bytemuck::pod_read_unaligned(&row[..HEAD]), &row);
        }
        Ok(())
    }

    fn erase(&mut self, rows: Vec<usize>) -> io::Result<()> {
        let blank = vec![0; HEAD + self.width];
        rows.iter().try_for_each(|&row| self.write(row, &blank))?;
        if rows.is_empty() { Ok(()) } else { self.file.sync_data() }
    }

    fn write(&mut self, row: usize, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.offset(row)))?;
        self.file.write_all(bytes)
    }

    fn offset(&self, row: usize) -> u64 {
        row as u64 * (HEAD + self.width) as u64
    }

    fn seal(&self, row: &[u8]) -> u64 {
        self.sealer.hash_one(&row[size_of::<u64>()..])
    }
}

impl Head {
    fn id(&self) -> Option<EntryId> {
        str::from_utf8(self.id.trim_ascii()).ok()?.parse().ok()
    }
}

/// Should a new release hash differently, the cache is merely rebuilt.
pub fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Whole numbers up to `limit`, and the scale that turns them back.
fn quantise(vector: &[f32], limit: f32) -> (f32, Vec<i16>) {
    let scale = vector.iter().map(|value| value.abs()).fold(0.0, f32::max) / limit;
    (scale, vector.iter().map(|value| (value / scale).round() as i16).collect())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn damage_anywhere_loses_only_the_entry_that_it_hits() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("vectors");
        let ids = ["a", "b", "c"].map(|name| EntryId::derive(&[name]));
        let mut vectors = Vectors::open(&path, "model", 2).unwrap();
        vectors.add(ids[0], 1, &[vec![0.6, 0.8]]).unwrap();
        vectors.add(ids[1], 2, &[vec![0.0, 1.0], vec![1.0, 0.0], vec![-1.0, 0.0]]).unwrap();
        vectors.add(ids[2], 3, &[]).unwrap();
        let near = vectors.similarities(&[1.0, 0.0]).unwrap();
        assert!((near[&ids[0]] - 0.6).abs() < 0.01 && near[&ids[1]] > 0.99 && near.len() == 2);

        let whole = fs::read(&path).unwrap();
        let owner = |at: usize| ids[[0, 1, 1, 1, 2][at / (HEAD + 2)]];
        for at in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[at] ^= 1;
            fs::write(&path, damaged).unwrap();
            let reopened = Vectors::open(&path, "model", 2).unwrap();
            assert_eq!((reopened.entries(), reopened.fingerprint(owner(at))), (2, None), "at {at}");
        }
        fs::write(&path, &whole).unwrap();
        assert_eq!(Vectors::open(&path, "another model", 2).unwrap().entries(), 0);
        assert_eq!(fs::read(&path).unwrap(), b"");
    }
}
