//! The next few boxes along a ray: how rays find the instances to try.

use super::walk::Octant;
use super::{Beam, with_stack};
use crate::Tree;
use crate::sort::{float_key, key_float};
use crate::tree::{ID_BIAS, Leaf, Link};
use lanecast_core::{Ray, Vec3};
use lanecast_simd::slab::{Reciprocals, Slabs};
use lanecast_simd::{
    ALL, Fields, Floats, Isa, LANES, Lanes, Portable, RayLanes, Simd, lanes_in, vectorize,
};

/// A fan that meets more leaves than this is too wide to pay.
const MOST_LEAVES: usize = 96;

/// The next few boxes that a ray enters, in order, with a `t` that is not after each entry.
#[derive(Clone, Copy)]
pub struct Upcoming {
    /// Each entry, and the box's id.
    pub boxes: [(f32, u32); Self::MOST],
    /// How many there are. If that is all of them, more may follow.
    pub count: usize,
}

impl Upcoming {
    /// Most rays end within this many, so one walk is enough.
    pub const MOST: usize = 4;
    /// How many rays can walk together.
    pub const FAN: usize = LANES * LANES;
    /// The state before the first walk.
    pub const START: Self = Self { boxes: [(f32::NEG_INFINITY, 0); Self::MOST], count: 0 };

    fn last(&self) -> Option<(f32, u32)> {
        self.boxes[..self.count].last().copied()
    }

    /// Whether a box that is not listed may be entered by `t_max`.
    pub fn has_more(&self, t_max: f32) -> bool {
        self.count == Self::MOST && self.boxes[Self::MOST - 1].0 <= t_max
    }
}

