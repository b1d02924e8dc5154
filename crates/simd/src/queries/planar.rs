//! Queries in two dimensions.

use crate::real::RealLanes;
use crate::{Floats, Isa, Kernel, Lanes, Mask, OCTET, RayLanes, Simd, Simd8, Splat, vectorize};
use lanecast_core::{Aabb, Crossing, Ray};
use lanecast_scalar::exact::TRUSTED;
use lanecast_scalar::planar::{self, Circuit, Edge, Intercept};

/// Eight valid rays against a rectangle.
pub fn cast(
    isa: Isa,
    rectangle: [f32; 4],
    rays: &[Ray; OCTET],
) -> [Option<(Crossing, [f32; 2])>; OCTET] {
    vectorize!(isa => |s| cast_in_lanes(s, rectangle, rays))
}

#[inline(always)]
fn cast_in_lanes<S: Simd8>(
    s: S,
    rectangle: [f32; 4],
    rays: &[Ray; OCTET],
) -> [Option<(Crossing, [f32; 2])>; OCTET] {
    let lanes = RayLanes::gather(s, rays);
    let crossings = Aabb::decide(s, &lanes, &Splat(&planar::as_box(rectangle)));
    let (o, d) = (RealLanes::vector(s, lanes.origin), RealLanes::vector(s, lanes.direction));
    let is_front = s.splat(1.0).zero_unless(s.mask(crossings.front));
    let entering = s.splat64(0.0).lt(s.widen(is_front));
    let (origin, direction) = ([o.x, o.y], [d.x, d.y]);
    let across_x = planar::intercept(rectangle, 0, origin, direction, entering);
    let across_y = planar::intercept(rectangle, 1, origin, direction, entering);
    let unsure = crossings.unsure | crossings.hit & (untrusted(across_x) | untrusted(across_y));
    let point = planar::border_point(rectangle, direction, [across_x, across_y]);
    let ([x, y], t) = (rounded(s, point), Floats::to_array(crossings.t));
    std::array::from_fn(|i| match unsure >> i & 1 {
        0 => {
            let crossing = Crossing { t: t[i], uv: [0.0; 2], front: crossings.front >> i & 1 != 0 };
            (crossings.hit >> i & 1 != 0).then_some((crossing, [x[i], y[i]]))
        }
        _ => planar::cast(rectangle, &rays[i], false),
    })
}

/// The points of a circuit at eight finite times.
pub fn points<'a>(
    isa: Isa,
    circuit: &'a Circuit,
    times: &[f64; OCTET],
) -> [([f32; 2], &'a Edge); OCTET] {
    vectorize!(isa => |s| points_in_lanes(s, circuit, times))
}

#[inline(always)]
fn points_in_lanes<'a, S: Simd8>(
    s: S,
    circuit: &'a Circuit,
    times: &[f64; OCTET],
) -> [([f32; 2], &'a Edge); OCTET] {
    // Eight binary searches in step, so that their loads overlap.
    let (progress, marks) = (times.map(|time| circuit.progress(time)), &circuit.marks);
    let (mut found, mut span) = ([0; OCTET], circuit.edges.len());
    while span > 1 {
        for (i, progress) in found.iter_mut().zip(progress) {
            *i += std::hint::select_unpredictable(marks[*i + span / 2] <= progress, span / 2, 0);
        }
        span -= span / 2;
    }
    let edges = found.map(|i| &circuit.edges[i]);
    let ends = [
        RealLanes::load(s, &found.map(|i| marks[i])),
        RealLanes::load(s, &found.map(|i| marks[i + 1])),
    ];
    let start = [
        RealLanes::load(s, &edges.map(|e| e.start[0])),
        RealLanes::load(s, &edges.map(|e| e.start[1])),
    ];
    let step = [
        RealLanes::load(s, &edges.map(|e| e.step[0])),
        RealLanes::load(s, &edges.map(|e| e.step[1])),
    ];
    let [x, y] = rounded(s, planar::between(RealLanes::load(s, &progress), ends, start, step));
    std::array::from_fn(|i| ([x[i], y[i]], edges[i]))
}

/// The times at which a circuit is nearest to eight finite points.
pub fn times_of(isa: Isa, circuit: &Circuit, points: &[[f32; 2]; OCTET]) -> [f64; OCTET] {
    let [x, y] = [0, 1].map(|axis| points.map(|point| f64::from(point[axis])));
    let progress = vectorize!(isa => |s| {
        circuit.progress_nearest([RealLanes::load(s, &x), RealLanes::load(s, &y)]).to_array()
    });
    progress.map(|progress| circuit.time(progress))
}

/// The lanes whose intercept must be found exactly, as bits.
#[inline(always)]
fn untrusted<S: Simd>(Intercept { scaled, magnitude, .. }: Intercept<RealLanes<S>>) -> u32 {
    scaled.lanes.abs().lt(scaled.s.splat64(TRUSTED) * magnitude.lanes).bits()
}

#[inline(always)]
fn rounded<S: Simd8>(s: S, [x, y]: [RealLanes<S>; 2]) -> [[f32; OCTET]; 2] {
    [(s.narrow(x.lanes) + s.splat(0.0)).to_array(), (s.narrow(y.lanes) + s.splat(0.0)).to_array()]
}
