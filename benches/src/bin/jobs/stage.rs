//! A scene at one size, with the inputs that every interface and peer is given.

use anyhow::Result;
use fastrand::Rng;
use glam::{Quat, Vec3};
use lanecast::{Aabb, Camera, Hits, Lidar, Plane, Pose, Ray, Scene, Transform};
use lanecast_benches::peers::rapier::PoseRow;
use lanecast_benches::scenes::{Layout, Placement, Shape, Variety, rock};
use lanecast_benches::{Mesh, Viewpoint, random};

use crate::table::{Job, MOST_INPUTS};

/// The inputs of a small call.
const FEW_INPUTS: usize = 64;
/// The length of a short ray.
pub const REACH: f32 = 8.0;
pub const SWEPT_RADIUS: f32 = 0.3;
pub const SLIDE_MARGIN: f32 = 0.02;
/// Objects have the masks 1, 2 and 4 in turn.
pub const TWO_THIRDS: u32 = 3;
pub const LIDAR_BEAMS: usize = 32;
pub const SKY_DIRECTIONS: usize = 16;
/// The frames of a cycle of motion, which goes out and comes back.
const FRAMES: usize = 8;
/// How far an object moves in a frame.
const STEP: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Size {
    Small,
    Large,
    /// Ten times the scene, and ten times the inputs.
    Tenfold,
}

impl Size {
    /// How many inputs a call has, if a large one has `large`.
    fn inputs(self, large: usize) -> usize {
        match self {
            Self::Small => large.min(FEW_INPUTS),
            Self::Large => large,
            Self::Tenfold => 10 * large,
        }
    }
}

/// A cycle of frames for some objects.
pub struct Moves {
    /// In no order.
    pub ids: Vec<u32>,
    pub frames: Vec<Vec<PoseRow>>,
}

pub struct Stage {
    pub variety: Variety,
    pub size: Size,
    pub seed: u64,
    pub layout: Layout,
    pub scene: Scene,
    pub view: Viewpoint,
    /// From anywhere, in any direction.
    pub rays: Vec<Ray>,
    /// The same, up to [`REACH`].
    pub short_rays: Vec<Ray>,
    /// Short rays that start on surfaces.
    pub bounces: Vec<Ray>,
    /// Straight down through the vertices of the ground.
    pub grid_rays: Vec<Ray>,
    pub points: Vec<[f32; 3]>,
    /// Anywhere, and turned any way.
    pub poses: Vec<PoseRow>,
    /// Upright, and well clear of everything.
    pub free_poses: Vec<PoseRow>,
    pub motions: Vec<[f32; 3]>,
    /// An object for each ray to ignore.
    pub ignored: Vec<u32>,
    /// Each object's box.
    pub boxes: Vec<Aabb>,
    pub query_boxes: Vec<Aabb>,
    /// The inward planes of a view from the middle, which takes in about a tenth of the objects.
    pub frustum: [Plane; 6],
}

