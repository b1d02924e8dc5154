//! Bodies that are placed in a world, and assemblies against themselves.

use super::assembly::{Assembly, Body};
use super::extent::Extent;
use super::query::{Block, Query, table};
use super::rows::{Rows, check_count, in_element, refuse};
use super::state::World;
use crate::bodies::{Question, too_many};
use crate::limits::DEFAULT_CONTACT_LIMIT;
use crate::space::NEAR;
use crate::{BodyHit, Clearance, Contact, Error, INVALID_ID};
use crate::{Origin, Overlaps, PlacedBodies, Slide};
use lanecast_core::memory;
use std::borrow::Cow;

/// Poses that are converted at a time. They keep many cores busy.
const BLOCK: usize = 1 << 14;

/// The part of a [`Query`] that is about a placed body.
#[derive(Clone, Debug)]
pub struct BodyQuery<'a> {
    body: Body<'a>,
    /// Those of its parts.
    origins: Cow<'a, [Origin]>,
    poses: Rows<'a>,
    /// There is no world, so each configuration has an origin of its own.
    is_alone: bool,
    margin: Option<f32>,
    is_solid: bool,
    within: Option<f32>,
    limit: Option<usize>,
}

table! {
    /// Columns with a row for each pose. A miss has infinities and [`INVALID_ID`].
    Clearances from |found: Clearance, origin| {
        /// Zero in a collision.
        distance: f32 = found.distance(), or f32::INFINITY;
        /// On the world.
        point: [f64; 3] = origin.to_user(found.point()), or [f64::INFINITY; 3];
        /// On the placed body.
        body_point: [f64; 3] = origin.to_user(found.body_point()), or [f64::INFINITY; 3];
        /// The object's id.
        object: u32 = found.object(), or INVALID_ID;
        /// The index of its primitive.
        primitive: u32 = found.primitive(), or INVALID_ID;
        /// The index of the body's.
        body_primitive: u32 = found.body_primitive(), or INVALID_ID;
        /// The index of an assembly's part.
        body_part: u32 = found.body_part(), or INVALID_ID;
    }
}

table! {
    /// Columns with a row for each [`Contact`].
    Contacts from |found: Contact, origin| {
        /// Negative for a gap.
        depth: f32 = found.depth(), or 0.0;
        /// On the world.
        point: [f64; 3] = origin.to_user(found.point()), or [0.0; 3];
        /// It moves the body out.
        normal: [f32; 3] = found.normal(), or [0.0; 3];
        /// The object's id.
        object: u32 = found.object(), or INVALID_ID;
        /// The index of its primitive.
        primitive: u32 = found.primitive(), or INVALID_ID;
        /// The index of the body's.
        body_primitive: u32 = found.body_primitive(), or INVALID_ID;
        /// The index of an assembly's part.
        body_part: u32 = found.body_part(), or INVALID_ID;
    }
}

table! {
    /// Columns with a row for each moving pose.
    BodyHits from |found: BodyHit, origin| {
        /// The share of the motion, or infinity if the way is free.
        t: f32 = found.t(), or f32::INFINITY;
        /// On the world, or NaN.
        point: [f64; 3] = origin.to_user(found.point()), or [f64::NAN; 3];
        /// Towards the body, or zero.
        normal: [f32; 3] = found.normal(), or [0.0; 3];
        /// The object's id, or [`INVALID_ID`].
        object: u32 = found.object(), or INVALID_ID;
        /// The index of its primitive.
        primitive: u32 = found.primitive(), or INVALID_ID;
        /// The index of the body's.
        body_primitive: u32 = found.body_primitive(), or INVALID_ID;
        /// The index of an assembly's part.
        body_part: u32 = found.body_part(), or INVALID_ID;
    }
}

table! {
    /// Columns with a row for each sliding pose.
    Slides from |found: Slide, origin| {
        /// The pose's new position.
        position: [f64; 3] = origin.to_user(found.position()), or [0.0; 3];
        /// See [`Slide::normals`]. They are padded with zeros.
        normals: [[f32; 3]; 4] = padded(found.normals()), or [[0.0; 3]; 4];
        /// See [`Slide::is_stuck`].
        is_stuck: bool = found.is_stuck(), or false;
    }
}

fn padded(normals: &[[f32; 3]]) -> [[f32; 3]; 4] {
    std::array::from_fn(|i| normals.get(i).copied().unwrap_or_default())
}

