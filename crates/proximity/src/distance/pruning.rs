//! How a distance or a time of contact rules out a tree's nodes and triangles, in that tree's frame.

use lanecast_bvh::walk::{Beam, BeamTest, NodeTest, PointTest};
use lanecast_core::{Aabb, Ray, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::body::Motion;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::measure::{Distance, Measure};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Fields, Simd8, separation};

/// How a tree lies in the scene. The walk runs in the tree's frame, and primitives are measured in
/// the scene's.
#[derive(Clone, Copy)]
pub(crate) struct SearchFrame<'a> {
    pub map: Option<&'a Affine>,
    /// At least the most that a length grows in the tree's frame.
    pub stretch: f64,
    /// For a map that scales its axes unequally, the share of the greatest scale that each has.
    pub weights: Option<[f32; 3]>,
    /// As `stretch`, for a length in the tree's frame whose axes have those weights.
    pub weighted_stretch: f64,
    /// A length that covers the rounding of an `f64` formula on any primitive, in the tree's frame.
    pub rounding: f64,
}

impl<'a> SearchFrame<'a> {
    #[inline]
    pub fn new(bounds: Option<Aabb>, map: Option<&'a Affine>) -> Self {
        let size = bounds.map_or(0.0, |b| Vec3::from(b.min).norm1() + Vec3::from(b.max).norm1());
        let stretch = map.map_or(1.0, Affine::local_stretch);
        let placed = map.map_or(size, |map| {
            (map.reach(Vec3::new(size, size, size)).norm1() + Vec3::from(map.columns[3]).norm1())
                * stretch
        });
        let weights = map.and_then(axis_weights);
        let weighted_stretch = map.zip(weights).map_or(stretch, |(map, weights)| {
            let inverse = [0, 1, 2].map(|i| map.inverse[i] * f64::from(weights[i]));
            Affine { inverse, ..*map }.local_stretch()
        });
        Self { map, stretch, weights, weighted_stretch, rounding: placed * power_of_two(-44) }
    }

    #[inline(always)]
    fn local_motion(&self, motion: &Motion<f64>) -> Motion<f64> {
        self.map.map_or(*motion, |map| Motion {
            start: map.local_point(motion.start),
            step: map.local_step(motion.step),
            radius: motion.radius * self.stretch,
        })
    }

    /// A length that covers `rounding`, and the rounding of a point of this frame to `f32`. A point
    /// of the scene is an `f32` already.
    #[inline(always)]
    fn margin_at(&self, point: Vec3<f64>) -> f64 {
        let share = power_of_two(if self.map.is_some() { -22 } else { -44 });
        self.rounding + point.norm1() * share + f64::from(f32::MIN_POSITIVE)
    }
}

/// Without weights, a search would have to reach as far on every axis as on the one that is scaled least.
#[inline]
fn axis_weights(map: &Affine) -> Option<[f32; 3]> {
    let squares @ [x, y, z] =
        [0, 1, 2].map(|i| Vec3::from(map.columns[i])).map(|axis| axis.dot(axis));
    let most = x.max(y).max(z);
    // A smaller weight could make a length that overflowed count as short.
    let weight = |square: f64| (square / most).sqrt().max(power_of_two(-20)) as f32;
    (x.min(y).min(z) < 0.999 * most).then(|| squares.map(weight))
}

/// A measure in a tree's frame, for the filter on its leaves.
pub(crate) struct LocalMeasure<M> {
    measure: M,
    /// A length that covers the rounding of it and of the formula.
    margin: f64,
    weights: Option<[f32; 3]>,
}

/// A measure that a tree can be searched for.
pub(crate) trait PrunableMeasure: Measure + Sized {
    type Test<S: Simd8>: NodeTest<S>;

