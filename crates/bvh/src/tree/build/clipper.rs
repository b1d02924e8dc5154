//! The boxes around the pieces that a spatial split cuts from a primitive.

use super::bounds::Item;
use crate::tree::objects::Objects;
use lanecast_scalar::Primitives;
use lanecast_simd::{Floats, Lanes, Mask, Simd8};

/// A point on an edge is off by at most 11 roundings of the triangle's largest coordinate, and a
/// point that is 8 more from a triangle still counts as on it.
const PADDING: f32 = 10.0 * f32::EPSILON;

/// Bounds the part of an item between two planes across one axis.
pub(super) struct Clipper<S: Simd8> {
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
pub(super) struct Section<S: Simd8> {
    plane: f32,
    bounds: S::F,
}

impl<S: Simd8> Clipper<S> {
    #[inline(always)]
    pub fn new(s: S, objects: &Objects, item: &Item, axis: usize) -> Self {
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
    pub fn section(&self, s: S, plane: f32) -> Section<S> {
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
    pub fn between(&self, s: S, low: &Section<S>, high: &Section<S>) -> S::F {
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