impl World {
    /// Starts a query of a body in each of some rigid [poses](Rows::pose).
    pub fn place<'a>(
        &self,
        body: impl Into<Body<'a>>,
        poses: impl Into<Rows<'a>>,
    ) -> Query<'a, BodyQuery<'a>> {
        let (body, poses) = (body.into(), poses.into());
        let origins = match body {
            Body::Geometry(geometry) => {
                // A failure to make the geometry comes again when the query runs.
                Cow::Owned(vec![geometry.rounded().map_or(Origin::ZERO, |(_, origin)| origin)])
            }
            Body::Assembly(assembly) => Cow::Borrowed(&assembly.origins[..]),
        };
        let (count, parts) = (poses.len(), origins.len());
        let routes = match count % parts {
            0 => self.route_poses(poses, &origins),
            _ => refuse(format!(
                "there are {count} poses, which is no multiple of the {parts} parts"
            )),
        };
        let question = BodyQuery {
            body,
            origins,
            poses,
            is_alone: false,
            margin: None,
            is_solid: false,
            within: None,
            limit: None,
        };
        let has_own_origins = question.origins.iter().any(|&origin| origin != Origin::ZERO);
        Query { has_own_origins, ..Query::new(routes, count / parts, question) }
    }
}

impl Assembly {
    /// Starts a query of its own pairs, in configurations that each have a pose for every part.
    pub fn place<'a>(&'a self, poses: impl Into<Rows<'a>>) -> Query<'a, BodyQuery<'a>> {
        let mut query = World::new().threads(1).place(self, poses);
        let poses = query.question.poses;
        let is_far = |index| Extent::point(poses.position(index)).reach(Origin::ZERO) > NEAR;
        query.has_own_origins |= query.routes.is_ok() && (0..poses.len()).any(is_far);
        query.question.is_alone = true;
        query
    }
}

/// A block's poses, in the frames that they are asked in.
struct Placed<'b> {
    bodies: PlacedBodies<'b>,
    block: &'b Block<'b>,
    /// One for each configuration of an assembly that is alone, and otherwise none.
    origins: &'b [Origin],
}

impl Placed<'_> {
    /// Adds a configuration's own origin to some points. A block's is added to all.
    fn restore(&self, configuration: usize, points: &mut [[f64; 3]]) {
        if let Some(origin) = self.origins.get(configuration).map(Origin::position) {
            points.iter_mut().for_each(|point| *point = [0, 1, 2].map(|i| point[i] + origin[i]));
        }
    }
}

