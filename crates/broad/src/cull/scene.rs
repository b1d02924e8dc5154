//! Culling a scene's own objects, by their boxes.

use super::instances::InstanceCuller;
use super::marks::PreparedFrustum;
use lanecast_bvh::filter::Condition;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_bvh::tree::{IdRun, Passing};
use lanecast_core::{Aabb, Containment, Error, memory};
use lanecast_simd::overlap::RoundedLanes;
use lanecast_simd::{Simd8, first_lanes, lanes_in, vectorize};

/// One frustum's search of a scene.
pub(super) struct SceneCuller<'a> {
    pub scene: &'a SceneTree,
    pub options: WalkOptions<'a>,
    pub view: &'a PreparedFrustum,
}

impl SceneCuller<'_> {
    /// Where an object lies. Planes have no bounds, and count as crossing every frustum.
    pub fn classify(&self, id: u32) -> Containment {
        match self.scene.get(id).filter(|object| self.options.filter.sees(object)) {
            Some(object) if object.is_planes() && object.primitives().count() > 0 => {
                Containment::Intersecting
            }
            Some(object) => object
                .bounds()
                .map_or(Containment::Outside, |aabb| self.view.frustum.classify(&aabb.into())),
            None => Containment::Outside,
        }
    }

    /// Replaces `ids` with those of the objects that are not outside, in order.
    pub fn list(&self, search: &mut InstanceCuller, ids: &mut Vec<u32>) -> Result<(), Error> {
        let is_visible = |&id: &u32| self.classify(id) != Containment::Outside;
        ids.clear();
        let Some(isa) = self.options.isa else {
            let all = self.scene.objects().map(|entry| entry.0);
            return all.filter(is_visible).try_for_each(|id| memory::push(ids, id));
        };
        self.scene
            .planes
            .iter()
            .copied()
            .filter(is_visible)
            .try_for_each(|id| memory::push(ids, id))?;
        vectorize!(isa => |s| self.list_shared(s, ids))?;
        let first = ids.len();
        if !self.scene.instances.is_empty() {
            vectorize!(isa => |s| search.list(s, &self.scene.instances, self.view, ids))?;
            self.name_instances(ids, first);
        }
        // Each kind of object mostly comes in order, and only where kinds mix is there work to do.
        if !(self.scene.instances.are_plain() && ids[..ids.len().min(first + 1)].is_sorted()) {
            ids.sort_unstable();
        }
        Ok(())
    }

    #[inline(always)]
    fn list_shared<S: Simd8>(&self, s: S, ids: &mut Vec<u32>) -> Result<(), Error> {
        let (entry, boxes): &(Vec<u32>, Vec<Aabb>) = self.scene.shared.object_bounds();
        let sees_all =
            self.scene.labels.passing(self.options.filter) == Passing::AllBut(IdRun::EMPTY);
        let is_seen =
            |id| self.scene.get(id).is_some_and(|object| self.options.filter.sees(object));
        for start in (0..boxes.len()).step_by(S::WIDTH) {
            let (lanes, used) = (
                RoundedLanes::gather(s, boxes, start),
                first_lanes(S::WIDTH.min(boxes.len() - start)),
            );
            let [visible, _] = self
                .view
                .mark::<_, false, true>(s, &lanes, used, false, |lane| boxes[start + lane].into());
            for id in lanes_in(visible)
                .map(|lane| entry[start + lane])
                .filter(|&id| sees_all || is_seen(id))
            {
                memory::push(ids, id)?;
            }
        }
        Ok(())
    }

    /// Turns the slots of instances, from a place in a list on, into the ids of those that pass the filter.
    fn name_instances(&self, ids: &mut Vec<u32>, first: usize) {
        let (instances, filter) = (&self.scene.instances, self.options.filter);
        if instances.are_plain() && filter.condition == Condition::NONE && filter.stack.is_none() {
            return;
        }
        let mut end = first;
        for index in first..ids.len() {
            let record = &instances.records()[ids[index] as usize];
            ids[end] = record.id;
            end += usize::from(filter.passes(record.label));
        }
        ids.truncate(end);
    }
}
