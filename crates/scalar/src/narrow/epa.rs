//! The depth of two cores that overlap: the expanding polytope algorithm of van den Bergen,
//! "Proximity Queries and Penetration Depth Computation on 3D Game Objects" (2001).
//!
//! The answer is always a direction with the true overlap along it. So it parts the shapes even if
//! the search stops early, as it does deep in a round shape.

use super::gjk::Difference;
use super::pair::TOUCHING;
use super::simplex::{Simplex, Vertex, areas, mix, normal};
use crate::{exact::power_of_two, real::perpendicular};
use lanecast_core::Vec3;

type V = Vec3<f64>;

const MOST_VERTICES: usize = 128;
/// A closed surface has under two faces for each vertex. An index fits in a byte.
const MOST_FACES: usize = 2 * MOST_VERTICES;
/// The search ends once the depth is known to this share of itself.
const PRECISION: f64 = power_of_two(-36);

/// A way out of the difference, in its units.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    /// Of length 1.
    pub direction: V,
    pub depth: f64,
    /// The deepest point of the second shape, if the search came upon it.
    pub source: Option<V>,
}

/// The shortest way out, from a simplex that holds or touches the origin.
pub(super) fn shortest_exit(difference: &Difference<'_>, simplex: &Simplex) -> Exit {
    let mut corners = simplex.vertices;
    for count in simplex.count..4 {
        let [a, b, c, _] = corners.map(|corner| corner.point);
        let direction = match count {
            1 => perpendicular(V::default()),
            2 => perpendicular(b - a),
            _ => unit_normal([a, b, c]).unwrap_or_else(|| perpendicular(b - a)),
        };
        corners[count] = difference.support(direction);
        if corners[count].point.dot(direction) <= 2.0 * TOUCHING {
            return Exit { direction, depth: 0.0, source: Some(simplex.source()) };
        }
    }
    Polytope::EMPTY.search(difference, corners)
}

#[inline(always)]
fn unit_normal(corners: [V; 3]) -> Option<V> {
    let normal = normal(corners);
    let length = normal.length();
    (length > 0.0).then(|| normal.map(|x| x / length))
}

#[derive(Clone, Copy)]
struct Face {
    normal: V,
    corners: [u8; 3],
    /// Across the edge that starts at each corner.
    neighbours: [u8; 3],
}

struct Polytope {
    vertices: [Vertex; MOST_VERTICES],
    faces: [Face; MOST_FACES],
    /// From the origin to each face's plane; infinite once it is removed.
    distances: [f64; MOST_FACES],
    face_count: usize,
}

/// An edge between a face that is removed and one that stays.
#[derive(Clone, Copy, Default)]
struct Edge {
    /// The one that stays.
    face: u8,
    /// The edge's place in that.
    index: u8,
}

impl Polytope {
    const EMPTY: Self = {
        let zero = Vec3 { x: 0.0, y: 0.0, z: 0.0 };
        Self {
            vertices: [Vertex { point: zero, source: zero }; MOST_VERTICES],
            faces: [Face { normal: zero, corners: [0; 3], neighbours: [0; 3] }; MOST_FACES],
            distances: [0.0; MOST_FACES],
            face_count: 0,
        }
    };

