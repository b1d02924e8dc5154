//! The objects that have their own trees, and the tree over them.

use super::object::{Object, Struck};
use crate::{Aabb, Error, Quality, Ray};
use lanecast_accel::cast::{Crowd, Instance, Upcoming};
use lanecast_accel::{Objects, Tree};
use lanecast_core::Vec3;
use lanecast_scalar::{Primitives, exact::power_of_two};
use lanecast_simd::Isa;
use std::sync::Arc;

/// A ray is rounded in an instance's frame. Back in the scene's, it has strayed by less than this
/// share of the sizes of its origin, the instance's position and its box, times the map's condition.
const STRAY: f64 = power_of_two(-22);

/// Below about this, rounding is no longer a small share of a number.
const SUBNORMAL: f64 = power_of_two(-120);

pub(crate) struct Instances {
    /// Each box has room for its own share of the stray, and grows by the ray's.
    pub crowd: Crowd,
    /// Around their boxes, with no such room.
    pub bounds: Option<Aabb>,
    /// The bits that every mask has, which spare a look at each.
    common_mask: u32,
}

impl Instances {
    pub fn new(isa: Isa, objects: &[Option<Object>]) -> Result<Self, Error> {
        let (mut list, mut boxes, mut all) = (Vec::new(), Vec::new(), lanecast_accel::EMPTY);
        let (mut worst, mut stretch) = (0.0, 0.0);
        let finite = |x: f32| x.clamp(f32::MIN, f32::MAX);
        for (id, object) in (0..).zip(objects) {
            let Some(object @ Object { mesh: Some(mesh), .. }) = object else { continue };
            let Some(local) = &mesh.tree.bounds() else { continue };
            let (tight, roomy) = object.map.as_ref().map_or((*local, *local), |map| {
                let ([min, max], share) = (mesh.placed_bounds(local, map), STRAY * map.condition());
                let own_stretch = map.reach(Vec3::new(1.0, 1.0, 1.0)).norm_max();
                stretch = own_stretch.max(stretch);
                let size = own_stretch * SUBNORMAL
                    + Vec3::from(map.columns[3]).norm_max()
                    + min.norm_max().max(max.norm_max())
                    + map.reach(Vec3::from(local.max) - local.min.into()).norm_max()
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
            list.push(Instance {
                object: id,
                mask: object.mask,
                map: object.map,
                mesh: mesh.clone(),
            });
        }
        let tree = Tree::build(
            isa,
            &Objects::new(vec![Arc::new(Primitives::Boxes(boxes))])?,
            Quality::Balanced,
        )?;
        let common_mask = list.iter().fold(u32::MAX, |all, instance| all & instance.mask);
        Ok(Self {
            common_mask,
            bounds: (!list.is_empty()).then_some(all),
            crowd: Crowd { list, tree, growth: worst, least_speed: (stretch * SUBNORMAL) as f32 },
        })
    }

    /// Lowers `best` to a valid ray's closest hit, or any hit.
    #[inline]
    pub fn hit<const ANY: bool>(
        &self,
        isa: Option<Isa>,
        (ray, mask): (Ray, u32),
        best: &mut Struck,
    ) {
        let end = |best: &Struck| {
            if ANY && best.is_hit() { f32::NEG_INFINITY } else { best.crossing.t.min(ray.t_max()) }
        };
        self.along(isa, (ray.with_range(ray.t_min(), end(best)), mask), |instance, local| {
            let (found, _) = instance.mesh.tree.cast::<ANY>(isa, local);
            if found.is_hit() {
                best.lower_to(Struck {
                    crossing: found.crossing,
                    object: instance.object,
                    primitive: found.id,
                });
            }
            end(best)
        });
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
        let Crowd { list, tree, .. } = &self.crowd;
        let is_seen =
            |index: u32| mask & self.common_mask != 0 || list[index as usize].mask & mask != 0;
        let (mut upcoming, mut has_more) = (Upcoming::START, !list.is_empty());
        while has_more {
            tree.next_boxes(isa, (ray, self.crowd.margin(&ray)), is_seen, &mut upcoming);
            for &(entry, index) in &upcoming.boxes[..upcoming.count] {
                let instance = &list[index as usize];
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
