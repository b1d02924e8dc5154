//! The walk down two trees at once, each in its own frame.
//!
//! It opens the larger of two boxes, and tests the other against the eight children on the six axes of
//! their faces. The greater of the distances in the two frames is the lower bound.

use super::{stack::Frames, support::are_apart};
use crate::bvh::layout::{ARITY, Link, MAX_DEPTH, TreeRef};
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::{affine::Affine, exact::power_of_two};
use lanecast_simd::{Floats, Lanes, Mask, Simd8, Vec3Floats, Vec3Lanes};

/// Covers 32 roundings in `f32`, and a sphere that is taken as round under a map which nearly keeps it so.
const ROUNDING: f64 = power_of_two(-19);
/// A leaf is split only if it is this much larger than a node, as each of its triangles then walks alone.
const LEAF_BIAS: f32 = 1.5;
/// Subtrees whose sizes add up to less than this many gaps are first tested by their vertices.
const SMALL: f32 = 5.0;
/// The weight of the distance between centres in the order of visits.
const CENTERS: f32 = 1.0 / 16.0;

/// One tree's frame, and the way from it to the other's. Both are measured from near the first tree,
/// so that a place far from zero costs no precision.
#[derive(Clone, Copy)]
pub(crate) struct TreeFrame {
    origin: [f32; 3],
    rows: [[f32; 3]; 3],
    shift: [f32; 3],
    /// A point's rounding is at most `share` of its size, and `pad`.
    share: f32,
    pad: f32,
    /// At least the most that a coordinate grows in the other frame.
    growth: f32,
    /// At most the least that a length grows in the scene, and the square of that.
    scale: f32,
    weight: f32,
}

impl TreeFrame {
    /// For two trees, with their bounds, their maps to the scene, and the local stretches of those.
    #[inline]
    pub fn pair(bounds: [&Aabb; 2], maps: [&Affine; 2], stretches: [f64; 2]) -> [Self; 2] {
        // `array::map` is not inlined here, and that costs more than the arithmetic.
        macro_rules! both {
            (|$i:ident| $value:expr) => {
                [
                    {
                        let $i = 0;
                        $value
                    },
                    {
                        let $i = 1;
                        $value
                    },
                ]
            };
        }
        let middle = (Vec3::from(bounds[0].min) + bounds[0].max.into()) * 0.5;
        let origins = [middle.rounded(), maps[1].local_point(maps[0].point(middle)).rounded()];
        let placed = both!(|i| maps[i].point(Vec3::from(origins[i])));
        let rows = both!(|i| {
            let [x, y, z] = maps[1 - i].inverse;
            [maps[i].local_normal(x), maps[i].local_normal(y), maps[i].local_normal(z)]
        });
        let growths = both!(|i| rows[i][0].norm1().max(rows[i][1].norm1()).max(rows[i][2].norm1()));
        let far = both!(|i| {
            let size = Vec3::from(bounds[i].min).norm1() + Vec3::from(bounds[i].max).norm1();
            maps[i].reach(Vec3::new(size, size, size)).norm1() + placed[i].norm1()
        });
        // This covers the rounding and the tolerances of the narrow phase.
        let (size, share) = (far[0] + far[1], ROUNDING * growths[0] * growths[1]);
        let is_moderate = |x: f64| (power_of_two(-60)..power_of_two(60)).contains(&x);
        let are_in_range = both!(|i| {
            is_moderate(growths[i])
                && is_moderate(stretches[i])
                && size * stretches[i] < power_of_two(124)
        }) == [true; 2];
        let shifts = both!(|i| maps[1 - i].local_step(placed[i] - placed[1 - i]));
        both!(|i| {
            let tiny = (1.0 + growths[1 - i]) * f64::from(f32::MIN_POSITIVE);
            let pad =
                size * stretches[i] * power_of_two(-34) + share * shifts[1 - i].norm1() + tiny;
            let scale = (1.0 / stretches[i]).clamp(power_of_two(-60), power_of_two(60));
            Self {
                origin: origins[i],
                rows: [rows[i][0].rounded(), rows[i][1].rounded(), rows[i][2].rounded()],
                shift: shifts[i].rounded(),
                share: share as f32,
                // Where `f32` would overflow, nothing is ruled out.
                pad: if are_in_range { pad as f32 } else { f32::INFINITY },
                growth: growths[i] as f32,
                scale: scale as f32,
                weight: (scale * scale) as f32,
            }
        })
    }

