//! Boxes and spheres against each other.

use crate::shapes::kernel::untrusted;
use crate::soa::Soa;
use crate::{
    Fields, Floats, Isa, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Simd8, Splat, flags,
    lanes_in, vectorize,
};
use lanecast_core::{Aabb, Sphere, Vec3};
use lanecast_scalar::Rounded;

/// A shape that has a volume: a box or a sphere.
pub trait Solid: Kernel + Into<Rounded> + Send + Sync {
    /// Whether it has a radius.
    const IS_ROUND: bool;

    /// One of them in each lane.
    fn lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> RoundedLanes<S>;
}

impl Solid for Aabb {
    const IS_ROUND: bool = false;

    #[inline(always)]
    fn lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> RoundedLanes<S> {
        RoundedLanes { min: shapes.vector(s, 0), max: shapes.vector(s, 3), radius: s.splat(0.0) }
    }
}

impl Solid for Sphere {
    const IS_ROUND: bool = true;

    #[inline(always)]
    fn lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> RoundedLanes<S> {
        let center = shapes.vector(s, 0);
        RoundedLanes { min: center, max: center, radius: shapes.field(s, 3) }
    }
}

/// A [`Rounded`] in each lane.
#[derive(Clone, Copy)]
pub struct RoundedLanes<S: Simd> {
    /// The low corners.
    pub min: Vec3<S::F>,
    /// The high corners.
    pub max: Vec3<S::F>,
    /// The radii.
    pub radius: S::F,
}

impl<S: Simd> RoundedLanes<S> {
    /// The shapes of a slice from `start` on. Lanes past its end repeat its last.
    #[inline(always)]
    pub fn gather<T: Solid>(s: S, shapes: &[T], start: usize) -> Self {
        let (words, mut copy): (&[f32], _) = (bytemuck::cast_slice(&shapes[start..]), None);
        // Each row reads on into the next shape, so the last few come from a copy.
        let length = (S::WIDTH - 1) * T::FIELDS + OCTET;
        let words = match words.get(..length) {
            Some(words) => words,
            None => &copy.insert(padded(words, T::FIELDS))[..length],
        };
        let mut rows = [s.splat(0.0); OCTET];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = s.join(
                #[inline(always)]
                |i| s.eight().load_from(&words[(i * OCTET + lane) * T::FIELDS..]),
            );
        }
        T::lanes(s, &S::F::transpose(rows))
    }

    /// The bits of the shapes that pass their checks.
    #[inline(always)]
    pub fn valid(&self, s: S) -> u32 {
        let (Self { min, max, radius }, zero) = (*self, s.splat(0.0));
        let ordered = min.x.le(max.x) & min.y.le(max.y) & min.z.le(max.z) & zero.le(radius);
        let least = min.x.min(min.y).min(min.z);
        let finite = (-least).max(max.x.max(max.y)).max(max.z.max(radius)).le(s.splat(f32::MAX));
        (ordered & finite).bits()
    }

    /// The mask of the lanes whose boxes overlap, whatever their radii.
    #[inline(always)]
    pub fn cores_overlap(&self, other: &Self) -> S::M {
        let (a, b) = (self, other);
        (a.min.x.le(b.max.x) & b.min.x.le(a.max.x))
            & (a.min.y.le(b.max.y) & b.min.y.le(a.max.y))
            & (a.min.z.le(b.max.z) & b.min.z.le(a.max.z))
    }

    /// The scalar formula: the bits of the lanes that overlap, and of those that it must decide.
    #[inline(always)]
    fn overlaps(&self, s: S, other: &Self) -> (u32, u32) {
        let (a, b) = (self, other);
        let gaps = Vec3::new(
            gap(s, a.max.x.min(b.max.x), a.min.x.max(b.min.x)),
            gap(s, a.max.y.min(b.max.y), a.min.y.max(b.min.y)),
            gap(s, a.max.z.min(b.max.z), a.min.z.max(b.min.z)),
        );
        let (distance, reach) = (gaps.dot(gaps), s.widen(a.radius) + s.widen(b.radius));
        let unsure = untrusted(s, reach * reach - distance, reach * reach + distance);
        (distance.le(reach * reach).bits(), unsure.bits())
    }
}

/// Some shapes, followed by copies of the last.
#[cold]
fn padded(words: &[f32], fields: usize) -> [f32; MAX_WIDTH * OCTET] {
    std::array::from_fn(|i| *words.get(i).unwrap_or(&words[words.len() - fields + i % fields]))
}

#[inline(always)]
fn gap<S: Simd>(s: S, low: S::F, high: S::F) -> S::D {
    s.widen(high) - s.widen(low.min(high))
}

/// Whether every shape passes its checks.
pub fn all_valid<T: Solid>(isa: Isa, shapes: &[T]) -> bool {
    vectorize!(isa => |s| all_valid_in_lanes(s.wide(), shapes))
}

#[inline(always)]
fn all_valid_in_lanes<S: Simd, T: Solid>(s: S, shapes: &[T]) -> bool {
    let mut valid = S::ALL;
    for start in (0..shapes.len()).step_by(S::WIDTH) {
        valid &= RoundedLanes::gather(s, shapes, start).valid(s);
    }
    valid == S::ALL
}

/// Tests one valid shape against each of many.
pub fn one_against<A: Solid, B: Solid>(
    isa: Option<Isa>,
    one: &A,
    many: &Soa<B>,
    out: &mut Vec<bool>,
) {
    let scalar = |index: usize| (*one).into().overlaps(&many.get(index).into());
    out.clear();
    let Some(isa) = isa else { return out.extend((0..many.count()).map(scalar)) };
    out.resize(many.count().next_multiple_of(OCTET), false);
    vectorize!(isa => |s| {
        let one = A::lanes(s, &Splat(one));
        for (block, out) in out.as_chunks_mut::<OCTET>().0.iter_mut().enumerate() {
            let others = B::lanes(s, &many.block(block));
            let (overlaps, unsure) = match A::IS_ROUND || B::IS_ROUND {
                true => one.overlaps(s, &others),
                false => (one.cores_overlap(&others).bits(), 0),
            };
            *out = flags(overlaps);
            lanes_in(unsure).for_each(|lane| out[lane] = scalar(block * OCTET + lane));
        }
    });
    out.truncate(many.count());
}
