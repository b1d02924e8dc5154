//! What is measured, and what came of it.

use crate::answers::Agreement;

/// One kind of work: a line of the report.
#[derive(Clone, Copy)]
pub struct Row {
    /// Its name on the command line.
    pub id: &'static str,
    pub title: &'static str,
    pub family: Family,
    pub subject: Subject,
    pub unit: Unit,
    /// Whom lanecast's figure is divided by. With nobody, the figure itself is shown.
    pub baseline: Option<Engine>,
    /// Set in the rows on small calls, where rows of one title differ only in this.
    pub rays_per_call: Option<usize>,
}

impl Row {
    pub fn label(&self) -> String {
        match self.rays_per_call {
            Some(rays) => format!("{}, {rays} a call", self.title),
            None => self.title.into(),
        }
    }
}

/// Rows that share a section of the report, in the report's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Rays,
    Varied,
    Rough,
    SmallCalls,
    Building,
    Broad,
    Physx,
    Distributions,
    Growth,
    Steps,
    Shapes,
    Bodies,
    Scenes,
    Frame,
    Backends,
}

impl Family {
    /// Its name on the command line.
    pub fn group(self) -> &'static str {
        match self {
            Self::Rays => "rays",
            Self::Varied => "varied",
            Self::Rough => "rough",
            Self::SmallCalls => "calls",
            Self::Building => "building",
            Self::Broad => "broad",
            Self::Physx => "physx",
            Self::Distributions => "distributions",
            Self::Growth => "growth",
            Self::Steps => "steps",
            Self::Shapes => "shapes",
            Self::Bodies => "bodies",
            Self::Scenes => "scenes",
            Self::Frame => "frame",
            Self::Backends => "avx2",
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Rays => "Rays",
            Self::Varied => "Sensors on varied scenes",
            Self::Rough => "Rough meshes and grids",
            Self::SmallCalls => "Small calls",
            Self::Building => "Building",
            Self::Broad => "Broad phase and culling",
            Self::Physx => "Broad phase against PhysX",
            Self::Distributions => "Distributions of boxes",
            Self::Growth => "Growth from 100,000 to 1 M boxes",
            Self::Steps => "Growth from 10,000 to 10 M boxes",
            Self::Shapes => "Convex shapes and moving spheres",
            Self::Bodies => "Capsules and hulls",
            Self::Scenes => "Scenes and distances",
            Self::Frame => "A game's frame",
            Self::Backends => "Against lanecast's own AVX2",
        }
    }
}

/// The scenes that a row runs on.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Meshes,
    /// The meshes, and those that `--with-generated` adds.
    Varied,
    /// The same scenes, each with a flaw.
    Rough(Flaw),
    /// The generated terrain.
    HeightMap,
    Spheres,
    Capsules,
    /// Sixteen copies of the largest mesh.
    Copies,
    /// Boxes or hulls that the family makes.
    Boxes,
    /// Instances that the family generates.
    Instances,
}

/// What people's meshes have, and clean ones lack.
#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    ZeroAreas,
    Slivers,
    TwoSided,
    Snapped,
}

impl Flaw {
    pub const ALL: [Self; 4] = [Self::ZeroAreas, Self::Slivers, Self::TwoSided, Self::Snapped];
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
    /// The baseline of the rows that compare back ends.
    LanecastAvx2,
    /// The fastest of Embree's single, 8-ray and 16-ray calls.
    Embree,
    EmbreeRobust,
    Obvhs,
    Parry,
    /// PhysX 5's ABP broad phase.
    Physx,
    /// A scalar loop with no library.
    PlainLoop,
}

impl Engine {
    pub const PEERS: [Self; 5] =
        [Self::Embree, Self::EmbreeRobust, Self::Obvhs, Self::Parry, Self::Physx];

    pub fn is_embree(self) -> bool {
        matches!(self, Self::Embree | Self::EmbreeRobust)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lanecast => "lanecast",
            Self::LanecastOneThread => "one thread",
            Self::LanecastOneMesh => "one mesh",
            Self::LanecastAvx2 => "avx2",
            Self::Embree => "embree",
            Self::EmbreeRobust => "embree-robust",

            Self::Obvhs => "obvhs",
            Self::Parry => "parry",
            Self::Physx => "physx",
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

    /// The ratio against the row's baseline, or lanecast's own figure if it has none.
    pub fn score(&self) -> Option<f64> {
        match self.row.baseline {
            Some(baseline) => self.ratio(baseline),
            None => Some(self.figure(Engine::Lanecast)?.value),
        }
    }
}
