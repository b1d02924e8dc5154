//! Brute force for rays in a scene, which follows the query rules step by step.
//!
//! The engine is tested against this, so it shares none of the engine's code for listing, merging
//! or passing over hits. It does share the tests of one shape and of one seam, and the map to an
//! instance's frame, whose rounding is part of the answer. Those are tested by themselves.

use crate::{Geometry, Hit, INVALID_ID, Ray, Scene};
use lanecast_dispatch::float_mode::in_default;
use lanecast_scalar::exact::{Sum, power_of_two};
use lanecast_scalar::{Primitive, with_primitives};
use std::array::from_fn;

/// What [`Batch::all`](crate::Batch::all) lists for a ray, found by testing every
/// primitive. The first is the closest hit.
pub fn cast_all(scene: &Scene, ray: Ray) -> Vec<Hit> {
    in_default(|| merged_hits(scene, ray))
}

fn merged_hits(scene: &Scene, ray: Ray) -> Vec<Hit> {
    let mut listed: Vec<Crossing> = Vec::new();
    for crossing in crossings(scene, &ray) {
        // One point may be given two neighbouring values of `t`, but none further apart.
        let mut near =
            listed.iter().rev().take_while(|earlier| earlier.hit.t().next_up() >= crossing.hit.t());
        if crossing.border_of.is_none() || !near.any(|earlier| crossing.repeats(earlier)) {
            listed.push(crossing);
        }
    }
    listed.iter().map(|crossing| crossing.hit).collect()
}

/// What [`Scene::spawn`] returns, found by testing every primitive.
pub fn spawn(scene: &Scene, point: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Ray {
    let ray = Ray::new(point, direction);
    in_default(|| past_own_surface(scene, ray))
}

fn past_own_surface(scene: &Scene, ray: Ray) -> Ray {
    let mut until = -1.0;
    for (_, object) in
        scene.tree.objects().filter(|(_, own)| scene.filter().sees(own) && ray.is_valid())
    {
        let all = object.primitives();
        with_primitives!(all, |get| for index in all.indices() {
            object.place(&get(index)).for_each_foothold(ray.origin(), |foothold| {
                until = foothold.time_to_clear(ray.direction().into()).max(until);
            });
        });
    }
    let mut start = if until < 0.0 { 0.0 } else { f32::MIN_POSITIVE };
    for Crossing { hit, .. } in crossings(scene, &ray) {
        if hit.t() < start {
            continue; // It is at the origin, or ties with one that was passed over.
        }
        if hit.t() > until as f32 || !starts_on_tangent_plane(scene, &ray, &hit) {
            break;
        }
        start = hit.t().next_up();
    }
    ray.with_range(start, ray.t_max())
}

/// A ray's hit on one primitive.
struct Crossing {
    hit: Hit,
    /// The corners of the triangle, if the hit is exactly on an edge or vertex of one.
    border_of: Option<[[f32; 3]; 3]>,
}

impl Crossing {
    /// Whether both are through one edge or vertex, given that their `t` are within a step.
    fn repeats(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.border_of, other.border_of) else { return false };
        let share_a_corner = own.iter().any(|corner| others.contains(corner));
        self.hit.object == other.hit.object && (self.hit.t() == other.hit.t() || share_a_corner)
    }
}

/// The crossings of every primitive, by `t`, then object, then primitive.
fn crossings(scene: &Scene, ray: &Ray) -> Vec<Crossing> {
    let mut all = Vec::new();
    for id in scene.ids().filter(|&id| passes_filters(scene, id)) {
        let (Some(geometry), Some(transform)) = (scene.geometry(id), scene.transform(id)) else {
            continue;
        };
        let map = transform.map();
        let local = map.map_or(*ray, |map| map.local_ray(ray));
        if !ray.is_valid() || !local.is_valid() {
            continue;
        }
        for mut hit in hits_on_geometry(geometry, &local, id) {
            if !scene.filter().side.takes(hit.front()) {
                continue;
            }
            if let Some(map) = map {
                hit.normal = map.normal(hit.normal.into()).normalized().rounded();
            }
            let border_of = corners(geometry, hit.primitive as usize)
                .filter(|corners| meets_an_edge(&local, corners));
            all.push(Crossing { hit, border_of });
        }
        for primitive in geometry.shared().primitives.indices() {
            scene.tree.each_seam_crossing(
                (id, primitive as u32),
                ray,
                scene.filter(),
                &mut |found| {
                    let hit = Hit::new(found, scene.tree.normal(ray, &found));
                    all.push(Crossing { hit, border_of: corners(geometry, primitive) });
                },
            );
        }
    }
    let ids = |own: &Crossing| (own.hit.object, own.hit.primitive);
    all.sort_by(|a, b| a.hit.t().total_cmp(&b.hit.t()).then(ids(a).cmp(&ids(b))));
    all
}

