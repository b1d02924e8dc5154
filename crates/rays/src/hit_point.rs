//! The point of a hit, made fit to start a ray from.
//!
//! A ray passes through every face that it starts on. So in a corner, the point must be on the face
//! that was hit and on no other that a bounce could meet. It is moved along its face until that holds.

use lanecast_bvh::filter::Filter;
use lanecast_bvh::near_point::NearPoint;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Ray, SceneHit, Vec3};
use lanecast_scalar::body::{Body, Motion};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::leaving::{Landing, Placed};
use lanecast_scalar::{Primitive, with_placed, with_primitive};
use lanecast_simd::Isa;

/// The farthest that a point is moved, in tolerances of the face that it avoids. It gets out of a
/// wedge whose angle is over twice the inverse of this.
const FARTHEST: f64 = 128.0;
/// Faces at a smaller angle are parallel.
const PARALLEL: f64 = 2.0 / FARTHEST;
/// The steps along a face that are tried, beside the one away from its border.
const COMPASS: [[f64; 2]; 9] = [
    [0.0, 0.0],
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.0, 1.0],
    [0.0, -1.0],
    [1.0, 1.0],
    [1.0, -1.0],
    [-1.0, 1.0],
    [-1.0, -1.0],
];

/// The point of a hit, on its face and on the ray's side. A hit that is not of this scene gives the
/// ray's own point at its `t`.
pub fn hit_point(scene: &SceneTree, isa: Option<Isa>, ray: &Ray, hit: &SceneHit) -> [f32; 3] {
    point_on_face(scene, isa, ray, hit).unwrap_or_else(|| ray.at(hit.crossing.t))
}

fn point_on_face(
    scene: &SceneTree,
    isa: Option<Isa>,
    ray: &Ray,
    hit: &SceneHit,
) -> Option<[f32; 3]> {
    let (index, hit_ids) = (hit.primitive as usize, (hit.object, hit.primitive));
    let object = scene.get(hit.object).filter(|object| index < object.primitives().count())?;
    with_primitive!(object.primitives(), index, |shape| {
        let landing = Landing::new(object.place(shape), ray, hit.crossing.t)?;
        let lift = landing.on.allowance(landing.point).norm_max() * power_of_two(-15);
        // Hits whose `t` round alike are in no order, so the ray may have met a wall just before.
        let direction = Vec3::from(ray.direction());
        let earlier =
            f64::from(hit.crossing.t).abs() * power_of_two(-22) + lift / direction.norm1();
        let from = landing.on.point(landing.point) - direction * earlier;
        Some(HitPointSearch { scene, isa, hit_ids, landing, lift, from }.run())
    })
}

struct HitPointSearch<'a, P> {
    scene: &'a SceneTree,
    isa: Option<Isa>,
    hit_ids: (u32, u32),
    landing: Landing<'a, P>,
    /// A height above the face that is far below `f32` rounding, and far above that of `f64`.
    lift: f64,
    /// A point of the ray just before the hit, and so in the room that a bounce must stay in.
    from: Vec3<f64>,
}

/// A point that may be the answer, in the scene's frame.
struct Candidate {
    point: [f32; 3],
    /// The face's unit normal on the ray's side.
    up: Vec3<f64>,
    /// The way from the ray to just above it.
    path: Motion<f64>,
}

