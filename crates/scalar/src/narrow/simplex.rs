//! The point of a simplex that is nearest to the origin.
//!
//! It is worked out from cross products, and not as a weighted sum, so that its direction is right
//! however near the origin it is.

use crate::exact::power_of_two;
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// Far below what an `f32` shows, in a difference whose size is about 1.
const BLEND_ERROR: f64 = power_of_two(-32);

/// A point of the difference of two shapes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub point: V,
    /// The point of the second shape that it came from.
    pub source: V,
}

/// Up to four vertices, of which none is to spare.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    pub vertices: [Vertex; 4],
    pub count: usize,
    /// Zero for a tetrahedron, which holds the origin.
    pub nearest: V,
}

/// The nearest point of some of a simplex's vertices.
#[derive(Clone, Copy)]
struct Feature {
    nearest: V,
    /// A bit for each that it needs.
    vertices: u32,
}

impl Feature {
    const NONE: Self = Self { nearest: Vec3 { x: f64::INFINITY, y: 0.0, z: 0.0 }, vertices: 0 };

    #[inline(always)]
    fn nearer(self, other: Self) -> Self {
        if other.nearest.dot(other.nearest) < self.nearest.dot(self.nearest) { other } else { self }
    }
}

impl Simplex {
    #[inline]
    pub fn new(vertex: Vertex) -> Self {
        Self { vertices: [vertex; 4], count: 1, nearest: vertex.point }
    }

    /// Adds a vertex that lies towards the origin, and drops those that are then to spare. Returns
    /// false, with nothing changed, if that gains nothing.
    #[inline]
    pub fn add(&mut self, vertex: Vertex) -> bool {
        let old = self.count.min(3);
        self.vertices[old] = vertex;
        let found = match old {
            1 => self.edge(0, 1),
            2 => self.face([0, 1, 2]),
            _ => self.tetrahedron(),
        };
        // The step to a far vertex may gain less than rounding shows, and yet lead on to a better one.
        let has_grown = found.vertices.count_ones() as usize > old;
        if !(has_grown || found.nearest.dot(found.nearest) < self.nearest.dot(self.nearest)) {
            return false;
        }
        (self.count, self.nearest) = (0, found.nearest);
        for i in 0..=old {
            self.vertices[self.count % 4] = self.vertices[i];
            self.count += (found.vertices >> i & 1) as usize;
        }
        true
    }

    #[inline(always)]
    fn edge(&self, i: usize, j: usize) -> Feature {
        let (a, b) = (self.vertices[i].point, self.vertices[j].point);
        let edge = b - a;
        if b.dot(edge) <= 0.0 {
            Feature { nearest: b, vertices: 1 << j }
        } else if a.dot(edge) >= 0.0 {
            Feature { nearest: a, vertices: 1 << i }
        } else {
            let nearest = edge.cross(a.cross(edge)) * (1.0 / edge.dot(edge));
            Feature { nearest, vertices: 1 << i | 1 << j }
        }
    }

    #[inline(always)]
    fn face(&self, [i, j, k]: [usize; 3]) -> Feature {
        let corners = [self.vertices[i].point, self.vertices[j].point, self.vertices[k].point];
        self.face_with([i, j, k], normal(corners))
    }

    #[inline]
    fn face_with(&self, [i, j, k]: [usize; 3], normal: V) -> Feature {
        let corners = [self.vertices[i].point, self.vertices[j].point, self.vertices[k].point];
        let weights = areas(corners, normal);
        if weights.iter().all(|&weight| weight > 0.0) {
            let nearest = normal * (normal.dot(corners[2]) / normal.dot(normal));
            return Feature { nearest, vertices: 1 << i | 1 << j | 1 << k };
        }
        let mut best = Feature::NONE;
        for (weight, (from, to)) in weights.into_iter().zip([(j, k), (i, k), (i, j)]) {
            if weight <= 0.0 {
                best = best.nearer(self.edge(from, to));
            }
        }
        best
    }

