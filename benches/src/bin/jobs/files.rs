//! A stage's inputs as files, for Python and the program.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytemuck::{Pod, cast_slice};
use lanecast::World;
use lanecast_benches::scenes::{Instance, Shape};

use crate::stage::Stage;

/// A temporary folder for one stage.
pub struct Files(tempfile::TempDir);

impl Files {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, parts: &[&[u8]]) -> Result<PathBuf> {
        let path = self.folder().join(name);
        let mut file = std::fs::File::create(&path)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        Ok(path)
    }

    fn array<T: Pod>(&self, name: &str, kind: &str, rows: &[T]) -> Result<PathBuf> {
        let shape = format!("({}, {})", rows.len(), size_of::<T>() / 4);
        let header = format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': {shape}}}");
        let header = format!("{header:117}\n");
        self.write(
            &format!("{name}.npy"),
            &[b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), cast_slice(rows)],
        )
    }

    /// Writes rows of `f32` as NAME.npy.
    pub fn floats<T: Pod>(&self, name: &str, rows: &[T]) -> Result<PathBuf> {
        self.array(name, "f4", rows)
    }

    /// The same for `u32`.
    pub fn integers<T: Pod>(&self, name: &str, rows: &[T]) -> Result<PathBuf> {
        self.array(name, "u4", rows)
    }

    /// The stage's static meshes as a binary PLY.
    pub fn mesh(&self, stage: &Stage) -> Result<PathBuf> {
        let path = self.folder().join("scene.ply");
        if path.exists() {
            return Ok(path);
        }
        let mesh = stage.layout.merged().context("only a static scene makes a PLY")?;
        let header = format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\n\
             property float z\nelement face {}\nproperty list uchar uint vertex_indices\nend_header\n",
            mesh.vertices.len(),
            mesh.faces.len()
        );
        let faces =
            Vec::from_iter(mesh.faces.iter().flat_map(|face| [&[3], cast_slice(face)].concat()));
        self.write("scene.ply", &[header.as_bytes(), cast_slice(&mesh.vertices), &faces])
    }

    /// The stage's scene as a stored file.
    pub fn stored(&self, stage: &Stage) -> Result<PathBuf> {
        let (path, mut world) = (self.folder().join("scene.lanecast"), World::new());
        if path.exists() {
            return Ok(path);
        }
        for model in &stage.layout.models {
            let geometry = (&model.shape.geometry()?).into();
            match Vec::from_iter(model.instances.iter().map(Instance::matrix)) {
                matrices if matrices.is_empty() => world.add(&geometry).map(drop),
                matrices => world.add_instances(&geometry, &matrices).map(drop),
            }?;
        }
        Ok(lanecast_io::save(&world, &path).map(|()| path)?)
    }

    /// The file that a job reads its scene from.
    pub fn scene(&self, job: &str, stage: &Stage) -> Result<PathBuf> {
        if job == "open" || stage.variety.is_stored() {
            self.stored(stage)
        } else {
            self.mesh(stage)
        }
    }

    /// The static meshes as an OBJ, with a name for each.
    pub fn parts(&self, stage: &Stage) -> Result<PathBuf> {
        let (mut text, mut first) = (Vec::new(), 1);
        for (id, model) in stage.layout.models.iter().enumerate() {
            let Shape::Mesh(mesh) = &model.shape else { continue };
            writeln!(text, "o part{id}")?;
            mesh.vertices.iter().try_for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}"))?;
            for [a, b, c] in mesh.faces.iter().map(|face| face.map(|index| first + index)) {
                writeln!(text, "f {a} {b} {c}")?;
            }
            first += mesh.vertices.len() as u32;
        }
        self.write("parts.obj", &[&text])
    }

    /// Writes some shapes, each with a number of instances, as `jobs.py` reads them.
    pub fn shapes<'a>(
        &self,
        name: &str,
        all: impl Iterator<Item = (&'a Shape, usize)>,
    ) -> Result<()> {
        let (mut sizes, mut numbers, mut faces) = (Vec::new(), Vec::new(), Vec::<[u32; 3]>::new());
        for (shape, instances) in all {
            numbers.extend(shape.numbers());
            if let Shape::Mesh(mesh) = shape {
                faces.extend(&mesh.faces);
            }
            sizes.push([numbers.len(), faces.len(), instances].map(|size| size as u32));
        }
        self.integers(&format!("{name}_ends"), &sizes)?;
        self.floats(&format!("{name}_numbers"), &numbers)?;
        self.integers(&format!("{name}_faces"), &faces).map(drop)
    }

    /// Writes the stage's scene.
    pub fn layout(&self, stage: &Stage) -> Result<()> {
        self.shapes(
            "scene",
            stage.layout.models.iter().map(|model| (&model.shape, model.instances.len())),
        )?;
        self.floats("matrices", &Vec::from_iter(stage.layout.instances().map(Instance::matrix)))
            .map(drop)
    }
}
