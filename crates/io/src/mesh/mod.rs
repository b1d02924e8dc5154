mod builder;
mod format;
mod gltf;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;
mod sweep;

use std::path::Path;

use crate::error::{Error, Result};
use format::Format;

type Matrix = [[f64; 4]; 4];

const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

/// The meshes of one file, and where it places them. An OBJ, PLY, STL or OFF file has one mesh,
/// placed once by the identity.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("square.obj");
/// std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")?;
/// let model = lanecast_io::Model::load(&path)?;
/// let placement = model.placements()[0];
/// assert_eq!(placement.matrix()[3], [0.0, 0.0, 0.0, 1.0]);
/// let mesh = &model.meshes()[placement.mesh()];
/// assert_eq!(mesh.triangles(), [[0, 1, 2], [0, 2, 3]]);
/// assert_eq!(mesh.polygon_of(1), Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    meshes: Vec<Mesh>,
    placements: Vec<Placement>,
}

impl Model {
    /// Reads a mesh file. Its content decides the format, and its extension only where the content
    /// leaves a doubt.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if the file, or a glTF buffer that it needs, cannot be read.
    /// [`Invalid`](crate::ErrorKind::Invalid) if it is broken, of no known format, a point cloud,
    /// past a limit, or in need of a feature that is not read, such as Draco.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(path).map_err(|error| error.in_file(path))
    }

    fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::io)?;
        let builder = match Format::detect(&bytes, path)? {
            Format::Gltf => return gltf::read(bytes, path),
            Format::Off => off::read(&bytes),
            Format::Obj => obj::read(&bytes),
            Format::Ply => ply::read(&bytes),
            Format::TextStl => stl::read_text(&bytes),
            Format::BinaryStl => stl::read_binary(&bytes),
        }?;
        let placements = vec![Placement { mesh: 0, matrix: IDENTITY }];
        Ok(Self { meshes: vec![builder.finish()?], placements })
    }

    /// The meshes, each in its own coordinates, in the order of their first placements.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// Every appearance of a mesh in the file's scene, in the order of its nodes.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }
}

/// One appearance of a mesh in a [`Model`].
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    mesh: usize,
    matrix: Matrix,
}

impl Placement {
    /// An index into [`Model::meshes`].
    pub fn mesh(&self) -> usize {
        self.mesh
    }

    /// The four columns of the affine map from the mesh to the world, the last being the
    /// translation. Every entry is finite even as an `f32`. The map may mirror, and may be singular.
    pub fn matrix(&self) -> [[f64; 4]; 4] {
        self.matrix
    }
}

/// Indexed triangles in the file's order. Every coordinate is finite and every index is in range.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: Vec<[f32; 3]>,
    /// Empty if `vertices` has lost nothing.
    precise: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    /// The face of each triangle. Empty if they are numbered alike.
    faces: Vec<u32>,
}

impl Mesh {
    /// The positions, each coordinate rounded to the nearest `f32`.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    /// The positions before that rounding, for moving a distant model to the origin without loss.
    pub fn precise_vertices(&self) -> impl ExactSizeIterator<Item = [f64; 3]> + Clone + '_ {
        (0..self.vertices.len()).map(|index| self.precise_vertex(index))
    }

    /// Indices into the vertices. A face of `n` corners gives `n - 2` triangles of its winding.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The file's face, counted from 0, that a triangle is part of. `None` if there is no such
    /// triangle.
    pub fn polygon_of(&self, triangle: u32) -> Option<u32> {
        self.triangles.get(triangle as usize)?;
        Some(self.faces.get(triangle as usize).copied().unwrap_or(triangle))
    }

    fn precise_vertex(&self, index: usize) -> [f64; 3] {
        self.precise.get(index).copied().unwrap_or_else(|| self.vertices[index].map(f64::from))
    }
}
