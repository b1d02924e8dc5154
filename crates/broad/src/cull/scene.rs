//! Culling a scene's own objects, by their boxes.

use super::marks::PreparedFrustum;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_bvh::tree::{ARITY, IdRun, Link, Passing};
use lanecast_core::{Aabb, Containment, Error, Vec3, memory};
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
    pub fn list(&self, ids: &mut Vec<u32>) -> Result<(), Error> {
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
        vectorize!(isa => |s| self.list_instances(s, Link::ROOT, false, ids))?;
        ids.sort_unstable();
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

    /// Adds the instances under a node, which may be known to be inside.
    #[inline(never)]
    fn list_instances<S: Simd8>(
        &self,
        s: S,
        link: Link,
        is_inside: bool,
        ids: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let node = self.scene.instances.tree.view().node(link);
        let (mut outside, mut inside) = (0, u32::MAX);
        if !is_inside {
            let [x, y, z] = &node.faces;
            (outside, inside) = vectorize!(s, {
                let min = Vec3::new(s.load(&x[0]), s.load(&y[0]), s.load(&z[0]));
                let max = Vec3::new(s.load(&x[1]), s.load(&y[1]), s.load(&z[1]));
                let lanes = RoundedLanes { min, max, radius: s.splat(0.0) };
                let (verdict, finite) =
                    (self.view.sides.filter::<_, false>(s, &lanes), lanes.valid(s));
                (verdict.outside & finite, verdict.inside & finite)
            });
        }
        for lane in lanes_in(first_lanes(ARITY) & !outside) {
            let (link, is_inside) = (node.link(lane), inside >> lane & 1 != 0);
            if link.is_node() {
                self.list_instances(s, link, is_inside, ids)?;
            } else if link != Link::END
                && let Some(instance) = self.scene.instance_at(link)
                && self.options.filter.sees(instance.object)
                && (is_inside || self.classify(instance.id) != Containment::Outside)
            {
                memory::push(ids, instance.id)?;
            }
        }
        Ok(())
    }
}
