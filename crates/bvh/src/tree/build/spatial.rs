//! Splits that cut through primitives: Stich, Friedrich and Dietrich, "Spatial Splits in Bounding
//! Volume Hierarchies" (2009).

use super::bounds::{BOX_LANES, Extent, Item};
use super::cut::Cut;
use super::{bounds, cut};
use crate::tree::objects::Objects;
use lanecast_core::{Error, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::Primitives;
use lanecast_simd::{Floats, Lanes, Mask, Simd8};

const BINS: usize = 16;
/// Sides that overlap by less than this share of the node's area leave too little to gain.
const MIN_OVERLAP: f64 = 0.15;
/// A point on an edge is off by at most 11 roundings of the triangle's largest coordinate, and a
/// point that is 8 more from a triangle still counts as on it.
const PADDING: f32 = 10.0 * f32::EPSILON;
/// Within this, the difference of two coordinates is finite.
const LARGEST_COORDINATE: f32 = f32::MAX / 4.0;

/// Whether to look for a spatial split, given the sides of the best split by objects.
#[inline(always)]
pub(super) fn may_pay<S: Simd8>(s: S, node: &Extent, sides: &[Extent; 2]) -> bool {
    let overlap = s.load(&sides[0].bounds).max(s.load(&sides[1].bounds));
    bounds::area(&overlap.to_array()) > MIN_OVERLAP * bounds::area(&node.bounds)
        && s.splat(LARGEST_COORDINATE).lt(s.load(&node.bounds).abs()).bits() & BOX_LANES == 0
}

/// The sides of a spatial split that costs less than `to_beat` and adds at most `spare` items.
#[inline(always)]
pub(super) fn split<S: Simd8>(
    s: S,
    objects: &Objects,
    items: &[Item],
    extent: &Extent,
    to_beat: f32,
    spare: usize,
) -> Result<Option<[Vec<Item>; 2]>, Error> {
    let (mut cut, unit) = (Cut { cost: to_beat, ..Cut::NONE }, cut::unit(&extent.bounds));
    // Trying the other two axes as well doubles the time of a build, and no ray is faster for it.
    let axis = bounds::longest_axis(&extent.bounds);
    let Some(grid) = Grid::new(extent, axis) else { return Ok(None) };
    let (mut boxes, mut starts, mut ends) = ([bounds::empty(s); BINS], [0; BINS], [0; BINS]);
    let mut clipped = Every::<4096>::default();
    for item in items {
        let (first, last) = grid.bins(item);
        starts[first] += 1;
        ends[last] += 1;
        if first == last {
            boxes[first] = boxes[first].min(s.load(&item.0));
            continue;
        }
        clipped.check()?;
        let clipper = Clipper::new(s, objects, item, axis);
        let mut low = clipper.section(s, item.0[axis]);
        for (bin, bounds) in (first..=last).zip(&mut boxes[first..]) {
            let high = clipper.section(s, grid.plane(bin + 1).min(-item.0[axis + 4]));
            *bounds = bounds.min(clipper.between(s, &low, &high));
            low = high;
        }
    }
    cut::cheapest(s, &boxes, [&starts, &ends], axis, unit, &mut cut);
    if cut.cost >= to_beat {
        return Ok(None);
    }
    let sides = part(s, objects, items, axis, grid.plane(cut.bin))?;
    let (first, second) = (sides[0].len(), sides[1].len());
    Ok((first > 0 && second > 0 && first + second <= items.len() + spare).then_some(sides))
}

/// Sorts the items to the sides of a plane. One that crosses it is cut in two, unless it costs
/// less to leave it whole on one side.
#[inline(always)]
fn part<S: Simd8>(
    s: S,
    objects: &Objects,
    items: &[Item],
    axis: usize,
    plane: f32,
) -> Result<[Vec<Item>; 2], Error> {
    let mut sides = [memory::with_capacity(items.len())?, memory::with_capacity(items.len())?];
    let (mut boxes, mut crossing) = ([bounds::empty(s); 2], Vec::new());
    let mut clipped = Every::<4096>::default();
    for item in items {
        let (low, high) = (item.0[axis], -item.0[axis + 4]);
        if high <= plane || low >= plane {
            let side = usize::from(high > plane);
            sides[side].push(*item);
            boxes[side] = boxes[side].min(s.load(&item.0));
        } else {
            let clipper = Clipper::new(s, objects, item, axis);
            let middle = clipper.section(s, plane);
            let first = clipper.between(s, &clipper.section(s, low), &middle);
            let second = clipper.between(s, &middle, &clipper.section(s, high));
            boxes = [boxes[0].min(first), boxes[1].min(second)];
            memory::push(&mut crossing, (item, [first, second]))?;
            clipped.check()?;
        }
    }
    let mut counts = [0, 1].map(|side| (sides[side].len() + crossing.len()) as f64);
    for (item, pieces) in crossing {
        let whole = s.load(&item.0);
        let mut savings = [0.0; 2];
        for side in 0..2 {
            let area = bounds::area(&boxes[side].to_array());
            let growth = bounds::area(&boxes[side].min(whole).to_array()) - area;
            savings[side] = bounds::area(&boxes[1 - side].to_array()) - growth * counts[side];
        }
        let side = usize::from(savings[1] > savings[0]);
        if savings[side] > 0.0 {
            sides[side].push(*item);
            boxes[side] = boxes[side].min(whole);
            counts[1 - side] -= 1.0;
        } else {
            for (side, piece) in sides.iter_mut().zip(pieces) {
                side.push(Item(s.mask(BOX_LANES).select(piece, whole).to_array()));
            }
        }
    }
    Ok(sides)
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

/// Bounds the part of an item between two planes across one axis.
struct Clipper<S: Simd8> {
    axis: usize,
    whole: S::F,
    /// A triangle's vertices, in order along the axis.
    corners: Option<[Corner<S>; 3]>,
    padding: S::F,
}

#[derive(Clone, Copy)]
struct Corner<S: Simd8> {
    /// Where it lies on the axis.
    at: f32,
    /// The corner as a box of no size.
    point: S::F,
}

/// The box around a triangle's part in one plane.
struct Section<S: Simd8> {
    plane: f32,
    bounds: S::F,
}

impl<S: Simd8> Clipper<S> {
    #[inline(always)]
    fn new(s: S, objects: &Objects, item: &Item, axis: usize) -> Self {
        let mut clipper =
            Self { axis, whole: s.load(&item.0), corners: None, padding: s.splat(0.0) };
        let (object, index) = objects.locate(item.id());
        if let Primitives::Triangles { vertices, faces } = objects.primitives(object) {
            let mut face = faces[index as usize];
            for (i, j) in [(0, 1), (1, 2), (0, 1)] {
                let swap = vertices[face[j] as usize][axis] < vertices[face[i] as usize][axis];
                (face[i], face[j]) =
                    std::hint::select_unpredictable(swap, (face[j], face[i]), (face[i], face[j]));
            }
            let mut corners = [Corner::<S> { at: 0.0, point: clipper.whole }; 3];
            let mut largest = s.splat(f32::MIN_POSITIVE / PADDING);
            for (corner, index) in corners.iter_mut().zip(face) {
                let p @ [x, y, z] = vertices[index as usize];
                *corner = Corner { at: p[axis], point: s.load(&[x, y, z, 0.0, -x, -y, -z, 0.0]) };
                largest = largest.max(corner.point.abs());
            }
            (clipper.corners, clipper.padding) = (Some(corners), largest * s.splat(PADDING));
        }
        clipper
    }

    #[inline(always)]
    fn section(&self, s: S, plane: f32) -> Section<S> {
        let bounds = match &self.corners {
            Some(corners @ [a, b, c]) => {
                // Between an outer vertex and the middle one, on the side that has a length.
                let outer = &corners[if plane < b.at || b.at == c.at { 0 } else { 2 }];
                on_edge(s, a, c, plane).min(on_edge(s, outer, b, plane))
            }
            None => self.whole,
        };
        Section { plane, bounds }
    }

    #[inline(always)]
    fn between(&self, s: S, low: &Section<S>, high: &Section<S>) -> S::F {
        let mut bounds = low.bounds.min(high.bounds);
        if let Some([_, Corner { at, point: middle }, _]) = self.corners {
            let outside = (at < low.plane) | (high.plane < at);
            bounds = middle.nan_where(s.mask(S::ALL * u32::from(outside))).min(bounds);
        }
        let bounds = s.mask(1 << self.axis).select(s.splat(low.plane), bounds);
        let bounds = s.mask(16 << self.axis).select(s.splat(-high.plane), bounds);
        (bounds - self.padding).max(self.whole)
    }
}

#[inline(always)]
fn on_edge<S: Simd8>(s: S, from: &Corner<S>, to: &Corner<S>, plane: f32) -> S::F {
    (to.point - from.point).mul_add(s.splat((plane - from.at) / (to.at - from.at)), from.point)
}