impl Tree {
    /// In a tree of boxes, replaces `upcoming` with the wanted ones that follow it along a valid ray,
    /// each grown by `margin`.
    pub fn next_boxes(
        &self,
        isa: Option<Isa>,
        (ray, margin): (Ray, f32),
        wanted: impl Fn(u32) -> bool,
        upcoming: &mut Upcoming,
    ) {
        const LAST: usize = Upcoming::MOST - 1;
        let (tree, beam) = (self.view(), Beam { ray, margin });
        // As one integer, an entry and an id compare and sort without a branch.
        let key = |(entry, id): (f32, u32)| u64::from(float_key(entry)) << 32 | u64::from(id);
        let entry = |key: u64| key_float((key >> 32) as u32);
        let (first, none) =
            (upcoming.last().map_or(0, |last| key(last) + 1), key((f32::INFINITY, u32::MAX)));
        let mut boxes = [none; Upcoming::MOST];
        with_stack(|stack| {
            vectorize!(isa.unwrap_or(Isa::Portable(Portable)) => |s| {
                let slabs = beam.slabs(s);
                let signs = Lanes::bits(s.load(bytemuck::cast_ref(&ray))) >> 3;
            beam.walk(s, tree, stack, #[inline(always)] |link| {
                    let leaf = tree.leaf(link);
                    let (meets, entries) = match &slabs {
                        Some(slabs) => {
                        let [near, far] = faces(s, &leaf, signs);
                        Slabs { t_max: Lanes::min(s.splat(entry(boxes[LAST])), slabs.t_max), ..*slabs }.test(near, far)
                    }
                    None => {
                            let entries = s.load(&std::array::from_fn(|lane| beam.entry(leaf.shape(lane))));
                            (Lanes::eq(entries, entries), entries)
                        }
                    };
                    for lane in lanes_in(leaf.used() & Lanes::bits(meets)) {
                        let found = key((Floats::to_array(entries)[lane], leaf.id(lane)));
                    let mut found = if (found >= first) & wanted(leaf.id(lane)) { found } else { none };
                    for slot in &mut boxes {
                        (*slot, found) = (found.min(*slot), found.max(*slot));
                    }
                }
                entry(boxes[LAST])
                });
            })
        });
        *upcoming = Upcoming {
            boxes: boxes.map(|key| (entry(key), key as u32)),
            count: boxes.iter().filter(|&&key| key != none).count(),
        };
    }

    /// [`next_boxes`](Self::next_boxes) for 64 rays in one walk, with the same results. Returns false,
    /// with nothing changed, unless they share an origin and an octant and stay close together.
    pub fn next_boxes_together(
        &self,
        isa: Isa,
        (rays, margin): (&[Ray; Upcoming::FAN], f32),
        wanted: impl Fn(u32) -> bool,
        upcoming: &mut [Upcoming; Upcoming::FAN],
    ) -> bool {
        let (tree, beam) = (self.view(), Beam { ray: rays[0], margin });
        with_stack(|stack| {
            vectorize!(isa => |s| {
                let signs = Lanes::bits(s.load(bytemuck::cast_ref(&rays[0]))) >> 3;
                let Some(first) = beam.slabs(s) else { return false };
                let (mut groups, mut all) = ([Group::new(first, s.splat(0.0)); LANES], first);
                for (i, group) in groups.iter_mut().enumerate() {
                    let own = RayLanes::gather(s, &rays.as_chunks().0[i]);
                    if !is_alike(s, &own, &rays[0]) {
                        return false;
                    }
                    group.start(s, &own, &upcoming.as_chunks().0[i]);
                    all = widened(s, &all, &group.slabs, signs);
                }
                let (octant, mut t_max, mut leaves) = (Octant::new(signs), Floats::greatest(all.t_max), 0);
                let (all, mut link, mut top) = (uniform(s, &all, signs), Link::ROOT, 0);
                while link != Link::END {
                    if link.is_node() {
                        let (meets, entries) = octant.test(s, tree, link, &Slabs { t_max: s.splat(t_max), ..all });
                        let (lanes, count) = octant.sorted(s, tree.node(link), meets);
                        stack.write_links(top, s.load(&tree.node(link).links).permute(lanes));
                        stack.write_entries(top, entries.permute(lanes));
                        top += count;
                    } else if leaves == MOST_LEAVES {
                        return false;
                    } else {
                        let (leaf, mut farthest) = (tree.leaf(link), s.splat(0.0));
                        let [near, far] = faces(s, &leaf, signs);
                        let (meets, _) = Slabs { t_max: s.splat(t_max), ..all }.test(near, far);
                        for lane in lanes_in(leaf.used() & Lanes::bits(meets)).filter(|&lane| wanted(leaf.id(lane))) {
                            let (near, far) = (in_lane(s, near, lane), in_lane(s, far, lane));
                            for group in &mut groups {
                                group.offer(s, near, far, leaf.biased_ids()[lane]);
                            }
                        }
                        for group in &groups {
                            farthest = Lanes::max(Lanes::min(group.boxes[Upcoming::MOST - 1].0, group.slabs.t_max), farthest);
                        }
                        (t_max, leaves) = (Floats::greatest(farthest), leaves + 1);
                    }
                    while top > 0 && stack.entry(top) > t_max {
                        top -= 1;
                    }
                    (link, top) = (stack.link(top), top.saturating_sub(1));
                }
                for (group, upcoming) in groups.iter().zip(upcoming.as_chunks_mut().0) {
                    group.finish(upcoming);
                }
                true
            })
        })
    }
}

/// Eight rays of a fan, with entries and biased ids.
#[derive(Clone, Copy)]
struct Group<S: Simd> {
    slabs: Slabs<S>,
    after: (S::F, S::F),
    boxes: [(S::F, S::F); Upcoming::MOST],
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    fn new(slabs: Slabs<S>, zero: S::F) -> Self {
        Self { slabs, after: (zero, zero), boxes: [(zero, zero); Upcoming::MOST] }
    }

    #[inline(always)]
    fn start(&mut self, s: S, rays: &RayLanes<S>, upcoming: &[Upcoming; LANES]) {
        self.slabs = Slabs {
            inverse: Reciprocals::new(s, rays.direction),
            t_min: rays.t_min,
            t_max: rays.t_max,
            ..self.slabs
        };
        let last = upcoming.map(|own| own.last().unwrap_or((f32::NEG_INFINITY, 0)));
        self.after = (
            s.load(&last.map(|last| last.0)),
            s.load(&last.map(|last| f32::from_bits(last.1 | ID_BIAS))),
        );
        self.boxes = [(s.splat(f32::INFINITY), s.splat(f32::INFINITY)); Upcoming::MOST];
    }

    /// An insertion sort in each lane.
    #[inline(always)]
    fn offer(&mut self, s: S, near: Vec3<S::F>, far: Vec3<S::F>, biased_id: f32) {
        let (meets, entry) = self.slabs.test(near, far);
        if meets.bits() == 0 {
            return;
        }
        let mut found = (entry, s.splat(biased_id));
        // A NaN comes before nothing.
        found.0 = found.0 | ((meets & is_before(self.after, found)) ^ s.mask(ALL));
        let mut boxes = self.boxes;
        for slot in &mut boxes {
            let goes = is_before(found, *slot);
            (*slot, found) = (
                (goes.select(found.0, slot.0), goes.select(found.1, slot.1)),
                (goes.select(slot.0, found.0), goes.select(slot.1, found.1)),
            );
        }
        self.boxes = boxes;
    }

