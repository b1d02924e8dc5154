//! Sets of boxes for the broad phase, their motion, and a view of them.

use fastrand::Rng;
use glam::{Quat, Vec3};
use lanecast::{Aabb, Convex, Error, Plane, Pose};

use crate::random;

const CLUSTERS: usize = 64;
/// The mean of (a + b)³ for sizes whose logarithms are spread evenly from 10⁻⁴ to 1.
const MIXED_REACH: f32 = 0.108;
/// How far a box strays from home on each axis. Its sides are about 1.
const JITTER: f32 = 0.05;

/// How boxes are spread. All but the lattice give about one pair a box, whatever their number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    /// Evenly through a cube.
    Even,
    /// In tight clusters, far apart.
    Clusters,
    /// With sizes over four orders of magnitude, and one ground box under everything.
    Sizes,
    /// With their centres on a plane.
    Plane,
    /// With their centres on the axis of this index.
    Line(usize),
    /// Exactly touching, which gives nearly 13 pairs a box.
    Lattice,
    /// Evenly, but for one at 10³⁰.
    Outlier,
}

impl Distribution {
    /// `count` boxes, in an order that says nothing of where they are.
    pub fn boxes(self, count: usize) -> Vec<Aabb> {
        let (rng, n) = (&mut Rng::with_seed(7), count as f32);
        let mut boxes = match self {
            Self::Even | Self::Outlier => scatter(rng, count, Vec3::splat(side(count))),
            Self::Plane => scatter(rng, count, Vec3::new(1.0, 0.0, 1.0) * (2.0 * n).sqrt()),
            Self::Line(axis) => scatter(rng, count, Vec3::AXES[axis] * n),
            Self::Clusters => {
                let width = side(count / CLUSTERS);
                let far = Vec3::splat(400.0 * width);
                let places = [(); CLUSTERS].map(|()| random::point(rng, Vec3::ZERO, far));
                let boxes = scatter(rng, count, Vec3::splat(width));
                boxes.iter().zip(places.iter().cycle()).map(|(b, &by)| shifted(b, by)).collect()
            }
            Self::Sizes => {
                let width = (MIXED_REACH * n / 2.0).cbrt();
                let ground = Aabb::new([-1.0; 3], [width + 1.0, 0.0, width + 1.0]);
                let draw = |_| {
                    let center = random::point(rng, Vec3::ZERO, Vec3::splat(width));
                    around(center, Vec3::splat(0.5 * 1e-4_f32.powf(rng.f32())))
                };
                (1..count).map(draw).chain([ground]).take(count).collect()
            }
            Self::Lattice => {
                let k = n.cbrt().ceil() as usize;
                let place = |i| Vec3::from([i % k, i / k % k, i / (k * k)].map(|x| x as f32));
                (0..count).map(|i| around(place(i), Vec3::splat(0.5))).collect()
            }
        };
        if let (Self::Outlier, Some(first)) = (self, boxes.first_mut()) {
            *first = shifted(first, Vec3::splat(1e30));
        }
        rng.shuffle(&mut boxes);
        boxes
    }
}

/// The side of the cube in which `count` boxes of mean side 1 make one pair each.
fn side(count: usize) -> f32 {
    (4.0 * count as f32).cbrt()
}

fn half_extents(rng: &mut Rng) -> Vec3 {
    random::point(rng, Vec3::splat(0.25), Vec3::splat(0.75))
}

fn scatter(rng: &mut Rng, count: usize, extent: Vec3) -> Vec<Aabb> {
    (0..count).map(|_| around(random::point(rng, Vec3::ZERO, extent), half_extents(rng))).collect()
}

fn around(center: Vec3, half: Vec3) -> Aabb {
    Aabb::new(center - half, center + half)
}

fn shifted(aabb: &Aabb, by: Vec3) -> Aabb {
    Aabb::new(Vec3::from(aabb.min) + by, Vec3::from(aabb.max) + by)
}

/// The inward planes of a view from the middle of `count` even boxes that takes in a tenth of them.
pub fn tenth_view(count: usize) -> [Plane; 6] {
    tenth_of_cube(side(count))
}

/// The same for a cube from zero to `side`.
pub fn tenth_of_cube(side: f32) -> [Plane; 6] {
    // A pyramid that reaches the cube's face holds slope² / 6 of it.
    let (half, slope) = (side / 2.0, 0.6_f32.sqrt());
    let plane =
        |normal: Vec3, offset: f32| Plane::new(normal, offset - half * normal.element_sum());
    let [a, b, c, d] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y]
        .map(|across| plane((across + slope * Vec3::Z).normalize(), 0.0));
    [a, b, c, d, plane(Vec3::Z, -0.1), plane(Vec3::NEG_Z, half)]
}

/// Frames in which boxes jitter about their homes, or drift from them. Every `Motion` of one set gives the same frames.
pub struct Motion<'a> {
    homes: &'a [Aabb],
    percent: usize,
    /// How many frames the boxes have drifted for, if they do.
    drift: Option<f32>,
    rng: Rng,
    /// The indices of the boxes that moved in this frame, in order.
    pub ids: Vec<u32>,
    /// Where they now are.
    pub boxes: Vec<Aabb>,
}

impl<'a> Motion<'a> {
    /// About `percent` of the boxes move, chosen anew for each frame.
    pub fn new(homes: &'a [Aabb], percent: usize) -> Self {
        let ids = (0..homes.len() as u32).collect();
        Self { homes, percent, drift: None, rng: Rng::with_seed(8), ids, boxes: homes.to_vec() }
    }

    /// Every box moves in a straight line, as far in each frame as others stray at all.
    pub fn drifting(homes: &'a [Aabb]) -> Self {
        Self { drift: Some(0.0), ..Self::new(homes, 100) }
    }

    /// Goes on to the next frame.
    pub fn advance(&mut self) {
        let Self { homes, percent, drift, rng, ids, boxes } = self;
        if *percent < 100 {
            ids.clear();
            ids.extend((0..homes.len() * *percent / 100).map(|_| rng.u32(..homes.len() as u32)));
            ids.sort_unstable();
            ids.dedup();
        }
        if let Some(frames) = drift {
            (*frames, *rng) = (*frames + 1.0, Rng::with_seed(8));
        }
        let mut stray =
            || JITTER * drift.unwrap_or(1.0) * random::point(rng, Vec3::NEG_ONE, Vec3::ONE);
        boxes.clear();
        boxes.extend(ids.iter().map(|&id| shifted(&homes[id as usize], stray())));
    }
}

/// An oriented box, in a form that every engine accepts.
pub struct Cuboid {
    /// Its centre.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Half of each side.
    pub half_extents: Vec3,
}

impl Cuboid {
    /// `count` of them, whose bounds make about one pair each.
    pub fn scattered(count: usize) -> Vec<Self> {
        // Turning a box widens its bounds by half.
        let (rng, extent) = (&mut Rng::with_seed(9), Vec3::splat(1.5 * side(count)));
        let draw = |_| Self {
            position: random::point(rng, Vec3::ZERO, extent),
            rotation: Quat::from_axis_angle(random::direction(rng), 6.0 * rng.f32()),
            half_extents: half_extents(rng),
        };
        (0..count).map(draw).collect()
    }

    /// A checked copy for lanecast.
    pub fn convex(&self) -> Result<Convex, Error> {
        Ok(Convex::cuboid(self.half_extents)?.with_pose(Pose::new(self.position, self.rotation)?))
    }
}
