//! Rays through instances: a tree of boxes, each of which leads to another tree in its own frame.
//!
//! As in one tree, there are three ways with one answer. A single ray lists the next few instances
//! along it, a tile goes to each instance as a packet, and other rays are interleaved.

mod nested;
mod outer;
mod tile;
mod upcoming;

use super::batch::SMALLEST_WAVEFRONT;
use super::packet::Packet;
use super::wavefront::Wavefront;
use super::{Caster, Masks, Output, Part, Stack};
use crate::{Mesh, Tree};
use lanecast_core::{Ray, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_simd::{Isa, vectorize};
use std::sync::Arc;
pub use upcoming::Upcoming;

/// A tree, placed in a scene.
pub struct Instance {
    /// Its id in the scene.
    pub object: u32,
    /// A ray sees it only if their masks share a bit.
    pub mask: u32,
    /// None for the identity.
    pub map: Option<Affine>,
    /// The tree, in its own frame.
    pub mesh: Arc<Mesh>,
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
pub struct Crowd {
    /// By their ids in the tree.
    pub list: Vec<Instance>,
    /// Over their boxes.
    pub tree: Tree,
    /// How much the boxes must grow for a ray, for each unit of its origin.
    pub growth: f64,
    /// A shorter direction may be subnormal in an instance's frame, and so be turned by any angle.
    pub least_speed: f32,
}

impl Crowd {
    /// How much the boxes must grow for a ray.
    #[inline(always)]
    pub fn margin(&self, ray: &Ray) -> f32 {
        let is_slow = Vec3::from(ray.direction()).norm_max() < self.least_speed.into();
        if is_slow {
            f32::INFINITY
        } else {
            (self.growth * Vec3::from(ray.origin()).norm_max()) as f32
        }
    }
}

impl Caster {
    /// Offers a part's hits on instances to `out`. Returns the rays that are left to be cast one by
    /// one, which include all the invalid ones.
    pub fn cast_instances<const ANY: bool>(
        &mut self,
        (crowd, isa): (&Crowd, Option<Isa>),
        (part, masks): (&Part<'_>, Masks<'_>),
        out: &mut Output<'_>,
    ) -> &[u32] {
        let Self { wavefront, loose, outer_stacks } = self;
        let Some(isa) = isa.filter(|_| part.rays.len() >= SMALLEST_WAVEFRONT) else {
            loose.clear();
            loose.extend(0..part.rays.len() as u32);
            return loose;
        };
        let task = Task { crowd, part, masks };
        vectorize!(isa => |s| {
            let (mut packet, mut stack) = (Packet::new(s), Stack::NEW);
            part.in_tiles(&crowd.tree, loose, #[inline(always)] |first, row| {
                task.cast_tile::<_, ANY>(s, (&mut packet, &mut stack), [first, row], out)
            })
        });
        if loose.len() >= SMALLEST_WAVEFRONT {
            vectorize!(isa => |s| {
                let wavefront = wavefront.get_or_insert_with(|| Wavefront::new(s));
                task.cast_nested::<_, ANY>(s, (wavefront, outer_stacks), loose, out)
            });
        }
        loose
    }
}

struct Task<'a> {
    crowd: &'a Crowd,
    part: &'a Part<'a>,
    masks: Masks<'a>,
}

impl Task<'_> {
    #[inline(always)]
    fn mask(&self, index: usize) -> u32 {
        self.masks.get(self.part.rays.start + index)
    }
}