impl<P: Primitive> HitPointSearch<'_, P> {
    fn run(&self) -> [f32; 3] {
        match self.try_point(self.landing.point) {
            (point, 0.0) => point,
            (point, room) => self.move_away(room * self.stretch()).unwrap_or(point),
        }
    }

    fn stretch(&self) -> f64 {
        self.landing.on.map.map_or(1.0, |map| map.local_stretch())
    }

    /// Tries ever longer steps from `room` on, which is a length in the primitive's frame.
    #[cold]
    fn move_away(&self, room: f64) -> Option<[f32; 3]> {
        let Landing { on, point: start, normal, .. } = self.landing;
        let axis = if normal.x.abs() < 0.7 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] };
        let east = normal.cross(axis.into()).normalized();
        let (north, mut last) = (normal.cross(east), start);
        let lengths = std::iter::successors(Some(1.25), |length| Some(2.0 * length));
        for length in lengths.take_while(|&length| length < FARTHEST).map(|length| length * room) {
            for [x, y] in COMPASS {
                let aside = on.shape.project(start + (east * x + north * y) * length, normal);
                let local = on.shape.project(on.shape.inset(aside, length), normal);
                // On a small face, many steps lead to its middle.
                if local == last || (local - start).length() > FARTHEST * room {
                    continue;
                }
                last = local;
                if let (point, 0.0) = self.try_point(local) {
                    return Some(point);
                }
            }
        }
        None
    }

    /// Rounds a point of the face, and says how far it must be from some other; zero if it will do.
    fn try_point(&self, local: Vec3<f64>) -> ([f32; 3], f64) {
        let (point, up) = self.landing.round_to_own_side(local);
        let up = up.normalized();
        let step = self.landing.on.point(local) + up * self.lift - self.from;
        let candidate =
            Candidate { point, up, path: Motion { start: self.from, step, radius: 0.0 } };
        let is_near_border = |distance: f64| {
            let distance = distance * self.stretch();
            (self.landing.on.shape.inset(local, 2.0 * distance) - local).length() > distance
        };
        let (near, mut most) =
            (NearPoint { point, radius: candidate.radius(), filter: Filter::NONE }, 0.0);
        self.scene.for_each_near(self.isa, near, &mut |id, index| {
            let is_own = (id, index) == self.hit_ids;
            let Some(object) = self.scene.get(id).filter(|_| !is_own || P::IS_SOLID) else {
                return;
            };
            let room = with_primitive!(object.primitives(), index as usize, |shape| {
                candidate.room_from(&object.place(shape), is_own, &is_near_border)
            });
            most = room.max(most);
        });
        (point, most)
    }
}

impl Candidate {
    /// A distance from the point that covers the path.
    fn radius(&self) -> f64 {
        let Motion { start, step, .. } = self.path;
        (start + step - self.point.into()).norm1() + step.norm1()
    }

    fn is_parallel_to(&self, normal: Vec3<f64>) -> bool {
        normal.cross(self.up).length() < PARALLEL * normal.length()
    }

    fn room_from<Q: Primitive>(
        &self,
        other: &Placed<'_, Q>,
        is_own: bool,
        is_near_border: &dyn Fn(f64) -> bool,
    ) -> f64 {
        let local = other.local_origin(self.point);
        if !other.is_within(local, other.allowance(local.into()).map(|x| x + self.radius())) {
            return 0.0;
        }
        // A bounce cannot meet what lies wholly below its start. But while it clears that one's
        // plane it passes others too, so only a point exactly in the plane may stay.
        let up = other.map.map_or(self.up, |map| map.local_normal(self.up));
        let is_below = other.shape.extent_from(local.into(), up) <= 0.0;
        let is_wall = !is_own
            && !is_below
            && !self.is_parallel_to(other.normal(other.shape.normal_at(local.into())));
        let mut most = if is_wall && is_crossed(other, &self.path) { self.radius() } else { 0.0 };
        other.for_each_foothold(self.point, |foothold| {
            // A parallel face is a neighbour at the border, and elsewhere a layer of the same surface.
            let room = match foothold.allowance.length() {
                _ if is_below && foothold.height == 0.0 => 0.0,
                _ if !self.is_parallel_to(foothold.normal) => foothold.tolerance(),
                reach if !is_own && is_near_border(reach) => reach,
                _ => 0.0,
            };
            most = room.max(most);
        });
        most
    }
}

fn is_crossed<Q: Primitive>(other: &Placed<'_, Q>, path: &Motion<f64>) -> bool {
    with_placed!(other.shape, other.map, |body| if Q::IS_SOLID {
        body.contains(path.start) != body.contains(path.start + path.step)
    } else {
        body.contact_time(path) <= 1.0
    })
}
