//! Boxes as the builders hold them: the low corner in lanes 0 to 2 and the negated high corner in
//! lanes 4 to 6, so that a union is one `min` and an intersection one `max`.

use crate::tree::link::ID_BIAS;
use lanecast_core::Aabb;
use lanecast_scalar::Kind;
use lanecast_simd::{Floats, Floats8, Lanes, OCTET, Simd8};

/// A box in that form.
pub(super) type Bounds = [f32; OCTET];

/// The lanes that hold a box. The other two mean nothing after arithmetic.
pub(super) const BOX_LANES: u32 = 0b0111_0111;

/// A primitive, or part of one: its finite box, with its id in lane 3 and its kind in lane 7.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Item(pub Bounds);

impl Item {
    #[inline(always)]
    pub fn new(&Aabb { min, max }: &Aabb, id: u32, kind: Option<Kind>) -> Self {
        let (id, kind) = (f32::from_bits(id | ID_BIAS), kind.map_or(u8::MAX, |kind| kind as u8));
        Self([min[0], min[1], min[2], id, -max[0], -max[1], -max[2], f32::from(kind)])
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.0[3].to_bits() & !ID_BIAS
    }

    /// None for a box that a node will hold by itself, in no leaf.
    #[inline(always)]
    pub fn kind(&self) -> Option<Kind> {
        Kind::ALL.get(self.0[7] as usize).copied()
    }

    /// One lane of [`center`].
    #[inline(always)]
    pub fn center(&self, axis: usize) -> f32 {
        self.0[axis] * 0.25 - self.0[axis + 4] * 0.25
    }
}

/// The box that holds nothing.
#[inline(always)]
pub(super) fn empty<S: Simd8>(s: S) -> S::F {
    s.splat(f32::INFINITY)
}

/// Half of a box's centre, as a box that is one point. Halved, two centres have a finite difference.
#[inline(always)]
pub(super) fn center<S: Simd8>(s: S, bounds: S::F) -> S::F {
    let quarter = bounds * s.splat(0.25);
    quarter - quarter.swap_halves()
}

/// The lengths of a box's sides.
#[inline(always)]
pub(super) fn extents(bounds: &Bounds) -> [f64; 3] {
    let extent = |axis: usize| -f64::from(bounds[axis + 4]) - f64::from(bounds[axis]);
    [extent(0), extent(1), extent(2)]
}

/// Half of the surface area, or zero for an empty box.
#[inline(always)]
pub(super) fn area(bounds: &Bounds) -> f64 {
    let [x, y, z] = extents(bounds);
    if x < 0.0 || y < 0.0 || z < 0.0 { 0.0 } else { x * (y + z) + y * z }
}

/// The axis of a box's longest side.
#[inline(always)]
pub(super) fn longest_axis(bounds: &Bounds) -> usize {
    let [x, y, z] = extents(bounds);
    if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) }
}

/// The boxes around some items, and around their [`center`] values.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub bounds: Bounds,
    pub centers: Bounds,
}

impl Extent {
    #[inline(always)]
    pub fn of<S: Simd8>(s: S, items: &[Item]) -> Self {
        Self { bounds: [f32::INFINITY; OCTET], centers: [f32::INFINITY; OCTET] }.with(s, items)
    }

    /// The same, grown to hold more items.
    #[inline(always)]
    pub fn with<S: Simd8>(&self, s: S, items: &[Item]) -> Self {
        let (mut bounds, mut centers) = (s.load(&self.bounds), s.load(&self.centers));
        for item in items {
            let item = s.load(&item.0);
            (bounds, centers) = (bounds.min(item), centers.min(center(s, item)));
        }
        Self { bounds: bounds.to_array(), centers: centers.to_array() }
    }
}

/// Moves some items to the front, and returns their number. Lomuto's method needs no branch.
#[inline(always)]
pub(super) fn partition(items: &mut [Item], is_first: impl Fn(&Item) -> bool) -> usize {
    let mut at = 0;
    for i in 0..items.len() {
        let step = usize::from(is_first(&items[i]));
        items.swap(i, at);
        at += step;
    }
    at
}