fn passes_filters(scene: &Scene, id: u32) -> bool {
    scene.filters.conditions().all(|condition| {
        let is_ignored =
            condition.ignored != INVALID_ID && scene.group(id) == Some(condition.ignored);
        !is_ignored && scene.mask(id).is_some_and(|mask| mask & condition.mask != 0)
    })
}

/// The hits on an object in its own frame, by primitive.
fn hits_on_geometry(geometry: &Geometry, ray: &Ray, object: u32) -> Vec<Hit> {
    let all = &*geometry.shared().primitives;
    with_primitives!(all, |get| hits_on_shapes(
        all.indices().map(|i| (i as u32, get(i))),
        ray,
        object
    ))
}

/// Casts at each shape again from just past each hit, until the ray misses it.
fn hits_on_shapes(
    shapes: impl Iterator<Item = (u32, impl Primitive)>,
    ray: &Ray,
    object: u32,
) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (primitive, shape) in shapes {
        let mut rest = *ray;
        while let Some(crossing) = shape.intersect(&rest) {
            hits.push(Hit {
                crossing,
                object,
                primitive,
                normal: shape.normal(ray, crossing.front),
            });
            rest = ray.with_range(crossing.t.next_up(), ray.t_max());
        }
    }
    hits
}

/// The corners of a triangle, if the geometry is a mesh.
fn corners(geometry: &Geometry, index: usize) -> Option<[[f32; 3]; 3]> {
    let mesh = Some(geometry.shared().mesh()).filter(|mesh| !mesh.is_empty())?;
    Some(mesh.face(index as u32).map(|i| mesh.vertex(i)))
}

/// Whether a ray that hits a triangle lies exactly in one plane with an edge, and so meets it.
fn meets_an_edge(ray: &Ray, corners: &[[f32; 3]; 3]) -> bool {
    let (origin, direction) = (ray.origin(), ray.direction());
    (0..3).any(|i| {
        let (from, to) = (corners[i], corners[(i + 1) % 3]);
        // direction · ((from - origin) × (to - origin)), multiplied out so that nothing is rounded.
        let mut volume = Sum::ZERO;
        volume.add_determinant(direction, from, to);
        volume.add_determinant(direction, to, origin);
        volume.add_determinant(direction, origin, from);
        volume.value() == 0.0
    })
}

/// Whether the ray's origin is on the tangent plane at a hit, to within 2⁻²¹ of the size of the
/// primitive's coordinates on each axis, and 2⁻⁴⁰ of the largest.
fn starts_on_tangent_plane(scene: &Scene, ray: &Ray, hit: &Hit) -> bool {
    let (Some(geometry), Some(transform)) =
        (scene.geometry(hit.object), scene.transform(hit.object))
    else {
        return false;
    };
    let local_origin = transform
        .map()
        .map_or(ray.origin().into(), |map| map.local_point(ray.origin().into()))
        .to_array();
    let local_sizes = coordinate_sizes(geometry, hit.primitive as usize, local_origin);
    // A coordinate in the scene is a sum of four terms, and its size is the sum of theirs.
    let [x, y, z, shift] = transform.matrix().map(|column| column.map(|x| f64::from(x).abs()));
    let sizes: [f64; 3] = from_fn(|i| dot([x[i], y[i], z[i]], local_sizes) + shift[i]);

    let normal = hit.normal.map(f64::from);
    let height = f64::from(hit.t()) * dot(normal, ray.direction().map(f64::from));
    // Subnormal coordinates round by a fixed step, of which four are allowed.
    let least = power_of_two(-40) * sizes.into_iter().fold(0.0, f64::max) + power_of_two(-147);
    height.abs() <= dot(normal.map(f64::abs), sizes.map(|size| size * power_of_two(-21) + least))
}

/// The largest size of each coordinate on a primitive. A plane has none, and takes the origin's.
fn coordinate_sizes(geometry: &Geometry, index: usize, origin: [f64; 3]) -> [f64; 3] {
    let size = |x: f32| f64::from(x).abs();
    if let Some([a, b, c]) = corners(geometry, index) {
        from_fn(|i| size(a[i]).max(size(b[i])).max(size(c[i])))
    } else if let Some(spheres) = geometry.as_spheres() {
        spheres[index].center.map(|x| size(x) + size(spheres[index].radius))
    } else if geometry.as_planes().is_some() {
        origin.map(f64::abs)
    } else {
        let bounds = with_primitives!(&*geometry.shared().primitives, |get| get(index).bounds());
        from_fn(|i| size(bounds.min[i]).max(size(bounds.max[i])))
    }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
