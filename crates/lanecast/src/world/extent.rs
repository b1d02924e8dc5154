//! Boxes in `f64`, and how far from an origin `f32` keeps them sharp.

use super::poses::{Matrix, apply};
use crate::Origin;

/// Up to this far from an origin, `f32` rounds by at most 0.00013: in metres, finer than a survey.
pub(super) const SHARP: f64 = 4096.0;

/// A box in the caller's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

impl Extent {
    /// It holds nothing.
    pub const EMPTY: Self = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };

    #[inline(always)]
    pub fn point(point: [f64; 3]) -> Self {
        Self { min: point, max: point }
    }

    /// The box around some. A NaN is passed over.
    #[inline(always)]
    pub fn around(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::EMPTY, Self::joined)
    }

    #[inline(always)]
    pub fn joined(self, other: Self) -> Self {
        let pick = |is_new: bool, new: f64, old: f64| if is_new { new } else { old };
        Self {
            min: [0, 1, 2].map(|i| pick(other.min[i] < self.min[i], other.min[i], self.min[i])),
            max: [0, 1, 2].map(|i| pick(other.max[i] > self.max[i], other.max[i], self.max[i])),
        }
    }

    #[inline(always)]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min.map(|x| x - margin), max: self.max.map(|x| x + margin) }
    }

    pub fn meets(&self, other: &Self) -> bool {
        (0..3).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i])
    }

    /// False if it is empty, or too large for `f32`.
    #[inline(always)]
    pub fn is_finite(&self) -> bool {
        self.min.iter().chain(&self.max).all(|&x| (x as f32).is_finite())
    }

    #[inline(always)]
    pub fn center(&self) -> [f64; 3] {
        [0, 1, 2].map(|i| 0.5 * self.min[i] + 0.5 * self.max[i])
    }

    /// Its longest side.
    #[inline(always)]
    pub fn size(&self) -> f64 {
        distance(self.min, self.max)
    }

    /// Its largest coordinate about an origin.
    #[inline(always)]
    pub fn reach(&self, origin: Origin) -> f64 {
        greater(distance(self.min, origin.position()), distance(self.max, origin.position()))
    }

    /// Whether it lies within `radius` of an origin, or is so large that no other would do much better.
    #[inline(always)]
    pub fn is_sharp(&self, origin: Origin, radius: f64) -> bool {
        let reach = self.reach(origin);
        reach <= radius || reach <= 2.5 * self.size()
    }

    /// The origin that it would have by itself.
    pub fn own_origin(&self) -> Origin {
        if self.is_finite() { Origin::for_points([self.min, self.max]) } else { Origin::ZERO }
    }

    /// The box around it under a matrix.
    #[inline(always)]
    pub fn placed(&self, matrix: &Matrix) -> Self {
        let center = apply(matrix, self.center());
        let [x, y, z] = [0, 1, 2].map(|i| 0.5 * self.max[i] - 0.5 * self.min[i]);
        let reach =
            |i: usize| matrix[0][i].abs() * x + matrix[1][i].abs() * y + matrix[2][i].abs() * z;
        let half = [reach(0), reach(1), reach(2)];
        Self {
            min: [0, 1, 2].map(|i| center[i] - half[i]),
            max: [0, 1, 2].map(|i| center[i] + half[i]),
        }
    }
}

/// The largest difference on any axis, which is what decides rounding. A NaN counts as zero.
#[inline(always)]
pub(super) fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).fold(0.0, |most, i| greater(most, (a[i] - b[i]).abs()))
}

#[inline(always)]
fn greater(old: f64, new: f64) -> f64 {
    if new > old { new } else { old }
}

/// The cell that holds a point, in a grid whose cells are centred on the multiples of `step`.
#[inline(always)]
pub(super) fn cell(point: [f64; 3], step: f64) -> [i64; 3] {
    point.map(|x| (x / step + 0.5f64.copysign(x)) as i64)
}

/// The nearest point whose coordinates are multiples of `step`, as an origin.
pub(super) fn rounded_origin(point: [f64; 3], step: f64) -> Origin {
    Origin::new(point.map(|x| (x / step).round() * step + 0.0)).unwrap_or_default()
}

/// Cuts many boxes into a few clusters at wide gaps, until each is sharp about `origin` or has none.
pub(super) fn clusters(
    whole: Extent,
    origin: Origin,
    boxes: impl Iterator<Item = Extent> + Clone,
) -> Vec<Extent> {
    const MOST: usize = 32;
    if whole.reach(origin) <= SHARP {
        return vec![whole];
    }
    let mut open = std::collections::VecDeque::from([whole]);
    let mut done = Vec::new();
    while let Some(cluster) = open.pop_front() {
        let members = boxes.clone().filter(|member| member.meets(&cluster));
        let may_split = cluster.size() > SHARP && done.len() + open.len() + 1 < MOST;
        match may_split.then(|| split_at_gap(cluster, members)).flatten() {
            Some(halves) => open.extend(halves),
            None => done.push(cluster),
        }
    }
    if done.iter().all(|cluster| cluster.is_sharp(origin, SHARP)) { vec![whole] } else { done }
}

/// The boxes on the two sides of the widest gap, if one is at least a sixteenth of the whole.
fn split_at_gap(whole: Extent, boxes: impl Iterator<Item = Extent> + Clone) -> Option<[Extent; 2]> {
    let scale = 64.0 / whole.size();
    let slab = |x: f64, axis: usize| (((x - whole.min[axis]) * scale) as u32).min(63);
    let mut filled = [0u64; 3];
    for member in boxes.clone() {
        for (axis, filled) in filled.iter_mut().enumerate() {
            let from_first = u64::MAX << slab(member.min[axis], axis);
            *filled |= from_first & u64::MAX >> (63 - slab(member.max[axis], axis));
        }
    }
    let gaps = (0..3).flat_map(|axis| (0..64).map(move |start| (axis, start)));
    let length = |&(axis, start): &(usize, u32)| (filled[axis] >> start).trailing_zeros() % 64;
    let (axis, start) = gaps.max_by_key(length).filter(|gap| length(gap) >= 4)?;
    let mut halves = [Extent::EMPTY; 2];
    for member in boxes {
        let half = &mut halves[usize::from(slab(member.min[axis], axis) >= start)];
        *half = half.joined(member);
    }
    halves.iter().all(Extent::is_finite).then_some(halves)
}
