//! Frustum culling, to sets of bits with one for each shape.

use lanecast_core::{Containment, Error, memory};
use lanecast_scalar::Rounded;
use lanecast_scalar::frustum::Frustum;
use lanecast_simd::frustum::Sides;
use lanecast_simd::overlap::{RoundedLanes, Solid};
use lanecast_simd::vectorize;
use lanecast_simd::{Isa, MAX_WIDTH, OCTET, SET_BITS, Simd, Simd8, first_lanes, set_bits};

/// A frustum, with its filter.
#[derive(Clone, Debug)]
pub struct PreparedFrustum {
    /// The frustum for the exact test.
    pub frustum: Frustum,
    pub(super) sides: Sides,
}

/// For eight shapes, the bits of those that are not outside, and of those that are inside.
pub(super) type Marks = [u8; 2];

impl PreparedFrustum {
    /// Prepares the filter.
    pub fn new(frustum: Frustum) -> Self {
        Self { sides: Sides::new(&frustum), frustum }
    }

    /// The bits of the shapes that are not outside, and of those inside.
    /// `INSIDE` is needed for the second mark, exact mode, and `bounds_only`: that
    /// the lanes hold boxes around the shapes, which `shape` gives by lane.
    #[inline(always)]
    pub(super) fn mark<S: Simd, const ROUND: bool, const INSIDE: bool>(
        &self,
        s: S,
        lanes: &RoundedLanes<S>,
        used: u32,
        bounds_only: bool,
        shape: impl Fn(usize) -> Rounded,
    ) -> [u32; 2] {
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
        for lane in set_bits::<MAX_WIDTH>(used & !sure) {
            let class = self.frustum.classify(&shape(lane));
            visible = visible & !(1 << lane) | u32::from(class != Containment::Outside) << lane;
            inside |= u32::from(class == Containment::Inside) << lane;
        }
        [visible & used, inside & used]
    }
}

/// A run of shapes to mark.
#[derive(Clone, Copy)]
pub(super) struct Run<'a, T> {
    pub shapes: &'a [T],
    /// The true shapes, if those are only boxes around them.
    pub actual: Option<&'a [Rounded]>,
}

impl<T: Solid> Run<'_, T> {
    /// Marks the shapes, and returns whether all were valid.
    pub fn mark<const INSIDE: bool>(
        self,
        isa: Option<Isa>,
        view: &PreparedFrustum,
        marks: &mut [Marks],
    ) -> bool {
        if !INSIDE && (self.actual.is_some() || view.frustum.is_exact()) {
            return self.mark::<true>(isa, view, marks);
        }
        let Some(isa) = isa else {
            marks.fill([0; 2]);
            for index in 0..self.shapes.len() {
                set(&mut marks[index / OCTET], index, view.frustum.classify(&self.shape(index)));
            }
            return self.shapes.iter().all(|shape| shape.validate(0).is_ok());
        };
        vectorize!(isa => |s| self.mark_in_lanes::<_, INSIDE>(s.wide(), view, marks))
    }

    #[inline(always)]
    fn mark_in_lanes<S: Simd, const INSIDE: bool>(
        self,
        s: S,
        view: &PreparedFrustum,
        marks: &mut [Marks],
    ) -> bool {
        let (shapes, bounds_only, mut valid) = (self.shapes, self.actual.is_some(), S::ALL);
        for (start, marks) in (0..).step_by(S::WIDTH).zip(marks.chunks_mut(S::OCTETS)) {
            let lanes = RoundedLanes::gather(s, shapes, start);
            let used = first_lanes(S::WIDTH.min(shapes.len() - start));
            valid &= lanes.valid(s);
            let later = shapes.as_ptr().wrapping_add(start + 32 * OCTET);
            (0..3 * S::OCTETS).for_each(|line| s.prefetch(later.wrapping_byte_add(64 * line)));
            let shape = |lane| self.shape(start + lane);
            let bits = match T::IS_ROUND {
                true => view.mark::<_, true, INSIDE>(s, &lanes, used, bounds_only, shape),
                false => view.mark::<_, false, INSIDE>(s, &lanes, used, bounds_only, shape),
            };
            for (i, marks) in marks.iter_mut().enumerate() {
                *marks = bits.map(|bits| (bits >> (OCTET * i)) as u8);
            }
        }
        valid == S::ALL
    }

    #[inline(always)]
    fn shape(self, index: usize) -> Rounded {
        self.actual.map_or_else(|| self.shapes[index].into(), |actual| actual[index])
    }
}

/// Replaces `list` with the indices of the visible shapes.
pub(super) fn list_visible(isa: Isa, marks: &[Marks], list: &mut Vec<u32>) -> Result<(), Error> {
    vectorize!(isa => |_s| {
        let count = marks.iter().map(|marks| marks[0].count_ones()).sum::<u32>() as usize;
        memory::resize(list, count + OCTET, 0)?;
        let (mut end, entries) = (0, &mut list[..]);
        for (start, &[visible, _]) in (0..).step_by(OCTET).zip(marks) {
            let lanes = SET_BITS[usize::from(visible)];
            entries[end..].as_chunks_mut().0[0] = lanes.map(|lane| start + u32::from(lane));
            end += visible.count_ones() as usize;
        }
        list.truncate(count);
        Ok(())
    })
}

#[inline(always)]
pub(super) fn set(marks: &mut Marks, index: usize, class: Containment) {
    marks[0] |= u8::from(class != Containment::Outside) << (index % OCTET);
    marks[1] |= u8::from(class == Containment::Inside) << (index % OCTET);
}
