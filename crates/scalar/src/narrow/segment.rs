//! A sphere or a capsule against a triangle, in closed form. The distance has no branches, so one
//! text serves a single triangle and lanes of them.

use super::pair::{Separation, TOUCHING, Want};
use super::shape::{Core, Shape, triangle_size};
use crate::exact::power_of_two;
use crate::real::{Real, perpendicular, saturate};
use crate::{body::Body, triangle::TriangleBody};
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// A sphere or a capsule.
#[derive(Clone, Copy, Debug)]
pub struct Rod {
    start: V,
    /// None for a sphere.
    edge: Option<V>,
    /// Its radius.
    pub radius: f64,
    size: f64,
}

/// The nearest points of a rod's segment and a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Closest<T> {
    /// That of the triangle.
    pub point: Vec3<T>,
    /// The step from there to the other.
    pub offset: Vec3<T>,
}

impl<T: Real> Closest<T> {
    /// The squared distance.
    #[inline(always)]
    pub fn square(&self) -> T {
        self.offset.dot(self.offset)
    }

    #[inline(always)]
    fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        Self {
            point: T::select3(mask, yes.point, no.point),
            offset: T::select3(mask, yes.offset, no.offset),
        }
    }

    #[inline(always)]
    pub(super) fn nearer(self, other: Self) -> Self {
        Self::select(other.square().lt(self.square()), other, self)
    }

    /// Seen from the other side.
    #[inline(always)]
    pub(super) fn flipped(self) -> Self {
        Self { point: self.point + self.offset, offset: -self.offset }
    }

    /// The foot of the perpendicular from a point to a triangle, or `otherwise` if that is outside it.
    #[inline(always)]
    pub(super) fn on_face(
        &TriangleBody { a, b, c }: &TriangleBody<T>,
        (normal, square): (Vec3<T>, T),
        point: Vec3<T>,
        otherwise: Self,
    ) -> Self {
        let (zero, one) = (square.like(0.0), square.like(1.0));
        let (scale, turned) = (one / square, normal.cross(point - a));
        let (u, v) = ((c - a).dot(turned) * scale, (a - b).dot(turned) * scale);
        let offset = normal * (normal.dot(point - a) * scale);
        let is_over = zero.le(u) & zero.le(v) & (u + v).le(one);
        Self::select(is_over, Self { point: point - offset, offset }, otherwise)
    }
}

impl Rod {
    /// None for any other shape.
    #[inline]
    pub fn new(shape: &Shape<'_>) -> Option<Self> {
        let (start, edge) = match shape.core {
            Core::Point(point) => (point, None),
            Core::Segment([a, b]) => (a, Some(b - a)),
            _ => return None,
        };
        Some(Self { start, edge, radius: shape.radius, size: shape.size() })
    }

    /// The size of the numbers in a test against a triangle.
    #[inline(always)]
    pub fn size_with<T: Real>(&self, triangle: &TriangleBody<T>) -> T {
        triangle.a.x.like(self.size) + triangle_size(triangle)
    }

    /// The nearest points, once it has moved by a step.
    #[inline(always)]
    pub fn closest<T: Real>(&self, step: Vec3<T>, triangle: &TriangleBody<T>) -> Closest<T> {
        let (start, like) = (step.x.like3(self.start) + step, step.x);
        let Some(edge) = self.edge else {
            let offset = triangle.nearest(start).offset;
            return Closest { point: start - offset, offset };
        };
        Segment { start, edge: like.like3(edge), per_square: like.like(1.0 / edge.dot(edge)) }
            .closest(triangle)
    }

    /// Whether another is within reach, unless the case is close.
    #[inline]
    pub(super) fn is_within(&self, other: &Self, reach: f64) -> Option<bool> {
        let from_edge =
            |apart: V, edge: V| apart - edge * saturate(apart.dot(edge) / edge.dot(edge));
        let offset = match (self.edge, other.edge) {
            (None, None) => self.start - other.start,
            (None, Some(edge)) => from_edge(self.start - other.start, edge),
            (Some(edge), None) => from_edge(other.start - self.start, edge),
            (Some(own), Some(edge)) => {
                Segment::new(self.start, own)
                    .closest_on_edge(other.start, other.start + edge)
                    .offset
            }
        };
        let excess = offset.length() - (self.radius + other.radius + reach);
        (excess.abs() > (self.size + other.size) * power_of_two(-20)).then_some(excess < 0.0)
    }

