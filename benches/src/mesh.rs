use std::collections::HashMap;
use std::ops::Range;

use glam::{UVec3, Vec3};
use lanecast::{Error, Geometry, Quality, Scene};

/// An indexed triangle mesh, in the form that every engine accepts.
#[derive(Clone, Default)]
pub struct Mesh {
    /// Positions.
    pub vertices: Vec<[f32; 3]>,
    /// Three indices into `vertices` for each triangle.
    pub faces: Vec<[u32; 3]>,
}

/// An axis-aligned box around a scene.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The distance between opposite corners, which serves as the scene's scale.
    pub fn diagonal(&self) -> f32 {
        self.min.distance(self.max)
    }
}

impl Mesh {
    /// The corners of one triangle.
    pub fn corners(&self, face: usize) -> [Vec3; 3] {
        self.faces[face].map(|index| self.vertices[index as usize].into())
    }

    /// The box around all vertices.
    pub fn bounds(&self) -> Bounds {
        let points = || self.vertices.iter().copied().map(Vec3::from);
        Bounds {
            min: points().fold(Vec3::INFINITY, Vec3::min),
            max: points().fold(Vec3::NEG_INFINITY, Vec3::max),
        }
    }

    /// Copies of the mesh side by side in a grid, as real geometry.
    pub fn copies(&self, [nx, ny, nz]: [u32; 3]) -> Mesh {
        let bounds = self.bounds();
        let pitch = 1.05 * (bounds.max - bounds.min);
        let mut all = Mesh::default();
        for copy in 0..nx * ny * nz {
            let shift = pitch * UVec3::new(copy % nx, copy / nx % ny, copy / (nx * ny)).as_vec3();
            all.append(self, |vertex| vertex + shift);
        }
        all
    }

    /// Adds the faces of another mesh, with its vertices where `place` puts them.
    pub fn append(&mut self, other: &Mesh, place: impl Fn(Vec3) -> Vec3) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices.iter().map(|&vertex| place(vertex.into()).to_array()));
        self.faces.extend(other.faces.iter().map(|face| face.map(|index| first + index)));
    }

    /// A copy with its vertices where `place` puts them.
    pub fn placed(&self, place: impl Fn(Vec3) -> Vec3) -> Mesh {
        let mut copy = Mesh::default();
        copy.append(self, place);
        copy
    }

    /// A closed box about zero, of half a size.
    pub fn cuboid(half: Vec3) -> Mesh {
        Self::between(-half, half)
    }

    /// A closed box between two corners.
    pub fn between(min: Vec3, max: Vec3) -> Mesh {
        // Bit `i` of a corner's number says whether it is at the maximum of axis `i`.
        const SIDES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |bits: usize| [0, 1, 2].map(|axis| [min, max][bits >> axis & 1][axis]);
        let faces = SIDES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Mesh { vertices: (0..8).map(corner).collect(), faces: faces.collect() }
    }

    /// A run of the faces, with only the vertices that they use.
    pub fn part(&self, faces: Range<usize>) -> Mesh {
        let (mut vertices, mut places) = (Vec::new(), HashMap::new());
        let mut place = |index: u32| {
            *places.entry(index).or_insert_with(|| {
                vertices.push(self.vertices[index as usize]);
                vertices.len() as u32 - 1
            })
        };
        let faces = self.faces[faces].iter().map(|face| face.map(&mut place)).collect();
        Mesh { vertices, faces }
    }

    /// The mesh with a triangle of no area along an edge of every tenth face, as CAD exports have.
    pub fn with_zero_areas(mut self) -> Mesh {
        let added: Vec<_> = self.faces.iter().step_by(10).map(|&[a, b, _]| [a, b, b]).collect();
        self.faces.extend(added);
        self
    }

    /// The mesh with a sliver along an edge of every tenth face, as where a T-junction was mended.
    pub fn with_slivers(mut self) -> Mesh {
        for face in (0..self.faces.len()).step_by(10) {
            let ([a, b, _], [from, to, _]) = (self.faces[face], self.corners(face));
            self.faces.push([a, b, self.vertices.len() as u32]);
            self.vertices.push(from.midpoint(to).into());
        }
        self
    }

    /// The mesh with each face also stored reversed.
    pub fn two_sided(mut self) -> Mesh {
        let reversed: Vec<_> = self.faces.iter().map(|&[a, b, c]| [c, b, a]).collect();
        self.faces.extend(reversed);
        self
    }

    /// The mesh with its vertices on a lattice of about a thousand steps to the diagonal.
    pub fn snapped(mut self) -> Mesh {
        let step = (self.bounds().diagonal() / 1024.0).log2().round().exp2();
        self.vertices.as_flattened_mut().iter_mut().for_each(|x| *x = (*x / step).round() * step);
        self
    }

    /// A checked copy for lanecast.
    pub fn geometry(&self) -> Result<Geometry, Error> {
        Geometry::triangles(&self.vertices, &self.faces)
    }
}

/// Builds a scene of one geometry. Zero threads means all of them.
pub fn scene_of(geometry: &Geometry, quality: Quality, threads: usize) -> Result<Scene, Error> {
    let mut builder = Scene::builder().quality(quality).threads(threads);
    builder.add(geometry);
    builder.build()
}
