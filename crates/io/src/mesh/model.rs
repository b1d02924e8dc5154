//! What a mesh file holds.

use std::path::PathBuf;

use super::names::Names;

pub(super) type Matrix = [[f64; 4]; 4];

pub(super) const IDENTITY: Matrix =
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
    pub(super) meshes: Vec<Mesh>,
    pub(super) placements: Vec<Placement>,
    pub(super) names: Names,
    pub(super) files: Vec<PathBuf>,
}

impl Model {
    /// The meshes, each in its own coordinates, in the order of their first placements.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// Every appearance of a mesh in the file's scene, in the order of its nodes.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// The other files that belong to the model: the buffers and images beside a glTF file.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Gives up the [meshes](Self::meshes), so that their arrays can be kept without a copy.
    pub fn into_meshes(self) -> Vec<Mesh> {
        self.meshes
    }
}

/// One appearance of a mesh in a [`Model`].
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub(super) mesh: usize,
    pub(super) matrix: Matrix,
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

/// Indexed triangles in the file's order. Every coordinate is finite and every index is in range. A
/// vertex that is not finite in the file, and that no face uses, repeats one that is in use.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(super) vertices: Vec<[f32; 3]>,
    /// Empty if `vertices` has lost nothing.
    pub(super) precise: Vec<[f64; 3]>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// The face of each triangle. Empty if they are numbered alike.
    pub(super) faces: Vec<u32>,
    pub(super) bounds: Option<[[f64; 3]; 2]>,
}

/// The arrays of a [`Mesh`], from [`Mesh::into_arrays`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshArrays {
    /// As [`Mesh::vertices`].
    pub vertices: Vec<[f32; 3]>,
    /// As [`Mesh::precise_vertices`], or `None` if `vertices` has lost nothing.
    pub precise_vertices: Option<Vec<[f64; 3]>>,
    /// As [`Mesh::triangles`].
    pub triangles: Vec<[u32; 3]>,
    /// The [face](Mesh::polygon_of) of each triangle, or `None` if they are numbered alike.
    pub polygons: Option<Vec<u32>>,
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

    /// The lowest and highest corner of the box around the triangles, before that rounding. A
    /// vertex that no triangle uses does not count. `None` if there are no triangles.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.bounds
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

    /// Gives up its arrays, without a copy.
    pub fn into_arrays(self) -> MeshArrays {
        MeshArrays {
            vertices: self.vertices,
            precise_vertices: Some(self.precise).filter(|list| !list.is_empty()),
            triangles: self.triangles,
            polygons: Some(self.faces).filter(|list| !list.is_empty()),
        }
    }

    pub(super) fn precise_vertex(&self, index: usize) -> [f64; 3] {
        self.precise.get(index).copied().unwrap_or_else(|| self.vertices[index].map(f64::from))
    }
}
