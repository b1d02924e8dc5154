//! Numbers and lists as bytes, under a version and a checksum.

use crate::world::rows::refuse;
use crate::{Error, ErrorKind};
use bytemuck::Pod;
use crc32fast::Hasher;
use lanecast_bvh::collections::huge_pages;
use lanecast_core::{error, memory};
use lanecast_dispatch::interrupt;
use std::io::Read;

const MAGIC: [u8; 8] = *b"LANECAST";
const VERSION: u32 = 3;
const CHECKSUM: u64 = size_of::<u32>() as u64;
/// So many bytes are summed while they are still in the cache.
const BLOCK: usize = 1 << 18;

/// Puts the bytes of numbers in little-endian order, or takes them out of it.
fn swap_if_big_endian<T>(bytes: &mut [u8]) {
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
}

pub(super) struct Writer<'a> {
    send: &'a mut dyn FnMut(&[u8]) -> Result<(), Error>,
    block: Vec<u8>,
    sum: Hasher,
}

impl Writer<'_> {
    /// Gives `send` the start, what `body` writes, and the end.
    pub fn run(
        send: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
        body: impl FnOnce(&mut Writer<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut out = Writer { send, block: MAGIC.to_vec(), sum: Hasher::new() };
        out.numbers(&[VERSION])?;
        body(&mut out)?;
        out.flush()?;
        (out.send)(&out.sum.finalize().to_le_bytes())
    }

    pub fn numbers<T: Pod>(&mut self, numbers: &[T]) -> Result<(), Error> {
        for bytes in bytemuck::cast_slice(numbers).chunks(BLOCK) {
            let start = self.block.len();
            memory::append(&mut self.block, bytes)?;
            swap_if_big_endian::<T>(&mut self.block[start..]);
            if self.block.len() >= BLOCK {
                self.flush()?;
            }
        }
        Ok(())
    }

    pub fn length(&mut self, length: usize) -> Result<(), Error> {
        self.numbers(&[length as u64])
    }

    pub fn list<T: Pod>(&mut self, numbers: &[T]) -> Result<(), Error> {
        self.length(numbers.len()).and_then(|()| self.numbers(numbers))
    }

    fn flush(&mut self) -> Result<(), Error> {
        interrupt::check()?;
        self.sum.update(&self.block);
        (self.send)(&self.block).map(|()| self.block.clear())
    }
}

pub(super) struct Reader<'a> {
    source: &'a mut dyn Read,
    /// How many bytes there are before the checksum.
    left: u64,
    sum: Hasher,
    /// Why the source gave no more.
    pub failure: Option<std::io::Error>,
}

impl<'a> Reader<'a> {
    /// For a source of `length` bytes.
    pub fn new(source: &'a mut dyn Read, length: u64) -> Self {
        Self { source, left: length.saturating_sub(CHECKSUM), sum: Hasher::new(), failure: None }
    }

    /// Reads the start, what `body` takes, and the end.
    pub fn run<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        match self.numbers::<u8, 8>().ok().filter(|start| *start == MAGIC).map(|_| self.number()) {
            Some(Ok(VERSION)) => {}
            Some(Ok(version @ VERSION..)) => {
                return refuse(format!(
                    "the scene was stored in version {version} of the format, and this lanecast reads up \
                     to {VERSION}; upgrade it"
                ));
            }
            _ => return refuse("it has no version".into()).map_err(damaged),
        }
        // Damage may show as any flaw of the body, so the checksum speaks first.
        let result = body(self);
        self.check_end().and(result).map_err(damaged)
    }

    fn check_end(&mut self) -> Result<(), Error> {
        let mut rest = memory::zeroed::<u8>(self.left.min(BLOCK as u64) as usize)?;
        while self.left > 0 {
            self.fill(&mut rest[..self.left.min(BLOCK as u64) as usize])?;
        }
        let sum = self.sum.clone().finalize();
        self.left = CHECKSUM;
        match self.number::<u32>()? == sum {
            true => Ok(()),
            false => refuse("its checksum does not match, so it was changed or cut short".into()),
        }
    }

    /// Whether only the checksum is left.
    pub fn is_at_end(&self) -> bool {
        self.left == 0
    }

    fn fill<T: Pod>(&mut self, numbers: &mut [T]) -> Result<(), Error> {
        for bytes in bytemuck::cast_slice_mut(numbers).chunks_mut(BLOCK) {
            self.left = self.left.checked_sub(bytes.len() as u64).ok_or_else(cut_short)?;
            if bytes.len() == BLOCK {
                interrupt::check()?;
            }
            self.source.read_exact(bytes).map_err(|failure| {
                self.failure = Some(failure);
                cut_short()
            })?;
            self.sum.update(bytes);
            swap_if_big_endian::<T>(bytes);
        }
        Ok(())
    }

    pub fn numbers<T: Pod, const N: usize>(&mut self) -> Result<[T; N], Error> {
        let mut numbers = [T::zeroed(); N];
        self.fill(&mut numbers).map(|()| numbers)
    }

    pub fn number<T: Pod>(&mut self) -> Result<T, Error> {
        self.numbers().map(|[number]| number)
    }

    /// That of a list whose entries take at least `size` bytes each.
    fn length(&mut self, size: usize) -> Result<usize, Error> {
        let length =
            Some(self.number::<u64>()?).filter(|&length| length <= self.left / size as u64);
        length.and_then(|length| length.try_into().ok()).ok_or_else(cut_short)
    }

    pub fn list<T: Pod>(&mut self) -> Result<Vec<T>, Error> {
        self.rows::<T, T>()
    }

    /// A list of numbers, as rows of them.
    pub fn rows<T: Pod, Row: Pod>(&mut self) -> Result<Vec<Row>, Error> {
        let length = self.length(size_of::<T>())?;
        let width = size_of::<Row>() / size_of::<T>();
        if !length.is_multiple_of(width) {
            return Err(cut_short());
        }
        let mut rows = huge_pages::zeroed(length / width)?;
        self.fill::<T>(bytemuck::cast_slice_mut(&mut rows)).map(|()| rows)
    }

    pub fn each<T>(&mut self, read: fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut all = Vec::new();
        (0..self.length(8)?).try_for_each(|_| memory::push(&mut all, read(self)?))?;
        Ok(all)
    }
}

fn cut_short() -> Error {
    error(ErrorKind::InvalidArgument, "it is cut short")
}

/// Reports a flaw in what was read as damage.
pub(super) fn damaged(cause: Error) -> Error {
    match cause.kind() {
        ErrorKind::OutOfMemory | ErrorKind::Unavailable => cause,
        _ => error(ErrorKind::InvalidArgument, format!("the stored scene is damaged: {cause}")),
    }
}
