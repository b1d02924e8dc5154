//! A thousand capsules walk a level with stairs, ramps and corners. It draws where they went.
//!
//! `cargo run --release -p lanecast --example walkers [walkers.png]`

mod picture;

use lanecast::{Error, Geometry, Pose, Quality, Ray, Scene};
use std::f32::consts::TAU;
use std::time::Instant;

/// The outer walls are this far from the middle. Lengths are in metres, and y is up.
const WALL: f32 = 20.0;
const RADIUS: f32 = 0.3;
/// The gap that a walker keeps.
const SKIN: f32 = 0.01;
/// How far it walks and falls in a frame.
const STRIDE: f32 = 0.05;
const FALL: f32 = 0.15;
const PIXELS: usize = 800;

/// A solid with upright sides, from the ground plan and the height of each of its four corners.
fn block(corners: [[f32; 3]; 4]) -> Result<Geometry, Error> {
    let vertices = [corners, corners.map(|[x, _, z]| [x, -0.5, z])].concat();
    let sides = (0..4).map(|i| [i, i + 4, (i + 1) % 4 + 4, (i + 1) % 4]);
    let quads = sides.chain([[0, 1, 2, 3], [7, 6, 5, 4]]);
    let faces: Vec<_> = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Geometry::triangles(&vertices, &faces)
}

/// One whose top slopes along x.
fn slab([x0, x1]: [f32; 2], [z0, z1]: [f32; 2], [y0, y1]: [f32; 2]) -> Result<Geometry, Error> {
    block([[x0, y0, z0], [x0, y0, z1], [x1, y1, z1], [x1, y1, z0]])
}

fn wall([x0, z0]: [f32; 2], [x1, z1]: [f32; 2]) -> Result<Geometry, Error> {
    let scale = 0.3 / (x1 - x0).hypot(z1 - z0);
    let (dx, dz) = ((z1 - z0) * scale, (x0 - x1) * scale);
    block([[x0, 6.0, z0], [x1, 6.0, z1], [x1 + dx, 6.0, z1 + dz], [x0 + dx, 6.0, z0 + dz]])
}

fn level() -> Result<Scene, Error> {
    let mut builder = Scene::builder();
    // The floor is many objects, so it is full of seams.
    for tile in 0..100 {
        let [x, z] = [tile % 10, tile / 10].map(|i| 4.0 * i as f32 - WALL);
        builder.add(&slab([x, x + 4.0], [z, z + 4.0], [0.0; 2])?);
    }
    // Stairs lead up to each terrace, and a ramp leads down.
    for (z, steps) in [([-15.0, -9.0], 12), ([8.0, 12.0], 6)] {
        let height = 0.15 * steps as f32;
        for step in 0..steps {
            let x = -4.0 - 0.4 * (steps - step) as f32;
            builder.add(&slab([x, x + 0.4], z, [0.15 * (step + 1) as f32; 2])?);
        }
        builder.add(&slab([-4.0, 3.0], z, [height; 2])?);
        builder.add(&slab([3.0, 10.0], z, [height, 0.0])?);
    }
    let outer = [[-WALL, -WALL], [WALL, -WALL], [WALL, WALL], [-WALL, WALL], [-WALL, -WALL]];
    let wedge = [[-8.0, -2.0], [-17.0, 0.0], [-8.0, 2.0]];
    let zigzag = [[6.0, -4.0], [10.0, 3.0], [13.0, -3.0], [17.0, -3.0], [17.0, 5.0]];
    for ends in [&outer[..], &wedge, &zigzag].into_iter().flat_map(|line| line.windows(2)) {
        builder.add(&wall(ends[0], ends[1])?);
    }
    let pillars = [-12.0, -4.0, 4.0, 12.0].map(|x| [x, -0.5, 16.0, x, 6.0, 16.0, 0.8]);
    builder.add(&Geometry::cylinders(&pillars)?);
    builder.quality(Quality::Best).build()
}

struct Crowd {
    level: Scene,
    body: Geometry,
    poses: Vec<Pose>,
    headings: Vec<f32>,
    random: fastrand::Rng,
}

