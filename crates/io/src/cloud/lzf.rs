//! LZF as a stream. The crates for it need the whole output in memory, at the size that a file claims.

use std::io::{self, BufReader, Read};

/// The farthest that a copy reaches back.
const HISTORY_BYTES: usize = 1 << 13;
const STEP_BYTES: usize = 1 << 16;

pub(super) struct Decoder<R> {
    source: BufReader<R>,
    /// The history, and then from `start`, what has not been handed out.
    output: Vec<u8>,
    start: usize,
}

impl<R: Read> Decoder<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source: BufReader::with_capacity(STEP_BYTES, source), output: Vec::new(), start: 0 }
    }

    fn byte(&mut self) -> io::Result<Option<usize>> {
        self.source.by_ref().bytes().next().transpose().map(|byte| byte.map(usize::from))
    }

    /// Decodes a literal run or a copy. `None` if the data is damaged.
    fn item(&mut self, control: usize) -> io::Result<Option<()>> {
        let end = self.output.len();
        let mut length = control >> 5;
        if length == 0 {
            let run =
                self.source.by_ref().take(control as u64 + 1).read_to_end(&mut self.output)?;
            return Ok((run > control).then_some(()));
        } else if length == 7 {
            length += self.byte()?.unwrap_or(0);
        }
        let distance = self.byte()?.map(|low| ((control & 31) << 8) + low + 1);
        let from = distance.and_then(|distance| end.checked_sub(distance));
        // A copy may overlap its own output.
        Ok(from
            .map(|from| (from..from + length + 2).for_each(|i| self.output.push(self.output[i]))))
    }
}

impl<R: Read> Read for Decoder<R> {
    /// Damaged data gives an early end, which the caller knows from the size that it expects.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.start == self.output.len() {
            self.output.drain(..self.start.saturating_sub(HISTORY_BYTES));
            self.start = self.output.len();
            while self.output.len() < STEP_BYTES
                && let Some(control) = self.byte()?
            {
                if self.item(control)?.is_none() {
                    io::copy(&mut self.source, &mut io::sink())?;
                }
            }
        }
        let count = (&self.output[self.start..]).read(buffer)?;
        self.start += count;
        Ok(count)
    }
}