    fn node_test<S: Simd8>(&self, s: S, frame: SearchFrame<'_>) -> Self::Test<S>;

    /// The entry in that test past which no value is at most `value`.
    fn bound(value: f64, stretch: f64) -> f32;

    /// The measure, transformed to a tree's frame.
    fn localized(&self, frame: SearchFrame<'_>) -> LocalMeasure<Self>;

    /// The bits of the triangles whose entry is surely past `bound`.
    fn ruled_out<S: Simd8>(
        s: S,
        local: &LocalMeasure<Self>,
        triangles: &impl Fields<S>,
        bound: f32,
    ) -> u32;

    /// A closer look, in the scene's frame: the bits of those whose measure is surely over `value`.
    #[inline(always)]
    fn ruled_out_precisely<S: Simd8>(
        &self,
        _: S,
        _triangles: &TriangleBody<RealLanes<S>>,
        _value: f64,
    ) -> u32 {
        0
    }
}

impl PrunableMeasure for Motion<f64> {
    type Test<S: Simd8> = BeamTest<S>;

    #[inline(always)]
    fn node_test<S: Simd8>(&self, s: S, frame: SearchFrame<'_>) -> BeamTest<S> {
        let Motion { start, step, radius } = frame.local_motion(self);
        // Room for the rounding of the ray, and of the formula.
        let margin =
            radius + (start.norm1() + step.norm1() + radius) * power_of_two(-20) + frame.rounding;
        let ray = Ray::new(start.rounded(), step.rounded()).with_range(0.0, 1.0);
        Beam { ray, margin: (margin as f32).next_up() }.node_test(s)
    }

    #[inline(always)]
    fn localized(&self, frame: SearchFrame<'_>) -> LocalMeasure<Self> {
        let local = frame.local_motion(self);
        // A map that is far from a similarity can make a needle of any triangle.
        let keeps_shapes = frame.map.is_none_or(|map| {
            let [x, y, z, _] = map.columns.map(Vec3::from);
            (x.dot(x) + y.dot(y) + z.dot(z)) * (frame.stretch * frame.stretch) <= 16.0
        });
        let margin = frame.margin_at(local.start) + local.radius * power_of_two(-20);
        let margin = if keeps_shapes { margin } else { f64::INFINITY };
        LocalMeasure { measure: local, margin, weights: None }
    }

    #[inline(always)]
    fn ruled_out<S: Simd8>(
        s: S,
        local: &LocalMeasure<Self>,
        triangles: &impl Fields<S>,
        bound: f32,
    ) -> u32 {
        let Motion { start, step, radius } = local.measure;
        let step = step * f64::from(bound.next_up());
        separation::from_segment(
            s,
            triangles,
            start.rounded(),
            step.rounded(),
            (radius + local.margin) as f32,
        )
    }

    #[inline(always)]
    fn bound(time: f64, _: f64) -> f32 {
        time as f32
    }
}

impl PrunableMeasure for Distance {
    type Test<S: Simd8> = PointTest<S>;

    #[inline(always)]
    fn node_test<S: Simd8>(&self, s: S, frame: SearchFrame<'_>) -> PointTest<S> {
        PointTest::new(s, frame.map.map_or(self.0, |map| map.local_point(self.0)), frame.rounding)
            .with_weights(frame.weights)
    }

    #[inline(always)]
    fn localized(&self, frame: SearchFrame<'_>) -> LocalMeasure<Self> {
        let point = frame.map.map_or(self.0, |map| map.local_point(self.0));
        LocalMeasure {
            measure: Self(point),
            margin: frame.margin_at(point),
            weights: frame.weights,
        }
    }

    /// A squared distance to a box is rounded 7 times.
    #[inline(always)]
    fn bound(square: f64, stretch: f64) -> f32 {
        (square * (stretch * stretch * (1.0 + power_of_two(-20)))) as f32 + f32::MIN_POSITIVE
    }

    #[inline(always)]
    fn ruled_out<S: Simd8>(
        s: S,
        local: &LocalMeasure<Self>,
        triangles: &impl Fields<S>,
        bound: f32,
    ) -> u32 {
        let reach = bound.sqrt() + local.margin as f32;
        separation::from_point(s, triangles, local.measure.0.rounded(), local.weights, reach)
    }

    #[inline(always)]
    fn ruled_out_precisely<S: Simd8>(
        &self,
        s: S,
        triangles: &TriangleBody<RealLanes<S>>,
        square: f64,
    ) -> u32 {
        separation::planes_from_point(s, triangles, self.0, square)
    }
}
