//! Rays through instances. In each round, every ray tries the next instance along it. The rays of
//! one mesh are cast together in its frame, so they still form packets and wavefronts.

use super::worker::Job;
use crate::scene::object::Struck;
use crate::{INVALID_ID, Ray};
use lanecast_accel::cast::{Caster, Layout, Output, Source, TILE, Upcoming};
use lanecast_accel::sort::radix_sort;
use lanecast_core::Crossing;
use lanecast_simd::Isa;
use std::ops::Range;
use std::sync::Arc;

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Rounds {
    pub caster: Caster,
    /// The rays that may have more to hit, each ending at its best hit so far.
    rays: Vec<Ray>,
    /// For each, its place in the part, and the instances that it meets next.
    live: Vec<u32>,
    upcoming: Vec<Upcoming>,
    /// An instance, and a live ray that tries it.
    tries: [Vec<[u32; 2]>; 2],
    local: Vec<Ray>,
    t: Vec<f32>,
    id: Vec<u32>,
    uv: Vec<[f32; 2]>,
    flags: [Vec<bool>; 2],
}

impl Rounds {
    /// Offers the hits on planes and instances that come no later than each ray's `end`.
    pub fn run<const ANY: bool, T>(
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
        self.live.clear();
        self.rays.clear();
        for i in in_tiles(rays.len(), job.row_length) {
            let ray = job.source.ray(rays.start + i);
            if ray.is_valid() && end(results, i) > f32::NEG_INFINITY {
                for (id, object) in scene.plane_objects() {
                    object.test_each(id, (&ray, job.mask(rays.start + i)), |struck| {
                        offer(results, i, struck)
                    });
                }
                if !instances.list.is_empty() {
                    self.live.push(i as u32);
                    self.rays.push(ray.with_range(ray.t_min(), ray.t_max().min(end(results, i))));
                }
            }
        }
        self.upcoming.clear();
        self.upcoming.resize(self.live.len(), Upcoming::START);
        while !self.live.is_empty() {
            self.look_ahead(job, rays.start);
            for round in 0..Upcoming::MOST {
                let tries = self.take_tries(round);
                let instance = |pair: &[u32; 2]| &instances.list[pair[0] as usize];
                for run in tries.chunk_by(|a, b| Arc::ptr_eq(&instance(a).mesh, &instance(b).mesh))
                {
                    self.local.clear();
                    self.local.extend(
                        run.iter()
                            .map(|pair| instance(pair).local_ray(&self.rays[pair[1] as usize])),
                    );
                    self.cast::<ANY>(&instance(&run[0]).mesh.tree, job.isa);
                    for (k, pair) in run.iter().enumerate() {
                        let is_hit = if ANY { self.flags[1][k] } else { self.id[k] != INVALID_ID };
                        if is_hit {
                            let (ray, i) = (
                                &mut self.rays[pair[1] as usize],
                                self.live[pair[1] as usize] as usize,
                            );
                            let crossing =
                                Crossing { t: self.t[k], uv: self.uv[k], front: self.flags[0][k] };
                            offer(
                                results,
                                i,
                                Struck {
                                    crossing,
                                    object: instance(pair).object,
                                    primitive: self.id[k],
                                },
                            );
                            *ray = ray.with_range(
                                ray.t_min(),
                                if ANY { f32::NEG_INFINITY } else { crossing.t },
                            );
                        }
                    }
                }
                self.tries[0] = tries;
            }
            self.drop_finished();
        }
    }

    /// The tries of one round, in order of instance.
    fn take_tries(&mut self, round: usize) -> Vec<[u32; 2]> {
        let [tries, spare] = &mut self.tries;
        tries.resize(self.live.len(), [0; 2]);
        let mut count = 0;
        for (k, (ray, next)) in (0..).zip(self.rays.iter().zip(&self.upcoming)) {
            tries[count] = [next.boxes[round].1, k];
            count += usize::from((round < next.count) & (next.boxes[round].0 <= ray.t_max()));
        }
        tries.truncate(count);
        spare.resize(count, [0; 2]);
        radix_sort(tries, spare, |pair| pair[0]);
        std::mem::take(tries)
    }

    fn drop_finished(&mut self) {
        let mut kept = 0;
        for k in 0..self.live.len() {
            let (i, ray, upcoming) = (self.live[k], self.rays[k], self.upcoming[k]);
            (self.live[kept], self.rays[kept], self.upcoming[kept]) = (i, ray, upcoming);
            kept += usize::from(upcoming.has_more(ray.t_max()));
        }
        self.live.truncate(kept);
        self.rays.truncate(kept);
        self.upcoming.truncate(kept);
    }

    /// Finds the next instances along each live ray of the part that begins at `start`.
    fn look_ahead(&mut self, job: &Job<'_>, start: usize) {
        let instances = &job.scene.instances;
        let fans = self.live.chunks(Upcoming::FAN).zip(self.rays.chunks(Upcoming::FAN));
        for ((live, rays), upcoming) in fans.zip(self.upcoming.chunks_mut(Upcoming::FAN)) {
            let mask = |k: usize| job.mask(start + live[k] as usize);
            if let (Some(isa), Some(rays), Some(upcoming)) =
                (job.isa, rays.first_chunk(), upcoming.first_chunk_mut())
                && (1..live.len()).all(|k| mask(k) == mask(0))
                && instances.next_together(isa, (rays, mask(0)), upcoming)
            {
                continue;
            }
            for (k, upcoming) in upcoming.iter_mut().enumerate() {
                instances.next(job.isa, (rays[k], mask(k)), upcoming);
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
