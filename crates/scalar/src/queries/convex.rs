//! Pairs of convex polyhedra. Hulls go to the [narrow phase](crate::narrow). Boxes take the separating
//! axis test: they are apart only if their shadows are, on a face normal of either or on the cross
//! product of an edge of each.
//!
//! A gap on any axis at all is a true gap. So the cross product of nearly parallel edges, whose
//! direction is mostly rounding, does no harm, and only one that is exactly zero is left out.

use crate::exact::power_of_two;
use crate::hull::Hull;
use crate::narrow::{AXES, Core, Frame, Shape, Want, measure, separation};
use crate::real::Real;
use lanecast_core::Vec3;
use std::sync::Arc;

/// A gap under this share of the shapes' size may be rounding, and counts as touching.
const SLACK: f64 = power_of_two(-48);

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

    /// Its form in the narrow phase, with a point of the scene as the origin.
    #[inline]
    pub fn shape(&self, origin: Vec3<f64>) -> Shape<'_> {
        let [x, y, z, _, half] = self.rows;
        let frame = Frame::of_pose([x, y, z], self.position() - origin);
        match &self.hull {
            Some(hull) => Shape::hull(&frame, hull),
            None => Core::Box(frame.cuboid(-Vec3::from(half), half.into())).into(),
        }
    }

    /// The distance or depth, unless both are boxes.
    #[inline]
    pub fn hull_gap(&self, other: &Self) -> Option<Gap> {
        (self.hull.is_some() || other.hull.is_some()).then(|| {
            let found = separation(&other.shape(self.position()), &self.shape(self.position()));
            Gap { width: found.gap, axis: found.normal }
        })
    }

    /// Whether they touch, unless both are boxes.
    #[inline]
    pub fn hull_touches(&self, other: &Self) -> Option<bool> {
        (self.hull.is_some() || other.hull.is_some()).then(|| {
            let (first, second) = (other.shape(self.position()), self.shape(self.position()));
            measure(&first, &second, 0.0, Want::Flag).is_some_and(|found| found.gap <= 0.0)
        })
    }

    /// Half the length of a box's shadow on an axis.
    #[inline(always)]
    fn reach<T: Real>(&self, axis: Vec3<T>) -> T {
        let (like, [x, y, z, _, half]) = (axis.x, &self.rows);
        like.like3((*half).into()).dot(Vec3::new(
            like.like3((*x).into()).dot(axis).abs(),
            like.like3((*y).into()).dot(axis).abs(),
            like.like3((*z).into()).dot(axis).abs(),
        ))
    }

    /// The gap to another box on an axis, and the factor that makes the axis a [`Gap::axis`]. Both
    /// are NaN for an axis of zero.
    #[inline(always)]
    pub fn gap<T: Real>(&self, other: &Self, axis: Vec3<T>) -> [T; 2] {
        let (own, others) = (self.reach(axis), other.reach(axis));
        let offset = axis.x.like3(other.position() - self.position()).dot(axis);
        let (ahead, behind) = (offset - others - own, -own - (offset + others));
        let scale = offset.like(1.0) / axis.dot(axis).sqrt();
        [ahead.greater(behind) * scale, T::select(ahead.lt(behind), -scale, scale)]
    }

    /// Finds the widest gap between boxes. `widest` is handed the axes a few at a time, and keeps the first best.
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
        let own = |shape: &Self, i: usize| Vec3::from(shape.rows[i % 3]);
        for (are_edges, count) in [(false, 6), (true, 9)] {
            for start in (0..count).step_by(N) {
                let mut axes = [Vec3::default(); N];
                for (n, axis) in (start..count).zip(&mut axes) {
                    *axis = match are_edges {
                        false => own(if n < 3 { self } else { other }, n),
                        true => own(self, n / 3).cross(own(other, n)),
                    };
                }
                widest(&axes, &mut best);
            }
            if best.width > SLACK * size {
                return best;
            }
        }
        Gap { width: best.width.min(0.0), ..best }
    }

    /// The widest gap to another box, one axis at a time.
    pub fn widest_gap(&self, other: &Self) -> Gap {
        self.search(other, |&[axis], best| {
            let [width, scale] = self.gap(other, axis);
            if width > best.width {
                *best = Gap { width, axis: axis * scale };
            }
        })
    }
}
