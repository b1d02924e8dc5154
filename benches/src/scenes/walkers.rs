//! Upright capsules in a scene: where they stand, and where they go.

use fastrand::Rng;
use glam::Vec3;
use lanecast::{Error, Geometry, Pose, Scene};

use crate::{Bounds, random};

/// A person is about this share of a building's diagonal.
const HEIGHT: f32 = 0.045;

/// Places for one capsule, which is centred on its position.
pub struct Walkers {
    /// Half the length of its segment, which lies along y.
    pub half: f32,
    /// Its radius.
    pub radius: f32,
    /// Each position, and a motion from there.
    pub moves: Vec<(Vec3, Vec3)>,
}

impl Walkers {
    /// Clear of everything, and moving by twice their height in any direction.
    ///
    /// # Errors
    /// Bounds that are not finite.
    pub fn moving(scene: &Scene, bounds: Bounds, count: usize) -> Result<Self, Error> {
        let (mut rng, height) = (Rng::with_seed(17), HEIGHT * bounds.diagonal());
        let mut all = Self { half: height / 3.0, radius: height / 6.0, moves: Vec::new() };
        let body = all.geometry()?;
        for _ in 0..64 * count {
            let position = random::point(&mut rng, bounds.min, bounds.max);
            let placed = scene.place_one(&body, Pose::from_position(position)?);
            if all.moves.len() < count && !placed.margin(all.margin()).collides()? {
                all.moves.push((position, 2.0 * height * random::direction(&mut rng)));
            }
        }
        Ok(all)
    }

    /// Those that meet something, moved on past it by up to this many radii.
    ///
    /// # Errors
    /// As above.
    pub fn sunk(&self, scene: &Scene, radii: f32) -> Result<Self, Error> {
        let (mut rng, body, mut moves) = (Rng::with_seed(18), self.geometry()?, Vec::new());
        for &(position, motion) in &self.moves {
            if let Some(hit) =
                scene.place_one(&body, Pose::from_position(position)?).cast(motion)?
            {
                let further = motion.normalize() * radii * self.radius * rng.f32();
                moves.push((position + motion * hit.t() + further, motion));
            }
        }
        Ok(Self { moves, ..*self })
    }

    /// The distance within which a contact counts.
    pub fn margin(&self) -> f32 {
        self.radius / 16.0
    }

    /// The capsule.
    ///
    /// # Errors
    /// As above.
    pub fn geometry(&self) -> Result<Geometry, Error> {
        Geometry::capsules(&[[0.0, -self.half, 0.0, 0.0, self.half, 0.0, self.radius]])
    }
}
