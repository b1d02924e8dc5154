//! A moving sphere through a tree.

use crate::Tree;
use crate::cast::{Beam, with_stack};
use crate::tree::with_kind;
use lanecast_core::{INVALID_ID, Ray, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::nearest::Widen;
use lanecast_scalar::sweep::{Motion, Obstacle};
use lanecast_simd::body::{WidenLanes, splat_motion};
use lanecast_simd::{Isa, Portable, lanes_in, vectorize};

impl Tree {
    /// The first contact's time, rounded, and the lowest id that has it.
    pub fn sweep(&self, isa: Option<Isa>, motion: &Motion<f64>) -> (f32, u32) {
        let (tree, mut best) = (self.view(), (f32::INFINITY, INVALID_ID));
        let beam = self.beam(motion, 1.0);
        with_stack(|stack| {
            vectorize!(isa.unwrap_or(Isa::Portable(Portable)) => |s| {
                let lanes = splat_motion(s, motion);
                beam.walk(s, tree, stack, #[inline(always)] |link| {
                    let leaf = tree.leaf(link);
                    let times = with_kind!(link.kind(), |Shape| match isa {
                        Some(_) => Shape::widen_lanes(s, &leaf).contact_time(&lanes).to_array(),
                        None => std::array::from_fn(|lane| leaf.shape::<Shape>(lane).widen().contact_time(motion)),
                    });
                    for lane in lanes_in(leaf.used()).filter(|&lane| times[lane] <= 1.0) {
                        let found = (times[lane] as f32, leaf.id(lane));
                        best = if found < best { found } else { best };
                    }
                    best.0
                });
            })
        });
        best
    }

    /// A beam that holds the sphere, with room for the rounding of its ray and of the formula.
    pub(crate) fn beam(&self, motion: &Motion<f64>, t_max: f32) -> Beam {
        let scene =
            self.bounds.map_or(0.0, |b| Vec3::from(b.min).norm1() + Vec3::from(b.max).norm1());
        let own = motion.start.norm1() + motion.step.norm1() + motion.radius;
        let margin = motion.radius + own * power_of_two(-20) + scene * power_of_two(-40);
        let ray = Ray::new(motion.start.rounded(), motion.step.rounded()).with_range(0.0, t_max);
        Beam { ray, margin: (margin as f32).next_up() }
    }
}
