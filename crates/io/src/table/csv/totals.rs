//! Recognises a row that sums up the others, as spreadsheets and reports add one.

use crate::error::{Error, Result, quote, refuse};
use crate::table::layout::is_named;

const LABELS: &str = "total totals subtotal grand_total sum mean average \
                      summe gesamt totaal totale somme suma";

/// Refuses a row that has such a label in a column that is not read.
pub(super) fn check_label(field: &[u8]) -> Result<()> {
    if field.first().is_some_and(u8::is_ascii_alphabetic) && is_named(field, LABELS) {
        refuse!("{} marks a row that sums up the others; remove or rename it", quote(field));
    }
    Ok(())
}

/// Finds such a row by its numbers, whatever its label.
pub(super) struct Sums<const N: usize> {
    sums: [f64; N],
    /// For each column, how many of its numbers are positive.
    positives: [u64; N],
    /// The line of the latest row, if that is the sum of those before it.
    suspect: Option<u64>,
}

impl<const N: usize> Sums<N> {
    pub(super) fn new() -> Self {
        Self { sums: [0.0; N], positives: [0; N], suspect: None }
    }

    #[inline]
    pub(super) fn add(&mut self, row: &[f64], line: u64) {
        let agrees = |(x, sum): (&f64, f64)| (x - sum).abs() <= 1e-6 * x.abs();
        // Small sums come about by chance: (1, 1, 0) after (1, 0, 0) and (0, 1, 0).
        let is_sum =
            row.iter().zip(self.sums).all(agrees) && self.positives.iter().any(|&count| count >= 3);
        self.suspect = is_sum.then_some(line);
        for (column, &x) in row.iter().enumerate() {
            self.sums[column] += x;
            self.positives[column] += u64::from(x > 0.0);
        }
    }

    pub(super) fn finish(&self) -> Result<()> {
        let cause = "the last row is the sum of the others; remove it, or move it up if it is data";
        self.suspect.map_or(Ok(()), |line| Err(Error::invalid(cause).at("line", line)))
    }
}
