//! Rows that set lanecast on one set of boxes against itself on another.

use lanecast::{Aabb, Pairs, overlapping_pairs};
use lanecast_benches::boxes::Distribution;

use super::pairs::search;
use super::{Outcome, Trial};
use crate::heap::HEAP;
use crate::measure::alternate;
use crate::row::{Engine, Figure};

pub const UNEVEN: [(&str, &str, Distribution); 8] = [
    ("on-clusters", "clusters", Distribution::Clusters),
    ("on-sizes", "mixed sizes", Distribution::Sizes),
    ("on-plane", "plane", Distribution::Plane),
    ("on-line-x", "x line", Distribution::Line(0)),
    ("on-line-y", "y line", Distribution::Line(1)),
    ("on-line-z", "z line", Distribution::Line(2)),
    ("on-lattice", "lattice", Distribution::Lattice),
    ("on-outlier", "outlier", Distribution::Outlier),
];

pub fn all() -> impl Iterator<Item = (&'static str, Distribution)> {
    [("even", Distribution::Even)].into_iter().chain(UNEVEN.map(|(_, name, kind)| (name, kind)))
}

/// The time for `other` as a multiple of that for the trial's boxes.
pub fn time_ratio(&Trial { row, rounds, backend, boxes, .. }: &Trial, other: &[Aabb]) -> Outcome {
    let (mut base_pairs, mut pairs) = (Pairs::new(), Pairs::new());
    let runners = vec![
        search(Engine::Lanecast, boxes, 1, backend, &mut base_pairs)?,
        search(Engine::Lanecast, other, 1, backend, &mut pairs)?,
    ];
    let times = alternate(row, rounds, runners)?;
    let (base, time) = (times[0].value, times[1].value);
    let remark = format!(
        "{time:.1} ms against {base:.1}; {:.2} pairs a box; {:.0} ns a pair against {:.0}",
        pairs.len() as f64 / other.len() as f64,
        1e6 * time / pairs.len() as f64,
        1e6 * base / base_pairs.len() as f64,
    );
    Ok((ratio(time / base, times[0].spread.hypot(times[1].spread)), remark))
}

/// The same for the most bytes that a first search holds, its results included.
pub fn memory_ratio(trial: &Trial, other: &[Aabb]) -> Outcome {
    let megabytes = |boxes: &[Aabb]| {
        let search = || {
            overlapping_pairs(boxes).backend(trial.backend).threads(1).collect(&mut Pairs::new())
        };
        let (usage, result) = HEAP.watch(search);
        result.map(|()| usage.peak as f64 / 1e6)
    };
    let (base, peak) = (megabytes(trial.boxes)?, megabytes(other)?);
    Ok((ratio(peak / base, 0.0), format!("{peak:.1} MB against {base:.1}")))
}

fn ratio(value: f64, spread: f64) -> Vec<Figure> {
    let setting = "stateless".into();
    vec![Figure { engine: Engine::Lanecast, setting, value, spread, agreement: None }]
}
