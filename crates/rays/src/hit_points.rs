//! The points of many hits. Those on triangles with nothing else near are found in lanes, and the rest
//! one by one.

use crate::batch::{BLOCK, HitFaces, Source};
use crate::hit_point::hit_point;
use lanecast_bvh::neighbours::{Counted, Neighbour, NeighbourSearch};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::paths::Path;
use lanecast_core::{INVALID_ID, SceneHit};
use lanecast_dispatch::interrupt::Every;
use lanecast_simd::leaving::{Landed, land};
use lanecast_simd::{
    Floats, Isa, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Simd8, first_lanes, set_bits, triangle,
    vectorize,
};

/// The closest hits of some consecutive rays.
#[derive(Clone, Copy)]
pub struct HitColumns<'a> {
    /// The index of the first ray.
    pub first: usize,
    /// Each hit's `t`.
    pub t: &'a [f32],
    /// Its object.
    pub objects: &'a [u32],
    /// Its primitive.
    pub primitives: &'a [u32],
}

/// Writes [`hit_point`] for each of up to [`MOST_POINTS`](lanecast_bvh::neighbours::MOST_POINTS) hits,
/// or NaN for a miss.
pub fn hit_points(
    scene: &SceneTree,
    isa: Option<Isa>,
    source: &Source<'_>,
    hits: HitColumns<'_>,
    points: &mut [[f32; 3]],
) {
    points.fill([f32::NAN; 3]);
    let mut batch = PointBatch {
        source,
        hits,
        search: NeighbourSearch::default(),
        rays: Vec::new(),
        left: Vec::new(),
    };
    match isa.filter(|_| points.len() >= MAX_WIDTH && scene.planes.is_empty()) {
        Some(isa) => batch.find_in_lanes(scene, isa, points),
        None => batch.left.extend((0..points.len()).filter(|&i| hits.objects[i] != INVALID_ID)),
    }
    let mut steps = Every::<16>::default();
    for i in batch.left.into_iter().take_while(|_| !steps.is_interrupted()) {
        let mut hit =
            SceneHit { object: hits.objects[i], primitive: hits.primitives[i], ..SceneHit::MISS };
        hit.crossing.t = hits.t[i];
        points[i] = hit_point(scene, isa, &source.ray(hits.first + i), &hit);
    }
}

struct PointBatch<'a> {
    source: &'a Source<'a>,
    hits: HitColumns<'a>,
    search: NeighbourSearch,
    /// The ray of each of the search's points.
    rays: Vec<u32>,
    /// The rays whose points are found one by one.
    left: Vec<usize>,
}

impl PointBatch<'_> {
    fn find_in_lanes(&mut self, scene: &SceneTree, isa: Isa, points: &mut [[f32; 3]]) {
        let HitColumns { objects, primitives, .. } = self.hits;
        let (mut faces, mut radius) = (HitFaces::new(), 0.0);
        self.rays.reserve(points.len());
        self.search.points.reserve(points.len());
        let mut runs = Vec::new();
        for start in (0..points.len()).step_by(BLOCK) {
            // The last block takes a few of the one before again, if it needs them to fill a vector.
            let end = points.len().min(start + BLOCK);
            let block = start.min(end - MAX_WIDTH)..end;
            faces.fetch(
                scene,
                &objects[block.clone()],
                &primitives[block.clone()],
                |some, object, is_fetched| {
                    runs.push((
                        some,
                        is_fetched && object.is_some_and(|object| object.map.is_none()),
                    ));
                },
            );
            let mut on_meshes = [false; BLOCK];
            for (runs, is_plain) in runs.drain(..) {
                let rays = faces.rays(runs, block.len());
                let object = objects[block.start + rays.start];
                if is_plain && scene.shared.holds(object) {
                    on_meshes[rays].fill(true);
                } else if object != INVALID_ID {
                    self.left.extend(rays.map(|ray| block.start + ray));
                }
            }
            let on_meshes = &on_meshes[..block.len()];
            radius = vectorize!(isa => |s| self.land(s.wide(), &faces, block.start, on_meshes))
                .max(radius);
        }

        self.search.run(scene, isa, radius.into(), Counted::All);
        for ((&ray, &point), &near) in
            self.rays.iter().zip(&self.search.points).zip(&self.search.found)
        {
            let ray = ray as usize;
            if near == Neighbour(scene.shared.objects.first_id(objects[ray]) + primitives[ray]) {
                Path::LonePoint.count();
                points[ray] = point;
            } else {
                self.left.push(ray);
            }
        }
    }

    /// Adds the points of the wanted rays of a block, which begins at `start`, to the search. Returns the radius
    /// that they need.
    #[inline(always)]
    fn land<S: Simd>(&mut self, s: S, faces: &HitFaces, start: usize, wanted: &[bool]) -> f32 {
        let mut radius = s.splat(0.0);
        for next in (0..wanted.len()).step_by(S::WIDTH) {
            let first = next.min(wanted.len() - S::WIDTH);
            let flags = wanted[first..][..S::WIDTH].iter().enumerate();
            let lanes = flags.fold(0, |bits, (lane, &flag)| bits | u32::from(flag) << lane)
                & !first_lanes(next - first);
            if lanes == 0 {
                continue;
            }
            let (ray, index) = (start + first, self.hits.first + start + first);
            let rays = self.source.lanes(s, [index, index + S::WIDTH - OCTET], 1);
            let triangles = triangle::gather(s, |lane| &faces.triangles[faces.run(first + lane)]);
            let Landed { points, radii, done } =
                land(s, &rays, s.load_from(&self.hits.t[ray..]), &triangles);
            let done = done & rays.regular(s).bits() & lanes;
            radius = radii.zero_unless(s.mask(done)).max(radius);
            let (x, y, z) = (points.x.to_array(), points.y.to_array(), points.z.to_array());
            let point = |lane: usize| [x[lane % S::WIDTH], y[lane % S::WIDTH], z[lane % S::WIDTH]];
            if done == S::ALL {
                self.search.points.extend((0..S::WIDTH).map(point));
                self.rays.extend((ray..ray + S::WIDTH).map(|ray| ray as u32));
            } else {
                self.search.points.extend(set_bits::<MAX_WIDTH>(done).map(point));
                self.rays.extend(set_bits::<MAX_WIDTH>(done).map(|lane| (ray + lane) as u32));
                self.left.extend(set_bits::<MAX_WIDTH>(lanes & !done).map(|lane| ray + lane));
            }
        }
        radius.greatest()
    }
}