impl<'a> Query<'a, BodyQuery<'a>> {
    /// See [`PlacedBodies::margin`].
    pub fn margin(mut self, margin: f32) -> Self {
        self.question.margin = Some(margin);
        self
    }

    /// See [`PlacedBodies::solid`].
    pub fn solid(mut self) -> Self {
        self.question.is_solid = true;
        self
    }

    /// See [`PlacedBodies::within`].
    pub fn within(mut self, distance: f32) -> Self {
        self.question.within = Some(distance);
        self
    }

    /// See [`PlacedBodies::limit`].
    pub fn limit(mut self, results: usize) -> Self {
        self.question.limit = Some(results);
        self
    }

    /// Finds whether the body touches anything, in each pose.
    ///
    /// # Errors
    /// Those of [`World::scene`] and [`PlacedBodies::collisions`], a bad pose, or poses that need too
    /// many origins.
    pub fn collisions(self, flags: &mut Vec<bool>) -> Result<(), Error> {
        let mut found = Vec::new();
        self.fill(BLOCK, 1, flags, |block, flags| {
            self.ask(&block, |placed| placed.bodies.collisions(&mut found))?;
            memory::append(flags, &found)
        })
    }

    /// Finds its least distance from anything, in each pose.
    ///
    /// # Errors
    /// As for [`collisions`](Self::collisions).
    pub fn clearances(self, results: &mut Clearances) -> Result<(), Error> {
        let mut found = Vec::new();
        self.fill(BLOCK, 1, results, |block, results| {
            self.ask(&block, |placed| {
                let first = results.point.len();
                placed.bodies.clearances(&mut found)?;
                results.append(found.iter().map(Option::as_ref), block.origin)?;
                for (index, row) in (first..).take(placed.origins.len()).enumerate() {
                    placed.restore(index, &mut results.point[row..=row]);
                    placed.restore(index, &mut results.body_point[row..=row]);
                }
                Ok(())
            })
        })
    }

    /// Lists its contacts. Pose i has the rows from `offsets[i]` up to `offsets[i + 1]`.
    ///
    /// # Errors
    /// As for [`collisions`](Self::collisions), or more contacts than the limit.
    pub fn contacts(self, offsets: &mut Vec<usize>, contacts: &mut Contacts) -> Result<(), Error> {
        let mut found = crate::Contacts::new();
        self.fill_lists(BLOCK, 1, offsets, contacts, |block, counts, contacts| {
            self.ask(&block, |placed| {
                let first = contacts.point.len();
                placed.bodies.contacts(&mut found)?;
                self.check_total(Question::Contacts, first + found.as_slice().len())?;
                contacts.append(found.as_slice().iter().map(Some), block.origin)?;
                let lists = found.offsets().windows(2).map(|ends| first + ends[0]..first + ends[1]);
                for (index, rows) in lists.clone().take(placed.origins.len()).enumerate() {
                    placed.restore(index, &mut contacts.point[rows]);
                }
                memory::extend(counts, lists.map(|rows| rows.len()))
            })
        })
    }

    /// Lists the objects that it touches, by id. Pose i has those from `offsets[i]` up to `offsets[i + 1]`.
    ///
    /// # Errors
    /// As for [`collisions`](Self::collisions), or more overlaps than the limit.
    pub fn overlaps(self, offsets: &mut Vec<usize>, objects: &mut Vec<u32>) -> Result<(), Error> {
        let mut found = Overlaps::new();
        self.fill_lists(BLOCK, 1, offsets, objects, |block, counts, objects| {
            self.ask(&block, |placed| placed.bodies.overlaps(&mut found))?;
            self.check_total(Question::Overlaps, objects.len() + found.as_slice().len())?;
            memory::append(objects, found.as_slice())?;
            memory::extend(counts, found.offsets().windows(2).map(|ends| ends[1] - ends[0]))
        })
    }

    /// Finds where each pose first meets anything, as it moves in a line.
    ///
    /// # Errors
    /// As for [`collisions`](Self::collisions), or motions that are not finite, or not one for each pose.
    pub fn casts(self, motions: &[[f32; 3]], results: &mut BodyHits) -> Result<(), Error> {
        let mut found = Vec::new();
        self.check_motions(motions)?;
        self.fill(BLOCK, 1, results, |block, results| {
            self.ask(&block, |placed| {
                placed.bodies.casts(&placed.block.rows.of(motions)?, &mut found)
            })?;
            results.append(found.iter().map(Option::as_ref), block.origin)
        })
    }

    /// Finds where each pose ends up if it tries to move, and glides along what it meets.
    ///
    /// # Errors
    /// As for [`casts`](Self::casts).
    pub fn slides(self, motions: &[[f32; 3]], results: &mut Slides) -> Result<(), Error> {
        let BodyQuery { poses, ref origins, .. } = self.question;
        let mut found = Vec::new();
        self.check_motions(motions)?;
        self.fill(BLOCK, 1, results, |block, results| {
            let first = results.position.len();
            self.ask(&block, |placed| {
                placed.bodies.slides(&placed.block.rows.of(motions)?, &mut found)
            })?;
            results.append(found.iter().map(Some), block.origin)?;
            if origins[0] != Origin::ZERO {
                // What slid is the body's own origin, which is not where its pose is.
                for (position, index) in results.position[first..].iter_mut().zip(block.rows.iter())
                {
                    let pose = poses.rigid(index)?;
                    let [start, moved] =
                        [Origin::ZERO, origins[0]].map(|origin| pose.place(origin));
                    *position = [0, 1, 2].map(|i| start[i] + (position[i] - moved[i]));
                }
            }
            Ok(())
        })
    }

    /// Checks the number of contacts or overlaps in all the blocks so far.
    fn check_total(&self, question: Question, total: usize) -> Result<(), Error> {
        let limit = self.question.limit.unwrap_or(DEFAULT_CONTACT_LIMIT);
        if total <= limit { Ok(()) } else { Err(too_many(question, limit)) }
    }

    fn check_motions(&self, motions: &[[f32; 3]]) -> Result<(), Error> {
        check_count(motions.len(), "motions", self.count, "poses")?;
        Rows::from(motions).check_finite("motion")
    }

    fn ask(
        &self,
        block: &Block<'_>,
        ask: impl FnOnce(Placed<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let question = &self.question;
        let parts = question.origins.len();
        let rigid =
            |index| question.poses.rigid(index).map_err(|cause| in_element("pose", index, cause));
        let mut poses = memory::with_capacity(block.rows.len() * parts)?;
        let mut origins = Vec::new();
        let mut configuration = Vec::new();
        for first in block.rows.iter().map(|row| row * parts) {
            if !question.is_alone {
                for (index, &part) in (first..).zip(question.origins.iter()) {
                    poses.push(rigid(index)?.about(part, block.origin)?);
                }
                continue;
            }
            configuration.clear();
            for (index, &part) in (first..).zip(question.origins.iter()) {
                configuration.push((rigid(index)?, part));
            }
            let places = configuration.iter().map(|(pose, part)| Extent::point(pose.place(*part)));
            let origin = Extent::around(places).own_origin();
            memory::push(&mut origins, origin)?;
            for (pose, part) in &configuration {
                poses.push(pose.about(*part, origin)?);
            }
        }
        let bodies = match question.body {
            Body::Assembly(assembly) if question.is_alone => assembly.rounded.place(&poses),
            Body::Assembly(assembly) => block.scene.place(&assembly.rounded, &poses),
            Body::Geometry(geometry) => block.scene.place(geometry.rounded()?.0, &poses),
        };
        let mut bodies = bodies.with_options(block.options());
        bodies = question.margin.map_or(bodies, |margin| bodies.margin(margin));
        bodies = question.within.map_or(bodies, |distance| bodies.within(distance));
        bodies = question.limit.map_or(bodies, |limit| bodies.limit(limit));
        ask(Placed {
            bodies: if question.is_solid { bodies.solid() } else { bodies },
            block,
            origins: &origins,
        })
    }
}
