//! The scenes that rows run on.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use glam::Vec3;
use lanecast::Capsule;
pub use lanecast_benches::Shapes;
use lanecast_benches::scenes::{cad, interior, terrain};
use lanecast_benches::{Bounds, Mesh, Viewpoint, random};
use lanecast_cli::demo::Demo;
use lanecast_io::Model;

use crate::options::SceneName;
use crate::row::{Flaw, Row, Subject};

pub const GENERATED: [&str; 4] = ["demo", "interior", "cad", "terrain"];

const SPHERES: usize = 1_000_000;
/// In a unit cube, a ray then travels about a seventh of the way across before it hits.
const SMALLEST_RADIUS: f32 = 0.001;

/// A scene and a view of it.
pub struct Dataset {
    pub name: String,
    pub subject: Subject,
    pub shapes: Shapes,
    pub bounds: Bounds,
    pub view: Viewpoint,
}

/// Loads every mesh before anything is timed, so that a bad name costs no waiting.
pub fn meshes(names: &[SceneName]) -> Result<Vec<Dataset>> {
    let mut datasets: Vec<Dataset> = Vec::new();
    for name in names {
        let mut dataset = Dataset::load(name)?;
        if datasets.iter().any(|earlier| earlier.name == dataset.name) {
            dataset.name = format!("{}-{}", dataset.name, datasets.len() + 1);
        }
        datasets.push(dataset);
    }
    Ok(datasets)
}

/// The generated scenes that `names` leaves out, for the rows on varied and rough scenes only.
pub fn other_generated(names: &[SceneName]) -> Result<Vec<Dataset>> {
    let is_new = |source: &&str| names.iter().all(|name| name.source != *source);
    let load = |source: &str| {
        let dataset = Dataset::load(&SceneName { source: source.into(), view: None })?;
        Ok(Dataset { name: format!("generated {source}"), subject: Subject::Varied, ..dataset })
    };
    GENERATED.into_iter().filter(is_new).map(load).collect()
}

impl Dataset {
    pub fn suits(&self, row: &Row) -> bool {
        row.subject == self.subject
            || (row.subject, self.subject) == (Subject::Varied, Subject::Meshes)
    }

    fn load(SceneName { source, view }: &SceneName) -> Result<Self> {
        let (mesh, own_view) = match source.as_str() {
            "demo" => demo(),
            "interior" => interior(),
            "cad" => cad(),
            "terrain" => terrain(),
            path => read(path)?,
        };
        ensure!(!mesh.faces.is_empty(), "{source}: the mesh has no triangles");
        // The peers take the mesh on trust.
        mesh.geometry().with_context(|| source.clone())?;
        let name = Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into();
        let (bounds, view) = (mesh.bounds(), view.unwrap_or(own_view));
        Ok(Self { name, subject: Subject::Meshes, shapes: Shapes::Mesh(mesh), bounds, view })
    }

    /// The same scene, with a flaw.
    pub fn rough(&self, flaw: Flaw) -> Result<Self> {
        let roughen = match flaw {
            Flaw::ZeroAreas => Mesh::with_zero_areas,
            Flaw::Slivers => Mesh::with_slivers,
            Flaw::TwoSided => Mesh::two_sided,
            Flaw::Snapped => Mesh::snapped,
        };
        let shapes = Shapes::Mesh(roughen(self.shapes.mesh()?.clone()));
        Ok(Self { name: self.name.clone(), subject: Subject::Rough(flaw), shapes, ..*self })
    }

    pub fn height_map() -> Result<Self> {
        let dataset = Self::load(&SceneName { source: "terrain".into(), view: None })?;
        Ok(Self { name: "generated terrain".into(), subject: Subject::HeightMap, ..dataset })
    }

    pub fn spheres() -> Self {
        let mut rng = Rng::with_seed(6);
        let bounds = Bounds { min: Vec3::ZERO, max: Vec3::ONE };
        let sphere = |_| {
            let center = random::point(&mut rng, bounds.min, bounds.max);
            center.extend(SMALLEST_RADIUS * (1.0 + rng.f32())).to_array()
        };
        let shapes = Shapes::Spheres((0..SPHERES).map(sphere).collect());
        let view = Viewpoint::framing(bounds);
        Self { name: "spheres".into(), subject: Subject::Spheres, shapes, bounds, view }
    }

    /// Fibres that point any way, and are about eight times as long as they are thick.
    pub fn capsules() -> Self {
        let mut rng = Rng::with_seed(7);
        let bounds = Bounds { min: Vec3::ZERO, max: Vec3::ONE };
        let capsule = |_| {
            let start = random::point(&mut rng, bounds.min, bounds.max);
            let end = start + random::direction(&mut rng) * 4.0 * SMALLEST_RADIUS;
            Capsule::new(start, end, 0.2 * SMALLEST_RADIUS * (1.0 + rng.f32()))
        };
        let shapes = Shapes::Capsules((0..SPHERES).map(capsule).collect());
        let view = Viewpoint::framing(bounds);
        Self { name: "capsules".into(), subject: Subject::Capsules, shapes, bounds, view }
    }

    pub fn copies_of_largest(meshes: &[Self]) -> Result<Self> {
        let largest = meshes.iter().max_by_key(|dataset| dataset.shapes.count());
        let largest = largest.context("there is no mesh to copy")?;
        let mesh = largest.shapes.mesh()?.copies([4, 2, 2]);
        let (name, bounds) = (format!("{}×16", largest.name), mesh.bounds());
        let view = Viewpoint::framing(bounds);
        Ok(Self { name, subject: Subject::Copies, shapes: Shapes::Mesh(mesh), bounds, view })
    }
}

/// The program's demo scene as one mesh: the boxes become triangles, and the spheres are left out.
fn demo() -> (Mesh, Viewpoint) {
    let Demo { vertices, faces, boxes, view, .. } = Demo::generate();
    let mut mesh = Mesh { vertices, faces };
    for [x, y, z, max @ ..] in boxes {
        mesh.append(&Mesh::between(Vec3::new(x, y, z), max.into()), |vertex| vertex);
    }
    (mesh, Viewpoint { eye: view.eye.into(), target: view.target.into() })
}

/// All of a file's meshes as one.
pub fn read(path: &str) -> Result<(Mesh, Viewpoint)> {
    let mut all = Mesh::default();
    for mesh in Model::load(path)?.meshes() {
        let first = all.vertices.len() as u32;
        all.vertices.extend(mesh.vertices());
        all.faces.extend(mesh.triangles().iter().map(|face| face.map(|index| first + index)));
    }
    let view = Viewpoint::framing(all.bounds());
    Ok((all, view))
}
