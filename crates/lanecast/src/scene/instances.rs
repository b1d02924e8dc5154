//! The objects that have their own trees, and the tree over them.

use super::object::{Mesh, Object};
use crate::{Aabb, Error, Quality, Ray};
use lanecast_accel::cast::Upcoming;
use lanecast_accel::{Objects, Tree};
use lanecast_core::Vec3;
use lanecast_scalar::{Primitives, affine::Affine, exact::power_of_two};
use lanecast_simd::Isa;
use std::sync::Arc;

/// A ray is rounded in an instance's frame. Back in the scene's, it has strayed by less than this
/// share of the sizes of its origin, the instance's position and its box, times the map's condition.
const STRAY: f64 = power_of_two(-22);

pub(crate) struct Instance {
    pub object: u32,
    pub mask: u32,
    pub map: Option<Affine>,
    pub mesh: Arc<Mesh>,
}

pub(crate) struct Instances {
    /// Those of one mesh are together.
    pub list: Vec<Instance>,
    /// Over their boxes, each with room for its share of the stray.
    pub tree: Tree,
    /// Around their boxes, with no such room.
    pub bounds: Option<Aabb>,
    /// The ray's share, for each unit of its origin.
    margin: f64,
    /// The bits that every mask has, which spare a look at each.
    common_mask: u32,
}

impl Instance {
    #[inline]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        match &self.map {
            Some(map) => map.local_ray(ray),
            None => *ray,
        }
    }
}

impl Instances {
    pub fn new(isa: Isa, objects: &[Option<Object>]) -> Result<Self, Error> {
        let mut order: Vec<_> = (0..)
            .zip(objects)
            .filter_map(|(id, object)| {
                let object = object.as_ref()?;
                let mesh = object.mesh.as_ref()?;
                Some((id, object, mesh, mesh.tree.bounds()?))
            })
            .collect();
        order.sort_by_key(|(_, _, mesh, _)| Arc::as_ptr(mesh));

        let (mut boxes, mut all, mut worst) =
            (Vec::with_capacity(order.len()), lanecast_accel::EMPTY, 0.0);
        let finite = |x: f32| x.clamp(f32::MIN, f32::MAX);
        for (_, object, _, local) in &order {
            let (tight, roomy) = object.map.as_ref().map_or((*local, *local), |map| {
                let ([min, max], share) = (map.bounds(local), STRAY * map.condition());
                let size = Vec3::from(map.columns[3]).norm_max()
                    + min.norm_max().max(max.norm_max())
                    + map.reach(Vec3::from(local.min).abs()).norm_max();
                // Past this share, the stray has no bound.
                let room = min.map(|_| if share < 0.25 { share * size } else { f64::INFINITY });
                worst = share.max(worst);
                let roomy = Aabb::new(
                    (min - room).rounded().map(|x| finite(x.next_down())),
                    (max + room).rounded().map(|x| finite(x.next_up())),
                );
                (Aabb::new(min.rounded().map(finite), max.rounded().map(finite)), roomy)
            });
            all = lanecast_accel::union(&all, &tight);
            boxes.push(roomy);
        }
        let tree = Tree::build(
            isa,
            &Objects::new(vec![Arc::new(Primitives::Boxes(boxes))])?,
            Quality::Balanced,
        )?;
        let list: Vec<_> = order
            .iter()
            .map(|&(id, object, mesh, _)| Instance {
                object: id,
                mask: object.mask,
                map: object.map,
                mesh: mesh.clone(),
            })
            .collect();
        let common_mask = list.iter().fold(u32::MAX, |all, instance| all & instance.mask);
        Ok(Self {
            common_mask,
            bounds: (!list.is_empty()).then_some(all),
            list,
            tree,
            margin: worst,
        })
    }

    /// Replaces `upcoming` with the instances that follow it along a valid ray.
    #[inline]
    pub fn next(&self, isa: Option<Isa>, (ray, mask): (Ray, u32), upcoming: &mut Upcoming) {
        self.tree.next_boxes(isa, (ray, self.margin(&ray)), self.seen_by(mask), upcoming);
    }

    /// The same for many rays with one mask, if they are close enough to share a walk.
    pub fn next_together(
        &self,
        isa: Isa,
        (rays, mask): (&[Ray; Upcoming::FAN], u32),
        upcoming: &mut [Upcoming; Upcoming::FAN],
    ) -> bool {
        self.tree.next_boxes_together(
            isa,
            (rays, self.margin(&rays[0])),
            self.seen_by(mask),
            upcoming,
        )
    }

    #[inline]
    fn margin(&self, ray: &Ray) -> f32 {
        (self.margin * Vec3::from(ray.origin()).norm_max()) as f32
    }

    #[inline]
    fn seen_by(&self, mask: u32) -> impl Fn(u32) -> bool {
        move |index| mask & self.common_mask != 0 || self.list[index as usize].mask & mask != 0
    }

    /// Calls `visit` with each instance that a valid ray may hit, and the ray in its frame, nearest
    /// first. That returns the `t` past which nothing more is wanted. This does not allocate.
    #[inline]
    pub fn along(
        &self,
        isa: Option<Isa>,
        (mut ray, mask): (Ray, u32),
        mut visit: impl FnMut(&Instance, &Ray) -> f32,
    ) {
        let (mut upcoming, mut has_more) = (Upcoming::START, !self.list.is_empty());
        while has_more {
            self.next(isa, (ray, mask), &mut upcoming);
            for &(entry, index) in &upcoming.boxes[..upcoming.count] {
                let instance = &self.list[index as usize];
                if let Some(local) =
                    (entry <= ray.t_max()).then(|| instance.local_ray(&ray)).filter(Ray::is_valid)
                {
                    ray = ray.with_range(ray.t_min(), visit(instance, &local).min(ray.t_max()));
                }
            }
            has_more = upcoming.has_more(ray.t_max());
        }
    }
}
