//! The separating axis test: two convex polyhedra are apart only if their shadows are, on a face
//! normal of either or on the cross product of an edge of each.
//!
//! A gap on any axis at all is a true gap. So the cross product of nearly parallel edges, whose
//! direction is mostly rounding, does no harm, and only one that is exactly zero is left out.

use crate::exact::power_of_two;
use crate::hull::Hull;
use crate::real::Real;
use lanecast_core::Vec3;
use std::sync::Arc;

/// A gap under this share of the shapes' size may be rounding, and counts as touching.
const SLACK: f64 = power_of_two(-48);
const AXES: [Vec3<f64>; 3] = [
    Vec3 { x: 1.0, y: 0.0, z: 0.0 },
    Vec3 { x: 0.0, y: 1.0, z: 0.0 },
    Vec3 { x: 0.0, y: 0.0, z: 1.0 },
];

/// A convex shape under a rigid pose.
#[derive(Clone, Debug, PartialEq)]
pub struct Convex {
    /// Its own x, y and z; its position; and the largest size of each coordinate in its own frame,
    /// which for a box are its half extents.
    pub rows: [[f32; 3]; 5],
    /// The shape, unless it is a box.
    pub hull: Option<Arc<Hull>>,
}

/// The axis on which two shapes overlap least.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gap {
    /// The distance between their shadows; negative where those overlap.
    pub width: f64,
    /// Of length 1, from the first shape towards the second.
    pub axis: Vec3<f64>,
}

impl Convex {
    /// The position.
    #[inline(always)]
    pub fn position(&self) -> Vec3<f64> {
        self.rows[3].into()
    }

    #[inline(always)]
    fn turned(&self, v: Vec3<f64>) -> Vec3<f64> {
        Vec3::from(self.rows[0]) * v.x
            + Vec3::from(self.rows[1]) * v.y
            + Vec3::from(self.rows[2]) * v.z
    }

    /// The ends of its shadow on an axis, measured from its position.
    #[inline(always)]
    pub fn shadow<T: Real>(&self, axis: Vec3<T>) -> [T; 2] {
        let (like, [x, y, z, _, half]) = (axis.x, &self.rows);
        let local = Vec3::new(
            like.like3((*x).into()).dot(axis),
            like.like3((*y).into()).dot(axis),
            like.like3((*z).into()).dot(axis),
        );
        let Some(hull) = &self.hull else {
            let reach = like.like3((*half).into()).dot(Vec3::new(
                local.x.abs(),
                local.y.abs(),
                local.z.abs(),
            ));
            return [-reach, reach];
        };
        let mut ends = [like.like(f64::INFINITY), like.like(f64::NEG_INFINITY)];
        for &vertex in &hull.vertices {
            let along = like.like3(vertex).dot(local);
            ends = [along.lesser(ends[0]), along.greater(ends[1])];
        }
        ends
    }

    /// The gap to another shape on an axis, and the factor that makes the axis a [`Gap::axis`]. Both
    /// are NaN for an axis of zero.
    #[inline(always)]
    pub fn gap<T: Real>(&self, other: &Self, axis: Vec3<T>) -> [T; 2] {
        let ([low, high], [other_low, other_high]) = (self.shadow(axis), other.shadow(axis));
        let offset = axis.x.like3(other.position() - self.position()).dot(axis);
        let (ahead, behind) = (offset + other_low - high, low - (offset + other_high));
        let scale = offset.like(1.0) / axis.dot(axis).sqrt();
        [ahead.greater(behind) * scale, T::select(ahead.lt(behind), -scale, scale)]
    }

    /// Finds the widest gap. `widest` is handed the axes a few at a time, and keeps the first best.
    ///
    /// If a face normal parts the shapes, edges are not tried.
    #[inline(always)]
    pub fn search<const N: usize>(
        &self,
        other: &Self,
        mut widest: impl FnMut(&[Vec3<f64>; N], &mut Gap),
    ) -> Gap {
        let size = (other.position() - self.position()).norm1()
            + Vec3::from(self.rows[4]).norm1()
            + Vec3::from(other.rows[4]).norm1();
        let mut best = Gap { width: f64::NEG_INFINITY, axis: AXES[0] };
        let [(normals, edges), (other_normals, other_edges)] = [self, other].map(|shape| {
            shape.hull.as_ref().map_or((&AXES[..], &AXES[..]), |hull| (&hull.normals, &hull.edges))
        });
        let faces = normals.len() + other_normals.len();
        for (first, count) in [(0, faces), (faces, edges.len() * other_edges.len())] {
            let (mut i, mut j) = (0, 0);
            for start in (0..count).step_by(N) {
                let mut axes = [Vec3::default(); N];
                for (n, axis) in (start..count).zip(&mut axes) {
                    *axis = match (first, normals.get(n)) {
                        (0, Some(&normal)) => self.turned(normal),
                        (0, None) => other.turned(other_normals[n - normals.len()]),
                        _ => self.turned(edges[i]).cross(other.turned(other_edges[j])),
                    };
                    (i, j) = if j + 1 < other_edges.len() { (i, j + 1) } else { (i + 1, 0) };
                }
                widest(&axes, &mut best);
            }
            if best.width > SLACK * size {
                return best;
            }
        }
        Gap { width: best.width.min(0.0), ..best }
    }

    /// The widest gap to another shape, one axis at a time.
    pub fn widest_gap(&self, other: &Self) -> Gap {
        self.search(other, |&[axis], best| {
            let [width, scale] = self.gap(other, axis);
            if width > best.width {
                *best = Gap { width, axis: axis * scale };
            }
        })
    }
}
