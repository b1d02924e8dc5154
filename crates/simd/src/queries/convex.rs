//! The separating axis test, on eight axes or on eight pairs of boxes at once.

use crate::real::RealLanes;
use crate::{
    Floats, Isa, Lanes, Mask, OCTET, Simd, Simd8, Vec3Floats, Vec3Lanes, first_lanes, flags,
    lanes_in, vectorize,
};
use lanecast_core::Vec3;
use lanecast_scalar::convex::{Convex, Gap};

/// The widest gap between two shapes.
pub fn widest_gap(isa: Option<Isa>, a: &Convex, b: &Convex) -> Gap {
    if let Some(gap) = a.hull_gap(b) {
        return gap;
    }
    let Some(isa) = isa else { return a.widest_gap(b) };
    vectorize!(isa => |s| a.search(b, #[inline(always)] |axes, best| try_axes(s, a, b, axes, best)))
}

/// Replaces `best` with the first of the widest gaps on some axes, if that is wider.
#[inline(always)]
fn try_axes<S: Simd8>(s: S, a: &Convex, b: &Convex, axes: &[Vec3<f64>; OCTET], best: &mut Gap) {
    let (x, y, z) = (axes.map(|v| v.x), axes.map(|v| v.y), axes.map(|v| v.z));
    let [widths, scales] =
        a.gap(b, Vec3::new(RealLanes::load(s, &x), RealLanes::load(s, &y), RealLanes::load(s, &z)));
    let (widths, mut widest, mut best_lane) = (widths.to_array(), best.width, OCTET);
    for (lane, width) in widths.into_iter().enumerate() {
        best_lane = std::hint::select_unpredictable(width > widest, lane, best_lane);
        widest = if width > widest { width } else { widest };
    }
    if let Some(&axis) = axes.get(best_lane) {
        *best = Gap { width: widest, axis: axis * scales.to_array()[best_lane] };
    }
}

/// Whether each pair of shapes touches. The indices must be in range.
pub fn touching<C: AsRef<Convex>>(
    isa: Option<Isa>,
    shapes: &[C],
    pairs: &[[u32; 2]],
    out: &mut [bool],
) {
    let shape = |index: u32| shapes[index as usize].as_ref();
    let decide = |pair: [u32; 2]| {
        let [a, b] = pair.map(shape);
        a.hull_touches(b).unwrap_or_else(|| widest_gap(isa, a, b).width <= 0.0)
    };
    let whole = isa.map_or(0, |_| pairs.len() / OCTET * OCTET);
    pairs.iter().zip(&mut *out).skip(whole).for_each(|(&pair, out)| *out = decide(pair));
    let Some(isa) = isa else { return };
    vectorize!(isa => |s| {
        let blocks = pairs.as_chunks::<OCTET>().0;
        for (i, (block, out)) in blocks.iter().zip(out.as_chunks_mut().0).enumerate() {
            for &index in blocks[(i + 2).min(blocks.len() - 1)].as_flattened() {
                let first = shapes.as_ptr().wrapping_add(index as usize);
                s.prefetch(first);
                s.prefetch(first.wrapping_add(1).wrapping_byte_sub(1));
            }
            let (a, b) = (Boxes::gather(s, shapes, block, 0), Boxes::gather(s, shapes, block, 1));
            let (apart, overlapping) = filter(s, &a, &b);
            *out = flags(overlapping);
            for lane in lanes_in(!(apart | overlapping) & first_lanes(OCTET) | a.hulls | b.hulls) {
                out[lane] = decide(block[lane]);
            }
        }
    })
}

/// Eight oriented boxes.
struct Boxes<S: Simd> {
    axes: [Vec3<S::F>; 3],
    position: Vec3<S::F>,
    half: [S::F; 3],
    /// The bits of the lanes that hold some other shape.
    hulls: u32,
}

impl<S: Simd8> Boxes<S> {
    #[inline(always)]
    fn gather(s: S, shapes: &[impl AsRef<Convex>], pairs: &[[u32; 2]; OCTET], side: usize) -> Self {
        let (mut front, mut back, mut hulls) = ([s.splat(0.0); OCTET], [s.splat(0.0); OCTET], 0);
        for (lane, pair) in pairs.iter().enumerate() {
            let shape = shapes[pair[side] as usize].as_ref();
            let words = shape.rows.as_flattened();
            (front[lane], back[lane]) =
                (s.load(&words.as_chunks().0[0]), s.load(&words[7..].as_chunks().0[0]));
            hulls |= u32::from(shape.hull.is_some()) << lane;
        }
        let ([a, b, c, d, e, f, g, h], [_, i, x, y, z, u, v, w]) =
            (S::F::transpose(front), S::F::transpose(back));
        let axes = [Vec3::new(a, b, c), Vec3::new(d, e, f), Vec3::new(g, h, i)];
        Self { axes, position: Vec3::new(x, y, z), half: [u, v, w], hulls }
    }
}

/// A pose's axes are orthonormal to 2⁻²³. With the rounding here, no gap is off by this share of the
/// boxes' size and distance.
const ERROR: f32 = 1.0 / (1 << 18) as f32;
/// Edges whose cosine is above this are within 2⁻⁹ of parallel.
const PARALLEL: f32 = 1.0 - 1.0 / (1 << 20) as f32;

/// The bits of the pairs that are surely apart, and of those that surely overlap: Gottschalk, Lin
/// and Manocha, "OBBTree" (1996), in the first box's frame.
#[inline(always)]
fn filter<S: Simd>(s: S, a: &Boxes<S>, b: &Boxes<S>) -> (u32, u32) {
    let (step, zero) = (b.position - a.position, s.splat(0.0));
    let (mut t, mut r, mut size_r) = ([zero; 3], [[zero; 3]; 3], [[zero; 3]; 3]);
    let (mut faces, mut edges, mut cosine) =
        (s.splat(f32::NEG_INFINITY), s.splat(f32::NEG_INFINITY), zero);
    for i in 0..3 {
        t[i] = step.fast_dot(a.axes[i]);
        for j in 0..3 {
            r[i][j] = a.axes[i].fast_dot(b.axes[j]);
            size_r[i][j] = r[i][j].abs();
            cosine = cosine.max(size_r[i][j]);
        }
    }
    for i in 0..3 {
        let (i1, i2) = ((i + 1) % 3, (i + 2) % 3);
        let (mut on_a, mut on_b) = (a.half[i], b.half[i]);
        for j in 0..3 {
            let (j1, j2) = ((j + 1) % 3, (j + 2) % 3);
            (on_a, on_b) =
                (b.half[j].mul_add(size_r[i][j], on_a), a.half[j].mul_add(size_r[j][i], on_b));
            let reach = a.half[i1].mul_add(size_r[i2][j], a.half[i2] * size_r[i1][j]);
            let reach = b.half[j1].mul_add(size_r[i][j2], b.half[j2].mul_add(size_r[i][j1], reach));
            edges = edges.max(t[i2].mul_sub(r[i1][j], t[i1] * r[i2][j]).abs() - reach);
        }
        faces = faces.max((t[i].abs() - on_a).max(step.fast_dot(b.axes[i]).abs() - on_b));
    }
    let size =
        step.norm1() + (a.half[0] + a.half[1] + a.half[2]) + (b.half[0] + b.half[1] + b.half[2]);
    // The factor makes the error infinite wherever a sum above could have overflowed.
    let error = (size * s.splat(4.0)).mul_add(s.splat(ERROR / 4.0), s.splat(f32::MIN_POSITIVE));
    let gap = faces.max(edges);
    // Parallel edges give an axis with no clear gap, but then the faces alone decide.
    let by_faces = s.splat(PARALLEL).lt(cosine) & faces.lt(error * s.splat(-1.0 / (ERROR * 128.0)));
    (error.lt(gap).bits(), (gap.lt(-error) | by_faces).bits())
}
