//! An acknowledged write survives a power cut. Killing a process cannot show this, because the
//! kernel keeps its unsynced writes, so these tests use a disk that drops them.

use std::{io, sync::Arc, thread};

use parking_lot::Mutex;
use protocol::{EntryId, Time};
use redb::{BackendError, StorageBackend};

use super::{Store, file::StoreFile, opening, wal::LOG_BYTES};
use crate::memory::{
    entry::{Entry, Kind},
    record::Record,
};

#[derive(Debug, Default)]
struct Platter {
    /// What a reader sees.
    cached: Vec<u8>,
    synced: Vec<u8>,
    unsynced: Vec<(usize, Vec<u8>)>,
}

#[derive(Clone, Debug)]
struct Disk(Arc<Mutex<Platter>>, Power);

/// How many more writes and syncs there is power for.
type Power = Arc<Mutex<usize>>;

impl Disk {
    fn holding(bytes: Vec<u8>, power: &Power) -> Self {
        let platter = Platter { cached: bytes.clone(), synced: bytes, unsynced: Vec::new() };
        Self(Arc::new(Mutex::new(platter)), power.clone())
    }

    fn powered(&self, work: impl FnOnce(&mut Platter)) -> Result<(), BackendError> {
        let (mut platter, mut power) = (self.0.lock(), self.1.lock());
        *power = power.checked_sub(1).ok_or(io::Error::other("no power"))?;
        work(&mut platter);
        Ok(())
    }

    /// What is there when the power returns: all that was synced, and any of the rest.
    fn remains(&self, rng: &mut fastrand::Rng) -> Vec<u8> {
        let platter = self.0.lock();
        let mut bytes = platter.synced.clone();
        bytes.resize(bytes.len().max(platter.cached.len()), 0);
        for (offset, data) in platter.unsynced.iter().filter(|_| rng.bool()) {
            bytes[*offset..][..data.len()].copy_from_slice(data);
        }
        bytes
    }
}

impl StorageBackend for Disk {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.lock().cached.len() as u64)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        out.copy_from_slice(&self.0.lock().cached[offset as usize..][..out.len()]);
        Ok(())
    }

    fn set_len(&self, length: u64) -> Result<(), BackendError> {
        self.powered(|platter| platter.cached.resize(length as usize, 0))
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.powered(|platter| {
            platter.synced.clone_from(&platter.cached);
            platter.unsynced.clear();
        })
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.powered(|platter| {
            platter.cached[offset as usize..][..data.len()].copy_from_slice(data);
            platter.unsynced.push((offset as usize, data.to_vec()));
        })
    }
}

#[test]
fn every_acknowledged_entry_survives_a_power_cut() {
    let mut acknowledged_in_all = 0;
    for seed in 0..30 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let power = Arc::new(Mutex::new(usize::MAX));
        let [disk, log] = [0, LOG_BYTES].map(|length| Disk::holding(vec![0; length], &power));
        let file = StoreFile::on_backend(disk.clone()).unwrap();
        file.wal.use_backend(log.clone());
        let store = Store::start(opening::by_reading(file).unwrap(), Vec::new(), None).unwrap();
        *power.lock() = rng.usize(..200);

        let write_until_refused = || {
            let store_one = |&id: &EntryId| {
                let text = "words ".repeat(60);
                let entry = Entry { text, ..Entry::new(id, Kind::Decision, Time::now()) };
                store.insert(vec![Record::new(entry)]).wait().is_ok()
            };
            std::iter::repeat_with(EntryId::random).take_while(store_one).collect::<Vec<_>>()
        };
        let acknowledged: Vec<EntryId> = thread::scope(|scope| {
            let writers = [(); 3].map(|()| scope.spawn(write_until_refused));
            writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
        });

        let restored = Disk::holding(disk.remains(&mut rng), &Arc::new(Mutex::new(usize::MAX)));
        let mut opened = opening::by_reading(StoreFile::on_backend(restored).unwrap()).unwrap();
        opened.add_missing(&log.remains(&mut rng));
        assert!(acknowledged.iter().all(|&id| opened.catalog.get(id).is_some()), "seed {seed}");
        acknowledged_in_all += acknowledged.len();
    }
    assert!(acknowledged_in_all > 100);
}
