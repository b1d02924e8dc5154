//! The rows, worst first.

use std::fmt::Write;

use crate::stage::Size;

/// Ten times the job may take this many times the time, as less of it fits the caches.
const MOST_TIME_GROWTH: f64 = 25.0;
const MOST_MEMORY_GROWTH: f64 = 15.0;
/// Less than this is lost among what an allocator keeps.
const LEAST_BYTES: usize = 4 << 20;

/// One job, through one interface, on one scene at one size.
pub struct Row {
    pub job: &'static str,
    pub interface: &'static str,
    pub scene: String,
    pub size: Size,
    pub seconds: f64,
    pub bytes: usize,
    /// There is none at ten times the size, or for a Rust call that has no peer or neighbour.
    pub baseline: Option<Baseline>,
}

#[derive(Clone)]
pub struct Baseline {
    pub name: String,
    pub is_peer: bool,
    pub seconds: f64,
}

#[derive(Default)]
pub struct Report {
    pub rows: Vec<Row>,
    /// Where two contestants found different numbers of things.
    pub disagreements: Vec<String>,
}

impl Row {
    fn label(&self) -> String {
        format!("{:20} {:8} {:7}", self.job, self.interface, self.scene)
    }

    /// How many times as fast as its baseline it is.
    fn ratio(&self) -> Option<f64> {
        Some(self.baseline.as_ref()?.seconds / self.seconds)
    }

    pub fn line(&self) -> String {
        let size = format!("{:?}", self.size).to_lowercase();
        let ratio = self.ratio().map_or(String::new(), |ratio| format!("{ratio:.2}×"));
        let against = self.baseline.as_ref().map_or("", |baseline| &baseline.name);
        format!("{ratio:>8}  {} {size:7} {:>11.1} µs  {against}", self.label(), 1e6 * self.seconds)
    }
}

impl Report {
    /// The worst `most` rows of each table.
    pub fn text(&self, most: usize) -> String {
        let mut text = String::new();
        for (is_peer, heading) in
            [(true, "the best peer"), (false, "a neighbour, where no peer has the job")]
        {
            let has_kind = |row: &&Row| {
                row.baseline.as_ref().is_some_and(|baseline| baseline.is_peer == is_peer)
            };
            let mut rows: Vec<_> = self
                .rows
                .iter()
                .filter(has_kind)
                .filter_map(|row| Some((row.ratio()?, row)))
                .collect();
            rows.sort_by(|a, b| a.0.total_cmp(&b.0));
            let behind = rows.iter().filter(|row| row.0 < 1.0).count();
            _ = writeln!(
                text,
                "Times as fast as {heading} ({behind} of {} rows are under 1):",
                rows.len()
            );
            rows.iter().take(most).for_each(|(_, row)| _ = writeln!(text, "{}", row.line()));
            text.push('\n');
        }
        let growth = self.growth();
        _ = writeln!(
            text,
            "Rows that grow faster than the job, at ten times the size: {}",
            growth.len()
        );
        growth.iter().for_each(|(_, line)| _ = writeln!(text, "{line}"));
        _ = writeln!(text, "\nRows whose answers differ: {}", self.disagreements.len());
        self.disagreements.iter().for_each(|line| _ = writeln!(text, "  {line}"));
        text
    }

    fn growth(&self) -> Vec<(f64, String)> {
        let mut flagged = Vec::new();
        for tenfold in self.rows.iter().filter(|row| row.size == Size::Tenfold) {
            let is_same = |row: &&Row| row.size == Size::Large && row.label() == tenfold.label();
            let Some(large) = self.rows.iter().find(is_same) else { continue };
            let time = tenfold.seconds / large.seconds;
            let memory = tenfold.bytes as f64 / large.bytes.max(LEAST_BYTES) as f64;
            for (growth, most, what) in
                [(time, MOST_TIME_GROWTH, "time"), (memory, MOST_MEMORY_GROWTH, "memory")]
            {
                if growth > most {
                    flagged.push((growth, format!("{growth:7.0}×  {} {what}", large.label())));
                }
            }
        }
        flagged.sort_by(|a, b| b.0.total_cmp(&a.0));
        flagged
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(job: &'static str, size: Size, seconds: f64, bytes: usize) -> Row {
        let baseline = Baseline { name: "peer".into(), is_peer: true, seconds: 1.0 };
        let baseline = (size != Size::Tenfold).then_some(baseline);
        Row { job, interface: "Rust", scene: "level".into(), size, seconds, bytes, baseline }
    }

    #[test]
    fn the_worst_row_is_first_and_quadratic_growth_is_flagged() {
        let rows = vec![
            row("quick", Size::Large, 0.5, 8 << 20),
            row("quick", Size::Tenfold, 6.0, 800 << 20),
            row("slow", Size::Large, 4.0, 0),
            row("slow", Size::Tenfold, 400.0, 1 << 20),
        ];
        let report = Report { rows, ..Report::default() };
        let text = report.text(1);
        assert!(text.lines().nth(1).unwrap().contains("0.25×  slow"), "{text}");
        let flags = Vec::from_iter(report.growth().into_iter().map(|flag| flag.1));
        assert!(
            matches!(&flags[..], [a, b] if a.ends_with("memory") && b.ends_with("time")),
            "{flags:?}"
        );
    }
}
