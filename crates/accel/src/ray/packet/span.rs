//! One slab test for many rays of one octant, on the ranges of their origins and directions, as in
//! Boulos, Wald and Shirley, "Geometric and Arithmetic Culling Methods for Entire Ray Packets" (2006).

use lanecast_core::Vec3;
use lanecast_simd::fan::Fan;
use lanecast_simd::slab::{Reciprocals, Slabs};
use lanecast_simd::{Floats, Lanes, RayLanes, Simd};

/// The ranges of some rays.
pub(crate) struct Span<S: Simd> {
    origins: Ranges<S>,
    directions: Ranges<S>,
    t_min: S::F,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    pub fn new(s: S) -> Self {
        Self { origins: Ranges::new(s), directions: Ranges::new(s), t_min: s.splat(f32::INFINITY) }
    }

    #[inline(always)]
    pub fn include(&mut self, rays: &RayLanes<S>, except: S::M) {
        self.origins.include(rays.origin, except);
        self.directions.include(rays.direction, except);
        self.t_min = rays.t_min.nan_where(except).min(self.t_min);
    }

    /// The test, with no end to its range, and the rays' fan if they share an origin.
    #[inline(always)]
    pub fn enclose(&self, s: S, signs: u32) -> (Slabs<S::Narrow>, Option<Fan>) {
        let s = s.eight();
        let ([origin_low, origin_high], [low, high]) =
            (self.origins.ends(), self.directions.ends());
        let fan = (origin_low == origin_high).then_some(Fan { origin: origin_low, low, high });

        // Entries are earliest from the foremost origin at the greatest speed; exits, the reverse.
        let ahead = |axis: usize| signs >> axis & 1 == 0;
        let foremost = |low: [f32; 3], high: [f32; 3]| {
            [0, 1, 2].map(|i| if ahead(i) { high[i] } else { low[i] })
        };
        let slabs = Slabs {
            near_origin: s.splat3(foremost(origin_low, origin_high)),
            far_origin: s.splat3(foremost(origin_high, origin_low)),
            inverse: Reciprocals {
                near: Reciprocals::new(s, s.splat3(foremost(low, high))).near,
                far: Reciprocals::new(s, s.splat3(foremost(high, low))).far,
            },
            t_min: s.splat(self.t_min.least()),
            t_max: s.splat(f32::INFINITY),
        };
        (slabs, fan)
    }
}

/// The range of each component of some vectors.
struct Ranges<S: Simd> {
    low: [S::F; 3],
    high: [S::F; 3],
}

impl<S: Simd> Ranges<S> {
    #[inline(always)]
    fn new(s: S) -> Self {
        Self { low: [s.splat(f32::INFINITY); 3], high: [s.splat(f32::NEG_INFINITY); 3] }
    }

    #[inline(always)]
    fn include(&mut self, vectors: Vec3<S::F>, except: S::M) {
        for (axis, lanes) in vectors.to_array().into_iter().enumerate() {
            self.low[axis] = lanes.nan_where(except).min(self.low[axis]);
            self.high[axis] = lanes.nan_where(except).max(self.high[axis]);
        }
    }

    #[inline(always)]
    fn ends(&self) -> [[f32; 3]; 2] {
        let ([x, y, z], [i, j, k]) = (self.low, self.high);
        [[x.least(), y.least(), z.least()], [i.greatest(), j.greatest(), k.greatest()]]
    }
}
