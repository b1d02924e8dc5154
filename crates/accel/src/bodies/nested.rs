//! A piece of one side that lies wholly inside a closed mesh of the other.
//!
//! Where no surfaces touch, one point of each connected piece tells.

use super::Placed;
use super::part::{Against, Obstacle};
use super::search::{Ids, Probe, Reach, Search as BodySearch};
use crate::bvh::layout::Link;
use crate::query::search::{Frame as TreeFrame, Search};
use crate::scene::{
    Filter, InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor, SharedGeometry,
};
use crate::walk::point::PointTest;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::narrow::{Core, Frame, Shape};
use lanecast_scalar::{affine::Affine, measure::Distance};
use lanecast_simd::Simd8;

type V = Vec3<f64>;

const FEW_PIECES: usize = 16;

impl Placed<'_> {
    /// A point of such a piece, for a body that touches no surface.
    pub fn nested_point(&self) -> Option<V> {
        let (body, frame) = (self.body, self.body.frame());
        let mut points = body
            .geometry
            .piece_firsts()
            .map(|index| body.position + any_point(&body.geometry.convex(index, &frame)));
        points.find(|&point| self.is_enclosed(point)).or_else(|| self.enclosed_point())
    }

    fn is_enclosed(&self, point: V) -> bool {
        let mut is_enclosed = false;
        match self.against {
            Against::Scene(scene, filter) if !self.by_brute_force => {
                let mut search = Enclosing { scene, filter, point, is_enclosed };
                scene.visit(self.isa, &mut search);
                is_enclosed = search.is_enclosed;
            }
            all => all.for_each(|own| is_enclosed |= own.encloses(point)),
        }
        is_enclosed
    }

    /// Of the pieces that the body encloses, the point of the one with the lowest ids.
    fn enclosed_point(&self) -> Option<V> {
        let bounds = self.body.geometry.bounds().filter(|_| self.body.geometry.is_mesh())?;
        let mut probe = Enclosed { placed: self, map: self.body.map()?, first: None };
        let around = self.body.frame().cuboid(bounds.min.into(), bounds.max.into());
        self.search(Reach::still(around, 0.0), &mut probe);
        probe.first.map(|own| own.1)
    }
}

fn any_point(shape: &Shape<'_>) -> V {
    shape.support(Vec3::new(1.0, 0.0, 0.0))
}

fn holds(Aabb { min, max }: &Aabb, point: V) -> bool {
    (0..3).all(|i| (f64::from(min[i])..=f64::from(max[i])).contains(&point.to_array()[i]))
}

impl SharedGeometry {
    /// The first primitive of each connected piece. Each solid is a piece.
    fn piece_firsts(&self) -> impl Iterator<Item = u32> {
        let (firsts, solids) = match self.is_mesh() {
            true => (&self.winding.pieces(&self.primitives).firsts[..], 0),
            false => (&[][..], self.convex_count()),
        };
        firsts.iter().copied().chain(0..solids)
    }

    fn starts_piece(&self, index: u32) -> bool {
        !self.is_mesh()
            || self.winding.pieces(&self.primitives).firsts.binary_search(&index).is_ok()
    }

    /// Whether it is a mesh whose closed pieces hold a point.
    fn encloses(&self, point: V) -> bool {
        self.is_mesh()
            && self.bounds().is_some_and(|own| holds(&own, point))
            && self.winding.encloses(&self.primitives, point)
    }
}

impl Obstacle<'_> {
    fn encloses(&self, point: V) -> bool {
        self.geometry.encloses(self.map.map_or(point, |map| map.local_point(point)))
    }
}

/// Looks for an object that encloses a point.
struct Enclosing<'a> {
    scene: &'a SceneTree,
    filter: Filter,
    point: V,
    is_enclosed: bool,
}

impl Enclosing<'_> {
    fn offer(&mut self, id: u32) {
        let object = self.scene.get(id).filter(|own| !self.is_enclosed && self.filter.sees(own));
        self.is_enclosed |= object.is_some_and(|own| Obstacle::of((id, own)).encloses(self.point));
    }
}

impl SceneVisitor for Enclosing<'_> {
    type Test<S: Simd8> = PointTest<S>;

    fn filter(&self) -> Filter {
        self.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> PointTest<S> {
        Distance(self.point).node_test(s, TreeFrame::new(instances.tree.bounds(), None))
    }

    fn bound(&self) -> f32 {
        if self.is_enclosed { f32::NEG_INFINITY } else { Distance::bound(0.0, 1.0) }
    }

    fn visit_planes(&mut self, _: u32, _: &Object) {}

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        if let Some(id) = placed.object {
            return self.offer(id);
        }
        let ((ids, boxes), point) = (placed.geometry.object_bounds(), self.point);
        ids.iter().zip(boxes).filter(|own| holds(own.1, point)).for_each(|own| self.offer(*own.0));
    }
}

/// Looks for pieces that a mesh body encloses.
struct Enclosed<'a> {
    placed: &'a Placed<'a>,
    map: Affine,
    first: Option<(Ids, V)>,
}

impl Probe for Enclosed<'_> {
    fn limit(&self) -> f64 {
        0.0
    }

    fn narrows(&self) -> bool {
        false
    }

    /// A few pieces are quicker to try than to look for.
    fn offer_tree(search: &mut BodySearch<'_, Self>, placed: PlacedTree<'_>) {
        let Placed { against, body, .. } = search.placed;
        match placed.object.and_then(|id| against.get(id)) {
            Some(Obstacle { id, geometry, map, .. })
                if geometry.piece_firsts().nth(FEW_PIECES).is_none() =>
            {
                let frame = Frame::of_object(map, body.position);
                for index in geometry.piece_firsts() {
                    search.probe.offer((id, index), &geometry.convex(index, &frame));
                }
            }
            _ => search.walk_subtree(placed, Link::ROOT),
        }
    }

    fn offer(&mut self, ids: Ids, other: &Shape<'_>) {
        let Placed { against, body, .. } = self.placed;
        if self.first.is_none_or(|own| ids < own.0)
            && !matches!(other.core, Core::Plane { .. })
            && against.get(ids.0).is_some_and(|own| own.geometry.starts_piece(ids.1))
            && body.geometry.encloses(self.map.local_step(any_point(other)))
        {
            self.first = Some((ids, body.position + any_point(other)));
        }
    }
}
