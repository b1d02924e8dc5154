//! A piece of one side that lies wholly inside a closed mesh of the other.
//!
//! Where no surfaces touch, one point of each connected piece tells.

use super::Placed;
use super::candidates::{CandidateSearch, CandidateVisitor, Ids, SearchVolume};
use super::part::{Against, Obstacle, convex, convex_count};
use crate::distance::{PrunableMeasure, SearchFrame};
use crate::pieces::{BoxTree, pieces_of};
use lanecast_bvh::boxes::holds;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use lanecast_bvh::tree::Link;
use lanecast_bvh::walk::PointTest;
use lanecast_core::{Aabb, Error, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::measure::Distance;
use lanecast_scalar::narrow::{Core, Frame, Shape};
use lanecast_simd::Simd8;
use std::cell::Cell;

type V = Vec3<f64>;

const FEW_PIECES: usize = 16;

/// A piece of one side that a closed piece of the other holds.
#[derive(Clone, Copy)]
pub(super) struct Nested {
    /// The object, and the first primitive of its piece.
    pub ids: Ids,
    /// The first primitive of the body's piece.
    pub body_primitive: u32,
    /// A point of the piece that is held.
    pub point: V,
}

/// Receives a nested piece, and returns whether more are wanted.
pub(super) type Found<'a> = &'a mut dyn FnMut(Nested) -> Result<bool, Error>;

impl Placed<'_> {
    /// A point of such a piece, for a body that touches no surface. The body's own come first.
    pub fn nested_point(&self) -> Result<Option<V>, Error> {
        Ok(self.nested()?.map(|nested| nested.point))
    }

    /// That piece, and the one that holds it.
    pub(super) fn nested(&self) -> Result<Option<Nested>, Error> {
        let mut first: Option<Nested> = None;
        self.each_held(&mut |found| {
            first = Some(found);
            Ok(false)
        })?;
        if first.is_none() {
            self.each_holding(&mut |found| {
                first = first.filter(|earlier| earlier.ids <= found.ids).or(Some(found));
                Ok(true)
            })?;
        }
        Ok(first)
    }

    /// Finds the pieces of the body that have a point inside the scene, in their order.
    pub(super) fn each_held(&self, found: Found<'_>) -> Result<(), Error> {
        let (body, frame) = (self.body, self.body.frame());
        for body_primitive in piece_firsts(body.geometry)? {
            let point = body.position + any_point(&convex(body.geometry, body_primitive, &frame));
            if !self.each_holder(point, &mut |ids| found(Nested { ids, body_primitive, point }))? {
                break;
            }
        }
        Ok(())
    }

    /// Finds the scene's pieces that hold a point, until `found` wants no more. Returns whether it does.
    fn each_holder(
        &self,
        point: V,
        found: &mut dyn FnMut(Ids) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let mut wants_more = Ok(true);
        let mut offer = |obstacle: Obstacle<'_>| {
            if wants_more == Ok(true) {
                let local = obstacle.map.map_or(point, |map| map.local_point(point));
                wants_more =
                    each_solid_at(obstacle.geometry, local, |first| found((obstacle.id, first)));
            }
            wants_more == Ok(true)
        };
        match self.against {
            Against::Scene(scene) => {
                let WalkOptions { isa, filter } = self.options;
                let (offer, shared) = (&mut offer, shared_meshes(scene)?);
                let mut enclosing =
                    Enclosing { scene, shared, filter, point, offer, is_done: false };
                scene.visit(isa, &mut enclosing);
            }
            Against::One(obstacle) => _ = offer(obstacle),
        }
        wants_more
    }

    /// Finds the pieces of the scene that have a point inside the body, in no order.
    pub(super) fn each_holding(&self, found: Found<'_>) -> Result<(), Error> {
        let bounds = self.body.geometry.bounds().filter(|_| self.body.geometry.is_mesh());
        let (Some(bounds), Some(map)) = (bounds, self.body.map()) else { return Ok(()) };
        let mut probe = Enclosed { placed: self, map, found, wants_more: Ok(true) };
        let around = self.body.frame().cuboid(bounds.min.into(), bounds.max.into());
        self.search(SearchVolume::still(around, 0.0), &mut probe);
        probe.wants_more.map(drop)
    }
}

pub(super) fn any_point(shape: &Shape<'_>) -> V {
    shape.support(Vec3::new(1.0, 0.0, 0.0))
}

/// The first primitive of each connected piece. Each solid is a piece.
pub(super) fn piece_firsts(geometry: &SharedGeometry) -> Result<impl Iterator<Item = u32>, Error> {
    let pieces = geometry.is_mesh().then(|| pieces_of(geometry)).transpose()?;
    let solids = if geometry.is_mesh() { 0 } else { convex_count(geometry) };
    let firsts =
        pieces.into_iter().flat_map(|all| all.all.iter().map(|piece| all.faces_of(piece)[0]));
    Ok(firsts.chain(0..solids))
}

fn starts_piece(geometry: &SharedGeometry, index: u32) -> Result<bool, Error> {
    let pieces = geometry.is_mesh().then(|| pieces_of(geometry)).transpose()?;
    Ok(pieces.is_none_or(|all| all.faces_of(all.piece_at(index))[0] == index))
}

