//! Many rays that leave surfaces. Nearly all start on one triangle, far from its edges and from any other.
//! Lanes prove that, and only the rest take the careful path.

use crate::job::Job;
use crate::leaving::{self, SurfaceOrigin, leave, prepare_origin, spawn, stop_short};
use lanecast_bvh::geometry::Mesh;
use lanecast_bvh::neighbours::{Counted, MOST_POINTS, Neighbour, NeighbourSearch};
use lanecast_core::paths::Path;
use lanecast_core::{Ray, Triangle, Vec3};
use lanecast_dispatch::interrupt::Every;

use lanecast_scalar::leaving::ROUNDING;
use lanecast_simd::leaving::leaves_within;
use lanecast_simd::{Floats, Isa, Lanes, OCTET, RayLanes, Simd, Simd8, triangle, vectorize};
use std::ops::Range;

/// How many roundings of the origins' coordinates must be clear around each, in one try after another. The
/// second suits an origin near an edge, and the third a ray that grazes its own face.
const CLEARINGS: [f64; 3] = [16.0, 2.5, 256.0];
/// The rays of a part whose ends tell whether most of them end on surfaces.
const SAMPLE: usize = 64;

/// The buffers for one thread's rays.
#[derive(Default)]
pub(crate) struct Leaving {
    /// A part's rays, starting past the surfaces that they leave.
    pub rays: Vec<Ray>,
    /// The job's index for the first of them.
    first: usize,
    /// Those that are yet to be settled, in order.
    open: Vec<u32>,
    /// Those that no search in lanes can settle.
    at_instances: Vec<u32>,
    search: NeighbourSearch,
    /// For each of some open rays, its point in the search.
    points: Vec<u32>,
    /// The open rays that start on one triangle, by their places in that list, and those triangles.
    on_faces: (Vec<u32>, Vec<Triangle>),
    /// The objects and faces of those triangles.
    faces: Vec<(u32, [u32; 3])>,
}

/// Marks an open ray that has been settled.
const SETTLED: u32 = u32::MAX;

impl Leaving {
    /// Takes some of a job's rays, each starting past the surface that its origin is on.
    pub fn take(&mut self, job: &Job<'_>, rays: Range<usize>) {
        self.first = rays.start;
        self.rays.clear();
        job.source.append(job.options.isa(), rays, &mut self.rays);
        self.open_where(usize::MAX, |_, _| true);
        for roundings in CLEARINGS {
            self.settle_in_lanes(job, |this, isa, open| {
                this.start_in_lanes(job, isa, open, roundings)
            });
        }
        if !self.at_instances.is_empty() {
            self.open.append(&mut self.at_instances);
            self.open.sort_unstable();
        }
        let (mut prepared, mut known, mut steps) =
            (SurfaceOrigin::default(), None, Every::<16>::default());
        for (k, &i) in self.open.iter().enumerate().take_while(|_| !steps.is_interrupted()) {
            let start = |i: u32| {
                (self.rays[i as usize].origin(), job.options.filters.get(self.first + i as usize))
            };
            let (ray, key, options) =
                (self.rays[i as usize], start(i), job.options.get(self.first + i as usize));
            if known != Some(key) && self.open.get(k + 1).is_some_and(|&next| start(next) == key) {
                prepare_origin(job.scene, ray.origin(), options, &mut prepared);
                known = Some(key);
            }
            let spawned = match known == Some(key) {
                true => leave(job.scene, &prepared, ray, options),
                false => spawn(job.scene, ray, options),
            };
            self.rays[i as usize] = not_before(ray, spawned.t_min());
        }
    }

    /// Whether many of the rays seem to end on surfaces.
    pub fn has_ends_on_surfaces(&mut self, job: &Job<'_>) -> bool {
        self.find_ends_near_surfaces(job, SAMPLE, |_| true);
        self.open.len() > self.rays.len().min(SAMPLE) / 8
    }

    /// Ends each wanted ray before the surface that its end is on. Gives those that this changed.
    pub fn stop_short(
        &mut self,
        job: &Job<'_>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (usize, Ray)> {
        self.find_ends_near_surfaces(job, usize::MAX, is_wanted);
        let (mut steps, Self { rays, open, first, .. }) = (Every::<16>::default(), self);
        let mut is_interrupted = false;
        open.retain(|&i| {
            is_interrupted = is_interrupted || steps.is_interrupted();
            let ray = &mut rays[i as usize];
            let whole = *ray;
            if !is_interrupted {
                *ray = stop_short(job.scene, whole, job.options.get(*first + i as usize));
            }
            *ray != whole
        });
        open.iter().map(|&i| (i as usize, rays[i as usize]))
    }

    /// Opens the wanted rays, among the first `count`, that may have something near their ends.
    fn find_ends_near_surfaces(
        &mut self,
        job: &Job<'_>,
        count: usize,
        is_wanted: impl Fn(usize) -> bool,
    ) {
        self.open_where(count, |i, ray| ray.t_max().is_finite() && is_wanted(i));
        self.settle_in_lanes(job, |this, isa, open| {
            let size = this.collect(open, |ray| {
                let origin = Vec3::from(ray.origin());
                let step = Vec3::from(ray.direction()) * f64::from(ray.t_max());
                ((origin + step).rounded(), (origin.norm1() + step.norm1()) as f32)
            });
            this.search.run(job.scene, isa, leaving::CLEARING * ROUNDING * size, Counted::Distinct);
            for (i, &point) in open.iter_mut().zip(&this.points) {
                if this.search.found.get(point as usize) == Some(&Neighbour::NONE) {
                    *i = SETTLED;
                }
            }
        });
    }