    /// The entry past which nothing is within a gap; negative if the gap is.
    #[inline(always)]
    pub fn bound([first, second]: &[Self; 2], gap: f64) -> f32 {
        let tiny = (1.0 + first.weight + second.weight) * f32::MIN_POSITIVE;
        if gap < 0.0 { -1.0 } else { (gap * gap * (1.0 + power_of_two(-18))) as f32 + tiny }
    }

    /// A squared length, in the scene's units. It does not overflow unless that does.
    #[inline(always)]
    pub fn entry<S: Simd8>(&self, s: S, square: S::F) -> S::F {
        square.min(s.splat(f32::MAX)) * s.splat(self.weight)
    }

    /// Points of its tree, from its origin.
    #[inline(always)]
    pub fn centered<S: Simd8>(&self, s: S, points: Vec3<S::F>) -> Vec3<S::F> {
        points - s.splat3(self.origin)
    }

    /// Those in the other frame.
    #[inline(always)]
    pub fn point<S: Simd8>(&self, s: S, points: Vec3<S::F>) -> Vec3<S::F> {
        self.step(s, points) + s.splat3(self.shift)
    }

    #[inline(always)]
    fn step<S: Simd8>(&self, s: S, step: Vec3<S::F>) -> Vec3<S::F> {
        let [x, y, z] = self.rows;
        Vec3::new(
            s.splat3(x).fast_dot(step),
            s.splat3(y).fast_dot(step),
            s.splat3(z).fast_dot(step),
        )
    }

    /// For an axis of the other frame, the axis and the offset that give the same heights in this one.
    #[inline(always)]
    pub fn heights<S: Simd8>(&self, s: S, axis: Vec3<S::F>) -> (Vec3<S::F>, S::F) {
        let [x, y, z] = self.rows;
        (
            s.splat3(x) * axis.x + s.splat3(y) * axis.y + s.splat3(z) * axis.z,
            axis.fast_dot(s.splat3(self.shift)),
        )
    }

    /// At least the length, in this frame, whose entry is the bound.
    #[inline(always)]
    pub fn length(&self, bound: f32) -> f32 {
        bound.sqrt() / self.scale * (1.0 + ROUNDING as f32)
    }

    /// The half extents, in the other frame, of a box around one of its own.
    #[inline(always)]
    fn reach<S: Simd8>(&self, s: S, half: Vec3<S::F>) -> Vec3<S::F> {
        let [x, y, z] = self.rows;
        let (x, y, z) = (s.splat3(x).abs(), s.splat3(y).abs(), s.splat3(z).abs());
        Vec3::new(x.fast_dot(half), y.fast_dot(half), z.fast_dot(half))
    }

    /// What covers the rounding of points of this size.
    #[inline(always)]
    pub fn pad<S: Simd8>(&self, s: S, size: S::F) -> S::F {
        size.mul_add(s.splat(self.share), s.splat(self.pad))
    }

    /// The same in the other frame.
    #[inline(always)]
    pub fn pad_there<S: Simd8>(&self, s: S, size: S::F) -> S::F {
        self.pad(s, size) * s.splat(self.growth)
    }

    /// The centres and padded half extents of boxes.
    #[inline(always)]
    pub fn boxes<S: Simd8>(&self, s: S, [min, max]: [Vec3<S::F>; 2]) -> [Vec3<S::F>; 2] {
        let (low, high) = (self.centered(s, min), self.centered(s, max));
        let (center, half) = ((low + high) * s.splat(0.5), (high - low) * s.splat(0.5));
        let pad = self.pad(s, center.norm1() + (half.x + half.y + half.z));
        [center, half + Vec3::new(pad, pad, pad)]
    }
}

/// A node or a leaf, and its box.
#[derive(Clone, Copy)]
pub(crate) struct Subtree {
    pub link: Link,
    pub bounds: Aabb,
}

impl Subtree {
    /// Its box in every lane, as [`TreeFrame::boxes`] gives it.
    #[inline(always)]
    pub fn padded<S: Simd8>(&self, s: S, frame: &TreeFrame) -> [Vec3<S::F>; 2] {
        frame.boxes(s, [s.splat3(self.bounds.min), s.splat3(self.bounds.max)])
    }

    /// The sum of its box's sides, in the scene's units.
    #[inline(always)]
    fn size(&self, frame: &TreeFrame) -> f32 {
        let Aabb { min, max } = self.bounds;
        ((max[0] - min[0]) + (max[1] - min[1]) + (max[2] - min[2])) * frame.scale
    }

    #[inline(always)]
    fn bias(&self) -> f32 {
        if self.link.is_node() { LEAF_BIAS } else { 1.0 }
    }
}

