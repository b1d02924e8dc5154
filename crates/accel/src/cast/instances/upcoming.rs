//! The next few boxes along a ray: how a single ray finds the instances to try.

use super::outer::faces;
use crate::Tree;
use crate::cast::{Beam, with_stack};
use crate::sort::{float_key, key_float};
use lanecast_core::Ray;
use lanecast_simd::slab::Slabs;
use lanecast_simd::{Floats, Isa, Lanes, Portable, Simd, lanes_in, vectorize};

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
}
