//! Statistics of any number of distances, in fixed memory.

use std::fmt;

use crate::session::grouped;

/// Distances are counted by their sign, exponent and first 11 bits, so to within 0.05%.
const DROPPED_BITS: u32 = 12;
const PERCENTILES: [u32; 7] = [1, 5, 25, 50, 75, 95, 99];
const BINS: usize = 10;
const BAR_WIDTH: u64 = 40;

pub struct Summary {
    counts: Vec<u64>,
    measured: u64,
    misses: u64,
    sum: f64,
    squares: f64,
    range: [f32; 2],
}

impl Summary {
    pub fn new() -> Self {
        let (counts, range) = (vec![0; 1 << (32 - DROPPED_BITS)], [f32::MAX, f32::MIN]);
        Self { counts, measured: 0, misses: 0, sum: 0.0, squares: 0.0, range }
    }

    pub fn add(&mut self, distance: f32) {
        if !distance.is_finite() {
            self.misses += 1;
            return;
        }
        self.counts[(distance.to_bits() >> DROPPED_BITS) as usize] += 1;
        self.measured += 1;
        self.sum += f64::from(distance);
        self.squares += f64::from(distance).powi(2);
        self.range = [self.range[0].min(distance), self.range[1].max(distance)];
    }

    /// Each value that was counted and how often, in rising order.
    fn values(&self) -> Vec<(f32, u64)> {
        let [least, greatest] = self.range;
        let value = |key: u32| f32::from_bits(key << DROPPED_BITS).clamp(least, greatest);
        let counted = (0..).zip(&self.counts).filter(|&(_, &count)| count > 0);
        let mut values = Vec::from_iter(counted.map(|(key, &count)| (value(key), count)));
        values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        values
    }

    /// The least value that is at or above so many in a hundred.
    fn percentile(&self, values: &[(f32, u64)], percent: u32) -> f32 {
        let (rank, mut below) = ((self.measured * u64::from(percent)).div_ceil(100), 0);
        let found = values.iter().find(|(_, count)| {
            below += count;
            below >= rank
        });
        found.map_or(0.0, |&(value, _)| value)
    }

    /// The least and the greatest distance, without the outliers if that leaves a range.
    pub fn bulk(&self) -> [f32; 2] {
        let values = self.values();
        let [low, high] = [1, 99].map(|percent| self.percentile(&values, percent));
        if low < high || values.is_empty() { [low, high] } else { self.range }
    }

    fn histogram(&self, values: &[(f32, u64)], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = self.bulk().map(f64::from);
        let bins = if low < high { BINS } else { 1 };
        let edge = |index: usize| match index {
            0 => self.range[0].into(),
            _ if index > bins + 1 => self.range[1].into(),
            _ => low + (high - low) * (index - 1) as f64 / bins as f64,
        };
        // The first and the last row hold the outliers.
        let mut rows = vec![0; bins + 2];
        for &(value, count) in values {
            rows[match f64::from(value) {
                value if value < low => 0,
                value if value > high => bins + 1,
                value => 1 + (((value - low) / (high - low) * bins as f64) as usize).min(bins - 1),
            }] += count;
        }
        let most = rows.iter().copied().fold(1, u64::max);
        for (index, count) in rows.into_iter().enumerate() {
            if count > 0 || (1..=bins).contains(&index) {
                let [from, to] = [edge(index), edge(index + 1)].map(short);
                let bar = "#".repeat((count * BAR_WIDTH).div_ceil(most) as usize);
                let row =
                    format!("{from:>11} to {to:>11} {:>12} {bar}", grouped(count).to_string());
                writeln!(f, "{}", row.trim_end())?;
            }
        }
        Ok(())
    }
}

/// Four significant digits.
pub fn short(value: f64) -> String {
    format!("{:?}", format!("{value:.3e}").parse().unwrap_or(value))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "count   {}\nmisses  {}", grouped(self.measured), grouped(self.misses))?;
        if self.measured == 0 {
            return Ok(());
        }
        let (count, values) = (self.measured as f64, self.values());
        writeln!(f, "mean    {}", short(self.sum / count))?;
        writeln!(f, "RMS     {}", short((self.squares / count).sqrt()))?;
        writeln!(f, "min     {}", short(self.range[0].into()))?;
        for percent in PERCENTILES {
            let value = short(self.percentile(&values, percent).into());
            writeln!(f, "{:8}{value}", format!("{percent}%"))?;
        }
        writeln!(f, "max     {}\n", short(self.range[1].into()))?;
        self.histogram(&values, f)
    }
}
