//! The results of a run, as a table and as JSON.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use lanecast::Backend;
use serde::{Deserialize, Serialize};

/// The JSON's version. It rises only if a key changes its meaning; every earlier one stays readable.
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Report {
    version: u64,
    lanecast: String,
    cpu: String,
    threads: usize,
    backends: Vec<String>,
    scene: String,
    checksum: String,
    rows: Vec<Row>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    compared_with: Option<Earlier>,
}

#[derive(Serialize, Deserialize)]
struct Earlier {
    cpu: String,
    lanecast: String,
    scene: String,
    checksum: String,
}

/// Rates are in units a second.
#[derive(Default, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub backend: String,
    pub threads: usize,
    unit: String,
    median: f64,
    lower_quartile: f64,
    upper_quartile: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ratio: Option<f64>,
}

impl Row {
    pub fn new(name: &str, backend: Backend, threads: usize, unit: &str) -> Self {
        Self {
            name: name.into(),
            backend: backend.to_string(),
            threads,
            unit: unit.into(),
            ..Self::default()
        }
    }

    /// Takes at least one rate.
    pub fn with_rates(self, mut rates: Vec<f64>) -> Self {
        rates.sort_by(f64::total_cmp);
        let quantile = |share: f64| {
            let place = share * (rates.len() - 1) as f64;
            let (below, above) = (rates[place as usize], rates[place.ceil() as usize]);
            below + (above - below) * place.fract()
        };
        Self {
            median: quantile(0.5),
            lower_quartile: quantile(0.25),
            upper_quartile: quantile(0.75),
            ..self
        }
    }

    /// This row's rate over that of the same work on `threads` among `rows`.
    fn over(&self, rows: &[Row], threads: usize) -> Option<f64> {
        let same = |row: &&Row| {
            (&row.name, &row.backend, row.threads) == (&self.name, &self.backend, threads)
        };
        rows.iter().find(same).map(|row| self.median / row.median).filter(|ratio| ratio.is_finite())
    }
}

impl Report {
    pub fn new(backends: &[Backend], scene: String, rows: Vec<Row>, checksum: u64) -> Self {
        let refresh = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
        let system = sysinfo::System::new_with_specifics(refresh);
        let brand =
            system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
        Self {
            version: VERSION,
            lanecast: env!("CARGO_PKG_VERSION").into(),
            cpu: format!("{} ({})", brand.unwrap_or("unknown"), std::env::consts::ARCH),
            threads: rayon::current_num_threads(),
            backends: backends.iter().map(Backend::to_string).collect(),
            scene,
            checksum: format!("{checksum:016x}"),
            rows,
            compared_with: None,
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        const FOREIGN: &str = "it is not the output of `lanecast bench --json`";
        let read = || {
            // PowerShell's `>` writes UTF-16, or UTF-8 with a byte-order mark.
            let text = match std::fs::read(path)?.as_slice() {
                [0xff, 0xfe, rest @ ..] => {
                    let units: Vec<_> =
                        rest.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect();
                    String::from_utf16_lossy(&units)
                }
                [0xef, 0xbb, 0xbf, bytes @ ..] | bytes => {
                    String::from_utf8_lossy(bytes).into_owned()
                }
            };
            let json: serde_json::Value = serde_json::from_str(&text).context(FOREIGN)?;
            if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION) {
                bail!(
                    "it has version {version}, and this lanecast reads up to {VERSION}; upgrade it"
                );
            }
            serde_json::from_value(json).context(FOREIGN)
        };
        read().with_context(|| path.display().to_string())
    }

    pub fn compare(&mut self, old: &Self) {
        for row in &mut self.rows {
            row.ratio = row.over(&old.rows, row.threads);
        }
        let [cpu, lanecast, scene, checksum] =
            [&old.cpu, &old.lanecast, &old.scene, &old.checksum].map(String::clone);
        self.compared_with = Some(Earlier { cpu, lanecast, scene, checksum });
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "lanecast   {}", self.lanecast)?;
        writeln!(f, "CPU        {}, {} threads", self.cpu, self.threads)?;
        writeln!(f, "back ends  {}", self.backends.join(", "))?;
        writeln!(f, "scene      {}\n", self.scene)?;
        write!(
            f,
            "{:26}{:9}{:>7}{:>10}{:16}{:>7}{:>9}",
            "work", "back end", "threads", "median", "", "spread", "scaling"
        )?;
        writeln!(f, "{}", if self.compared_with.is_some() { "  new/old" } else { "" })?;
        for row in &self.rows {
            let Row { name, backend, threads, unit, median, .. } = row;
            let spread =
                50.0 * (row.upper_quartile - row.lower_quartile) / median.max(f64::MIN_POSITIVE);
            let times =
                |ratio: Option<f64>| ratio.map_or(String::new(), |ratio| format!("{ratio:.2}x"));
            let scaling = times(row.over(&self.rows, 1).filter(|_| *threads > 1));
            let (rate, unit, spread) =
                (median / 1e6, format!(" M {unit}/s"), format!("±{spread:.1}%"));
            let line = format!(
                "{name:26}{backend:9}{threads:7}{rate:10.2}{unit:16}{spread:>7}{scaling:>9}{:>9}",
                times(row.ratio)
            );
            writeln!(f, "{}", line.trim_end())?;
        }
        write!(f, "\nchecksum   {}", self.checksum)?;
        if let Some(Earlier { cpu, lanecast, scene, checksum }) = &self.compared_with {
            let verdict = if *checksum == self.checksum { "the same" } else { "DIFFERENT" };
            write!(
                f,
                "\nold run    lanecast {lanecast} on {cpu}, scene {scene}; its checksum is {verdict}"
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate_between_sorted_rates() {
        let row = Row::default().with_rates(vec![40.0, 10.0, 30.0, 20.0]);
        assert_eq!([row.lower_quartile, row.median, row.upper_quartile], [17.5, 25.0, 32.5]);
    }
}
