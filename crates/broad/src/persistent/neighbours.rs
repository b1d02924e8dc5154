//! A neighbour list, as in molecular dynamics: the pairs among the boxes, each grown by a margin.
//! While boxes stay within those, testing the list again finds every pair, with no search.

use crate::options::Options;
use crate::pairs::{Engine, Out};
use lanecast_bvh::boxes::EMPTY;
use lanecast_core::{Aabb, Error, memory};
use lanecast_dispatch::interrupt::Every;

/// The margin, as a share of a typical box's side. It about doubles the number of pairs.
const MARGIN: f32 = 0.125;
/// A list is out of date once more than one box in this many has left its grown one.
const MANY_STRAYS: usize = 64;
/// A list that serves fewer steps than this has not paid for its making.
const WORTHWHILE_STEPS: u32 = 4;
/// After one that has not, up to this many steps go without.
const LONGEST_PAUSE: u32 = 64;

/// The list names slots, not ids, so it stays right when an object takes over another's slot.
#[derive(Default)]
pub(super) struct Neighbours {
    /// Empty if there is no list.
    grown: Vec<Aabb>,
    /// Sorted.
    list: Vec<[u32; 2]>,
    /// The slots whose boxes are outside their grown ones, and those boxes.
    pub strays: Vec<u32>,
    pub stray_boxes: Vec<Aabb>,
    steps_served: u32,
    pause: u32,
    next_pause: u32,
}

impl Neighbours {
    /// Whether there is a list for these boxes, after making one if that is likely to pay. They had
    /// `pairs` pairs at the last step.
    pub fn prepare(
        &mut self,
        boxes: &[Aabb],
        pairs: usize,
        engine: &mut Engine,
        options: Options,
    ) -> bool {
        if !self.grown.is_empty() && self.find_strays(boxes) != Ok(true) {
            self.drop_list();
        }
        if self.grown.is_empty() {
            if self.pause > 0 {
                self.pause -= 1;
                return false;
            }
            let options =
                Options { limit: options.limit.min(4 * pairs + 2 * boxes.len()), ..options };
            if self.make_list(boxes, engine, options).is_err() {
                self.drop_list();
                return false;
            }
        }
        self.steps_served = self.steps_served.saturating_add(1);
        true
    }

    /// Replaces `pairs` with the slots in the list whose boxes overlap.
    pub fn test(&self, boxes: &[Aabb], pairs: &mut Vec<[u32; 2]>) -> Result<(), Error> {
        const BLOCK: usize = 256;
        pairs.clear();
        let (mut kept, mut seconds) = ([[0; 2]; BLOCK], [EMPTY; BLOCK]);
        let get = |slot: u32| boxes.get(slot as usize).unwrap_or(&EMPTY);
        let mut blocks = Every::<256>::default();
        for block in self.list.chunks(BLOCK) {
            blocks.check()?;
            // These lie anywhere. In a loop of their own, their trips to memory overlap.
            seconds.iter_mut().zip(block).for_each(|(second, pair)| *second = *get(pair[1]));
            let mut count = 0;
            for (&pair, b) in block.iter().zip(&seconds) {
                let a = get(pair[0]);
                kept[count % BLOCK] = pair;
                count += usize::from(all_at_most(a.min, b.max) & all_at_most(b.min, a.max));
            }
            memory::append(pairs, &kept[..count])?;
        }
        Ok(())
    }

    /// Returns whether they are few.
    fn find_strays(&mut self, boxes: &[Aabb]) -> Result<bool, Error> {
        let has_left = |&(slot, aabb): &(usize, &Aabb)| {
            self.grown.get(slot).is_none_or(|room| {
                !(all_at_most(room.min, aabb.min) & all_at_most(aabb.max, room.max))
            })
        };
        let (most, strays) = (boxes.len() / MANY_STRAYS, boxes.iter().enumerate().filter(has_left));
        self.strays.clear();
        memory::reserve(&mut self.strays, most + 1)?;
        self.strays.extend(strays.take(most + 1).map(|(slot, _)| slot as u32));
        self.stray_boxes.clear();
        memory::extend(
            &mut self.stray_boxes,
            self.strays.iter().map(|&slot| boxes[slot as usize]),
        )?;
        Ok(self.strays.len() <= most)
    }

    fn make_list(
        &mut self,
        boxes: &[Aabb],
        engine: &mut Engine,
        options: Options,
    ) -> Result<(), Error> {
        let side = |aabb: &Aabb| (0..3).map(|i| aabb.max[i] - aabb.min[i]).sum::<f32>() / 3.0;
        let mut sides: [f32; 65] =
            std::array::from_fn(|i| boxes.get(i * boxes.len() / 65).map_or(0.0, side));
        let margin = MARGIN * *sides.select_nth_unstable_by(32, f32::total_cmp).1;
        memory::reserve(&mut self.grown, boxes.len())?;
        self.grown.extend(boxes.iter().map(|aabb| {
            Aabb::new(
                aabb.min.map(|x| (x - margin).max(f32::MIN)),
                aabb.max.map(|x| (x + margin).min(f32::MAX)),
            )
        }));
        self.list.clear();
        self.strays.clear();
        self.stray_boxes.clear();
        engine.search(options, &[&self.grown], Out::List(&mut self.list), |_| {})?;
        engine.sort(&mut self.list)
    }

    fn drop_list(&mut self) {
        self.grown.clear();
        let has_paid = std::mem::take(&mut self.steps_served) >= WORTHWHILE_STEPS;
        self.next_pause = if has_paid { 0 } else { (2 * self.next_pause + 4).min(LONGEST_PAUSE) };
        self.pause = self.next_pause;
    }
}

#[inline(always)]
fn all_at_most(a: [f32; 3], b: [f32; 3]) -> bool {
    (a[0] <= b[0]) & (a[1] <= b[1]) & (a[2] <= b[2])
}
