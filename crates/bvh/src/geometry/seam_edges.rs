//! The edges at which a geometry may meet another.

use super::border::{Edge, border};
use super::mesh::Mesh;
use crate::tree::{Objects, Tree};
use lanecast_core::{Aabb, Capsule, Error, memory};
use lanecast_scalar::Primitives;
use lanecast_simd::Isa;
use std::sync::Arc;

/// A ray runs along a wall if one component of its direction is at most this share of the largest.
pub const ALONG: f32 = 1.0 / 128.0;

/// Some edges in the order of their primitives, and a tree whose ids are their indices.
pub struct EdgeTree {
    /// Sorted by primitive.
    pub edges: Vec<Edge>,
    /// Holds each edge as a capsule of no radius.
    pub tree: Tree,
}

/// The edges at which a geometry may meet another object.
pub struct SeamEdges {
    /// The border of an open mesh. Any ray may slip past it.
    pub border: Option<EdgeTree>,
    /// The edges that lie in a face of a closed geometry's box. Two blocks leave a gap only for a ray
    /// that runs along their walls.
    pub outer: Option<EdgeTree>,
}

impl EdgeTree {
    /// It is built alike for every back end, on the calling thread.
    fn new(edges: Vec<Edge>) -> Result<Option<Self>, Error> {
        if edges.is_empty() {
            return Ok(None);
        }
        let lines = edges.iter().map(|&Edge { ends: [a, b], .. }| Capsule::new(a, b, 0.0));
        let objects = Objects::new(vec![Arc::new(Primitives::Capsules(memory::collect(lines)?))])?;
        let build = || Tree::build_unsplit(Isa::PORTABLE, &objects);
        Ok(Some(Self { edges, tree: lanecast_dispatch::install(1, build)?? }))
    }

    /// The edges of one primitive.
    pub fn of(&self, primitive: u32) -> impl Iterator<Item = &Edge> + Clone {
        let first = self.edges.partition_point(|edge| edge.primitive < primitive);
        self.edges[first..].iter().take_while(move |edge| edge.primitive == primitive)
    }
}

impl SeamEdges {
    /// Finds a geometry's seam edges. None if it has none.
    pub fn new(primitives: &Primitives, bounds: Option<Aabb>) -> Result<Option<Self>, Error> {
        let Some(bounds) = bounds else { return Ok(None) };
        let mesh = Mesh::of(primitives);
        let (border, outer) = match primitives {
            Primitives::Triangles { .. } | Primitives::Heights(_) => match border(mesh, bounds)? {
                border if border.is_empty() => {
                    (border, outer(edges_of_mesh(mesh, bounds)?, bounds)?)
                }
                border => (border, Vec::new()),
            },
            Primitives::Boxes(boxes) => {
                let all = (0..).zip(boxes).flat_map(|(index, aabb)| edges_of_box(index, aabb));
                (Vec::new(), outer(all, bounds)?)
            }
            _ => return Ok(None),
        };
        let all = Self { border: EdgeTree::new(border)?, outer: EdgeTree::new(outer)? };
        Ok(Some(all).filter(|all| all.border.is_some() || all.outer.is_some()))
    }

    /// The edges that a ray may slip past, given its direction in the geometry's frame.
    #[inline(always)]
    pub fn for_direction(&self, direction: [f32; 3]) -> Option<&EdgeTree> {
        let [x, y, z] = direction.map(f32::abs);
        let is_along = x.min(y).min(z) <= ALONG * x.max(y).max(z);
        self.border.as_ref().or(self.outer.as_ref().filter(|_| is_along))
    }
}

fn outer(edges: impl Iterator<Item = Edge>, Aabb { min, max }: Aabb) -> Result<Vec<Edge>, Error> {
    let is_outer = |Edge { ends: [a, b], .. }: &Edge| {
        (0..3).any(|i| (a[i] == b[i]) & ((a[i] == min[i]) | (a[i] == max[i]))) && a != b
    };
    memory::gather(edges.filter(is_outer))
}

/// The edges of the faces that have two corners on the box.
fn edges_of_mesh(
    mesh: Mesh<'_>,
    Aabb { min, max }: Aabb,
) -> Result<impl Iterator<Item = Edge>, Error> {
    let is_on_box =
        |v: &[f32; 3]| (0..3).fold(false, |is, i| is | (v[i] == min[i]) | (v[i] == max[i]));
    let on_box = memory::collect(mesh.vertices.iter().map(|vertex| u8::from(is_on_box(vertex))))?;
    let faces = (0..)
        .zip(mesh.faces)
        .filter(|(_, corners)| corners.iter().map(|&v| on_box[v as usize]).sum::<u8>() >= 2);
    Ok(memory::gather(faces.map(|face| face.0))?.into_iter().flat_map(move |primitive| {
        let triangle = mesh.triangle(primitive);
        [[triangle.a, triangle.b], [triangle.b, triangle.c], [triangle.c, triangle.a]]
            .map(|ends| Edge { ends, primitive })
    }))
}

fn edges_of_box(primitive: u32, &Aabb { min, max }: &Aabb) -> impl Iterator<Item = Edge> {
    let corner =
        move |bits: usize| [0, 1, 2].map(|i| if bits >> i & 1 == 0 { min[i] } else { max[i] });
    let pairs = (0..8).flat_map(|bits| [1, 2, 4].map(|axis| [bits, bits | axis]));
    pairs
        .filter(|[from, to]| from != to)
        .map(move |pair| Edge { ends: pair.map(corner), primitive })
}