    /// The old face's normal is turned to the origin, which fixes the outside of the other three
    /// however thin the tetrahedron is.
    fn tetrahedron(&self) -> Feature {
        let point = |i: usize| self.vertices[i].point;
        let is_towards = normal([point(0), point(1), point(2)]).dot(self.nearest) < 0.0;
        let [i, j, k] = if is_towards { [0, 1, 2] } else { [1, 0, 2] };
        let (mut best, mut is_outside) = (Feature::NONE, false);
        for face in [[i, j, 3], [j, k, 3], [k, i, 3]] {
            let normal = normal([point(face[0]), point(face[1]), point(3)]);
            if normal.dot(point(3)) < 0.0 {
                (best, is_outside) = (best.nearer(self.face_with(face, normal)), true);
            }
        }
        if is_outside { best } else { Feature { nearest: V::default(), vertices: 0b1111 } }
    }

    /// The point of the second shape that the nearest point came from.
    pub fn source(&self) -> V {
        self.blend().source
    }

    /// The mean of the vertices that is at the nearest point. The weights of a simplex that is all
    /// but flat are mostly rounding, and then one of its sides has that point too.
    fn blend(&self) -> Vertex {
        let own = mix(&self.vertices, self.weights());
        let error = |own: &Vertex| (own.point - self.nearest).norm1();
        if self.count <= 2 || error(&own) <= BLEND_ERROR {
            return own;
        }
        let sides = (0..self.count).map(|left_out| {
            let mut side = Self { count: self.count - 1, ..*self };
            side.vertices.swap(left_out, side.count);
            side.blend()
        });
        sides.fold(own, |best, side| if error(&side) < error(&best) { side } else { best })
    }

    #[inline(always)]
    fn weights(&self) -> [f64; 4] {
        let [a, b, c, d] = &self.vertices;
        let (a, b, c, d) = (a.point, b.point, c.point, d.point);
        match self.count {
            1 => [1.0, 0.0, 0.0, 0.0],
            2 => [b.dot(b - a).max(0.0), a.dot(a - b).max(0.0), 0.0, 0.0],
            3 => {
                let [u, v, w] = areas([a, b, c], normal([a, b, c]));
                [u.max(0.0), v.max(0.0), w.max(0.0), 0.0]
            }
            _ => {
                let volume = |face: [V; 3]| normal(face).dot(face[0]).abs();
                [volume([b, c, d]), volume([a, c, d]), volume([a, b, d]), volume([a, b, c])]
            }
        }
    }
}

/// The weighted mean of some vertices. It keeps a coordinate that they all share.
#[inline(always)]
pub(super) fn mix<const N: usize>(vertices: &[Vertex; N], weights: [f64; N]) -> Vertex {
    let (first, total) = (vertices[0], weights.iter().sum::<f64>());
    let add = |sum: Vertex, i: usize| {
        let (Vertex { point, source }, share) = (vertices[i], weights[i] / total);
        Vertex {
            point: sum.point + (point - first.point) * share,
            source: sum.source + (source - first.source) * share,
        }
    };
    if total > 0.0 { (1..N).fold(first, add) } else { first }
}

/// `(b - a) × (c - a)`. The longest edge is left out, as a needle's long edges would cancel.
#[inline(always)]
pub(super) fn normal([a, b, c]: [V; 3]) -> V {
    let (ab, bc, ca) = (b - a, c - b, a - c);
    let (x, y, z) = (ab.dot(ab), bc.dot(bc), ca.dot(ca));
    let (first, second) = if x >= y && x >= z {
        (bc, ca)
    } else if y >= z {
        (ca, ab)
    } else {
        (ab, bc)
    };
    first.cross(second)
}

/// The weight of each corner in the foot of the origin, times a positive factor.
#[inline(always)]
pub(super) fn areas([a, b, c]: [V; 3], normal: V) -> [f64; 3] {
    [normal.dot(b.cross(c - b)), normal.dot(c.cross(a - c)), normal.dot(a.cross(b - a))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_tetrahedron_finds_the_origin_on_a_side() {
        let (x, y) = (Vec3::new(0.3, 0.7, -0.1), Vec3::new(-0.9, 0.1, 0.6));
        let corners = [x + y * 0.1, y * 0.7 - x * 0.3, -x - y * 0.9, x * 0.9 - y * 1.3];
        let vertices = corners.map(|point| Vertex { point, source: point });
        let simplex = Simplex { vertices, count: 4, nearest: V::default() };
        assert!(simplex.source().norm1() < 1e-12, "{:?}", simplex.source());
    }
}
