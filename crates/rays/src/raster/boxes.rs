//! The rectangles and depths of a node's boxes.

use super::fit::{EXTENT, ROUNDOFF};
use super::projection::{Lens, Projection};
use super::rectangle::{Covered, PixelGrid};

use lanecast_core::Vec3;
use lanecast_simd::{Floats, Lanes, Mask, Simd8, Vec3Floats, Vec3Lanes};

/// Seven roundings lead to a box's projected centre or to its reach, and seven more to its rectangle.
const ROUNDINGS: f64 = 16.0;

/// What the test of boxes needs of a tile's map.
pub(super) struct BoxProjection {
    origin: [f32; 3],
    to_tile: [[f32; 3]; 3],
    grid: PixelGrid,
    /// For parallel rays, the least `z` of a hit, and the `z` that has no depth.
    parallel: Option<[f32; 2]>,
    /// Twice what each box grows by.
    growth: f32,
    /// For each unit of a box's distance, the error of its `x` or `y` before the division by `z`.
    error: f32,
    /// The same for `z`.
    z_error: f32,
    /// The inward normals of the four sides of the tile's frustum.
    sides: [[f32; 3]; 4],
}

/// Some boxes, as a tile sees them.
pub(super) struct ProjectedBoxes<S: Simd8> {
    /// Those that a ray may meet.
    pub meets: S::M,
    pub rectangles: S::F,
    pub areas: S::F,
    pub depths: S::F,
}

impl BoxProjection {
    /// For boxes that grow by `margin` on each side.
    pub fn new(projection: &Projection, margin: f32) -> Self {
        let parallel = match projection.lens {
            Lens::Central(_) => None,
            Lens::Parallel(lens) => Some([lens.near, lens.far + lens.error[2]]),
        };
        Self::of_map((projection.origin, projection.to_tile), projection.grid, parallel, margin)
    }

    /// The same from the map alone. For parallel rays, the caller must cover its rounding.
    pub fn of_map(
        (origin, to_tile): ([f32; 3], [[f32; 3]; 3]),
        grid: PixelGrid,
        parallel: Option<[f32; 2]>,
        margin: f32,
    ) -> Self {
        let [x, y, z] = to_tile.map(Vec3::from);
        let low = grid.inset.map(|inset| f64::from(inset) - 0.5);
        let high = [0, 1].map(|axis| f64::from(grid.last[axis]) - low[axis]);
        let sides = [x - z * low[0], z * high[0] - x, y - z * low[1], z * high[1] - y];
        Self {
            origin,
            to_tile,
            grid,
            parallel,
            growth: 2.0 * margin,
            error: (ROUNDINGS * ROUNDOFF * x.norm1().max(y.norm1())) as f32,
            z_error: (ROUNDINGS * ROUNDOFF * z.norm1()) as f32,
            sides: sides.map(Vec3::rounded),
        }
    }

    #[inline(always)]
    pub fn test<S: Simd8>(&self, s: S, [low, high]: [Vec3<S::F>; 2]) -> ProjectedBoxes<S> {
        let Self { origin, to_tile: [to_x, to_y, to_z], grid, .. } = self;
        let (to_x, to_y, to_z) = (s.splat3(*to_x), s.splat3(*to_y), s.splat3(*to_z));

        let is_used = low.x.le(high.x);
        let (low, high) = (low - s.splat3(*origin), high - s.splat3(*origin));
        // These are twice the centre and twice the half sides.
        let (centre, half) = (low + high, high - low + s.splat3([self.growth; 3]));
        if let Some([near, far]) = self.parallel {
            let (mut least, mut most) = ([low.x; 3], [low.x; 3]);
            for (axis, row) in [to_x, to_y, to_z].into_iter().enumerate() {
                let (middle, reach) = (row.fast_dot(centre), row.abs().fast_dot(half));
                (least[axis], most[axis]) =
                    ((middle - reach) * s.splat(0.5), (middle + reach) * s.splat(0.5));
            }
            let Covered { rectangles, any, areas } =
                grid.cover(s, [least[0], least[1]], [most[0], most[1]]);
            let meets = any & is_used & s.splat(near).le(most[2]);
            let depths = s.splat(far) - least[2];
            return ProjectedBoxes { meets, rectangles, areas, depths };
        }
        // The floor covers underflow.
        let distance = (centre.abs() + half).norm_max().max(s.splat(1.0 / (1u64 << 60) as f32));
        let (error, z_error) = (distance * s.splat(self.error), distance * s.splat(self.z_error));

        let (z, z_reach) = (to_z.fast_dot(centre), to_z.abs().fast_dot(half) + z_error);
        let is_in_front = z_reach.lt(z);
        let nearest = (s.splat(1.0) / (z - z_reach)).nan_where(!is_in_front);
        let inverse = s.splat(1.0) / z;
        let (mut least, mut most) = ([z; 2], [z; 2]);
        for (axis, row) in [to_x, to_y].into_iter().enumerate() {
            // No point of the box is farther than `reach` from the plane through this coordinate.
            let middle = row.fast_dot(centre) * inverse;
            let normal = Vec3::new(
                to_z.x.mul_sub(middle, row.x),
                to_z.y.mul_sub(middle, row.y),
                to_z.z.mul_sub(middle, row.z),
            );
            let reach = normal.abs().fast_dot(half) + middle.abs().mul_add(z_error, error);
            (least[axis], most[axis]) = (middle - reach * nearest, middle + reach * nearest);
        }
        let Covered { rectangles, any: mut meets, areas } = grid.cover(s, least, most);
        meets = meets & is_used;

        // The rectangle of a box that reaches towards the origin says little.
        if (meets & z.lt(z_reach * s.splat(4.0))).bits() != 0 {
            let outside = -z_error.mul_add(s.splat(EXTENT as f32), error);
            meets = meets & (-z_reach).le(z);
            for side in self.sides {
                let side = s.splat3(side);
                meets = meets & outside.le(side.fast_dot(centre) + side.abs().fast_dot(half));
            }
        }
        let depths = (nearest + nearest).min(s.splat(f32::INFINITY));
        ProjectedBoxes { meets, rectangles, areas, depths }
    }
}
