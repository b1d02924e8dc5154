//! A stream, seen through a slice that moves along it.

use std::io::Read;

use crate::error::{Error, Result};
use crate::memory::Grow;

/// Small enough to stay in the cache between the read and the parser.
const STEP_BYTES: usize = 1 << 17;

/// What editors and writers leave at the end of a file.
const PADDING: &[u8] = b" \t\r\n\0\x1a";

pub(crate) struct Window {
    source: Box<dyn Read + Send>,
    bytes: Vec<u8>,
    start: usize,
    is_last: bool,
}

impl Window {
    pub(crate) fn new(source: impl Read + Send + 'static) -> Self {
        Self { source: Box::new(source), bytes: Vec::new(), start: 0, is_last: false }
    }

    /// What has been read from the stream, and not consumed.
    #[inline]
    pub(crate) fn rest(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// Whether the stream ends where [`rest`](Self::rest) does.
    pub(crate) fn is_last(&self) -> bool {
        self.is_last
    }

    #[inline]
    pub(crate) fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Reads more. The rest at least doubles, so parsing a long item again each time stays linear.
    pub(crate) fn extend(&mut self) -> Result<()> {
        self.bytes.drain(..std::mem::take(&mut self.start));
        let step = self.bytes.len().max(STEP_BYTES);
        self.bytes.make_room(step)?;
        let read = self.source.by_ref().take(step as u64).read_to_end(&mut self.bytes);
        self.is_last = read.map_err(Error::io)? < step;
        Ok(())
    }

    /// Reads until the rest has `count` bytes, or the stream ends.
    #[inline]
    pub(crate) fn fill(&mut self, count: usize) -> Result<()> {
        while self.rest().len() < count && !self.is_last {
            self.extend()?;
        }
        Ok(())
    }

    /// Consumes up to `most` whole rows. There are none only at the end of the stream.
    pub(crate) fn rows(&mut self, stride: usize, most: usize) -> Result<&[u8]> {
        self.fill(stride)?;
        let length = (self.rest().len() / stride).min(most) * stride;
        self.start += length;
        Ok(&self.bytes[self.start - length..self.start])
    }

    /// Consumes the stream, and returns how many bytes were left, unless they were all padding.
    pub(crate) fn surplus(&mut self) -> Result<Option<u64>> {
        let mut length = 0;
        let mut is_data = false;
        loop {
            self.fill(1)?;
            let rest = self.rest();
            if rest.is_empty() {
                return Ok(is_data.then_some(length));
            }
            length += rest.len() as u64;
            is_data = is_data || !is_padding(rest);
            self.consume(rest.len());
        }
    }
}

pub(crate) fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| PADDING.contains(byte))
}
