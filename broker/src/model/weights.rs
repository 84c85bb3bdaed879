//! Reads a safetensors file: eight bytes of length, a JSON table of tensors, and their values.
//!
//! The file is copied and not mapped, because a mapped file that someone cuts short kills the
//! process. The table of word vectors, a third to four fifths of the file, stays on disk. So the
//! `safetensors` crate parses and validates the table alone: its own reader wants the whole file.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    ops::Range,
};

use anyhow::{Context, Result, ensure};
use memmap2::MmapMut;
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

/// A real table takes tens of kilobytes. Any other file's first bytes give a huge length.
const LARGEST_TABLE: u64 = 16 << 20;

/// Where a tensor lies in the [`Weights`].
pub type Tensor = Range<usize>;

/// One mapping of its own, so that dropping it gives all of it back to the system.
pub struct Weights(MmapMut);

pub struct Reader<'a> {
    file: &'a File,
    table: Metadata,
    /// Where the table ends in the file, and its offsets count from.
    data_start: u64,
    memory: MmapMut,
    used: usize,
}

impl<'a> Reader<'a> {
    pub fn new(mut file: &'a File) -> Result<Self> {
        let size = file.metadata()?.len();
        let mut length = [0; 8];
        file.read_exact(&mut length).context("it is not a safetensors file")?;
        let length = u64::from_le_bytes(length);
        ensure!(length <= LARGEST_TABLE, "it is not a safetensors file");
        let mut table = vec![0; length as usize];
        file.read_exact(&mut table).context("it is cut off")?;
        let table: Metadata =
            serde_json::from_slice(&table).context("its table of tensors is damaged")?;
        let data_start = 8 + length;
        ensure!(table.data_len() as u64 <= size.saturating_sub(data_start), "it is cut off");
        // Pages that are never written cost nothing.
        let memory = MmapMut::map_anon(size.try_into()?)?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { file, table, data_start, memory, used: 0 })
    }

    pub fn read(&mut self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let place = self.locate(name, shape)?;
        let tensor = self.used..self.used + (place.end - place.start) as usize;
        let room = self.memory.get_mut(tensor.clone()).context("its tensors overlap")?;
        read_at(self.file, place.start, room)?;
        self.used = tensor.end;
        Ok(tensor)
    }

    /// Where in the file the tensor is.
    pub fn locate(&self, name: &str, shape: &[usize]) -> Result<Range<u64>> {
        // A model saved together with a task's head has this prefix.
        let info = self.table.info(name).or_else(|| self.table.info(&format!("bert.{name}")));
        let TensorInfo { dtype, shape: found, data_offsets: (start, end) } =
            info.with_context(|| format!("it lacks the tensor {name}"))?;
        ensure!(*dtype == Dtype::F32, "it holds \"{dtype}\" numbers, and only F32 is supported");
        ensure!(found == shape, "{name} does not have the size that config.json gives");
        Ok(self.data_start + *start as u64..self.data_start + *end as u64)
    }

    pub fn finish(self) -> Weights {
        Weights(self.memory)
    }
}

impl Weights {
    pub fn get(&self, tensor: &Tensor) -> &[f32] {
        bytemuck::cast_slice(&self.0[tensor.clone()])
    }
}

pub fn read_at(mut file: &File, offset: u64, buffer: &mut [u8]) -> std::io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}
