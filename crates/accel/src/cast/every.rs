//! Everything along a ray.

use super::{Beam, with_stack};
use crate::Tree;
use crate::tree::with_kind;
use lanecast_core::{Found, Ray};
use lanecast_scalar::crossings;
use lanecast_simd::{Isa, Kernel, Lanes, Portable, RayLanes, Simd, lanes_in, slab, vectorize};

impl Tree {
    /// Calls `found` with every crossing of a valid ray, in no order, and some more than once.
    pub fn every_hit(&self, isa: Option<Isa>, ray: &Ray, mut found: impl FnMut(Found)) {
        let tree = self.view();
        with_stack(|stack| {
            vectorize!(isa.unwrap_or(Isa::Portable(Portable)) => |s| {
                let can_filter = isa.is_some() && slab::is_regular(s, s.load(bytemuck::cast_ref(ray)));
                Beam { ray: *ray, margin: 0.0 }.walk(s, tree, stack, #[inline(always)] |link| {
                    let leaf = tree.leaf(link);
                    with_kind!(link.kind(), |Shape| {
                        let missed = if can_filter { Lanes::bits(Shape::filter(s, &RayLanes::splat(s, ray), &leaf).miss) } else { 0 };
                        for lane in lanes_in(leaf.used() & !missed) {
                            crossings(&leaf.shape::<Shape>(lane), ray).for_each(|crossing| found(Found { crossing, id: leaf.id(lane) }));
                        }
                    });
                    f32::INFINITY
                });
            })
        });
    }
}
