//! A batch with the caller's test of its hits, and one ray's list of all its hits.

use crate::accept::HitTest;
use crate::all_hits::sort_and_merge_hits;
use crate::batch::{Layout, Output, Part, Source};
use crate::caster::Caster;
use crate::job::{Accept, Job};
use crate::leaving::spawn;
use crate::leaving_batch::not_before;
use lanecast_core::{Crossing, INVALID_ID, Ray, SceneHit, TreeHit};
use lanecast_dispatch::interrupt::{self, Every};

/// The buffers of a cast with a test.
#[derive(Default)]
pub(crate) struct Accepting {
    columns: Columns,
    /// In place of those, for any hit.
    flags: Vec<bool>,
    /// The rays that the wavefront takes, and their places in the part.
    rays: Vec<Ray>,
    places: Vec<u32>,
}

/// Hits on their way to the output.
#[derive(Default)]
struct Columns {
    t: Vec<f32>,
    object: Vec<u32>,
    id: Vec<u32>,
    uv: Vec<[f32; 2]>,
    front: Vec<bool>,
}

impl Columns {
    fn output(&mut self, count: usize) -> Output<'_> {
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
        if self.is_leaving && ray.is_valid() {
            ray = not_before(ray, spawn(self.scene, ray, options).t_min());
        }
        self.scene.crossings(options.isa, ray, options.filter, hits);
        if let Some(accepts) = self.accept {
            hits.retain(|hit| accepts(index, hit, self.scene.normal(&ray, hit)));
        }
        sort_and_merge_hits(self.scene, &ray, hits);
        ray
    }

    /// Casts a part with a test, whose index for the part's first ray is `first`. Returns how many rays
    /// were invalid. `cast` finds the first hits with no test.
    pub(super) fn cast_accepting<const ANY: bool>(
        &self,
        (accepts, first): (&Accept<'_>, usize),
        part: &Part<'_>,
        (caster, buffers): (&mut Caster, &mut Accepting),
        cast: impl FnOnce(&mut Caster, &mut Output<'_>) -> usize,
        out: &mut Output<'_>,
    ) -> usize {
        let Accepting { columns, flags, places, rays } = buffers;
        let (scene, count, mut storage) = (self.scene, part.rays.len(), None);
        // The wavefront takes one tree, seen through one filter.
        let is_plain = scene.is_all_shared() && !self.options.filters.vary();
        let shared = (self.options.isa().filter(|_| is_plain))
            .zip(scene.shared_tree(self.options.filters.common, &mut storage));
        let is_accepted = |i: usize, hit: &SceneHit, normal: Option<[f32; 3]>| {
            accepts(first + i, hit, normal.unwrap_or_else(|| scene.normal(&part.ray(i), hit)))
        };
        let (mut steps, mut invalid) = (Every::<16>::default(), 0);
        out.clear();
        places.clear();
        rays.clear();
        if shared.is_some() && part.grid.row_length == 1 {
            places.extend(0..count as u32);
            part.source.append(self.options.isa(), part.rays.clone(), rays);
        } else {
            // An image is cast in tiles, and only the rays whose first hits are rejected go on.
            invalid = cast(caster, &mut columns.output(count));
            // An interrupted cast leaves ids that name nothing.
            let count = if interrupt::check().is_ok() { count } else { 0 };
            for i in (0..count).filter(|&i| columns.hit(i).is_hit()) {
                if steps.is_interrupted() {
                    return invalid;
                }
                let (ray, mut hit) = (part.ray(i), columns.hit(i));
                if !is_accepted(i, &hit, None) {
                    let rest = not_before(ray, hit.crossing.t.next_down());
                    if shared.is_some() {
                        places.push(i as u32);
                        rays.push(rest);
                        continue;
                    }
                    let (rejected, filter) = (hit, self.options.filters.get(part.rays.start + i));
                    let test = &|hit: &SceneHit| *hit != rejected && is_accepted(i, hit, None);
                    hit = scene.closest_accepted(self.options.isa(), rest, filter, test);
                }
                if hit.is_hit() {
                    out.replace::<ANY>(i, &hit);
                }
            }
        }
        let Some((isa, shared)) = shared.filter(|_| !rays.is_empty()) else { return invalid };

        let source = Source { layout: Layout::Rays(rays), range: None };
        let rest = Part { source: &source, rays: 0..rays.len(), ..*part };
        let accepts = &|k: usize, hit: &TreeHit, normal| {
            is_accepted(places[k] as usize, &shared.scene_hit(*hit), normal)
        };
        let test = HitTest { accepts, is_any: ANY };
        if ANY {
            flags.resize(rays.len(), false);
            let found = &mut Output { hit: flags, ..Output::default() };
            invalid += caster.cast_tested::<true>(isa, shared.view(), &rest, &test, found);
            places.iter().zip(&*flags).for_each(|(&place, &hit)| out.hit[place as usize] = hit);
            return invalid;
        }
        let found = &mut columns.output(rays.len());
        found.clear();
        invalid += caster.cast_tested::<false>(isa, shared.view(), &rest, &test, found);
        for (k, &place) in places.iter().enumerate() {
            let SceneHit { crossing, primitive: id, .. } = columns.hit(k);
            if id != INVALID_ID {
                out.replace::<ANY>(place as usize, &shared.scene_hit(TreeHit { crossing, id }));
            }
        }
        invalid
    }
}
