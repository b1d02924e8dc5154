//! Everything along a ray.

use super::{Beam, with_stack};
use crate::Tree;
use crate::tree::with_kind;
use lanecast_core::{Found, Ray, Vec3};
use lanecast_scalar::crossings;
use lanecast_simd::{
    Fields, Floats, Isa, Kernel, Lanes, Portable, RayLanes, Simd, lanes_in, slab, vectorize,
};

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
    /// The state before the first walk.
    pub const START: Self = Self { boxes: [(f32::NEG_INFINITY, 0); Self::MOST], count: 0 };

    /// Whether a box that is not listed may be entered by `t_max`.
    pub fn has_more(&self, t_max: f32) -> bool {
        self.count == Self::MOST && self.boxes[Self::MOST - 1].0 <= t_max
    }
}

impl Tree {
    /// Calls `found` with every crossing of a valid ray, in no order, and some more than once.
    pub fn every_hit(&self, isa: Option<Isa>, ray: &Ray, mut found: impl FnMut(Found)) {
        let tree = self.view();
        with_stack(|stack| {
            vectorize!(isa.unwrap_or(Isa::Portable(Portable)) => |s| {
                let can_filter = isa.is_some() && slab::is_regular(s, s.load(bytemuck::cast_ref(ray)));
                Beam { ray: *ray, margin: 0.0 }.walk(s, tree, stack, #[inline(always)] |link| {
                    let leaf = tree.leaf(link);
                    with_kind!(link.kind(), |Shape| {
                        let missed = if can_filter { Lanes::bits(Shape::filter(s, &RayLanes::splat(s, ray), &leaf).miss) } else { 0 };
                        for lane in lanes_in(leaf.used() & !missed) {
                            crossings(&leaf.shape::<Shape>(lane), ray).for_each(|crossing| found(Found { crossing, id: leaf.id(lane) }));
                        }
                    });
                    f32::INFINITY
                });
            })
        });
    }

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
        let after = (upcoming.count > 0).then(|| upcoming.boxes[upcoming.count - 1]);
        let mut boxes = [(f32::INFINITY, u32::MAX); Upcoming::MOST];
        with_stack(|stack| {
            vectorize!(isa.unwrap_or(Isa::Portable(Portable)) => |s| {
                let slabs = beam.slabs(s);
                let rows = |signs: u32| [0, 1, 2].map(|axis| axis + 3 * (signs >> axis & 1) as usize);
                let signs = Lanes::bits(s.load(bytemuck::cast_ref(&ray))) >> 3;
                let (near, far) = (rows(signs), rows(!signs));
                beam.walk(s, tree, stack, #[inline(always)] |link| {
                    let leaf = tree.leaf(link);
                    let (meets, entries) = match &slabs {
                        Some(slabs) => slabs.test(
                            Vec3::new(leaf.field(s, near[0]), leaf.field(s, near[1]), leaf.field(s, near[2])),
                            Vec3::new(leaf.field(s, far[0]), leaf.field(s, far[1]), leaf.field(s, far[2])),
                        ),
                        None => {
                            let entries = s.load(&std::array::from_fn(|lane| beam.entry(leaf.shape(lane))));
                            (Lanes::eq(entries, entries), entries)
                        }
                    };
                    for lane in lanes_in(leaf.used() & Lanes::bits(meets)) {
                        let mut found = (Floats::to_array(entries)[lane], leaf.id(lane));
                        if after.is_none_or(|after| after < found) && wanted(found.1) {
                            for slot in &mut boxes {
                                (*slot, found) = std::hint::select_unpredictable(found < *slot, (found, *slot), (*slot, found));
                            }
                        }
                    }
                    boxes[LAST].0
                });
            })
        });
        *upcoming =
            Upcoming { boxes, count: boxes.iter().filter(|found| found.1 != u32::MAX).count() };
    }
}
