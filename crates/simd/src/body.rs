//! Eight shapes in `f64`, for the formulas that are written against `Real`.

use crate::real::Wide;
use crate::{Fields, Kernel, Simd};
use lanecast_core::{Aabb, Plane, Sphere, Triangle};
use lanecast_scalar::nearest::{Ball, Block, Corners, Flat, Widen};

use lanecast_scalar::sweep::{Motion, Obstacle};

/// The lane twin of [`Widen`].
pub trait WidenLanes: Kernel + Widen {
    /// The form of eight of them.
    type Lanes<S: Simd>: Obstacle<Wide<S>>;
    /// Eight of them in it.
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::Lanes<S>;
}

macro_rules! widen {
    ($shape:ty, $body:ident, |$s:ident, $shapes:ident| $($field:expr),*) => {
        impl WidenLanes for $shape {
            type Lanes<S: Simd> = $body<Wide<S>>;

            #[inline(always)]
            fn widen_lanes<S: Simd>($s: S, $shapes: &impl Fields<S>) -> Self::Lanes<S> {
                $body($($field),*)
            }
        }
    };
}
widen!(Triangle, Corners, |s, all| [
    Wide::vector(s, all, 0),
    Wide::vector(s, all, 3),
    Wide::vector(s, all, 6)
]);
widen!(Sphere, Ball, |s, all| Wide::vector(s, all, 0), Wide::field(s, all, 3));
widen!(Aabb, Block, |s, all| Wide::vector(s, all, 0), Wide::vector(s, all, 3));
widen!(Plane, Flat, |s, all| Wide::vector(s, all, 0), Wide::field(s, all, 3));

/// The times at which eight spheres touch one shape. A row is a start, an end and a radius.
pub fn contact_times<T: WidenLanes>(
    isa: crate::Isa,
    rows: &[[f32; 8]; crate::LANES],
    shape: &T,
) -> [f64; crate::LANES] {
    crate::vectorize!(isa => |s| {
        let fields = crate::RayLanes::gather(s, bytemuck::cast_ref(rows));
        let [start, end] = [s.widen3(fields.origin), s.widen3(fields.direction)].map(|v| v.map(|x| Wide(s, x)));
        let motion = Motion { start, step: end - start, radius: Wide(s, s.widen(fields.t_min)) };
        T::widen_lanes(s, &crate::Splat(shape)).contact_time(&motion).to_array()
    })
}
