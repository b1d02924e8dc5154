//! Frustum culling, to sets of bits with one for each shape.

use super::index::Index;
use lanecast_core::{Aabb, Containment};
use lanecast_scalar::frustum::Frustum;
use lanecast_scalar::overlap::Rounded;
use lanecast_simd::frustum::Sides;
use lanecast_simd::overlap::{RoundedLanes, Solid};
use lanecast_simd::{ALL, Isa, LANES, SET_BITS, Simd, lanes_in, vectorize};

/// A frustum, with its filter.
#[derive(Clone, Debug)]
pub struct View {
    /// What decides.
    pub frustum: Frustum,
    sides: Sides,
}

/// For eight shapes, the bits of those that are not outside, and of those that are inside.
pub type Marks = [u8; 2];

impl View {
    /// Prepares the filter.
    pub fn new(frustum: Frustum) -> Self {
        Self { sides: Sides::new(&frustum), frustum }
    }

    /// Marks eight shapes. `INSIDE` is needed for the second mark, exact mode, and `bounds_only`: that
    /// the lanes hold boxes around the shapes, which `shape` gives by lane.
    #[inline(always)]
    fn mark<S: Simd, const ROUND: bool, const INSIDE: bool>(
        &self,
        s: S,
        (lanes, used): (&RoundedLanes<S>, u32),
        bounds_only: bool,
        shape: impl Fn(usize) -> Rounded,
    ) -> Marks {
        let verdict = self.sides.filter::<S, ROUND>(s, lanes);
        let (mut visible, mut inside) = (verdict.passes, 0);
        let mut sure = verdict.outside | verdict.passes;
        if INSIDE {
            let crossing = if bounds_only || self.frustum.is_exact() {
                0
            } else {
                verdict.passes & verdict.not_inside
            };
            (inside, sure) = (verdict.inside, verdict.outside | verdict.inside | crossing);
        }
        for lane in lanes_in(used & !sure) {
            let class = self.frustum.classify(&shape(lane));
            visible = visible & !(1 << lane) | u32::from(class != Containment::Outside) << lane;
            inside |= u32::from(class == Containment::Inside) << lane;
        }
        [(visible & used) as u8, (inside & used) as u8]
    }
}

/// Marks a run of shapes, and returns whether all were valid. With `actual`, the shapes are boxes
/// around those.
pub fn flat<T: Solid, const INSIDE: bool>(
    isa: Option<Isa>,
    view: &View,
    (shapes, actual): (&[T], Option<&[Rounded]>),
    marks: &mut [Marks],
) -> bool {
    if !INSIDE && (actual.is_some() || view.frustum.is_exact()) {
        return flat::<T, true>(isa, view, (shapes, actual), marks);
    }
    let shape = |index: usize| actual.map_or_else(|| shapes[index].into(), |actual| actual[index]);
    let Some(isa) = isa else {
        marks.fill([0; 2]);
        for index in 0..shapes.len() {
            set(&mut marks[index / LANES], index, view.frustum.classify(&shape(index)));
        }
        return shapes.iter().all(|shape| shape.validate(0).is_ok());
    };
    vectorize!(isa => |s| {
            let mut valid = ALL;
            for (start, marks) in (0..).step_by(LANES).zip(marks) {
                let (lanes, used) = (RoundedLanes::gather(s, shapes, start), (1 << LANES.min(shapes.len() - start)) - 1);
                valid &= lanes.valid(s);
    (0..3).for_each(|line| s.prefetch(shapes.as_ptr().wrapping_add(start + 16 * LANES).wrapping_byte_add(64 * line)));
                let shape = |lane| shape(start + lane);
                *marks = match T::IS_ROUND {
                    true => view.mark::<_, true, INSIDE>(s, (&lanes, used), actual.is_some(), shape),
                    false => view.mark::<_, false, INSIDE>(s, (&lanes, used), actual.is_some(), shape),
                };
            }
            valid == ALL
        })
}

