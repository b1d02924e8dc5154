//! Rows that measure the tree at balanced quality against Embree's at MEDIUM, built on one thread.
//!
//! Neither side's count includes the vertices and faces that it builds from.

use anyhow::Result;
use lanecast::Quality;

use super::Session;
use crate::dataset::Dataset;
use crate::heap::{HEAP, Usage};
use crate::peers::embree::{self, Input};
use crate::peers::ours::build_scene;
use crate::row::{Engine, Family, Figure, Measurement, Row, Subject, Unit};

/// Picks a row's number from what a build used.
type Reading = fn(&Usage) -> usize;

pub fn table() -> Vec<(Row, Reading)> {
    let (family, subject) = (Family::Building, Subject::Meshes);
    let row = |id, title| Row {
        id,
        title,
        family,
        subject,
        unit: Unit::BYTES,
        baseline: None,
        rays_per_call: None,
    };
    vec![
        (row("memory-tree", "memory, the tree"), |usage| usage.kept),
        (row("memory-peak", "memory, peak while building"), |usage| usage.peak),
    ]
}

pub fn run(session: &mut Session, dataset: &Dataset, rows: &[(Row, Reading)]) -> Result<()> {
    let geometry = dataset.shapes.geometry()?;
    let (counted, scene) =
        HEAP.watch(|| build_scene(&geometry, Quality::Balanced, 1, session.options.backend));
    let kept = scene?.tree_bytes();
    // Pages that the tree maps for itself pass the allocator by, but are part of the peak.
    let peak = counted.peak + kept.saturating_sub(counted.kept);
    let mut usages = vec![(Engine::Lanecast, "balanced", Usage { kept, peak })];

    if let Some(device) = session.peers.embree_device(session.options.wants(Engine::Embree), 1)? {
        let quality = embree::Quality::Medium;
        let usage = device.memory_use(&Input::new(&dataset.shapes), quality)?;
        usages.push((Engine::Embree, quality.name(), usage));
    }

    let per_triangle = |bytes: usize| bytes as f64 / dataset.shapes.count() as f64;
    for &(row, reading) in rows {
        let figure = |(engine, setting, usage): &(Engine, &str, Usage)| Figure {
            engine: *engine,
            setting: setting.to_string(),
            value: per_triangle(reading(usage)),
            spread: 0.0,
            agreement: None,
        };
        let figures = usages.iter().map(figure).collect();
        let remark = format!("the allocator counts {:.1}", per_triangle(reading(&counted)));
        session.report.add(Measurement { row, scene: dataset.name.clone(), figures, remark });
    }
    Ok(())
}
