//! The options of a batch that wrap its cast: rays that leave surfaces, and the caller's test of a hit.

use crate::all_hits::sort_and_merge_hits;
use crate::batch::{Output, Part};
use crate::job::{Accept, Job};
use crate::leaving::{SurfaceOrigin, leave, prepare_origin, spawn, stop_short};
use lanecast_core::{Crossing, INVALID_ID, Ray, SceneHit};
use lanecast_dispatch::interrupt::Every;

/// The columns of a cast whose hits are yet to be tested.
#[derive(Default)]
pub(crate) struct Untested {
    t: Vec<f32>,
    object: Vec<u32>,
    id: Vec<u32>,
    uv: Vec<[f32; 2]>,
    front: Vec<bool>,
}

impl Untested {
    pub fn output(&mut self, count: usize) -> Output<'_> {
        let Self { t, object, id, uv, front } = self;
        t.resize(count, 0.0);
        object.resize(count, INVALID_ID);
        id.resize(count, INVALID_ID);
        uv.resize(count, [0.0; 2]);
        front.resize(count, false);
        Output { t, object, id, uv, front, hit: &mut [] }
    }

    fn hit(&self, i: usize) -> SceneHit {
        let crossing = Crossing { t: self.t[i], uv: self.uv[i], front: self.front[i] };
        SceneHit { crossing, object: self.object[i], primitive: self.id[i] }
    }
}

impl Job<'_> {
    /// Replaces `hits` with all those of one ray, in order. Returns the ray.
    pub fn all_hits(&self, index: usize, hits: &mut Vec<SceneHit>) -> Ray {
        let mut ray = self.source.ray(index);
        let options = self.options.get(index);
        if self.is_leaving {
            ray = later(ray, || spawn(self.scene, ray, options));
        }
        self.scene.crossings(options.isa, ray, options.filter, hits);
        if let Some(accepts) = self.accept {
            hits.retain(|hit| accepts(&ray, hit));
        }
        sort_and_merge_hits(self.scene, &ray, hits);
        ray
    }

    /// Replaces `rays` with a part's, each starting past the surface that its origin is on. For any
    /// hits, each also ends before the surface that its end is on.
    pub(super) fn leave<const ANY: bool>(&self, part: &Part<'_>, rays: &mut Vec<Ray>) {
        let (mut surface_origin, mut known, mut steps) =
            (SurfaceOrigin::default(), None, Every::<16>::default());
        let start = |index| (self.source.ray(index).origin(), self.options.filters.get(index));
        rays.clear();
        for index in part.rays.clone().take_while(|_| !steps.is_interrupted()) {
            let ray = self.source.ray(index);
            let options = self.options.get(index);
            let key = (ray.origin(), options.filter);
            let left = later(ray, || {
                if known != Some(key) && index + 1 < part.rays.end && start(index + 1) == key {
                    prepare_origin(self.scene, ray.origin(), options, &mut surface_origin);
                    known = Some(key);
                }
                match known == Some(key) {
                    true => leave(self.scene, &surface_origin, ray, options),
                    false => spawn(self.scene, ray, options),
                }
            });
            let has_end = ANY && left.is_valid() && left.t_max().is_finite();
            rays.push(if has_end { stop_short(self.scene, left, options) } else { left });
        }
    }

    /// Passes on the hits that are accepted. A ray whose hit is not goes on by itself.
    pub(super) fn test_hits<const ANY: bool>(
        &self,
        accepts: &Accept<'_>,
        part: &Part<'_>,
        untested: &Untested,
        out: &mut Output<'_>,
    ) {
        let mut steps = Every::<16>::default();
        out.clear();
        for i in (0..part.rays.len()).take_while(|_| !steps.is_interrupted()) {
            let (ray, first) = (part.ray(i), untested.hit(i));
            let mut hit = first;
            if first.is_hit() && !accepts(&ray, &first) {
                let (rest, filter) = (
                    ray.with_range(first.crossing.t.next_down().max(ray.t_min()), ray.t_max()),
                    self.options.filters.get(part.rays.start + i),
                );
                hit = self.scene.closest_accepted(self.options.isa(), rest, filter, &|hit| {
                    *hit != first && accepts(&ray, hit)
                });
            }
            if hit.is_hit() {
                out.replace::<ANY>(i, &hit);
            }
        }
    }
}

/// A valid ray starts where it would have, or where the spawned one does if that is later.
fn later(ray: Ray, spawned: impl FnOnce() -> Ray) -> Ray {
    if ray.is_valid() {
        ray.with_range(ray.t_min().max(spawned().t_min()), ray.t_max())
    } else {
        ray
    }
}
