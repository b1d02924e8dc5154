//! The table that opens each family's section, and that the terminal shows.

use super::table::table;
use super::{Report, score};
use crate::row::{Engine, Measurement, Row, geometric_mean};

/// The family's table, under a line that names the CPU.
pub fn summary(report: &Report) -> String {
    format!("{}\n\n{}", report.caption(), by_scene(report))
}

/// A line for each row and a column for each scene.
pub fn by_scene(report: &Report) -> String {
    let scenes = || report.scenes.iter().map(|(name, _)| name.as_str());
    let header = ["Work", "Against"].into_iter().chain(scenes()).chain(["Mean", "Worst"]);
    let line = |row: &Row| {
        let on = |scene| report.of(row).find(|m| m.scene == scene).and_then(Measurement::score);
        let mut cells = vec![row.label(), row.baseline.map_or(row.unit.name, Engine::name).into()];
        cells.extend(scenes().map(|scene| score(row, on(scene))));
        cells.push(match geometric_mean(&report.scores(row)) {
            None => "baseline missing".into(),
            mean => score(row, mean),
        });
        let worst = report.worst(row).map(|m| format!("{} on {}", score(row, m.score()), m.scene));
        cells.push(worst.unwrap_or_default());
        cells
    };
    table(header, report.rows.iter().map(line))
}

/// The mean of the ratios against `peer`, and the lowest with its scene if there are several.
pub fn mean_and_worst(report: &Report, row: &Row, peer: Engine) -> Option<String> {
    let each: Vec<_> = report.of(row).filter_map(|m| Some((m.ratio(peer)?, &m.scene))).collect();
    let mean = geometric_mean(&each.iter().map(|&(ratio, _)| ratio).collect::<Vec<_>>())?;
    let (worst, scene) = each.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(match each.len() {
        1 => format!("{mean:.2}×"),
        _ => format!("{mean:.2}× ({worst:.2}× on {scene})"),
    })
}