    #[inline(always)]
    fn finish(&self, upcoming: &mut [Upcoming; LANES]) {
        for (lane, own) in upcoming.iter_mut().enumerate() {
            own.count = 0;
            for (slot, (entries, ids)) in own.boxes.iter_mut().zip(&self.boxes) {
                *slot = (entries.to_array()[lane], ids.to_bits()[lane] & !ID_BIAS);
                own.count += usize::from(ids.to_array()[lane].is_finite());
            }
        }
    }
}

#[inline(always)]
fn is_before<F: Lanes>(a: (F, F), b: (F, F)) -> F {
    a.0.lt(b.0) | (a.0.eq(b.0) & a.1.lt(b.1))
}

/// Whether eight rays are regular, and have the origin and octant of another.
#[inline(always)]
fn is_alike<S: Simd>(s: S, rays: &RayLanes<S>, other: &Ray) -> bool {
    let (o, d, RayLanes { origin, direction, .. }) =
        (rays.origin, rays.direction, RayLanes::splat(s, other));
    let turned = (d.x ^ direction.x) | (d.y ^ direction.y) | (d.z ^ direction.z);
    (rays.regular(s) & o.x.eq(origin.x) & o.y.eq(origin.y) & o.z.eq(origin.z)).bits()
        & !turned.bits()
        == ALL
}

/// In each lane, a test that passes whatever either does. Both have one origin and one octant.
#[inline(always)]
fn widened<S: Simd>(s: S, a: &Slabs<S>, b: &Slabs<S>, signs: u32) -> Slabs<S> {
    let mut ends = [a.inverse.near.to_array(), a.inverse.far.to_array()];
    for (axis, (near, far)) in
        b.inverse.near.to_array().into_iter().zip(b.inverse.far.to_array()).enumerate()
    {
        let sign = s.splat(f32::from_bits(signs >> axis << 31));
        ends[0][axis] = ends[0][axis].abs().min(near.abs()) | sign;
        ends[1][axis] = ends[1][axis].abs().max(far.abs()) | sign;
    }
    let [near, far] = ends.map(|[x, y, z]| Vec3::new(x, y, z));
    Slabs {
        inverse: Reciprocals { near, far },
        t_min: a.t_min.min(b.t_min),
        t_max: a.t_max.max(b.t_max),
        ..*a
    }
}

/// One test, in every lane, that passes whatever any lane does.
#[inline(always)]
fn uniform<S: Simd>(s: S, all: &Slabs<S>, signs: u32) -> Slabs<S> {
    let mut ends = [all.inverse.near.to_array(), all.inverse.far.to_array()];
    let [near, far] = &mut ends;
    for (axis, (near, far)) in near.iter_mut().zip(far).enumerate() {
        let sign = s.splat(f32::from_bits(signs >> axis << 31));
        (*near, *far) = (s.splat(near.abs().least()) | sign, s.splat(far.abs().greatest()) | sign);
    }
    let [near, far] = ends.map(|[x, y, z]| Vec3::new(x, y, z));
    Slabs { inverse: Reciprocals { near, far }, t_min: s.splat(all.t_min.least()), ..*all }
}

/// The faces of a leaf's boxes that an octant's rays reach first, and those that they reach last.
#[inline(always)]
fn faces<S: Simd>(s: S, leaf: &Leaf<'_>, signs: u32) -> [Vec3<S::F>; 2] {
    let [x, y, z] = [0, 1, 2].map(|axis| 3 * (signs >> axis & 1) as usize);
    [
        Vec3::new(leaf.field(s, x), leaf.field(s, 1 + y), leaf.field(s, 2 + z)),
        Vec3::new(leaf.field(s, 3 - x), leaf.field(s, 4 - y), leaf.field(s, 5 - z)),
    ]
}

#[inline(always)]
fn in_lane<S: Simd>(s: S, v: Vec3<S::F>, lane: usize) -> Vec3<S::F> {
    s.splat3([v.x.to_array()[lane], v.y.to_array()[lane], v.z.to_array()[lane]])
}