    /// Opens the valid rays among the first `count` that pass a test.
    fn open_where(&mut self, count: usize, is_wanted: impl Fn(usize, &Ray) -> bool) {
        let rays = self.rays.iter().enumerate().take(count);
        self.open.clear();
        self.open.extend(
            rays.filter(|(i, ray)| is_wanted(*i, ray) && ray.is_valid()).map(|(i, _)| i as u32),
        );
    }

    /// Has `settle` mark some of the open rays, a search at a time, and drops those.
    fn settle_in_lanes(
        &mut self,
        job: &Job<'_>,
        mut settle: impl FnMut(&mut Self, Isa, &mut [u32]),
    ) {
        let is_worth_it = self.open.len() >= OCTET && job.scene.planes.is_empty();
        let Some(isa) = job.options.isa().filter(|_| is_worth_it) else { return };
        let mut open = std::mem::take(&mut self.open);
        open.chunks_mut(MOST_POINTS).for_each(|some| settle(self, isa, some));
        open.retain(|&i| i != SETTLED);
        self.open = open;
    }

    /// Fills the search with a point for each of some rays, or one for those in a row that share theirs. Returns
    /// the greatest of the sizes that come with them. A ray whose size is not finite has no point.
    fn collect(&mut self, open: &[u32], point: impl Fn(&Ray) -> ([f32; 3], f32)) -> f64 {
        let (points, mut greatest) = (&mut self.search.points, 0f32);
        points.clear();
        self.points.clear();
        self.points.extend(open.iter().map(|&i| {
            let (point, size) = point(&self.rays[i as usize]);
            if size.is_infinite() {
                return u32::MAX;
            } else if points.last() != Some(&point) {
                points.push(point);
            }
            greatest = if size > greatest { size } else { greatest };
            points.len() as u32 - 1
        }));
        greatest.into()
    }

    fn start_in_lanes(&mut self, job: &Job<'_>, isa: Isa, open: &mut [u32], roundings: f64) {
        let size = |[x, y, z]: [f32; 3]| x.abs() + y.abs() + z.abs();
        let clearing =
            roundings * ROUNDING * self.collect(open, |ray| (ray.origin(), size(ray.origin())));
        self.search.run(job.scene, isa, clearing, Counted::Distinct);
        let (places, triangles) = &mut self.on_faces;
        places.clear();
        for (place, (i, &point)) in (0..).zip(open.iter_mut().zip(&self.points)) {
            match self.search.found.get(point as usize).copied() {
                None | Some(Neighbour::OTHERS) => {}
                Some(Neighbour::INSTANCE) => self.at_instances.push(std::mem::replace(i, SETTLED)),
                Some(Neighbour::NONE) => {
                    let ray = &mut self.rays[*i as usize];
                    (*ray, *i) = (not_before(*ray, 0.0), SETTLED);
                }
                Some(_) => places.push(place),
            }
        }
        // Each trip to memory has a short loop of its own, so that those of several rays overlap.
        let objects = &job.scene.shared.objects;
        let mesh = |object| Mesh::of(objects.primitives(object));
        let face = |&place: &u32| {
            let Neighbour(id) = self.search.found[self.points[place as usize] as usize];
            let (object, index) = objects.locate(id);
            (object, mesh(object).face(index))
        };
        self.faces.clear();
        self.faces.extend(places.iter().map(face));
        triangles.clear();
        triangles.extend(self.faces.iter().map(|&(object, [a, b, c])| {
            let mesh = mesh(object);
            Triangle::new(mesh.vertex(a), mesh.vertex(b), mesh.vertex(c))
        }));
        vectorize!(isa => |s| self.leave_faces(s.wide(), open, clearing));
    }

    #[inline(always)]
    fn leave_faces<S: Simd>(&mut self, s: S, open: &mut [u32], clearing: f64) {
        let (all, (places, triangles)) = (&mut self.rays, &self.on_faces);
        for (places, triangles) in places.chunks(S::WIDTH).zip(triangles.chunks(S::WIDTH)) {
            let last = places.len() - 1;
            let rays = RayLanes::from_rows(
                s,
                #[inline(always)]
                |octet, lane| {
                    let place = places[last.min(octet * OCTET + lane)];
                    s.eight().load(bytemuck::cast_ref(&all[open[place as usize] as usize]))
                },
            );
            let faces = triangle::gather(s, |lane| &triangles[lane.min(last)]);
            let (leave, starts) = leaves_within(s, &rays, &faces, clearing);
            let starts = starts.max(rays.t_min).to_array();
            for (lane, &place) in
                places.iter().enumerate().filter(|(lane, _)| leave >> lane & 1 != 0)
            {
                Path::LoneOrigin.count();
                let i = std::mem::replace(&mut open[place as usize], SETTLED) as usize;
                all[i] = all[i].with_range(starts[lane], all[i].t_max());
            }
        }
    }
}

/// A ray that starts where it would have, or at `start` if that is later.
#[inline]
pub(crate) fn not_before(ray: Ray, start: f32) -> Ray {
    ray.with_range(ray.t_min().max(start), ray.t_max())
}
