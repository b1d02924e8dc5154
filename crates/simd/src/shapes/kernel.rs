//! What every shape's lane code provides. One kernel serves both forms: either the rays or the
//! shapes are the same in every lane.

use crate::real::RealLanes;
use crate::{Fields, Floats, Lanes, Mask, RayLanes, Simd};
use lanecast_core::Crossing;
use lanecast_scalar::{Primitive, body::Body, exact::TRUSTED};

/// The lane twin of a [`Primitive`].
pub trait Kernel: Primitive {
    /// How many `f32` values make up the shape.
    const FIELDS: usize = size_of::<Self>() / size_of::<f32>();

    /// The twin of [`Primitive::Body`].
    type BodyLanes<S: Simd>: Body<RealLanes<S>>;

    /// The twin of [`Primitive::widen`].
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::BodyLanes<S>;

    /// Rules lanes out in `f32`. The rays must pass [`crate::is_regular`].
    fn filter<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Filtered<S>;

    /// The scalar formula in `f64` lanes. The lanes of invalid rays mean nothing.
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S>;

    /// `decide`, for lanes that the filter found to be sure hits. The others mean nothing.
    #[inline(always)]
    fn decide_sure<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        Self::decide(s, rays, shapes)
    }
}

/// What a filter knows of each lane.
#[derive(Clone, Copy)]
pub struct Filtered<S: Simd> {
    /// The mask of the lanes that surely miss.
    pub miss: S::M,
    /// The mask of the lanes that surely hit, within the range.
    pub hit: S::M,
    /// For a sure hit, a value below its `t`.
    pub t_low: S::F,
    /// For a sure hit, a value above its `t`.
    pub t_high: S::F,
    /// For a sure hit, a value that is negative if it strikes the front.
    pub det: S::F,
}

impl<S: Simd> Filtered<S> {
    /// The result of a filter that is never sure of a hit.
    #[inline(always)]
    pub(crate) fn misses(s: S, miss: S::M) -> Self {
        let zero = s.splat(0.0);
        Self { miss, hit: s.mask(0), t_low: zero, t_high: zero, det: zero }
    }
}

/// A crossing for each lane. The values mean something only where `hit` is set and `unsure` is not.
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
    /// The crossing in a lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Crossing {
        let (t, u, v) = (self.t.to_array(), self.u.to_array(), self.v.to_array());
        Crossing { t: t[lane], uv: [u[lane], v[lane]], front: self.front >> lane & 1 != 0 }
    }

    /// A miss in every lane.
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
        Self {
            t,
            u: self.u.zero_unless(mask),
            v: self.v.zero_unless(mask),
            front: self.front & hit,
            hit,
            ..self
        }
    }
}

/// The mask of the lanes where the scalar `refine` would turn to exact arithmetic.
#[inline(always)]
pub(crate) fn untrusted<S: Simd>(s: S, estimate: S::D, magnitude: S::D) -> <S::D as Lanes>::Mask {
    estimate.abs().lt(s.splat64(TRUSTED) * magnitude)
}

/// The relative error of one `f32` operation.
pub(crate) const ROUNDOFF: f32 = f32::EPSILON / 2.0;
/// Filters raise each size by this, so that their bounds on a product of three also cover
/// underflow. It only loosens them: no answer depends on it.
pub(crate) const SMALLEST_SIZE: f32 = 1.0 / LARGEST_SIZE;
/// Past this, a product of three sizes may overflow, and a filter rules nothing out.
pub(crate) const LARGEST_SIZE: f32 = (1u64 << 40) as f32;
