//! The nearest face of one mesh to a point, and which side of the surface the point is on.

use super::side::Side;
use crate::bodies::candidates::{pick, unpack};
use crate::bodies::part::Against;
use crate::distance::{PrunableMeasure, SearchFrame};
use lanecast_bvh::scene::PlacedTree;
use lanecast_bvh::walk::{Child, walk};
use lanecast_core::{INVALID_ID, Triangle, Vec3};
use lanecast_scalar::Kind;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::body::Body;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::measure::Distance;
use lanecast_scalar::real::Real;
use lanecast_simd::{Isa, Kernel, Mask, Simd8, lanes_in, vectorize};

type V = Vec3<f64>;

/// Faces whose squared distances are within this ratio may share their nearest point.
const TIE: f64 = 1.0 + power_of_two(-24);

/// For a face, none if it does not count. Otherwise 1 if its normal leads out, -1 if that leads in, or 0.
pub(super) type Outward<'a> = &'a dyn Fn(u32) -> Option<f64>;

pub(in crate::bodies) struct NearestFace {
    pub face: u32,
    pub distance: f64,
    /// From the face to the point.
    pub offset: V,
    /// Whether the point is behind the faces that meet at the nearest point, if they agree.
    pub is_behind: Option<bool>,
}

struct Search<'a> {
    outward: Outward<'a>,
    /// The least square so far, and the lowest face that has it.
    best: (f64, u32),
    offset: V,
    /// The least square of the faces that have the point behind them, before them, and neither.
    by_side: [f64; 3],
}

impl Search<'_> {
    #[inline]
    fn offer(&mut self, face: u32, offset: V, normal: V) {
        let square = offset.dot(offset);
        let Some(outward) = (square <= self.best.0 * TIE).then(|| (self.outward)(face)).flatten()
        else {
            return;
        };
        let height = outward * normal.dot(offset);
        let is_clear = height * height > power_of_two(-40) * square * normal.dot(normal);
        let least = &mut self.by_side[if is_clear { usize::from(height > 0.0) } else { 2 }];
        *least = least.min(square);
        if (square, face) < self.best {
            (self.best, self.offset) = ((square, face), offset);
        }
    }
}

impl Side<'_> {
    /// The gap from a point to its surface, which is negative in a solid, unless that is over `reach`.
    pub fn gap(&self, point: V, reach: f64) -> Option<f64> {
        match self.object.geometry.is_mesh() {
            true => self.nearest_face(point, reach, &|_| Some(0.0)).map(|found| found.distance),
            false => self.nearest_solid(point, reach).map(|found| found.separation.gap),
        }
    }

    /// Of the faces that count and are within reach.
    pub(super) fn nearest_face(
        &self,
        point: V,
        reach: f64,
        outward: Outward<'_>,
    ) -> Option<NearestFace> {
        let best = ((reach * reach).min(0.5 * f64::MAX), INVALID_ID);
        let mut search =
            Search { outward, best, offset: V::default(), by_side: [f64::INFINITY; 3] };
        let storage = &mut None;
        let tree = match (self.object.tree, self.placed.against) {
            (Some(tree), _) => Some(PlacedTree::alone(tree, self.object.map, self.object.id)),
            (None, Against::Scene(scene)) => scene.shared_tree(self.placed.options.filter, storage),
            (None, Against::One(_)) => None,
        };
        match tree {
            Some(tree) => {
                let isa = self.placed.options.isa.unwrap_or(Isa::PORTABLE);
                vectorize!(isa => |s| self.walk_faces(s, &tree, point, &mut search));
            }
            None => {
                let faces = self.object.geometry.primitives.indices();
                faces.for_each(|face| self.offer_face(face as u32, point, &mut search));
            }
        }
        let Search { best: (square, face), offset, by_side, .. } = search;
        let is_behind = match by_side.map(|least| least <= square * TIE) {
            [behind, before, false] if behind != before => Some(behind),
            _ => None,
        };
        (face != INVALID_ID).then(|| NearestFace {
            face,
            distance: square.sqrt(),
            offset,
            is_behind,
        })
    }

    #[inline(never)]
    fn offer_face(&self, face: u32, point: V, search: &mut Search<'_>) {
        let triangle = self.triangle(face);
        search.offer(
            face,
            triangle.nearest(point).offset,
            (triangle.b - triangle.a).cross(triangle.c - triangle.a),
        );
    }

    #[inline(always)]
    fn walk_faces<S: Simd8>(
        &self,
        s: S,
        placed: &PlacedTree<'_>,
        point: V,
        search: &mut Search<'_>,
    ) {
        // With a map, the frame leaves room for rounding the point.
        let map = placed.map.unwrap_or(&Affine::IDENTITY);
        let frame = SearchFrame::new(placed.geometry.tree.bounds(), Some(map));
        let (measure, tree) = (Distance(self.placed.body.position + point), placed.view());
        let local = measure.localized(frame);
        let mut bound = Distance::bound(search.best.0 * TIE, frame.weighted_stretch);
        walk(
            s,
            tree,
            &measure.node_test(s, frame),
            bound,
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                let face = |lane: usize| {
                    Some(placed.locate(leaf.id(lane))).filter(|ids| ids.0 == self.object.id)
                };
                if leaf.kind() != Kind::Triangles {
                    return bound;
                } else if self.placed.options.isa.is_none() {
                    lanes_in(leaf.used())
                        .filter_map(face)
                        .for_each(|(_, face)| self.offer_face(face, point, search));
                } else if let lanes @ 1.. =
                    leaf.used() & !Distance::ruled_out(s, &local, &leaf, bound)
                {
                    let all = self.frame.triangle(&Triangle::widen_lanes(s, &leaf));
                    let nearest = all.nearest(all.a.x.like3(point));
                    let lanes =
                        lanes & nearest.square().le(all.a.x.like(search.best.0 * TIE * TIE)).bits();
                    if lanes == 0 {
                        return bound;
                    }
                    let (offsets, normals) =
                        (unpack(nearest.offset), unpack((all.b - all.a).cross(all.c - all.a)));
                    for lane in lanes_in(lanes) {
                        if let Some((_, face)) = face(lane) {
                            search.offer(face, pick(&offsets, lane), pick(&normals, lane));
                        }
                    }
                }
                bound = Distance::bound(search.best.0 * TIE, frame.weighted_stretch);
                bound
            },
        );
    }
}
