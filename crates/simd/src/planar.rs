//! Queries in two dimensions.

use crate::real::Wide;
use crate::{Floats, Isa, Kernel, LANES, Lanes, RayLanes, Simd, Splat, vectorize};
use lanecast_core::{Aabb, Crossing, Ray};
use lanecast_scalar::exact::TRUSTED;
use lanecast_scalar::planar::{self, Circuit, Edge, Intercept};

/// Eight valid rays against a rectangle.
pub fn cast(
    isa: Isa,
    rectangle: [f32; 4],
    rays: &[Ray; LANES],
) -> [Option<(Crossing, [f32; 2])>; LANES] {
    vectorize!(isa => |s| {
        let lanes = RayLanes::gather(s, rays);
        let crossings = Aabb::decide(s, &lanes, &Splat(&planar::as_box(rectangle)));
        let (o, d) = (s.widen3(lanes.origin), s.widen3(lanes.direction));
        let entering = Lanes::lt(s.splat64(0.0), s.widen(s.mask(crossings.front) & s.splat(1.0)));
        let origin = [Wide(s, o.x), Wide(s, o.y)];
        let direction = [Wide(s, d.x), Wide(s, d.y)];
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
    })
}

/// The points of a circuit at eight finite times.
pub fn points<'a>(
    isa: Isa,
    circuit: &'a Circuit,
    times: &[f64; LANES],
) -> [([f32; 2], &'a Edge); LANES] {
    vectorize!(isa => |s| {
        // Eight binary searches in step, so that their loads overlap.
        let (progress, marks) = (times.map(|time| circuit.progress(time)), &circuit.marks);
        let (mut found, mut span) = ([0; LANES], circuit.edges.len());
        while span > 1 {
            for (i, progress) in found.iter_mut().zip(progress) {
                *i += std::hint::select_unpredictable(marks[*i + span / 2] <= progress, span / 2, 0);
            }
            span -= span / 2;
        }
        let edges = found.map(|i| &circuit.edges[i]);
        let ends = [Wide::load(s, &found.map(|i| marks[i])), Wide::load(s, &found.map(|i| marks[i + 1]))];
        let start = [Wide::load(s, &edges.map(|e| e.start[0])), Wide::load(s, &edges.map(|e| e.start[1]))];
        let step = [Wide::load(s, &edges.map(|e| e.step[0])), Wide::load(s, &edges.map(|e| e.step[1]))];
        let [x, y] = rounded(s, planar::between(Wide::load(s, &progress), ends, start, step));
        std::array::from_fn(|i| ([x[i], y[i]], edges[i]))
    })
}

/// The times at which a circuit is nearest to eight finite points.
pub fn times_of(isa: Isa, circuit: &Circuit, points: &[[f32; 2]; LANES]) -> [f64; LANES] {
    let [x, y] = [0, 1].map(|axis| points.map(|point| f64::from(point[axis])));
    let progress = vectorize!(isa => |s| circuit.progress_nearest([Wide::load(s, &x), Wide::load(s, &y)]).to_array());
    progress.map(|progress| circuit.time(progress))
}

/// The lanes whose intercept must be found exactly, as bits.
#[inline(always)]
fn untrusted<S: Simd>(Intercept { scaled, magnitude, .. }: Intercept<Wide<S>>) -> u32 {
    scaled.1.abs().lt(scaled.0.splat64(TRUSTED) * magnitude.1).bits()
}

#[inline(always)]
fn rounded<S: Simd>(s: S, [x, y]: [Wide<S>; 2]) -> [[f32; LANES]; 2] {
    [(s.narrow(x.1) + s.splat(0.0)).to_array(), (s.narrow(y.1) + s.splat(0.0)).to_array()]
}
