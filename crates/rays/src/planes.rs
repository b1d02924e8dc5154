//! Rays against planes, which no tree holds. A plane that lies past a ray's best hit is ruled out
//! in lanes.

use crate::batch::{Output, Part, Tile};
use lanecast_bvh::filter::{Filter, Side};
use lanecast_bvh::scene::{Filters, Object, SceneTree};
use lanecast_core::paths::Path;
use lanecast_core::{Crossing, Plane, Ray, SceneHit};
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::{Primitive, Primitives};
use lanecast_simd::{Floats, Isa, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, RayLanes, Simd, Simd8};
use lanecast_simd::{Splat, affine, is_regular, lanes_in, plane, set_bits, vectorize};

/// Offers a part's hits on planes to `out`.
pub(crate) fn cast_planes<const ANY: bool>(
    scene: &SceneTree,
    isa: Option<Isa>,
    part: &Part<'_>,
    filters: Filters<'_>,
    out: &mut Output<'_>,
) {
    let (count, mut steps) = (part.rays.len(), Every::<16>::default());
    for (id, object) in scene.plane_objects() {
        let task = Planes { id, object, part, filters };
        let done = isa.map_or(0, |isa| vectorize!(isa => |s| task.cast::<_, ANY>(s.wide(), out)));
        for i in done..count {
            if steps.is_interrupted() {
                return;
            }
            task.cast_one::<ANY>(i, out);
        }
    }
}

/// One object of planes, and the rays that are cast at it.
struct Planes<'a> {
    id: u32,
    object: &'a Object,
    part: &'a Part<'a>,
    filters: Filters<'a>,
}

impl Planes<'_> {
    /// Casts whole groups of rays, and returns how many rays that was.
    #[inline(always)]
    fn cast<S: Simd, const ANY: bool>(&self, s: S, out: &mut Output<'_>) -> usize {
        let Primitives::Planes(planes) = self.object.primitives() else { return 0 };
        let (tile, mut groups) = (Tile::run(self.part.rays.len()), Every::<4>::default());
        for group in 0..tile.count / S::WIDTH {
            if groups.is_interrupted() {
                return group * S::WIDTH;
            }
            Path::Planes.count();
            let (first, mut rays) = (group * S::WIDTH, self.part.lanes(s, tile, group));
            if let Some(map) = &self.object.map {
                rays = affine::local_rays(s, map, &rays);
            }
            let ends = s.join(
                #[inline(always)]
                |i| s.eight().load(&out.ends::<ANY, _>(first + i * OCTET, 1)),
            );
            rays.t_max = ends.min(rays.t_max);
            let sees = |lane: usize| u32::from(self.filter(first + lane).sees(self.object));
            let seen = match self.filters.vary() {
                true => (0..S::WIDTH).fold(0, |bits, lane| bits | sees(lane) << lane),
                false => S::ALL * sees(0),
            };
            let regular = RayLanes { t_min: rays.t_min.abs(), ..rays }.regular(s).bits();
            let ahead = s.splat(0.0).le(rays.t_min).bits();
            let (mut wanted, mut left) = (seen & regular, seen & !regular);
            for (primitive, plane) in (0..).zip(planes) {
                let open = wanted & !(plane::misses(s, &rays, &Splat(plane)).bits() & ahead);
                if open == 0 {
                    continue;
                }
                let found = Plane::decide(s, &rays, &Splat(plane));
                let sided = self.filters.common.side.lanes(found.front);
                let (hit, t) = (found.hit & open & sided & !found.unsure, found.t.to_array());
                for lane in set_bits::<MAX_WIDTH>(hit) {
                    let front = found.front >> lane & 1 != 0;
                    let crossing = Crossing { t: t[lane], uv: [0.0; 2], front };
                    out.offer::<ANY>(
                        first + lane,
                        &SceneHit { crossing, object: self.id, primitive },
                    );
                }
                rays.t_max = s.mask(hit).select(found.t, rays.t_max);
                left |= found.unsure & open;
                wanted &= !(left | if ANY { hit } else { 0 });
            }
            for lane in set_bits::<MAX_WIDTH>(left) {
                self.cast_one::<ANY>(first + lane, out);
            }
        }
        tile.count / S::WIDTH * S::WIDTH
    }

    #[inline(never)]
    fn cast_one<const ANY: bool>(&self, index: usize, out: &mut Output<'_>) {
        let (ray, offer) = (self.part.ray(index), |hit| out.offer::<ANY>(index, &hit));
        if ray.is_valid() {
            self.object.for_each_crossing(self.id, &ray, self.filter(index), offer);
        }
    }

    #[inline(always)]
    fn filter(&self, index: usize) -> Filter<'_> {
        self.filters.get(self.part.rays.start + index)
    }
}

/// One valid ray's first crossing of some planes, and the index of that plane.
pub(crate) fn first_plane(
    isa: Option<Isa>,
    planes: &[Plane],
    ray: &Ray,
    side: Side,
) -> Option<(Crossing, u32)> {
    let (mut best, mut done) = (Best { ray: *ray, side, found: None }, 0);
    if let Some(isa) = isa
        && planes.len() >= 2 * OCTET
    {
        done = vectorize!(isa => |s| best.include_blocks(s, planes));
    }
    (done..planes.len()).for_each(|index| best.include(planes, index));
    best.found
}

struct Best {
    /// Its range ends at the best crossing.
    ray: Ray,
    side: Side,
    found: Option<(Crossing, u32)>,
}

impl Best {
    #[inline(always)]
    fn include(&mut self, planes: &[Plane], index: usize) {
        if let Some(crossing) = planes[index].intersect(&self.ray)
            && self.side.takes(crossing.front)
            && self
                .found
                .is_none_or(|(best, best_index)| (crossing.t, index as u32) < (best.t, best_index))
        {
            self.found = Some((crossing, index as u32));
            self.ray = self.ray.with_range(self.ray.t_min(), crossing.t);
        }
    }

    /// Takes in the planes by sixteens, which are eight rows of two. Returns how many that was.
    #[inline(always)]
    fn include_blocks<S: Simd8>(&mut self, s: S, planes: &[Plane]) -> usize {
        if !is_regular(s, s.load(bytemuck::cast_ref(&self.ray))) {
            return 0;
        }
        let blocks = planes.as_chunks::<{ 2 * OCTET }>().0;
        for (first, block) in (0..).step_by(2 * OCTET).zip(blocks) {
            let mut rows = [s.splat(0.0); OCTET];
            for (row, pair) in rows.iter_mut().zip(block.as_chunks::<2>().0) {
                *row = s.load(bytemuck::cast_ref(pair));
            }
            let ([a, b, c, d, e, f, g, h], rays) =
                (S::F::transpose(rows), RayLanes::splat(s, &self.ray));
            for (odd, fields) in [[a, b, c, d], [e, f, g, h]].iter().enumerate() {
                for lane in lanes_in(S::ALL & !plane::misses(s, &rays, fields).bits()) {
                    self.include(planes, first + 2 * lane + odd);
                }
            }
        }
        blocks.len() * 2 * OCTET
    }
}
