//! Splits that cut through primitives: Stich, Friedrich and Dietrich, "Spatial Splits in Bounding
//! Volume Hierarchies" (2009).

use super::bounds::{BOX_LANES, Bounds, Extent, Item};
use super::clipper::Clipper;
use super::cut::Cut;
use super::sample::Sample;
use super::{bounds, cut};
use crate::tree::objects::Objects;
use lanecast_core::{Error, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_simd::{Floats, Lanes, Mask, Simd8};

const BINS: usize = 16;
/// Sides that overlap by less than this share of the node's area leave too little to gain.
const MIN_OVERLAP: f64 = 0.15;
/// Within this, the difference of two coordinates is finite.
const LARGEST_COORDINATE: f32 = f32::MAX / 4.0;

/// A plane across one axis.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    axis: usize,
    at: f32,
}

/// The two sides of a spatial split.
pub(super) struct Sides {
    /// How many items at the start of the list make up the first side.
    pub first: usize,
    pub second: Vec<Item>,
}

/// Whether to look for a spatial split, given the box that the sides of the best split by objects
/// share. Its area must be over `least_area`.
#[inline(always)]
pub(super) fn may_pay<S: Simd8>(s: S, node: &Extent, overlap: &Bounds, least_area: f64) -> bool {
    bounds::area(overlap) > least_area.max(MIN_OVERLAP * bounds::area(&node.bounds))
        && s.splat(LARGEST_COORDINATE).lt(s.load(&node.bounds).abs()).bits() & BOX_LANES == 0
}

/// The plane of the cheapest spatial split, if that costs less than `to_beat`.
#[inline(always)]
pub(super) fn find<S: Simd8>(
    s: S,
    objects: &Objects,
    sample: &Sample<'_>,
    extent: &Extent,
    to_beat: f32,
) -> Result<Option<Plane>, Error> {
    // Trying the other two axes as well doubles the time of a build, and no ray is faster for it.
    let axis = bounds::longest_axis(&extent.bounds);
    let Some(grid) = Grid::new(extent, axis) else { return Ok(None) };
    let (mut boxes, mut starts, mut ends) = ([bounds::empty(s); BINS], [0; BINS], [0; BINS]);
    sample.for_each(
        s,
        #[inline(always)]
        |item, weight| {
            let (first, last) = grid.bins(item);
            starts[first] += weight;
            ends[last] += weight;
            if first == last {
                boxes[first] = boxes[first].min(s.load(&item.0));
                return;
            }
            let clipper = Clipper::new(s, objects, item, axis);
            let mut low = clipper.section(s, item.0[axis]);
            for (bin, bounds) in (first..=last).zip(&mut boxes[first..]) {
                let high = clipper.section(s, grid.plane(bin + 1).min(-item.0[axis + 4]));
                *bounds = bounds.min(clipper.between(s, &low, &high));
                low = high;
            }
        },
    )?;
    let mut cut = Cut { cost: to_beat, ..Cut::NONE };
    cut::cheapest(s, &boxes, [&starts, &ends], axis, cut::unit(&extent.bounds), &mut cut);
    Ok((cut.cost < to_beat).then(|| Plane { axis, at: grid.plane(cut.bin) }))
}

/// Sorts the items to the sides of a plane, and sets the sides' extents. One that crosses it is cut in
/// two, unless it costs less to leave it whole on one side.
///
/// None if a side would be empty, or if over `spare` items would be cut. Only their order has then changed.
#[inline(always)]
pub(super) fn part<S: Simd8>(
    s: S,
    objects: &Objects,
    items: &mut [Item],
    Plane { axis, at: plane }: Plane,
    spare: usize,
    extents: &mut [Extent; 2],
) -> Result<Option<Sides>, Error> {
    let ends = |item: &Item| (item.0[axis], -item.0[axis + 4]);
    let before = bounds::partition(items, |item| ends(item).1 <= plane);
    let (first, rest) = items.split_at_mut(before);
    let crossing = bounds::partition(rest, |item| ends(item).0 < plane);
    let (crossing, second) = rest.split_at(crossing);
    let whole_extents = [Extent::of(s, first), Extent::of(s, second)];
    let mut boxes = [s.load(&whole_extents[0].bounds), s.load(&whole_extents[1].bounds)];

    let mut all_pieces = memory::with_capacity(crossing.len())?;
    let mut clipped = Every::<4096>::default();
    for item in crossing {
        let clipper = Clipper::new(s, objects, item, axis);
        let (low, high) = ends(item);
        let middle = clipper.section(s, plane);
        let first = clipper.between(s, &clipper.section(s, low), &middle);
        let second = clipper.between(s, &middle, &clipper.section(s, high));
        boxes = [boxes[0].min(first), boxes[1].min(second)];
        all_pieces.push([first.to_array(), second.to_array()]);
        clipped.check()?;
    }
    let mut counts = [first.len(), second.len()].map(|count| (count + crossing.len()) as f64);
    let mut added = [
        memory::with_capacity(crossing.len())?,
        memory::with_capacity(crossing.len() + second.len())?,
    ];
    for (item, pieces) in crossing.iter().zip(all_pieces) {
        let whole = s.load(&item.0);
        let mut savings = [0.0; 2];
        for side in 0..2 {
            let area = bounds::area(&boxes[side].to_array());
            let growth = bounds::area(&boxes[side].min(whole).to_array()) - area;
            savings[side] = bounds::area(&boxes[1 - side].to_array()) - growth * counts[side];
        }
        let side = usize::from(savings[1] > savings[0]);
        if savings[side] > 0.0 {
            added[side].push(*item);
            boxes[side] = boxes[side].min(whole);
            counts[1 - side] -= 1.0;
        } else {
            for (side, piece) in added.iter_mut().zip(pieces) {
                side.push(Item(s.mask(BOX_LANES).select(s.load(&piece), whole).to_array()));
            }
        }
    }
    if counts.contains(&0.0) || added[0].len() + added[1].len() > crossing.len() + spare {
        return Ok(None);
    }
    for side in 0..2 {
        extents[side] = whole_extents[side].with(s, &added[side]);
    }
    let [for_first, mut for_second] = added;
    for_second.extend_from_slice(second);
    rest[..for_first.len()].copy_from_slice(&for_first);
    Ok(Some(Sides { first: before + for_first.len(), second: for_second }))
}

/// Equal bins along one axis of a node.
struct Grid {
    axis: usize,
    start: f32,
    step: f32,
    scale: f32,
}

impl Grid {
    #[inline(always)]
    fn new(extent: &Extent, axis: usize) -> Option<Self> {
        let step = bounds::extents(&extent.bounds)[axis] as f32 / BINS as f32;
        step.is_normal().then_some(Self {
            axis,
            start: extent.bounds[axis],
            step,
            scale: 1.0 / step,
        })
    }

    #[inline(always)]
    fn plane(&self, bin: usize) -> f32 {
        self.start + self.step * bin as f32
    }

    /// The first and last bins of an item. This feeds only an estimate, so it need not be exact.
    #[inline(always)]
    fn bins(&self, item: &Item) -> (usize, usize) {
        let bin = |x: f32| (((x - self.start) * self.scale) as u32 as usize).min(BINS - 1);
        (bin(item.0[self.axis]), bin(-item.0[self.axis + 4]))
    }
}