    fn search(mut self, difference: &Difference<'_>, mut corners: [Vertex; 4]) -> Exit {
        let [a, b, c, d] = corners.map(|corner| corner.point);
        if normal([a, b, c]).dot(d - a) > 0.0 {
            corners.swap(1, 2);
        }
        self.vertices[..4].copy_from_slice(&corners);
        let faces = [
            ([0, 1, 2], [1, 2, 3]),
            ([1, 0, 3], [0, 3, 2]),
            ([2, 1, 3], [0, 1, 3]),
            ([0, 2, 3], [0, 2, 1]),
        ];
        for (slot, (corners, neighbours)) in faces.into_iter().enumerate() {
            self.set_face(slot, corners, neighbours);
        }
        self.face_count = 4;

        let mut best = Exit { direction: perpendicular(a), depth: f64::INFINITY, source: None };
        for new in 4..MOST_VERTICES {
            let (slot, distance) = self.nearest_face();
            let Face { normal: direction, corners, .. } = self.faces[slot];
            let vertex = difference.support(direction);
            let depth = vertex.point.dot(direction);
            if depth - distance <= TOUCHING + PRECISION * depth {
                // Of several faces in one plane, only one is over the origin.
                let corners = corners.map(|corner| self.vertex(corner));
                let weights = areas(corners.map(|corner| corner.point), direction);
                let is_over = weights.iter().all(|&weight| weight >= 0.0);
                let exit = Exit {
                    direction,
                    depth,
                    source: is_over.then(|| mix(&corners, weights).source),
                };
                return if best.depth < depth - 4.0 * TOUCHING - PRECISION * depth {
                    best
                } else {
                    exit
                };
            } else if depth < best.depth {
                best = Exit { direction, depth, source: None };
            }
            self.vertices[new] = vertex;
            if !self.expand(slot as u8, new as u8) {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn vertex(&self, index: u8) -> Vertex {
        self.vertices[usize::from(index) % MOST_VERTICES]
    }

    /// A face of no area is never the nearest, and never seen.
    #[inline(always)]
    fn set_face(&mut self, slot: usize, corners: [u8; 3], neighbours: [u8; 3]) {
        let points = [
            self.vertex(corners[0]).point,
            self.vertex(corners[1]).point,
            self.vertex(corners[2]).point,
        ];
        let (normal, distance) = match unit_normal(points) {
            Some(normal) => (normal, normal.dot(points[2])),
            None => (perpendicular(points[0]), f64::MAX),
        };
        (self.faces[slot], self.distances[slot]) = (Face { normal, corners, neighbours }, distance);
    }

    #[inline(always)]
    fn nearest_face(&self) -> (usize, f64) {
        let all = &self.distances[..self.face_count];
        // Faces come in pairs. Two minima at a time halve the wait for each comparison.
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        let pairs = all.as_chunks::<2>().0.iter();
        let least = pairs.fold(f64::INFINITY, |least, &[a, b]| lesser(lesser(a, b), least));
        (all.iter().position(|&own| own == least).unwrap_or(0), least)
    }

    /// Replaces the faces that a new vertex sees with a cone to it. Returns false if rounding has
    /// left those without a simple border.
    fn expand(&mut self, seen: u8, apex: u8) -> bool {
        let point = self.vertex(apex).point;
        let (mut removed, mut removed_count) = ([seen; MOST_VERTICES], 1);
        let (mut horizon, mut count) = ([Edge::default(); MOST_VERTICES], 0);
        // Depth first, which meets the horizon's edges in order.
        let (mut stack, mut top) = ([Edge::default(); MOST_VERTICES], 3);
        self.distances[usize::from(seen)] = f64::INFINITY;
        for index in 0..3 {
            stack[2 - index] = self.across(seen, index);
        }
        while top > 0 {
            top -= 1;
            let edge = stack[top];
            let (face, index) = (usize::from(edge.face), usize::from(edge.index));
            if self.distances[face] == f64::INFINITY {
            } else if count.max(removed_count).max(top) + 2 >= MOST_VERTICES {
                return false;
            } else if self.faces[face].normal.dot(point) - self.distances[face] > 0.5 * TOUCHING {
                self.distances[face] = f64::INFINITY;
                (removed[removed_count], removed_count) = (edge.face, removed_count + 1);
                (stack[top], stack[top + 1]) =
                    (self.across(edge.face, index + 2), self.across(edge.face, index + 1));
                top += 2;
            } else {
                (horizon[count], count) = (edge, count + 1);
            }
        }
        // A disc has two more edges than faces, less two for each vertex within it.
        if count < 3 || count > removed_count + 2 {
            return false;
        }
        for slot in &mut removed[removed_count.min(count)..count] {
            (*slot, self.face_count) = (self.face_count as u8, self.face_count + 1);
        }
        let ends = |polytope: &Self, Edge { face, index }: Edge| {
            let corners = polytope.faces[usize::from(face)].corners;
            [corners[usize::from(index + 1) % 3], corners[usize::from(index) % 3]]
        };
        let mut before = count - 1;
        for (i, &edge) in horizon[..count].iter().enumerate() {
            let after = if i + 1 == count { 0 } else { i + 1 };
            let [from, to] = ends(self, edge);
            if to != ends(self, horizon[after])[0] {
                return false;
            }
            self.set_face(
                removed[i].into(),
                [from, to, apex],
                [edge.face, removed[after], removed[before]],
            );
            self.faces[usize::from(edge.face)].neighbours[usize::from(edge.index) % 3] = removed[i];
            before = i;
        }
        true
    }

    /// One of a face's edges, as its neighbour has it.
    #[inline(always)]
    fn across(&self, face: u8, index: usize) -> Edge {
        let Face { corners, neighbours, .. } = &self.faces[usize::from(face)];
        let (face, end) = (neighbours[index % 3], corners[(index + 1) % 3]);
        let theirs = self.faces[usize::from(face)].corners;
        Edge { face, index: u8::from(theirs[1] == end) + 2 * u8::from(theirs[2] == end) }
    }
}
