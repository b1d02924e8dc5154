//! The map between the frames of two trees, with a bound on its rounding.

use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;
use lanecast_simd::{Floats, Lanes, Simd8, Vec3Floats, Vec3Lanes};

/// Covers 32 roundings in `f32`, and a sphere that is taken as round under a map which nearly keeps it so.
const ROUNDING: f64 = power_of_two(-19);

/// One tree's frame, and the way from it to the other's. Both are measured from near the first tree,
/// so that a place far from zero costs no precision.
#[derive(Clone, Copy)]
pub(crate) struct TreeFrame {
    origin: [f32; 3],
    rows: [[f32; 3]; 3],
    shift: [f32; 3],
    /// A point's rounding is at most `share` of its size, and `pad`.
    share: f32,
    pad: f32,
    /// At least the most that a coordinate grows in the other frame.
    growth: f32,
    /// Lower bounds on how much a length grows in the scene's frame, and on the square of that.
    pub(super) scale: f32,
    weight: f32,
}

impl TreeFrame {
    /// For two trees, with their bounds, their maps to the scene, and the local stretches of those.
    #[inline]
    pub fn pair(bounds: [&Aabb; 2], maps: [&Affine; 2], stretches: [f64; 2]) -> [Self; 2] {
        // `array::map` is not inlined here, and that costs more than the arithmetic.
        macro_rules! both {
            (|$i:ident| $value:expr) => {
                [
                    {
                        let $i = 0;
                        $value
                    },
                    {
                        let $i = 1;
                        $value
                    },
                ]
            };
        }
        let middle = (Vec3::from(bounds[0].min) + bounds[0].max.into()) * 0.5;
        let origins = [middle.rounded(), maps[1].local_point(maps[0].point(middle)).rounded()];
        let placed = both!(|i| maps[i].point(Vec3::from(origins[i])));
        let rows = both!(|i| {
            let [x, y, z] = maps[1 - i].inverse;
            [maps[i].local_normal(x), maps[i].local_normal(y), maps[i].local_normal(z)]
        });
        let growths = both!(|i| rows[i][0].norm1().max(rows[i][1].norm1()).max(rows[i][2].norm1()));
        let far = both!(|i| {
            let size = Vec3::from(bounds[i].min).norm1() + Vec3::from(bounds[i].max).norm1();
            maps[i].reach(Vec3::new(size, size, size)).norm1() + placed[i].norm1()
        });
        // This covers the rounding and the tolerances of the narrow phase.
        let (size, share) = (far[0] + far[1], ROUNDING * growths[0] * growths[1]);
        let is_moderate = |x: f64| (power_of_two(-60)..power_of_two(60)).contains(&x);
        let are_in_range = both!(|i| {
            is_moderate(growths[i])
                && is_moderate(stretches[i])
                && size * stretches[i] < power_of_two(124)
        }) == [true; 2];
        let shifts = both!(|i| maps[1 - i].local_step(placed[i] - placed[1 - i]));
        both!(|i| {
            let tiny = (1.0 + growths[1 - i]) * f64::from(f32::MIN_POSITIVE);
            let pad =
                size * stretches[i] * power_of_two(-34) + share * shifts[1 - i].norm1() + tiny;
            let scale = (1.0 / stretches[i]).clamp(power_of_two(-60), power_of_two(60));
            Self {
                origin: origins[i],
                rows: [rows[i][0].rounded(), rows[i][1].rounded(), rows[i][2].rounded()],
                shift: shifts[i].rounded(),
                share: share as f32,
                // Where `f32` would overflow, nothing is ruled out.
                pad: if are_in_range { pad as f32 } else { f32::INFINITY },
                growth: growths[i] as f32,
                scale: scale as f32,
                weight: (scale * scale) as f32,
            }
        })
    }

    /// The entry past which nothing is within a gap; negative if the gap is.
    #[inline(always)]
    pub fn bound([first, second]: &[Self; 2], gap: f64) -> f32 {
        let tiny = (1.0 + first.weight + second.weight) * f32::MIN_POSITIVE;
        if gap < 0.0 { -1.0 } else { (gap * gap * (1.0 + power_of_two(-18))) as f32 + tiny }
    }

    /// A squared length, in the scene's units. It does not overflow unless that does.
    #[inline(always)]
    pub fn entry<S: Simd8>(&self, s: S, square: S::F) -> S::F {
        square.min(s.splat(f32::MAX)) * s.splat(self.weight)
    }

    /// Points of its tree, from its origin.
    #[inline(always)]
    pub fn centered<S: Simd8>(&self, s: S, points: Vec3<S::F>) -> Vec3<S::F> {
        points - s.splat3(self.origin)
    }

    /// Transforms centred points to the other frame.
    #[inline(always)]
    pub fn point<S: Simd8>(&self, s: S, points: Vec3<S::F>) -> Vec3<S::F> {
        self.step(s, points) + s.splat3(self.shift)
    }

    #[inline(always)]
    pub(super) fn step<S: Simd8>(&self, s: S, step: Vec3<S::F>) -> Vec3<S::F> {
        let [x, y, z] = self.rows;
        Vec3::new(
            s.splat3(x).fast_dot(step),
            s.splat3(y).fast_dot(step),
            s.splat3(z).fast_dot(step),
        )
    }

    /// For an axis of the other frame, the axis and the offset that give the same heights in this one.
    #[inline(always)]
    pub fn heights<S: Simd8>(&self, s: S, axis: Vec3<S::F>) -> (Vec3<S::F>, S::F) {
        let [x, y, z] = self.rows;
        (
            s.splat3(x) * axis.x + s.splat3(y) * axis.y + s.splat3(z) * axis.z,
            axis.fast_dot(s.splat3(self.shift)),
        )
    }

    /// At least the length, in this frame, whose entry is the bound.
    #[inline(always)]
    pub fn length(&self, bound: f32) -> f32 {
        bound.sqrt() / self.scale * (1.0 + ROUNDING as f32)
    }

    /// The half extents, in the other frame, of a box around one of its own.
    #[inline(always)]
    pub(super) fn reach<S: Simd8>(&self, s: S, half: Vec3<S::F>) -> Vec3<S::F> {
        let [x, y, z] = self.rows;
        let (x, y, z) = (s.splat3(x).abs(), s.splat3(y).abs(), s.splat3(z).abs());
        Vec3::new(x.fast_dot(half), y.fast_dot(half), z.fast_dot(half))
    }

    /// The padding that covers the rounding of points of this size.
    #[inline(always)]
    pub fn pad<S: Simd8>(&self, s: S, size: S::F) -> S::F {
        size.mul_add(s.splat(self.share), s.splat(self.pad))
    }

    /// That padding, measured in the other frame.
    #[inline(always)]
    pub fn pad_there<S: Simd8>(&self, s: S, size: S::F) -> S::F {
        self.pad(s, size) * s.splat(self.growth)
    }

    /// The centres and padded half extents of boxes.
    #[inline(always)]
    pub fn boxes<S: Simd8>(&self, s: S, [min, max]: [Vec3<S::F>; 2]) -> [Vec3<S::F>; 2] {
        let (low, high) = (self.centered(s, min), self.centered(s, max));
        let (center, half) = ((low + high) * s.splat(0.5), (high - low) * s.splat(0.5));
        let pad = self.pad(s, center.norm1() + (half.x + half.y + half.z));
        [center, half + Vec3::new(pad, pad, pad)]
    }
}
