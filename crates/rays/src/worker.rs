//! One part of a batch, on one thread: the shared tree, then the planes, the instances, what lies
//! behind the rays, and normals.

use crate::batch::{Layout, Output, Part, Source, add_normals};
use crate::caster::Caster;
use crate::first_hit::{FirstHit, any_hit};
use crate::instances::Task;
use crate::job::Job;
use crate::leaving_batch::Leaving;
use crate::negative_range::cast_behind;
use crate::options::Accepting;
use crate::planes::cast_planes;
use lanecast_bvh::scene::{Filters, SceneTree};
use lanecast_bvh::tree::{LeafFilter, Passing};
use lanecast_core::{INVALID_ID, Ray, SceneHit, TreeHit};
use lanecast_dispatch::interrupt::{self, Every};
use std::cell::Cell;
use std::ops::Range;

#[derive(Default)]
struct Buffers {
    ids: Vec<u32>,
    objects: Vec<u32>,
    fronts: Vec<bool>,
    casting: Casting,
}

#[derive(Default)]
struct Casting {
    caster: Caster,
    /// A part's rays, with their ranges cut off at zero.
    ahead: Vec<Ray>,
    leaving: Leaving,
    accepting: Accepting,
}

thread_local! {
    /// Making them takes longer than a small batch does.
    static SPARE: Cell<Option<Box<Buffers>>> = const { Cell::new(None) };
}

/// One thread's part in a batch. It borrows the buffers that the thread's last batch left.
pub struct Worker(Option<Box<Buffers>>);

impl Default for Worker {
    fn default() -> Self {
        Self(SPARE.try_with(Cell::take).ok().flatten())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // A thread that is ending keeps nothing.
        _ = SPARE.try_with(|spare| spare.set(self.0.take()));
    }
}

impl Worker {
    /// Returns how many rays were invalid.
    pub fn closest(
        &mut self,
        job: &Job<'_>,
        rays: Range<usize>,
        out: Output<'_>,
        normals: &mut [[f32; 3]],
    ) -> usize {
        let Buffers { ids, objects, fronts, casting } = &mut **self.0.get_or_insert_default();
        let mut out: Output<'_> = out;
        // Normals and ties need the ids, even if the caller does not.
        if out.object.is_empty() && (!normals.is_empty() || !job.scene.is_all_shared()) {
            ids.resize(rays.len(), 0);
            objects.resize(rays.len(), 0);
            (out.id, out.object) = (ids, objects);
        }
        if out.front.is_empty() && !normals.is_empty() {
            fronts.resize(rays.len(), false);
            out.front = fronts;
        }
        let part = Part { source: &job.source, grid: job.grid, rays };
        let invalid = job.cast::<false>(casting, &part, &mut out);
        if !normals.is_empty() && interrupt::check().is_ok() {
            add_normals(job.scene, job.options.isa(), &part, &out, normals);
        }
        invalid
    }

    /// Returns how many rays were invalid.
    pub fn any(&mut self, job: &Job<'_>, rays: Range<usize>, hit: &mut [bool]) -> usize {
        let part = Part { source: &job.source, grid: job.grid, rays };
        let Buffers { casting, .. } = &mut **self.0.get_or_insert_default();
        job.cast::<true>(casting, &part, &mut Output { hit, ..Output::default() })
    }
}