impl Stage {
    pub fn new(variety: Variety, size: Size, seed: u64) -> Result<Self> {
        let layout = variety.layout([0.01, 1.0, 10.0][size as usize], seed);
        let scene = build(&layout)?;
        let (bounds, count) = (layout.bounds, size.inputs(MOST_INPUTS));
        let rng = &mut Rng::with_seed(!seed);
        // On terrain, all goes on near the ground, and a little of it below.
        let settled = |point: Vec3, rng: &mut Rng| {
            layout.heights().map_or(point, |all| all.above(point, 4.0 * rng.f32() - 1.0))
        };
        let placements = Vec::from_iter((0..count).map(|_| {
            let placement = Placement::within(rng, bounds);
            Placement { position: settled(placement.position, rng), ..placement }
        }));
        let directions = Vec::from_iter((0..count).map(|_| random::direction(rng)));
        let points = Vec::from_iter(placements.iter().map(|all| all.position.to_array()));
        let rays =
            Vec::from_iter(points.iter().zip(&directions).map(|(&from, &to)| Ray::new(from, to)));
        let short = |ray: Ray| ray.with_range(0.0, REACH);

        let (mut hits, mut landings) = (Hits::new(), Vec::new());
        scene.batch(&rays).closest(&mut hits)?;
        scene.hit_points(&rays, &hits).collect(&mut landings)?;
        let landed = (0..count).filter(|&ray| hits.t()[ray].is_finite()).map(|ray| landings[ray]);
        let bounces = landed.cycle().zip(&directions).map(|(from, &to)| short(Ray::new(from, to)));

        let walker = capsule().geometry()?;
        let mut free_poses = Vec::new();
        while free_poses.len() < size.inputs(1024) {
            let position = settled(random::point(rng, bounds.min, bounds.max), rng);
            if !scene.place_one(&walker, Pose::from_position(position)?).margin(0.1).collides()? {
                free_poses.push(Placement { position, rotation: Quat::IDENTITY }.row());
            }
        }
        let grid =
            first_mesh(&layout).map_or(&[][..], |mesh| &mesh.vertices[..layout.grid_vertices]);
        let boxes: Vec<_> = scene.ids().filter_map(|id| scene.object_bounds(id)).collect();
        let middle = bounds.min.midpoint(bounds.max);
        let (eye, ahead) = match layout.heights() {
            Some(heights) => (heights.above(0.6 * middle, 25.0), Vec3::new(1.0, 0.4, -0.3)),
            None if variety == Variety::City => {
                (middle.with_x(0.5 * middle.x), Vec3::new(1.0, 0.0, 0.1))
            }
            None => (middle.with_y(middle.y.max(3.5)), Vec3::new(1.0, -0.3, 0.4)),
        };
        Ok(Self {
            variety,
            size,
            seed,
            view: Viewpoint { eye, target: eye + ahead },
            short_rays: rays.iter().copied().map(short).collect(),
            bounces: bounces.collect(),
            grid_rays: grid.iter().map(|&[x, _, z]| Ray::new([x, 9.0, z], Vec3::NEG_Y)).collect(),
            poses: placements.iter().map(Placement::row).collect(),
            free_poses,
            motions: directions.iter().map(|&direction| (2.0 * direction).into()).collect(),
            ignored: (0..count).map(|_| rng.u32(..boxes.len() as u32)).collect(),
            query_boxes: placements.iter().map(Placement::bounds).collect(),
            frustum: lanecast_benches::boxes::tenth_of_cube(bounds.max.x),
            boxes,
            rays,
            points,
            layout,
            scene,
        })
    }

    /// If its scene is a height field, the same stage with that mesh.
    pub fn as_mesh(&self) -> Result<Option<Self>> {
        let Some(heights) = self.layout.heights() else { return Ok(None) };
        let mut stage = Self::new(self.variety, self.size, self.seed)?;
        stage.layout.models[0].shape = Shape::Mesh(heights.mesh());
        stage.scene = build(&stage.layout)?;
        Ok(Some(stage))
    }

    /// Rays straight down on a height field, from high above.
    pub fn ground_rays(&self, count: usize) -> Vec<Ray> {
        self.points[..count].iter().map(|&[x, y, _]| Ray::new([x, y, 999.0], Vec3::NEG_Z)).collect()
    }

    /// The width and height of the screen that is culled for.
    pub fn screen(&self) -> [u32; 2] {
        [[320, 180], [1280, 720], [3840, 2160]][self.size as usize]
    }

    /// How many inputs a job's call has here.
    pub fn count(&self, job: &Job) -> usize {
        self.size.inputs(job.inputs)
    }

    /// A square camera of about so many pixels.
    pub fn camera(&self, count: usize) -> Result<Camera> {
        Ok(self.view.camera(count.isqrt() as u32)?)
    }

    /// A lidar of so many rays, and its upright pose.
    pub fn lidar(&self, count: usize) -> Result<(Lidar, Pose)> {
        let elevation = |beam| -15.0 + 30.0 * beam as f32 / (LIDAR_BEAMS - 1) as f32;
        let elevations = Vec::from_iter((0..LIDAR_BEAMS).map(elevation));
        let lidar = Lidar::new(&elevations, (count / LIDAR_BEAMS) as u32)?;
        Ok((lidar, Pose::new(self.view.eye, [-1.0, 0.0, 0.0, 1.0])?))
    }

    /// The directions that `visibility` looks in.
    pub fn sky(&self) -> &[[f32; 3]] {
        &self.motions[..SKY_DIRECTIONS]
    }

