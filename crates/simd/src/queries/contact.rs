//! Moving spheres against one shape.

use crate::real::RealLanes;
use crate::{Isa, Kernel, OCTET, RayLanes, Splat, vectorize};
use lanecast_scalar::body::{Body, Motion};

/// The times at which eight spheres touch one shape. A row is a start, an end and a radius.
pub fn contact_times<T: Kernel>(isa: Isa, rows: &[[f32; 8]; OCTET], shape: &T) -> [f64; OCTET] {
    vectorize!(isa => |s| {
        let fields = RayLanes::gather(s, bytemuck::cast_ref(rows));
        let start = RealLanes::vector(s, fields.origin);
        let step = RealLanes::vector(s, fields.direction) - start;
        let motion = Motion { start, step, radius: RealLanes::from_f32(s, fields.t_min) };
        T::widen_lanes(s, &Splat(shape)).contact_time(&motion).to_array()
    })
}
