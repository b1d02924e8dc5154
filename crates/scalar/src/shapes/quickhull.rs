//! The convex hull of any points: Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex
//! Hulls" (1996). Sides are decided exactly, so no input needs a tolerance.

use super::primitive::{Face, Primitive};
use lanecast_core::{Triangle, Vec3};

type Point = [f32; 3];

/// The corners of a hull, in the order of the points, and its triangles, wound outwards. A flat hull
/// has one layer of them, and a segment or a point has one of no area. There must be a point.
pub(super) fn hull(points: &[Point]) -> (Vec<Point>, Vec<[u32; 3]>) {
    let (is_corner, faces) = triangulate(points);
    let corners: Vec<Point> =
        points.iter().zip(is_corner).filter(|own| own.1).map(|own| *own.0).collect();
    // The first pass may use points within an edge or a face. The second also makes the hull of a
    // hull's corners the same hull.
    let faces = if corners.len() == points.len() { faces } else { triangulate(&corners).1 };
    (corners, faces)
}

/// Which points are corners, and the faces.
fn triangulate(points: &[Point]) -> (Vec<bool>, Vec<[u32; 3]>) {
    let point = |i: u32| points[i as usize];
    let greatest = |measure: &dyn Fn(Point) -> f64| {
        let all = (0..).zip(points).map(|(i, &p)| (i, measure(p)));
        all.fold((0, 0.0), |best, own| if own.1 > best.1 { own } else { best })
    };
    let ends = |[low, high]: [u32; 2], i: u32| {
        [if point(i) < point(low) { i } else { low }, if point(i) > point(high) { i } else { high }]
    };
    let [a, b] = (0..points.len() as u32).fold([0, 0], ends);
    let (c, area) = greatest(&|p| face([point(a), point(b), p], p).normal.norm1());
    if area == 0.0 {
        return ((0..points.len() as u32).map(|i| i == a || i == b).collect(), vec![[a, b, b]]);
    }
    let base = [a, b, c].map(point);
    let (d, height) = greatest(&|p| face(base, p).height.abs());
    if height > 0.0 {
        return Polytope::new(points, [a, b, c, d]).finished();
    }

    // A flat hull is the base of a pyramid.
    let (normal, mut apex) = (face(base, base[0]).normal.abs(), base[0]);
    let axis = normal.to_array().iter().position(|&x| x == normal.norm_max()).unwrap_or(0);
    let width = (Vec3::from(base[1]) - base[0].into()).norm_max() as f32;
    let lift = width.max(apex[axis].abs()).min(f32::MAX);
    apex[axis] -= lift.copysign(apex[axis]);
    let (all, top) = ([points, &[apex]].concat(), points.len() as u32);
    let (mut is_corner, mut faces) = Polytope::new(&all, [a, b, c, top]).finished();
    is_corner.pop();
    faces.retain(|face| !face.contains(&top));
    (is_corner, faces)
}

#[inline]
fn face(corners: [Point; 3], point: Point) -> Face {
    Triangle::from(corners)
        .faces(point)
        .next()
        .unwrap_or(Face { normal: Vec3::default(), height: 0.0 })
}

#[derive(Default)]
struct Facet {
    corners: [u32; 3],
    /// Across the edge that starts at each corner.
    neighbours: [usize; 3],
    /// The points above it that no other facet has, the highest first.
    above: Vec<u32>,
    highest: f64,
    is_removed: bool,
}

struct Polytope<'a> {
    points: &'a [Point],
    facets: Vec<Facet>,
    /// For each point of the last horizon, the new facet whose first corner it is.
    starting_at: Vec<usize>,
}

impl<'a> Polytope<'a> {
    fn new(points: &'a [Point], [a, mut b, mut c, d]: [u32; 4]) -> Self {
        let mut polytope = Self { points, facets: Vec::new(), starting_at: vec![0; points.len()] };
        if polytope.height([a, b, c], d) > 0.0 {
            (b, c) = (c, b);
        }
        let facets = [
            ([a, b, c], [1, 2, 3]),
            ([b, a, d], [0, 3, 2]),
            ([c, b, d], [0, 1, 3]),
            ([a, c, d], [0, 2, 1]),
        ];
        polytope.facets = facets
            .map(|(corners, neighbours)| Facet { corners, neighbours, ..Facet::default() })
            .into();
        polytope.assign(0..points.len() as u32, 0);
        let mut next = 0;
        while let Some(facet) = polytope.facets.get(next) {
            if let Some(&apex) = facet.above.first() {
                polytope.add(next, apex);
            }
            next += 1;
        }
        polytope
    }

    #[inline]
    fn height(&self, corners: [u32; 3], point: u32) -> f64 {
        face(corners.map(|i| self.points[i as usize]), self.points[point as usize]).height
    }

    /// Gives each point to one of the facets from `first` on that it is above, if there is any.
    fn assign(&mut self, points: impl Iterator<Item = u32>, first: usize) {
        for point in points {
            let mut heights =
                (first..self.facets.len()).map(|i| (i, self.height(self.facets[i].corners, point)));
            if let Some((i, height)) = heights.find(|own| own.1 > 0.0) {
                let Facet { above, highest, .. } = &mut self.facets[i];
                let last = above.len();
                above.push(point);
                if height > *highest {
                    *highest = height;
                    above.swap(0, last);
                }
            }
        }
    }

    /// Replaces the facets that a point is above, one of which is given, with a cone to that point.
    fn add(&mut self, seen: usize, apex: u32) {
        let (first, mut orphans, mut stack) = (self.facets.len(), Vec::new(), vec![seen]);
        self.facets[seen].is_removed = true;
        while let Some(old) = stack.pop() {
            orphans.append(&mut std::mem::take(&mut self.facets[old].above));
            let Facet { corners, neighbours, .. } = self.facets[old];
            for (edge, other) in neighbours.into_iter().enumerate() {
                if self.facets[other].is_removed {
                } else if self.height(self.facets[other].corners, apex) > 0.0 {
                    self.facets[other].is_removed = true;
                    stack.push(other);
                } else {
                    let (from, to, new) =
                        (corners[edge], corners[(edge + 1) % 3], self.facets.len());
                    let back = self.facets[other].corners.iter().position(|&own| own == to);
                    self.facets[other].neighbours[back.unwrap_or(0)] = new;
                    self.starting_at[from as usize] = new;
                    let (corners, neighbours) = ([from, to, apex], [other; 3]);
                    self.facets.push(Facet { corners, neighbours, ..Facet::default() });
                }
            }
        }
        for new in first..self.facets.len() {
            let next = self.starting_at[self.facets[new].corners[1] as usize];
            (self.facets[new].neighbours[1], self.facets[next].neighbours[2]) = (next, new);
        }
        self.assign(orphans.into_iter().filter(|&own| own != apex), first);
    }

    /// A corner has at least three edges whose facets are not in one plane.
    fn finished(&self) -> (Vec<bool>, Vec<[u32; 3]>) {
        let kept = || self.facets.iter().filter(|facet| !facet.is_removed);
        let mut creases = vec![0u32; self.points.len()];
        for facet in kept() {
            for (corner, other) in facet.corners.into_iter().zip(facet.neighbours) {
                let mut far = self.facets[other]
                    .corners
                    .into_iter()
                    .filter(|own| !facet.corners.contains(own));
                creases[corner as usize] +=
                    u32::from(far.any(|own| self.height(facet.corners, own) != 0.0));
            }
        }
        (creases.iter().map(|&count| count >= 3).collect(), kept().map(|own| own.corners).collect())
    }
}