/// Calls `found` with the first face of each closed piece that holds a point outside its cavities,
/// until that wants no more. Returns whether it does.
pub(super) fn each_solid_at(
    geometry: &SharedGeometry,
    point: V,
    mut found: impl FnMut(u32) -> Result<bool, Error>,
) -> Result<bool, Error> {
    // A call on one pose allocates nothing once this has grown.
    thread_local!(static KEPT: Cell<Vec<u32>> = Cell::default());
    if !geometry.is_mesh() || !geometry.bounds().is_some_and(|aabb| holds(&aabb, point)) {
        return Ok(true);
    }
    let pieces = pieces_of(geometry)?;
    let mut solids = KEPT.try_with(Cell::take).unwrap_or_default();
    pieces.solids_at(geometry.mesh(), point, &mut solids)?;
    let mut firsts = solids.iter().map(|&piece| pieces.faces_of(&pieces.all[piece as usize])[0]);
    let wants_more = firsts.try_fold(true, |wants_more, first| Ok(wants_more && found(first)?));
    _ = KEPT.try_with(|kept| kept.set(solids));
    wants_more
}

/// The boxes of the meshes in a scene's shared tree.
fn shared_meshes(scene: &SceneTree) -> Result<&BoxTree, Error> {
    scene.shared.cache.get_or_make(|| {
        let (ids, boxes) = scene.shared.object_bounds();
        let is_mesh =
            |&(id, _): &(u32, Aabb)| scene.get(id).is_some_and(|one| one.geometry.is_mesh());
        BoxTree::new(ids.iter().copied().zip(boxes.iter().copied()).filter(is_mesh))
    })
}

/// Looks for the objects whose boxes hold a point.
struct Enclosing<'a> {
    scene: &'a SceneTree,
    shared: &'a BoxTree,
    filter: Filter<'a>,
    point: V,
    /// It says whether more are wanted.
    offer: &'a mut dyn FnMut(Obstacle<'_>) -> bool,
    is_done: bool,
}

impl Enclosing<'_> {
    fn offer(&mut self, id: u32) {
        if let Some(object) = self.scene.get(id).filter(|object| self.filter.sees(object)) {
            self.is_done = !(self.offer)(Obstacle::of((id, object)));
        }
    }
}

impl<'a> SceneVisitor<'a> for Enclosing<'a> {
    type Test<S: Simd8> = PointTest<S>;

    fn filter(&self) -> Filter<'a> {
        self.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> PointTest<S> {
        Distance(self.point).node_test(s, SearchFrame::new(instances.tree.bounds(), None))
    }

    fn bound(&self) -> f32 {
        if self.is_done { f32::NEG_INFINITY } else { Distance::bound(0.0, 1.0) }
    }

    fn narrows(&self) -> bool {
        false
    }

    fn visit_planes(&mut self, _: u32, _: &Object) {}

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        if let Some(id) = placed.object {
            return self.offer(id);
        }
        let (shared, point) = (self.shared, self.point);
        shared.each_near(point, Vec3::default(), 0.0, &mut |id, bounds| {
            if holds(bounds, point) {
                self.offer(id);
            }
            if self.is_done { -1.0 } else { 0.0 }
        });
    }
}

/// Looks for pieces that a mesh body encloses.
struct Enclosed<'a> {
    placed: &'a Placed<'a>,
    map: Affine,
    found: Found<'a>,
    wants_more: Result<bool, Error>,
}

impl Enclosed<'_> {
    fn try_piece(&mut self, ids: Ids, other: &Shape<'_>) -> Result<bool, Error> {
        let Placed { against, body, .. } = self.placed;
        let Some(object) = against.get(ids.0) else { return Ok(true) };
        if matches!(other.core, Core::Plane { .. }) || !starts_piece(object.geometry, ids.1)? {
            return Ok(true);
        }
        let point = body.position + any_point(other);
        each_solid_at(body.geometry, self.map.local_step(any_point(other)), |body_primitive| {
            (self.found)(Nested { ids, body_primitive, point })
        })
    }
}

impl CandidateVisitor for Enclosed<'_> {
    fn limit(&self) -> f64 {
        if self.wants_more == Ok(true) { 0.0 } else { -1.0 }
    }

    fn narrows(&self) -> bool {
        false
    }

    /// A few pieces are quicker to try than to look for.
    fn offer_tree(search: &mut CandidateSearch<'_, Self>, placed: PlacedTree<'_>) {
        let Placed { against, body, .. } = search.placed;
        let is_few = |obstacle: &Obstacle<'_>| {
            piece_firsts(obstacle.geometry).is_ok_and(|mut all| all.nth(FEW_PIECES).is_none())
        };
        match placed.object.and_then(|id| against.get(id)).filter(is_few) {
            Some(Obstacle { id, geometry, map, .. }) => {
                let frame = Frame::of_object(map, body.position);
                for index in piece_firsts(geometry).into_iter().flatten() {
                    search.probe.offer((id, index), &convex(geometry, index, &frame));
                }
            }
            None => search.walk_subtree(placed, Link::ROOT),
        }
    }

    fn offer(&mut self, ids: Ids, other: &Shape<'_>) {
        if self.wants_more == Ok(true) {
            self.wants_more = self.try_piece(ids, other);
        }
    }
}
