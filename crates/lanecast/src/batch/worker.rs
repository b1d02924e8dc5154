//! One part of a batch, on one thread: the shared tree, then the instances, planes and normals.

use super::rounds::Rounds;
use crate::scene::object::Struck;
use crate::{INVALID_ID, Scene};
use lanecast_accel::cast::{Output, Source};
use lanecast_core::{Crossing, Found};
use lanecast_scalar::Primitives;
use lanecast_simd::Isa;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Masks<'a> {
    Same(u32),
    Each(&'a [u32]),
}

/// What all the parts of a batch share.
pub(crate) struct Job<'a> {
    pub scene: &'a Scene,
    pub isa: Option<Isa>,
    pub source: Source<'a>,
    pub masks: Masks<'a>,
    pub row_length: usize,
}

impl Job<'_> {
    #[inline]
    pub fn mask(&self, index: usize) -> u32 {
        match self.masks {
            Masks::Same(mask) => mask,
            Masks::Each(masks) => masks[index],
        }
    }

    /// The places in a part of the rays that see nothing, not even the shared tree.
    fn blind(&self, rays: &Range<usize>) -> impl Iterator<Item = usize> {
        let (start, count) =
            (rays.start, if matches!(self.masks, Masks::Same(1..)) { 0 } else { rays.len() });
        (0..count).filter(move |i| self.mask(start + i) == 0)
    }
}

/// Some rays, and their stretch of each column.
pub(crate) struct Part<'a> {
    pub rays: Range<usize>,
    pub out: Output<'a>,
    pub object: &'a mut [u32],
    pub normal: &'a mut [[f32; 3]],
}

impl Part<'_> {
    /// All but the weights.
    #[inline]
    fn get(&self, i: usize) -> Struck {
        let crossing = Crossing {
            t: self.out.t[i],
            uv: [0.0; 2],
            front: self.out.front.get(i) == Some(&true),
        };
        Struck { crossing, object: self.object[i], primitive: self.out.id[i] }
    }

    #[inline]
    fn offer(&mut self, i: usize, struck: Struck) {
        if struck.key() < self.get(i).key() {
            self.out.set::<false>(i, &Found { crossing: struck.crossing, id: struck.primitive });
            self.object[i] = struck.object;
        }
    }
}

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Worker {
    ids: [Vec<u32>; 2],
    fronts: Vec<bool>,
    rounds: Rounds,
}

impl Worker {
    /// Returns how many rays were invalid.
    pub fn closest(&mut self, job: &Job<'_>, part: Part<'_>) -> usize {
        let (scene, Self { ids: [ids, objects], fronts, rounds }) = (job.scene, self);
        let mut part: Part<'_> = part;
        // Normals and ties need the ids, even if the caller does not.
        if part.object.is_empty() && (!part.normal.is_empty() || !scene.is_all_merged()) {
            ids.resize(part.rays.len(), 0);
            objects.resize(part.rays.len(), 0);
            (part.out.id, part.object) = (ids, objects);
        }
        if part.out.front.is_empty() && !part.normal.is_empty() {
            fronts.resize(part.rays.len(), false);
            part.out.front = fronts;
        }
        let invalid = rounds.caster.cast::<false>(
            (&scene.merged.tree, job.isa),
            (&job.source, job.row_length),
            part.rays.clone(),
            &mut part.out,
        );
        job.blind(&part.rays).for_each(|i| part.out.set::<false>(i, &Found::MISS));

        let pairs = part.out.id.iter_mut().zip(part.object.iter_mut());
        if scene.merged.objects.count() == 1 {
            pairs.for_each(|(id, object)| *object = if *id == INVALID_ID { INVALID_ID } else { 0 });
        } else {
            // Neighbouring rays often hit one object, which spares a search.
            let (mut known, mut first, mut count) = (0, 0, 0);
            for (id, object) in pairs {
                if *id != INVALID_ID && id.wrapping_sub(first) >= count {
                    let (found, index) = scene.merged.objects.locate(*id);
                    (known, first, count) =
                        (found, *id - index, scene.merged.objects.primitives(found).count() as u32);
                }
                (*object, *id) = if *id == INVALID_ID { (*id, *id) } else { (known, *id - first) };
            }
        }
        rounds.run::<false, _>(
            job,
            part.rays.clone(),
            &mut part,
            |part, i| part.out.t[i],
            Part::offer,
        );
        add_normals(job, &mut part);
        invalid
    }

    /// Returns how many rays were invalid.
    pub fn any(&mut self, job: &Job<'_>, rays: Range<usize>, hit: &mut [bool]) -> usize {
        let mut out = Output { hit, ..Output::default() };
        let invalid = self.rounds.caster.cast::<true>(
            (&job.scene.merged.tree, job.isa),
            (&job.source, job.row_length),
            rays.clone(),
            &mut out,
        );
        job.blind(&rays).for_each(|i| out.hit[i] = false);
        let end =
            |out: &Output<'_>, i: usize| if out.hit[i] { f32::NEG_INFINITY } else { f32::INFINITY };
        self.rounds.run::<true, _>(job, rays, &mut out, end, |out, i, _| out.hit[i] = true);
        invalid
    }
}

fn add_normals(job: &Job<'_>, part: &mut Part<'_>) {
    // Neighbouring rays often hit one triangle, whose normal is the same everywhere.
    let mut known = ((INVALID_ID, INVALID_ID), [0.0; 3]);
    for i in 0..part.normal.len() {
        let struck = part.get(i);
        if (struck.object, struck.primitive) == known.0 {
            part.normal[i] = known.1;
            continue;
        }
        part.normal[i] = job.scene.normal(&job.source.ray(part.rays.start + i), &struck);
        if job
            .scene
            .get(struck.object)
            .is_none_or(|object| matches!(object.primitives(), Primitives::Triangles { .. }))
        {
            known = ((struck.object, struck.primitive), part.normal[i]);
        }
    }
}
