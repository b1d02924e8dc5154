//! One open file with many readers.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// A position in a file. Each reader has its own, which clones of a `File` do not.
pub(super) struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
    pub length: u64,
}

impl SharedFile {
    /// A pipe is copied to a temporary file, since some formats are not read in order.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            let mut pipe = std::mem::replace(&mut file, tempfile::tempfile()?);
            io::copy(&mut pipe, &mut file)?;
        }
        let length = file.metadata()?.len();
        Ok(Self { file: Arc::new(Mutex::new(file)), position: 0, length })
    }

    /// Another reader, which starts at `position`.
    pub(super) fn at(&self, position: u64) -> Self {
        Self { file: self.file.clone(), position: position.min(self.length), length: self.length }
    }

    /// The bytes at `position`, or `None` if the file ends before they do.
    pub(super) fn array<const N: usize>(&self, position: u64) -> io::Result<Option<[u8; N]>> {
        if self.length.saturating_sub(position) < N as u64 {
            return Ok(None);
        }
        let mut bytes = [0; N];
        self.at(position).read_exact(&mut bytes).map(|()| Some(bytes))
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.length.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
