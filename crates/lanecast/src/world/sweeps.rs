//! Moving spheres.

use super::kind::Kind;
use super::query::{Query, table};
use super::rows::{Rows, refuse};
use super::state::World;
use crate::{Error, INVALID_ID, Impact, Plane, Sweep};
use lanecast_core::memory;

const BLOCK: usize = 1 << 16;

/// The part of a [`Query`] that is about moving spheres.
#[derive(Clone, Copy, Debug)]
pub struct SweepQuery<'a> {
    rows: Rows<'a>,
    /// The terms of the one plane that is all there is.
    plane: Option<[f64; 4]>,
}

table! {
    /// Columns with a row for each sphere. One that meets nothing goes on as it was.
    Impacts from |found: Impact, origin| {
        /// The share of the way, or infinity.
        t: f32 = found.t(), or f32::INFINITY;
        /// Where it touches, or NaN.
        point: [f64; 3] = origin.to_user(found.point()), or [f64::NAN; 3];
        /// See [`Impact::normal`]. It is zero for a miss.
        normal: [f32; 3] = found.normal(), or [0.0; 3];
        /// Its centre after the bounce.
        end: [f64; 3] = origin.to_user(found.end()), or [0.0; 3];
        /// See [`Impact::velocity`].
        velocity: [f32; 3] = found.velocity(), or [0.0; 3];
        /// The object's id, or [`INVALID_ID`].
        object: u32 = found.object(), or INVALID_ID;
        /// The primitive's index, or [`INVALID_ID`].
        primitive: u32 = found.primitive(), or INVALID_ID;
    }
}

impl World {
    /// Starts a query of moving spheres. A row is a start, an end, a radius and a restitution.
    pub fn sweeps<'a>(&self, rows: impl Into<Rows<'a>>) -> Query<'a, SweepQuery<'a>> {
        let rows = rows.into();
        Query::new(self.route_rows(rows, "sweeps", 8), rows.len(), SweepQuery { rows, plane: None })
    }
}

/// [`World::sweeps`] against just the plane n·x + d = 0, as [`Sweep::each_against`] does it.
pub fn sweep_plane<'a>(rows: impl Into<Rows<'a>>, plane: [f64; 4]) -> Query<'a, SweepQuery<'a>> {
    let mut world = World::new().threads(1);
    let added = world.add_shapes(Kind::Planes, &[plane]);
    let mut query = world.sweeps(rows);
    query.routes = added.and(query.routes);
    query.question.plane = Some(plane);
    query
}

impl<'a> Query<'a, SweepQuery<'a>> {
    /// Finds each sphere's first contact.
    ///
    /// # Errors
    /// Those of [`World::scene`], a number that is not finite, a negative radius or restitution, or
    /// spheres that need too many origins.
    pub fn collect(self, impacts: &mut Impacts) -> Result<(), Error> {
        let SweepQuery { rows, plane } = self.question;
        self.routes.as_ref().map_err(Error::clone)?;
        rows.check_finite("sphere")?;
        if let Some(index) =
            (0..rows.len()).find(|&i| rows.get::<8>(i)[6..].iter().any(|&x| x < 0.0))
        {
            return refuse(format!("sphere {index}: its radius or restitution is negative"));
        }
        let mut found = Vec::new();
        self.fill(BLOCK, 1, impacts, |block, impacts| {
            let sweep = |&[x, y, z, i, j, k, radius, restitution]: &[f32; 8]| {
                Sweep::new([x, y, z], [i, j, k], radius).with_restitution(restitution)
            };
            let numbers = rows.about(&block.rows, block.origin, 2)?;
            let sweeps = memory::collect(numbers.as_chunks().0.iter().map(sweep))?;
            match plane {
                Some([x, y, z, offset]) => {
                    let [i, j, k] = block.origin.position();
                    let plane =
                        Plane::from([x, y, z, offset + (x * i + y * j + z * k)].map(|x| x as f32));
                    Sweep::each_against(&sweeps, &plane)
                        .with_options(block.options())
                        .collect(&mut found)
                }
                None => {
                    block.scene.sweeps(&sweeps).with_options(block.options()).collect(&mut found)
                }
            }?;
            let first = impacts.t.len();
            impacts.append(found.iter().map(Option::as_ref), block.origin)?;
            for (row, sweep) in
                (first..).zip(&sweeps).filter(|&(row, _)| found[row - first].is_none())
            {
                impacts.end[row] = block.origin.to_user(sweep.end());
                impacts.velocity[row] = [0, 1, 2].map(|i| sweep.end()[i] - sweep.start()[i]);
            }
            Ok(())
        })
    }
}
