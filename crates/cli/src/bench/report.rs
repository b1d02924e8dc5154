//! The results of a run, as they are stored in JSON.

use std::path::Path;

use anyhow::{Context, Result, bail};
use lanecast::Backend;
use serde::{Deserialize, Serialize};

use super::checksum::hash;
use super::row::Row;
use super::scores::{Gain, gains, is_noisy, scores};

/// The JSON's version. It rises only if a key changes its meaning; every earlier one stays readable.
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Report {
    version: u64,
    pub(super) lanecast: String,
    pub(super) cpu: String,
    pub(super) threads: usize,
    /// Slowest first.
    pub(super) backends: Vec<String>,
    pub(super) scene: String,
    pub(super) checksum: String,
    /// Reports of 0.1 have no scores, gains or verdict on noise.
    #[serde(default)]
    pub(super) scores: Vec<Row>,
    #[serde(default)]
    pub(super) gains: Vec<Gain>,
    pub(super) noisy: Option<bool>,
    pub(super) rows: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) compared_with: Option<Earlier>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Earlier {
    pub cpu: String,
    pub lanecast: String,
    pub scene: String,
    pub checksum: String,
    pub noisy: Option<bool>,
}

impl Report {
    pub fn new(backends: &[Backend], scene: String, rows: Vec<Row>) -> Self {
        let refresh = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
        let system = sysinfo::System::new_with_specifics(refresh);
        let brand =
            system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
        let backends = Vec::from_iter(backends.iter().map(Backend::to_string));
        let threads = rayon::current_num_threads();
        let scores = scores(&rows, backends.last().map_or("", String::as_str), threads);
        // The rows of one name have equal results, so the back ends and threads that ran do not count.
        let checksums = rows.chunk_by(|a, b| a.name == b.name).flat_map(|rows| &rows[0].checksum);
        Self {
            version: VERSION,
            lanecast: env!("CARGO_PKG_VERSION").into(),
            cpu: format!("{} ({})", brand.unwrap_or("unknown"), std::env::consts::ARCH),
            threads,
            scene,
            checksum: format!(
                "{:016x}",
                hash(checksums.flat_map(|text| text.bytes()).map(u64::from))
            ),
            gains: gains(&rows, &backends),
            noisy: is_noisy(&rows, &scores),
            backends,
            scores,
            rows,
            compared_with: None,
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        const FOREIGN: &str = "it is not the output of `lanecast bench --json`";
        let read = || {
            let bytes = std::fs::read(path)?;
            // This heeds a byte-order mark, as PowerShell's `>` writes one.
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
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

    /// Gives each row and score its ratio to that of the same work in another report.
    pub fn compare(&mut self, old: &Self) {
        let has_same_scene = self.scene == old.scene;
        for (rows, old_rows) in [(&mut self.rows, &old.rows), (&mut self.scores, &old.scores)] {
            for row in rows {
                let earlier = row.find(old_rows, &row.backend, row.threads);
                let earlier = earlier.filter(|earlier| row.has_work_of(earlier, has_same_scene));
                row.ratio = earlier.and_then(|earlier| row.over(earlier));
            }
        }
        let [cpu, lanecast, scene, checksum] =
            [&old.cpu, &old.lanecast, &old.scene, &old.checksum].map(String::clone);
        self.compared_with = Some(Earlier { cpu, lanecast, scene, checksum, noisy: old.noisy });
    }
}
