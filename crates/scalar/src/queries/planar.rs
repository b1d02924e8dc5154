//! Queries in two dimensions.

use crate::Primitive;
use crate::exact::{Sum, refine};
use crate::real::Real;
use lanecast_core::{Aabb, Crossing, Ray};

/// A rectangle as a box that rays in the plane z = 0 pass through, so the slab test decides.
#[inline(always)]
pub fn as_box([x_min, y_min, x_max, y_max]: [f32; 4]) -> Aabb {
    Aabb::new([x_min, y_min, -1.0], [x_max, y_max, 1.0])
}

/// Where a ray's line crosses the line of one side of a rectangle.
#[derive(Clone, Copy)]
pub struct Intercept<T> {
    /// The side's coordinate, on the axis across it.
    pub side: T,
    /// The other coordinate of the crossing, times the ray's direction across the side.
    pub scaled: T,
    /// The sum of the sizes of the terms of `scaled`, for [`refine`].
    pub magnitude: T,
}

/// The intercept with the side across `axis` that a ray meets first, if `entering`, or last.
#[inline(always)]
pub fn intercept<T: Real>(
    rectangle: [f32; 4],
    axis: usize,
    origin: [T; 2],
    direction: [T; 2],
    entering: T::Mask,
) -> Intercept<T> {
    let zero = origin[0].like(0.0);
    let (min, max) = (zero.like(rectangle[axis].into()), zero.like(rectangle[axis + 2].into()));
    let down = direction[axis].lt(zero);
    let side = T::select(entering, T::select(down, max, min), T::select(down, min, max));
    let start = origin[1 - axis] * direction[axis];
    let step = direction[1 - axis] * (side - origin[axis]);
    Intercept { side, scaled: start + step, magnitude: start.abs() + step.abs() }
}

/// The point where a ray enters or leaves a rectangle, from its trusted intercept for each axis.
///
/// One intercept is that point. The other lies at or beyond the side that the point is on, so
/// clamping it gives that side exactly, and there is no need to find out which is which.
#[inline(always)]
pub fn border_point<T: Real>(
    rectangle: [f32; 4],
    direction: [T; 2],
    intercepts: [Intercept<T>; 2],
) -> [T; 2] {
    let zero = direction[0].like(0.0);
    let mut point = [zero; 2];
    for i in 0..2 {
        let (min, max) = (zero.like(rectangle[i].into()), zero.like(rectangle[i + 2].into()));
        let clamped = (intercepts[1 - i].scaled / direction[1 - i]).greater(min).lesser(max);
        // A ray along this axis crosses only the sides across it.
        point[i] = T::select(zero.lt(direction[1 - i].abs()), clamped, intercepts[i].side);
    }
    point
}

/// A ray in the plane z = 0 against a rectangle. With `exit_only` it must start within it.
#[inline]
pub fn cast(rectangle: [f32; 4], ray: &Ray, exit_only: bool) -> Option<(Crossing, [f32; 2])> {
    let mut crossing = as_box(rectangle).intersect(ray)?;
    if exit_only && crossing.front {
        // It starts on the border, and leaves later or at once.
        let later = as_box(rectangle).intersect(&ray.with_range(f32::from_bits(1), f32::INFINITY));
        // No later crossing means that its `t` is too small for an `f32`, or else too large.
        let (origin, direction) = (ray.origin(), ray.direction());
        let leaves_soon = |i: usize| {
            let side = rectangle[if direction[i] < 0.0 { i } else { i + 2 }];
            (side - origin[i]).abs() < direction[i].abs()
        };
        if later.is_none() && !(0..2).any(leaves_soon) {
            return None;
        }
        crossing = later.unwrap_or(Crossing { front: false, ..crossing });
    }
    let [o, d] = [ray.origin(), ray.direction()];
    let [origin, direction] = [o, d].map(|[x, y, _]| [f64::from(x), f64::from(y)]);
    let intercepts = [0, 1].map(|axis| {
        let estimate = intercept(rectangle, axis, origin, direction, crossing.front);
        // The terms cancel if the point is far nearer to zero than the ray's origin is.
        let scaled = refine(estimate.scaled, estimate.magnitude, || {
            let mut sum = Sum::ZERO;
            sum.add([o[1 - axis], d[axis]]);
            sum.add([d[1 - axis], estimate.side as f32]);
            sum.add([-d[1 - axis], o[axis]]);
            sum
        });
        Intercept { scaled, ..estimate }
    });
    let point = border_point(rectangle, direction, intercepts);
    Some((crossing, point.map(|x| x as f32 + 0.0)))
}

