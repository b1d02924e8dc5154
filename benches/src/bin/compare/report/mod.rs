//! Collects measurements, prints each as it comes, and writes the tables and the chart.

mod chart;
mod cpu;
mod markdown;
mod summary;
mod table;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use lanecast::Backend;

use crate::measure::{SECONDARY_ROUNDS, SECONDARY_SECONDS};
use crate::options::Options;
use crate::row::{Engine, Family, Figure, Measurement, Row};

#[derive(Clone)]
pub struct Report {
    cpu: String,
    /// lanecast's, with `auto` resolved.
    backend: Backend,
    rows: Vec<Row>,
    /// Sentences on what ran, and on what.
    notes: Vec<String>,
    /// Each scene's name and number of primitives.
    scenes: Vec<(String, usize)>,
    measurements: Vec<Measurement>,
}

impl Report {
    pub fn new(rows: Vec<Row>, backend: Backend, options: &Options) -> Self {
        let mut report = Self {
            cpu: cpu::name(),
            backend,
            rows,
            notes: vec![],
            scenes: vec![],
            measurements: vec![],
        };
        let backends: Vec<String> = Backend::available().iter().map(Backend::to_string).collect();
        report.note(format!(
            "{}, {} threads; back ends: {}. Medians of at least {} alternating runs; a peer that is not the \
             row's baseline stops after {SECONDARY_ROUNDS} runs or {SECONDARY_SECONDS} s.",
            report.cpu,
            rayon::current_num_threads(),
            backends.join(", "),
            options.rounds,
        ));
        if cfg!(debug_assertions) {
            report.note("This is a debug build, so its times mean nothing: use --release.".into());
        }
        report
    }

    pub fn includes(&self, row: &Row) -> bool {
        self.rows.iter().any(|chosen| chosen.id == row.id)
    }

    pub fn note(&mut self, note: String) {
        eprintln!("{note}");
        self.notes.push(note);
    }

    pub fn begin(&mut self, scene: &str, primitives: usize) {
        eprintln!("\n{scene}: {primitives} primitives");
        if self.scenes.iter().all(|(name, _)| name != scene) {
            self.scenes.push((scene.into(), primitives));
        }
    }

    pub fn add(&mut self, measurement: Measurement) {
        let Measurement { row, figures, remark, .. } = &measurement;
        let mut line =
            format!("  {:24}{:>6}  {}:", row.id, score(row, measurement.score()), row.unit.name);
        for figure in figures {
            line += &format!(" {} {}", figure.engine.name(), with_spread(figure));
            if let Some(agreement) = figure.agreement {
                line += &format!(" [{}; {} differ]", figure.setting, agreement.differing);
            }
            line += " |";
        }
        eprintln!("{}", format!("{line} {remark}").trim_end_matches([' ', '|']));
        self.measurements.push(measurement);
    }

    /// Where a peer's answers are too far from lanecast's for the figures to be trusted.
    pub fn disagreements(&self) -> Vec<String> {
        let mut disagreements = Vec::new();
        for Measurement { row, scene, figures, .. } in &self.measurements {
            for figure in figures {
                if figure.agreement.is_some_and(|agreement| agreement.is_beyond_rounding()) {
                    disagreements.push(format!(
                        "{} in {} on {scene}",
                        figure.engine.name(),
                        row.id
                    ));
                }
            }
        }
        disagreements
    }

    /// Each family's table of scores.
    pub fn summary(&self) -> String {
        let table = |(family, part): &(Family, Self)| {
            format!("## {}\n\n{}", family.heading(), summary::summary(part))
        };
        self.families().iter().map(table).collect::<Vec<_>>().join("\n\n")
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        for (name, text) in
            [("comparison.md", markdown::page(self)), (chart::FILE, chart::svg(self))]
        {
            let path = folder.join(name);
            std::fs::write(&path, text).with_context(|| path.display().to_string())?;
            say!("wrote {}", path.display());
        }
        Ok(())
    }

    /// A report for each family, with only its own scenes.
    fn families(&self) -> Vec<(Family, Self)> {
        let part = |rows: &[Row]| {
            let measurements: Vec<_> = rows.iter().flat_map(|row| self.of(row)).cloned().collect();
            let mut scenes = self.scenes.clone();
            let first_use = |name: &str| {
                self.measurements
                    .iter()
                    .position(|m| m.row.family == rows[0].family && m.scene == name)
            };
            scenes.retain(|(name, _)| first_use(name).is_some());
            scenes.sort_by_key(|(name, _)| first_use(name));
            (rows[0].family, Self { rows: rows.to_vec(), scenes, measurements, ..self.clone() })
        };
        self.rows.chunk_by(|a, b| a.family == b.family).map(part).collect()
    }

    fn of(&self, row: &Row) -> impl Iterator<Item = &Measurement> {
        self.measurements.iter().filter(|measurement| measurement.row.id == row.id)
    }

    fn scores(&self, row: &Row) -> Vec<f64> {
        self.of(row).filter_map(Measurement::score).collect()
    }

    /// The row's poorest result, if it ran on more than one scene.
    fn worst(&self, row: &Row) -> Option<&Measurement> {
        let sign = if row.baseline.is_some() || row.unit.more_is_better { 1.0 } else { -1.0 };
        let merits: Vec<_> = self.of(row).filter_map(|m| Some((sign * m.score()?, m))).collect();
        let worst = merits.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        (merits.len() > 1).then_some(worst.1)
    }

    /// The sentence that goes beside each table.
    fn caption(&self) -> String {
        format!("Measured on {}, with lanecast's {} back end.", self.cpu, self.backend)
    }

    /// Everyone who has a figure, lanecast first.
    fn engines(&self) -> Vec<Engine> {
        let figures = self.measurements.iter().flat_map(|measurement| &measurement.figures);
        let engines: BTreeSet<_> = figures.map(|figure| figure.engine).collect();
        engines.into_iter().collect()
    }
}

fn score(row: &Row, score: Option<f64>) -> String {
    match (score, row.baseline) {
        (None, _) => String::new(),
        (Some(ratio), Some(_)) => format!("{ratio:.2}×"),
        (Some(value), None) => format!("{value:.1}"),
    }
}

/// A figure with half the range of its runs.
fn with_spread(figure: &Figure) -> String {
    let value = format!("{:.*}", if figure.value < 20.0 { 2 } else { 1 }, figure.value);
    if figure.spread > 0.0 { format!("{value} ±{:.0}%", 50.0 * figure.spread) } else { value }
}