    /// The separation, from the nearest points where it stands.
    #[inline]
    pub fn separation(
        &self,
        triangle: &TriangleBody<f64>,
        closest: &Closest<f64>,
        want: Want,
    ) -> Separation {
        let (distance, size) = (closest.square().sqrt(), self.size_with(triangle));
        let cores = if distance > TOUCHING * size {
            Separation {
                gap: distance,
                normal: closest.offset.map(|x| x / distance),
                point: closest.point,
            }
        } else if want == Want::Depth {
            self.pierced(triangle)
        } else {
            Separation { gap: 0.0, normal: V::default(), point: closest.point }
        };
        cores.with_radii(self.radius, 0.0, size, want)
    }

    /// Their difference is a prism, whose faces lie across the normal and across each pair of edges.
    fn pierced(&self, triangle: &TriangleBody<f64>) -> Separation {
        let (TriangleBody { a, b, c }, edge) = (*triangle, self.edge.unwrap_or_default());
        let edges = [b - a, c - b, a - c];
        // Whatever is left of a triangle and a segment that lie in one line.
        let longest = edges
            .into_iter()
            .fold(edge, |all, own| if own.norm1() > all.norm1() { own } else { all });
        let [x, y, z] = edges.map(|own| edge.cross(own));
        let (mut depth, mut normal) = (f64::INFINITY, V::default());
        for axis in [edges[0].cross(edges[1]), x, y, z, perpendicular(longest)] {
            let length = axis.length();
            let axis = axis.map(|own| own / length);
            for axis in [axis, -axis] {
                let own = triangle.extent(axis) - self.start.dot(axis) - edge.dot(axis).min(0.0);
                if own < depth {
                    (depth, normal) = (own, axis);
                }
            }
        }
        let depth = depth.max(0.0);
        Separation { gap: -depth, normal, point: self.closest(normal * depth, triangle).point }
    }
}

pub(super) struct Segment<T> {
    start: Vec3<T>,
    edge: Vec3<T>,
    /// The inverse of its squared length.
    per_square: T,
}

impl<T: Real> Segment<T> {
    #[inline(always)]
    pub fn new(start: Vec3<T>, edge: Vec3<T>) -> Self {
        Self { start, edge, per_square: edge.x.like(1.0) / edge.dot(edge) }
    }

    /// If its point that is nearest to the plane lies over the face, no other is nearer.
    #[inline(always)]
    pub fn closest(&self, triangle: &TriangleBody<T>) -> Closest<T> {
        let (normal, square) = triangle.normal();
        let along = saturate(normal.dot(triangle.a - self.start) / normal.dot(self.edge));
        let (lowest, on_border) =
            (self.start + self.edge * along, self.closest_on_border(triangle));
        Closest::on_face(triangle, (normal, square), lowest, on_border)
    }

    #[inline(always)]
    pub fn closest_on_border(&self, &TriangleBody { a, b, c }: &TriangleBody<T>) -> Closest<T> {
        self.closest_on_edge(a, b)
            .nearer(self.closest_on_edge(b, c))
            .nearer(self.closest_on_edge(c, a))
    }

    /// The nearest points of the two lines, each held to its segment in turn. Parallel lines give a
    /// NaN, which drops out.
    #[inline(always)]
    fn closest_on_edge(&self, from: Vec3<T>, to: Vec3<T>) -> Closest<T> {
        let (apart, other) = (self.start - from, to - from);
        let across = self.edge.cross(other);
        let own = saturate(other.cross(apart).dot(across) / across.dot(across));
        let along = other * saturate((apart + self.edge * own).dot(other) / other.dot(other));
        let own = saturate((along - apart).dot(self.edge) * self.per_square);
        Closest { point: from + along, offset: apart - along + self.edge * own }
    }
}
