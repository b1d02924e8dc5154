//! One kind of work, on one back end and number of threads.

use lanecast::Quality;
use serde::{Deserialize, Serialize};

/// Rates are in units a second.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub backend: String,
    pub threads: usize,
    pub unit: String,
    pub median: f64,
    lower_quartile: f64,
    upper_quartile: f64,
    /// A hash of what was done. Reports of 0.1 have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<String>,
    /// That of the scene's tree, for rays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<String>,
    /// A hash of its results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checksum: Option<String>,
    /// Its median over that of the report that it was compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratio: Option<f64>,
    /// Those of each round, in order.
    #[serde(skip)]
    pub rates: Vec<f64>,
    #[serde(skip)]
    pub is_scored: bool,
}

impl Row {
    pub fn new(name: &str, backend: String, threads: usize, unit: &str) -> Self {
        Self { name: name.into(), backend, threads, unit: unit.into(), ..Self::default() }
    }

    pub fn of_work(self, work: u64) -> Self {
        Self { work: Some(format!("{work:016x}")), ..self }
    }

    /// Whether both did the same. `has_same_scene` is whether their reports name the same files.
    pub fn has_work_of(&self, other: &Row, has_same_scene: bool) -> bool {
        // Reports of 0.1 do not say which tree their rays met, so it is taken to be the default.
        let quality = |row: &Row| row.quality.clone().unwrap_or(Quality::default().to_string());
        let is_same = match (&self.work, &other.work) {
            (Some(work), Some(other)) => work == other,
            _ => has_same_scene || !["rays", "primitives"].contains(&&*self.unit),
        };
        self.name == other.name && is_same && quality(self) == quality(other)
    }

    /// Takes at least one rate.
    pub fn with_rates(self, rates: Vec<f64>) -> Self {
        let [lower_quartile, median, upper_quartile] = quartiles(rates.clone());
        Self { lower_quartile, median, upper_quartile, rates, ..self }
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub fn spread(&self) -> f64 {
        0.5 * (self.upper_quartile - self.lower_quartile) / self.median.max(f64::MIN_POSITIVE)
    }

    /// The row of its name that has this back end and number of threads.
    pub fn find<'a>(&self, rows: &'a [Row], backend: &str, threads: usize) -> Option<&'a Row> {
        rows.iter()
            .find(|row| row.name == self.name && row.backend == backend && row.threads == threads)
    }

    pub fn over(&self, other: &Row) -> Option<f64> {
        Some(self.median / other.median).filter(|ratio| ratio.is_finite())
    }

    /// How many times as fast it is as scalar code.
    pub fn gain(&self, rows: &[Row]) -> Option<f64> {
        self.over(
            self.find(rows, "scalar", 1)
                .filter(|_| self.threads == 1 && self.backend != "scalar")?,
        )
    }

    /// How many times as fast it is as on one thread.
    pub fn scaling(&self, rows: &[Row]) -> Option<f64> {
        self.over(self.find(rows, &self.backend, 1).filter(|_| self.threads > 1)?)
    }
}

/// Takes at least one value.
pub fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|share| {
        let place = share * (values.len() - 1) as f64;
        let (below, above) = (values[place as usize], values[place.ceil() as usize]);
        below + (above - below) * place.fract()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate_between_sorted_rates() {
        assert_eq!(quartiles(vec![40.0, 10.0, 30.0, 20.0]), [17.5, 25.0, 32.5]);
    }
}