impl Job<'_> {
    fn cast<const ANY: bool>(
        &self,
        buffers: &mut Casting,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        let Casting { caster, ahead, leaving, accepting } = buffers;
        let (first, mut job) = (part.rays.start, Job { ..*self });
        let mut cast = |job: &Job<'_>, part: &Part<'_>, out: &mut Output<'_>| {
            let Some(accepts) = self.accept else {
                return job.cast_plain::<ANY>(caster, ahead, part, out);
            };
            let cast = |caster: &mut Caster, out: &mut Output<'_>| {
                job.cast_plain::<false>(caster, ahead, part, out)
            };
            job.cast_accepting::<ANY>((accepts, first), part, (caster, accepting), cast, out)
        };
        if !self.is_leaving {
            return cast(self, part, out);
        }
        leaving.take(self, part.rays.clone());
        // Where few rays end on surfaces, only the ends of those that hit need a look.
        let ends_first = ANY && leaving.has_ends_on_surfaces(self);
        if ends_first {
            _ = leaving.stop_short(self, |_| true);
        }
        let source = Source { layout: Layout::Rays(&leaving.rays), range: None };
        job.options.filters = self.options.filters.skip(first);
        let invalid = cast(&job, &Part { source: &source, rays: 0..part.rays.len(), ..*part }, out);
        if ANY && !ends_first {
            let hits = Cell::from_mut(out.hit).as_slice_of_cells();
            let mut steps = Every::<16>::default();
            for (i, ray) in
                leaving.stop_short(self, |i| hits[i].get()).take_while(|_| !steps.is_interrupted())
            {
                hits[i].set(self.is_blocked(first + i, &ray));
            }
        }
        invalid
    }

    /// Whether a ray, in place of one of the job's, has any hit that is accepted.
    fn is_blocked(&self, index: usize, ray: &Ray) -> bool {
        let (scene, options) = (self.scene, self.options.get(index));
        let Some(accepts) = self.accept else { return any_hit(scene, ray, options) };
        let test = &|hit: &SceneHit| accepts(index, hit, scene.normal(ray, hit));
        scene.closest_accepted(options.isa, *ray, options.filter, test).is_hit()
    }

    fn cast_plain<const ANY: bool>(
        &self,
        caster: &mut Caster,
        copy: &mut Vec<Ray>,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        let Some((isa, (source, first))) =
            self.options.isa().and_then(|isa| Some((isa, part.ahead(copy)?)))
        else {
            return self.cast_ahead::<ANY>(caster, part, part, out);
        };
        let ahead = Part { source: &source, rays: first..first + part.rays.len(), ..*part };
        let invalid = self.cast_ahead::<ANY>(caster, part, &ahead, out);
        if interrupt::check().is_ok() {
            cast_behind::<ANY>(self.scene, isa, self.find_nearest, part, self.options.filters, out);
        }
        invalid
    }

    /// Casts `whole` at the planes, and `part` at all else. They differ only in where ranges start.
    #[inline(never)]
    fn cast_ahead<const ANY: bool>(
        &self,
        caster: &mut Caster,
        whole: &Part<'_>,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        let (scene, filters) =
            (self.scene, self.options.filters.skip(whole.rays.start - part.rays.start));
        let (has_instances, mut invalid) = (!scene.instances.is_empty(), 0);
        if has_instances && scene.shared.tree.bounds().is_none() {
            out.clear();
        } else {
            invalid = self.cast_shared::<ANY>(caster, part, &filters, out);
            // An interrupted cast leaves ids that name nothing.
            if interrupt::check().is_err() {
                return invalid;
            }
            name_objects(scene, out);
        }
        cast_planes::<ANY>(scene, self.options.isa(), whole, self.options.filters, out);
        if has_instances {
            let task = Task { scene, isa: self.options.isa(), part, filters };
            invalid = 0;
            for i in caster
                .cast_instances::<ANY>(self.options.isa(), &task, out)
                .iter()
                .map(|&i| i as usize)
            {
                let (ray, [end]) = (part.ray(i), out.ends::<ANY, 1>(i, 1));
                if !ray.is_valid() {
                    invalid += 1;
                    continue;
                } else if interrupt::check().is_err() {
                    break;
                }
                let ray = ray.with_range(ray.t_min(), end.min(ray.t_max()));
                let mut visitor =
                    FirstHit::<ANY>::new(scene, self.options.isa(), ray, task.filter(i));
                scene.visit_instances(self.options.isa(), &mut visitor);
                if visitor.best.is_hit() {
                    out.offer::<ANY>(i, &visitor.best);
                }
            }
        }
        invalid
    }

    /// Casts at the shared tree, in runs of rays that see the same part of it.
    fn cast_shared<const ANY: bool>(
        &self,
        caster: &mut Caster,
        part: &Part<'_>,
        filters: &Filters<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        let labels = &*self.scene.labels;
        let Range { start, end } = part.rays;
        let is_blind = |mask: u32| !labels.some_share(mask);
        let passing = |i| labels.passing(filters.get(i));
        let mut first = start;
        let mut invalid = 0;
        while first < end && interrupt::check().is_ok() {
            let seen = passing(first);
            let changes =
                |all: Option<&[u32]>, i: usize| all.is_some_and(|all| all[i] != all[i - 1]);
            // A blind ray does not end a run. It is cast with the others, and its hit is dropped.
            let ends_run = |&i: &usize| {
                (changes(filters.masks, i) || changes(filters.ignored, i))
                    && !is_blind(filters.get(i).condition.mask)
                    && passing(i) != seen
            };
            // Where the objects have one mask, a ray's own either passes them all or is blind.
            let masks_matter = !labels.have_one_mask() || seen == Passing::Nothing;
            let may_end = filters.ignored.is_some() || (filters.masks.is_some() && masks_matter);
            let last = if may_end { (first + 1..end).find(ends_run).unwrap_or(end) } else { end };
            let run = Part { rays: first..last, ..*part };
            let out = &mut out.slice(first - start..last - start);
            if seen == Passing::Nothing {
                out.clear();
                invalid += (0..last - first).filter(|&i| !run.ray(i).is_valid()).count();
            } else {
                let mut storage = None;
                let leaf_filter = LeafFilter::new(filters.common.side, seen, labels, &mut storage);
                invalid += caster.cast::<ANY>(
                    self.options.isa(),
                    &self.scene.shared.tree,
                    leaf_filter,
                    &run,
                    out,
                );
            }
            first = last;
        }
        let masks = filters.masks.map_or(&[][..], |all| &all[start..end]);
        for (i, _) in masks.iter().enumerate().filter(|&(_, &mask)| is_blind(mask)) {
            out.set::<ANY>(i, &TreeHit::MISS);
        }
        invalid
    }
}

/// Turns the shared tree's ids into objects and their primitives.
fn name_objects(scene: &SceneTree, out: &mut Output<'_>) {
    let objects = &scene.shared.objects;
    let pairs = out.id.iter_mut().zip(out.object.iter_mut());
    if objects.count() == 1 {
        return pairs
            .for_each(|(id, object)| *object = if *id == INVALID_ID { INVALID_ID } else { 0 });
    }
    // Neighbouring rays often hit one object, which spares a search.
    let (mut known, mut first, mut count) = (0, 0, 0);
    for (id, object) in pairs {
        if *id != INVALID_ID && id.wrapping_sub(first) >= count {
            let (found, index) = objects.locate(*id);
            (known, first, count) = (found, *id - index, objects.primitives(found).count() as u32);
        }
        (*object, *id) = if *id == INVALID_ID { (*id, *id) } else { (known, *id - first) };
    }
}
