//! A part of a batch whose rays reach behind their origins.
//!
//! The tuned loops take no negative `t`. So they cast what lies ahead, and a hit behind a ray's
//! origin then replaces what they found. Most such ranges are short, and end in empty space.

use crate::batch::{Layout, Output, Part, Source, Tile};
use crate::first_hit::first_hit;
use crate::job::FindNearest;
use lanecast_bvh::scene::{Filters, SEAM_PADDING, SceneTree};
use lanecast_core::paths::Path;
use lanecast_core::{Ray, Vec3, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::body::Body;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::{with_placed, with_primitive};
use lanecast_simd::vectorize;
use lanecast_simd::{
    Isa, Lanes, MAX_WIDTH, Mask, RayLanes, Simd, Vec3Lanes, first_lanes, set_bits,
};

/// The most groups of rays that pass before another [`EmptyBall`] is tried.
const LONGEST_PAUSE: usize = 64;

impl<'a> Part<'a> {
    /// If its first ray reaches behind, its rays with their ranges cut off at zero, and their
    /// places in that source.
    pub(super) fn ahead(&self, copy: &'a mut Vec<Ray>) -> Option<(Source<'a>, usize)> {
        if self.rays.len() < MAX_WIDTH || self.ray(0).t_min() >= 0.0 {
            return None;
        } else if let Some([t_min, t_max]) = self.source.range {
            let source = Source { range: Some([0.0, t_max]), ..*self.source };
            return (t_min < 0.0).then_some((source, self.rays.start));
        }
        copy.clear();
        let cut = |ray: Ray| if ray.t_min() < 0.0 { ray.with_range(0.0, ray.t_max()) } else { ray };
        // Without the memory, the rays are cast one by one.
        memory::extend(copy, (0..self.rays.len()).map(|i| cut(self.ray(i)))).ok()?;
        Some((Source { layout: Layout::Rays(copy), range: None }, 0))
    }
}

/// Replaces the result of each ray that has a hit behind its origin.
pub(crate) fn cast_behind<const ANY: bool>(
    scene: &SceneTree,
    isa: Isa,
    find_nearest: FindNearest,
    part: &Part<'_>,
    filters: Filters<'_>,
    out: &mut Output<'_>,
) {
    let (mut ball, mut slow_rays) = (EmptyBall::default(), Every::<4>::default());
    let (count, mut next_try, mut pause) = (part.rays.len(), 0, 1);
    for group in 0..count.div_ceil(MAX_WIDTH) {
        let first = group * MAX_WIDTH;
        let mut open = first_lanes((count - first).min(MAX_WIDTH));
        let outside = |ball: &EmptyBall| vectorize!(isa => |s| ball.left_by(lanecast_simd::Simd8::wide(s), part, first));
        if first + MAX_WIDTH <= count {
            open = outside(&ball);
            if open != 0 && group >= next_try {
                let ray = part.ray(first + open.trailing_zeros() as usize);
                ball = EmptyBall::around(scene, isa, find_nearest, ray.origin());
                open = outside(&ball);
                pause = if open == 0 { 1 } else { (2 * pause).min(LONGEST_PAUSE) };
                next_try = group + pause;
            }
        }
        for i in set_bits::<MAX_WIDTH>(open).map(|lane| first + lane) {
            let (ray, filter) = (part.ray(i), filters.get(part.rays.start + i));
            if !(ray.is_valid() && ray.t_min() < 0.0) || (ANY && out.hit[i]) {
                continue;
            }
            Path::Behind.count();
            let behind = ray.with_range(ray.t_min(), ray.t_max().min(0.0));
            if let Some((hit, _)) = first_hit::<ANY>(scene, Some(isa), &behind, filter) {
                out.replace::<ANY>(i, &hit);
            }
            if slow_rays.is_interrupted() {
                return;
            }
        }
    }
}

/// A ball in which no ray crosses a bounded primitive, however it is rounded.
#[derive(Default)]
struct EmptyBall {
    center: [f32; 3],
    radius: f32,
    /// A slower ray may be turned by any angle in an instance's frame.
    min_speed: f32,
}

impl EmptyBall {
    fn around(scene: &SceneTree, isa: Isa, find_nearest: FindNearest, center: [f32; 3]) -> Self {
        let (point, instances) = (Vec3::from(center), &scene.instances);
        let distance = || {
            let point = Some(point).filter(|p| p.norm1().is_finite())?;
            let (id, primitive) = find_nearest(scene, isa, point)?;
            let object = scene.get(id)?;
            let square = with_primitive!(object.primitives(), primitive as usize, |shape| {
                with_placed!(shape, &object.map, |body| body.nearest(point).square())
            });
            Some(square.sqrt())
        };
        // The distance to a sliver is only right to a share of its length.
        let boxes = [scene.shared.tree.bounds(), instances.tree.bounds()].into_iter().flatten();
        let size: f64 = boxes.map(|b| (Vec3::from(b.max) - b.min.into()).norm1()).sum();
        let stray = SEAM_PADDING * instances.max_padding + instances.growth * point.norm_max();
        let room = 2.0 * stray + size * power_of_two(-24) + f64::from(f32::MIN_POSITIVE);
        let radius = (0.5 * distance().unwrap_or(0.0) - room).min(f32::MAX.into()) as f32;
        Self { center, radius, min_speed: instances.min_speed }
    }

    /// The bits of the [`MAX_WIDTH`] rays from `first` on that may leave it behind their origins.
    #[inline(always)]
    fn left_by<S: Simd>(&self, s: S, part: &Part<'_>, first: usize) -> u32 {
        let mut open = 0;
        for i in 0..MAX_WIDTH / S::WIDTH {
            let RayLanes { origin, direction, t_min, .. } =
                part.lanes(s, Tile::run(part.rays.len()), first / S::WIDTH + i);
            let reach = (origin - s.splat3(self.center)).norm1()
                + (s.splat(f32::MIN_POSITIVE) - t_min) * direction.norm1();
            let stays =
                reach.lt(s.splat(self.radius)) & s.splat(self.min_speed).le(direction.norm_max());
            open |= t_min.lt(s.splat(0.0)).and_not(stays).bits() << (i * S::WIDTH);
        }
        open
    }
}
