//! The separation of two triangles. Whether they touch is exact, and they have no depth.

use super::pair::{Separation, Want};
pub use super::segment::Closest;
use super::segment::Segment;
use crate::{exact::power_of_two, intersection::touch, real::Real, triangle::TriangleBody};
use lanecast_core::Vec3;

type Triangle = TriangleBody<f64>;

/// The least `f32`, so that a gap is never reported as none.
pub const LEAST_GAP: f64 = power_of_two(-149);

/// None if they do not touch and no gap is within `reach`.
pub(super) fn separation(
    first: &Triangle,
    second: &Triangle,
    reach: f64,
    want: Want,
) -> Option<Separation> {
    touching(first, second, want)
        .or_else(|| (reach > LEAST_GAP).then(|| apart(&closest(first, second))))
}

/// That of triangles which touch. It has no normal.
#[inline]
pub fn touching(first: &Triangle, second: &Triangle, want: Want) -> Option<Separation> {
    touch(&first.corners(), &second.corners()).then(|| {
        let point = if want == Want::Flag { Vec3::default() } else { common_point(first, second) };
        Separation { gap: 0.0, normal: Vec3::default(), point }
    })
}

/// That of triangles which do not touch, from their nearest points.
#[inline]
pub fn apart(closest: &Closest<f64>) -> Separation {
    let distance = closest.square().sqrt();
    let normal = closest.offset.map(|x| if distance > 0.0 { x / distance } else { 0.0 });
    Separation { gap: distance.max(LEAST_GAP), normal, point: closest.point }
}

/// The nearest points of triangles that do not touch: on an edge of each, or a corner and a face.
#[inline(always)]
pub fn closest<T: Real>(first: &TriangleBody<T>, second: &TriangleBody<T>) -> Closest<T> {
    let far = first.a.x.like(f64::INFINITY);
    let mut best = Closest { point: second.a, offset: Vec3::new(far, far, far) };
    for [from, to] in first.edges() {
        best = best.nearer(Segment::new(from, to - from).closest_on_border(second));
    }
    let (own, other) = (first.normal(), second.normal());
    for [corner, _] in first.edges() {
        best = best.nearer(Closest::on_face(second, other, corner, best));
    }
    best = best.flipped();
    for [corner, _] in second.edges() {
        best = best.nearer(Closest::on_face(first, own, corner, best));
    }
    best.flipped()
}

/// The length of the shortest move that parts triangles which touch.
pub(super) fn depth(first: &Triangle, second: &Triangle) -> f64 {
    let ways = |face: &Triangle| face.edges().map(|[from, to]| to - from);
    let across = ways(first).into_iter().flat_map(|a| ways(second).map(|b| a.cross(b)));
    let axes =
        across.chain([first.normal().0, second.normal().0]).filter(|axis| axis.norm1() > 0.0);
    let overlap = |axis: Vec3<f64>| (first.extent(axis) + second.extent(-axis)) / axis.length();
    axes.map(|axis| overlap(axis).min(overlap(-axis))).reduce(f64::min).unwrap_or(0.0).max(0.0)
}

/// Where an edge of one meets the other, to rounding.
fn common_point(first: &Triangle, second: &Triangle) -> Vec3<f64> {
    for (edges, face) in [(first, second), (second, first)] {
        let normal = face.normal();
        for [from, to] in edges.edges() {
            let (start, end) = (normal.0.dot(from - face.a), normal.0.dot(to - face.a));
            if start * end < 0.0 {
                let point = from + (to - from) * (start / (start - end));
                let outside = Closest { point, offset: Vec3::new(f64::INFINITY, 0.0, 0.0) };
                if Closest::on_face(face, normal, point, outside).square() < f64::INFINITY {
                    return point;
                }
            }
        }
    }
    let nearest_edge = |edges: &Triangle, face| {
        let [a, b, c] = edges.edges().map(|[from, to]| Segment::new(from, to - from).closest(face));
        a.nearer(b).nearer(c)
    };
    nearest_edge(first, second).nearer(nearest_edge(second, first)).point
}

impl Triangle {
    /// The same in every lane.
    #[inline(always)]
    pub fn like<T: Real>(&self, like: T) -> TriangleBody<T> {
        TriangleBody { a: like.like3(self.a), b: like.like3(self.b), c: like.like3(self.c) }
    }
}

impl<T: Copy> TriangleBody<T> {
    #[inline(always)]
    fn corners(&self) -> [Vec3<T>; 3] {
        [self.a, self.b, self.c]
    }

    #[inline(always)]
    fn edges(&self) -> [[Vec3<T>; 2]; 3] {
        [[self.a, self.b], [self.b, self.c], [self.c, self.a]]
    }
}
