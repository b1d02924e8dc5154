//! Recognises a row that sums up the others, as spreadsheets and reports add one.

use crate::error::{Error, Result, quote, refuse};
use crate::table::layout::is_named;

const LABELS: &str = "total totals subtotal grand_total sum mean average \
                      summe gesamt totaal totale somme suma";

#[derive(Default)]
pub(super) struct Totals {
    /// For each column, its sum and how many of its numbers are positive.
    columns: Vec<(f64, u64)>,
    rows: f64,
    /// A label that an ordinary row had is only a name.
    labels_are_names: bool,
    /// The line of the latest row, if that is the sum of those before it.
    suspect: Option<u64>,
}

impl Totals {
    /// Takes a row, and its fields that are not read.
    pub(super) fn add<'a>(
        &mut self,
        row: &[f64],
        mut others: impl Iterator<Item = &'a [u8]>,
        line: u64,
    ) -> Result<()> {
        self.columns.resize(row.len(), (0.0, 0));
        let mut cells = row.iter().zip(&self.columns).map(|(&x, &(sum, _))| (x, sum));
        // Small sums come about by chance: (1, 1, 0) after (1, 0, 0) and (0, 1, 0).
        let is_sum = cells.clone().all(|(x, sum)| (x - sum).abs() <= 1e-6 * x.abs())
            && self.columns.iter().any(|&(_, positives)| positives >= 3);
        self.suspect = is_sum.then_some(line);
        let is_total = |(x, sum): (f64, f64)| {
            let is_mean = |k: f64| (x - (sum / self.rows * k).round() / k).abs() < 1e-5;
            (x - sum).abs() <= 0.01 * x.abs() || (0..6).map(|n| 10f64.powi(n)).any(is_mean)
        };
        let label = others.find(|field| field.first() >= Some(&b'A') && is_named(field, LABELS));
        let first = label.filter(|_| !std::mem::replace(&mut self.labels_are_names, true));
        if let Some(label) = first.filter(|_| self.rows > 0.0 && cells.all(is_total)).map(quote) {
            refuse!("{label} marks a row that sums up the others; remove or rename it");
        }
        for ((sum, positives), &x) in self.columns.iter_mut().zip(row) {
            *sum += x;
            *positives += u64::from(x > 0.0);
        }
        self.rows += 1.0;
        Ok(())
    }

    pub(super) fn finish(&self) -> Result<()> {
        let cause = "the last row is the sum of the others; remove it, or move it up if it is data";
        self.suspect.map_or(Ok(()), |line| Err(Error::invalid(cause).at("line", line)))
    }
}
