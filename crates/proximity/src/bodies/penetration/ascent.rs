//! The point whose depths in two pieces have the greatest sum.
//!
//! Each piece holds a ball about that point, as wide as its depth there. So no move that is shorter than
//! the sum frees them. Between flat faces that overlap, the sum is the overlap at every point.
//!
//! The search is a level method (Lemaréchal, Nemirovskii and Nesterov, "New Variants of Bundle Methods",
//! 1995): it steps to the nearest point where the tangent planes so far promise a given gain.

use super::depth::Penetration;
use super::field::{Field, Sample};
use super::seeds::Seed;
use lanecast_core::{Error, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::half_spaces::{HalfSpace, project};

type V = Vec3<f64>;

const MOST_SAMPLES: usize = 40;
/// The tangent planes that are kept for each piece.
const MOST_PLANES: usize = 4;
/// As shares of the depth, the last gain that is tried at the deepest summit so far, and at any other.
const FINE: f64 = power_of_two(-10);
const COARSE: f64 = power_of_two(-4);

/// A summit is searched finely once it has this share of the deepest so far.
const CLOSE: f64 = 0.9;

/// A field's tangent plane, as its value at the start of the search and its gradient.
type Plane = Sample;

#[derive(Clone, Copy, Default)]
struct Planes {
    /// The newest last.
    all: [Plane; MOST_PLANES],
    count: usize,
}

impl Planes {
    fn iter(&self) -> impl Iterator<Item = &Plane> + Clone {
        self.all[..self.count].iter()
    }

    fn retain(&mut self, keeps: impl Fn(&Plane) -> bool) {
        let old = std::mem::take(self);
        old.iter().filter(|plane| keeps(plane)).for_each(|&plane| self.push(plane));
    }

    fn push(&mut self, plane: Plane) {
        if self.count == MOST_PLANES {
            self.all.rotate_left(1);
            self.count -= 1;
        }
        self.all[self.count] = plane;
        self.count += 1;
    }

    /// Takes in a sample at an offset from the start.
    fn add(&mut self, Sample { depth, gradient }: Sample, offset: V) {
        self.retain(|old| (old.gradient - gradient).norm1() > power_of_two(-20));
        self.push(Plane { depth: depth - gradient.dot(offset), gradient });
    }

    fn least_at(&self, offset: V) -> f64 {
        self.iter().map(|plane| height(plane, offset)).fold(f64::INFINITY, f64::min)
    }
}

fn height(plane: &Plane, offset: V) -> f64 {
    plane.depth + plane.gradient.dot(offset)
}

/// Climbs from a seed. A summit that is below `rival` is found only roughly.
pub(super) fn climb(
    fields: &[Field<'_>; 2],
    seed: &Seed,
    rounding: f64,
    rival: f64,
) -> Result<Penetration, Error> {
    let size = fields[0].diameter().min(fields[1].diameter());
    let mut planes = [Planes::default(); 2];
    let mut at = V::default();
    let mut depths = [f64::NEG_INFINITY; 2];
    let mut gain = seed.reach.max(0.25 * rival).min(0.25 * size).max(4.0 * rounding);
    let mut next = at;
    for count in 0..MOST_SAMPLES {
        // No distance changes by more than the step.
        let reach = |side: usize| (depths[side].abs() + (next - at).length()) * 1.001 + rounding;
        let samples = [
            fields[0].sample(seed.point + next, reach(0))?,
            fields[1].sample(seed.point + next, reach(1))?,
        ];
        let rise = (samples[0].depth + samples[1].depth) - (depths[0] + depths[1]);
        if rise > 0.0 {
            (at, depths) = (next, samples.map(|sample| sample.depth));
        }
        for side in 0..2 {
            planes[side].add(samples[side], next);
            // Around a concave edge, a plane may pass under the field.
            planes[side].retain(|plane| height(plane, at) >= depths[side] - rounding / 16.0);
        }
        let depth = depths[0] + depths[1];
        let promised = planes[0].least_at(next) + planes[1].least_at(next) - depth;
        if count > 0 && rise >= 0.75 * gain {
            gain *= 2.0;
        } else if count > 0 && (promised > 0.5 * gain || rise > 0.0 && rise < 0.125 * gain) {
            gain *= 0.25;
        }
        let least_gain =
            (depth * FINE).max(rival * if depth < CLOSE * rival { COARSE } else { 0.0 });
        let step = loop {
            if gain < least_gain.max(0.5 * rounding) {
                break None;
            }
            match nearest_at_level(&planes, at, depth + gain, gain / 16.0) {
                Some(step) if (step - at).length() <= size => break Some(step),
                _ => gain *= 0.25,
            }
        };
        let Some(step) = step else { break };
        next = step;
    }
    Ok(Penetration {
        depth: depths[0] + depths[1],
        normal: way_out(&planes, at, depths),
        point: seed.point + at,
    })
}

/// The nearest point at which the planes have a sum of at least `level`.
fn nearest_at_level([first, second]: &[Planes; 2], from: V, level: f64, slack: f64) -> Option<V> {
    let mut spaces = [HalfSpace::default(); MOST_PLANES * MOST_PLANES];
    let mut count = 0;
    for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
        let sum = Plane { depth: a.depth + b.depth, gradient: a.gradient + b.gradient };
        let slope = sum.gradient.length();
        if slope > power_of_two(-20) {
            let normal = sum.gradient * (1.0 / slope);
            spaces[count] = HalfSpace { normal, offset: (level - sum.depth) / slope };
            count += 1;
        } else if height(&sum, from) < level {
            return None;
        }
    }
    Some(project(from, spaces[..count].iter().copied(), slack)?.point)
}

/// The way in which the body leaves. It goes by the two most opposed of the planes through the summit, and
/// mostly by that of the piece which the summit is deeper in.
fn way_out([first, second]: &[Planes; 2], at: V, depths: [f64; 2]) -> V {
    let depth = (depths[0] + depths[1]).abs();
    let is_active = |plane: &Plane, side: usize| height(plane, at) - depths[side] <= depth / 16.0;
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let active = pairs.filter(|(a, b)| is_active(a, 0) && is_active(b, 1));
    let opposed = active
        .map(|(a, b)| [a.gradient, b.gradient])
        .min_by(|[a, b], [c, d]| a.dot(*b).total_cmp(&c.dot(*d)));
    let [body, other] = opposed.unwrap_or_default();
    let way = body * depths[0].max(0.0) - other * depths[1].max(0.0);
    if way.length() > depth / 1024.0 { way.normalized() } else { body }
}