    /// A cycle in which so many in a hundred of the instances move and turn.
    pub fn moves(&self, percent: usize) -> Moves {
        let rng = &mut Rng::with_seed(self.seed);
        let mut movers: Vec<_> = (0..).zip(self.layout.instances()).collect();
        if percent < 100 {
            rng.shuffle(&mut movers);
            movers.truncate((movers.len() * percent).div_ceil(100));
        }
        let headings = Vec::from_iter(movers.iter().map(|_| random::direction(rng)));
        let frame = |number: usize| {
            let time = (number + 1).min(FRAMES - 1 - number) as f32;
            let moved = movers.iter().zip(&headings).map(|((_, instance), &heading)| Placement {
                position: instance.placement.position + time * STEP * heading,
                rotation: Quat::from_axis_angle(heading, 0.02 * time) * instance.placement.rotation,
            });
            moved.map(|placement| placement.row()).collect()
        };
        let frames = (0..FRAMES).map(frame).collect();
        Moves { ids: movers.iter().map(|mover| mover.0).collect(), frames }
    }

    /// The boxes of the objects that move, in each frame.
    pub fn moved_boxes(&self, moves: &Moves) -> Vec<Vec<Aabb>> {
        let starts = &moves.frames[FRAMES - 1];
        let moved = |((&id, pose), start): ((&u32, &PoseRow), &PoseRow)| {
            let (Aabb { min, max }, step) =
                (self.boxes[id as usize], Vec3::from_slice(pose) - Vec3::from_slice(start));
            Aabb::new(Vec3::from(min) + step, Vec3::from(max) + step)
        };
        let frame =
            |poses: &Vec<PoseRow>| moves.ids.iter().zip(poses).zip(starts).map(moved).collect();
        moves.frames.iter().map(frame).collect()
    }

    /// Two frames of the first mesh's vertices, as it waves.
    pub fn waves(&self) -> [Vec<[f32; 3]>; 2] {
        let vertices = first_mesh(&self.layout).map_or(&[][..], |mesh| &mesh.vertices);
        [0.0, 1.0].map(|time: f32| {
            vertices.iter().map(|&[x, y, z]| [x, y + 0.2 * (x + z + time).sin(), z]).collect()
        })
    }

    /// A pose for each of an arm's three parts, in so many configurations.
    pub fn arm_poses(&self, count: usize) -> Vec<PoseRow> {
        let part = |index: usize| {
            let mut row = self.poses[(index / 3 + index % 3) % self.poses.len()];
            row[..3].copy_from_slice(&self.poses[index / 3][..3]);
            row[0] += (index % 3) as f32;
            row
        };
        (0..3 * count).map(part).collect()
    }

    /// Poses in a cube so small that boxes at two of them often touch.
    pub fn crowded_poses(&self, count: usize) -> Vec<PoseRow> {
        let crowded =
            |(&[_, _, _, i, j, k, w], &[x, y, z]): (&PoseRow, &[f32; 3])| [x, y, z, i, j, k, w];
        self.poses.iter().zip(&self.motions).take(count).map(crowded).collect()
    }
}

/// The scene, as the manual builds one.
pub fn build(layout: &Layout) -> Result<Scene> {
    let mut builder = Scene::builder();
    for model in &layout.models {
        let geometry = model.shape.geometry()?;
        if model.instances.is_empty() {
            let id = builder.add(&geometry);
            builder.set_mask(id, mask(id))?;
        }
        for instance in &model.instances {
            let id = builder.add_instance(&geometry, Transform::from_matrix(instance.matrix())?);
            builder.set_mask(id, mask(id))?;
        }
    }
    Ok(builder.build()?)
}

pub fn mask(id: u32) -> u32 {
    1 << (id % 3)
}

pub fn first_mesh(layout: &Layout) -> Option<&Mesh> {
    if let Shape::Mesh(mesh) = &layout.models[0].shape { Some(mesh) } else { None }
}

fn capsule() -> Shape {
    Shape::Capsule { half: 0.5, radius: 0.3 }
}

/// The body that a job places.
pub fn body(job: &str) -> Shape {
    match job {
        "sweeps" => Shape::Ball(SWEPT_RADIUS),
        "overlaps-ball" => Shape::Ball(3.0),
        "overlaps-box" => Shape::Cuboid(Vec3::new(3.0, 2.0, 1.0)),
        "collisions-mesh" => Shape::Mesh(rock()),
        _ => capsule(),
    }
}

/// The points along each axis of a grid over the scene, which has 16 for each input.
pub fn grid_side(count: usize) -> usize {
    (16.0 * count as f64).cbrt().round() as usize
}

/// Each index with the next.
pub fn neighbouring_pairs(count: usize) -> Vec<[u32; 2]> {
    (1..count as u32).map(|index| [index - 1, index]).collect()
}
