//! The separation of any two convex shapes.

use super::box_axes::are_within;
use super::epa::shortest_exit;
use super::gjk::Difference;
use super::segment::Rod;
use super::shape::{Core, Shape};
use super::triangles;
use crate::exact::power_of_two;
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// A gap or a depth under this share of the shapes' size may be rounding, and counts as touching.
pub const TOUCHING: f64 = power_of_two(-44);

/// All that [`Want::Flag`] needs to know of shapes that are within reach.
const WITHIN: Separation = {
    let zero = Vec3 { x: 0.0, y: 0.0, z: 0.0 };
    Separation { gap: 0.0, normal: zero, point: zero }
};

/// How much a caller needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// Only whether the gap is within its reach. If so, the one that it gets may be any within that.
    Flag,
    /// The distance. Shapes that overlap have a gap of zero and a point in common, and may have no normal.
    Distance,
    /// The distance, or the depth.
    Depth,
}

/// How two shapes stand to each other.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// The distance, or minus the depth.
    pub gap: f64,
    /// The unit direction in which the first gets away soonest.
    pub normal: V,
    /// The nearest or deepest point of the second. That of the first is `gap` along the normal.
    pub point: V,
}

impl Separation {
    /// With the two shapes exchanged.
    #[inline]
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, point: self.point + self.normal * self.gap, ..self }
    }

    /// From that of the cores.
    #[inline(always)]
    pub(super) fn with_radii(self, first: f64, second: f64, size: f64, want: Want) -> Self {
        let gap = self.gap - (first + second);
        let gap = if gap.abs() <= TOUCHING * size { 0.0 } else { gap };
        let (gap, lift) = match want {
            Want::Depth => (gap, second),
            _ => (gap.max(0.0), second.min(self.gap.max(0.0))),
        };
        Self { gap, point: self.point + self.normal * lift, ..self }
    }
}

/// The distance or depth of two shapes, of which the first is not a plane.
pub fn separation(first: &Shape<'_>, second: &Shape<'_>) -> Separation {
    let far =
        Separation { gap: f64::INFINITY, normal: Vec3::new(1.0, 0.0, 0.0), point: V::default() };
    measure(first, second, f64::INFINITY, Want::Depth).unwrap_or(far)
}

/// The same, or perhaps none if the gap is over `reach`.
#[inline]
pub fn measure(
    first: &Shape<'_>,
    second: &Shape<'_>,
    reach: f64,
    want: Want,
) -> Option<Separation> {
    match (&second.core, Rod::new(first)) {
        (Core::Triangle(triangle), Some(rod)) => {
            Some(rod.separation(triangle, &rod.closest(V::default(), triangle), want))
        }
        (&Core::Plane { point, normal }, _) => Some(from_plane(first, point, normal, want)),
        _ => match (&first.core, &second.core) {
            (Core::Triangle(own), Core::Triangle(other)) => {
                triangles::separation(own, other, reach, want)
            }
            // A mesh is searched from the other shape, whichever is the body.
            (Core::Triangle(_), _) => measure(second, first, reach, want).map(Separation::flipped),
            _ => match (want == Want::Flag).then(|| clear_case(first, second, reach)).flatten() {
                Some(is_within) => is_within.then_some(WITHIN),
                None => by_iteration(first, second, reach, want),
            },
        },
    }
}

/// Whether two shapes are within reach, if a closed form can tell.
#[inline(always)]
fn clear_case(first: &Shape<'_>, second: &Shape<'_>, reach: f64) -> Option<bool> {
    match (&first.core, &second.core) {
        (Core::Point(_) | Core::Segment(_), Core::Point(_) | Core::Segment(_)) => {
            Rod::new(first)?.is_within(&Rod::new(second)?, reach)
        }
        _ => are_within(first, second, reach),
    }
}

/// A plane is a surface, so a shape that crosses it leaves by the nearer side.
fn from_plane(shape: &Shape<'_>, origin: V, normal: V, want: Want) -> Separation {
    let (low, high) = (shape.support(-normal), shape.support(normal));
    let (below, above) = (normal.dot(low - origin), normal.dot(high - origin));
    let (gap, normal, lowest) =
        if below >= -above { (below, normal, low) } else { (-above, -normal, high) };
    let point = match want {
        Want::Distance if gap < 0.0 => low + (high - low) * (below / (below - above)),
        _ => lowest - normal * gap,
    };
    Separation { gap, normal, point }.with_radii(
        shape.radius,
        0.0,
        shape.size() + origin.norm1(),
        want,
    )
}

pub(super) fn by_iteration(
    first: &Shape<'_>,
    second: &Shape<'_>,
    reach: f64,
    want: Want,
) -> Option<Separation> {
    let (size, radii) = (first.size() + second.size(), first.radius + second.radius);
    // The power of two that brings the size to between 1 and 2.
    let unit = f64::from_bits(size.max(f64::MIN_POSITIVE).to_bits() & f64::INFINITY.to_bits());
    let difference = Difference { first, second, scale: 1.0 / unit };
    let near = if want == Want::Flag { (reach + radii) * (1.0 - power_of_two(-20)) } else { 0.0 };
    let guess = first.enclosure().center - second.enclosure().center;
    let simplex = difference.nearest(guess, near, reach + radii)?;
    let distance = simplex.nearest.length();
    let cores = if want == Want::Flag {
        let gap = if distance > TOUCHING { distance * unit } else { 0.0 };
        Separation { gap, normal: V::default(), point: V::default() }
    } else if distance > TOUCHING {
        let normal = simplex.nearest.map(|x| x / distance);
        Separation { gap: distance * unit, normal, point: simplex.source() }
    } else if want == Want::Distance {
        Separation { gap: 0.0, normal: V::default(), point: simplex.source() }
    } else {
        let exit = shortest_exit(&difference, &simplex);
        let (depth, normal) = (exit.depth.max(0.0) * unit, -exit.direction);
        // Once they are parted, they touch at the deepest points.
        let touching = || {
            let parted = Difference { first: &first.moved(normal * depth), ..difference };
            parted.nearest(normal * unit, 0.0, f64::INFINITY).unwrap_or(simplex).source()
        };
        Separation { gap: -depth, normal, point: exit.source.unwrap_or_else(touching) }
    };
    Some(cores.with_radii(first.radius, second.radius, size, want))
}
