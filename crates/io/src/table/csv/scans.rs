//! The lines of a PTS file that count the points of each scan.

use crate::error::{Error, Result};
use crate::memory::Grow;
use crate::number::parse_integer;

#[derive(Clone, Copy)]
struct Count {
    line: u64,
    points: u64,
}

/// Checks the rows against the counts. A file whose first row has no count above it has none.
#[derive(Default)]
pub(super) struct Scans {
    /// The counts since the last row.
    pending: Vec<Count>,
    current: Option<Count>,
    rows: u64,
}

impl Scans {
    /// Takes a line if it is a count.
    pub(super) fn takes(&mut self, number: u64, line: &[u8]) -> Result<bool> {
        // A spreadsheet fills the row up with empty cells.
        let is_filler = |byte: &&u8| b" \t,;".contains(byte);
        let end = line.len() - line.iter().rev().take_while(is_filler).count();
        match parse_integer(line[..end].trim_ascii_start()) {
            Some(points @ 0..) if self.current.is_some() || self.rows == 0 => {
                self.pending.try_push(Count { line: number, points: points as u64 }).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Counts a row, and returns whether it begins a scan.
    pub(super) fn add_row(&mut self) -> Result<bool> {
        let is_first = !self.pending.is_empty();
        if is_first {
            self.start_pending()?;
        }
        self.rows += 1;
        Ok(is_first)
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.start_pending().and_then(|()| self.check())
    }

    fn start_pending(&mut self) -> Result<()> {
        for count in std::mem::take(&mut self.pending) {
            self.check()?;
            self.current = Some(count);
            self.rows = 0;
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        match self.current {
            Some(Count { line, points }) if points != self.rows => {
                let cause = format!("this counts {points} points, and {} follow it", self.rows);
                Err(Error::invalid(cause).at("line", line))
            }
            _ => Ok(()),
        }
    }
}