/// One edge of a perimeter, which has a length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// The caller's index of its first vertex.
    pub index: u32,
    /// That vertex.
    pub start: [f64; 2],
    /// The step to the next.
    pub step: [f64; 2],
    /// The same, of length 1.
    pub direction: [f32; 2],
}

/// A closed path, and when a point is at each vertex.
#[derive(Clone, Debug, PartialEq)]
pub struct Circuit {
    /// The edges.
    pub edges: Vec<Edge>,
    /// The progress at the start of each edge, from 0, and then at the end of the last.
    pub marks: Vec<f64>,
    /// The time of one lap.
    pub period: f64,
}

impl Circuit {
    /// The progress at a finite time, short of the last mark.
    #[inline(always)]
    pub fn progress(&self, time: f64) -> f64 {
        // The remainder is exact, so a clock that has run for years loses nothing more.
        let within = if time.abs() < self.period { time } else { time % self.period };
        let total = self.marks[self.edges.len()];
        let progress = (within / self.period + f64::from(u8::from(within < 0.0))) * total;
        if progress < total { progress } else { 0.0 }
    }

    /// The point at a time, and its edge. At a vertex, that is the edge that starts there.
    pub fn at(&self, time: f64) -> ([f32; 2], &Edge) {
        let progress = self.progress(time);
        let i = self.marks.partition_point(|&mark| mark <= progress) - 1;
        let point = between(
            progress,
            [self.marks[i], self.marks[i + 1]],
            self.edges[i].start,
            self.edges[i].step,
        );
        (point.map(|x| x as f32 + 0.0), &self.edges[i])
    }

    /// The first time, within one lap, at which the path is nearest to a point.
    pub fn time_of(&self, point: [f64; 2]) -> f64 {
        self.time(self.progress_nearest(point))
    }

    /// The time of some progress, within one lap.
    #[inline(always)]
    pub fn time(&self, progress: f64) -> f64 {
        let laps = progress / self.marks[self.edges.len()];
        if laps < 1.0 { laps * self.period } else { 0.0 }
    }

    /// The least progress at which the path is nearest to a point.
    #[inline(always)]
    pub fn progress_nearest<T: Real>(&self, point: [T; 2]) -> T {
        let zero = point[0].like(0.0);
        let (mut least, mut progress) = (zero.like(f64::INFINITY), zero);
        for (Edge { start, step, .. }, marks) in self.edges.iter().zip(self.marks.windows(2)) {
            let (x, y) = (point[0] - zero.like(start[0]), point[1] - zero.like(start[1]));
            let (dx, dy) = (zero.like(step[0]), zero.like(step[1]));
            let along =
                ((x * dx + y * dy) / (dx * dx + dy * dy)).greater(zero).lesser(zero.like(1.0));
            let (x, y) = (x - along * dx, y - along * dy);
            let square = x * x + y * y;
            progress = T::select(
                square.lt(least),
                zero.like(marks[0]) + along * zero.like(marks[1] - marks[0]),
                progress,
            );
            least = square.lesser(least);
        }
        progress
    }
}

/// The point of an edge at some progress between its marks.
#[inline(always)]
pub fn between<T: Real>(progress: T, [from, to]: [T; 2], start: [T; 2], step: [T; 2]) -> [T; 2] {
    let share = (progress - from) / (to - from);
    [start[0] + step[0] * share, start[1] + step[1] * share]
}
