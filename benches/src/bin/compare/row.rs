//! What is measured, and what came of it.

use crate::answers::Agreement;

/// One kind of work: a line of the report.
#[derive(Clone, Copy)]
pub struct Row {
    /// Its name on the command line.
    pub id: &'static str,
    pub title: &'static str,
    /// The heading of the tables that it is in.
    pub family: &'static str,
    pub subject: Subject,
    pub unit: Unit,
    /// Whom lanecast's figure is divided by. With nobody, the figure itself is is_primary.
    pub baseline: Option<Engine>,
    pub target: Target,
}

/// The scenes that a row runs on.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Meshes,
    Spheres,
    /// Sixteen copies of the largest mesh.
    Copies,
    /// Boxes that the family generates.
    Boxes,
    /// Instances that the family generates.
    Instances,
}

#[derive(Clone, Copy)]
pub struct Unit {
    pub name: &'static str,
    pub more_is_better: bool,
}

impl Unit {
    pub const MEGARAYS: Self = Self { name: "Mrays/s", more_is_better: true };
    pub const MILLISECONDS: Self = Self { name: "ms", more_is_better: false };
    pub const BYTES: Self = Self { name: "bytes a triangle", more_is_better: false };
}

/// What a row's scores should reach.
#[derive(Clone, Copy)]
pub enum Target {
    /// The row is there for information.
    None,
    AtLeast(f64),
    /// At least `mean`, with no scene under `floor`.
    AtLeastWithFloor {
        mean: f64,
        floor: f64,
    },
    AtMost(f64),
    EachAtMost(f64),
}

impl Target {
    /// Whether the scores, one a scene, meet the target.
    pub fn met_by(self, scores: &[f64]) -> Option<bool> {
        let mean = geometric_mean(scores)?;
        match self {
            Self::None => None,
            Self::AtLeast(least) => Some(mean >= least),
            Self::AtLeastWithFloor { mean: least, floor } => {
                Some(mean >= least && scores.iter().all(|&score| score >= floor))
            }
            Self::AtMost(most) => Some(mean <= most),
            Self::EachAtMost(most) => Some(scores.iter().all(|&score| score <= most)),
        }
    }
}

pub fn geometric_mean(values: &[f64]) -> Option<f64> {
    let logs: f64 = values.iter().map(|value| value.ln()).sum();
    (!values.is_empty()).then(|| (logs / values.len() as f64).exp())
}

/// Who produced a figure: a column of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    Lanecast,
    /// The baseline of the rows that measure scaling.
    LanecastOneThread,
    /// The baseline of the rows that cut a mesh into many.
    LanecastOneMesh,
    /// The fastest of Embree's single and 8-ray calls.
    Embree,
    EmbreeRobust,
    /// Embree's 16-ray calls, on CPUs where they are native.
    Embree16,
    Obvhs,
    Parry,
    /// A scalar loop with no library.
    PlainLoop,
}

impl Engine {
    pub const PEERS: [Self; 5] =
        [Self::Embree, Self::EmbreeRobust, Self::Embree16, Self::Obvhs, Self::Parry];

    pub fn is_embree(self) -> bool {
        matches!(self, Self::Embree | Self::EmbreeRobust | Self::Embree16)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lanecast => "lanecast",
            Self::LanecastOneThread => "one thread",
            Self::LanecastOneMesh => "one mesh",
            Self::Embree => "embree",
            Self::EmbreeRobust => "embree-robust",
            Self::Embree16 => "embree-16",
            Self::Obvhs => "obvhs",
            Self::Parry => "parry",
            Self::PlainLoop => "plain loop",
        }
    }
}

/// One engine's result for one row on one scene.
#[derive(Clone)]
pub struct Figure {
    pub engine: Engine,
    /// The options that it ran with.
    pub setting: String,
    /// The median, in the row's unit.
    pub value: f64,
    /// The range of the runs, as a share of the median.
    pub spread: f64,
    /// How its answers compare with lanecast's.
    pub agreement: Option<Agreement>,
}

/// All the results for one row on one scene.
#[derive(Clone)]
pub struct Measurement {
    pub row: Row,
    pub scene: String,
    pub figures: Vec<Figure>,
    /// A fact that helps to read the figures, such as the share of rays that hit.
    pub remark: String,
}

impl Measurement {
    pub fn figure(&self, engine: Engine) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.engine == engine)
    }

    /// How many times better lanecast did than `other`.
    pub fn ratio(&self, other: Engine) -> Option<f64> {
        let ratio = self.figure(Engine::Lanecast)?.value / self.figure(other)?.value;
        Some(if self.row.unit.more_is_better { ratio } else { ratio.recip() })
    }

    /// The number that the row's target is about.
    pub fn score(&self) -> Option<f64> {
        match self.row.baseline {
            Some(baseline) => self.ratio(baseline),
            None => Some(self.figure(Engine::Lanecast)?.value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_scene_fails_a_target_with_a_floor() {
        let target = Target::AtLeastWithFloor { mean: 1.25, floor: 0.9 };
        assert_eq!(target.met_by(&[1.0, 2.0]), Some(true));
        assert_eq!(target.met_by(&[0.8, 4.0]), Some(false));
        assert_eq!(target.met_by(&[1.0, 1.55]), Some(false));
        assert_eq!(target.met_by(&[]), None);
    }
}