impl Crowd {
    fn new(count: usize) -> Result<Self, Error> {
        let mut random = fastrand::Rng::with_seed(1);
        let body = Geometry::capsules(&[[0.0, RADIUS, 0.0, 0.0, 1.5, 0.0, RADIUS]])?;
        let (level, mut poses) = (level()?, Vec::new());
        while poses.len() < count {
            let [x, z] = [(); 2].map(|()| (2.0 * random.f32() - 1.0) * WALL);
            let pose = Pose::from_position([x, 2.0, z])?;
            if !level.place_one(&body, pose).margin(SKIN).solid().collides()? {
                poses.push(pose);
            }
        }
        let headings = poses.iter().map(|_| random.f32() * TAU).collect();
        Ok(Self { level, body, poses, headings, random })
    }

    fn step(&mut self) -> Result<(), Error> {
        let Self { level, body, poses, headings, random } = self;
        let (mut slides, mut hits) = (Vec::new(), Vec::new());
        let strides: Vec<_> =
            headings.iter().map(|own| [STRIDE * own.cos(), 0.0, STRIDE * own.sin()]).collect();
        level.place(body, poses).margin(SKIN).slides(&strides, &mut slides)?;
        for (pose, slide) in poses.iter_mut().zip(&slides) {
            *pose = Pose::from_position(slide.position())?;
        }
        // A cast stops on a slope, where a slide would run down it.
        let falls = vec![[0.0, -FALL, 0.0]; poses.len()];
        level.place(body, poses).margin(SKIN).casts(&falls, &mut hits)?;
        for ((pose, hit), heading) in poses.iter_mut().zip(&hits).zip(headings) {
            let [x, y, z] = pose.position();
            *pose = Pose::from_position([x, y - FALL * hit.map_or(1.0, |hit| hit.t()), z])?;
            if random.u32(..300) == 0 {
                *heading = random.f32() * TAU;
            }
        }
        Ok(())
    }

    /// How many are in a wall, under the floor, or out of the level.
    fn lost(&self) -> Result<usize, Error> {
        let mut collides = Vec::new();
        self.level.place(&self.body, &self.poses).solid().collisions(&mut collides)?;
        let is_out = |[x, y, z]: [f32; 3]| y < 0.0 || x.abs().max(z.abs()) > WALL;
        Ok(self
            .poses
            .iter()
            .zip(collides)
            .filter(|(pose, hit)| *hit || is_out(pose.position()))
            .count())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut crowd, frames, start) = (Crowd::new(1000)?, 10_000, Instant::now());
    let scale = PIXELS as f32 / (2.0 * WALL + 2.0);
    let mut visits = vec![0u32; PIXELS * PIXELS];
    for _ in 0..frames {
        crowd.step()?;
        for pose in &crowd.poses {
            let [x, _, z] =
                pose.position().map(|x| (((x + WALL + 1.0) * scale) as usize).min(PIXELS - 1));
            visits[z * PIXELS + x] += 1;
        }
    }
    let each = start.elapsed() / frames;
    println!("{frames} frames of {each:.2?} each; {} walkers are lost", crowd.lost()?);

    // Seen from above, the level is lighter where it is higher, and the paths glow.
    let colour = |(i, &visits): (usize, &u32)| {
        let [x, z] = [i % PIXELS, i / PIXELS].map(|i| (i as f32 + 0.5) / scale - WALL - 1.0);
        let height = crowd
            .level
            .cast(Ray::new([x, 9.0, z], [0.0, -1.0, 0.0]))
            .map_or(0.0, |hit| 9.0 - hit.t());
        let ground =
            picture::ramp(&[[12, 16, 28], [40, 110, 150], [150, 170, 185], [225; 3]], height / 6.0);
        picture::ramp(&[ground, [235, 120, 40], [255, 245, 200]], visits as f32 / 120.0)
    };
    let pixels: Vec<_> = visits.iter().enumerate().map(colour).collect();
    picture::save("walkers.png", [PIXELS as u32; 2], &pixels)
}

#[test]
fn walkers_climb_and_none_is_ever_in_a_wall_or_under_the_floor() -> Result<(), Error> {
    let mut crowd = Crowd::new(200)?;
    let (mut lowest, mut has_climbed) = (vec![f32::MAX; 200], vec![false; 200]);
    for frame in 0..1000 {
        crowd.step()?;
        assert_eq!(crowd.lost()?, 0, "frame {frame}");
        for (i, [x, y, _]) in crowd.poses.iter().map(Pose::position).enumerate() {
            // Only the stairs are on this side.
            lowest[i] = if x < -4.0 { lowest[i].min(y) } else { f32::MAX };
            has_climbed[i] |= y > lowest[i] + 0.8;
        }
    }
    assert!(has_climbed.iter().filter(|&&own| own).count() > 5);
    Ok(())
}