/// Replaces `list` with the indices of the visible shapes.
pub fn list_visible(isa: Isa, marks: &[Marks], list: &mut Vec<u32>) {
    vectorize!(isa => |_s| {
        let count = marks.iter().map(|marks| marks[0].count_ones()).sum::<u32>() as usize;
        list.resize(count + LANES, 0);
        let (mut end, entries) = (0, &mut list[..]);
        for (start, &[visible, _]) in (0..).step_by(LANES).zip(marks) {
            let lanes = SET_BITS[usize::from(visible)];
            entries[end..].as_chunks_mut().0[0] = lanes.map(|lane| start + u32::from(lane));
            end += visible.count_ones() as usize;
        }
        list.truncate(count);
    })
}

#[inline(always)]
fn set(marks: &mut Marks, index: usize, class: Containment) {
    marks[0] |= u8::from(class != Containment::Outside) << (index % LANES);
    marks[1] |= u8::from(class == Containment::Inside) << (index % LANES);
}

/// One view's walk down an index, which accepts or rejects whole subtrees.
pub struct Walk<'a> {
    /// The frustum.
    pub view: &'a View,
    /// Each slot's box.
    pub bounds: &'a [Aabb],
    /// Each slot's shape, unless all are boxes.
    pub actual: Option<&'a [Rounded]>,
    /// For each eight slots.
    pub marks: &'a mut [Marks],
}

impl Walk<'_> {
    /// Adds the marks of the index's slots. `waves` are buffers.
    pub fn run(&mut self, isa: Isa, index: &Index, waves: &mut [Vec<u32>; 2]) {
        let [wave, next] = waves;
        wave.clear();
        wave.extend((!index.slots.is_empty()).then_some(0));
        vectorize!(isa => |s| {
            for (level, blocks) in index.levels.iter().enumerate().rev() {
                let run = LANES.pow(level as u32);
                let entries = index.slots.len().div_ceil(run);
                next.clear();
                for (i, &block) in wave.iter().enumerate() {
                    blocks[wave[(i + 8).min(wave.len() - 1)] as usize].prefetch(s);
                    let (first, lanes) = (block as usize * LANES, blocks[block as usize].lanes(s));
                    let used = (1 << LANES.min(entries - first)) - 1;
                    if level == 0 {
                        self.leaf(s, &lanes, used & lanes.valid(s), &index.slots[first..]);
                        continue;
                    }
                    let verdict = self.view.sides.filter::<_, false>(s, &lanes);
                    for entry in lanes_in(used & verdict.inside).map(|lane| first + lane) {
                        self.accept(&index.slots[entry * run..index.slots.len().min((entry + 1) * run)]);
                    }
                    next.extend(lanes_in(used & !(verdict.inside | verdict.outside)).map(|lane| (first + lane) as u32));
                }
                std::mem::swap(wave, next);
            }
        });
    }

    #[inline(always)]
    fn accept(&mut self, slots: &[u32]) {
        let marks = &mut *self.marks;
        for &slot in slots {
            // A vacant entry's slot is past the end.
            let Some(marks) = marks.get_mut(slot as usize / LANES) else { continue };
            *marks = (u16::from_le_bytes(*marks) | 0x101 << (slot as usize % LANES)).to_le_bytes();
        }
    }

    #[inline(always)]
    fn leaf<S: Simd>(&mut self, s: S, lanes: &RoundedLanes<S>, used: u32, slots: &[u32]) {
        let shape = |lane: usize| {
            let slot = slots[lane] as usize;
            self.actual.map_or_else(|| self.bounds[slot].into(), |actual| actual[slot])
        };
        let [visible, inside] =
            self.view.mark::<_, false, true>(s, (lanes, used), self.actual.is_some(), shape);
        for lane in lanes_in(visible.into()) {
            let (slot, class) =
                (slots[lane] as usize, [Containment::Intersecting, Containment::Inside]);
            set(&mut self.marks[slot / LANES], slot, class[usize::from(inside >> lane & 1)]);
        }
    }
}
