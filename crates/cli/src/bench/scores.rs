//! What a run comes to: its scores, the back ends' gains, and whether it can be trusted.

use serde::{Deserialize, Serialize};

use super::checksum::hash;
use super::row::{Row, quartiles};

/// A score is in thousands a second.
const SCORE_UNIT: f64 = 1e3;
/// Fewer rounds do not show how steady a machine is.
const FEWEST_ROUNDS: usize = 3;
/// A run is noisy if a score has a larger spread than this, or a quarter of its rows have twice that.
const LARGEST_SPREAD: f64 = 0.03;

/// A back end's speed over that of scalar code, as a geometric mean.
#[derive(Serialize, Deserialize)]
pub struct Gain {
    pub backend: String,
    pub gain: f64,
}

/// Those of one back end, on one thread and on all. Each round has its own geometric mean.
pub fn scores(rows: &[Row], backend: &str, all_threads: usize) -> Vec<Row> {
    let mut counts = vec![1, all_threads];
    counts.dedup();
    let score = |threads| {
        let is_taken =
            |row: &&Row| row.is_scored && row.backend == backend && row.threads == threads;
        let taken = Vec::from_iter(rows.iter().filter(is_taken));
        let in_round =
            |round: usize| geometric_mean(taken.iter().map(|row| row.rates[round] / SCORE_UNIT));
        let means = (0..taken.first()?.rates.len()).map(in_round).collect::<Option<_>>()?;
        let works = taken.iter().flat_map(|row| &row.work).flat_map(|work| work.bytes());
        let row = Row::new("score", backend.into(), threads, "points");
        Some(row.of_work(hash(works.map(u64::from))).with_rates(means))
    };
    counts.into_iter().filter_map(score).collect()
}

/// There are none if scalar code did not run.
pub fn gains(rows: &[Row], backends: &[String]) -> Vec<Gain> {
    let gain = |backend: &String| {
        let taken = rows.iter().filter(|row| row.is_scored && row.backend == *backend);
        Some(Gain {
            backend: backend.clone(),
            gain: geometric_mean(taken.filter_map(|row| row.gain(rows)))?,
        })
    };
    backends.iter().filter_map(gain).collect()
}

/// None if there were too few rounds to tell.
pub fn is_noisy(rows: &[Row], scores: &[Row]) -> Option<bool> {
    rows.first().filter(|row| row.rates.len() >= FEWEST_ROUNDS)?;
    let [.., wide] = quartiles(rows.iter().map(Row::spread).collect());
    Some(wide > 2.0 * LARGEST_SPREAD || scores.iter().any(|score| score.spread() > LARGEST_SPREAD))
}

/// It leaves out a rate of zero, which is that of building an empty scene.
fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms = Vec::from_iter(values.filter(|&value| value > 0.0).map(f64::ln));
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(name: &str, backend: &str, threads: usize, rates: [f64; 3]) -> Row {
        let mut row = Row::new(name, backend.into(), threads, "rays").with_rates(rates.into());
        row.is_scored = name != "kernel";
        row
    }

    #[test]
    fn a_score_and_a_gain_are_geometric_means_of_the_scored_rows() {
        let rows = [
            row("kernel", "scalar", 1, [1.0; 3]),
            row("kernel", "avx2", 1, [1e9; 3]),
            row("a", "scalar", 1, [1e3; 3]),
            row("a", "avx2", 1, [2e3; 3]),
            row("a", "avx2", 4, [4e3; 3]),
            row("b", "scalar", 1, [1e3; 3]),
            row("b", "avx2", 1, [8e3; 3]),
            row("b", "avx2", 4, [25e3; 3]),
        ];
        let scores = scores(&rows, "avx2", 4);
        let gains = gains(&rows, &["scalar".into(), "avx2".into()]);
        let found = [
            scores[0].median,
            scores[1].median,
            scores[1].scaling(&scores).unwrap(),
            gains[0].gain,
        ];
        for (found, expected) in found.into_iter().zip([4.0, 10.0, 2.5, 4.0]) {
            assert!((found - expected).abs() < 1e-9, "{found}");
        }
        assert_eq!((gains.len(), is_noisy(&rows, &scores)), (1, Some(false)));
    }

    #[test]
    fn a_run_is_noisy_if_its_score_moves_or_its_rows_do() {
        let together = [[90.0, 100.0, 110.0]; 2];
        let opposed = [[80.0, 100.0, 125.0], [125.0, 100.0, 80.0]];
        for (rates, expected) in
            [(together, true), (opposed, true), ([[99.0, 100.0, 101.0]; 2], false)]
        {
            let rows = rates.map(|rates| row("a", "avx2", 1, rates));
            assert_eq!(is_noisy(&rows, &scores(&rows, "avx2", 1)), Some(expected), "{rates:?}");
        }
        assert_eq!(is_noisy(&[Row::default().with_rates(vec![1.0])], &[]), None);
    }
}
