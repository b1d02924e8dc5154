//! The objects that have their own trees, and the tree over them.

use super::object::Object;
use crate::bvh::{geometry_tree::GeometryTree, layout::Tree, objects::Objects};
use crate::support::boxes::{EMPTY, union};
use crate::walk::beam::Beam;
use lanecast_core::{Aabb, Error, Ray, Vec3, memory};
use lanecast_scalar::{Primitives, affine::Affine, exact::power_of_two};
use lanecast_simd::Isa;
use std::sync::Arc;

/// A ray is rounded in an instance's frame. Back in the scene's, it has strayed by less than this
/// share of the sizes of its origin, the instance's position and its box, times the map's condition.
const STRAY: f64 = power_of_two(-22);

/// Below about this, rounding is no longer a small share of a number.
const SUBNORMAL: f64 = power_of_two(-120);

/// A tree, placed in a scene.
pub(crate) struct Instance {
    /// Its id in the scene.
    pub object: u32,
    /// A ray sees it only if their masks share a bit.
    pub mask: u32,
    /// None for the identity.
    pub map: Option<Affine>,
    /// The tree, in its own frame.
    pub geometry: Arc<GeometryTree>,
}

impl Instance {
    /// A ray in its frame.
    #[inline(always)]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        match &self.map {
            Some(map) => map.local_ray(ray),
            None => *ray,
        }
    }
}

/// A scene's instances.
pub(crate) struct InstanceTree {
    /// By their ids in the tree.
    pub list: Vec<Instance>,
    /// Over their boxes, each with room for its own share of the stray. The ray brings the rest.
    pub tree: Tree,
    /// Around their boxes, with no such room.
    pub bounds: Option<Aabb>,
    /// How much the boxes must grow for a ray, for each unit of its origin.
    pub growth: f64,
    /// The most room that any box has.
    pub most_room: f64,
    /// A shorter direction may be subnormal in an instance's frame, and so be turned by any angle.
    pub least_speed: f32,
}

impl InstanceTree {
    pub fn new(isa: Isa, objects: &[Option<Object>]) -> Result<Self, Error> {
        let count = objects.iter().flatten().filter(|object| object.tree.is_some()).count();
        let (mut list, mut boxes, mut all) =
            (memory::with_capacity(count)?, memory::with_capacity(count)?, EMPTY);
        let (mut worst, mut stretch, mut most_room) = (0.0, 0.0, 0.0);
        let finite = |x: f32| x.clamp(f32::MIN, f32::MAX);
        for (id, object) in (0..).zip(objects) {
            let Some(object @ Object { tree: Some(geometry), .. }) = object else { continue };
            let Some(local) = &geometry.tree.bounds() else { continue };
            let (tight, roomy) = object.map.as_ref().map_or((*local, *local), |map| {
                let ([min, max], share) =
                    (geometry.placed_bounds(local, map), STRAY * map.condition());
                let own_stretch = map.reach(Vec3::new(1.0, 1.0, 1.0)).norm_max();
                stretch = own_stretch.max(stretch);
                let size = own_stretch * SUBNORMAL
                    + Vec3::from(map.columns[3]).norm_max()
                    + min.norm_max().max(max.norm_max())
                    + map.reach(Vec3::from(local.max) - local.min.into()).norm_max()
                    + map.reach(Vec3::from(local.min).abs()).norm_max();
                // Past this share, the stray has no bound.
                let room = min.map(|_| if share < 0.25 { share * size } else { f64::INFINITY });
                (worst, most_room) = (share.max(worst), room.x.max(most_room));
                let roomy = Aabb::new(
                    (min - room).rounded().map(|x| finite(x.next_down())),
                    (max + room).rounded().map(|x| finite(x.next_up())),
                );
                (Aabb::new(min.rounded().map(finite), max.rounded().map(finite)), roomy)
            });
            all = union(&all, &tight);
            boxes.push(roomy);
            list.push(Instance {
                object: id,
                mask: object.mask,
                map: object.map,
                geometry: geometry.clone(),
            });
        }
        let tree =
            Tree::build_over_items(isa, &Objects::new(vec![Arc::new(Primitives::Boxes(boxes))])?)?;
        let bounds = (!list.is_empty()).then_some(all);
        Ok(Self {
            list,
            tree,
            bounds,
            growth: worst,
            most_room,
            least_speed: (stretch * SUBNORMAL) as f32,
        })
    }

    /// The beam that meets the box of every instance that a ray may hit.
    #[inline(always)]
    pub fn beam(&self, ray: Ray) -> Beam {
        let is_slow = Vec3::from(ray.direction()).norm_max() < self.least_speed.into();
        let margin = (self.growth * Vec3::from(ray.origin()).norm_max()) as f32;
        Beam { ray, margin: if is_slow { f32::INFINITY } else { margin } }
    }
}
