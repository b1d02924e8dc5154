//! Many rays that leave surfaces. Nearly all start on one triangle, far from its edges and from any other.
//! Lanes prove that, and only the rest take the careful path.

use crate::job::Job;
use crate::leaving::{self, SurfaceOrigin, leave, prepare_origin, spawn, stop_short};
use lanecast_bvh::neighbours::{Counted, MOST_POINTS, Neighbour, NeighbourSearch};
use lanecast_bvh::tree::Objects;
use lanecast_core::paths::Path;
use lanecast_core::{Ray, Triangle, Vec3};
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::Primitives;
use lanecast_scalar::leaving::ROUNDING;
use lanecast_simd::leaving::leaves_within;
use lanecast_simd::{Floats, Isa, OCTET, RayLanes, Simd, Simd8, triangle, vectorize};
use std::ops::Range;

/// How many roundings of the origins' coordinates must be clear around each. With more, fewer rays graze too
/// closely to pass their own face in that room, but more start too near an edge.
const CLEARING: f64 = 24.0;

/// The buffers for one thread's rays.
#[derive(Default)]
pub(crate) struct Leaving {
    /// A part's rays, starting past the surfaces that they leave.
    pub rays: Vec<Ray>,
    search: NeighbourSearch,
    /// Some rays of a block, each with its point in the search.
    searched: Vec<(u32, u32)>,
    /// Those of them that start on one triangle, and that triangle.
    on_faces: (Vec<u32>, Vec<Triangle>),
    /// For each ray of a block, whether its start needs the careful path, and then whether its end does.
    is_open: Vec<bool>,
}

impl Leaving {
    /// Takes some of a job's rays, each starting past the surface that its origin is on. If `has_ends`, each
    /// also ends before the surface that its end is on.
    pub fn take(&mut self, job: &Job<'_>, all: Range<usize>, has_ends: bool) {
        self.rays.clear();
        let mut steps = Every::<16>::default();
        for first in all.clone().step_by(MOST_POINTS) {
            let (block, done) = (first..all.end.min(first + MOST_POINTS), self.rays.len());
            self.rays.extend(block.clone().map(|index| job.source.ray(index)));
            let isa = job.options.isa().filter(|_| block.len() >= OCTET);

            self.open_all(done, |_| true);
            if let Some(isa) = isa {
                self.start_in_lanes(job, isa, done);
            }
            let (mut prepared, mut known) = (SurfaceOrigin::default(), None);
            let start = |index| (job.source.ray(index).origin(), job.options.filters.get(index));
            for i in (0..block.len()).filter(|&i| self.is_open[i]) {
                if steps.is_interrupted() {
                    return self.rays.truncate(done);
                }
                let (ray, index) = (self.rays[done + i], first + i);
                let options = job.options.get(index);
                let key = (ray.origin(), options.filter);
                let is_shared =
                    i + 1 < block.len() && self.is_open[i + 1] && start(index + 1) == key;
                if known != Some(key) && is_shared {
                    prepare_origin(job.scene, ray.origin(), options, &mut prepared);
                    known = Some(key);
                }
                let spawned = match known == Some(key) {
                    true => leave(job.scene, &prepared, ray, options),
                    false => spawn(job.scene, ray, options),
                };
                self.rays[done + i] = not_before(ray, spawned.t_min());
            }

            self.open_all(done, |ray| has_ends && ray.t_max().is_finite());
            if let Some(isa) = isa.filter(|_| self.is_open.contains(&true)) {
                self.end_in_lanes(job, isa, done);
            }
            for i in (0..block.len()).filter(|&i| self.is_open[i]) {
                if steps.is_interrupted() {
                    return self.rays.truncate(done);
                }
                self.rays[done + i] =
                    stop_short(job.scene, self.rays[done + i], job.options.get(first + i));
            }
        }
    }

    /// Opens the valid rays from one on that pass a test, and closes the others.
    fn open_all(&mut self, first: usize, is_wanted: impl Fn(&Ray) -> bool) {
        self.is_open.clear();
        self.is_open.extend(self.rays[first..].iter().map(|ray| is_wanted(ray) && ray.is_valid()));
    }

