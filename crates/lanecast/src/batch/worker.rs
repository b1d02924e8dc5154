//! One part of a batch, on one thread: the shared tree, then the instances, planes and normals.

use crate::scene::object::Struck;
use crate::{INVALID_ID, Ray, Scene};
use lanecast_accel::cast::{Caster, Layout, Output, Source, TILE, Upcoming};
use lanecast_accel::sort::radix_sort;
use lanecast_core::{Crossing, Found};
use lanecast_scalar::Primitives;
use lanecast_simd::Isa;
use std::ops::Range;
use std::sync::Arc;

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

/// Rays through instances. In each round, every ray tries the next instance along it. The rays of
/// one mesh are cast together in its frame, so they still form packets and wavefronts.
#[derive(Default)]
struct Rounds {
    caster: Caster,
    /// Each ray that may have more to hit, by its place in the part, and the instances that it meets next.
    live: Vec<u32>,
    upcoming: Vec<Upcoming>,
    /// An instance, and a ray that tries it.
    tries: [Vec<[u32; 2]>; 2],
    local: Vec<Ray>,
    t: Vec<f32>,
    id: Vec<u32>,
    uv: Vec<[f32; 2]>,
    flags: [Vec<bool>; 2],
}

impl Rounds {
    /// Offers the hits on planes and instances that come no later than each ray's `end`.
    fn run<const ANY: bool, T>(
        &mut self,
        job: &Job<'_>,
        rays: Range<usize>,
        results: &mut T,
        end: impl Fn(&T, usize) -> f32,
        offer: impl Fn(&mut T, usize, Struck),
    ) {
        let (scene, instances) = (job.scene, &job.scene.instances);
        if scene.is_all_merged() {
            return;
        }
        let ray = |results: &T, i: u32| {
            let ray = job.source.ray(rays.start + i as usize);
            ray.with_range(ray.t_min(), ray.t_max().min(end(results, i as usize)))
        };
        self.live.clear();
        for i in in_tiles(rays.len(), job.row_length) {
            let whole = job.source.ray(rays.start + i);
            if whole.is_valid() && end(results, i) > f32::NEG_INFINITY {
                for (id, object) in scene.plane_objects() {
                    object.test_each(id, (&whole, job.mask(rays.start + i)), |struck| {
                        offer(results, i, struck)
                    });
                }
                self.live.extend((!instances.list.is_empty()).then_some(i as u32));
            }
        }
        self.upcoming.clear();
        self.upcoming.resize(self.live.len(), Upcoming::START);
        while !self.live.is_empty() {
            self.look_ahead(job, rays.start, |i| ray(results, i));
            for round in 0..Upcoming::MOST {
                let [mut tries, mut spare] = std::mem::take(&mut self.tries);
                let wanted = self.live.iter().zip(&self.upcoming).filter(|&(i, next)| {
                    round < next.count && next.boxes[round].0 <= end(results, *i as usize)
                });
                tries.clear();
                tries.extend(wanted.map(|(i, next)| [next.boxes[round].1, *i]));
                spare.resize(tries.len(), [0; 2]);
                radix_sort(&mut tries, &mut spare, |pair| pair[0]);
                let instance = |pair: &[u32; 2]| &instances.list[pair[0] as usize];
                for run in tries.chunk_by(|a, b| Arc::ptr_eq(&instance(a).mesh, &instance(b).mesh))
                {
                    self.local.clear();
                    self.local.extend(
                        run.iter().map(|pair| instance(pair).local_ray(&ray(results, pair[1]))),
                    );
                    self.cast::<ANY>(&instance(&run[0]).mesh.tree, job.isa);
                    for (k, pair) in run.iter().enumerate().filter(|&(k, _)| {
                        if ANY { self.flags[1][k] } else { self.id[k] != INVALID_ID }
                    }) {
                        let crossing =
                            Crossing { t: self.t[k], uv: self.uv[k], front: self.flags[0][k] };
                        offer(
                            results,
                            pair[1] as usize,
                            Struck {
                                crossing,
                                object: instance(pair).object,
                                primitive: self.id[k],
                            },
                        );
                    }
                }
                self.tries = [tries, spare];
            }
            let mut kept = 0;
            for k in 0..self.live.len() {
                let (i, upcoming) = (self.live[k], self.upcoming[k]);
                (self.live[kept], self.upcoming[kept]) = (i, upcoming);
                kept += usize::from(upcoming.has_more(end(results, i as usize)));
            }
            self.live.truncate(kept);
            self.upcoming.truncate(kept);
        }
    }

    /// Finds the next instances along each live ray of the part that begins at `start`.
    fn look_ahead(&mut self, job: &Job<'_>, start: usize, ray: impl Fn(u32) -> Ray) {
        let instances = &job.scene.instances;
        for (live, upcoming) in
            self.live.chunks(Upcoming::FAN).zip(self.upcoming.chunks_mut(Upcoming::FAN))
        {
            let mask = |k: usize| job.mask(start + live[k] as usize);
            self.local.clear();
            self.local.extend(live.iter().map(|&i| ray(i)));
            if let (Some(isa), Some(rays), Some(upcoming)) =
                (job.isa, self.local.first_chunk(), upcoming.first_chunk_mut())
                && (1..live.len()).all(|k| mask(k) == mask(0))
                && instances.next_together(isa, (rays, mask(0)), upcoming)
            {
                continue;
            }
            for (k, upcoming) in upcoming.iter_mut().enumerate() {
                instances.next(job.isa, (self.local[k], mask(k)), upcoming);
            }
        }
    }

    /// Casts the local rays.
    fn cast<const ANY: bool>(&mut self, tree: &lanecast_accel::Tree, isa: Option<Isa>) {
        let Self { caster, local, t, id, uv, flags: [front, hit], .. } = self;
        let count = local.len().max(t.len());
        t.resize(count, 0.0);
        id.resize(count, 0);
        uv.resize(count, [0.0; 2]);
        front.resize(count, false);
        hit.resize(count, false);
        let source = Source { layout: Layout::Rays(local), range: None };
        caster.cast::<ANY>(
            (tree, isa),
            (&source, TILE),
            0..local.len(),
            &mut Output { t, id, uv, front, hit },
        );
    }
}

/// The places in a part, tile by tile, so that rays that stay together in a list are close.
fn in_tiles(count: usize, row: usize) -> impl Iterator<Item = usize> {
    let tiles = (0..count)
        .step_by(TILE * row)
        .flat_map(move |band| (0..row).step_by(TILE).map(move |x| (band, x)));
    tiles.flat_map(move |(band, x)| {
        (0..TILE)
            .flat_map(move |y| band + y * row + x..count.min(band + y * row + row.min(x + TILE)))
    })
}
