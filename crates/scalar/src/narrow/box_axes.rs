//! Whether a box and another shape are within reach, by separating axes, in all but the close cases.
//!
//! The test is made in the frame where the box is a cube from -1 to 1, so it also suits a sheared one.

use super::frame::{AXES, Basis};
use super::shape::{Core, Shape};
use crate::affine::Axes;
use crate::exact::power_of_two;
use crate::real::Real;
use crate::triangle::TriangleBody;
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// A case is close if growing or shrinking the cube by this would change it.
const CLOSE: f64 = power_of_two(-8);
/// With numbers up to this in the cube's frame, rounding is far less than that.
const LARGEST: f64 = power_of_two(14);
/// A box whose volume is a smaller share of that of its edges is too sheared.
const LEAST_VOLUME: f64 = power_of_two(-8);

/// None if neither is a box, or if the case is close. Neither may be a plane.
#[inline]
pub(super) fn are_within(first: &Shape<'_>, second: &Shape<'_>, reach: f64) -> Option<bool> {
    let (own, other) = match (&first.core, &second.core) {
        (Core::Box(own), _) => (own, second),
        (_, Core::Box(own)) => (own, first),
        _ => return None,
    };
    let (volume, edges) = Axes(own.axes).determinant();
    let rows = Axes(own.axes).inverse(volume);
    let local = |step: V| Vec3::new(rows[0].dot(step), rows[1].dot(step), rows[2].dot(step));
    let scales = Vec3::new(rows[0].norm1(), rows[1].norm1(), rows[2].norm1());
    let is_sound = LEAST_VOLUME * edges < volume.abs()
        && scales.norm1() * (own.center.norm1() + other.size()) < LARGEST;
    if !is_sound {
        return None;
    }
    let reach = reach + first.radius + second.radius;
    let outer = scales.map(|scale| 1.0 + CLOSE + scale * reach);

    if let Core::Triangle(TriangleBody { a, b, c }) = other.core {
        let [a, b, c] = [local(a - own.center), local(b - own.center), local(c - own.center)];
        return test(
            [b - a, c - b, a - c],
            outer,
            #[inline(always)]
            |axis| {
                let [a, b, c] = [axis.dot(a), axis.dot(b), axis.dot(c)];
                a.lesser(b).lesser(c).greater(-a.greater(b).greater(c))
            },
        );
    }
    let Basis { center, axes: [x, y, z] } = other.enclosure();
    let (center, [x, y, z]) = (local(center - own.center), [local(x), local(y), local(z)]);
    let fills_box = matches!(other.core, Core::Point(_) | Core::Segment(_) | Core::Box(_));
    let outside = center.map(|x| x - x.greater(CLOSE - 1.0).lesser(1.0 - CLOSE));
    let outside = Axes(own.axes).step(outside);
    if fills_box && outside.dot(outside) <= (reach * (1.0 - CLOSE)).powi(2) {
        return Some(true);
    }
    let found = test(
        [x, y, z],
        outer,
        #[inline(always)]
        |axis| axis.dot(center).abs() - (axis.dot(x).abs() + axis.dot(y).abs() + axis.dot(z).abs()),
    );
    found.filter(|&meets| fills_box || !meets)
}

/// For a shape with these edges. `gap` says how far it is from the origin, along an axis or against it.
#[inline(always)]
fn test([a, b, c]: [V; 3], outer: V, gap: impl Fn(V) -> f64) -> Option<bool> {
    let (is_clear, mut meets) = try_axes(AXES, outer, &gap);
    if is_clear {
        return Some(false);
    }
    let mut is_clear = false;
    for axes in [[a.cross(b), b.cross(c), c.cross(a)], across(a), across(b), across(c)] {
        let own = try_axes(axes, outer, &gap);
        (is_clear, meets) = (is_clear | own.0, meets & own.1);
    }
    (is_clear != meets).then_some(meets)
}

/// The axes across an edge and each edge of the cube.
#[inline(always)]
fn across(Vec3 { x, y, z }: V) -> [V; 3] {
    [Vec3::new(0.0, -z, y), Vec3::new(z, 0.0, -x), Vec3::new(-y, x, 0.0)]
}

/// Whether one of them parts the shape from the grown cube, and whether none parts it from the shrunk one.
#[inline(always)]
fn try_axes(axes: [V; 3], outer: V, gap: &impl Fn(V) -> f64) -> (bool, bool) {
    let (mut is_clear, mut meets) = (false, true);
    for axis in axes {
        let gap = gap(axis);
        is_clear |= axis.abs().dot(outer) < gap;
        meets &= gap <= axis.norm1() * (1.0 - CLOSE);
    }
    (is_clear, meets)
}
