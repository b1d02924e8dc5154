//! The table that opens each family's section, and that the terminal shows.

use std::collections::BTreeSet;

use super::table::table;
use super::{Report, score};
use crate::row::{Engine, Family, Measurement, Row, geometric_mean};

const NO_BASELINE: &str = "baseline missing";

/// The family's table, under a line that names the CPU.
pub fn summary(report: &Report) -> String {
    let table = match report.rows[0].family {
        Family::SmallCalls => by_call_size(report),
        Family::Steps => by_count(report),
        _ => by_scene(report),
    };
    format!("{}\n\n{table}", report.caption())
}

/// A line for each source of rays and a column for each size of call.
fn by_call_size(report: &Report) -> String {
    let sizes: BTreeSet<usize> = report.rows.iter().filter_map(|row| row.rays_per_call).collect();
    let line = |rows: &[Row]| {
        let cell = |&size| {
            let row = rows.iter().find(|row| row.rays_per_call == Some(size))?;
            Some(mean_and_worst(report, row, row.baseline?).unwrap_or(NO_BASELINE.into()))
        };
        let cells = sizes.iter().map(cell).map(Option::unwrap_or_default);
        [rows[0].title.into()].into_iter().chain(cells).collect()
    };
    let headings: Vec<_> = sizes.iter().map(|size| format!("{size} rays a call")).collect();
    let header =
        ["Against embree: mean (worst)"].into_iter().chain(headings.iter().map(String::as_str));
    table(header, report.rows.chunk_by(|a, b| a.title == b.title).map(line))
}

/// A line for each number of boxes, which is ten times that on the line before.
fn by_count(report: &Report) -> String {
    let mut previous = None;
    let line = |m: &Measurement| {
        let time = m.score()?;
        let (_, count) = report.scenes.iter().find(|(name, _)| *name == m.scene)?;
        let step = previous.replace(time).map(|before| format!("{:.1}×", time / before));
        let per_box = format!("{:.0}", 1e6 * time / *count as f64);
        Some(vec![m.scene.clone(), format!("{time:.2}"), per_box, step.unwrap_or_default()])
    };
    let header = ["Boxes", "Pairs from scratch, ms", "ns a box", "Against a tenth as many"];
    table(header.into_iter(), report.measurements.iter().filter_map(line))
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
            None => NO_BASELINE.into(),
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
