//! One part of a batch, on one thread: the shared tree, then the planes, instances and normals.

use super::normals::add_normals;
use crate::scene::object::Struck;
use crate::{INVALID_ID, Scene};
use lanecast_accel::cast::{Caster, Masks, Output, Part, Source};
use lanecast_core::Found;
use lanecast_simd::Isa;
use std::ops::Range;

/// What all the parts of a batch share.
pub(crate) struct Job<'a> {
    pub scene: &'a Scene,
    pub isa: Option<Isa>,
    pub source: Source<'a>,
    pub masks: Masks<'a>,
    pub row_length: usize,
}

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Worker {
    ids: [Vec<u32>; 2],
    fronts: Vec<bool>,
    caster: Caster,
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
        let Self { ids: [ids, objects], fronts, caster } = self;
        let mut out: Output<'_> = out;
        // Normals and ties need the ids, even if the caller does not.
        if out.object.is_empty() && (!normals.is_empty() || !job.scene.is_all_merged()) {
            ids.resize(rays.len(), 0);
            objects.resize(rays.len(), 0);
            (out.id, out.object) = (ids, objects);
        }
        if out.front.is_empty() && !normals.is_empty() {
            fronts.resize(rays.len(), false);
            out.front = fronts;
        }
        let part = Part { source: &job.source, row_length: job.row_length, rays };
        let invalid = job.cast::<false>(caster, &part, &mut out);
        add_normals(job, &part, &out, normals);
        invalid
    }

    /// Returns how many rays were invalid.
    pub fn any(&mut self, job: &Job<'_>, rays: Range<usize>, hit: &mut [bool]) -> usize {
        let part = Part { source: &job.source, row_length: job.row_length, rays };
        job.cast::<true>(&mut self.caster, &part, &mut Output { hit, ..Output::default() })
    }
}

impl Job<'_> {
    fn cast<const ANY: bool>(
        &self,
        caster: &mut Caster,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        let (scene, count) = (self.scene, part.rays.len());
        let mask = |i: usize| self.masks.get(part.rays.start + i);
        let has_instances = !scene.instances.crowd.list.is_empty();
        let mut invalid = 0;
        if has_instances && scene.merged.tree.bounds().is_none() {
            out.clear();
        } else {
            invalid = caster.cast::<ANY>((&scene.merged.tree, self.isa), part, out);
            if !matches!(self.masks, Masks::Same(1..)) {
                (0..count).filter(|&i| mask(i) == 0).for_each(|i| out.set::<ANY>(i, &Found::MISS));
            }
            name_objects(scene, out);
        }
        if !scene.planes.is_empty() {
            for (i, ray) in (0..count).map(|i| (i, part.ray(i))).filter(|(_, ray)| ray.is_valid()) {
                let mut best = Struck::MISS;
                scene.hit_planes((&ray, mask(i)), &mut best);
                offer::<ANY>(out, i, best);
            }
        }
        if has_instances {
            invalid = 0;
            let left = caster.cast_instances::<ANY>(
                (&scene.instances.crowd, self.isa),
                (part, self.masks),
                out,
            );
            for i in left.iter().map(|&i| i as usize) {
                let (ray, [end]) = (part.ray(i), out.ends::<ANY, 1>(i));
                if ray.is_valid() {
                    let (ray, mut best) =
                        (ray.with_range(ray.t_min(), end.min(ray.t_max())), Struck::MISS);
                    scene.instances.hit::<ANY>(self.isa, (ray, mask(i)), &mut best);
                    offer::<ANY>(out, i, best);
                } else {
                    invalid += 1;
                }
            }
        }
        invalid
    }
}

fn offer<const ANY: bool>(out: &mut Output<'_>, index: usize, struck: Struck) {
    if struck.is_hit() {
        out.offer::<ANY>(
            index,
            struck.object,
            &Found { crossing: struck.crossing, id: struck.primitive },
        );
    }
}

/// Turns the shared tree's ids into objects and their primitives.
fn name_objects(scene: &Scene, out: &mut Output<'_>) {
    let objects = &scene.merged.objects;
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