    /// Fills the search with a point for each open ray that has one, and one for rays in a row that share
    /// theirs. Returns the greatest of the sizes that come with them.
    fn collect(&mut self, first: usize, point: impl Fn(&Ray) -> ([f32; 3], f32)) -> f64 {
        let (points, mut greatest) = (&mut self.search.points, 0f32);
        points.clear();
        self.searched.clear();
        for (i, ray) in self.rays[first..].iter().enumerate().filter(|&(i, _)| self.is_open[i]) {
            let (point, size) = point(ray);
            if size < f32::MAX {
                if points.last() != Some(&point) {
                    points.push(point);
                }
                self.searched.push((i as u32, points.len() as u32 - 1));
                greatest = if size > greatest { size } else { greatest };
            }
        }
        greatest.into()
    }

    fn start_in_lanes(&mut self, job: &Job<'_>, isa: Isa, first: usize) {
        let size = |[x, y, z]: [f32; 3]| x.abs() + y.abs() + z.abs();
        let clearing =
            CLEARING * ROUNDING * self.collect(first, |ray| (ray.origin(), size(ray.origin())));
        self.search.run(job.scene, isa, clearing, Counted::Distinct);
        let (rays, triangles) = &mut self.on_faces;
        rays.clear();
        triangles.clear();
        let mut last = None;
        for &(i, point) in &self.searched {
            match self.search.found[point as usize] {
                Neighbour::OTHERS => {}
                Neighbour::NONE => {
                    let ray = &mut self.rays[first + i as usize];
                    (*ray, self.is_open[i as usize]) = (not_before(*ray, 0.0), false);
                }
                near => {
                    if last.is_none_or(|(known, _)| known != near) {
                        last =
                            triangle_of(&job.scene.shared.objects, near).map(|face| (near, face));
                    }
                    if let Some((_, face)) = last {
                        rays.push(i);
                        triangles.push(face);
                    }
                }
            }
        }
        vectorize!(isa => |s| self.leave_faces(s.wide(), first, clearing));
    }

    #[inline(always)]
    fn leave_faces<S: Simd>(&mut self, s: S, first: usize, clearing: f64) {
        let (all, (indices, triangles)) = (&mut self.rays[first..], &self.on_faces);
        for (indices, triangles) in indices.chunks(S::WIDTH).zip(triangles.chunks(S::WIDTH)) {
            let last = indices.len() - 1;
            let rays = RayLanes::from_rows(
                s,
                #[inline(always)]
                |octet, lane| {
                    let ray = &all[indices[last.min(octet * OCTET + lane)] as usize];
                    s.eight().load(bytemuck::cast_ref(ray))
                },
            );
            let faces = triangle::gather(s, |lane| &triangles[lane.min(last)]);
            let (leave, starts) = leaves_within(s, &rays, &faces, clearing);
            let starts = starts.to_array();
            for (lane, &i) in indices.iter().enumerate().filter(|&(lane, _)| leave >> lane & 1 != 0)
            {
                Path::LoneOrigin.count();
                (all[i as usize], self.is_open[i as usize]) =
                    (not_before(all[i as usize], starts[lane]), false);
            }
        }
    }

    /// Closes the rays whose ends have nothing near.
    fn end_in_lanes(&mut self, job: &Job<'_>, isa: Isa, first: usize) {
        let size = self.collect(first, |ray| {
            let (origin, step) =
                (Vec3::from(ray.origin()), Vec3::from(ray.direction()) * f64::from(ray.t_max()));
            ((origin + step).rounded(), (origin.norm1() + step.norm1()) as f32)
        });
        self.search.run(job.scene, isa, leaving::CLEARING * ROUNDING * size, Counted::Distinct);
        for &(i, point) in &self.searched {
            self.is_open[i as usize] = self.search.found[point as usize] != Neighbour::NONE;
        }
    }
}

/// A ray that starts where it would have, or at `start` if that is later.
#[inline]
pub(crate) fn not_before(ray: Ray, start: f32) -> Ray {
    ray.with_range(ray.t_min().max(start), ray.t_max())
}

fn triangle_of(objects: &Objects, Neighbour(id): Neighbour) -> Option<Triangle> {
    let (object, index) = objects.locate(id);
    match objects.primitives(object) {
        Primitives::Triangles { vertices, faces } => {
            Some(Primitives::triangle(vertices, faces[index as usize]))
        }
        _ => None,
    }
}
