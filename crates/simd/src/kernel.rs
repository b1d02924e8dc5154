//! What every shape's lane code provides. One kernel serves both forms: either the rays or the
//! shapes are the same in every lane.

use crate::{LANES, Lanes, RayLanes, Simd};
use bytemuck::Pod;
use lanecast_core::Vec3;
use lanecast_scalar::{Surface, exact::TRUSTED};

/// The lane twin of a [`Surface`].
pub trait Kernel: Surface {
    /// How many `f32` values make up the shape.
    const FIELDS: usize = size_of::<Self>() / size_of::<f32>();

    /// Rules lanes out in `f32`. The rays must pass [`crate::slab::is_regular`].
    fn filter<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Filtered<S>;

    /// The scalar formula in `f64` lanes. The lanes of invalid rays mean nothing.
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S>;

    /// `decide`, for lanes that the filter found to be sure hits. The others mean nothing.
    #[inline(always)]
    fn decide_sure<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        Self::decide(s, rays, shapes)
    }
}

/// Eight shapes, read one field at a time.
pub trait Fields<S: Simd> {
    /// One field of every shape.
    fn field(&self, s: S, index: usize) -> S::F;

    /// Three fields in a row.
    #[inline(always)]
    fn vector(&self, s: S, first: usize) -> Vec3<S::F> {
        Vec3::new(self.field(s, first), self.field(s, first + 1), self.field(s, first + 2))
    }
}

/// One shape in every lane.
pub struct Splat<'a, T>(pub &'a T);

impl<S: Simd, T: Pod> Fields<S> for Splat<'_, T> {
    #[inline(always)]
    fn field(&self, s: S, index: usize) -> S::F {
        s.splat(bytemuck::cast_slice(std::slice::from_ref(self.0))[index])
    }
}

/// Up to eight shapes, stored as one row for each field.
///
/// Rows of fewer than eight are packed, so the spare lanes read whatever follows.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The rows, with enough after them to read eight values from the last.
    pub words: &'a [f32],
    /// The length of a row.
    pub count: usize,
}

impl Rows<'_> {
    /// The shape in one lane.
    #[inline(always)]
    pub fn shape<T: Pod>(&self, lane: usize) -> T {
        let mut shape = T::zeroed();
        let fields: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut shape));
        for (index, field) in fields.iter_mut().enumerate() {
            *field = self.words[index * self.count + lane];
        }
        shape
    }

    /// Writes the shape in one lane of rows that are `count` long.
    #[inline(always)]
    pub fn write<T: Pod>(words: &mut [f32], count: usize, lane: usize, shape: &T) {
        let fields: &[f32] = bytemuck::cast_slice(std::slice::from_ref(shape));
        for (index, &field) in fields.iter().enumerate() {
            words[index * count + lane] = field;
        }
    }
}

impl<S: Simd> Fields<S> for Rows<'_> {
    #[inline(always)]
    fn field(&self, s: S, index: usize) -> S::F {
        s.load(&self.words[index * self.count..][..LANES].as_chunks().0[0])
    }
}

/// What a filter knows of each lane.
#[derive(Clone, Copy)]
pub struct Filtered<S: Simd> {
    /// The mask of the lanes that surely miss.
    pub miss: S::F,
    /// The mask of the lanes that surely hit, within the range.
    pub hit: S::F,
    /// For a sure hit, a value below its `t`.
    pub t_low: S::F,
    /// For a sure hit, a value above its `t`.
    pub t_high: S::F,
}

impl<S: Simd> Filtered<S> {
    /// The result of a filter that is never sure of a hit.
    #[inline(always)]
    pub(crate) fn misses(s: S, miss: S::F) -> Self {
        let zero = s.splat(0.0);
        Self { miss, hit: zero, t_low: zero, t_high: zero }
    }
}

/// Eight crossings. The values mean something only where `hit` is set and `unsure` is not.
#[derive(Clone, Copy)]
pub struct Crossings<S: Simd> {
    /// The rays' parameters.
    pub t: S::F,
    /// The weights of a triangle's second vertex.
    pub u: S::F,
    /// The weights of a triangle's third vertex.
    pub v: S::F,
    /// The bits of the lanes that strike the front.
    pub front: u32,
    /// The bits of the lanes that hit.
    pub hit: u32,
    /// The bits of the lanes that need exact arithmetic, and so the scalar code.
    pub unsure: u32,
}

impl<S: Simd> Crossings<S> {
    /// Eight misses.
    #[inline(always)]
    pub fn misses(s: S) -> Self {
        let zero = s.splat(0.0);
        Self { t: s.splat(f32::INFINITY), u: zero, v: zero, front: 0, hit: 0, unsure: 0 }
    }

    /// The twin of the scalar `range::crossing`.
    #[inline(always)]
    pub(crate) fn in_range(s: S, rays: &RayLanes<S>, t: S::D) -> Self {
        let zero = s.splat(0.0);
        let rounded = s.narrow(t) + zero;
        let behind = t.lt(s.splat64(0.0)).bits() & zero.le(rays.t_min).bits();
        let finite = rounded.abs().lt(s.splat(f32::INFINITY));
        let hit = (rays.t_min.le(rounded) & rounded.le(rays.t_max) & finite).bits() & !behind;
        Self { t: rounded, u: zero, v: zero, front: 0, hit, unsure: 0 }
    }

    /// The twin of the scalar `range::entry_or_exit`.
    #[inline(always)]
    pub(crate) fn entry_or_exit(s: S, rays: &RayLanes<S>, entry: S::D, exit: S::D) -> Self {
        let (entry, exit) = (Self::in_range(s, rays, entry), Self::in_range(s, rays, exit));
        let t = s.mask(entry.hit).select(entry.t, exit.t);
        Self { t, front: entry.hit, hit: entry.hit | exit.hit, ..entry }
    }

    /// Keeps the hits in the lanes named in `bits`, and makes the rest read as a miss.
    #[inline(always)]
    pub fn only(self, s: S, bits: u32) -> Self {
        let hit = self.hit & bits;
        let mask = s.mask(hit);
        let t = mask.select(self.t, s.splat(f32::INFINITY));
        Self { t, u: self.u & mask, v: self.v & mask, front: self.front & hit, hit, ..self }
    }
}

/// The mask of the lanes where the scalar `refine` would turn to exact arithmetic.
#[inline(always)]
pub(crate) fn untrusted<S: Simd>(s: S, estimate: S::D, magnitude: S::D) -> S::D {
    estimate.abs().lt(s.splat64(TRUSTED) * magnitude)
}

/// The relative error of one `f32` operation.
pub(crate) const ROUNDOFF: f32 = f32::EPSILON / 2.0;
/// Filters raise each size by this, so that their bounds on a product of three also cover
/// underflow. It only loosens them: no answer depends on it.
pub(crate) const SMALLEST_SIZE: f32 = 1.0 / LARGEST_SIZE;
/// Past this, a product of three sizes may overflow, and a filter rules nothing out.
pub(crate) const LARGEST_SIZE: f32 = (1u64 << 40) as f32;
