//! Which faces of a mesh meet at each edge. Vertices at one position are one.

use lanecast_bvh::collections::disjoint_sets::{Link, SignedSets};
use lanecast_bvh::geometry::Mesh;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::first_at_each_position;

pub(super) struct Edges<'a> {
    pub vertices: &'a [[f32; 3]],
    /// Each corner is the first vertex at its position.
    pub faces: Vec<[u32; 3]>,
    /// Sorted by edge. A face with a repeated vertex has none, as they would cancel.
    sides: Vec<Side>,
}

/// One face's use of an edge.
#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The lower vertex, and then the higher.
    edge: u64,
    pub face: u32,
    /// 1 if it runs from the lower to the higher, and otherwise -1.
    pub way: i8,
}

impl Side {
    pub fn ends(&self) -> [u32; 2] {
        [(self.edge >> 32) as u32, self.edge as u32]
    }
}

/// How much more often an edge is run along one way than the other.
pub(super) fn net(sides: &[Side], sign: impl Fn(usize) -> i8) -> isize {
    sides.iter().map(|side| isize::from(side.way * sign(side.face as usize))).sum()
}

impl<'a> Edges<'a> {
    pub fn new(vertices: &'a [[f32; 3]], faces: &[[u32; 3]]) -> Result<Self, Error> {
        let first = first_at_each_position(vertices)?;
        let faces = memory::collect(faces.iter().map(|face| face.map(|i| first[i as usize])))?;
        let mut sides = memory::with_capacity(3 * faces.len())?;
        for (face, &[a, b, c]) in (0..).zip(&faces).filter(|entry| has_edges(entry.1)) {
            sides.extend([[a, b], [b, c], [c, a]].map(|[from, to]| Side {
                edge: u64::from(from.min(to)) << 32 | u64::from(from.max(to)),
                face,
                way: if from < to { 1 } else { -1 },
            }));
        }
        sides.sort_unstable_by_key(|side| (side.edge, side.face));
        Ok(Self { vertices, faces, sides })
    }

    /// The sides of each edge.
    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.sides.chunk_by(|a, b| a.edge == b.edge)
    }

    pub fn mesh(&self) -> Mesh<'_> {
        Mesh { vertices: self.vertices, faces: &self.faces, field: None }
    }

    pub fn point(&self, vertex: u32) -> Vec3<f64> {
        self.vertices[vertex as usize].into()
    }

    /// A face's normal as it is stored, times its area.
    pub fn area_vector(&self, face: usize) -> Vec3<f64> {
        let [a, b, c] = self.faces[face].map(|vertex| self.point(vertex));
        (b - a).cross(c - a) * 0.5
    }

    /// Each face's link to the first of its *patch*: the faces, among those included, that are joined
    /// across edges which only two have.
    pub fn patches(&self, is_included: &impl Fn(usize) -> bool) -> Result<Vec<Link>, Error> {
        let mut patches = SignedSets::new(self.faces.len())?;
        for edge in self.iter() {
            let mut sides = edge.iter().filter(|side| is_included(side.face as usize));
            // On a border, a face meets only its own copy. The two enclose nothing.
            if let (Some(a), Some(b), None) = (sides.next(), sides.next(), sides.next())
                && let [entry, other] = [a, b].map(|side| self.faces[side.face as usize])
                && !entry.iter().all(|vertex| other.contains(vertex))
            {
                patches.join(a.face, b.face, a.way == b.way);
            }
        }
        Ok(patches.into_roots())
    }

    /// Calls `found` with the sides that one set of faces has on an edge, and their [`net`], unless
    /// that is zero. A face whose sign is zero is in no set.
    pub fn each_border(
        &self,
        set: impl Fn(usize) -> u32,
        sign: impl Fn(usize) -> i8,
        mut found: impl FnMut(&[Side], isize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let set = |side: &Side| set(side.face as usize);
        let mut sides = Vec::new();
        for edge in self.iter() {
            if matches!(edge, [a, b] if set(a) == set(b)) && net(edge, &sign) == 0 {
                continue;
            }
            sides.clear();
            memory::append(&mut sides, edge)?;
            sides.retain(|side| sign(side.face as usize) != 0);
            sides.sort_unstable_by_key(|side| (set(side), side.face));
            for in_set in sides.chunk_by(|a, b| set(a) == set(b)) {
                match net(in_set, &sign) {
                    0 => {}
                    net => found(in_set, net)?,
                }
            }
        }
        Ok(())
    }
}

pub(super) fn has_edges([a, b, c]: &[u32; 3]) -> bool {
    a != b && b != c && c != a
}