/// How a box of one tree stands to lanes of boxes of the other: at most their squared distance, and the
/// order in which to visit them.
#[inline(always)]
pub(crate) fn between_boxes<S: Simd8>(
    s: S,
    (from, one): (&TreeFrame, &Subtree),
    (to, boxes): (&TreeFrame, [Vec3<S::F>; 2]),
) -> (S::F, S::F) {
    let ([center, half], [centers, halves]) = (one.padded(s, from), to.boxes(s, boxes));
    let apart = centers - from.point(s, center);
    let here = square(s, apart.abs() - (halves + from.reach(s, half)));
    let there = square(s, to.step(s, apart).abs() - (half + to.reach(s, halves)));
    let entries = to.entry(s, here).max(from.entry(s, there));
    let order = to.entry(s, apart.fast_dot(apart)).mul_add(s.splat(CENTERS), entries);
    (entries, order)
}

/// The squared length of the parts of a vector that are positive.
#[inline(always)]
pub(crate) fn square<S: Simd8>(s: S, gaps: Vec3<S::F>) -> S::F {
    let zero = s.splat(0.0);
    let gaps = Vec3::new(gaps.x.max(zero), gaps.y.max(zero), gaps.z.max(zero));
    gaps.fast_dot(gaps)
}

/// The lane, of some, that comes first in an order.
#[inline(always)]
pub(crate) fn first_lane<S: Simd8>(s: S, order: S::F, lanes: u32) -> usize {
    if lanes & (lanes - 1) == 0 {
        return lanes.trailing_zeros() as usize % ARITY;
    }
    let order = s.mask(lanes).select(order.min(s.splat(f32::MAX)), s.splat(f32::INFINITY));
    order.eq(s.splat(order.least())).bits().trailing_zeros() as usize % ARITY
}

/// A node whose children have been tested against a subtree of the other tree.
#[derive(Clone, Copy)]
struct Opened {
    entries: [f32; ARITY],
    order: [f32; ARITY],
    other: Subtree,
    link: Link,
    /// The children that are still to visit.
    lanes: u8,
    /// Which tree it is in.
    side: u8,
}

/// Calls `visit` with the side of a leaf, that leaf, and a smaller subtree of the other side that may be
/// within the bound of it. That returns the new bound.
#[inline(always)]
pub(crate) fn walk_pair<S: Simd8>(
    s: S,
    (trees, frames): (&[TreeRef<'_>; 2], &[TreeFrame; 2]),
    [first, second]: [Aabb; 2],
    mut bound: f32,
    mut visit: impl FnMut(usize, &Subtree, &Subtree) -> f32,
) {
    let mut stack = Frames::<Opened, { 2 * MAX_DEPTH }>::new();
    let (mut own, mut other, mut side) = (
        Subtree { link: Link::ROOT, bounds: first },
        Subtree { link: Link::ROOT, bounds: second },
        0,
    );
    loop {
        let sizes = (own.size(&frames[side]), other.size(&frames[side ^ 1]));
        if sizes.0 * own.bias() < sizes.1 * other.bias() {
            (own, other, side) = (other, own, side ^ 1);
        }
        let (to, from) = (&frames[side], &frames[side ^ 1]);
        if !own.link.is_node() {
            bound = visit(side, &own, &other);
        } else if trees[side].skips_node(own.link) {
            // The filter passes nothing under it.
        } else if !(sizes.0 + sizes.1 < SMALL * bound.sqrt()
            && are_apart(s, (trees[side], to, &own), (trees[side ^ 1], from, &other), bound))
        {
            let boxes @ [min, max] = trees[side].node(own.link).boxes(s);
            let (entries, order) = between_boxes(s, (from, &other), (to, boxes));
            let lanes = (entries.le(s.splat(bound)) & min.x.le(max.x)).bits() as u8;
            if lanes != 0 {
                let (entries, order) = (entries.to_array(), order.to_array());
                stack.push(Opened {
                    entries,
                    order,
                    other,
                    link: own.link,
                    lanes,
                    side: side as u8,
                });
            }
        }
        loop {
            let Some(top) = stack.top() else { return };
            let lanes = u32::from(top.lanes) & s.load(&top.entries).le(s.splat(bound)).bits();
            if lanes == 0 {
                stack.pop();
                continue;
            }
            let lane = first_lane(s, s.load(&top.order), lanes);
            (top.lanes, other, side) =
                ((lanes & !(1 << lane)) as u8, top.other, usize::from(top.side & 1));
            let node = trees[side].node(top.link);
            own = Subtree { link: node.link(lane), bounds: node.bounds(lane) };
            if top.lanes == 0 {
                stack.pop();
            }
            break;
        }
    }
}
