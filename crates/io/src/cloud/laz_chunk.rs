//! The bytes of a LAZ chunk, which stop a decoder before it overflows the stack.
//!
//! The decoder of GPS times calls itself each time that the data switches to another sequence, and damaged data can
//! do so without end. It reads a byte at least every few hundred calls, so that is where it can be stopped.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

/// Sound data takes a few calls, and a small share of this.
const MOST_STACK: usize = 64 << 10;

pub(super) struct Chunk {
    bytes: Cursor<Vec<u8>>,
    /// Where the stack was when decoding began, if it is watched.
    base: Option<usize>,
}

impl Chunk {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes: Cursor::new(bytes), base: None }
    }

    /// From now on, a read fails if it comes from far below the caller.
    pub fn watch_stack(&mut self) {
        self.base = Some(stack_position());
    }

    pub fn has_more(&self) -> bool {
        self.bytes.position() < self.bytes.get_ref().len() as u64
    }
}

impl Read for Chunk {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.base.is_some_and(|base| base.abs_diff(stack_position()) > MOST_STACK) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.bytes.read(buffer)
    }
}

impl Seek for Chunk {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(position)
    }
}

fn stack_position() -> usize {
    let local = 0u8;
    std::ptr::from_ref(&local).addr()
}
