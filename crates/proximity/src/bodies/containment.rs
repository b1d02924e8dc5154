//! Whether a body's surface lies on another object's, and whether the body lies wholly in that.

use super::connected_part::ConnectedPart;
use super::nested::{Nested, each_solid_at, piece_firsts};
use super::part::{convex_count, convex_indices};
use super::penetration::{Meeting, Primitives, Seed, Side};
use lanecast_core::{Error, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::narrow::{Core, Shape, separation};
use lanecast_scalar::triangle::TriangleBody;

type V = Vec3<f64>;

/// A point of so many of the body's primitives is first tried against the other's box.
const FIRST_TRIES: u32 = 8;

impl Meeting<'_> {
    /// Whether the body's surface is within the tolerance of the other's.
    pub fn lies_on(&self) -> bool {
        let is_on = |point: V| {
            self.sides[1].gap(point, self.allowed).is_some_and(|gap| gap >= -self.allowed)
        };
        self.may_fit(self.allowed) && self.shapes().all(|shape| points(&shape).all(is_on))
    }

    /// Whether all of the body is in the other, or on its surface.
    pub fn lies_in(&self) -> Result<bool, Error> {
        let other = &self.sides[1];
        if !self.may_fit(self.rounding) || self.sticks_out()? {
            return Ok(false);
        } else if !other.object.geometry.is_mesh() {
            return Ok(self.shapes().all(|shape| self.is_in_a_solid(&shape)));
        }
        let are_in = |shape: Shape<'_>, most: usize| {
            lanecast_dispatch::interrupt::check()?;
            for point in points(&shape).take(most) {
                if other.gap(point, self.rounding).is_none() && !holds(other, point)? {
                    return Ok(false);
                }
            }
            Ok::<_, Error>(true)
        };
        // Where no surfaces touch, one point of each piece tells.
        for first in piece_firsts(self.sides[0].object.geometry)? {
            if !are_in(self.sides[0].shape(first), 1)? {
                return Ok(false);
            }
        }
        let touching = self.touching()?;
        if self.is_entered(&touching)? {
            return Ok(false);
        }
        for shape in self.shapes().take_while(|_| !touching.is_empty()) {
            if !are_in(shape, usize::MAX)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn shapes(&self) -> impl Iterator<Item = Shape<'_>> {
        convex_indices(self.sides[0].object.geometry).map(|index| self.sides[0].shape(index))
    }

    /// Whether the body's hull passes the other's, along the line between them or across it.
    fn sticks_out(&self) -> Result<bool, Error> {
        let hull = |side: usize| {
            let part = ConnectedPart::whole(self.sides[side].object.geometry)?;
            part.map_or(Ok(None), |part| self.sides[side].field_of(part).hull())
        };
        let (Some((body, _)), Some((other, _))) = (hull(0)?, hull(1)?) else { return Ok(false) };
        let [own, around] = [body.enclosure(), other.enclosure()];
        let ways = [own.center - around.center]
            .into_iter()
            .chain(own.axes.into_iter().flat_map(|axis| [axis, -axis]));
        let mut ways = ways.filter(|way| way.length().is_normal()).map(V::normalized);
        Ok(ways.any(|way| body.extent(way) > other.extent(way) + 2.0 * self.rounding))
    }

    /// Whether a few points of the body are within reach of the other's box.
    fn may_fit(&self, reach: f64) -> bool {
        let [body, other] = &self.sides;
        let Some(bounds) = other.object.geometry.bounds() else { return false };
        let count = convex_count(body.object.geometry);
        let tried = (0..count).step_by(count.div_ceil(FIRST_TRIES).max(1) as usize);
        let reach = reach * other.object.map.map_or(1.0, Affine::local_stretch);
        tried.filter(|&index| !body.object.geometry.primitives.is_hole(index as usize)).all(
            |index| {
                let point = other.local(body.shape(index).support(V::new(1.0, 0.0, 0.0)));
                let gaps = [V::from(bounds.min) - point, point - bounds.max.into()];
                gaps.iter().all(|gap| gap.x.max(gap.y).max(gap.z) <= reach)
            },
        )
    }

    /// Whether one solid of the other holds all of a convex shape.
    fn is_in_a_solid(&self, shape: &Shape<'_>) -> bool {
        let center = shape.enclosure().center;
        let inner = if let Core::Triangle(face) = &shape.core {
            middle(face)
        } else {
            shape.support(V::new(1.0, 0.0, 0.0))
        };
        let Some(holder) = self.sides[1].nearest_solid(inner, self.rounding) else {
            return false;
        };
        let holder = self.sides[1].shape(holder.ids.primitive);
        let from = |point: V| separation(&Core::Point(point).into(), &holder);
        // A round shape may stick out between its points, towards the surface that they are nearest to.
        let is_held = |point: V| from(point).gap <= self.rounding;
        let mut nearest =
            points(shape).chain([center]).map(|point| farthest(shape, from(point).normal));
        points(shape).all(is_held) && nearest.all(is_held)
    }

    /// Whether the surface of the other, which is a mesh, passes inside the body.
    fn is_entered(&self, touching: &[Primitives]) -> Result<bool, Error> {
        let [body, other] = &self.sides;
        let is_deep =
            |point: V| Ok(holds(body, point)? && body.gap(point, self.rounding).is_none());
        for &pair @ [own, face] in touching {
            let seed = Seed::of_pair(&[body.field(own)?, other.field(face)?], pair, self.rounding);
            if seed.is_some_and(|seed| seed.through > self.rounding)
                || is_deep(middle(&other.triangle(face)))?
            {
                return Ok(true);
            }
        }
        // A cavity need not touch the body that is around it.
        let mut is_entered = false;
        self.placed.each_holding(&mut |Nested { point, .. }| {
            is_entered = is_deep(point - self.placed.body.position)?;
            Ok(!is_entered)
        })?;
        Ok(is_entered)
    }
}

/// Whether a closed piece of a mesh holds a point.
fn holds(side: &Side<'_>, point: V) -> Result<bool, Error> {
    let geometry = side.object.geometry;
    match ConnectedPart::whole(geometry)? {
        Some(part) if part.is_closed_mesh() => side.field_of(part).holds(point),
        _ => each_solid_at(geometry, side.local(point), |_| Ok(false)).map(|goes_on| !goes_on),
    }
}

fn middle(&TriangleBody { a, b, c }: &TriangleBody<f64>) -> V {
    (a + b + c) * (1.0 / 3.0)
}

/// Of a unit direction.
fn farthest(shape: &Shape<'_>, direction: V) -> V {
    shape.support(direction) + direction * shape.radius
}

/// A triangle's middle and corners, or a solid's farthest points in 26 directions.
fn points(shape: &Shape<'_>) -> impl Iterator<Item = V> {
    let count = if let Core::Triangle(_) = shape.core { 4 } else { 26 };
    (0..count).map(move |index: usize| match shape.core {
        Core::Triangle(face) => [middle(&face), face.a, face.b, face.c][index],
        _ => farthest(shape, super::escape::towards_cube(index + 1).normalized()),
    })
}
